//! Indexing and slicing.

use super::context::Context;
use super::operand::{Class, Operand};
use super::operands::Operands;
use super::place::Place;
use super::types::{Scalar, Type};
use crate::ir::{self, Inst, Op, id};

/// Pops an array or slice and an index, and checks the index. `None` means that either has an error.
#[inline(always)]
pub(super) fn pop_element(cx: &mut Context, operands: &mut Operands, at: u32) -> Option<Place> {
    let index = operands.pop_required(cx, "an integer as an index", Scalar::is_integer);
    let whole = operands.pop_sequence(cx);
    let shape = whole.ty.element().filter(|_| !index.is_error() && !cx.refuses_in_constant(at, "an index"))?;
    Some(Place::element(cx.builder, &cx.outer.module.shapes, whole, shape, index.value))
}

pub(super) fn open_bound(operands: &mut Operands, at: u32) {
    operands.push(at, Operand::scalar(Scalar::Int, id(0)).with_class(Class::OpenBound));
}

fn pop_bound(cx: &mut Context, operands: &mut Operands) -> Option<Operand> {
    if operands.top().class == Class::OpenBound {
        operands.pop();
        return None;
    }
    Some(operands.pop_required(cx, "an integer as a bound", Scalar::is_integer))
}

pub(super) fn slice(cx: &mut Context, operands: &mut Operands, at: u32) {
    let (end, start) = (pop_bound(cx, operands), pop_bound(cx, operands));
    let whole = operands.pop_sequence(cx);
    let Some(element) = whole.ty.element().filter(|_| !cx.refuses_in_constant(at, "a slice")) else {
        return operands.push_error(at);
    };
    let (size, builder) = (cx.shapes().size(element), &mut *cx.builder);
    let mut checked = |bound: Operand, limit| {
        builder.add(Inst::binary(Op::CheckBound, ir::Type::Void, bound.value, limit));
        builder.convert(bound.value, bound.ty.scalar().machine(), ir::Type::I32)
    };
    let end = end.map_or(whole.length, |end| checked(end, whole.length));
    let start = start.map(|start| checked(start, end)).unwrap_or_else(|| builder.int(0));
    let ty = Type::Slice { element, writable: whole.ty.is_writable() };
    let address = builder.add(Inst::element(whole.value, start, size));
    let length = builder.add(Inst::binary(Op::Sub, ir::Type::I32, end, start));
    operands.push(at, Operand { home: whole.home, ..Operand::sequence(builder, ty, address, length) });
}
