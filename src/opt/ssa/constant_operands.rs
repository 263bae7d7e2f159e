//! `constant-operands`: multiplies by a power of two with a shift, and divides by a constant with a multiplication,
//! as in Granlund and Montgomery, "Division by Invariant Integers using Multiplication" (1994).

use crate::ir::{Editor, Function, Inst, Op, Type, Value, id, index};
use crate::opt::emit::Emitter;
use crate::target::Capabilities;

/// The most instructions between two divisions that share a quotient.
const FURTHEST_REUSE: usize = 32;

pub fn run(function: &mut Function, editor: &mut Editor, capabilities: Capabilities) {
    if !capabilities.has_wide_multiply {
        return;
    }
    editor.normalise(function);
    let count = function.insts.len();
    let mut last = None;
    for anchor in (0..count as u32).map(id) {
        let inst = function.insts[anchor];
        if !inst.op.is_among(&[Op::Mul, Op::Div, Op::Rem]) || !inst.ty.is_integer() {
            continue;
        }
        // An operand may be a quotient that has just been replaced.
        let inst = Editor::resolve_operands(function, anchor);
        let Some(bits) = function.constant(inst.right()) else { continue };
        if inst.op == Op::Mul {
            if bits.is_power_of_two() && bits > 2 {
                let shift = function.new_constant(inst.ty, bits.ilog2().into());
                function.insts[anchor] = Inst::binary(Op::ShiftLeft, inst.ty, inst.left(), shift);
            }
        } else if bits != 0 && inst.ty.number(bits) != -1 {
            let result = divide(&mut Emitter { editor, function, anchor }, inst, bits, &mut last);
            editor.replace(function, anchor, result);
        }
    }
    if function.insts.len() > count {
        editor.commit_instructions(function);
    }
}

/// A quotient that has been worked out for the division `at`. A remainder often follows it, or it a remainder.
#[derive(Clone, Copy)]
struct Quotient {
    at: Value,
    dividend: Value,
    magnitude: u64,
    value: Value,
}

fn divide(out: &mut Emitter, inst: Inst, bits: u64, last: &mut Option<Quotient>) -> Value {
    let (ty, dividend) = (inst.ty, inst.left());
    let magnitude = ty.number(bits).unsigned_abs() as u64;
    if inst.op == Op::Rem && !ty.is_signed() && magnitude.is_power_of_two() {
        return out.with_constant(Op::And, dividend, magnitude - 1);
    }
    let is_reusable = |old: &Quotient| {
        let between = &out.function.all_insts()[index(old.at)..index(out.anchor)];
        (old.dividend, old.magnitude) == (dividend, magnitude)
            && between.len() <= FURTHEST_REUSE
            && !between.iter().any(|inst| inst.op.is_terminator())
    };
    let quotient = match last.filter(is_reusable) {
        Some(old) => old.value,
        None if ty.is_signed() => signed_quotient(out, dividend, magnitude),
        None => unsigned_quotient(out, dividend, magnitude),
    };
    *last = Some(Quotient { at: out.anchor, dividend, magnitude, value: quotient });
    if inst.op == Op::Rem {
        let rounded = match magnitude.is_power_of_two() {
            true => out.with_constant(Op::ShiftLeft, quotient, magnitude.ilog2().into()),
            false => out.with_constant(Op::Mul, quotient, magnitude),
        };
        out.binary(Op::Sub, dividend, rounded)
    } else if ty.number(bits) < 0 {
        out.add(Inst::unary(Op::Negate, ty, quotient))
    } else {
        quotient
    }
}

fn signed_quotient(out: &mut Emitter, dividend: Value, divisor: u64) -> Value {
    let ty = out.function.ty(dividend);
    let sign = out.with_constant(Op::ShiftRight, dividend, u64::from(ty.bits() - 1));
    if divisor.is_power_of_two() {
        let biased = if divisor == 2 {
            out.binary(Op::Sub, dividend, sign)
        } else {
            let bias = out.with_constant(Op::And, sign, divisor - 1);
            out.binary(Op::Add, dividend, bias)
        };
        return out.with_constant(Op::ShiftRight, biased, divisor.ilog2().into());
    }
    // One bit fewer is often exact too, and then the multiplier is a positive number of the type.
    let most = ty.bits() + divisor.ilog2();
    let multiplier_for = |shift: u32| (1u128 << shift) / u128::from(divisor) + 1;
    let is_exact = multiplier_for(most - 1) * u128::from(divisor) - (1 << (most - 1)) <= 1 << (most - ty.bits());
    let shift = most - u32::from(is_exact);
    let multiplier = multiplier_for(shift) as u64;
    let floor = if ty != Type::I64 {
        let wide = out.convert(dividend, Type::I64);
        let product = out.with_constant(Op::Mul, wide, multiplier);
        let shifted = out.with_constant(Op::ShiftRight, product, shift.into());
        out.convert(shifted, ty)
    } else {
        let high = out.with_constant(Op::MulHigh, dividend, multiplier);
        let high = if multiplier as i64 >= 0 { high } else { out.binary(Op::Add, high, dividend) };
        out.with_constant(Op::ShiftRight, high, (shift - 64).into())
    };
    out.binary(Op::Sub, floor, sign)
}

fn unsigned_quotient(out: &mut Emitter, dividend: Value, divisor: u64) -> Value {
    let (ty, log) = (out.function.ty(dividend), divisor.ilog2());
    if divisor.is_power_of_two() {
        return out.with_constant(Op::ShiftRight, dividend, log.into());
    }
    let (shift, wide_divisor) = (ty.bits() + log, u128::from(divisor));
    let multiplier = (1u128 << shift) / wide_divisor + 1;
    let is_exact = multiplier * wide_divisor - (1 << shift) <= 1 << log;
    if ty != Type::U64 {
        let wide = out.convert(dividend, Type::U64);
        let quotient = if is_exact {
            let product = out.with_constant(Op::Mul, wide, multiplier as u64);
            out.with_constant(Op::ShiftRight, product, shift.into())
        } else {
            out.with_constant(Op::MulHigh, wide, u64::MAX / divisor + 1)
        };
        return out.convert(quotient, ty);
    }
    let high = if is_exact {
        out.with_constant(Op::MulHigh, dividend, multiplier as u64)
    } else {
        // The multiplier has 65 bits, and its top one is added without overflow as `high + (dividend - high) / 2`.
        let low_bits = (((2u128 << log) - wide_divisor) << 64) / wide_divisor + 1;
        let high = out.with_constant(Op::MulHigh, dividend, low_bits as u64);
        let rest = out.binary(Op::Sub, dividend, high);
        let half = out.with_constant(Op::ShiftRight, rest, 1);
        out.binary(Op::Add, half, high)
    };
    out.with_constant(Op::ShiftRight, high, log.into())
}
