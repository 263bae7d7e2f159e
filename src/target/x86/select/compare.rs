//! Comparisons, and the choices that follow them.

use super::operand::by_precision;
use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Op, Type, Value, by_opcode};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RAX, XMM15};

/// The immediate of `cmpsd` that tests for equality.
const IS_EQUAL: u8 = 0;

/// For each comparison, its conditions for unsigned and for signed integers.
static CONDITIONS: [[Condition; 2]; Op::ALL.len()] = by_opcode!(|op| match op {
    Op::Less => [Condition::BELOW, Condition::LESS],
    Op::LessEqual => [Condition::BELOW_EQUAL, Condition::LESS_EQUAL],
    Op::Greater => [Condition::ABOVE, Condition::GREATER],
    Op::GreaterEqual => [Condition::ABOVE_EQUAL, Condition::GREATER_EQUAL],
    Op::Equal => [Condition::EQUAL; 2],
    _ => {
        assert!(matches!(op, Op::NotEqual) || !op.is_comparison());
        [Condition::NOT_EQUAL; 2]
    }
});

/// What holds after `cmp` if a comparison of integers of type `ty` is true.
#[inline(always)]
pub fn condition_of(comparison: Op, ty: Type) -> Condition {
    CONDITIONS[comparison as usize][usize::from(ty.is_signed())]
}

/// A bool that the flags still show, as long as the code has this `end` and the block goes on.
#[derive(Clone, Copy)]
pub struct InFlags {
    value: Value,
    condition: Condition,
    end: usize,
}

impl<P: Allocator> Selector<'_, P> {
    pub(super) fn min_or_max(&mut self, inst: Inst, result: Location) {
        let op = if inst.op == Op::Min { Op::Less } else { Op::Greater };
        let condition = self.compare(inst.with_op(op));
        self.choose(condition, result, inst.left(), inst.right());
    }

    pub(super) fn select(&mut self, inst: Inst, result: Location) {
        let condition = self.test(inst.condition());
        self.choose(condition, result, inst.if_true(), inst.if_false());
        if P::IS_GLOBAL {
            self.in_flags = Some(InFlags { value: inst.condition(), condition, end: self.encoder().len });
        }
    }

    /// Picks one of two integers by the flags, and keeps those.
    fn choose(&mut self, mut condition: Condition, result: Location, mut if_true: Value, mut if_false: Value) {
        let ty = self.inst(if_true).ty;
        let work = self.work_register(ty, result);
        if self.location(if_true) == work
            || (self.location(if_true) == Location::LEAF && self.location(if_false) != work)
        {
            (condition, if_true, if_false) = (condition.inverted(), if_false, if_true);
        }
        self.load(work, if_false);
        let operand = self.rm(if_true);
        self.encoder().op_if(CMOV, condition, Width::of(ty), work, operand);
        self.copy(ty, result, work);
    }

    pub(super) fn comparison(&mut self, inst: Inst, result: Location) {
        let work = self.work_register(Type::Bool, result);
        // Clearing the register first takes that off the way from the operands to the result.
        let is_apart = |operand| ![work, Location::FOLDED].contains(&self.location(operand));
        let is_cleared = P::IS_GLOBAL && work != RAX && inst.operands().all(is_apart);
        if is_cleared {
            self.encoder().op(XOR, Width::NARROW, work, work);
        }
        let (condition, byte) = (self.compare(inst), if P::IS_GLOBAL { work } else { RAX });
        self.encoder().op_if(SET, condition, Width::byte_of(byte), RAX, byte);
        if !is_cleared {
            self.extend(Type::Bool, work, byte.into());
        }
        self.copy(Type::Bool, result, work);
    }

    /// Turns any byte but zero into 1. Loaded code is lent bools that no compiler wrote, and may index by one with no
    /// check.
    pub(super) fn make_bool(&mut self, register: Location) {
        self.compare_with(Width::NARROW, register.into(), 1);
        self.load_integer(register, Type::U32, 1);
        self.encoder().op_with(SBB_IMM8, Width::NARROW, register, register, 0, 1);
    }

    /// Sets the flags from a bool, and returns the condition that holds if it is true.
    #[inline(always)]
    pub(super) fn test(&mut self, condition: Value) -> Condition {
        if let Some(known) =
            self.in_flags.filter(|it| P::IS_GLOBAL && it.value == condition && it.end == self.assembler.encoder.len)
        {
            return known.condition;
        }
        if self.location(condition) == Location::FLAGS {
            return self.compare(self.inst(condition));
        }
        let operand = self.rm(condition);
        if P::IS_GLOBAL && self.location(condition) == Location::FOLDED {
            self.encoder().op_with(CMP_IMM_BYTE, Width::NARROW, RAX, operand, 0, 1);
            return Condition::NOT_EQUAL;
        }
        self.compare_with(Width::NARROW, operand, 0);
        Condition::NOT_EQUAL
    }

    /// Makes a comparison, and returns the condition that holds if it is true.
    #[inline(always)]
    pub(super) fn compare(&mut self, inst: Inst) -> Condition {
        let ty = self.inst(inst.left()).ty;
        if ty.is_float() {
            return self.compare_floats(inst, ty);
        }
        if P::IS_GLOBAL
            && self.location(inst.left()) == Location::FOLDED
            && let Some(condition) = self.try_compound_comparison(inst)
        {
            return condition;
        }
        self.compare_integers(condition_of(inst.op, ty), Width::of(ty), inst.left(), inst.right())
    }

    #[inline(never)]
    pub(super) fn compare_integers(
        &mut self,
        mut condition: Condition,
        width: Width,
        mut left: Value,
        mut right: Value,
    ) -> Condition {
        let first = self.location(left);
        if first == Location::LEAF || (first == Location::FOLDED && self.location(right) != Location::LEAF) {
            (condition, left, right) = (condition.swapped(), right, left);
        }
        self.compare_in_order(width, left, right);
        condition
    }

    #[inline(always)]
    pub(super) fn compare_in_order(&mut self, width: Width, left: Value, right: Value) {
        if let Some(immediate) = self.immediate(right) {
            let left = self.rm(left);
            self.compare_with(width, left, immediate);
        } else {
            let right = self.rm(right);
            let left = self.in_register(left, RAX);
            self.encoder().op(CMP, width, left, right);
        }
    }

    #[inline(always)]
    pub(super) fn compare_with(&mut self, width: Width, left: Rm, immediate: i32) {
        match left {
            Rm::Place(register) if immediate == 0 && register.is_register() => {
                self.encoder().op(TEST, width, register, register)
            }
            _ => self.encoder().op_immediate(CMP_IMM, width, RAX, left, immediate),
        }
    }

    /// Only "above" and "above or equal" are false for a NaN, so the other orderings exchange their operands.
    #[inline(never)]
    pub(super) fn compare_floats(&mut self, inst: Inst, ty: Type) -> Condition {
        let (mut left, mut right) = (inst.left(), inst.right());
        if matches!(inst.op, Op::Equal | Op::NotEqual) {
            let left = self.input_for(XMM15, left);
            let right = self.rm(right);
            self.sse(Instruction::new(by_precision(ty, CMPSS, CMPSD), XMM15).extra(left).immediate(IS_EQUAL), right);
            self.sse(Instruction::new(MOVD_FROM_XMM, XMM15), RAX);
            self.encoder().op(TEST, Width::NARROW, RAX, RAX);
            return if inst.op == Op::Equal { Condition::NOT_EQUAL } else { Condition::EQUAL };
        }
        if matches!(inst.op, Op::Less | Op::LessEqual) {
            (left, right) = (right, left);
        }
        let left = self.in_register(left, XMM15);
        let right = self.rm(right);
        self.sse(Instruction::new(by_precision(ty, UCOMISS, UCOMISD), left), right);
        if matches!(inst.op, Op::Less | Op::Greater) { Condition::ABOVE } else { Condition::ABOVE_EQUAL }
    }
}
