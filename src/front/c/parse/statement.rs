//! The loop over statements. One that holds another waits on a stack until that is complete.

use super::attributes::Attributes;
use super::expression::Purpose;
use super::logic::Guard;
use super::loops::Loop;
use super::operand::{Form, Operand};
use super::{Parsed, Parser, Stop};
use crate::front::c::lex::{Kind, NONE, Spot, Token};
use crate::front::c::operators::Precedence;
use crate::front::c::scopes::{Denotes, Scope};
use crate::front::c::types::Ty;
use crate::ir::{BlockId, BlockKind, FrameMark};

/// A statement that has been begun.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Open {
    Block(Scope, FrameMark),
    /// A function's block, or that of a statement expression. Its `}` ends the loop.
    Outermost,
    Then(Guard, Scope),
    /// With the block where the arms meet, if the first leads anywhere.
    Else(Option<BlockId>, Scope),
    DeadElse(Scope),
    Loop(Loop),
    Switch(Scope),
}

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn mark_position(&mut self, spot: Spot) {
        if self.function.with_positions {
            self.builder.set_position(spot.site);
        }
    }

    /// Goes up to the `}` of the outermost block, or the end of a region. After an error it goes on with the next statement.
    pub(super) fn body_statements(&mut self) {
        while self.statements().is_err() {
            let is_within_expression = self.function.inner_statements > 0;
            self.function.has_failed = true;
            self.skip_rest();
            if is_within_expression || self.at(Kind::End) {
                return self.pp.stop();
            } else if !self.at(Kind::LeftBrace) {
                self.eat(Kind::Semicolon);
                while self.end_statement().is_err() {}
            }
        }
    }

    /// Gives the value of the last one, within a statement expression.
    fn statements(&mut self) -> Parsed<Operand> {
        let mut is_labelled = false;
        loop {
            let (kind, spot) = (self.token.kind, self.token.spot);
            let outcome = match kind {
                Kind::RightBrace | Kind::End if let Some(Open::Outermost) = self.stacks.open.last() => {
                    return Ok(Operand::VOID);
                }
                Kind::RightBrace => {
                    let Some(&Open::Block(scope, frame)) = self.stacks.open.last() else {
                        return Err(self.unexpected("a statement"));
                    };
                    self.stacks.open.pop();
                    self.close_scope(scope, frame);
                    self.step();
                    self.end_statement()?;
                    continue;
                }
                Kind::LeftBrace => {
                    let (scope, frame) = self.open_scope();
                    self.stacks.open.push(Open::Block(scope, frame));
                    self.step();
                    continue;
                }
                Kind::Case | Kind::Default => self.case_label().map(|()| Outcome::Labelled)?,
                Kind::Name if self.peek() == Kind::Assign && self.function.inner_statements == 0 => {
                    self.begin_statement();
                    match self.assignments(self.is_in_block() && !self.function.with_positions)? {
                        true => Outcome::Complete,
                        false => self.expression_statement(None)?,
                    }
                }
                // A `*` may follow a type.
                Kind::Name if Precedence::of(self.peek()).is_arithmetic() && self.peek() != Kind::Star => {
                    self.begin_statement();
                    self.expression_statement(None)?
                }
                Kind::Name => self.named_statement(is_labelled)?,
                Kind::Int | Kind::Double | Kind::Float if self.is_in_block() => {
                    self.begin_statement();
                    self.plain_declaration()
                        .unwrap_or_else(|| self.local_declaration(Attributes::default()))
                        .map(|()| Outcome::Complete)?
                }
                Kind::If => {
                    self.begin_statement();
                    self.begin_if().map(|()| Outcome::Begun)?
                }
                Kind::Return => {
                    self.begin_statement();
                    self.return_statement()?;
                    self.expect(Kind::Semicolon).map(|()| Outcome::Complete)?
                }
                _ => self.other_statement(is_labelled)?,
            };
            self.mark_position(spot);
            is_labelled = outcome == Outcome::Labelled;
            match outcome {
                Outcome::Begun | Outcome::Labelled => {}
                Outcome::Complete => self.end_statement()?,
                Outcome::Last => return Ok(self.last_value),
            }
        }
    }

    /// Whether the current statement is directly in a block.
    #[inline(always)]
    fn is_in_block(&self) -> bool {
        matches!(self.stacks.open.last(), Some(Open::Block(..) | Open::Outermost))
    }

    #[inline(always)]
    fn begin_statement(&mut self) {
        self.builder.release_temporaries();
        self.builder.release_temporary_arrays();
        if !self.builder.has_block() {
            self.builder.start_unreachable();
        }
    }

    /// A label, an expression or a declaration.
    #[inline(never)]
    fn named_statement(&mut self, is_labelled: bool) -> Parsed<Outcome> {
        let name = self.advance();
        if self.at(Kind::Colon) {
            return self.label(name).map(|()| Outcome::Labelled);
        } else if self.is_plain_start(name) {
            self.begin_statement();
            return self.expression_statement(Some(name));
        } else if self.lookup(name.symbol()) == NONE {
            return Err(self.unknown_type(name.symbol(), name.spot));
        }
        self.replay([name].into_iter());
        self.other_statement(is_labelled)
    }

    /// Whether a statement that has begun with `name` is an expression.
    #[inline(always)]
    fn is_plain_start(&mut self, name: Token) -> bool {
        !(self.token.kind.is_word() || matches!(self.token.kind, Kind::Star | Kind::LeftParen | Kind::Semicolon))
            || (!self.token.kind.is_word() && self.typedef_named(name.symbol()).is_none())
    }

    #[inline(always)]
    pub(super) fn open_scope(&mut self) -> (Scope, FrameMark) {
        (self.scopes.open(), self.builder.frame_mark())
    }

    #[inline(always)]
    pub(super) fn close_scope(&mut self, scope: Scope, frame: FrameMark) {
        self.scopes.close(scope, self.pp.names);
        self.builder.restore_frame(frame);
    }

    #[inline(always)]
    fn statement_operand(&mut self, first: Option<Token>, purpose: Purpose) -> Parsed<Operand> {
        match first {
            Some(name) => self.expression_from(name, purpose),
            None => self.expression(purpose),
        }
    }

    #[inline(never)]
    fn expression_statement(&mut self, first: Option<Token>) -> Parsed<Outcome> {
        if self.function.inner_statements > 0 {
            return self.inner_expression_statement(first);
        }
        let operand = self.statement_operand(first, Purpose::Effect)?;
        self.discard(operand);
        self.expect(Kind::Semicolon)?;
        Ok(Outcome::Complete)
    }

    #[inline(never)]
    fn inner_expression_statement(&mut self, first: Option<Token>) -> Parsed<Outcome> {
        let operand = self.statement_operand(first, Purpose::Value)?;
        self.expect(Kind::Semicolon)?;
        if self.at(Kind::RightBrace) && matches!(self.stacks.open.last(), Some(Open::Outermost)) {
            self.last_value = self.rvalue(operand);
            return Ok(Outcome::Last);
        }
        self.discard(operand);
        Ok(Outcome::Complete)
    }

    #[inline(never)]
    fn other_statement(&mut self, is_labelled: bool) -> Parsed<Outcome> {
        if !self.at(Kind::Break) && !self.at(Kind::Semicolon) {
            self.begin_statement();
        }
        let mut attributes = Attributes::default();
        while self.eat(Kind::Extension) {}
        self.attributes(&mut attributes)?;
        let kind = self.token.kind;
        match kind {
            Kind::If => return self.begin_if().map(|()| Outcome::Begun),
            Kind::While | Kind::Do | Kind::For => return self.begin_loop().map(|()| Outcome::Begun),
            Kind::Switch => return self.begin_switch().map(|()| Outcome::Begun),
            Kind::Return => self.return_statement()?,
            Kind::Break | Kind::Continue => self.leave_iteration()?,
            Kind::Goto => self.goto()?,
            Kind::Asm => self.assembly()?,
            Kind::LocalLabel => self.local_labels()?,
            Kind::StaticAssert => return self.static_assertion().map(|()| Outcome::Complete),
            Kind::Semicolon => {}
            Kind::End => return Err(self.lacks(Kind::RightBrace)),
            // Its `if` has had an error.
            Kind::Else if !self.pp.problems.is_empty() => return self.expect(Kind::Else).map(|()| Outcome::Begun),
            _ if !self.at_declaration() => return self.expression_statement(None),
            _ if !is_labelled && !self.is_in_block() => {
                let help = Some("put it in braces".into());
                return Err(self.error_with_help(self.token.spot, "expected a statement, found a declaration", help));
            }
            _ => return self.local_declaration(attributes).map(|()| Outcome::Complete),
        }
        self.expect(Kind::Semicolon)?;
        Ok(Outcome::Complete)
    }

    #[inline(always)]
    fn if_head(&mut self) -> Parsed<Guard> {
        if self.peek() != Kind::LeftParen {
            return self.head().and_then(|(condition, spot)| self.guard(condition, true, spot));
        }
        let spot = self.token.spot;
        let condition = match self.whole_value(2, Ty::BOOL, Kind::RightParen) {
            Ok(test) => {
                self.step();
                let outcomes = self.builder.branch(test);
                self.builder.start_at(outcomes.if_true, BlockKind::IfThen);
                return Ok(Guard::Branched(outcomes.if_false));
            }
            Err(exit) => self.expression_after(exit, Purpose::Value),
        };
        let condition = self.end_head(condition)?;
        self.guard(condition, true, spot)
    }

    /// The expression in brackets after a keyword, with its place. After an error, the block that follows still belongs
    /// to the keyword.
    #[inline]
    pub(super) fn head(&mut self) -> Parsed<(Operand, Spot)> {
        self.step();
        let is_open = self.expect(Kind::LeftParen);
        let (spot, operand) = (self.token.spot, is_open.and_then(|()| self.expression(Purpose::Value)));
        Ok((self.end_head(operand)?, spot))
    }

    #[inline]
    fn end_head(&mut self, operand: Parsed<Operand>) -> Parsed<Operand> {
        let operand = operand.and_then(|operand| self.expect(Kind::RightParen).map(|()| operand));
        operand.or_else(|Stop| self.skip_to_block().map(|()| Operand::int(1)))
    }

    #[cold]
    pub(super) fn skip_to_block(&mut self) -> Parsed {
        self.function.has_failed = true;
        if self.function.inner_statements > 0 {
            return Err(Stop);
        }
        self.skip_rest();
        if !self.builder.has_block() {
            self.builder.start_unreachable();
        }
        if self.at(Kind::LeftBrace) { Ok(()) } else { Err(Stop) }
    }

    #[inline(always)]
    fn begin_if(&mut self) -> Parsed {
        let scope = self.scopes.open();
        let guard = self.if_head();
        self.stacks.open.push(Open::Then(*guard.as_ref().unwrap_or(&Guard::Open), scope));
        guard.map(drop)
    }

    /// Ends each statement that the one which has just ended completes.
    #[inline(always)]
    fn end_statement(&mut self) -> Parsed {
        if self.is_in_block() { Ok(()) } else { self.end_outer_statements() }
    }

    #[inline(never)]
    fn end_outer_statements(&mut self) -> Parsed {
        while let Some(open) = self.stacks.open.pop_if(|open| !matches!(open, Open::Block(..) | Open::Outermost)) {
            match open {
                Open::Then(guard, scope) if self.eat(Kind::Else) => {
                    let open = self.begin_else_arm(guard, scope);
                    self.stacks.open.push(open);
                    break;
                }
                Open::Then(Guard::Shut, _) | Open::DeadElse(_) => self.end_dead(),
                Open::Then(Guard::Branched(exits), _) => {
                    let end = self.builder.new_block(BlockKind::IfEnd);
                    self.builder.patch(exits, end);
                    self.builder.fall_into(end);
                }
                Open::Else(Some(end), _) => self.builder.fall_into(end),
                Open::Loop(open) => self.end_loop(open)?,
                Open::Switch(_) => self.end_switch(),
                _ => {}
            }
            if let Open::Then(_, scope) | Open::Else(_, scope) | Open::DeadElse(scope) | Open::Switch(scope) = open {
                self.scopes.close(scope, self.pp.names);
            }
        }
        Ok(())
    }

    fn begin_else_arm(&mut self, guard: Guard, scope: Scope) -> Open {
        let round = match guard {
            Guard::Open => {
                self.begin_dead();
                return Open::DeadElse(scope);
            }
            Guard::Shut if let Some(round) = self.take_back() => round,
            Guard::Shut => return Open::Else(None, scope),
            Guard::Branched(exits) => {
                let second = self.builder.new_block(BlockKind::IfElse);
                self.builder.patch(exits, second);
                second
            }
        };
        let end = self.builder.has_block().then(|| self.builder.new_block(BlockKind::IfEnd));
        end.into_iter().for_each(|end| _ = self.builder.jump(end));
        self.builder.start(round);
        Open::Else(end, scope)
    }

    /// What follows the `(`.
    pub(super) fn statement_expression(&mut self) -> Parsed<Operand> {
        if !self.is_in_function() {
            return Err(self.error(self.token.spot, "a statement expression must be within a function"));
        }
        // A jump may leave what waits for it with no use.
        self.builder.share();
        let (scope, frame, was_in_static) =
            (self.scopes.open(), self.builder.enter_inner_statements(), std::mem::take(&mut self.is_in_static));
        let marker = self.pp.names.intern(b"");
        self.scopes.bind(self.pp.names, marker, Ty::VOID, Denotes::InnerStatements);
        self.stacks.open.push(Open::Outermost);
        self.function.inner_statements += 1;
        self.step();
        let mut value = self.statements()?;
        self.expect(Kind::RightBrace)?;
        self.expect(Kind::RightParen)?;
        (self.function.inner_statements, self.is_in_static) = (self.function.inner_statements - 1, was_in_static);
        self.stacks.open.pop();
        self.scopes.close(scope, self.pp.names);
        self.builder.leave_inner_statements(frame);
        if !self.builder.has_block() {
            self.builder.start_unreachable();
        }
        // A later statement expression may assign to the variable.
        if let Form::Variable(..) = value.form {
            value = self.hold(value);
        }
        Ok(value)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Labelled,
    /// Another statement is to be part of it.
    Begun,
    Complete,
    /// It ends a statement expression, and has left its value with the parser.
    Last,
}
