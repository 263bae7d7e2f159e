//! Scalar values and their arithmetic. Integers are worked out exactly and then wrapped.

use std::fmt;

use super::tree::Operator;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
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
}

use Type::*;

impl Type {
    pub const ALL: [Type; 11] = [Bool, Sbyte, Byte, Short, Ushort, Int, Uint, Long, Ulong, Float, Double];

    pub fn named(name: &str) -> Option<Type> {
        Type::ALL.into_iter().find(|ty| ty.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["bool", "sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"][self as usize]
    }

    pub fn bits(self) -> u32 {
        [1, 8, 8, 16, 16, 32, 32, 64, 64, 32, 64][self as usize]
    }

    pub fn is_float(self) -> bool {
        matches!(self, Float | Double)
    }

    pub fn is_integer(self) -> bool {
        self != Bool && !self.is_float()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Sbyte | Short | Int | Long)
    }

    pub fn min(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    pub fn max(self) -> i128 {
        self.min() + (1 << self.bits()) - 1
    }

    pub fn wrap(self, n: i128) -> i128 {
        (n.wrapping_sub(self.min()) & ((1 << self.bits()) - 1)) + self.min()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Truth(bool),
    Whole(Type, i128),
    /// A `float` is held as the `double` of equal value. For `+ - * /` and `sqrt`, rounding first to `double` and
    /// then to `float` gives the same result as rounding once.
    Real(Type, f64),
}

use Value::*;

pub enum Failure {
    Division,
    WrongType,
}

impl Value {
    /// The integer `n`, wrapped or rounded to `ty`.
    pub fn from_integer(ty: Type, n: i128) -> Value {
        match ty {
            Bool => Truth(n != 0),
            Float => Real(ty, f64::from(n as f32)),
            Double => Real(ty, n as f64),
            _ => Whole(ty, ty.wrap(n)),
        }
    }

    /// The number `x`, rounded or saturated to `ty`.
    pub fn from_real(ty: Type, x: f64) -> Value {
        match ty {
            Float => Real(ty, f64::from(x as f32)),
            Double => Real(ty, x),
            _ => Whole(ty, (x as i128).clamp(ty.min(), ty.max())),
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Truth(_) => Bool,
            Whole(ty, _) | Real(ty, _) => ty,
        }
    }

    pub fn cast(self, ty: Type) -> Result<Value, Failure> {
        match self {
            Truth(b) if ty != Bool => Ok(Value::from_integer(ty, b.into())),
            Whole(_, n) if ty != Bool => Ok(Value::from_integer(ty, n)),
            Real(_, x) if ty != Bool => Ok(Value::from_real(ty, x)),
            _ => Err(Failure::WrongType),
        }
    }

    /// A unary operator, or a built-in function of one number.
    pub fn unary(self, operator: &str) -> Result<Value, Failure> {
        Ok(match (operator, self) {
            ("!", Truth(b)) => Truth(!b),
            ("-", Whole(ty, n)) => Value::from_integer(ty, -n),
            ("~", Whole(ty, n)) => Value::from_integer(ty, !n),
            ("abs", Whole(ty, n)) if ty.is_signed() => Value::from_integer(ty, n.abs()),
            ("popcount", Whole(ty, n)) => Whole(Int, bits_of(ty, n).filter(|&set| set).count() as i128),
            ("clz", Whole(ty, n)) => Whole(Int, bits_of(ty, n).rev().take_while(|&set| !set).count() as i128),
            ("ctz", Whole(ty, n)) => Whole(Int, bits_of(ty, n).take_while(|&set| !set).count() as i128),
            ("-", Real(ty, x)) => Real(ty, -x),
            ("abs", Real(ty, x)) => Real(ty, x.abs()),
            ("sqrt", Real(ty, x)) => Value::from_real(ty, x.sqrt()),
            ("floor", Real(ty, x)) => Real(ty, x.floor()),
            ("ceil", Real(ty, x)) => Real(ty, x.ceil()),
            ("trunc", Real(ty, x)) => Real(ty, x.trunc()),
            _ => return Err(Failure::WrongType),
        })
    }

    pub fn binary(self, operator: Operator, other: Value) -> Result<Value, Failure> {
        use Operator::*;
        if self.ty() != other.ty() && !operator.is_shift() {
            return Err(Failure::WrongType);
        }
        let order = match (self, other) {
            (Whole(_, a), Whole(_, b)) => a.partial_cmp(&b),
            (Real(_, a), Real(_, b)) => a.partial_cmp(&b),
            _ => None,
        };
        Ok(match (operator, self, other) {
            (Equal, ..) => Truth(self == other),
            (NotEqual, ..) => Truth(self != other),
            (_, Truth(_), _) => return Err(Failure::WrongType),
            (Less, ..) => Truth(order.is_some_and(|order| order.is_lt())),
            (LessEqual, ..) => Truth(order.is_some_and(|order| order.is_le())),
            (Greater, ..) => Truth(order.is_some_and(|order| order.is_gt())),
            (GreaterEqual, ..) => Truth(order.is_some_and(|order| order.is_ge())),
            (_, Whole(ty, a), Whole(_, b)) => Value::from_integer(ty, exact(operator, ty, a, b)?),
            (Add, Real(ty, a), Real(_, b)) => Value::from_real(ty, a + b),
            (Subtract, Real(ty, a), Real(_, b)) => Value::from_real(ty, a - b),
            (Multiply, Real(ty, a), Real(_, b)) => Value::from_real(ty, a * b),
            (Divide, Real(ty, a), Real(_, b)) => Value::from_real(ty, a / b),
            _ => return Err(Failure::WrongType),
        })
    }
}

/// From the lowest.
fn bits_of(ty: Type, n: i128) -> impl DoubleEndedIterator<Item = bool> {
    (0..ty.bits()).map(move |bit| n >> bit & 1 == 1)
}

fn exact(operator: Operator, ty: Type, a: i128, b: i128) -> Result<i128, Failure> {
    use Operator::*;
    let count = b & i128::from(ty.bits() - 1);
    Ok(match operator {
        Divide | Remainder if b == 0 || a / b > ty.max() => return Err(Failure::Division),
        Add => a + b,
        Subtract => a - b,
        Multiply => a.wrapping_mul(b),
        Divide => a / b,
        Remainder => a % b,
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        ShiftLeft => a << count,
        ShiftRight => a >> count,
        _ => return Err(Failure::WrongType),
    })
}

/// As `out` prints it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Truth(b) => write!(f, "{b}"),
            Whole(_, n) => write!(f, "{n}"),
            Real(_, x) if x.is_nan() => f.write_str("nan"),
            Real(_, x) if x == 0.0 || x.is_infinite() => write!(f, "{x:?}"),
            Real(_, x) => write_shortest(f, x),
        }
    }
}

fn write_shortest(f: &mut fmt::Formatter<'_>, x: f64) -> fmt::Result {
    // Rust's shortest form breaks an exact tie upward, but its fixed form breaks it to even, as Python does.
    let shortest = format!("{:e}", x.abs());
    let decimals = shortest.find('e').unwrap().saturating_sub(2);
    let nearest = format!("{:.decimals$e}", x.abs());
    let text = if nearest.parse() == Ok(x.abs()) { nearest } else { shortest };

    let (mantissa, exponent) = text.split_once('e').unwrap();
    let (digits, exponent) = (mantissa.replace('.', ""), exponent.parse::<i32>().unwrap());
    f.write_str(if x < 0.0 { "-" } else { "" })?;
    match exponent {
        -4..0 => write!(f, "0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
        0..16 => match digits.split_at_checked(exponent as usize + 1) {
            Some((whole, fraction)) if !fraction.is_empty() => write!(f, "{whole}.{fraction}"),
            _ => write!(f, "{digits:0<width$}.0", width = exponent as usize + 1),
        },
        _ => write!(f, "{mantissa}e{exponent:+03}"),
    }
}
