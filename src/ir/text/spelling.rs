//! The spellings that the printer and the parser share.

use std::fmt;

use crate::ir::{BlockKind, RuntimeFunction, Type, eval};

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

/// What follows a slice's name to name its length.
pub const LENGTH: &str = ".len";

/// The function of the runtime behind the built-in `name`, if its first argument has type `first`.
pub fn built_in(name: &str, first: Type) -> Option<RuntimeFunction> {
    use RuntimeFunction::{Exit, OutInt, Print, Put, Read};
    match name {
        "out" => RuntimeFunction::out(first).or(Some(OutInt)),
        _ => [Print, Put, Read, Exit].into_iter().find(|function| function.name() == name),
    }
}

/// The name of the built-in that `function` is behind.
pub fn built_in_name(function: RuntimeFunction) -> Option<&'static str> {
    let is_out = Type::ALL.into_iter().any(|ty| RuntimeFunction::out(ty) == Some(function));
    if is_out { Some("out") } else { built_in(function.name(), Type::Void).map(RuntimeFunction::name) }
}

pub fn named_type(name: &str) -> Option<Type> {
    Type::ALL.into_iter().find(|ty| ty.name() == name)
}

/// A constant's type and bits. Floats print with the fewest digits that read back.
pub struct Constant(pub Type, pub u64);

impl Constant {
    pub fn parse(ty: Type, text: &str) -> Option<u64> {
        match ty {
            Type::Void => None,
            Type::Bool => text.parse::<bool>().ok().map(u64::from),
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
            Type::F32 | Type::F64 if eval::float_value(ty, bits).is_nan() => f.write_str("nan"),
            Type::F32 => write!(f, "{:?}", f32::from_bits(bits as u32)),
            Type::F64 => write!(f, "{:?}", f64::from_bits(bits)),
            _ => write!(f, "{}", ty.number(bits)),
        }
    }
}
