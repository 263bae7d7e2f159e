//! Constant expressions: lowered like any other, into a function of their own, which is then run.

use super::context::Context;
use super::operands::Operands;
use super::types::{Scalar, Type};
use crate::ir::{BlockId, Builder, Function, Op, Value, eval, index};

#[derive(Default)]
pub struct Constants {
    /// Changes places with the body's builder while a constant expression is lowered.
    builder: Builder,
    /// The operands' count of errors when it began.
    errors_before: usize,
    /// The bits of each value and variable while it runs.
    memory: Vec<u64>,
}

impl Constants {
    pub fn begin(&mut self, cx: &mut Context, operands: &Operands) {
        std::mem::swap(cx.builder, &mut self.builder);
        cx.builder.begin();
        (cx.in_constant, self.errors_before) = (true, operands.error_count());
    }

    /// Pops the constant expression as a `ty`, and returns its bits unless it had an error.
    pub fn end(&mut self, cx: &mut Context, operands: &mut Operands, ty: Scalar) -> Option<u64> {
        let operand = operands.pop_fitted(cx, Type::Scalar(ty));
        std::mem::swap(cx.builder, &mut self.builder);
        cx.in_constant = false;
        if operands.error_count() != self.errors_before {
            return None;
        }
        let bits = evaluate(self.builder.function(), operand.value, &mut self.memory);
        if bits.is_none() {
            cx.error(operand.node, "this constant expression traps: it divides by zero, or a minimum by -1");
        }
        bits
    }

    /// Pops the constant expression as the length of an array.
    pub fn end_length(&mut self, cx: &mut Context, operands: &mut Operands) -> Option<u32> {
        let at = operands.top().node;
        let len = self.end(cx, operands, Scalar::Int)? as i32;
        if len < 0 {
            cx.error(at, format!("an array's length cannot be negative, but this is {len}"));
        }
        len.try_into().ok()
    }
}

/// Runs the function, which has no loop, to the end of its instructions. `None` means that it trapped.
fn evaluate(function: &Function, result: Value, memory: &mut Vec<u64>) -> Option<u64> {
    memory.clear();
    memory.resize(function.insts.len() + function.variables.len(), 0);
    let (values, variables) = memory.split_at_mut(function.insts.len());
    let start_of = |block: BlockId| function.blocks[block].start as usize;
    let mut next = 0;
    while let Some(&inst) = function.all_insts().get(next) {
        let (at, bits) = (next, |value: Value| values[index(value)]);
        next += 1;
        match inst.op {
            Op::Const => values[at] = inst.bits(),
            Op::Load => values[at] = variables[index(inst.variable())],
            Op::Store => variables[index(inst.variable())] = bits(inst.stored()),
            Op::Jump => next = start_of(inst.target()),
            Op::Branch => next = start_of(function.target_for(inst, bits(inst.condition()))),
            op if op.is_binary() => {
                values[at] = eval::binary(op, function.ty(inst.left()), bits(inst.left()), bits(inst.right()))?;
            }
            op => values[at] = eval::unary(op, function.ty(inst.operand()), inst.ty, bits(inst.operand())),
        }
    }
    Some(values[index(result)])
}
