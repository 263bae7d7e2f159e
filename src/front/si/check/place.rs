//! Reading and assigning an element or a field.

use super::context::Context;
use super::element;
use super::operand::Operand;
use super::operands::Operands;
use super::types::{Scalar, Type};
use crate::ir::{Inst, ShapeId, Value};

pub const ARRAY_HELP: &str = "assign its elements one at a time, as in `a[i] = x;`";

/// An element or a field that has been found.
#[derive(Clone, Copy)]
pub struct Place {
    /// The array, slice or struct that it is part of.
    pub whole: Operand,
    pub shape: ShapeId,
    /// A scalar is the element `index` from `base`. Anything else lies at `base`.
    pub base: Value,
    pub index: Value,
}

impl Place {
    #[inline(always)]
    fn load(self, cx: &mut Context) -> Operand {
        if let Some(ty) = Scalar::of_shape(self.shape) {
            return Operand::scalar(ty, element::load(cx.builder, ty, self.base, self.index));
        }
        let ty = Type::of(cx.shapes(), self.shape, self.whole.ty.is_writable());
        Operand { is_temporary: self.whole.is_temporary, ..Operand::at(cx.builder, ty, self.base) }
    }
}

/// `None` stands for a place that has had its error.
#[inline(always)]
pub fn read(cx: &mut Context, operands: &mut Operands, at: u32, place: Option<Place>) {
    match place {
        Some(place) => operands.push(at, place.load(cx)),
        None => operands.push_error(at),
    }
}

/// Leaves the place on the stack, and above it its value if it `is_read` first.
pub fn begin_assignment(cx: &mut Context, operands: &mut Operands, at: u32, place: Option<Place>, is_read: bool) {
    let place = place.filter(|&place| is_assignable(cx, at, place));
    let target = place.map_or(Operand::ERROR, |Place { shape, base, index, .. }| Operand {
        ty: Type::of(cx.shapes(), shape, false),
        value: base,
        length: index,
        ..Operand::ERROR
    });
    operands.push(at, target);
    if is_read {
        cx.builder.share();
        read(cx, operands, at, place);
    }
}

pub fn end_assignment(cx: &mut Context, operands: &mut Operands) {
    let &[target, _value] = operands.all().last_chunk().expect("an assignment has begun");
    if let Type::Scalar(ty) = target.ty {
        let value = operands.pop_as(cx, ty);
        element::store(cx.builder, target.value, target.length, value);
    } else {
        assign_struct(cx, operands, target.ty, target.value);
    }
    operands.pop();
}

/// Pops a struct of type `ty`, and copies it to `address`.
pub fn assign_struct(cx: &mut Context, operands: &mut Operands, ty: Type, address: Value) {
    if let Operand { ty: Type::Struct { record, .. }, value, .. } = operands.pop_fitted(cx, ty) {
        cx.builder.add(Inst::copy(address, value, record));
    }
}

#[inline]
fn is_assignable(cx: &mut Context, at: u32, place: Place) -> bool {
    let is_array = Type::of(cx.shapes(), place.shape, true).is_sequence();
    let is_assignable = place.whole.ty.is_writable() && !is_array;
    if !is_assignable {
        refuse(cx, at, place.whole);
    }
    is_assignable
}

#[cold]
fn refuse(cx: &mut Context, at: u32, whole: Operand) {
    let part = if whole.ty.is_sequence() { "an element" } else { "a field" };
    let (reason, help) = match whole.ty {
        ty if ty.is_writable() => ("that is an array", ARRAY_HELP),
        _ if whole.is_temporary => {
            ("it is a temporary", "keep the struct in a variable with `let`, and assign to that")
        }
        Type::Struct { .. } => {
            ("it is read-only", "assign to a copy made with `let`, or leave the `const` out of a parameter's type")
        }
        _ => ("it is read-only", "use an array declared with `let`, or leave the `const` out of a parameter's type"),
    };
    let message = format!("cannot assign to {part} of `{}`: {reason}", cx.outer.spell(whole.ty));
    cx.error_with_help(at, message, Some(help));
}
