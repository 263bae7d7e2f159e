//! Constant expressions: lowered like any other, into a function of their own, which is then run.

use super::context::Context;
use super::evaluate::Machine;
use super::operands::Operands;
use super::types::{Scalar, Type};
use crate::ir::Builder;

#[derive(Default)]
pub struct Constants {
    /// Changes places with the body's builder while a constant expression is lowered.
    builder: Builder,
    /// The operands' count of errors when it began, and the context's.
    errors_before: (usize, usize),
    pub machine: Machine,
}

impl Constants {
    pub fn begin(&mut self, cx: &mut Context, operands: &Operands) {
        std::mem::swap(cx.builder, &mut self.builder);
        cx.builder.begin();
        (cx.in_constant, self.errors_before) = (true, (operands.error_count(), cx.problems.len()));
    }

    /// Runs what has been lowered, unless it had an error. A trap is reported at the node `at`.
    pub fn run(&mut self, cx: &mut Context, operands: &Operands, at: u32) -> Option<&Machine> {
        std::mem::swap(cx.builder, &mut self.builder);
        cx.in_constant = false;
        if (operands.error_count(), cx.problems.len()) != self.errors_before || cx.has_enough_problems() {
            return None;
        }
        if self.machine.run(self.builder.function(), cx.outer.module).is_none() {
            cx.error(at, "this constant expression traps: it divides by zero, or a minimum by -1");
            return None;
        }
        Some(&self.machine)
    }

    /// Pops the constant expression as a `ty`, and returns its bits unless it had an error.
    pub fn end(&mut self, cx: &mut Context, operands: &mut Operands, ty: Scalar) -> Option<u64> {
        let operand = operands.pop_fitted(cx, Type::Scalar(ty));
        self.run(cx, operands, operand.node).map(|machine| machine.bits(operand.value))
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
