//! `&&`, `||`, `!` and `?:`. A condition becomes jumps, and a value only where something needs one.

use super::context::Context;
use super::operand::{Class, Home, Operand, SliceVariables};
use super::operands::{Operands, share_type};
use super::temporary;
use super::types::{Scalar, Type};

use crate::front::si::syntax::{Kind, Node, Role};
use crate::ir::{self, BlockId, BlockKind, Builder, Exits, Inst, LocalArray, Op, Outcomes, VariableId, id};

#[derive(Default)]
pub struct Conditions {
    /// The jumps of each operand of the class `Jumps`, and of the left side of each open `&&` and `||`.
    outcomes: Vec<Outcomes>,
    conditionals: Vec<Conditional>,
}

/// An open `?:`.
#[derive(Clone, Copy)]
struct Conditional {
    if_false: Exits,
    end: BlockId,
    /// `None` during the first arm.
    result: Option<Destination>,
}

/// Where the arms of a `?:` leave their value.
#[derive(Clone, Copy)]
enum Destination {
    Scalar(VariableId),
    Slice(SliceVariables),
    Struct(LocalArray),
}

impl Conditions {
    pub fn clear(&mut self) {
        self.outcomes.clear();
        self.conditionals.clear();
    }

    /// Pops a condition, and ends the current block with its test.
    #[inline(always)]
    pub fn pop_test(&mut self, cx: &mut Context, operands: &mut Operands) -> Outcomes {
        if operands.top().class == Class::Jumps {
            operands.pop();
            return self.pop_outcomes();
        }
        let condition = operands.pop_as(cx, Scalar::Bool);
        cx.builder.branch(condition)
    }

    fn pop_outcomes(&mut self) -> Outcomes {
        self.outcomes.pop().expect("a condition's jumps are on their stack")
    }

    pub fn logical_left(&mut self, cx: &mut Context, operands: &mut Operands, node: Node) {
        let left = self.pop_test(cx, operands);
        let undecided = if node.kind == Kind::AndAnd { left.if_true } else { left.if_false };
        cx.builder.start_at(undecided, BlockKind::Other);
        self.outcomes.push(left);
    }

    pub fn logical(&mut self, cx: &mut Context, operands: &mut Operands, at: u32, node: Node) {
        let mut both = self.pop_test(cx, operands);
        let left = self.pop_outcomes();
        if node.kind == Kind::AndAnd {
            both.if_false = cx.builder.join(left.if_false, both.if_false);
        } else {
            both.if_true = cx.builder.join(left.if_true, both.if_true);
        }
        self.push_outcomes(cx, operands, at, both);
    }

    pub fn not(&mut self, cx: &mut Context, operands: &mut Operands, at: u32) {
        if operands.top().class == Class::Jumps {
            let Outcomes { if_true, if_false } = self.pop_test(cx, operands);
            return self.push_outcomes(cx, operands, at, Outcomes { if_true: if_false, if_false: if_true });
        }
        let operand = operands.pop_as(cx, Scalar::Bool);
        operands.push_result(cx, at, Scalar::Bool, Inst::unary(Op::Not, ir::Type::Bool, operand));
    }

    /// Leaves the condition as jumps if the next node only tests it. Otherwise makes a bool of it.
    fn push_outcomes(&mut self, cx: &mut Context, operands: &mut Operands, at: u32, outcomes: Outcomes) {
        let is_tested = |next: &Node| next.role.is_test() || (next.role == Role::Unary && next.kind == Kind::Bang);
        if cx.nodes.get(at as usize + 1).is_some_and(is_tested) {
            self.outcomes.push(outcomes);
            return operands.push(at, Operand::scalar(Scalar::Bool, id(0)).with_class(Class::Jumps));
        }
        let builder = &mut *cx.builder;
        self.release_idle_temporaries(builder, operands);
        let (result, end) = (builder.temporary(ir::Type::Bool), builder.new_block(BlockKind::IfEnd));
        let arms = [(outcomes.if_true, BlockKind::IfThen, true), (outcomes.if_false, BlockKind::IfElse, false)];
        for (exits, kind, truth) in arms {
            builder.start_at(exits, kind);
            let value = builder.constant(ir::Type::Bool, truth.into());
            builder.store(value, result);
            builder.jump(end);
        }
        builder.start(end);
        operands.push(at, Operand::scalar(Scalar::Bool, builder.load(result, ir::Type::Bool)));
    }

    /// With nothing on the stacks, no temporary holds a value that is still needed.
    fn release_idle_temporaries(&self, builder: &mut Builder, operands: &Operands) {
        if operands.all().is_empty() && self.conditionals.is_empty() {
            builder.release_temporaries();
        }
    }

    pub fn begin_first_arm(&mut self, cx: &mut Context, operands: &mut Operands) {
        let Outcomes { if_true, if_false } = self.pop_test(cx, operands);
        self.release_idle_temporaries(cx.builder, operands);
        cx.builder.start_at(if_true, BlockKind::IfThen);
        let end = cx.builder.new_block(BlockKind::IfEnd);
        self.conditionals.push(Conditional { if_false, end, result: None });
    }

    /// The first arm stays on the stack, since the second may give it its type.
    pub fn begin_second_arm(&mut self, cx: &mut Context, operands: &Operands) {
        let (arm, open) = (*operands.top(), self.conditionals.last_mut().expect("a `?` is open"));
        let result = match arm.ty {
            // A literal needs room for whichever type it takes.
            Type::Scalar(_) if arm.is_literal() => Destination::Scalar(cx.builder.temporary(ir::Type::I64)),
            Type::Scalar(ty) => Destination::Scalar(cx.builder.temporary(ty.machine())),
            Type::Struct { record, .. } => Destination::Struct(temporary::make_room(cx, arm.node, record)),
            _ => Destination::Slice(SliceVariables::new(|ty| cx.builder.temporary(ty))),
        };
        open.result = Some(result);
        result.store(cx, arm);
        cx.builder.jump(open.end);
        cx.builder.start_at(open.if_false, BlockKind::IfElse);
    }

    pub fn end_conditional(&mut self, cx: &mut Context, operands: &mut Operands, at: u32) {
        let Some(Conditional { end, result: Some(result), .. }) = self.conditionals.pop() else {
            unreachable!("a second arm is open")
        };
        let (first, second) = operands.pop_unified(cx);
        let void_arm = [first, second].into_iter().find(|arm| arm.is(|ty| ty == Scalar::Void));
        let is_void = void_arm.map(|arm| operands.reject(cx, arm, "a value", None)).is_some();
        if is_void || !share_type(cx, at, first.ty, second.ty) {
            cx.builder.fall_into(end);
            return operands.push_error(at);
        }
        result.store(cx, second);
        cx.builder.fall_into(end);
        let (ty, shape) = (first.ty.scalar(), first.ty.element().or(first.ty.record()).unwrap_or_default());
        match result {
            Destination::Slice(variables) => {
                let writable = first.ty.is_writable() && second.ty.is_writable();
                let slice = variables.load(cx.builder, Type::Slice { element: shape, writable });
                let home = if first.home == second.home { first.home } else { Home::Either };
                operands.push(at, Operand { home, ..slice });
            }
            Destination::Struct(room) => operands.push(at, temporary::operand(cx, room, shape)),
            Destination::Scalar(variable) if first.is_literal() => {
                let value = cx.builder.unweighed_load(variable, ty.machine());
                cx.builder.retype(value, ty.machine());
                operands.extend_literal(cx, at, first, value);
            }
            Destination::Scalar(variable) => {
                let value = cx.builder.load(variable, ty.machine());
                cx.builder.retype(value, ty.machine());
                operands.push(at, Operand::scalar(ty, value));
            }
        }
    }
}

impl Destination {
    fn store(self, cx: &mut Context, arm: Operand) {
        match self {
            Destination::Scalar(variable) => cx.builder.store(arm.value, variable),
            Destination::Slice(variables) => variables.store(cx.builder, arm),
            Destination::Struct(room) => temporary::fill(cx, room, arm),
        }
    }
}
