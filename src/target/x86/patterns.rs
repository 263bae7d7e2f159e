//! What folding and selection must agree on, about the instructions that fold into others.

use crate::ir::{Function, Inst, Op};

/// The factor, if `inst` makes a multiple of its left operand, an integer.
#[inline(always)]
pub fn multiple_of(function: &Function, inst: &Inst) -> Option<u64> {
    match inst.op {
        Op::Mul => function.constant(inst.right()),
        Op::ShiftLeft => {
            function.constant(inst.right()).filter(|&count| count < u8::BITS.into()).map(|count| 1 << count)
        }
        _ => None,
    }
}

/// Whether `inst` is a comparison that one instruction can decide by the carry flag alone.
pub fn is_carried(function: &Function, inst: &Inst) -> bool {
    let ty = || function.ty(inst.left());
    match inst.op {
        Op::Equal | Op::NotEqual => !ty().is_float() && function.constant(inst.right()) == Some(0),
        // A NaN sets the carry, so that must mean false.
        Op::Less | Op::Greater => !ty().is_float() && !ty().is_signed(),
        Op::LessEqual | Op::GreaterEqual => !ty().is_signed(),
        _ => false,
    }
}
