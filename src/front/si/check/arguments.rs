//! The arguments of calls.

use std::ops::Range;

use super::context::Context;
use super::operands::Operands;
use super::types::Type;
use crate::ir::Value;

#[derive(Default)]
pub struct Arguments {
    /// For each open list, how many operands came before it.
    starts: Vec<usize>,
    /// One call's values, last first.
    values: Vec<Value>,
}

impl Arguments {
    pub fn clear(&mut self) {
        self.starts.clear();
    }

    #[inline]
    pub fn open(&mut self, operands: &Operands) {
        self.starts.push(operands.all().len());
    }

    /// Closes the innermost list, and says how many of the operands are in it.
    #[inline]
    pub fn close(&mut self, operands: &Operands) -> usize {
        operands.all().len() - self.starts.pop().expect("the parser opens every call")
    }

    /// Pops an operand for each of `parameters`, and returns their run of the function's arguments.
    #[inline]
    pub fn pass(&mut self, cx: &mut Context, operands: &mut Operands, parameters: &[Type]) -> Range<usize> {
        // Literals take their types newest first.
        for &parameter in parameters.iter().rev() {
            if let Type::Scalar(scalar) = parameter {
                self.values.push(operands.pop_as(cx, scalar));
                continue;
            }
            let sequence = operands.pop_fitted(cx, parameter);
            if let Type::Slice { .. } = parameter {
                self.values.push(sequence.length);
            }
            self.values.push(sequence.value);
        }
        cx.builder.arguments(self.values.drain(..).rev())
    }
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
