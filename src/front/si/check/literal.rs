//! Literals. A literal expression is lowered before its place is known, and its instructions are typed afterwards.

use super::lowering::Lowering;
use super::operand::{Class, Operand};
use crate::front::si::syntax::{Kind, Node, Role, Token, literal};
use crate::ir::{Inst, Op, Type, Value, eval, id, index};
use crate::support::escape::unescape;
use crate::support::source::{File, Problem, Span, excerpt};

/// An instruction of a literal expression that has no type yet, and the node that made it.
#[derive(Clone, Copy)]
pub struct Untyped {
    pub value: Value,
    pub node: u32,
}

impl Lowering<'_> {
    #[inline(always)]
    pub fn integer(&mut self, at: u32, node: Node, negative: bool) {
        if node.kind == Kind::Integer
            && let Some(number) = literal::small_decimal(self.file.from(node.start), node.len.into()).map(u64::from)
        {
            let value = self
                .state
                .builder
                .add(Inst::constant(Type::I32, if negative { number.wrapping_neg() } else { number }));
            self.push(at, Class::SmallLiteral, Type::I32, value);
        } else {
            self.push_literal(at, Class::IntegerLiteral);
        }
    }

    pub fn float(&mut self, at: u32) {
        self.push_literal(at, Class::FloatLiteral);
    }

    #[inline(never)]
    fn push_literal(&mut self, at: u32, class: Class) {
        let value = self.state.builder.add(Inst::constant(Type::I32, 0));
        self.push(at, class, Type::I32, value);
        self.state.untyped.push(Untyped { value, node: at });
    }

    /// Pushes the literal expression that `inst` makes of `first` and any literal operands after it.
    pub fn extend_literal(&mut self, at: u32, first: Operand, inst: Inst) {
        let (first, value) = (self.spell_out(first), self.state.builder.add(inst));
        self.state.untyped.push(Untyped { value, node: at });
        self.state.operands.push(Operand { value, node: at, ..first });
    }

    /// Gives a small literal the entries in `untyped` that any other literal expression has.
    pub fn spell_out(&mut self, operand: Operand) -> Operand {
        if operand.class != Class::SmallLiteral {
            return operand;
        }
        let (mut count, mut missing) = (0, 1);
        while missing > 0 {
            missing += if self.nodes[(operand.node - count) as usize].role == Role::Binary { 1 } else { -1 };
            count += 1;
        }
        let entry = |back| Untyped { value: id(index(operand.value) as u32 - back), node: operand.node - back };
        self.state.untyped.extend((0..count).rev().map(entry));
        Operand { class: Class::IntegerLiteral, ..operand }
    }

    pub fn boolean(&mut self, at: u32, node: Node) {
        let value = self.state.builder.add(Inst::constant(Type::Bool, (node.kind == Kind::True).into()));
        self.push(at, Class::Typed, Type::Bool, value);
    }

    pub fn string(&mut self, at: u32) {
        let literal = self.span(at);
        match string_length(self.file, literal, &mut self.state.bytes) {
            Ok(_) if self.refuses_in_constant(at, "a string") => self.push_invalid(at),
            Ok(len) => self.push_string(at, self.program.module.strings.define(literal.start, &self.state.bytes), len),
            Err(problem) => {
                self.report(problem);
                self.push_invalid(at);
            }
        }
    }

    pub fn push_string(&mut self, at: u32, literal: crate::ir::StringId, len: u32) {
        let address = Inst::string_address(literal);
        self.push_sequence(at, Class::ConstSlice, Type::U8, address, len);
    }

    /// If the newest operand is a literal expression, gives it the number type of its place, or else its default.
    #[inline(always)]
    pub fn settle(&mut self, operand: Operand, place: Option<Type>) -> Operand {
        if !operand.is_literal() {
            return operand;
        }
        let default = if operand.class == Class::FloatLiteral { Type::F64 } else { Type::I32 };
        let ty = place.filter(|ty| ty.is_number()).unwrap_or(default);
        let is_valid = (operand.class == Class::SmallLiteral && ty == Type::I32) || self.retype(operand, ty);
        self.state.untyped.truncate(operand.untyped as usize);
        if is_valid { Operand { class: Class::Typed, ty, ..operand } } else { self.abandon(operand) }
    }

    fn retype(&mut self, operand: Operand, ty: Type) -> bool {
        self.spell_out(operand);
        for entry in operand.untyped as usize..self.state.untyped.len() {
            let Untyped { value, node: at } = self.state.untyped[entry];
            let node = self.nodes[at as usize];
            let function = &mut self.state.builder.function;
            let inst = &mut function.insts[value];
            inst.ty = ty;
            match inst.op {
                Op::Const => match number_bits(self.file, node.token(), node.role == Role::NegativeInteger, ty) {
                    Some(bits) => *inst = Inst::constant(ty, bits),
                    None => {
                        self.report(misfit(self.file, node, ty));
                        return false;
                    }
                },
                Op::Load => function.variables[inst.variable()].ty = ty,
                Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Negate => {}
                _ if ty.is_float() => {
                    self.error(at, format!("`{}` takes integers, but this expression is a `{ty}`", self.text(at)));
                    return false;
                }
                _ => {}
            }
        }
        true
    }
}

/// The number of bytes that a string literal stands for, which it leaves in `bytes`.
pub fn string_length(file: File, literal: Span, bytes: &mut Vec<u8>) -> Result<u32, Problem> {
    let text = file.slice(literal);
    let part = |start: usize, len: usize| Span { start: literal.start + start as u32, len: len as u32 };
    if let Err(error) = str::from_utf8(text) {
        let problem = Problem::new(part(error.valid_up_to(), 1), "invalid UTF-8 in a string");
        return Err(problem.with_help("save the file as UTF-8, or write the byte as `\\xHH`"));
    }
    bytes.clear();
    unescape(text, bytes).map_err(|escape| {
        let shown: String =
            String::from_utf8_lossy(&text[escape.start..text.len().min(escape.start + 5)]).chars().take(2).collect();
        Problem::new(part(escape.start, shown.len()), format!("unknown escape `{shown}`")).with_help(ESCAPES)
    })?;
    Ok(bytes.len() as u32)
}

const ESCAPES: &str = r#"the escapes are \n \r \t \0 \\ \' \" and \x with two hexadecimal digits"#;

/// The value of an integer or character literal, without its sign.
pub fn magnitude(file: File, token: Token) -> Option<i128> {
    match token.kind {
        Kind::Character => literal::character(token.text(file)).map(i128::from),
        Kind::Integer if let Some(number) = literal::short_decimal(file.from(token.start), token.len.into()) => {
            Some(number.into())
        }
        _ => literal::integer(token.text(file)),
    }
}

/// The constant of type `ty` that a numeric literal is, if that type can hold it.
#[inline]
pub fn number_bits(file: File, token: Token, negative: bool, ty: Type) -> Option<u64> {
    let float = if token.kind == Kind::Float {
        match ty {
            Type::F64 => fast_float2::parse(token.text(file)).ok()?,
            Type::F32 => fast_float2::parse::<f32, _>(token.text(file)).ok()?.into(),
            _ => return None,
        }
    } else if ty.is_float() {
        let exact = exact_double(file, token).filter(|&x| ty == Type::F64 || f64::from(x as f32) == x)?;
        if exact == 0.0 {
            return Some(0);
        }
        exact
    } else {
        let number = magnitude(file, token).map(|number| if negative { -number } else { number })?;
        return (ty.is_integer() && (ty.min()..=ty.max()).contains(&number)).then_some(number as u64);
    };
    float.is_finite().then(|| eval::float_bits(ty, if negative { -float } else { float }))
}

/// The `double` that equals an integer literal of any size, if one does.
fn exact_double(file: File, token: Token) -> Option<f64> {
    let exact = |number: i128| Some(number as f64).filter(|&x| x as i128 == number && number != i128::MAX);
    if token.kind == Kind::Character || token.len < 32 {
        return exact(magnitude(file, token)?);
    }
    match literal::significant_digits(token.text(file)) {
        ("", _) => Some(0.0),
        (digits, 16) => {
            let leading = digits.trim_end_matches('0');
            let zeros = i32::try_from(digits.len() - leading.len()).ok()?;
            Some(exact(i128::from_str_radix(leading, 16).ok()?)? * 16f64.powi(zeros))
        }
        (digits, _) => digits.parse::<f64>().ok().filter(|x| format!("{x:.0}") == digits),
    }
}

/// Why the literal `node` is not a `ty`.
#[cold]
pub fn misfit(file: File, node: Node, ty: Type) -> Problem {
    let token = node.token();
    let sign = if node.role == Role::NegativeInteger { "-" } else { "" };
    let text = format!("{sign}{}", excerpt(token.text(file)));
    let problem = |message: String| Problem::new(token.span(file), message);
    match node.kind {
        Kind::Character if magnitude(file, token).is_none() => {
            problem(format!("invalid character literal {text}: it holds one ASCII character or one escape"))
                .with_help(if text.contains('\\') { ESCAPES } else { "a string has double quotes" })
        }
        Kind::Float if ty.is_float() => {
            problem(format!("the literal `{text}` is too large for `{ty}`")).with_help("write infinity as `1.0 / 0.0`")
        }
        Kind::Float => problem(format!("expected `{ty}`, found the float literal `{text}`"))
            .with_help(format!("nothing converts implicitly; use `as {ty}`, or an integer literal")),
        _ if ty.is_float() => problem(format!("`{ty}` cannot hold the literal `{text}` exactly"))
            .with_help(format!("to round it, write a float literal or use `as {ty}`")),
        _ => {
            let mend = match ty {
                Type::I64 | Type::U64 => String::new(),
                // A literal is an `int` by default, so its writer may not have chosen the type.
                Type::I32 => format!("; give it a wider type, as in `{text} as long`"),
                _ => format!("; use another type, or wrap it with `{text} as {ty}`"),
            };
            problem(format!("the literal `{text}` does not fit in `{ty}`")).with_help(format!(
                "`{ty}` holds {} to {}{mend}",
                ty.min(),
                ty.max()
            ))
        }
    }
}
