//! The types of Si.

use std::fmt;

use crate::front::si::syntax::{Kind, Token};
use crate::ir;
use crate::support::source::{File, MAX_PROBLEMS, Problem, excerpt};
use crate::support::suggestion::suggestion;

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
        element: Scalar,
        writable: bool,
    },
    Array {
        element: Scalar,
        writable: bool,
        len: u32,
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

    /// The type, or `void`, that `token` names.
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

    /// The type of a variable, a parameter or an element that `token` names, or else the error type.
    #[inline]
    pub fn of_value(file: File, token: Token, problems: &mut Vec<Problem>) -> Scalar {
        Scalar::named(file, token).filter(|&ty| ty != Scalar::Void).unwrap_or_else(|| {
            if problems.len() <= MAX_PROBLEMS {
                problems.push(bad_type(file, token));
            }
            Scalar::Error
        })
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
    pub const ERROR: Type = Type::Scalar(Scalar::Error);
    pub const STRING: Type = Type::Slice { element: Scalar::Byte, writable: false };

    /// The scalar that this is, or that its elements are.
    #[inline(always)]
    pub fn scalar(self) -> Scalar {
        match self {
            Type::Scalar(scalar) | Type::Slice { element: scalar, .. } | Type::Array { element: scalar, .. } => scalar,
        }
    }

    /// Whether this is the error type, or is made of it.
    #[inline]
    pub fn is_error(self) -> bool {
        self.scalar() == Scalar::Error
    }

    /// Whether this is an array or a slice.
    #[inline]
    pub fn is_sequence(self) -> bool {
        !matches!(self, Type::Scalar(_))
    }

    /// Whether this has elements that may be assigned.
    #[inline]
    pub fn is_writable(self) -> bool {
        matches!(self, Type::Slice { writable: true, .. } | Type::Array { writable: true, .. })
    }

    /// Whether a value of type `found` can stand where this is wanted.
    pub fn accepts(self, found: Type) -> bool {
        let has_shape = match (self, found) {
            (Type::Scalar(_), Type::Scalar(_)) | (Type::Slice { .. }, Type::Slice { .. } | Type::Array { .. }) => true,
            (Type::Array { len, .. }, Type::Array { len: found, .. }) => len == found,
            _ => false,
        };
        has_shape && self.scalar() == found.scalar() && (found.is_writable() || !self.is_writable())
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let access = if self.is_writable() { "" } else { "const " };
        match self {
            Type::Scalar(scalar) => write!(f, "{scalar}"),
            Type::Slice { element, .. } => write!(f, "[{access}{element}]"),
            Type::Array { element, len, .. } => write!(f, "[{access}{element}; {len}]"),
        }
    }
}

#[cold]
fn bad_type(file: File, token: Token) -> Problem {
    let span = token.span(file);
    if token.kind == Kind::Void {
        return Problem::new(span, "no value has type `void`").with_help("only a function's result may be `void`");
    }
    let name = excerpt(file.slice(span));
    let help = suggestion(&name, Scalar::NAMED.into_iter().map(|ty| ty.name().to_owned()))
        .unwrap_or_else(|| "the types are `bool`, `byte`, `int`, `uint`, `long`, `ulong`, `float` and `double`".into());
    Problem::new(span, format!("unknown type `{name}`")).with_help(help)
}
