//! Indexing and slicing.

use super::context::Context;
use super::operand::{Class, Operand};
use super::operands::Operands;
use super::types::{Scalar, Type};
use crate::ir::{self, Builder, Inst, Op, Value, id};

pub(super) fn local_array_address(offset: u32, element: Scalar, len: u32) -> Inst {
    Inst::array_address(offset, element.size() * len)
}

/// Checks `index` against the `length` of an array or slice that is used for nothing else.
#[inline]
pub fn check_index(builder: &mut Builder, index: Value, length: Value) {
    let check = Inst::binary(Op::CheckIndex, ir::Type::Void, index, length);
    if builder.function().may_trap(check) {
        builder.add(check);
    } else {
        // Generated models are full of constant indices into arrays of known length. Each value then has one use.
        builder.remove_constant(length);
        builder.unshare();
    }
}

#[inline]
pub fn load(builder: &mut Builder, element: Scalar, address: Value, index: Value) -> Value {
    builder.add(Inst::binary(Op::LoadElement, element.machine(), address, index))
}

/// Loads an element that is then assigned, so that its address and index have two uses.
pub fn load_for_update(builder: &mut Builder, sequence: Operand, index: Value) -> Value {
    builder.share();
    load(builder, sequence.ty.scalar(), sequence.value, index)
}

#[inline]
pub fn store(builder: &mut Builder, address: Value, index: Value, value: Value) {
    builder.add(Inst::ternary(Op::StoreElement, ir::Type::Void, address, index, value));
}

/// Pops an array or slice and an index, and checks the index.
#[inline(always)]
fn pop_element(cx: &mut Context, operands: &mut Operands) -> (Operand, Operand) {
    let index = operands.pop_required(cx, "an integer as an index", Scalar::is_integer);
    let sequence = operands.pop_sequence(cx);
    if !sequence.is_error() && !index.is_error() {
        check_index(cx.builder, index.value, sequence.length);
    }
    (sequence, index)
}

pub(super) fn read(cx: &mut Context, operands: &mut Operands, at: u32) {
    let (sequence, index) = pop_element(cx, operands);
    let element = sequence.ty.scalar();
    operands.push(at, Operand::scalar(element, load(cx.builder, element, sequence.value, index.value)));
}

/// Leaves the sequence and the index on the stack, and above them the element if it `is_read` first.
pub(super) fn begin_assignment(cx: &mut Context, operands: &mut Operands, at: u32, is_read: bool) {
    let (sequence, index) = pop_element(cx, operands);
    if sequence.ty.is_sequence() && !sequence.ty.is_writable() {
        cx.error(at, format!("cannot assign to an element of `{}`: it is read-only", sequence.ty));
    }
    operands.put_back(sequence);
    operands.put_back(index);
    if is_read {
        let element = load_for_update(cx.builder, sequence, index.value);
        operands.push(at, Operand::scalar(sequence.ty.scalar(), element));
    }
}

pub(super) fn end_assignment(cx: &mut Context, operands: &mut Operands) {
    let [sequence, _index, _value] = operands.all().last_chunk().expect("an assignment has begun");
    let value = operands.pop_as(cx, sequence.ty.scalar());
    let (index, sequence) = (operands.pop(), operands.pop());
    store(cx.builder, sequence.value, index.value, value);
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
    if whole.is_error() {
        return operands.push_error(at);
    }
    let builder = &mut *cx.builder;
    let mut checked = |bound: Operand, limit| {
        builder.add(Inst::binary(Op::CheckBound, ir::Type::Void, bound.value, limit));
        builder.convert(bound.value, bound.ty.scalar().machine(), ir::Type::I32)
    };
    let end = end.map_or(whole.length, |end| checked(end, whole.length));
    let start = start.map(|start| checked(start, end)).unwrap_or_else(|| builder.int(0));
    let ty = Type::Slice { element: whole.ty.scalar(), writable: whole.ty.is_writable() };
    let address = builder.add(Inst::element(whole.value, start, ty.scalar().size()));
    let length = builder.add(Inst::binary(Op::Sub, ir::Type::I32, end, start));
    operands.push(at, Operand::sequence(builder, ty, address, length));
}
