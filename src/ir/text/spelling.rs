//! The spellings that the printer and the parser share.

use std::fmt;

use crate::ir::{BlockKind, ParameterKind, RuntimeFunction, Type, eval};

pub const BLOCK_KINDS: [(BlockKind, &str); 12] = [
    (BlockKind::Entry, "entry"),
    (BlockKind::IfThen, "if_then"),
    (BlockKind::IfElse, "if_else"),
    (BlockKind::IfEnd, "if_end"),
    (BlockKind::LoopTest, "loop_test"),
    (BlockKind::LoopBody, "loop_body"),
    (BlockKind::LoopStep, "loop_step"),
    (BlockKind::LoopEnd, "loop_end"),
    (BlockKind::Case, "case"),
    (BlockKind::SwitchEnd, "switch_end"),
    (BlockKind::Doomed, "doomed"),
    (BlockKind::Other, "block"),
];

/// It follows the name of a struct that would otherwise be read as something else.
pub const STRUCT_SUFFIX: &str = ".struct";

pub fn needs_struct_suffix(name: &str) -> bool {
    name == "const" || named_type(name).is_some()
}

/// Before the name of a built-in, it passes over a function of the program's own.
const RUNTIME_PREFIX: &str = "runtime.";

/// Before the bits of a NaN that is not the usual one.
const NAN_PREFIX: &str = "nan.0x";

/// The variable of a parameter that the source has no name for.
#[derive(Clone, Copy)]
pub enum MachineName<'a> {
    LengthOf(&'a str),
    /// A record, and the first of the piece's leaves.
    PieceOf(&'a str, u8),
    ResultAddress,
}

impl<'a> MachineName<'a> {
    /// `None` if the parameter goes by its `name` alone.
    pub fn of(kind: ParameterKind, name: &'a str) -> Option<Self> {
        match kind {
            ParameterKind::Length => Some(MachineName::LengthOf(name)),
            ParameterKind::Piece { piece, .. } => Some(MachineName::PieceOf(name, piece.first)),
            ParameterKind::Result(_) => Some(MachineName::ResultAddress),
            _ => None,
        }
    }
}

impl fmt::Display for MachineName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            MachineName::LengthOf(name) => write!(f, "{name}.len"),
            MachineName::PieceOf(name, first) => write!(f, "{name}.leaf{first}"),
            MachineName::ResultAddress => f.write_str("result.address"),
        }
    }
}

/// The function of the runtime behind the built-in `name`, if its first argument has type `first`.
pub fn built_in(name: &str, first: Type) -> Option<RuntimeFunction> {
    use RuntimeFunction::{Allocate, Exit, OutInt, Print, Put, Read, Release};
    match name.strip_prefix(RUNTIME_PREFIX).unwrap_or(name) {
        "out" => RuntimeFunction::out(first).or(Some(OutInt)),
        name => [Print, Put, Read, Exit, Allocate, Release].into_iter().find(|function| function.name() == name),
    }
}

/// The name of the built-in that `function` is behind.
pub fn built_in_name(function: RuntimeFunction) -> Option<&'static str> {
    match function {
        // Source calls these without naming them, so its own functions of those names hide nothing.
        RuntimeFunction::Allocate => Some("runtime.allocate"),
        RuntimeFunction::Release => Some("runtime.release"),
        _ if Type::ALL.into_iter().any(|ty| RuntimeFunction::out(ty) == Some(function)) => Some("out"),
        _ => built_in(function.name(), Type::Void).map(RuntimeFunction::name),
    }
}

pub fn named_type(name: &str) -> Option<Type> {
    Type::ALL.into_iter().find(|&ty| ty.name() == name && ty != Type::Vector)
}

/// A constant's type and bits. Floats print with the fewest digits that read back.
pub struct Constant(pub Type, pub u64);

impl Constant {
    pub fn parse(ty: Type, text: &str) -> Option<u64> {
        match ty {
            Type::Void => None,
            Type::Bool => text.parse::<bool>().ok().map(u64::from),
            Type::F32 | Type::F64 if text.starts_with(NAN_PREFIX) => {
                let bits = u64::from_str_radix(&text[NAN_PREFIX.len()..], 16).ok()?;
                (ty.unsigned().wrap(bits) == bits && eval::float_value(ty, bits).is_nan()).then_some(bits)
            }
            Type::F32 => text.parse::<f32>().ok().map(|number| eval::float_bits(ty, number.into())),
            Type::F64 => text.parse().ok().map(|number| eval::float_bits(ty, number)),
            Type::Ptr => (text == "0").then_some(0),
            _ => {
                let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
                let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
                let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
                let number = sign * i128::from(magnitude);
                (ty.min()..=ty.max()).contains(&number).then_some(number as u64)
            }
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Constant(ty, bits) = *self;
        match ty {
            Type::Bool => write!(f, "{}", bits != 0),
            Type::F32 | Type::F64 if bits == eval::float_bits(ty, f64::NAN) => f.write_str("nan"),
            // `float_bits` shows the payload, and a `double` may carry two `float`s of a record.
            Type::F32 | Type::F64 if eval::float_value(ty, bits).is_nan() => write!(f, "{NAN_PREFIX}{bits:X}"),
            Type::F32 => write!(f, "{:?}", f32::from_bits(bits as u32)),
            Type::F64 => write!(f, "{:?}", f64::from_bits(bits)),
            _ => write!(f, "{}", ty.number(bits)),
        }
    }
}
