//! `while`, `do` and `for`, and `break` and `continue`.

use super::attributes::Attributes;
use super::expression::Purpose;
use super::operand::Operand;
use super::statement::Open;
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, Spot};
use crate::front::c::scopes::Scope;
use crate::ir::{BlockId, BlockKind, FrameMark};

#[derive(Clone, Copy)]
pub struct Loop {
    start: BlockId,
    is_tested_last: bool,
    /// Where the tokens of its last clause start on their stack.
    step: u32,
    scope: Scope,
    frame: FrameMark,
}

impl Parser<'_> {
    pub(super) fn begin_loop(&mut self) -> Parsed {
        let (keyword, (scope, frame), step) = (self.token.kind, self.open_scope(), self.stacks.steps.len() as u32);
        let first_clause = if keyword == Kind::For { self.first_clause() } else { Ok(()) };
        let start = self.builder.new_block(if keyword == Kind::Do { BlockKind::LoopBody } else { BlockKind::LoopTest });
        self.builder.fall_into(start);
        self.builder.set_loop_depth(self.stacks.continues.len() + 1);
        self.expect_back_edge();
        let test = match keyword {
            Kind::Do => self.expect(Kind::Do).map(|()| None),
            Kind::While => self.head().map(Some).and_then(|test| self.enter_iteration(test)),
            _ => first_clause.and_then(|()| self.later_clauses()).or_else(|_| self.skip_clauses(step)),
        };
        self.stacks.open.push(Open::Loop(Loop { start, is_tested_last: keyword == Kind::Do, step, scope, frame }));
        self.stacks.breaks.push(*test.as_ref().unwrap_or(&None));
        self.stacks.continues.push(None);
        test.map(drop)
    }

    /// No value may live round a loop in the lowered form, and an expression may be waiting with some.
    pub(super) fn expect_back_edge(&mut self) {
        if self.stacks.pending.len() > self.function.inner_statements as usize || !self.stacks.levels.is_empty() {
            self.builder.leave_lowered();
        }
    }

    fn first_clause(&mut self) -> Parsed {
        self.step();
        self.expect(Kind::LeftParen)?;
        while self.eat(Kind::Extension) {}
        if self.at_declaration() {
            let (spot, specifiers) = (self.token.spot, self.specifiers(Attributes::default())?);
            if let Some(storage @ (Kind::Static | Kind::Extern | Kind::Typedef)) = specifiers.storage {
                return Err(self.error(spot, format!("a `for` cannot declare anything as `{}`", storage.spelling())));
            }
            return self.local_declarators(&specifiers, true);
        } else if !self.at(Kind::Semicolon) {
            self.effect()?;
        }
        self.expect(Kind::Semicolon)
    }

    fn effect(&mut self) -> Parsed {
        let (spot, operand) = (self.token.spot, self.expression(Purpose::Effect)?);
        self.discard(operand);
        self.mark_position(spot);
        Ok(())
    }

    /// Gives the block where the loop ends, if its test can fail.
    fn later_clauses(&mut self) -> Parsed<Option<BlockId>> {
        let (spot, has_test) = (self.token.spot, !self.at(Kind::Semicolon));
        let test = has_test.then(|| self.expression(Purpose::Value)).transpose()?;
        let end = self.enter_iteration(test.map(|test| (test, spot)))?;
        self.expect(Kind::Semicolon)?;
        self.skip_until(&[Kind::RightParen], |parser, token| parser.stacks.steps.push(token))?;
        self.stacks.steps.push(self.token);
        self.step();
        Ok(end)
    }

    #[cold]
    fn skip_clauses(&mut self, step: u32) -> Parsed<Option<BlockId>> {
        self.stacks.steps.truncate(step as usize);
        for _ in 0..2 {
            if self.skip_to_block().is_err() {
                self.eat(Kind::Semicolon);
            }
        }
        self.skip_to_block().map(|()| None)
    }

    fn enter_iteration(&mut self, test: Option<(Operand, Spot)>) -> Parsed<Option<BlockId>> {
        let truth = test.map_or(Ok(Operand::int(1)), |(test, spot)| self.checked_truth(test, spot))?;
        if truth.bits() == Some(1) {
            return Ok(None);
        }
        let (outcomes, end) = (self.branch(truth), self.builder.new_block(BlockKind::LoopEnd));
        self.builder.patch(outcomes.if_false, end);
        self.builder.start_at(outcomes.if_true, BlockKind::LoopBody);
        Ok(Some(end))
    }

    pub(super) fn end_loop(&mut self, open: Loop) -> Parsed {
        let mut end = self.stacks.breaks.pop().flatten();
        if let Some(next) = self.stacks.continues.pop().flatten() {
            self.expect_exit();
            self.builder.fall_into(next);
        }
        let has_step = self.stacks.steps.len() > open.step as usize;
        if !self.builder.has_block() && (open.is_tested_last || has_step) {
            self.builder.start_unreachable();
        }
        self.builder.release_temporaries();
        let outcome = if open.is_tested_last { self.last_test(open.start, &mut end) } else { self.last_clause(open) };
        self.builder.set_loop_depth(self.stacks.continues.len());
        self.close_scope(open.scope, open.frame);
        end.into_iter().for_each(|end| self.builder.fall_into(end));
        outcome
    }

    /// Says that the jump which made a block may have been taken back.
    pub(super) fn expect_exit(&mut self) {
        if self.function.has_dead_code {
            self.builder.expect_unreachable_blocks();
        }
    }

    fn last_clause(&mut self, Loop { start, step, .. }: Loop) -> Parsed {
        if self.stacks.steps.len() > step as usize + 1 {
            self.pp.queue.put_back(self.stacks.steps.drain(step as usize..).chain([self.token]));
            self.step();
            if self.effect().and_then(|()| self.expect(Kind::RightParen)).is_err() {
                self.pp.stop();
                return Err(super::Stop);
            }
        }
        self.stacks.steps.truncate(step as usize);
        self.builder.jump(start);
        self.expect_exit();
        Ok(())
    }

    fn last_test(&mut self, start: BlockId, end: &mut Option<BlockId>) -> Parsed {
        if !self.at(Kind::While) {
            return Err(self.lacks(Kind::While));
        }
        let (test, spot) = self.head()?;
        let truth = self.checked_truth(test, spot)?;
        match truth.bits() {
            Some(0) => {}
            Some(_) => _ = self.builder.jump(start),
            None => {
                let outcomes = self.branch(truth);
                let end = *end.get_or_insert_with(|| self.builder.new_block(BlockKind::LoopEnd));
                self.builder.patch(outcomes.if_true, start);
                self.builder.patch(outcomes.if_false, end);
            }
        }
        self.mark_position(spot);
        self.expect_exit();
        self.expect(Kind::Semicolon)
    }

    /// `break` or `continue`.
    pub(super) fn leave_iteration(&mut self) -> Parsed {
        let (token, is_break) = (self.token, self.at(Kind::Break));
        let targets = if is_break { &mut self.stacks.breaks } else { &mut self.stacks.continues };
        let Some(target) = targets.last_mut() else {
            return Err(self.error(
                token.spot,
                if is_break { "`break` must be within a loop or a switch" } else { "`continue` must be within a loop" },
            ));
        };
        if self.builder.has_block() {
            let target = *target.get_or_insert_with(|| {
                self.builder.new_block(if is_break { BlockKind::LoopEnd } else { BlockKind::LoopStep })
            });
            self.builder.jump(target);
        }
        self.step();
        Ok(())
    }
}
