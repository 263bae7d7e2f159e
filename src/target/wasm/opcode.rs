//! The bytes of WebAssembly's instructions and types.

use crate::ir::{Op, Type};

pub const UNREACHABLE: u8 = 0x00;
pub const BLOCK: u8 = 0x02;
pub const LOOP: u8 = 0x03;
pub const IF: u8 = 0x04;
pub const ELSE: u8 = 0x05;
pub const END: u8 = 0x0B;
pub const BR: u8 = 0x0C;
pub const BR_IF: u8 = 0x0D;
pub const BR_TABLE: u8 = 0x0E;
pub const RETURN: u8 = 0x0F;
pub const CALL: u8 = 0x10;
pub const DROP: u8 = 0x1A;
pub const SELECT: u8 = 0x1B;
pub const LOCAL_GET: u8 = 0x20;
pub const LOCAL_SET: u8 = 0x21;
pub const LOCAL_TEE: u8 = 0x22;
pub const GLOBAL_GET: u8 = 0x23;
pub const GLOBAL_SET: u8 = 0x24;
pub const I32_CONST: u8 = 0x41;
pub const I64_CONST: u8 = 0x42;
pub const F32_CONST: u8 = 0x43;
pub const F64_CONST: u8 = 0x44;
pub const I32_EQZ: u8 = 0x45;
pub const I64_EQZ: u8 = 0x50;
pub const I32_WRAP_I64: u8 = 0xA7;
pub const I64_EXTEND_I32_S: u8 = 0xAC;
pub const I64_EXTEND_I32_U: u8 = 0xAD;
pub const F32_CONVERT_I32_S: u8 = 0xB2;
pub const F32_DEMOTE_F64: u8 = 0xB6;
pub const F64_CONVERT_I32_S: u8 = 0xB7;
pub const F64_PROMOTE_F32: u8 = 0xBB;
pub const I64_REINTERPRET_F64: u8 = 0xBD;
/// Opens the saturating conversions and the bulk memory instructions.
pub const EXTENDED: u8 = 0xFC;
pub const MEMORY_FILL: [u8; 3] = [EXTENDED, 11, 0];
/// The type of a block that takes and leaves nothing.
pub const EMPTY: u8 = 0x40;

/// One of WebAssembly's four number types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    I32,
    I64,
    F32,
    F64,
}

impl Class {
    pub const COUNT: usize = 4;

    #[inline(always)]
    pub const fn of(ty: Type) -> Class {
        match ty {
            Type::I64 | Type::U64 => Class::I64,
            Type::F32 => Class::F32,
            Type::F64 => Class::F64,
            _ => Class::I32,
        }
    }

    pub const fn byte(self) -> u8 {
        0x7F - self as u8
    }
}

/// The load of a `ty`, and its alignment as a power of two.
pub const fn load(ty: Type) -> [u8; 2] {
    match ty {
        Type::Bool | Type::U8 => [0x2D, 0],
        _ => [0x28 + Class::of(ty) as u8, 2 + Class::of(ty) as u8 % 2],
    }
}

/// As [`load`].
pub const fn store(ty: Type) -> [u8; 2] {
    match ty {
        Type::Bool | Type::U8 => [0x3A, 0],
        _ => [0x36 + Class::of(ty) as u8, 2 + Class::of(ty) as u8 % 2],
    }
}

/// The one instruction nearest to `op` on operands of type `ty`, or `UNREACHABLE` if there is none.
#[inline(always)]
pub fn of(op: Op, ty: Type) -> u8 {
    static TABLE: [[u8; Type::ALL.len()]; Op::ALL.len()] = {
        let mut table = [[UNREACHABLE; Type::ALL.len()]; Op::ALL.len()];
        let mut cell = 0;
        while cell < Op::ALL.len() * Type::ALL.len() {
            let (op, ty) = (Op::ALL[cell / Type::ALL.len()], Type::ALL[cell % Type::ALL.len()]);
            table[op as usize][ty as usize] = row(op, ty.is_signed())[Class::of(ty) as usize];
            cell += 1;
        }
        table
    };
    TABLE[op as usize][ty as usize]
}

/// By [`Class`]. An unsigned instruction directly follows its signed twin.
const fn row(op: Op, is_signed: bool) -> [u8; Class::COUNT] {
    let unsigned = !is_signed as u8;
    match op {
        Op::Equal => [0x46, 0x51, 0x5B, 0x61],
        Op::NotEqual => [0x47, 0x52, 0x5C, 0x62],
        Op::Less => [0x48 + unsigned, 0x53 + unsigned, 0x5D, 0x63],
        Op::Greater => [0x4A + unsigned, 0x55 + unsigned, 0x5E, 0x64],
        Op::LessEqual => [0x4C + unsigned, 0x57 + unsigned, 0x5F, 0x65],
        Op::GreaterEqual => [0x4E + unsigned, 0x59 + unsigned, 0x60, 0x66],
        Op::Add => [0x6A, 0x7C, 0x92, 0xA0],
        Op::Sub => [0x6B, 0x7D, 0x93, 0xA1],
        Op::Mul => [0x6C, 0x7E, 0x94, 0xA2],
        Op::Div => [0x6D + unsigned, 0x7F + unsigned, 0x95, 0xA3],
        Op::Rem => [0x6F + unsigned, 0x81 + unsigned, 0, 0],
        Op::And => [0x71, 0x83, 0, 0],
        Op::Or => [0x72, 0x84, 0, 0],
        Op::Xor => [0x73, 0x85, 0, 0],
        Op::ShiftLeft => [0x74, 0x86, 0, 0],
        Op::ShiftRight => [0x75 + unsigned, 0x87 + unsigned, 0, 0],
        Op::RotateLeft => [0x77, 0x89, 0, 0],
        Op::Abs => [0, 0, 0x8B, 0x99],
        Op::Negate => [0, 0, 0x8C, 0x9A],
        Op::Ceil => [0, 0, 0x8D, 0x9B],
        Op::Floor => [0, 0, 0x8E, 0x9C],
        Op::Sqrt => [0, 0, 0x91, 0x9F],
        _ => [0; Class::COUNT],
    }
}
