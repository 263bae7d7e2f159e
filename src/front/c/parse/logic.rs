//! Conditions, and the operators that evaluate only some of their operands.

use super::expression::Role;
use super::operand::{Base, Form, Operand, Place};
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, Spot, Token};
use crate::front::c::operators::Precedence;
use crate::front::c::types::Ty;
use crate::ir::{BlockId, BlockKind, Exits, Outcomes, Type};

/// What governs the code that follows a condition.
#[derive(Clone, Copy)]
pub enum Guard {
    /// It always runs.
    Open,
    /// It is dead code.
    Shut,
    /// The exits go round it.
    Branched(Exits),
}

/// How far the first arm of a `?:` has got.
#[derive(Clone, Copy)]
pub enum Arm {
    Chosen,
    Dropped,
    /// It has left its value in a variable, and jumped to this block. It may have been a null pointer constant.
    Jumped(BlockId, bool),
}

impl Parser<'_> {
    /// Of a truth.
    pub(super) fn opposite(truth: Operand) -> Operand {
        match truth.form {
            Form::Test(test, is_opposite) => Operand::new(Form::Test(test, !is_opposite), Ty::INT),
            _ => Operand::int((truth.bits() == Some(0)).into()),
        }
    }

    /// Whether any operand is not zero: a constant, a test or jumps.
    #[inline]
    pub(super) fn checked_truth(&mut self, operand: Operand, spot: Spot) -> Parsed<Operand> {
        if matches!(operand.form, Form::Test(..) | Form::Jumps) {
            return Ok(Operand { ty: Ty::INT, ..operand });
        }
        self.spot = spot;
        let operand = self.rvalue(operand);
        if !self.types.is_scalar(operand.ty) {
            return Err(
                self.error(spot, format!("a condition must be a number or a pointer, not {}", self.spell(operand.ty)))
            );
        }
        self.require_support(operand.ty);
        Ok(self.truth(operand))
    }

    pub(super) fn not(&mut self, operand: Operand, spot: Spot) -> Parsed<Operand> {
        let truth = self.checked_truth(operand, spot)?;
        let Some(Outcomes { if_true, if_false }) = &mut self.outcomes else { return Ok(Parser::opposite(truth)) };
        std::mem::swap(if_true, if_false);
        Ok(truth)
    }

    /// Ends the block by a truth.
    #[inline]
    pub(super) fn branch(&mut self, truth: Operand) -> Outcomes {
        match truth.form {
            Form::Test(test, false) => self.builder.branch(test),
            Form::Test(test, true) => self.builder.branch(test).swapped(),
            Form::Constant(bits) => {
                let test = self.builder.constant(Type::Bool, bits);
                self.builder.branch(test)
            }
            _ => self.outcomes.take().expect("jumps have outcomes"),
        }
    }

    /// Begins the code that runs if the truth of `condition` is as `wanted`.
    #[inline]
    pub(super) fn guard(&mut self, condition: Operand, wanted: bool, spot: Spot) -> Parsed<Guard> {
        let truth = self.checked_truth(condition, spot)?;
        Ok(match truth.bits() {
            Some(bits) if (bits != 0) == wanted => Guard::Open,
            Some(_) => {
                self.begin_dead();
                Guard::Shut
            }
            None => {
                let outcomes = self.branch(truth);
                let Outcomes { if_true, if_false } = if wanted { outcomes } else { outcomes.swapped() };
                self.builder.start_at(if_true, BlockKind::IfThen);
                Guard::Branched(if_false)
            }
        })
    }

    pub(super) fn end_logic(&mut self, (kind, spot): (Kind, Spot), guard: Guard, right: Operand) -> Parsed<Operand> {
        let truth = self.checked_truth(right, spot)?;
        let exits = match guard {
            Guard::Open => return Ok(truth),
            Guard::Shut => {
                self.end_unevaluated(truth);
                return Ok(Operand::int((kind == Kind::OrOr).into()));
            }
            Guard::Branched(exits) => exits,
        };
        let mut outcomes = self.branch(truth);
        let decided = if kind == Kind::OrOr { &mut outcomes.if_true } else { &mut outcomes.if_false };
        *decided = self.builder.join(exits, *decided);
        self.outcomes = Some(outcomes);
        Ok(Operand::new(Form::Jumps, Ty::INT))
    }

    /// Ends the dead code that has given `operand`.
    pub(super) fn end_unevaluated(&mut self, operand: Operand) {
        self.discard(operand);
        self.end_dead();
    }

    /// An item that is not evaluated. Only its type and any constant value are of use.
    pub(super) fn unevaluated_item(&mut self) -> Parsed<Operand> {
        self.begin_dead();
        let operand = self.nested(Parser::item)?;
        self.end_unevaluated(operand);
        Ok(operand)
    }

    /// Takes the `?`, and gives the next operand.
    pub(super) fn begin_conditional(&mut self, mut condition: Operand) -> Parsed<Operand> {
        let question = self.advance();
        let is_its_own_arm = self.eat(Kind::Colon);
        if is_its_own_arm {
            condition = self.rvalue(condition);
            condition = self.reusable(condition);
        }
        let guard = self.guard(condition, true, question.spot)?;
        match is_its_own_arm {
            true => self.begin_else(guard, condition, question),
            false => self.wait(Operand::VOID, question, Precedence::BRACKET, Role::Then(guard)),
        }
        self.operand()
    }

    /// The type of the result is not known yet, so the first arm keeps its own.
    pub(super) fn begin_else(&mut self, guard: Guard, first: Operand, operator: Token) {
        self.spot = operator.spot;
        let mut first = self.rvalue(first);
        let arm = match guard {
            Guard::Open => {
                self.begin_dead();
                Arm::Chosen
            }
            Guard::Shut => {
                self.end_unevaluated(first);
                first.form = first.bits().map_or(Form::Void, Form::Constant);
                Arm::Dropped
            }
            Guard::Branched(exits) => {
                let is_null = self.is_null(&first);
                if first.ty != Ty::VOID {
                    let carrier = self.carrier(first);
                    first.form = self.hold(carrier).form;
                }
                let next = self.builder.new_block(BlockKind::IfEnd);
                self.builder.jump(next);
                self.builder.start_at(exits, BlockKind::IfElse);
                Arm::Jumped(next, is_null)
            }
        };
        self.wait(first, operator, Precedence::CONDITIONAL, Role::Else(arm));
    }

    /// A scalar itself, or the address of a record.
    fn carrier(&mut self, operand: Operand) -> Operand {
        if let Form::Memory(place) = operand.form { Parser::pointer_to(place, Ty::VOID_POINTER) } else { operand }
    }

    pub(super) fn end_conditional(&mut self, arm: Arm, first: Operand, second: Operand, spot: Spot) -> Parsed<Operand> {
        let second = self.rvalue(second);
        let written = if let Arm::Jumped(_, true) = arm { Operand::constant(0, first.ty) } else { first };
        let Some(ty) = self.type_of_arms(&written, &second) else {
            let (first, second) = (self.spell(first.ty), self.spell(second.ty));
            return Err(self.error(spot, format!("`?:` cannot choose between {first} and {second}")));
        };
        let chosen = match arm {
            Arm::Chosen => {
                self.end_unevaluated(second);
                first
            }
            Arm::Dropped => second,
            Arm::Jumped(next, _) if ty == Ty::VOID => {
                self.discard(second);
                self.builder.fall_into(next);
                return Ok(Operand::VOID);
            }
            Arm::Jumped(next, _) if self.types.record(ty).is_some() => {
                let (first, second) = (Operand { ty: Ty::VOID_POINTER, ..first }, self.carrier(second));
                let address = self.merge(first, next, second, Ty::VOID_POINTER);
                return Ok(Operand::new(Form::Memory(Place::at(Base::Value(self.value(address)))), ty));
            }
            Arm::Jumped(next, _) => return Ok(self.merge(first, next, second, ty)),
        };
        self.cast(chosen, ty, spot)
    }

    /// Joins two scalars as a `ty`. The `first` is at hand in the block `next`.
    fn merge(&mut self, first: Operand, next: BlockId, second: Operand, ty: Ty) -> Operand {
        let second = self.convert(second, ty);
        if let Form::Variable(variable, _) = first.form
            && first.ty.machine() == ty.machine()
        {
            let value = self.value(second);
            self.builder.store(value, variable);
            self.builder.fall_into(next);
            return Operand::held(variable, ty);
        }
        let (result, end) = (self.hold(second), self.builder.new_block(BlockKind::IfEnd));
        self.builder.jump(end);
        self.builder.start(next);
        let first = self.convert(first, ty);
        self.set(result, first);
        self.builder.fall_into(end);
        result
    }

    fn type_of_arms(&mut self, first: &Operand, second: &Operand) -> Option<Ty> {
        Some(match (self.types.target(first.ty), self.types.target(second.ty)) {
            _ if first.ty.is_arithmetic() && second.ty.is_arithmetic() => first.ty.common(second.ty),
            _ if first.ty == second.ty => first.ty,
            _ if first.ty == Ty::VOID || second.ty == Ty::VOID => Ty::VOID,
            (Some(_), _) if self.is_null(second) => first.ty,
            (_, Some(_)) if self.is_null(first) => second.ty,
            (Some(one), Some(other)) => {
                let is_same = self.types.are_compatible_unqualified(one, other);
                let target = if is_same { self.types.composite(one, other) } else { Ty::VOID };
                self.types.pointer(target.with(one.qualifiers() | other.qualifiers()))
            }
            _ => return None,
        })
    }
}
