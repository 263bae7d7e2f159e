//! The bytes of WebAssembly's instructions and types.

use crate::ir::{Op, Type, by_opcode};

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
const I32_LOAD: u8 = 0x28;
const I64_LOAD: u8 = 0x29;
const F32_LOAD: u8 = 0x2A;
const F64_LOAD: u8 = 0x2B;
const I32_LOAD8_S: u8 = 0x2C;
const I32_LOAD8_U: u8 = 0x2D;
const I32_LOAD16_S: u8 = 0x2E;
const I32_LOAD16_U: u8 = 0x2F;
const I32_STORE: u8 = 0x36;
const I64_STORE: u8 = 0x37;
const F32_STORE: u8 = 0x38;
const F64_STORE: u8 = 0x39;
const I32_STORE8: u8 = 0x3A;
const I32_STORE16: u8 = 0x3B;
pub const I32_CONST: u8 = 0x41;
pub const I64_CONST: u8 = 0x42;
pub const F32_CONST: u8 = 0x43;
pub const F64_CONST: u8 = 0x44;
pub const I32_EQZ: u8 = 0x45;
pub const I64_EQZ: u8 = 0x50;
pub const I32_WRAP_I64: u8 = 0xA7;
pub const I64_EXTEND_I32_S: u8 = 0xAC;
pub const I64_EXTEND_I32_U: u8 = 0xAD;
const F32_CONVERT_I32_S: u8 = 0xB2;
pub const F32_DEMOTE_F64: u8 = 0xB6;
const F64_CONVERT_I32_S: u8 = 0xB7;
pub const F64_PROMOTE_F32: u8 = 0xBB;
pub const I32_EXTEND8_S: u8 = 0xC0;
pub const I32_EXTEND16_S: u8 = 0xC1;
/// Opens the saturating conversions and the bulk memory instructions.
const EXTENDED: u8 = 0xFC;
const COPY: u8 = 10;
const FILL: u8 = 11;
/// It ends with the index of the memory, as do the next three.
pub const MEMORY_SIZE: [u8; 2] = [0x3F, 0];
pub const MEMORY_GROW: [u8; 2] = [0x40, 0];
pub const MEMORY_COPY: [u8; 4] = [EXTENDED, COPY, 0, 0];
pub const MEMORY_FILL: [u8; 3] = [EXTENDED, FILL, 0];
/// The type of a block that takes and leaves nothing.
pub const EMPTY: u8 = 0x40;

/// One of WebAssembly's four number types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumType {
    I32,
    I64,
    F32,
    F64,
}

impl NumType {
    pub const COUNT: usize = NumType::F64 as usize + 1;

    #[inline(always)]
    pub const fn of(ty: Type) -> NumType {
        match ty {
            Type::I64 | Type::U64 => NumType::I64,
            Type::F32 => NumType::F32,
            Type::F64 => NumType::F64,
            Type::Void
            | Type::Vector
            | Type::Bool
            | Type::I8
            | Type::U8
            | Type::I16
            | Type::U16
            | Type::I32
            | Type::U32
            | Type::Ptr => NumType::I32,
        }
    }

    /// As a declaration of locals encodes it.
    pub const fn byte(self) -> u8 {
        match self {
            NumType::I32 => 0x7F,
            NumType::I64 => 0x7E,
            NumType::F32 => 0x7D,
            NumType::F64 => 0x7C,
        }
    }
}

/// Whether this is an integer type with fewer bits than the `i32` that holds it.
#[inline(always)]
pub const fn is_narrow(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::U8 | Type::I16 | Type::U16)
}

/// The load of a `ty`, and its alignment as a power of two.
pub const fn load(ty: Type) -> [u8; 2] {
    match NumType::of(ty) {
        NumType::I32 if ty.size() == 1 => [if ty.is_signed() { I32_LOAD8_S } else { I32_LOAD8_U }, 0],
        NumType::I32 if ty.size() == 2 => [if ty.is_signed() { I32_LOAD16_S } else { I32_LOAD16_U }, 1],
        NumType::I32 => [I32_LOAD, 2],
        NumType::I64 => [I64_LOAD, 3],
        NumType::F32 => [F32_LOAD, 2],
        NumType::F64 => [F64_LOAD, 3],
    }
}

/// As [`load`].
pub const fn store(ty: Type) -> [u8; 2] {
    match NumType::of(ty) {
        NumType::I32 if ty.size() == 1 => [I32_STORE8, 0],
        NumType::I32 if ty.size() == 2 => [I32_STORE16, 1],
        NumType::I32 => [I32_STORE, 2],
        NumType::I64 => [I64_STORE, 3],
        NumType::F32 => [F32_STORE, 2],
        NumType::F64 => [F64_STORE, 3],
    }
}

/// The saturating conversion. The eight are ordered by the integer's width, the float's, then signed before unsigned.
pub fn float_to_integer(from: Type, to: Type) -> [u8; 2] {
    [
        EXTENDED,
        4 * u8::from(NumType::of(to) == NumType::I64) + 2 * u8::from(from == Type::F64) + u8::from(!to.is_signed()),
    ]
}

/// The four conversions to each float are ordered by the integer's width, then signed before unsigned.
pub fn integer_to_float(from: Type, to: Type) -> u8 {
    let first = if to == Type::F32 { F32_CONVERT_I32_S } else { F64_CONVERT_I32_S };
    first + 2 * u8::from(NumType::of(from) == NumType::I64) + u8::from(!from.is_signed())
}

/// The one instruction nearest to `op` on operands of type `ty`, or `UNREACHABLE` if there is none.
#[inline(always)]
pub fn of(op: Op, ty: Type) -> u8 {
    static TABLE: [[u8; Type::ALL.len()]; Op::ALL.len()] = by_opcode!(|op| by_type(op));
    TABLE[op as usize][ty as usize]
}

const fn by_type(op: Op) -> [u8; Type::ALL.len()] {
    let (mut opcodes, mut types) = ([UNREACHABLE; Type::ALL.len()], Type::ALL.as_slice());
    while let [ty, rest @ ..] = types {
        opcodes[*ty as usize] = row(op, ty.is_signed())[NumType::of(*ty) as usize];
        types = rest;
    }
    opcodes
}

/// By [`NumType`]. An unsigned instruction directly follows its signed twin.
const fn row(op: Op, is_signed: bool) -> [u8; NumType::COUNT] {
    const NONE: u8 = UNREACHABLE;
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
        Op::Rem => [0x6F + unsigned, 0x81 + unsigned, NONE, NONE],
        Op::And => [0x71, 0x83, NONE, NONE],
        Op::Or => [0x72, 0x84, NONE, NONE],
        Op::Xor => [0x73, 0x85, NONE, NONE],
        Op::ShiftLeft => [0x74, 0x86, NONE, NONE],
        Op::ShiftRight => [0x75 + unsigned, 0x87 + unsigned, NONE, NONE],
        Op::RotateLeft => [0x77, 0x89, NONE, NONE],
        Op::Abs => [NONE, NONE, 0x8B, 0x99],
        Op::Negate => [NONE, NONE, 0x8C, 0x9A],
        Op::Ceil => [NONE, NONE, 0x8D, 0x9B],
        Op::Floor => [NONE, NONE, 0x8E, 0x9C],
        Op::Trunc => [NONE, NONE, 0x8F, 0x9D],
        Op::CopySign => [NONE, NONE, 0x98, 0xA6],
        Op::LeadingZeros => [0x67, 0x79, NONE, NONE],
        Op::TrailingZeros => [0x68, 0x7A, NONE, NONE],
        Op::CountOnes => [0x69, 0x7B, NONE, NONE],
        Op::FloatBits => [0xBE, 0xBF, 0xBC, 0xBD],
        Op::Sqrt => [NONE, NONE, 0x91, 0x9F],
        _ => [NONE; NumType::COUNT],
    }
}
