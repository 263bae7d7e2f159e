//! The types of Si.

use std::fmt;

use crate::front::si::syntax::{Kind, Token};
use crate::ir::{self, ShapeId, ShapeKind, Shapes};
use crate::support::source::File;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Scalar {
    #[default]
    Void,
    Bool,
    Sbyte,
    Byte,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Float,
    Double,
    /// The type of what has had an error. It fits anywhere, so that one mistake gets one message.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Type {
    Scalar(Scalar),
    /// In the IR, an address and an `int` length.
    Slice {
        writable: bool,
        element: ShapeId,
    },
    Array {
        writable: bool,
        element: ShapeId,
        len: u32,
    },
    /// In the IR, the address of the value.
    Struct {
        writable: bool,
        record: ShapeId,
    },
    /// Only a parameter has this type. Its name stands for a `Struct`.
    Reference {
        writable: bool,
        record: ShapeId,
    },
}

impl Scalar {
    pub const COUNT: usize = Scalar::Error as usize + 1;

    /// Those that a program can name.
    pub const NAMED: [Scalar; 12] = {
        use Scalar::*;
        [Void, Bool, Sbyte, Byte, Short, Ushort, Int, Uint, Long, Ulong, Float, Double]
    };

    pub fn name(self) -> &'static str {
        const NAMES: [&str; Scalar::COUNT] = [
            "void", "bool", "sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong", "float", "double",
            "<error>",
        ];
        NAMES[self as usize]
    }

    /// The built-in type, or `void`, that `token` names, even if a struct hides it.
    #[inline]
    pub fn named(file: File, token: Token) -> Option<Scalar> {
        Some(match token.kind {
            Kind::Int => Scalar::Int,
            Kind::Bool => Scalar::Bool,
            Kind::Void => Scalar::Void,
            _ => match token.text(file) {
                b"double" => Scalar::Double,
                b"float" => Scalar::Float,
                b"long" => Scalar::Long,
                b"ulong" => Scalar::Ulong,
                b"uint" => Scalar::Uint,
                b"byte" => Scalar::Byte,
                b"sbyte" => Scalar::Sbyte,
                b"short" => Scalar::Short,
                b"ushort" => Scalar::Ushort,
                _ => return None,
            },
        })
    }

    /// Whether a struct may have its name.
    #[inline]
    pub fn may_be_hidden(self) -> bool {
        matches!(self, Scalar::Sbyte | Scalar::Short | Scalar::Ushort)
    }

    /// The reverse of [`Scalar::machine`].
    #[inline(always)]
    pub fn of(ty: ir::Type) -> Scalar {
        Scalar::NAMED.get(ty as usize).copied().unwrap_or(Scalar::Error)
    }

    #[inline(always)]
    pub fn of_shape(shape: ShapeId) -> Option<Scalar> {
        shape.scalar().map(Scalar::of)
    }

    #[inline(always)]
    pub const fn shape(self) -> ShapeId {
        ShapeId::of(self.machine())
    }

    #[inline(always)]
    pub const fn machine(self) -> ir::Type {
        match self {
            Scalar::Void => ir::Type::Void,
            Scalar::Bool => ir::Type::Bool,
            Scalar::Sbyte => ir::Type::I8,
            Scalar::Byte => ir::Type::U8,
            Scalar::Short => ir::Type::I16,
            Scalar::Ushort => ir::Type::U16,
            Scalar::Int => ir::Type::I32,
            Scalar::Uint => ir::Type::U32,
            Scalar::Long => ir::Type::I64,
            Scalar::Ulong => ir::Type::U64,
            Scalar::Float => ir::Type::F32,
            Scalar::Double => ir::Type::F64,
            // Any would do, since IR with an error is never used. `Ptr` has the same discriminant, so the match
            // compiles to no code.
            Scalar::Error => ir::Type::Ptr,
        }
    }

    #[inline]
    pub const fn size(self) -> u32 {
        self.machine().size()
    }

    #[inline]
    pub const fn is_integer(self) -> bool {
        self.machine().is_integer()
    }

    /// Whether this is a signed integer type.
    #[inline]
    pub const fn is_signed(self) -> bool {
        self.machine().is_signed()
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        self.machine().is_float()
    }

    #[inline]
    pub const fn is_number(self) -> bool {
        self.machine().is_number()
    }

    /// Whether this is neither `void` nor an error.
    #[inline]
    pub const fn is_value(self) -> bool {
        !matches!(self, Scalar::Void | Scalar::Error)
    }

    /// The values of an integer type.
    #[inline]
    pub const fn range(self) -> std::ops::RangeInclusive<i128> {
        self.machine().min()..=self.machine().max()
    }
}

impl Type {
    /// No other type is made of the error type.
    pub const ERROR: Type = Type::Scalar(Scalar::Error);
    pub const STRING: Type = Type::Slice { element: Scalar::Byte.shape(), writable: false };

    /// The type of a place that has this `shape`.
    #[inline]
    pub fn of(shapes: &Shapes, shape: ShapeId, writable: bool) -> Type {
        if let Some(scalar) = Scalar::of_shape(shape) {
            return Type::Scalar(scalar);
        }
        match shapes[shape].kind {
            ShapeKind::Array { element, len } => Type::Array { writable, element, len },
            _ => Type::Struct { writable, record: shape },
        }
    }

    /// The scalar that this is, or else the error type.
    #[inline(always)]
    pub fn scalar(self) -> Scalar {
        if let Type::Scalar(scalar) = self { scalar } else { Scalar::Error }
    }

    /// Of an array or a slice.
    #[inline(always)]
    pub fn element(self) -> Option<ShapeId> {
        if let Type::Slice { element, .. } | Type::Array { element, .. } = self { Some(element) } else { None }
    }

    /// Of a struct or a reference.
    #[inline]
    pub fn record(self) -> Option<ShapeId> {
        if let Type::Struct { record, .. } | Type::Reference { record, .. } = self { Some(record) } else { None }
    }

    #[inline]
    pub fn is_error(self) -> bool {
        matches!(self, Type::ERROR)
    }

    /// Whether this is an array or a slice.
    #[inline]
    pub fn is_sequence(self) -> bool {
        self.element().is_some()
    }

    /// Whether this has elements or fields that may be assigned.
    #[inline]
    pub fn is_writable(self) -> bool {
        match self {
            Type::Scalar(_) => false,
            Type::Slice { writable, .. } | Type::Array { writable, .. } => writable,
            Type::Struct { writable, .. } | Type::Reference { writable, .. } => writable,
        }
    }

    /// Whether both are one scalar, one struct, or sequences of one type.
    #[inline]
    pub fn is_like(self, other: Type) -> bool {
        (self.scalar(), self.element(), self.record()) == (other.scalar(), other.element(), other.record())
    }

    /// Whether a value of type `found` can stand where this is wanted. A slice's length is checked when it runs.
    pub fn accepts(self, found: Type) -> bool {
        self.is_like(found)
            && match (self, found) {
                (Type::Struct { .. }, _) => true,
                (Type::Array { len, .. }, Type::Array { len: found, .. }) if len != found => false,
                _ => found.is_writable() || !self.is_writable(),
            }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
