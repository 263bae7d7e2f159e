//! The types of values.

use std::fmt;

/// A constant of any type is 64 *bits*: signed integers extended by their sign, unsigned ones and bools by zeros,
/// and floats as their IEEE 754 encoding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Type {
    #[default]
    Void,
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    /// An address: 64 bits natively, 32 in WebAssembly.
    Ptr,
    /// Its instruction's [`Lanes`](super::Lanes) say what it holds. No variable or element is one, so it has no size.
    Vector,
}

impl Type {
    pub const ALL: [Type; 14] = {
        use Type::*;
        [Void, Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, Ptr, Vector]
    };

    pub const fn name(self) -> &'static str {
        [
            "void", "bool", "sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong", "float", "double",
            "ptr", "vector",
        ][self as usize]
    }

    /// Bytes in memory, natively.
    #[inline]
    pub const fn size(self) -> u32 {
        const SIZES: &[u8; Type::ALL.len()] = &[0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 0];
        SIZES[self as usize] as u32
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.size() * 8
    }

    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self, Type::I8 | Type::U8 | Type::I16 | Type::U16 | Type::I32 | Type::U32 | Type::I64 | Type::U64)
    }

    /// Whether this is a signed integer type.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    #[inline]
    pub const fn is_number(self) -> bool {
        self.is_integer() || self.is_float()
    }

    /// The unsigned integer type of the same size.
    pub const fn unsigned(self) -> Type {
        match self.size() {
            1 => Type::U8,
            2 => Type::U16,
            4 => Type::U32,
            _ => Type::U64,
        }
    }

    /// The signed integer type of the same size.
    pub const fn signed(self) -> Type {
        match self.size() {
            1 => Type::I8,
            2 => Type::I16,
            4 => Type::I32,
            _ => Type::I64,
        }
    }

    /// The type that `FloatBits` makes of this one.
    pub const fn bits_twin(self) -> Option<Type> {
        match self {
            Type::F32 | Type::F64 => Some(self.unsigned()),
            Type::U32 => Some(Type::F32),
            Type::U64 => Some(Type::F64),
            _ => None,
        }
    }

    /// Its member of a set of types.
    pub const fn bit(self) -> u32 {
        1 << self as u32
    }

    /// The constant of this integer type that has the low bits of `bits`.
    #[inline]
    pub const fn wrap(self, bits: u64) -> u64 {
        match self {
            Type::I32 => bits as i32 as u64,
            Type::U32 => bits as u32 as u64,
            Type::I16 => bits as i16 as u64,
            Type::U16 => bits as u16 as u64,
            Type::I8 => bits as i8 as u64,
            Type::U8 => bits as u8 as u64,
            Type::Bool => bits & 1,
            _ => bits,
        }
    }

    /// The number that a constant of this integer type stands for.
    #[inline]
    pub const fn number(self, bits: u64) -> i128 {
        if self.is_signed() { bits as i64 as i128 } else { bits as i128 }
    }

    /// The step that adding a constant of this integer type makes: the number that it would be with a sign.
    #[inline]
    pub const fn signed_number(self, bits: u64) -> i64 {
        let unused = u64::BITS - self.bits();
        (bits << unused) as i64 >> unused
    }

    /// The least value of an integer type.
    #[inline]
    pub const fn min(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    /// The greatest value of an integer type.
    #[inline]
    pub const fn max(self) -> i128 {
        (1 << (self.bits() - self.is_signed() as u32)) - 1
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
