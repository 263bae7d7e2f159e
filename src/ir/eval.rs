//! Computes operations on constants, for the passes and for constant expressions. It gives what the machine gives.

use super::{Op, Type};

const QUIET_NAN_F32: u64 = 0x7FC0_0000;
const QUIET_NAN_F64: u64 = 0x7FF8_0000_0000_0000;

/// Whether an integer `/` or `%` traps.
#[inline]
pub fn division_traps(ty: Type, dividend: u64, divisor: u64) -> bool {
    divisor == 0 || (ty.is_signed() && divisor == u64::MAX && dividend == ty.min() as u64)
}

/// The result of a binary opcode whose left operand has type `ty`, or `None` if it traps.
#[inline]
pub fn binary(op: Op, ty: Type, left: u64, right: u64) -> Option<u64> {
    if ty.is_float() { Some(float_binary(op, ty, left, right)) } else { integer_binary(op, ty, left, right) }
}

#[inline(always)]
fn integer_binary(op: Op, ty: Type, left: u64, right: u64) -> Option<u64> {
    let count = || right as u32 & (ty.bits() - 1);
    let less = |a, b| ty.number(a) < ty.number(b);
    let bits = match op {
        Op::Add => left.wrapping_add(right),
        Op::Sub => left.wrapping_sub(right),
        Op::Mul => left.wrapping_mul(right),
        Op::Div | Op::Rem if division_traps(ty, left, right) => return None,
        Op::Div if ty.is_signed() => (left as i64 / right as i64) as u64,
        Op::Rem if ty.is_signed() => (left as i64 % right as i64) as u64,
        Op::Div => left / right,
        Op::Rem => left % right,
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        Op::MulHigh => (ty.number(left).wrapping_mul(ty.number(right)) >> 64) as u64,
        Op::Min if less(left, right) => left,
        Op::Max if less(right, left) => left,
        Op::Min | Op::Max => right,
        Op::ShiftLeft => left << count(),
        Op::ShiftRight if ty.is_signed() => (left as i64 >> count()) as u64,
        Op::ShiftRight => left >> count(),
        Op::RotateLeft if ty.size() == 4 => (left as u32).rotate_left(count()).into(),
        Op::RotateLeft => left.rotate_left(count()),
        Op::Less => less(left, right).into(),
        Op::LessEqual => (!less(right, left)).into(),
        Op::Greater => less(right, left).into(),
        Op::GreaterEqual => (!less(left, right)).into(),
        Op::Equal => (left == right).into(),
        Op::NotEqual => (left != right).into(),
        _ => unreachable!("`{}` is not a binary operation on integers", op.name()),
    };
    Some(ty.wrap(bits))
}

/// A `float` operation is done as a `double` and rounded again. That is exact for `+ - * /` and `sqrt`, because a
/// `double` has more than twice the digits.
fn float_binary(op: Op, ty: Type, left: u64, right: u64) -> u64 {
    let (x, y) = (float_value(ty, left), float_value(ty, right));
    match op {
        Op::Add => float_bits(ty, x + y),
        Op::Sub => float_bits(ty, x - y),
        Op::Mul => float_bits(ty, x * y),
        Op::Div => float_bits(ty, x / y),
        Op::Min if x < y => left,
        Op::Max if x > y => left,
        Op::Min | Op::Max => right,
        Op::CopySign => float_bits(ty, if y.is_nan() { x.abs() } else { x.copysign(y) }),
        Op::Less => (x < y).into(),
        Op::LessEqual => (x <= y).into(),
        Op::Greater => (x > y).into(),
        Op::GreaterEqual => (x >= y).into(),
        Op::Equal => (x == y).into(),
        Op::NotEqual => (x != y).into(),
        _ => unreachable!("`{}` is not a binary operation on floats", op.name()),
    }
}

/// The result, of type `to`, of a unary opcode on a constant of type `from`.
pub fn unary(op: Op, from: Type, to: Type, bits: u64) -> u64 {
    let sign = || 1 << (from.bits() - 1);
    let on_float = |operation: fn(f64) -> f64| float_bits(to, operation(float_value(from, bits)));
    match op {
        Op::Negate if from.is_float() => bits ^ sign(),
        Op::Negate => to.wrap(bits.wrapping_neg()),
        Op::Not | Op::Complement => to.wrap(!bits),
        Op::Abs if from.is_float() => bits & !sign(),
        Op::Abs => to.wrap((bits as i64).unsigned_abs()),
        Op::Sqrt => on_float(f64::sqrt),
        Op::Floor => on_float(f64::floor),
        Op::Ceil => on_float(f64::ceil),
        Op::Trunc => on_float(f64::trunc),
        Op::CountOnes => from.unsigned().wrap(bits).count_ones().into(),
        Op::LeadingZeros => (from.unsigned().wrap(bits).leading_zeros() - (u64::BITS - from.bits())).into(),
        Op::TrailingZeros => bits.trailing_zeros().min(from.bits()).into(),
        Op::SwapBytes => bits.swap_bytes() >> (u64::BITS - from.bits()),
        Op::Convert => convert(from, to, bits),
        Op::FloatBits => bits,
        _ => unreachable!("`{}` is not a unary operation", op.name()),
    }
}

/// The result of a `Convert`.
pub fn convert(from: Type, to: Type, bits: u64) -> u64 {
    match (from.is_float(), to) {
        // A NaN keeps its sign, which C can see.
        (true, Type::F32 | Type::F64) => {
            float_bits(to, float_value(from, bits)) | bits >> (from.bits() - 1) << (to.bits() - 1)
        }
        (true, _) => (float_value(from, bits) as i128).clamp(to.min(), to.max()) as u64,
        (false, Type::F32) => (from.number(bits) as f32).to_bits().into(),
        (false, Type::F64) => (from.number(bits) as f64).to_bits(),
        (false, _) => to.wrap(bits),
    }
}

/// The constant of type `ty` that lies at `offset` in `bytes`, if they reach so far.
pub fn read(ty: Type, bytes: &[u8], offset: usize) -> Option<u64> {
    let bytes = bytes.get(offset..)?.get(..ty.size() as usize)?;
    Some(ty.wrap(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))))
}

/// The number that a `float` or `double` constant stands for.
pub fn float_value(ty: Type, bits: u64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// The `float` or `double` constant nearest to `value`. Every NaN is the same one, so that output does not depend
/// on the machine that folds.
pub fn float_bits(ty: Type, value: f64) -> u64 {
    match (ty, value.is_nan()) {
        (Type::F32, true) => QUIET_NAN_F32,
        (Type::F32, false) => (value as f32).to_bits().into(),
        (_, true) => QUIET_NAN_F64,
        (_, false) => value.to_bits(),
    }
}
