//! The arguments of calls.

use std::ops::Range;

use super::context::Context;
use super::operand::Operand;
use super::operands::Operands;
use super::temporary;
use super::types::Type;
use crate::front::name_table::Key;
use crate::front::si::syntax::Role;
use crate::ir::{self, Inst, Op, Parameter, ParameterKind, Value};

#[derive(Default)]
pub struct Arguments {
    open: Vec<List>,
    /// One call's values, last first.
    values: Vec<Value>,
}

#[derive(Clone, Copy)]
struct List {
    /// How many operands came before it.
    start: usize,
    /// The node that names the function.
    callee: u32,
    /// The next node that opens or closes a list, when it was last sought.
    next_call: u32,
}

impl Arguments {
    pub fn clear(&mut self) {
        self.open.clear();
    }

    #[inline]
    pub fn open(&mut self, operands: &Operands, at: u32) {
        self.open.push(List { start: operands.all().len(), callee: at, next_call: at });
    }

    /// Closes the innermost list, and says how many of the operands are in it.
    #[inline]
    pub fn close(&mut self, operands: &Operands) -> usize {
        operands.all().len() - self.open.pop().expect("the parser opens every call").start
    }

    /// At the comma after an argument, does what cannot wait for the later ones.
    #[inline]
    pub fn end_argument(&mut self, cx: &mut Context, operands: &mut Operands, at: u32) {
        if matches!(operands.top().ty, Type::Struct { .. } | Type::Slice { .. }) {
            self.fix_argument(cx, operands, at);
        }
    }

    fn fix_argument(&mut self, cx: &mut Context, operands: &mut Operands, at: u32) -> Option<()> {
        let (list, top_level) = (self.open.last_mut()?, cx.outer.top_level);
        let callee = top_level.functions.get(Key::at(cx.file, cx.nodes[list.callee as usize].token()))?;
        let &parameter = top_level.parameters(callee.signature).get(operands.all().len() - 1 - list.start)?;
        parameter.accepts(operands.top().ty).then_some(())?;
        let argument = match (parameter, operands.pop()) {
            // Only a call can change a struct while it waits.
            (Type::Struct { .. }, argument) if list.has_call_after(cx, at) => temporary::snapshot(cx, argument),
            (_, argument) => check_length(cx, argument, parameter),
        };
        operands.put_back(argument);
        Some(())
    }

    /// Pops an operand for each of `parameters`, which the machine sees as `lowered`. It returns their run of the
    /// function's arguments, after the address for the `result` if there is one.
    #[inline]
    pub fn pass(
        &mut self,
        cx: &mut Context,
        operands: &mut Operands,
        (parameters, lowered): (&[Type], &[Parameter]),
        result: Option<Value>,
    ) -> Range<usize> {
        // Literals take their types newest first.
        for &parameter in parameters.iter().rev() {
            if let Type::Scalar(scalar) = parameter {
                self.values.push(operands.pop_as(cx, scalar));
                continue;
            }
            let argument = operands.pop_fitted(cx, parameter);
            match parameter {
                Type::Struct { .. } => self.pass_struct(cx, argument, &lowered[..lowered.len() - self.values.len()]),
                Type::Slice { .. } => self.values.extend([argument.length, argument.value]),
                _ => self.values.push(check_length(cx, argument, parameter).value),
            }
        }
        cx.builder.arguments(result.into_iter().chain(self.values.drain(..).rev()))
    }

    /// Passes a struct by value, as the last of `lowered`.
    fn pass_struct(&mut self, cx: &mut Context, argument: Operand, lowered: &[Parameter]) {
        for parameter in lowered.iter().rev() {
            let ParameterKind::Piece { record, piece } = parameter.kind else {
                return self.values.push(temporary::snapshot(cx, argument).value);
            };
            self.values.push(cx.builder.load_piece(cx.outer.module, argument.value, record, piece));
            if piece.first == 0 {
                return;
            }
        }
    }
}

impl List {
    fn has_call_after(&mut self, cx: &Context, at: u32) -> bool {
        let role_at = |at: u32| cx.nodes[at as usize].role;
        if self.next_call < at {
            let is_end = |&at: &u32| matches!(role_at(at), Role::Arguments | Role::Call | Role::Switch);
            self.next_call = (at..cx.nodes.len() as u32).find(is_end).unwrap_or(at);
        }
        role_at(self.next_call) == Role::Arguments
    }
}

/// Makes an array of a slice that is passed for one.
fn check_length(cx: &mut Context, argument: Operand, parameter: Type) -> Operand {
    let (Type::Slice { .. }, Type::Array { len, .. }) = (argument.ty, parameter) else { return argument };
    let wanted = cx.builder.int(len);
    let (excess, one) =
        (cx.builder.add(Inst::binary(Op::Sub, ir::Type::I32, argument.length, wanted)), cx.builder.int(1));
    cx.builder.add(Inst::binary(Op::CheckIndex, ir::Type::Void, excess, one));
    Operand { ty: parameter, ..argument }
}

/// Checks that the call at `at`, which has `count` arguments, has the `wanted` number. If not, it is abandoned.
#[inline]
pub fn check_count(cx: &mut Context, operands: &mut Operands, at: u32, wanted: usize, count: usize) -> bool {
    if wanted != count {
        let arguments = if wanted == 1 { "argument" } else { "arguments" };
        cx.error(at, format!("`{}` takes {wanted} {arguments}, but is given {count}", cx.text(at)));
        abandon(operands, at, count);
    }
    wanted == count
}

/// Replaces `count` arguments by one operand of the error type.
#[cold]
pub fn abandon(operands: &mut Operands, at: u32, count: usize) {
    for _ in 0..count {
        let argument = operands.pop();
        operands.abandon(argument);
    }
    operands.push_error(at);
}
