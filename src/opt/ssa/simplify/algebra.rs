//! The identities that `simplify` applies. Those on floats hold for NaNs, infinities and both zeros.

use super::rewriter::Rewriter;
use crate::ir::{Function, Inst, Op, Type, Value, eval};

pub enum Rewrite {
    /// The instruction is equal to this value.
    Value(Value),
    /// This takes its place.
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

/// Whether any rule below may apply to a binary operation. Most fit none, and trying the rules in turn would take
/// several branches that follow no pattern. A new rule must be allowed for here, which a debug build checks.
#[inline(always)]
pub fn may_rewrite_binary(function: &Function, inst: Inst) -> bool {
    use Op::*;
    let (op, y, left, right) = (inst.op, inst.right(), &function.insts[inst.left()], &function.insts[inst.right()]);
    // Zero, one, the limits of each type and the floats that are powers of two all end in such bits.
    let is_special = right.low_bits().wrapping_add(1) & 0x7F <= 2;
    let suits_constant = is_special | (left.op == op) | op.is_among(&[Sub, ShiftLeft, ShiftRight, RotateLeft]);
    let repeats = (inst.left() == y) | (left.left() == y) | (left.right() == y);
    let tests_product =
        op.is_among(&[Sub, Equal, NotEqual]) & (right.op == Mul) | op.is_among(&[Equal, NotEqual]) & (left.op == Mul);
    left.op.is_among(&[Const, Negate, ShiftLeft, ShiftRight])
        | (right.op == Negate)
        | (right.op == Const) & suits_constant
        | repeats
        | tests_product
}

#[inline]
pub fn rewrite(out: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    if !inst.op.is_binary() {
        return other(out, inst);
    }
    let (left, right) = (out.function.insts[inst.left()], out.function.insts[inst.right()]);
    match (left.op == Op::Const, right.op == Op::Const) {
        (true, true) => same(out.constant(inst.ty, eval::binary(inst.op, left.ty, left.bits(), right.bits())?)),
        (true, false) if let Some(swapped) = inst.op.swapped() => binary(swapped, inst.ty, inst.right(), inst.left()),
        _ if left.ty.is_float() => of_floats(out, inst, left, right),
        (true, false) if left.bits() == 0 && inst.op == Op::Sub => unary(Op::Negate, inst.ty, inst.right()),
        (_, true) => with_constant(out, inst, left, right.bits()),
        _ => of_integers(out, inst, left, right),
    }
}

#[inline]
fn with_constant(out: &mut Rewriter, inst: Inst, left: Inst, bits: u64) -> Option<Rewrite> {
    use Op::*;
    let (op, ty, x) = (inst.op, left.ty, inst.left());
    let ones = ty.wrap(u64::MAX);
    let inner = left.op.is_binary().then(|| out.function.constant(left.right())).flatten();
    match op {
        Add | Sub | Or | Xor if bits == 0 => same(x),
        ShiftLeft | ShiftRight | RotateLeft if bits.is_multiple_of(ty.bits().into()) => same(x),
        Mul | Div if bits == 1 => same(x),
        And if bits == ones => same(x),
        Mul | And if bits == 0 => same(inst.right()),
        Or if bits == ones => same(inst.right()),
        Rem if bits == 1 => same(out.constant(ty, 0)),
        Mul if bits == ones => unary(Negate, ty, x),
        Sub => binary(Add, ty, x, out.constant(ty, bits.wrapping_neg())),
        Add | Mul | And | Or | Xor if left.op == op => {
            binary(op, ty, left.left(), out.constant(ty, eval::binary(op, ty, inner?, bits)?))
        }
        Equal | NotEqual if ty == Type::Bool => {
            if (bits != 0) == (op == Equal) {
                same(x)
            } else {
                unary(Not, ty, x)
            }
        }
        // C makes a number of each truth, and then tests that.
        Equal | NotEqual if bits <= 1 && left.op == Convert && out.function.ty(left.operand()) == Type::Bool => {
            binary(op, Type::Bool, left.operand(), out.constant(Type::Bool, bits))
        }
        // A remainder by a power of two is zero just when the low bits are, whatever the sign.
        Equal | NotEqual if bits == 0 && left.op == Rem => {
            let mask = out.constant(ty, inner.filter(|divisor| divisor.is_power_of_two())? - 1);
            binary(op, Type::Bool, out.add(Inst::binary(And, ty, left.left(), mask)), inst.right())
        }
        Equal | NotEqual if bits == 0 && matches!(left.op, Sub | Xor) => {
            binary(op, Type::Bool, left.left(), left.right())
        }
        Less | GreaterEqual if ty.number(bits) == ty.min() => {
            same(out.constant(Type::Bool, (op == GreaterEqual).into()))
        }
        Greater | LessEqual if ty.number(bits) == ty.max() => same(out.constant(Type::Bool, (op == LessEqual).into())),
        _ => None,
    }
}

#[inline]
fn of_integers(out: &mut Rewriter, inst: Inst, left: Inst, right: Inst) -> Option<Rewrite> {
    use Op::*;
    let (op, ty, x, y) = (inst.op, inst.ty, inst.left(), inst.right());
    match (op, left.op, right.op) {
        (Sub | Xor | Less | Greater | NotEqual, ..) if x == y => same(out.constant(ty, 0)),
        (LessEqual | GreaterEqual | Equal, ..) if x == y => same(out.constant(ty, 1)),
        (And | Or | Min | Max, ..) if x == y => same(x),
        (Sub, Add, _) if left.right() == y => same(left.left()),
        (Sub, Add, _) if left.left() == y => same(left.right()),
        (Add, Sub, _) if left.right() == y => same(left.left()),
        (Add, _, Negate) => binary(Sub, ty, x, right.operand()),
        (Sub, _, Negate) => binary(Add, ty, x, right.operand()),
        (Sub, _, Mul) if let Some(divisor) = rounds_down(out, right, x) => binary(Rem, ty, x, divisor),
        (Equal | NotEqual, Mul, _) if let Some(divisor) = rounds_down(out, left, y) => divides(out, op, y, divisor),
        (Equal | NotEqual, _, Mul) if let Some(divisor) = rounds_down(out, right, x) => divides(out, op, x, divisor),
        (Or | Xor | Add, ShiftLeft, ShiftRight) => rotation(out, left, right),
        (Or | Xor | Add, ShiftRight, ShiftLeft) => rotation(out, right, left),
        _ => None,
    }
}

/// The constant `c`, if `product` is `value / c * c` and cannot trap.
fn rounds_down(out: &Rewriter, product: Inst, value: Value) -> Option<Value> {
    let (quotient, factor) = (out.function.insts[product.left()], product.right());
    let bits = out.function.constant(factor)?;
    let matches =
        quotient.op == Op::Div && quotient.left() == value && out.function.constant(quotient.right()) == Some(bits);
    (matches && !out.function.may_trap(quotient) && bits != u64::MAX).then_some(factor)
}

fn divides(out: &mut Rewriter, comparison: Op, value: Value, divisor: Value) -> Option<Rewrite> {
    let ty = out.function.ty(value);
    let remainder = out.add(Inst::binary(Op::Rem, ty, value, divisor));
    binary(comparison, Type::Bool, remainder, out.constant(ty, 0))
}

fn rotation(out: &Rewriter, up: Inst, down: Inst) -> Option<Rewrite> {
    let count = |shift: Inst| Some(out.function.constant(shift.right())? as u32 % up.ty.bits());
    let is_rotation =
        matches!(up.ty, Type::U32 | Type::U64) && up.left() == down.left() && count(up)? + count(down)? == up.ty.bits();
    is_rotation.then_some(Rewrite::Inst(up.with_op(Op::RotateLeft)))
}

fn of_floats(out: &mut Rewriter, inst: Inst, left: Inst, right: Inst) -> Option<Rewrite> {
    use Op::*;
    let (ty, x, y) = (inst.ty, inst.left(), inst.right());
    let number = (right.op == Const).then(|| eval::float_value(right.ty, right.bits()));
    match (inst.op, number) {
        (Mul | Div, Some(1.0)) => same(x),
        (Sub, Some(_)) if right.bits() == 0 => same(x),
        (Mul, Some(2.0)) => binary(Add, ty, x, x),
        (Div, Some(divisor)) if has_exact_reciprocal(divisor) => {
            binary(Mul, ty, x, out.constant(ty, eval::float_bits(ty, divisor.recip())))
        }
        (Mul | Div, Some(factor)) if left.op == Negate => {
            binary(inst.op, ty, left.operand(), out.constant(ty, eval::float_bits(ty, -factor)))
        }
        (Add, _) if right.op == Negate => binary(Sub, ty, x, right.operand()),
        (Add, _) if left.op == Negate => binary(Sub, ty, y, left.operand()),
        (Sub, _) if right.op == Negate => binary(Add, ty, x, right.operand()),
        (Mul | Div, _) if left.op == Negate && right.op == Negate => {
            binary(inst.op, ty, left.operand(), right.operand())
        }
        _ => None,
    }
}

/// Whether `number` is a power of two whose reciprocal is far from the limits of a `float`.
fn has_exact_reciprocal(number: f64) -> bool {
    let fraction = number.to_bits() & ((1 << (f64::MANTISSA_DIGITS - 1)) - 1);
    fraction == 0 && (1e-30..1e30).contains(&number.abs())
}

/// The identities of what is no binary operation.
fn other(out: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    match inst.op {
        Op::CheckIndex | Op::CheckBound => (!out.function.may_trap(inst)).then_some(Rewrite::Inst(Inst::NOP)),
        Op::Element if out.function.constant(inst.index()) == Some(0) => same(inst.base()),
        Op::Select => of_select(out, inst),
        op if op.is_unary() => of_unary(out, inst),
        _ => None,
    }
}

fn of_select(out: &Rewriter, inst: Inst) -> Option<Rewrite> {
    let (test, if_true, if_false) = (out.function.insts[inst.condition()], inst.if_true(), inst.if_false());
    match test.op {
        Op::Const => same(if test.bits() != 0 { if_true } else { if_false }),
        _ if if_true == if_false => same(if_true),
        Op::Not => Some(Rewrite::Inst(Inst::ternary(Op::Select, inst.ty, test.operand(), if_false, if_true))),
        _ => None,
    }
}

fn of_unary(out: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    use Op::*;
    let (op, ty, inner) = (inst.op, inst.ty, out.function.insts[inst.operand()]);
    match (op, inner.op) {
        (_, Const) => same(out.constant(ty, eval::unary(op, inner.ty, ty, inner.bits()))),
        (Negate, Negate) | (Not, Not) | (Complement, Complement) | (FloatBits, FloatBits) => same(inner.operand()),
        (Not, _) if inner.op.is_comparison() && !out.function.ty(inner.left()).is_float() => {
            binary(inner.op.inverted()?, ty, inner.left(), inner.right())
        }
        (Convert, Convert)
            if out.function.ty(inner.operand()) == Type::Bool && inner.ty.is_integer() && ty.is_integer() =>
        {
            unary(Convert, ty, inner.operand())
        }
        (Convert, _) if inner.ty == ty => same(inst.operand()),
        // A step through a type that is at least as wide as the last changes none of the bits that are kept.
        (Convert, Convert)
            if ty.is_integer()
                && inner.ty.is_integer()
                && inner.ty.size() >= ty.size()
                && out.function.ty(inner.operand()).is_integer() =>
        {
            unary(Convert, ty, inner.operand())
        }
        _ => None,
    }
}
