//! Reading and assigning an element or a field.

use super::context::Context;
use super::operand::{Home, Operand};
use super::operands::Operands;
use super::types::{Scalar, Type};
use crate::ir::{self, Builder, Field, Inst, Op, ShapeId, Shapes, Value};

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
    /// Checks `index` against `whole`, whose elements have this `shape`.
    #[inline(always)]
    pub fn element(builder: &mut Builder, shapes: &Shapes, whole: Operand, shape: ShapeId, index: Value) -> Place {
        check_index(builder, index, whole.length);
        let (base, index) = match shape.scalar() {
            Some(ty) => builder.fold_index(whole.value, index, ty),
            None => (builder.element(whole.value, index, shapes.size(shape)), index),
        };
        Place { whole, shape, base, index }
    }

    #[inline]
    pub fn field(builder: &mut Builder, whole: Operand, Field { shape, offset, .. }: Field) -> Place {
        let (base, index) = match shape.scalar() {
            Some(ty) => builder.element_at(whole.value, offset, ty),
            None => (builder.offset(whole.value, offset), whole.value),
        };
        Place { whole, shape, base, index }
    }

    #[inline(always)]
    pub fn load(self, builder: &mut Builder, shapes: &Shapes) -> Operand {
        if let Some(ty) = Scalar::of_shape(self.shape) {
            return Operand::scalar(ty, load(builder, ty, self.base, self.index));
        }
        let ty = Type::of(shapes, self.shape, self.whole.ty.is_writable());
        Operand { home: self.whole.home, ..Operand::at(builder, ty, self.base) }
    }
}

/// Checks `index` against the `length` of an array or slice that is used for nothing else.
#[inline]
pub fn check_index(builder: &mut Builder, index: Value, length: Value) {
    let check = Inst::binary(Op::CheckIndex, ir::Type::Void, index, length);
    if builder.function().may_trap(check) {
        builder.add(check);
    } else {
        // Generated models are full of constant indices into arrays of known length. Each value then has one use.
        builder.remove(length);
        builder.unshare();
    }
}

#[inline]
pub fn load(builder: &mut Builder, element: Scalar, address: Value, index: Value) -> Value {
    builder.add(Inst::binary(Op::LoadElement, element.machine(), address, index))
}

#[inline]
pub fn store(builder: &mut Builder, address: Value, index: Value, value: Value) {
    builder.add(Inst::ternary(Op::StoreElement, ir::Type::Void, address, index, value));
}

/// `None` stands for a place that has had its error.
#[inline(always)]
pub(super) fn read(cx: &mut Context, operands: &mut Operands, at: u32, place: Option<Place>) {
    match place {
        Some(place) => operands.push(at, place.load(cx.builder, &cx.outer.module.shapes)),
        None => operands.push_error(at),
    }
}

/// Leaves the place on the stack, and above it its value if it `is_read` first.
pub(super) fn begin_assignment(
    cx: &mut Context,
    operands: &mut Operands,
    at: u32,
    place: Option<Place>,
    is_read: bool,
) {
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

pub(super) fn end_assignment(cx: &mut Context, operands: &mut Operands) {
    let &[target, _value] = operands.all().last_chunk().expect("an assignment has begun");
    if let Type::Scalar(ty) = target.ty {
        let value = operands.pop_as(cx, ty);
        store(cx.builder, target.value, target.length, value);
    } else {
        assign_struct(cx, operands, target.ty, target.value);
    }
    operands.pop();
}

/// Pops a struct of type `ty`, and copies it to `address`.
pub(super) fn assign_struct(cx: &mut Context, operands: &mut Operands, ty: Type, address: Value) {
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
        _ if whole.home != Home::Named => {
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
