//! Random expressions of a given type.

use std::fmt;

use super::Generator;
use super::variables::{Kind, Layout, Variable};
use crate::reference::tree::Operator;
use crate::reference::value::Type;

pub const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

// The binary operators lie between the first two.
const CONDITIONAL: u8 = 0;
const CAST: u8 = 11;
const UNARY: u8 = 12;
const ATOM: u8 = 13;

/// An expression's text, with no more parentheses than it needs.
#[derive(Clone)]
pub struct Code {
    pub text: String,
    tightness: u8,
    /// Whether it is a literal expression, and so needs a place that gives its type.
    literal: bool,
}

impl Code {
    pub fn atom(text: String) -> Code {
        Code { text, tightness: ATOM, literal: false }
    }

    fn number(text: impl ToString) -> Code {
        Code { text: text.to_string(), tightness: UNARY, literal: true }
    }

    /// The text as an operand that must bind at least so tightly.
    fn within(&self, tightness: u8) -> String {
        if self.tightness < tightness { format!("({self})") } else { self.text.clone() }
    }

    pub fn operand(&self) -> String {
        self.within(ATOM)
    }

    fn unary(self, operator: &str) -> Code {
        Code { text: format!("{operator}{}", self.operand()), tightness: UNARY, ..self }
    }

    fn binary(self, spelling: &str, right: Code) -> Code {
        let (operator, tightness) = Operator::spelled(spelling).unwrap();
        let literal = self.literal && (right.literal || operator.is_shift()) && !operator.gives_bool();
        Code {
            text: format!("{} {spelling} {}", self.within(tightness), right.within(tightness + 1)),
            tightness,
            literal,
        }
    }

    fn cast(self, ty: Type) -> Code {
        Code { text: format!("{} as {ty}", self.within(CAST)), tightness: CAST, literal: false }
    }

    fn choose(self, then: Code, otherwise: Code) -> Code {
        let text = format!("{} ? {then} : {otherwise}", self.within(CONDITIONAL + 1));
        Code { text, tightness: CONDITIONAL, literal: then.literal && otherwise.literal }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Generator {
    /// An expression for a place that gives the type `ty`.
    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> Code {
        if depth == 0 {
            return self.leaf(ty);
        }
        let below = self.rng.u32(depth / 2..depth);
        let special = match self.rng.u8(..24) {
            0 | 1 => Some(self.leaf(ty)),
            2 | 3 => {
                let condition = self.expression(Type::Bool, below);
                Some(condition.choose(self.expression(ty, below), self.expression(ty, below)))
            }
            4..7 if !self.constant => self.element(ty, below).map(Code::atom),
            7..9 if !self.constant => self.call(Some(&ty.into()), below),
            9 | 10 if !self.constant && ty != Type::Bool => Some(self.built_in(ty, below)),
            11..14 if ty != Type::Bool => Some(self.conversion(ty, below)),
            14 if !self.constant => {
                self.temporary(|v| v.ty == ty, below).map(|part| self.scalar_in(part, below)).map(Code::atom)
            }
            _ => None,
        };
        special.unwrap_or_else(|| if ty == Type::Bool { self.condition(below) } else { self.arithmetic(ty, below) })
    }

    /// An expression that has the type `ty` in any place.
    pub(super) fn typed(&mut self, ty: Type, depth: u32) -> Code {
        match self.expression(ty, depth) {
            code if !code.literal => code,
            _ if depth == 0 => self.opaque(ty),
            code => self.opaque(ty).binary(self.pick(&["+", "-"]), code),
        }
    }

    /// An expression for a place that gives no type.
    pub(super) fn standalone(&mut self, ty: Type, depth: u32) -> Code {
        if ty == Type::Int { self.expression(ty, depth) } else { self.typed(ty, depth) }
    }

    fn leaf(&mut self, ty: Type) -> Code {
        let constant = self.constant;
        let suits = |v: &Variable| v.ty == ty && v.length().is_none() && (!constant || v.kind == Kind::Constant);
        match (self.rng.u8(..10), self.visible(suits)) {
            (0..7, Some(variable)) => Code::atom(variable.name),
            (0..4 | 7, _) => self.opaque(ty),
            _ => Code { literal: ty != Type::Bool, ..Code::number(self.literal(ty)) },
        }
    }

    /// A literal's value with its own type, most often hidden from the optimiser.
    pub(super) fn opaque(&mut self, ty: Type) -> Code {
        let literal = self.literal(ty);
        self.disguise(ty, literal)
    }

    pub(super) fn disguise(&mut self, ty: Type, literal: String) -> Code {
        let (zero, hide) = (Code::atom("zero".into()), !self.constant && self.chance(70));
        match ty {
            Type::Bool if hide => zero.binary(if literal == "true" { "==" } else { "!=" }, Code::number(0)),
            Type::Bool => Code::atom(literal),
            Type::Int if hide => Code::number(literal).binary("+", zero),
            // Subtracting keeps the sign of -0.0.
            _ if hide => Code::number(literal).binary("-", zero.cast(ty)),
            _ => Code::number(literal).cast(ty),
        }
    }

    fn condition(&mut self, depth: u32) -> Code {
        match self.rng.u8(..10) {
            0 => self.expression(Type::Bool, depth).unary("!"),
            1..4 => {
                let operator = self.pick(&["&&", "&&", "||", "||", "==", "!="]);
                self.expression(Type::Bool, depth + 1).binary(operator, self.expression(Type::Bool, depth))
            }
            _ => {
                let ty = self.number_type();
                let (left, right) = self.pair(ty, depth);
                left.binary(self.pick(&COMPARISONS), right)
            }
        }
    }

    /// Two operands that have the type `ty` between them. Some pairs are one expression twice.
    fn pair(&mut self, ty: Type, depth: u32) -> (Code, Code) {
        let typed = self.typed(ty, depth);
        match self.rng.u8(..12) {
            0 => (typed.clone(), typed),
            1..4 => (self.expression(ty, depth), typed),
            _ => (typed, self.expression(ty, depth)),
        }
    }

    fn arithmetic(&mut self, ty: Type, depth: u32) -> Code {
        let (left, operator) = (self.expression(ty, depth), self.operator(ty));
        match self.rng.u8(..16) {
            0 => left.unary("-"),
            1 if ty.is_integer() => left.unary("~"),
            2 if ty.is_float() || !matches!(operator, "/" | "%" | "<<" | ">>") => left.clone().binary(operator, left),
            _ => left.binary(operator, self.right_operand(operator, ty, depth)),
        }
    }

    pub(super) fn operator(&mut self, ty: Type) -> &'static str {
        let operators = ["+", "-", "*", "/", "+", "-", "*", "+", "^", "^", "&", "|", "%", "<<", ">>"];
        self.pick(&operators[..if ty.is_float() { 8 } else { operators.len() }])
    }

    pub(super) fn right_operand(&mut self, operator: &str, ty: Type, depth: u32) -> Code {
        match operator {
            "<<" | ">>" if self.chance(60) => Code::number(self.rng.i32(-1..=ty.bits() as i32 + 1)),
            "<<" | ">>" => {
                let count_type = self.integer_type();
                self.standalone(count_type, depth)
            }
            "/" | "%" if ty.is_integer() && !self.takes_risk() => match self.rng.u8(..4) {
                0 => self.expression(ty, depth).binary("|", Code::number(1)),
                1 => self.expression(ty, depth).binary("&", Code::number(63)).binary("+", Code::number(1)),
                _ => Code::number(self.divisor(ty)),
            },
            _ => self.expression(ty, depth),
        }
    }

    fn conversion(&mut self, ty: Type, depth: u32) -> Code {
        let from = if self.chance(70) { self.any_type() } else { self.pick(&Type::ALL) };
        let operand = match self.rng.u8(..12) {
            0 if from != Type::Bool && (from, ty) != (Type::Double, Type::Float) => Code::number(self.literal(from)),
            // The target decides in which type this is worked out.
            1 => Code::number(self.rng.u8(..)).binary(self.pick(&["<<", "-", "*"]), Code::number(self.rng.u8(..64))),
            _ => self.typed(from, depth),
        };
        operand.cast(ty)
    }

    fn built_in(&mut self, ty: Type, depth: u32) -> Code {
        let elements = self.visible(|variable| variable.length().is_some());
        Code::atom(match (self.rng.u8(..11), elements) {
            (0..3, Some(elements)) if ty == Type::Int => format!("len({})", self.part_of(&elements, 0)),
            (0..3, _) if ty.is_float() => {
                format!("{}({})", self.pick(&["floor", "ceil", "trunc"]), self.rounded(ty, depth))
            }
            (3, _) if ty.is_float() => format!("sqrt(abs({}))", self.typed(ty, depth)),
            (3 | 4, _) if ty.is_float() || ty.is_signed() => format!("abs({})", self.typed(ty, depth)),
            (8 | 9, _) if ty.is_float() => {
                let (x, sign) = self.pair(ty, depth);
                format!("copysign({x}, {sign})")
            }
            (8.., _) if ty.is_integer() => {
                let (name, counted) = (self.pick(&["popcount", "clz", "ctz"]), self.integer_type());
                let count = Code::atom(format!("{name}({})", self.standalone(counted, depth)));
                return if ty == Type::Int { count } else { count.cast(ty) };
            }
            _ => {
                let (a, b) = self.pair(ty, depth);
                format!("{}({a}, {b})", self.pick(&["min", "max"]))
            }
        })
    }

    /// An operand for `floor` and its like, to which a literal expression is a `double`.
    fn rounded(&mut self, ty: Type, depth: u32) -> Code {
        if ty == Type::Double { self.expression(ty, depth) } else { self.typed(ty, depth) }
    }

    /// An array or slice of at least this length.
    pub(super) fn slice(&mut self, ty: &Layout, writable: bool, at_least: u32) -> Option<String> {
        if *ty == Type::Byte && !writable && self.chance(30) {
            return Some(self.string(at_least + 1));
        }
        let suits = |v: &Variable| v.ty == *ty && (v.writable || !writable) && v.length() >= Some(at_least);
        let (first, second) = (self.visible(suits)?, self.visible(suits)?);
        let first = self.part_of(&first, at_least);
        if self.chance(85) {
            return Some(first);
        }
        Some(format!("({} ? {first} : {})", self.leaf(Type::Bool).operand(), self.part_of(&second, at_least)))
    }

    pub(super) fn part_of(&mut self, whole: &Variable, at_least: u32) -> String {
        let length = whole.length().unwrap();
        let low = self.rng.u32(..=length - at_least);
        let high = self.rng.u32(low + at_least..=length);
        let [low, high] = [low, high].map(|bound| {
            let bound = bound + u32::from(self.takes_risk());
            if self.chance(25) { String::new() } else { self.bound(bound) }
        });
        if self.chance(35) { whole.name.clone() } else { format!("{}[{low}..{high}]", whole.name) }
    }

    pub(super) fn bound(&mut self, value: u32) -> String {
        let ty = self.integer_type();
        if !self.fixed_places && self.chance(33) {
            self.disguise(ty, value.to_string()).text
        } else {
            value.to_string()
        }
    }

    fn element(&mut self, ty: Type, depth: u32) -> Option<String> {
        let whole = self.visible(|v| v.ty == ty && v.length().is_some())?;
        Some(self.element_of(&whole, depth))
    }

    /// A scalar itself, or an element of an array of scalars.
    pub(super) fn scalar_in(&mut self, variable: Variable, depth: u32) -> String {
        if variable.length().is_some() { self.element_of(&variable, depth) } else { variable.name }
    }

    pub(super) fn element_of(&mut self, whole: &Variable, depth: u32) -> String {
        let (name, length, index_type) = (&whole.name, whole.length().unwrap(), self.integer_type());
        let counter = self.visible(|v| matches!(v.kind, Kind::Counter { below } if below <= length));
        let index = match (self.rng.u8(..10), counter) {
            _ if self.fixed_places && self.chance(85) => self.rng.u32(..length).to_string(),
            _ if self.takes_risk() => match self.chance(30) {
                // Past the end of a row or a field, but most often within the whole.
                true => self.bound(length),
                false => self.standalone(index_type, depth).text,
            },
            (0..7, Some(counter)) => counter.name,
            (0..4, _) => self.rng.u32(..length).to_string(),
            (4, _) => return format!("{}[0]", self.part_of(whole, 1)),
            (5, _) => format!("len({name}) - 1"),
            (6, _) => format!("min(max({}, 0), {})", self.typed(index_type, depth), length - 1),
            (7, _) => format!("{} % len({name}) as uint", self.typed(index_type, depth).cast(Type::Uint)),
            _ => self.typed(index_type, depth).binary("&", Code::number(length - 1)).text,
        };
        format!("{name}[{index}]")
    }

    pub(super) fn takes_risk(&mut self) -> bool {
        self.risky && self.chance(25)
    }
}
