//! The direct path: the commonest statements go from tokens to IR, with no nodes between.
//!
//! Generated expressions have no pattern that a branch predictor can learn, so each walk over one pays for the same
//! wrong guesses. This path makes one walk of two. It writes the instructions that the general path would, and gives up
//! on anything unusual or wrong, which the parser then takes from the start of the statement.

mod expression;
mod rare;

pub use self::expression::Stack;
use self::expression::{Cursor, Plain};
use crate::front::si::check::lowering::Lowering;
use crate::front::si::check::names::Name;
use crate::front::si::check::top_level::{INVALID, named_type};
use crate::front::si::check::variable::{Local, Storage};
use crate::front::si::syntax::{Kind, Open, Token};
use crate::ir::builder::Outcomes;
use crate::ir::{Inst, Op, Type, Value};

/// The first statement that the direct path leaves.
pub struct Rest {
    pub token: usize,
    /// Whether its first node, a `While` or an `Else`, is lowered already.
    pub is_begun: bool,
}

impl Lowering<'_> {
    /// Lowers statements from `tokens[at]` on, and keeps the parser's `open` braces up to date.
    pub fn direct(&mut self, tokens: &[Token], at: usize, open: &mut Vec<Open>, stack: &mut Stack) -> Rest {
        let mut cursor = Cursor { tokens, at, stack };
        let mut is_begun = false;
        loop {
            let (token, before) = (cursor.at, self.state.builder.progress());
            if self.direct_statement(&mut cursor, open, &mut is_begun).is_none() {
                self.state.builder.undo(before);
                cursor.stack.calls.clear();
                cursor.stack.arguments.clear();
                return Rest { token, is_begun };
            }
        }
    }

    #[inline(always)]
    fn direct_statement(&mut self, cursor: &mut Cursor, open: &mut Vec<Open>, is_begun: &mut bool) -> Option<()> {
        let first = cursor.take();
        if first.kind == Kind::RightBrace {
            return self.direct_close(cursor, open, is_begun);
        }
        // There is no block in dead code, between cases, or after the function.
        self.state.builder.current?;
        if first.kind == Kind::Name {
            return self.direct_assignment(cursor, first);
        }
        match first.kind {
            Kind::Let => self.direct_let(cursor),
            Kind::If => {
                let test = self.direct_condition(cursor)?;
                self.begin_if(test);
                open.push(Open::Then);
                Some(())
            }
            Kind::Return => {
                let result = Some(self.state.builder.function.result).filter(|&ty| ty != Type::Void)?;
                let value = self.direct_value(cursor, result, Kind::Semicolon)?;
                self.leave_function(0, Inst::unary(Op::Return, Type::Void, value));
                Some(())
            }
            Kind::While if cursor.tokens[cursor.at + 1].kind != Kind::True => {
                self.begin_while();
                *is_begun = true;
                let test = self.direct_condition(cursor)?;
                self.begin_while_body(test);
                open.push(Open::Loop);
                *is_begun = false;
                Some(())
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn direct_close(&mut self, cursor: &mut Cursor, open: &mut Vec<Open>, is_begun: &mut bool) -> Option<()> {
        let innermost = open.last_mut()?;
        if *innermost == Open::Then && cursor.peek().kind == Kind::Else {
            self.begin_else();
            *is_begun = true;
            cursor.at += 1;
            match cursor.take().kind {
                Kind::LeftBrace => *innermost = Open::Else,
                Kind::If => {
                    let test = self.direct_condition(cursor)?;
                    self.begin_else_if(test);
                }
                _ => return None,
            }
            *is_begun = false;
            return Some(());
        }
        match *innermost {
            Open::Then | Open::Else => self.end_if(0),
            Open::Loop => self.end_loop(),
            Open::Function => self.end_function(),
            _ => return None,
        }
        open.pop().map(drop)
    }

    /// Takes `( condition ) {`, and branches on it.
    #[inline(always)]
    fn direct_condition(&mut self, cursor: &mut Cursor) -> Option<Outcomes> {
        cursor.expect(Kind::LeftParen)?;
        let condition = self.direct_value(cursor, Type::Bool, Kind::RightParen)?;
        cursor.expect(Kind::LeftBrace)?;
        Some(self.state.builder.branch(condition))
    }

    /// Takes an expression of type `ty`, and the `closer` after it.
    #[inline(always)]
    fn direct_value(&mut self, cursor: &mut Cursor, ty: Type, closer: Kind) -> Option<Value> {
        let operand = self.direct_expression(cursor)?;
        let value = self.plain_as(operand, ty, cursor)?;
        cursor.expect(closer).map(|_| value)
    }

    #[inline(always)]
    fn direct_let(&mut self, cursor: &mut Cursor) -> Option<()> {
        let name = cursor.expect(Kind::Name)?;
        let (ty, value) = match cursor.take().kind {
            Kind::Colon => {
                let ty = named_type(self.file, cursor.take()).filter(|&ty| ty != Type::Void)?;
                match cursor.take().kind {
                    Kind::Equal => (ty, self.direct_value(cursor, ty, Kind::Semicolon)?),
                    Kind::Semicolon => (ty, self.state.builder.add(Inst::constant(ty, 0))),
                    _ => return None,
                }
            }
            Kind::Equal => {
                let Plain { ty, value, .. } = self.direct_expression(cursor)?;
                cursor.expect(Kind::Semicolon).filter(|_| !matches!(ty, Type::Void | INVALID))?;
                (ty, value)
            }
            _ => return None,
        };
        self.let_scalar(name, ty, value);
        Some(())
    }

    /// Takes the rest of a statement that opens with `name`.
    #[inline(always)]
    fn direct_assignment(&mut self, cursor: &mut Cursor, name: Token) -> Option<()> {
        if cursor.peek().kind == Kind::Equal
            && let Some(&Local { storage: Storage::Scalar(variable), ty, .. }) =
                self.state.locals.table.get_token(self.file, name)
        {
            cursor.at += 1;
            let value = self.direct_value(cursor, ty, Kind::Semicolon)?;
            self.state.builder.store(value, variable);
            return Some(());
        }
        self.other_named_statement(cursor, name)
    }

    #[inline(never)]
    fn other_named_statement(&mut self, cursor: &mut Cursor, name: Token) -> Option<()> {
        let next = cursor.peek().kind;
        if next.is_compound_assignment() {
            let &Local { storage: Storage::Scalar(variable), ty, .. } =
                self.state.locals.table.get_token(self.file, name)?
            else {
                return None;
            };
            let left = Plain::variable(self.state.builder.load(variable, ty), variable, ty);
            let value = self.direct_update(cursor, left)?;
            self.state.builder.store(value, variable);
        } else if next == Kind::LeftBracket {
            let array = self.known_value(Name::at(self.file, name)).filter(|array| array.is_writable())?;
            cursor.at += 1;
            let index = self.direct_expression(cursor).filter(|index| index.ty.is_integer())?.value;
            cursor.expect(Kind::RightBracket)?;
            self.check_index(array.value, index);
            let value = if cursor.peek().kind.is_compound_assignment() {
                let left = self.read_place(array, index);
                self.direct_update(cursor, Plain::computed(left, array.ty))?
            } else {
                cursor.expect(Kind::Equal)?;
                self.direct_value(cursor, array.ty, Kind::Semicolon)?
            };
            self.state.builder.add(Inst::ternary(Op::StoreElement, Type::Void, array.value, index, value));
        } else {
            // A variable may be called `break`.
            (next != Kind::Semicolon).then_some(())?;
            cursor.at -= 1;
            let value = self.direct_expression(cursor).filter(|operand| operand.ty != INVALID)?.value;
            cursor.expect(Kind::Semicolon)?;
            self.state.builder.function.form.note_unused(value);
        }
        Some(())
    }

    /// Takes `+= value ;` or one of its like.
    fn direct_update(&mut self, cursor: &mut Cursor, left: Plain) -> Option<Value> {
        let operator = cursor.at;
        cursor.at += 1;
        let right = self.direct_expression(cursor)?;
        let result = self.rare_binary(left, operator, right, cursor)?;
        cursor.expect(Kind::Semicolon).map(|_| result.value)
    }
}
