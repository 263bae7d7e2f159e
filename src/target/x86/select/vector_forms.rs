//! The instruction for each opcode on each type of lane.

use super::float::{ROUND_DOWN, ROUND_TO_ZERO, ROUND_UP};
use crate::ir::{Op, Type};
use crate::target::x86::encode::forms::*;
use crate::target::{InstructionSet, Vectors};

/// The size of an SSE register, and of one under VEX.L.
pub const SHORT_BYTES: u32 = 16;
pub const LONG_BYTES: u32 = 32;

pub fn vectors(instruction_set: InstructionSet) -> Vectors {
    let bytes = if instruction_set == InstructionSet::V3 { LONG_BYTES } else { SHORT_BYTES };
    Vectors { bytes, has: |op, lane| form_of(op, lane).is_some(), converts }
}

pub fn form_of(op: Op, lane: Type) -> Option<&'static Form> {
    let by_size = |forms: &[&'static Form]| forms.get(lane.size().checked_ilog2()? as usize).copied();
    if lane.is_float() {
        let (single, double) = match op {
            Op::Add => (ADDPS, ADDPD),
            Op::Sub => (SUBPS, SUBPD),
            Op::Mul => (MULPS, MULPD),
            Op::Div => (DIVPS, DIVPD),
            Op::Min => (MINPS, MINPD),
            Op::Max => (MAXPS, MAXPD),
            Op::And => (ANDPS, ANDPS),
            Op::Or => (ORPS, ORPS),
            Op::Xor => (XORPS, XORPS),
            Op::Sqrt => (SQRTPS, SQRTPD),
            Op::Floor | Op::Ceil | Op::Trunc => (ROUNDPS, ROUNDPD),
            Op::Less | Op::LessEqual | Op::Equal | Op::NotEqual => (CMPPS, CMPPD),
            _ => return None,
        };
        return Some(if lane == Type::F32 { single } else { double });
    }
    match (op, lane.is_signed()) {
        _ if !lane.is_integer() => None,
        (Op::Add, _) => by_size(&[PADDB, PADDW, PADDD, PADDQ]),
        (Op::Sub, _) => by_size(&[PSUBB, PSUBW, PSUBD, PSUBQ]),
        (Op::And, _) => Some(PAND),
        (Op::Or, _) => Some(POR),
        (Op::Xor, _) => Some(PXOR),
        (Op::Min, true) => by_size(&[PMINSB, PMINSW, PMINSD]),
        (Op::Min, false) => by_size(&[PMINUB, PMINUW, PMINUD]),
        (Op::Max, true) => by_size(&[PMAXSB, PMAXSW, PMAXSD]),
        (Op::Max, false) => by_size(&[PMAXUB, PMAXUW, PMAXUD]),
        (Op::Abs, true) => by_size(&[PABSB, PABSW, PABSD]),
        (Op::Equal, _) => by_size(&[PCMPEQB, PCMPEQW, PCMPEQD, PCMPEQQ]),
        (Op::Greater, true) => by_size(&[PCMPGTB, PCMPGTW, PCMPGTD, PCMPGTQ]),
        (_, is_signed) => match (op, lane.bits()) {
            (Op::Mul, 16) => Some(PMULLW),
            (Op::Mul, 32) => Some(PMULLD),
            (Op::ShiftLeft, 16) => Some(PSLLW),
            (Op::ShiftLeft, 32) => Some(PSLLD),
            (Op::ShiftLeft, 64) => Some(PSLLQ),
            (Op::ShiftRight, 16) => Some(if is_signed { PSRAW } else { PSRLW }),
            (Op::ShiftRight, 32) => Some(if is_signed { PSRAD } else { PSRLD }),
            (Op::ShiftRight, 64) if !is_signed => Some(PSRLQ),
            _ => None,
        },
    }
}

/// The immediate that chooses `op` among those that share a form on floats.
pub fn float_immediate(op: Op) -> Option<u8> {
    Some(match op {
        Op::Equal => 0,
        Op::Less => 1,
        Op::LessEqual => 2,
        Op::NotEqual => 4,
        Op::Floor => ROUND_DOWN,
        Op::Ceil => ROUND_UP,
        Op::Trunc => ROUND_TO_ZERO,
        _ => return None,
    })
}

/// The conversion that is one instruction, if there is one.
pub fn conversion(from: Type, to: Type) -> Option<&'static Form> {
    let (signed, unsigned) = match (from, to) {
        (Type::I32, Type::F32) => return Some(CVTDQ2PS),
        (Type::I32, Type::F64) => return Some(CVTDQ2PD),
        (Type::F32, Type::F64) => return Some(CVTPS2PD),
        (Type::F64, Type::F32) => return Some(CVTPD2PS),
        _ if !from.is_integer() || !to.is_integer() => return None,
        _ => match (from.bits(), to.bits()) {
            (8, 16) => (PMOVSXBW, PMOVZXBW),
            (8, 32) => (PMOVSXBD, PMOVZXBD),
            (8, 64) => (PMOVSXBQ, PMOVZXBQ),
            (16, 32) => (PMOVSXWD, PMOVZXWD),
            (16, 64) => (PMOVSXWQ, PMOVZXWQ),
            (32, 64) => (PMOVSXDQ, PMOVZXDQ),
            _ => return None,
        },
    };
    Some(if from.is_signed() { signed } else { unsigned })
}

/// A narrow integer becomes a float by way of an `int`.
fn converts(from: Type, to: Type) -> bool {
    conversion(from, to).is_some() || (from.is_integer() && (to.is_integer() || (to.is_float() && from.bits() < 32)))
}
