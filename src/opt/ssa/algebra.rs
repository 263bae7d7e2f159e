//! The identities that `simplify` applies. Those on floats hold for NaNs, infinities and both zeros.

use super::simplify::Walk;
use crate::ir::{Inst, Op, Type, Value, eval};

pub enum Rewrite {
    Value(Value),
    Inst(Inst),
}

fn same(value: Value) -> Option<Rewrite> {
    Some(Rewrite::Value(value))
}

fn binary(op: Op, ty: Type, left: Value, right: Value) -> Option<Rewrite> {
    Some(Rewrite::Inst(Inst::binary(op, ty, left, right)))
}

fn unary(op: Op, ty: Type, operand: Value) -> Option<Rewrite> {
    Some(Rewrite::Inst(Inst::unary(op, ty, operand)))
}

#[inline]
pub fn rewrite(walk: &mut Walk, inst: Inst) -> Option<Rewrite> {
    if !inst.op.is_binary() {
        return other(walk, inst);
    }
    let (left, right) = (walk.function.insts[inst.value(0)], walk.function.insts[inst.value(1)]);
    match (left.op == Op::Const, right.op == Op::Const) {
        (true, true) => same(walk.constant(inst.ty, eval::binary(inst.op, left.ty, left.bits(), right.bits())?)),
        (true, false) if let Some(swapped) = inst.op.swapped() => {
            binary(swapped, inst.ty, inst.value(1), inst.value(0))
        }
        _ if left.ty.is_float() => of_floats(walk, inst, left, right),
        (true, false) if left.bits() == 0 && inst.op == Op::Sub => unary(Op::Negate, inst.ty, inst.value(1)),
        (_, true) => with_constant(walk, inst, left, right.bits()),
        _ => of_integers(walk, inst, left, right),
    }
}

#[inline]
fn with_constant(walk: &mut Walk, inst: Inst, left: Inst, bits: u64) -> Option<Rewrite> {
    use Op::*;
    let (op, ty, x) = (inst.op, left.ty, inst.value(0));
    let ones = ty.wrap(u64::MAX);
    let inner = left.op.is_binary().then(|| walk.function.constant(left.value(1))).flatten();
    match op {
        Add | Sub | Or | Xor if bits == 0 => same(x),
        ShiftLeft | ShiftRight | RotateLeft if bits.is_multiple_of(ty.bits().into()) => same(x),
        Mul | Div if bits == 1 => same(x),
        And if bits == ones => same(x),
        Mul | And if bits == 0 => same(inst.value(1)),
        Or if bits == ones => same(inst.value(1)),
        Rem if bits == 1 => same(walk.constant(ty, 0)),
        Mul if bits == ones => unary(Negate, ty, x),
        Sub => binary(Add, ty, x, walk.constant(ty, bits.wrapping_neg())),
        Add | Mul | And | Or | Xor if left.op == op => {
            binary(op, ty, left.value(0), walk.constant(ty, eval::binary(op, ty, inner?, bits)?))
        }
        Equal | NotEqual if ty == Type::Bool => {
            if (bits != 0) == (op == Equal) {
                same(x)
            } else {
                unary(Not, ty, x)
            }
        }
        // A remainder by a power of two is zero just when the low bits are, whatever the sign.
        Equal | NotEqual if bits == 0 && left.op == Rem => {
            let mask = walk.constant(ty, inner.filter(|divisor| divisor.is_power_of_two())? - 1);
            binary(op, Type::Bool, walk.add(Inst::binary(And, ty, left.value(0), mask)), inst.value(1))
        }
        Equal | NotEqual if bits == 0 && matches!(left.op, Sub | Xor) => {
            binary(op, Type::Bool, left.value(0), left.value(1))
        }
        Less | GreaterEqual if ty.number(bits) == ty.min() => {
            same(walk.constant(Type::Bool, (op == GreaterEqual).into()))
        }
        Greater | LessEqual if ty.number(bits) == ty.max() => same(walk.constant(Type::Bool, (op == LessEqual).into())),
        _ => None,
    }
}

#[inline]
fn of_integers(walk: &mut Walk, inst: Inst, left: Inst, right: Inst) -> Option<Rewrite> {
    use Op::*;
    let (op, ty, x, y) = (inst.op, inst.ty, inst.value(0), inst.value(1));
    match (op, left.op, right.op) {
        (Sub | Xor | Less | Greater | NotEqual, ..) if x == y => same(walk.constant(ty, 0)),
        (LessEqual | GreaterEqual | Equal, ..) if x == y => same(walk.constant(ty, 1)),
        (And | Or | Min | Max, ..) if x == y => same(x),
        (Sub, Add, _) if left.value(1) == y => same(left.value(0)),
        (Sub, Add, _) if left.value(0) == y => same(left.value(1)),
        (Add, Sub, _) if left.value(1) == y => same(left.value(0)),
        (Add, _, Negate) => binary(Sub, ty, x, right.value(0)),
        (Sub, _, Negate) => binary(Add, ty, x, right.value(0)),
        (Sub, _, Mul) if let Some(divisor) = rounds_down(walk, right, x) => binary(Rem, ty, x, divisor),
        (Equal | NotEqual, Mul, _) if let Some(divisor) = rounds_down(walk, left, y) => divides(walk, op, y, divisor),
        (Equal | NotEqual, _, Mul) if let Some(divisor) = rounds_down(walk, right, x) => divides(walk, op, x, divisor),
        (Or | Xor | Add, ShiftLeft, ShiftRight) => rotation(walk, left, right),
        (Or | Xor | Add, ShiftRight, ShiftLeft) => rotation(walk, right, left),
        _ => None,
    }
}

/// The constant `c`, if `product` is `value / c * c` and cannot trap.
fn rounds_down(walk: &Walk, product: Inst, value: Value) -> Option<Value> {
    let (quotient, factor) = (walk.function.insts[product.value(0)], product.value(1));
    let bits = walk.function.constant(factor)?;
    let matches =
        quotient.op == Op::Div && quotient.value(0) == value && walk.function.constant(quotient.value(1)) == Some(bits);
    (matches && !walk.function.may_trap(quotient) && bits != u64::MAX).then_some(factor)
}

fn divides(walk: &mut Walk, comparison: Op, value: Value, divisor: Value) -> Option<Rewrite> {
    let ty = walk.function.ty(value);
    let remainder = walk.add(Inst::binary(Op::Rem, ty, value, divisor));
    binary(comparison, Type::Bool, remainder, walk.constant(ty, 0))
}

fn rotation(walk: &Walk, up: Inst, down: Inst) -> Option<Rewrite> {
    let count = |shift: Inst| Some(walk.function.constant(shift.value(1))? as u32 % up.ty.bits());
    let is_rotation = matches!(up.ty, Type::U32 | Type::U64)
        && up.value(0) == down.value(0)
        && count(up)? + count(down)? == up.ty.bits();
    is_rotation.then_some(Rewrite::Inst(Inst { op: Op::RotateLeft, ..up }))
}

fn of_floats(walk: &mut Walk, inst: Inst, left: Inst, right: Inst) -> Option<Rewrite> {
    use Op::*;
    let (ty, x, y) = (inst.ty, inst.value(0), inst.value(1));
    let number = (right.op == Const).then(|| eval::float_value(right.ty, right.bits()));
    match (inst.op, number) {
        (Mul | Div, Some(1.0)) => same(x),
        (Sub, Some(_)) if right.bits() == 0 => same(x),
        (Mul, Some(2.0)) => binary(Add, ty, x, x),
        // The reciprocal of a modest power of two is exact.
        (Div, Some(divisor)) if divisor.to_bits() << 12 == 0 && (1e-30..1e30).contains(&divisor.abs()) => {
            binary(Mul, ty, x, walk.constant(ty, eval::float_bits(ty, divisor.recip())))
        }
        (Mul | Div, Some(factor)) if left.op == Negate => {
            binary(inst.op, ty, left.value(0), walk.constant(ty, eval::float_bits(ty, -factor)))
        }
        (Add, _) if right.op == Negate => binary(Sub, ty, x, right.value(0)),
        (Add, _) if left.op == Negate => binary(Sub, ty, y, left.value(0)),
        (Sub, _) if right.op == Negate => binary(Add, ty, x, right.value(0)),
        (Mul | Div, _) if left.op == Negate && right.op == Negate => binary(inst.op, ty, left.value(0), right.value(0)),
        _ => None,
    }
}

fn other(walk: &mut Walk, inst: Inst) -> Option<Rewrite> {
    use Op::*;
    if inst.op.value_count() == 0 {
        return None;
    }
    let (op, ty, x) = (inst.op, inst.ty, inst.value(0));
    let first = walk.function.insts[x];
    match (op, first.op) {
        (CheckIndex | CheckBound, _) => (!walk.function.may_trap(inst)).then_some(Rewrite::Inst(Inst::NOP)),
        (Element, _) if walk.function.constant(inst.value(1)) == Some(0) => same(x),
        (Select, Const) => same(inst.value(if first.bits() != 0 { 1 } else { 2 })),
        (Select, _) if inst.value(1) == inst.value(2) => same(inst.value(1)),
        (Select, Not) => Some(Rewrite::Inst(Inst::ternary(Select, ty, first.value(0), inst.value(2), inst.value(1)))),
        (_, Const) if op.is_unary() => same(walk.constant(ty, eval::unary(op, first.ty, ty, first.bits()))),
        (Negate, Negate) | (Not, Not) | (Complement, Complement) => same(first.value(0)),
        (Not, _) if first.op.is_comparison() && !walk.function.ty(first.value(0)).is_float() => {
            binary(first.op.inverted()?, ty, first.value(0), first.value(1))
        }
        (Convert, _) if first.ty == ty => same(x),
        // A step through a type that is at least as wide as the last changes none of the bits that are kept.
        (Convert, Convert) if ty.is_integer() && first.ty.is_integer() && first.ty.size() >= ty.size() => walk
            .function
            .ty(first.value(0))
            .is_integer()
            .then(|| Rewrite::Inst(Inst::unary(Convert, ty, first.value(0)))),
        _ => None,
    }
}
