//! The stack of operands, and fitting each to the place that uses it.

mod untyped;

use self::untyped::Untyped;
use super::context::Context;
use super::operand::{Class, Home, Operand};
use super::types::{Scalar, Type};
use crate::front::si::syntax::Role;
use crate::ir::{Inst, Op, Value};

/// Written after `a + b`, an `as` would convert only `b`.
const AS_BINDS_TIGHTLY: &str = ", with the whole expression in parentheses";

#[derive(Default)]
pub struct Operands {
    stack: Vec<Operand>,
    untyped: Vec<Untyped>,
    error_count: usize,
}

impl Operands {
    pub fn clear(&mut self) {
        self.stack.clear();
        self.untyped.clear();
    }

    /// The oldest comes first.
    #[inline(always)]
    pub fn all(&self) -> &[Operand] {
        &self.stack
    }

    #[inline(always)]
    pub fn top(&self) -> &Operand {
        self.stack.last().expect("the parser puts operands before their use")
    }

    /// How many operands so far have had an error, or named something that had one.
    pub fn error_count(&self) -> usize {
        self.error_count
    }

    /// Counts an error that no operand stands for.
    pub fn note_error(&mut self) {
        self.error_count += 1;
    }

    /// Pushes what the node `at` stands for.
    #[inline(always)]
    pub fn push(&mut self, at: u32, operand: Operand) {
        self.stack.push(Operand { node: at, first_untyped: self.untyped.len() as u32, ..operand });
    }

    /// Pushes an operand that was popped and settled.
    #[inline]
    pub fn put_back(&mut self, operand: Operand) {
        self.stack.push(operand);
    }

    #[cold]
    pub fn push_error(&mut self, at: u32) {
        self.error_count += 1;
        self.push(at, Operand::ERROR);
    }

    /// Adds `inst`, which gets the type `ty`, and pushes its result.
    #[inline]
    pub fn push_result(&mut self, cx: &mut Context, at: u32, ty: Scalar, inst: Inst) {
        let value = cx.builder.add(inst.with_type(ty.machine()));
        self.push(at, Operand::scalar(ty, value));
    }

    /// Adds an operation whose result has the type of its operand.
    #[inline]
    pub fn push_unary(&mut self, cx: &mut Context, at: u32, op: Op, operand: Operand) {
        let ty = operand.ty.scalar();
        self.push_result(cx, at, ty, Inst::unary(op, ty.machine(), operand.value));
    }

    /// Adds a comparison, or an operation whose result has the type of its left operand.
    #[inline]
    pub fn push_binary(&mut self, cx: &mut Context, at: u32, op: Op, left: Operand, right: Operand) {
        let ty = if op.is_comparison() { Scalar::Bool } else { left.ty.scalar() };
        self.push_result(cx, at, ty, Inst::binary(op, ty.machine(), left.value, right.value));
    }

    /// The two newest operands, for an operator that overwrites the first and drops the second.
    #[inline(always)]
    pub fn pair_mut(&mut self) -> &mut [Operand; 2] {
        self.stack.last_chunk_mut().expect("the parser puts operands before their use")
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Operand {
        self.stack.pop().expect("the parser puts operands before their use")
    }

    /// Pops an operand whose place gives it no type.
    #[inline(always)]
    pub fn pop_settled(&mut self, cx: &mut Context) -> Operand {
        let operand = self.pop();
        self.settle(cx, operand, None)
    }

    /// Pops an operand whose place takes the scalar type `ty`.
    #[inline(always)]
    pub fn pop_as(&mut self, cx: &mut Context, ty: Scalar) -> Value {
        match self.stack.pop_if(|operand| operand.ready_scalar() == Some(ty)) {
            Some(operand) => operand.value,
            None => self.pop_fitted(cx, Type::Scalar(ty)).value,
        }
    }

    /// Pops an operand, and checks that it can stand where a `wanted` is.
    #[inline(never)]
    pub fn pop_fitted(&mut self, cx: &mut Context, wanted: Type) -> Operand {
        let operand = self.pop();
        if wanted.is_error() {
            return self.abandon(operand);
        }
        let operand = self.settle(cx, operand, Some(wanted.scalar()).filter(|&ty| ty != Scalar::Error));
        if wanted.accepts(operand.ty) {
            return operand;
        }
        let (name, help) = (cx.outer.spell(wanted), mismatch_help(operand, wanted));
        if wanted.record().is_some() && wanted.is_like(operand.ty) {
            let message = format!("cannot pass a read-only `{}` for `{name}`", cx.outer.spell(operand.ty));
            cx.error_with_help(operand.node, message, help);
            return self.abandon(operand);
        }
        self.reject(cx, operand, &format!("`{name}`"), help)
    }

    #[inline]
    pub fn pop_sequence(&mut self, cx: &mut Context) -> Operand {
        let operand = self.pop_settled(cx);
        if operand.ty.is_sequence() { operand } else { self.reject(cx, operand, "an array or a slice", None) }
    }

    /// Pops an operand, and rejects it unless it is a scalar whose type passes `test`.
    #[inline]
    pub fn pop_required(&mut self, cx: &mut Context, wanted: &str, test: impl FnOnce(Scalar) -> bool) -> Operand {
        let operand = self.pop();
        self.require(cx, operand, wanted, test)
    }

    /// Pops two scalars that must share a type that passes `test`, for the operator or built-in at the node `at`.
    pub fn pop_pair(
        &mut self,
        cx: &mut Context,
        at: u32,
        wanted: &str,
        test: impl Fn(Scalar) -> bool,
    ) -> Option<(Operand, Operand)> {
        let (left, right) = self.pop_unified(cx);
        let right = self.require(cx, right, wanted, &test);
        let left = if right.is_error() { self.abandon(left) } else { self.require(cx, left, wanted, &test) };
        share_type(cx, at, left.ty, right.ty).then_some((left, right))
    }

    #[inline]
    fn require(
        &mut self,
        cx: &mut Context,
        operand: Operand,
        wanted: &str,
        test: impl FnOnce(Scalar) -> bool,
    ) -> Operand {
        let operand = self.settle(cx, operand, None);
        if operand.is(test) { operand } else { self.reject_scalar(cx, operand, wanted) }
    }

    #[cold]
    fn reject_scalar(&mut self, cx: &mut Context, operand: Operand, wanted: &str) -> Operand {
        let wants_float = wanted.contains("`double`") && operand.is(Scalar::is_integer);
        let help = if wants_float { "convert it with `as double`" } else { scalar_help(operand.ty) };
        self.reject(cx, operand, wanted, Some(help.into()))
    }

    /// Reports that the settled `operand` is not what is `wanted`, unless it has had its error.
    #[cold]
    pub fn reject(&mut self, cx: &mut Context, operand: Operand, wanted: &str, help: Option<String>) -> Operand {
        if operand.is(|ty| ty == Scalar::Void) {
            cx.error(operand.node, format!("expected {wanted}, but `{}` returns `void`", cx.text(operand.node)));
        } else if !operand.is_error() {
            let is_loose =
                matches!(cx.nodes[operand.node as usize].role, Role::Binary | Role::Logical | Role::Conditional);
            let help = help.map(|help| if is_loose && help.contains("`as ") { help + AS_BINDS_TIGHTLY } else { help });
            let message = format!("expected {wanted}, found `{}`", cx.outer.spell(operand.ty));
            cx.error_with_help(operand.node, message, help);
        }
        self.abandon(operand)
    }

    /// Gives the operand that was popped last the error type, without a message.
    #[cold]
    pub fn abandon(&mut self, operand: Operand) -> Operand {
        self.error_count += 1;
        self.untyped.truncate(operand.first_untyped as usize);
        Operand { ty: Type::ERROR, class: Class::Typed, ..operand }
    }
}

/// Whether neither type is an error, and they [are alike](Type::is_like). If they differ, it says so.
#[inline]
pub fn share_type(cx: &mut Context, at: u32, left: Type, right: Type) -> bool {
    if left.is_error() || right.is_error() {
        return false;
    }
    let are_same = left.is_like(right);
    if !are_same {
        report_mismatch(cx, at, left, right);
    }
    are_same
}

#[cold]
fn report_mismatch(cx: &mut Context, at: u32, left: Type, right: Type) {
    let converts = [left, right].iter().all(|ty| matches!(ty, Type::Scalar(scalar) if scalar.is_number()));
    let help = converts.then_some("nothing converts implicitly; use `as` on one of them");
    let (left, right) = (cx.outer.spell(left), cx.outer.spell(right));
    cx.error_with_help(at, format!("mismatched types: `{left}` and `{right}`"), help);
}

#[cold]
fn mismatch_help(operand: Operand, wanted: Type) -> Option<String> {
    let found = operand.ty;
    let is_read_only = wanted.is_like(found) && wanted.is_writable() && !found.is_writable();
    Some(match (found, wanted) {
        (Type::Scalar(found), Type::Scalar(Scalar::Bool)) if found.is_number() => {
            "compare it with zero, as in `x != 0`".into()
        }
        (Type::Scalar(found), Type::Scalar(wanted)) if wanted.is_number() && found.is_value() => {
            format!("nothing converts implicitly; use `as {wanted}`")
        }
        (Type::Scalar(_), Type::STRING) => {
            "a string has double quotes; `out` prints a number, and `put` one byte".into()
        }
        (Type::STRING, Type::Scalar(Scalar::Byte)) => {
            "one character has single quotes, as in `'a'`; `print` writes a whole string".into()
        }
        _ if found.element() == Some(wanted.record().unwrap_or(wanted.scalar().shape())) => {
            "take one element, as in `a[0]`".into()
        }
        (Type::Struct { .. }, Type::Scalar(_)) => "take one field, as in `p.x`".into(),
        _ if is_read_only && operand.home != Home::Named => {
            "a temporary is read-only; keep it in a variable with `let`, or add `const` to the parameter's type".into()
        }
        (Type::Struct { .. }, _) if is_read_only => {
            "it is read-only; pass a copy made with `let`, or add `const` to the parameter's type".into()
        }
        (Type::Array { len: has, .. }, Type::Array { len, .. }) if wanted.is_like(found) && has > len => {
            format!("pass a part of it, as in `a[..{len}]`")
        }
        _ if is_read_only => {
            "it is read-only; use an array declared with `let`, or add `const` to a type that is never written through"
                .into()
        }
        _ => return None,
    })
}

/// Help for a `found` where some other kind of scalar is wanted.
#[cold]
fn scalar_help(found: Type) -> &'static str {
    match found {
        Type::Slice { .. } | Type::Array { .. } => "this takes one element at a time, as in `a[i]`",
        Type::Struct { .. } | Type::Reference { .. } => "this takes one field at a time, as in `p.x`",
        Type::Scalar(Scalar::Bool) => "bools combine with `&&`, `||`, `!=` and `!`, and `as int` makes a number of one",
        Type::Scalar(ty) if ty.is_float() => "nothing converts implicitly; use `as int` or `as long`",
        Type::Scalar(_) => "an unsigned number is never negative; to read it as signed, use `as int` or `as long`",
    }
}
