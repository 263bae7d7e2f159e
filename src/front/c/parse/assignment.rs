//! Assignments, `++` and `--`.

use super::operand::{Form, Operand};
use super::{Parsed, Parser, Stop};
use crate::front::c::lex::{Kind, Spot};
use crate::front::c::operators::opcode;
use crate::front::c::types::Ty;
use crate::ir::{Inst, Op, Type, Value, VariableId};

/// How many of the operands that wait are searched for a load of a variable that is about to be stored.
const MOST_SEARCHED: usize = 32;

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn require_modifiable(&mut self, target: &Operand, operator: (Kind, Spot)) -> Parsed {
        if target.is_lvalue && target.ty.is_simple() {
            Ok(())
        } else {
            self.require_modifiable_otherwise(*target, operator)
        }
    }

    #[inline(never)]
    fn require_modifiable_otherwise(&mut self, target: Operand, (kind, spot): (Kind, Spot)) -> Parsed {
        let (ty, record) = (target.ty, self.types.record(target.ty));
        let what = if !target.is_lvalue {
            "a value that is no lvalue".into()
        } else if self.types.element(ty).is_some() {
            "an array".into()
        } else if self.types.function_type(ty).is_some() {
            "a function".into()
        } else if !self.types[ty].is_complete {
            format!("what has the incomplete type {}", self.spell(ty))
        } else if ty.has(Ty::CONST) || record.is_some_and(|record| record.inner_qualifiers & Ty::CONST != 0) {
            let name = self.name_of(&target).map_or("what is".into(), |name| format!("{}, which is", self.quote(name)));
            format!("{name} `const`{}", if ty.has(Ty::CONST) { "" } else { " in part" })
        } else {
            return Ok(());
        };
        Err(self.unchangeable(kind, spot, &what))
    }

    #[cold]
    fn unchangeable(&mut self, kind: Kind, spot: Spot, what: &str) -> Stop {
        self.error(spot, format!("`{}` cannot change {what}", kind.spelling()))
    }

    /// `target` is modifiable. The result may be `void` if it is not used.
    #[inline(always)]
    pub(super) fn assign(&mut self, operator: (Kind, Spot), target: Operand, mut right: Operand) -> Parsed<Operand> {
        if let Some(op) = opcode(operator.0) {
            right = self.updated(op, operator, target, right)?;
        }
        let right = self.assigned(right, target.ty, operator.1, "the assigned value")?;
        if let Form::Variable(variable, declaration) = target.form {
            let value = self.value(right);
            self.store_named(value, variable, declaration);
            return Ok(Operand::held(variable, right.ty));
        }
        Ok(self.assign_to_memory(target, right))
    }

    /// The right side of a compound assignment, with the operator applied.
    #[inline(never)]
    fn updated(&mut self, op: Op, operator: (Kind, Spot), target: Operand, right: Operand) -> Parsed<Operand> {
        self.spot = operator.1;
        if target.values()[0].is_some() {
            self.builder.share();
        }
        let (right, old) = (self.rvalue(right), self.rvalue(target));
        self.binary(op, operator, old, right)
    }

    #[inline(never)]
    fn assign_to_memory(&mut self, target: Operand, mut right: Operand) -> Operand {
        if !self.is_used() {
            self.put(target, right);
            return Operand::VOID;
        }
        if !matches!(right.form, Form::Memory(_) | Form::Constant(_)) {
            right = Operand::value(self.value(right), right.ty);
        }
        self.builder.share();
        self.put(target, right);
        match (target.form, right.form) {
            (Form::Bits(_, width, _), _) => self.cut_to_bits(right, width, target.ty),
            (_, Form::Memory(_)) => Operand::new(target.form, right.ty),
            _ => right,
        }
    }

    /// Stores an rvalue that has the plain type of `target`.
    pub(super) fn put(&mut self, target: Operand, right: Operand) {
        match (target.form, right.form) {
            (Form::Memory(to), Form::Memory(from)) => self.copy(to, from, right.ty),
            (Form::Bits(first, width, place), _) => self.store_bits(place, first, width, right),
            (form, _) => {
                let value = self.value(right);
                match form {
                    Form::Variable(variable, declaration) => self.store_named(value, variable, declaration),
                    Form::Memory(place) => self.store(place, value),
                    Form::Element(base, index) => {
                        _ = self.builder.add(Inst::ternary(Op::StoreElement, Type::Void, base, index, value))
                    }
                    _ => unreachable!("only an lvalue is assigned"),
                }
            }
        }
    }

    #[inline(always)]
    fn store_named(&mut self, value: Value, variable: VariableId, declaration: u32) {
        if self.function.region.is_some() {
            self.note_store_in_region(declaration);
        }
        if self.stacks.pending.len() > 1 {
            self.guard_waiting_loads(variable);
        }
        self.builder.store(value, variable);
    }

    /// In the lowered form, no variable is stored while a load of it is still to be used. C leaves that undefined, but
    /// the IR must be sound all the same.
    #[inline(never)]
    fn guard_waiting_loads(&mut self, variable: VariableId) {
        let (pending, arguments, function) = (&self.stacks.pending, &self.stacks.arguments, self.builder.function());
        let is_load = |value| function.insts[value] == Inst::read(Op::Load, function.ty(value), variable);
        let mut values = pending.iter().map(|it| &it.left).chain(arguments).flat_map(Operand::values).flatten();
        if pending.len() + arguments.len() > MOST_SEARCHED || values.any(is_load) {
            self.builder.leave_lowered();
        }
    }

    /// `++` or `--`. If it `gives_old`, that is its result.
    pub(super) fn increment(&mut self, operator: (Kind, Spot), target: Operand, gives_old: bool) -> Parsed<Operand> {
        self.require_modifiable(&target, operator)?;
        if !self.types.is_scalar(target.ty) {
            return Err(self.unchangeable(operator.0, operator.1, &self.spell(target.ty)));
        } else if !(gives_old && self.is_used()) {
            return self.assign(operator, target, Operand::int(1));
        }
        let (old, op) = (self.rvalue(target), opcode(operator.0).expect("it adds or subtracts"));
        let kept = if let Form::Variable(..) = old.form {
            self.hold(old)
        } else {
            self.builder.share();
            old
        };
        let new = self.binary(op, operator, old, Operand::int(1))?;
        let new = self.convert(new, self.types.plain(target.ty));
        self.put(target, new);
        Ok(kept)
    }

    /// Copies a scalar rvalue to a temporary.
    pub(super) fn hold(&mut self, operand: Operand) -> Operand {
        let (value, temporary) = (self.value(operand), self.builder.temporary(operand.ty.machine()));
        self.builder.store(value, temporary);
        Operand::held(temporary, operand.ty)
    }

    /// Gives what has been [held](Parser::hold) another value.
    pub(super) fn set(&mut self, held: Operand, operand: Operand) {
        let (Form::Variable(temporary, _), value) = (held.form, self.value(operand)) else {
            unreachable!("it is held")
        };
        self.builder.store(value, temporary);
    }

    /// An rvalue that may be used any number of times.
    pub(super) fn reusable(&mut self, operand: Operand) -> Operand {
        if operand.values()[0].is_some() {
            self.builder.share();
        }
        operand
    }
}
