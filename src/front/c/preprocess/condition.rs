//! The expression of `#if`.

use smallvec::SmallVec;

use super::Preprocessor;
use super::directives::{Followed, Mistake};
use crate::front::c::lex::{Kind, Token};
use crate::front::c::literal::{self, Number};
use crate::front::c::operators::{self, Precedence};
use crate::front::c::types::Ty;
use crate::front::c::vocabulary;
use crate::ir::{Op, Type, eval};

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
    /// A division by zero that went into it. That is an error only if the value is needed.
    fault: Option<Token>,
}

impl Value {
    fn signed(bits: impl Into<u64>) -> Value {
        Value { bits: bits.into(), is_unsigned: false, fault: None }
    }
}

/// An operator that waits for its last operand.
#[derive(Clone, Copy)]
enum Waiting {
    Prefix(Kind),
    Infix(Token, Value),
    Parenthesis,
    Then(Value),
    Else(Value, Value),
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self) -> Followed<bool> {
        let mut stack = SmallVec::<[Waiting; 16]>::new();
        loop {
            let token = self.next_in_directive();
            let mut value = match token.kind {
                Kind::Plus | Kind::Minus | Kind::Not | Kind::Tilde | Kind::LeftParen => {
                    stack.push(if token.kind == Kind::LeftParen {
                        Waiting::Parenthesis
                    } else {
                        Waiting::Prefix(token.kind)
                    });
                    continue;
                }
                _ => self.primary(token)?,
            };
            loop {
                let token = self.next_in_directive();
                let precedence = Precedence::of(token.kind);
                while let Some(reduced) = stack.last().and_then(|&waiting| reduce(waiting, value, precedence)) {
                    value = reduced;
                    stack.pop();
                }
                match (token.kind, stack.last().copied()) {
                    (Kind::RightParen, Some(Waiting::Parenthesis)) => _ = stack.pop(),
                    (Kind::Colon, Some(Waiting::Then(test))) => {
                        stack.pop();
                        break stack.push(Waiting::Else(test, value));
                    }
                    (Kind::Question, _) => break stack.push(Waiting::Then(value)),
                    (Kind::EndOfLine, None) => {
                        return value
                            .fault
                            .map_or(Ok(value.bits != 0), |at| Err(Mistake::new(at, "division by zero in `#if`")));
                    }
                    _ if precedence.is_binary() || token.kind == Kind::Comma => {
                        break stack.push(Waiting::Infix(token, value));
                    }
                    (_, Some(Waiting::Parenthesis)) => return Err(self.unexpected(token, "`)`")),
                    (_, Some(_)) => return Err(self.unexpected(token, "`:`")),
                    (_, None) => return Err(self.unexpected(token, "an operator")),
                }
            }
        }
    }

    fn primary(&mut self, token: Token) -> Followed<Value> {
        let invalid = |message| Mistake::new(token, message);
        let (bits, ty) = match token.kind {
            Kind::Integer => return Ok(Value::signed(token.data)),
            Kind::Character => literal::character(self.text(token)).map_err(invalid)?,
            Kind::Number => match literal::number(self.text(token)).map_err(invalid)? {
                Number { ty, .. } if ty.is_floating() => return Err(invalid("`#if` cannot take a float".into())),
                Number { bits, is_marked_unsigned, .. } => {
                    (bits, if is_marked_unsigned || (bits as i64) < 0 { Ty::UINT } else { Ty::INT })
                }
            },
            kind if kind.is_word() => return self.test(token).map(Value::signed),
            _ => return Err(self.unexpected(token, "a value")),
        };
        Ok(Value { bits, is_unsigned: matches!(ty, Ty::UINT | Ty::USHORT), fault: None })
    }

    /// The value of a word that is no macro, with its operand if it takes one.
    fn test(&mut self, word: Token) -> Followed<bool> {
        let name = self.text(word);
        if name != b"defined" && !(name.starts_with(b"__has_") && self.macro_named(word.symbol()).is_some()) {
            return Ok(false);
        }
        let (name, opening) = (SmallVec::<[u8; 32]>::from(name), self.unexpanded());
        let is_defined = |this: &Self, token: Token| this.macro_named(token.symbol()).is_some();
        let answer = match &name[..] {
            b"defined" if opening.kind.is_word() => return Ok(is_defined(self, opening)),
            _ if opening.kind != Kind::LeftParen => return Err(self.unexpected(opening, "a name in parentheses")),
            b"__has_include" | b"__has_include_next" => {
                let header = self.header_name()?;
                self.files().find(&header, name.ends_with(b"next"))?.is_some()
            }
            _ => {
                let operand = self.macro_name()?;
                match &name[..] {
                    b"defined" => is_defined(self, operand),
                    b"__has_attribute" => vocabulary::has_attribute(self.text(operand)),
                    b"__has_builtin" => vocabulary::Builtin::named(self.text(operand)).is_some(),
                    _ => false,
                }
            }
        };
        let mut closing = self.unexpanded();
        // An attribute may have a scope, as in `gnu::unused`.
        while name.ends_with(b"attribute") && (closing.kind == Kind::Colon || closing.kind.is_word()) {
            closing = self.unexpanded();
        }
        if closing.kind == Kind::RightParen { Ok(answer) } else { Err(self.unexpected(closing, "`)`")) }
    }
}

/// The result of `waiting` with `right`, if it binds before an operator of the precedence `next`.
fn reduce(waiting: Waiting, right: Value, next: Precedence) -> Option<Value> {
    Some(match waiting {
        Waiting::Prefix(Kind::Minus) => Value { bits: right.bits.wrapping_neg(), ..right },
        Waiting::Prefix(Kind::Tilde) => Value { bits: !right.bits, ..right },
        Waiting::Prefix(Kind::Not) => Value { fault: right.fault, ..Value::signed(right.bits == 0) },
        Waiting::Prefix(_) => right,
        Waiting::Infix(operator, left) if Precedence::of(operator.kind).binds_before(next) => {
            binary(operator, left, right)
        }
        Waiting::Else(test, then) if Precedence::CONDITIONAL.binds_before(next) => {
            let chosen = if test.bits != 0 { then } else { right };
            Value { is_unsigned: then.is_unsigned || right.is_unsigned, fault: test.fault.or(chosen.fault), ..chosen }
        }
        _ => return None,
    })
}

fn binary(operator: Token, left: Value, right: Value) -> Value {
    let fault = left.fault.or(right.fault);
    let Some(mut op) = operators::opcode(operator.kind) else {
        return match (operator.kind, left.bits != 0) {
            (Kind::Comma, _) => Value { fault, ..right },
            (Kind::AndAnd, false) | (Kind::OrOr, true) => Value { fault: left.fault, ..Value::signed(left.bits != 0) },
            _ => Value { fault, ..Value::signed(right.bits != 0) },
        };
    };
    let (is_shift, mut operand) = (matches!(op, Op::ShiftLeft | Op::ShiftRight), right.bits);
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
    let ty = if is_unsigned { Type::U64 } else { Type::I64 };
    if is_shift && !right.is_unsigned && (operand as i64) < 0 {
        (op, operand) = (if op == Op::ShiftLeft { Op::ShiftRight } else { Op::ShiftLeft }, operand.wrapping_neg());
    }
    let bits = match op {
        Op::ShiftRight if operand >= 64 && !is_unsigned => eval::binary(op, ty, left.bits, 63),
        _ if is_shift && operand >= 64 => Some(0),
        Op::Div if operand == u64::MAX && !is_unsigned => Some(left.bits.wrapping_neg()),
        Op::Rem if operand == u64::MAX && !is_unsigned => Some(0),
        _ => eval::binary(op, ty, left.bits, operand),
    };
    let fault = fault.or(bits.is_none().then_some(operator));
    Value { bits: bits.unwrap_or(0), is_unsigned: is_unsigned && !op.is_comparison(), fault }
}
