//! `return`, and the end of a function.

use super::context::Context;
use super::operands::Operands;
use super::scopes::Scopes;
use super::types::{Scalar, Type};
use crate::ir::{self, FunctionId, Inst, Op, ShapeId, Value, id};
use crate::support::source::{Problem, excerpt};

/// What the function being lowered returns.
pub struct Returns {
    function: FunctionId,
    /// A scalar, a struct or `void`.
    result: ShapeId,
}

impl Default for Returns {
    fn default() -> Returns {
        Returns::new(id(0), Scalar::Void.shape())
    }
}

impl Returns {
    pub fn new(function: FunctionId, result: ShapeId) -> Returns {
        Returns { function, result }
    }

    /// The result's type, if it is a number or a bool.
    #[inline]
    pub fn scalar(&self) -> Option<Scalar> {
        Scalar::of_shape(self.result).filter(|ty| ty.is_value())
    }

    /// Whether the function must return a value.
    #[inline]
    fn has_value(&self) -> bool {
        Scalar::of_shape(self.result).is_none_or(Scalar::is_value)
    }

    /// Pops the result, and gives the terminator that returns it.
    #[inline]
    pub fn pop_value(&self, cx: &mut Context, operands: &mut Operands, at: u32) -> Inst {
        let value = match Type::of(cx.shapes(), self.result, false) {
            Type::Scalar(Scalar::Void) => {
                let help = "give the function a result type, as in `fn f(): int`";
                cx.error_with_help(at, "a `void` function cannot return a value", Some(help));
                operands.pop_as(cx, Scalar::Error)
            }
            Type::Scalar(ty) => operands.pop_as(cx, ty),
            ty => {
                let address = operands.pop_fitted(cx, ty).value;
                return cx.builder.record_return(cx.outer.module, self.function, address, self.result);
            }
        };
        Returns::of(value)
    }

    #[inline(always)]
    pub fn of(value: Value) -> Inst {
        Inst::unary(Op::Return, ir::Type::Void, value)
    }

    /// The terminator for the `return;` at the node `at`.
    pub fn no_value(&self, cx: &mut Context, at: u32) -> Inst {
        if self.has_value() {
            cx.error(at, format!("this function must return a value of type `{}`", cx.outer.spell_shape(self.result)));
        }
        Inst::bare(Op::ReturnVoid)
    }

    /// Ends the `return` at the node `at` with `terminator`.
    #[inline(always)]
    pub fn leave(cx: &mut Context, scopes: &mut Scopes, at: u32, terminator: Inst) {
        scopes.allocations.release_all(cx);
        cx.builder.terminate(terminator);
        scopes.end_statement(true);
        scopes.resume(cx, at + 1);
    }

    pub fn end_function(&self, cx: &mut Context, scopes: &Scopes) {
        if !scopes.is_final() && self.has_value() {
            let span = cx.outer.module.functions[self.function].name.span();
            let (name, result) = (excerpt(cx.file.slice(span)), cx.outer.spell_shape(self.result));
            let message = format!("`{name}` can reach its end without returning a value of type `{result}`");
            let help = "add a `return` at the end, or end with `while (true)`";
            cx.report(Problem::new(span, message).with_help(help));
        }
        if cx.builder.has_block() {
            scopes.allocations.release_all(cx);
            let op = if self.result == Scalar::Void.shape() { Op::ReturnVoid } else { Op::Unreachable };
            cx.builder.terminate(Inst::bare(op));
        }
    }
}
