//! The loop over an expression's tokens. An operator waits on a stack until its last operand is complete.

use super::lane::Exit;
use super::logic::{Arm, Guard};
use super::operand::{Form, Operand};
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, Spot, Token};
use crate::front::c::operators::{Precedence, opcode};
use crate::front::c::types::Ty;
use crate::front::c::vocabulary::Builtin;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Value,
    /// A value, which a comma ends.
    Item,
    Effect,
}

/// What an operator or a bracket will do with the operand that it waits for.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Role {
    Arithmetic,
    Assignment,
    Whole(Purpose),
    Comma,
    /// `&&` or `||`.
    Logic(Guard),
    Then(Guard),
    Else(Arm),
    Prefix,
    /// To the type of `left`.
    Cast,
    /// `sizeof` or `_Alignof`.
    Measure,
    Group,
    Subscript,
    /// With where its arguments start on their stack, and where the current one starts in the text.
    Call(u32, Spot),
}

#[derive(Clone, Copy)]
pub struct Pending {
    pub left: Operand,
    pub spot: Spot,
    pub role: Role,
    pub operator: Kind,
    precedence: Precedence,
}

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn wait(&mut self, left: Operand, operator: Token, precedence: Precedence, role: Role) {
        self.stacks.pending.push(Pending { left, spot: operator.spot, role, operator: operator.kind, precedence });
    }

    #[inline(always)]
    fn waiting(&self) -> &Pending {
        self.stacks.pending.last().expect("an expression has been begun")
    }

    #[inline(always)]
    fn take_waiting(&mut self) -> Pending {
        self.stacks.pending.pop().expect("an expression has been begun")
    }

    pub(super) fn item(&mut self) -> Parsed<Operand> {
        self.expression(Purpose::Item)
    }

    #[inline(always)]
    pub(super) fn expression(&mut self, purpose: Purpose) -> Parsed<Operand> {
        let exit = self.lane(Precedence::BRACKET);
        self.expression_after(exit, purpose)
    }

    #[inline]
    pub(super) fn expression_after(&mut self, exit: Exit, purpose: Purpose) -> Parsed<Operand> {
        if self.after_term(exit).is_some_and(|next| Precedence::of(next) == Precedence::CLOSER) {
            return Ok(self.leave_lane(exit).expect("it has a term"));
        }
        self.general_expression(exit, purpose)
    }

    #[inline(never)]
    fn general_expression(&mut self, exit: Exit, purpose: Purpose) -> Parsed<Operand> {
        self.wait(Operand::VOID, self.token, Precedence::BRACKET, Role::Whole(purpose));
        let operand = self.operand_after(exit)?;
        self.rest_of_expression(operand)
    }

    /// An expression that starts with a `name`, which has been passed.
    pub(super) fn expression_from(&mut self, name: Token, purpose: Purpose) -> Parsed<Operand> {
        self.wait(Operand::VOID, name, Precedence::BRACKET, Role::Whole(purpose));
        let operand = self.named(name)?;
        self.rest_of_expression(operand)
    }

    /// The rest of a statement in which the lane has stopped.
    #[inline(never)]
    pub(super) fn finish_assignment(&mut self, target: Operand, operator: Token, exit: Exit) -> Parsed {
        self.wait(Operand::VOID, operator, Precedence::BRACKET, Role::Whole(Purpose::Effect));
        self.wait(target, operator, Precedence::ASSIGNMENT, Role::Assignment);
        let operand = self.operand_after(exit)?;
        let operand = self.rest_of_expression(operand)?;
        self.discard(operand);
        self.expect(Kind::Semicolon)
    }

    fn rest_of_expression(&mut self, mut operand: Operand) -> Parsed<Operand> {
        loop {
            let next = Precedence::of(self.token.kind);
            if next == Precedence::POSTFIX {
                operand = self.postfix(operand)?;
                continue;
            }
            while self.waiting().precedence.binds_before(next) {
                let pending = self.take_waiting();
                operand = self.apply(pending, operand)?;
            }
            if next.is_arithmetic() {
                self.spot = self.token.spot;
                let left = self.rvalue(operand);
                self.wait(left, self.token, next, Role::Arithmetic);
            } else if next == Precedence::ASSIGNMENT {
                self.require_modifiable(&operand, (self.token.kind, self.token.spot))?;
                self.wait(operand, self.token, next, Role::Assignment);
            } else if let (Role::Whole(purpose), true) = (self.waiting().role, next <= Precedence::COMMA)
                && (next == Precedence::CLOSER || purpose == Purpose::Item)
            {
                self.take_waiting();
                return Ok(operand);
            } else {
                operand = self.other_operator(operand, next)?;
                continue;
            }
            self.step();
            operand = self.operand()?;
        }
    }

    /// The next primary expression, or as much more as the lane takes. What comes before that is left waiting.
    #[inline(never)]
    pub(super) fn operand(&mut self) -> Parsed<Operand> {
        let exit = self.lane(self.waiting().precedence);
        self.operand_after(exit)
    }

    #[inline]
    fn operand_after(&mut self, exit: Exit) -> Parsed<Operand> {
        self.leave_lane(exit).map_or_else(|| self.primary(), Ok)
    }

    #[inline(always)]
    fn apply(&mut self, pending: Pending, right: Operand) -> Parsed<Operand> {
        let operator = (pending.operator, pending.spot);
        match pending.role {
            Role::Arithmetic => self.binary(opcode(operator.0).expect("it computes"), operator, pending.left, right),
            Role::Assignment => self.assign(operator, pending.left, right),
            _ => self.apply_other(pending, right),
        }
    }

    #[inline(never)]
    fn apply_other(&mut self, Pending { left, spot, role, operator, .. }: Pending, right: Operand) -> Parsed<Operand> {
        self.spot = spot;
        match role {
            Role::Comma if matches!(right.form, Form::Jumps) => Ok(right),
            Role::Comma => Ok(self.rvalue(right)),
            Role::Logic(guard) => self.end_logic((operator, spot), guard, right),
            Role::Else(arm) => self.end_conditional(arm, left, right, spot),
            Role::Cast => self.cast(right, left.ty, spot),
            Role::Measure => self.measure_operand((operator, spot), right),
            _ => self.prefix((operator, spot), right),
        }
    }

    /// Takes the token after `operand`, which nothing binds more tightly, and gives the operand that is then current.
    #[inline(never)]
    fn other_operator(&mut self, operand: Operand, next: Precedence) -> Parsed<Operand> {
        let (token, Pending { left, spot, role, .. }) = (self.token, *self.waiting());
        match (token.kind, role) {
            (Kind::AndAnd | Kind::OrOr, _) => {
                let guard = self.guard(operand, token.kind == Kind::AndAnd, token.spot)?;
                self.wait(Operand::VOID, token, next, Role::Logic(guard));
            }
            (Kind::Question, _) => return self.begin_conditional(operand),
            (Kind::Comma, Role::Call(first, start)) => {
                let is_expected = matches!((left.form, operand.form), (Form::Builtin(Builtin::Expect), Form::Jumps));
                self.step();
                self.stacks.pending.last_mut().expect("it is a call").role = Role::Call(first, self.token.spot);
                if is_expected && self.at(Kind::Integer) && self.stacks.arguments.len() == first as usize {
                    return self.expected_jumps(operand, start);
                }
                self.add_argument(operand, start);
                return self.operand();
            }
            (Kind::Comma, _) => {
                self.discard(operand);
                self.wait(Operand::VOID, token, next, Role::Comma);
            }
            (Kind::Colon, Role::Then(guard)) => {
                let operator = Token { spot: self.take_waiting().spot, ..token };
                self.begin_else(guard, operand, operator);
            }
            (Kind::RightParen, Role::Group)
            | (Kind::RightBracket, Role::Subscript)
            | (Kind::RightParen, Role::Call(..)) => {
                self.take_waiting();
                self.step();
                return match role {
                    Role::Group => Ok(operand),
                    Role::Call(first, start) => {
                        self.add_argument(operand, start);
                        self.call(left, first as usize, spot)
                    }
                    _ => self.subscript(left, operand, spot),
                };
            }
            (_, Role::Then(_)) => return Err(self.lacks(Kind::Colon)),
            (_, Role::Subscript) => return Err(self.lacks(Kind::RightBracket)),
            _ => return Err(self.lacks(Kind::RightParen)),
        }
        self.step();
        self.operand()
    }

    /// Takes the number in `__builtin_expect(a || b, 1)`, and leaves the condition as jumps, for a branch to use.
    fn expected_jumps(&mut self, jumps: Operand, start: Spot) -> Parsed<Operand> {
        let hint = self.primary()?;
        if self.eat(Kind::RightParen) {
            self.take_waiting();
            return Ok(Operand::new(Form::Jumps, Ty::LONG));
        }
        self.add_argument(jumps, start);
        Ok(hint)
    }

    /// Whether anything may want the value of the operand that has just been completed.
    pub(super) fn is_used(&self) -> bool {
        let mut roles = self.stacks.pending.iter().rev().map(|pending| pending.role);
        match (roles.find(|role| !matches!(role, Role::Comma)), Precedence::of(self.token.kind)) {
            (Some(Role::Whole(Purpose::Item) | Role::Call(..)), _) => true,
            (Some(Role::Whole(Purpose::Effect)), Precedence::CLOSER) => false,
            (Some(Role::Whole(_) | Role::Group), Precedence::COMMA) => false,
            _ => true,
        }
    }

    /// The value of an item, unless it takes code to find it.
    pub(super) fn constant_item(&mut self) -> Parsed<(Operand, bool)> {
        let before = self.builder.function().insts.len();
        let operand = self.item()?;
        let operand = self.rvalue(operand);
        Ok((operand, self.builder.function().insts.len() == before))
    }

    /// An error calls it `what`.
    pub(super) fn integer_constant(&mut self, what: &str) -> Parsed<(i128, Ty)> {
        let spot = self.token.spot;
        match self.nested(Parser::constant_item)? {
            (Operand { form: Form::Constant(bits), ty, .. }, true) if ty.is_integer() => {
                Ok((ty.machine().number(bits), ty))
            }
            _ => Err(self.error(spot, format!("{what} must be an integer constant"))),
        }
    }
}
