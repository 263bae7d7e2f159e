//! A second, faster selection of the four kinds of step that are most of a lowered function.
//!
//! **It restates part of general selection, on purpose.** General selection places a result, and then branches on
//! where each operand is. This does both jobs at once, by looking operands up for the templates.
//!
//! | Step | When | It restates |
//! |---|---|---|
//! | `Add`, `Sub`, `Mul`, `And`, `Or`, `Xor` | On integers of 32 or 64 bits | `arithmetic` |
//! | `Store` | Of a value of the integer class, but no 64-bit constant or address | `assign` |
//! | A comparison | Of integers or bools, for the branch right after it | `compare_integers` |
//! | `Return` | Of an integer or bool of up to 32 bits | `assign` |
//!
//! Every operand must be in a register, a variable or a 32-bit immediate. Each `try_` method says whether it did the
//! job, and changes nothing if not. So general selection must cope with all of these steps too, though its code for
//! them may differ, and a new opcode or type needs nothing here.

use std::hint::select_unpredictable;

use super::compare::condition_of;
use super::selector::Selector;
use crate::ir::{Inst, Op, Type, Value, index};
use crate::target::x86::encode::templates::Operation;
use crate::target::x86::location::RAX;
use crate::target::x86::quick::{Mark, Temporaries};
use crate::target::x86::registers::RegisterClass::Integer;

/// Whether the 32-bit integer templates can move and compare `ty`.
#[inline(always)]
fn is_narrow(ty: Type) -> bool {
    matches!(ty, Type::Bool | Type::I8 | Type::U8 | Type::I16 | Type::U16 | Type::I32 | Type::U32)
}

impl Selector<'_, Temporaries<'_>> {
    #[inline(always)]
    pub(super) fn try_fast_arithmetic<const IS_TREE: bool>(
        &mut self,
        operation: Operation,
        value: Value,
        inst: &Inst,
    ) -> bool {
        if matches!(inst.ty, Type::I32 | Type::U32) {
            return self.try_arithmetic::<IS_TREE>(operation, false, value, inst);
        }
        matches!(inst.ty, Type::I64 | Type::U64)
            && self.constants_fit(inst)
            && self.try_arithmetic::<IS_TREE>(operation, true, value, inst)
    }

    /// Whether each operand of 64 bits that is a constant fits an immediate.
    #[inline(always)]
    fn constants_fit(&self, inst: &Inst) -> bool {
        let fits = |operand| (self.inst(operand).op != Op::Const) | self.immediate(operand).is_some();
        fits(inst.left()) & fits(inst.right())
    }

    #[inline(always)]
    fn try_arithmetic<const IS_TREE: bool>(
        &mut self,
        operation: Operation,
        is_wide: bool,
        value: Value,
        inst: &Inst,
    ) -> bool {
        let (first, second) = (inst.left(), inst.right());
        if self.updates_variable::<IS_TREE>(value, first) {
            return self.try_update::<IS_TREE>(operation, is_wide, value, inst);
        }
        let temporaries = &mut self.placement;
        // The result overwrites the left operand, which is best a temporary.
        let swaps = (operation != Operation::Sub) & temporaries.mark(second).is_register();
        let (first, second) = (select_unpredictable(swaps, second, first), select_unpredictable(swaps, first, second));
        let ((left, left_mark), (right, right_mark)) = (temporaries.operand(first), temporaries.operand(second));
        if left.is_unfit() || right.is_unfit() || (!IS_TREE && temporaries.is_unused::<IS_TREE>(value)) {
            return false;
        }
        let Some(work) = temporaries.register_over::<IS_TREE>(first, left_mark, value) else { return false };
        temporaries.release::<IS_TREE>(second, right_mark, value);
        temporaries.take(value, work);
        self.encoder().move_and_apply(Integer, operation, is_wide, work, left, right);
        true
    }

    /// Whether `value` is about to be stored to the variable that `operand` loads, and that is in a register.
    #[inline(always)]
    fn updates_variable<const IS_TREE: bool>(&self, value: Value, operand: Value) -> bool {
        // Stand-ins for a variable's index, which differ from each other and from every real one.
        const NO_LOAD: u32 = u32::MAX;
        const NO_STORE: u32 = u32::MAX - 1;
        let (load, next) = (&self.insts[index(operand)], &self.insts[index(value) + 1]);
        let loaded = select_unpredictable(load.op == Op::Load, index(load.variable()) as u32, NO_LOAD);
        let stored = select_unpredictable(next.op == Op::Store, index(next.variable()) as u32, NO_STORE);
        // Testing each opcode would take two unpredictable branches. This is one, and is nearly always false.
        loaded == stored
            && self.placement.next_if_user::<IS_TREE>(value, Op::Store).is_some()
            && self.placement.home_operand(next).register().is_some()
    }

    /// Arithmetic right in the register of the variable that it updates.
    #[inline(always)]
    fn try_update<const IS_TREE: bool>(
        &mut self,
        operation: Operation,
        is_wide: bool,
        value: Value,
        inst: &Inst,
    ) -> bool {
        let temporaries = &mut self.placement;
        let ((left, _), (right, mark)) = (temporaries.operand(inst.left()), temporaries.operand(inst.right()));
        let Some(home) = left.register().filter(|_| !right.is_unfit()) else { return false };
        temporaries.release::<IS_TREE>(inst.right(), mark, value);
        temporaries.set_stored(value);
        self.encoder().apply(operation, is_wide, home, right);
        true
    }

    #[inline(always)]
    pub(super) fn try_fast_store<const IS_TREE: bool>(&mut self, value: Value, inst: &Inst) -> bool {
        let (temporaries, stored) = (&mut self.placement, &self.insts[index(inst.stored())]);
        let ((from, mark), to) = (temporaries.operand(inst.stored()), temporaries.home_operand(inst));
        if from.is_unfit() {
            return false;
        }
        let is_wide = !is_narrow(stored.ty);
        let is_immediate = mark == Mark::LEAF && stored.op != Op::Load;
        if is_wide && (!matches!(stored.ty, Type::I64 | Type::U64 | Type::Ptr) || is_immediate) {
            return false;
        }
        temporaries.release::<IS_TREE>(inst.stored(), mark, value);
        self.encoder().move_and_apply(
            Integer,
            Operation::Store,
            is_wide,
            from.register_or(to.register_or(RAX)),
            from,
            to,
        );
        true
    }

    #[inline(always)]
    pub(super) fn try_fast_comparison<const IS_TREE: bool>(&mut self, value: Value, inst: &Inst) -> bool {
        let (first, second) = (inst.left(), inst.right());
        let ty = self.inst(first).ty;
        let is_wide = !is_narrow(ty);
        if is_wide && !(matches!(ty, Type::I64 | Type::U64) && self.constants_fit(inst)) {
            return false;
        }
        let temporaries = &mut self.placement;
        let ((left, left_mark), (right, right_mark)) = (temporaries.operand(first), temporaries.operand(second));
        if left.is_unfit() || right.is_unfit() || temporaries.next_if_user::<IS_TREE>(value, Op::Branch).is_none() {
            return false;
        }
        temporaries.release::<IS_TREE>(first, left_mark, value);
        temporaries.release::<IS_TREE>(second, right_mark, value);
        temporaries.set_in_flags(value, condition_of(inst.op, ty));
        self.encoder().move_and_apply(Integer, Operation::Compare, is_wide, left.register_or(RAX), left, right);
        true
    }

    #[inline(always)]
    pub(super) fn try_fast_return<const IS_TREE: bool>(&mut self, value: Value, inst: &Inst) -> bool {
        if !is_narrow(self.function.result) {
            return false;
        }
        let (result, mark) = self.placement.operand(inst.operand());
        // Only in a tree is this sure to be the last use.
        if result.is_unfit() || (mark.is_register() && !IS_TREE) {
            return false;
        }
        self.placement.release::<IS_TREE>(inst.operand(), mark, value);
        self.encoder().apply(Operation::Move, false, RAX, result);
        self.leave();
        true
    }
}
