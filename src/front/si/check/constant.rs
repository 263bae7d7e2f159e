//! Constant expressions: lowered like any other, into a function of their own, which is then run.

use super::lowering::Lowering;
use crate::front::si::check::top_level::Shape;
use crate::ir::{BlockId, Function, Op, Type, Value, eval, id, index};

impl Lowering<'_> {
    pub fn begin_constant(&mut self) {
        let state = &mut *self.state;
        std::mem::swap(&mut state.builder, &mut state.other_builder);
        state.builder.begin();
        state.in_constant = Some(state.invalid_operands);
    }

    /// Pops the constant expression as a `ty`, and returns its bits unless it had an error.
    pub fn end_constant(&mut self, ty: Type) -> Option<u64> {
        let operand = self.pop();
        let operand = self.fit(operand, ty, Shape::Scalar);
        let state = &mut *self.state;
        std::mem::swap(&mut state.builder, &mut state.other_builder);
        if state.in_constant.take() != Some(state.invalid_operands) {
            return None;
        }
        let bits = evaluate(&state.other_builder.function, operand.value, &mut state.numbers);
        if bits.is_none() {
            self.error(operand.node, "this constant expression traps: it divides by zero, or a minimum by -1");
        }
        bits
    }

    /// Pops the constant expression as the length of an array.
    pub fn end_length(&mut self) -> Option<u32> {
        let at = self.state.operands.last()?.node;
        let len = self.end_constant(Type::I32)? as i32;
        if len < 0 {
            self.error(at, format!("an array's length cannot be negative, but this is {len}"));
        }
        len.try_into().ok()
    }

    /// Reports `what` if it stands in a constant expression.
    #[inline]
    pub fn refuses_in_constant(&mut self, at: u32, what: &str) -> bool {
        if self.state.in_constant.is_some() {
            self.error_with_help(at, format!("{what} is not allowed in a constant expression"), Some(CONSTANT_RULE));
        }
        self.state.in_constant.is_some()
    }
}

pub const CONSTANT_RULE: &str = "a constant expression is made of literals, scalar constants, operators and `as`";

/// Runs the function, which has no loop, to the end of its instructions. `None` means that it trapped.
fn evaluate(function: &Function, result: Value, numbers: &mut Vec<u64>) -> Option<u64> {
    let count = function.insts.len();
    numbers.clear();
    numbers.resize(count + function.variables.len(), 0);
    let (values, variables) = numbers.split_at_mut(count);
    let mut next = 0;
    while next < count {
        let inst = function.insts[id(next as u32)];
        let operand = |position| values[index(inst.value(position))];
        let start_of = |block: BlockId| function.blocks[block].start as usize;
        let at = next;
        next += 1;
        match inst.op {
            Op::Const => values[at] = inst.bits(),
            Op::Load => values[at] = variables[index(inst.variable())],
            Op::Store => variables[index(inst.variable())] = operand(0),
            Op::Jump => next = start_of(inst.target()),
            Op::Branch => next = start_of(if operand(0) != 0 { inst.target() } else { inst.other_target() }),
            op if op.is_binary() => values[at] = eval::binary(op, function.ty(inst.value(0)), operand(0), operand(1))?,
            op => values[at] = eval::unary(op, function.ty(inst.value(0)), inst.ty, operand(0)),
        }
    }
    Some(values[index(result)])
}
