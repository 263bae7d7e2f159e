//! `return`, and the end of a function.

use super::context::Context;
use super::operands::Operands;
use super::scopes::Scopes;
use super::types::Scalar;
use crate::ir::{self, Inst, Op, Value};
use crate::support::source::{Problem, Span, excerpt};

/// What the function being lowered returns.
#[derive(Default)]
pub struct Returns {
    function_name: Span,
    result: Scalar,
}

impl Returns {
    pub fn new(function_name: Span, result: Scalar) -> Returns {
        Returns { function_name, result }
    }

    #[inline]
    pub fn result(&self) -> Scalar {
        self.result
    }

    #[inline]
    pub fn pop_value(&self, cx: &mut Context, operands: &mut Operands, at: u32) -> Value {
        if self.result == Scalar::Void {
            let help = "give the function a result type, as in `fn f(): int`";
            cx.error_with_help(at, "a `void` function cannot return a value", Some(help));
            return operands.pop_as(cx, Scalar::Error);
        }
        operands.pop_as(cx, self.result)
    }

    /// Lowers the `return` at the node `at`.
    #[inline(always)]
    pub fn leave(&self, cx: &mut Context, scopes: &mut Scopes, at: u32, value: Option<Value>) {
        if value.is_none() && self.result.is_value() {
            cx.error(at, format!("this function must return a value of type `{}`", self.result));
        }
        cx.builder
            .terminate(value.map_or(Inst::bare(Op::ReturnVoid), |it| Inst::unary(Op::Return, ir::Type::Void, it)));
        scopes.end_statement(true);
        scopes.resume(cx, at + 1);
    }

    pub fn end_function(&self, cx: &mut Context, scopes: &Scopes) {
        if !scopes.is_final() && self.result.is_value() {
            let (name, result) = (excerpt(cx.file.slice(self.function_name)), self.result);
            let message = format!("`{name}` can reach its end without returning a value of type `{result}`");
            let help = "add a `return` at the end, or end with `while (true)`";
            cx.report(Problem::new(self.function_name, message).with_help(help));
        }
        if cx.builder.has_block() {
            let op = if self.result == Scalar::Void { Op::ReturnVoid } else { Op::Unreachable };
            cx.builder.terminate(Inst::bare(op));
        }
    }
}
