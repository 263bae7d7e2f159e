//! Shifts, rotations and counts of bits.

use super::operand::needs_wrapping;
use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Op, Type};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RAX, RCX};

impl<P: Allocator> Selector<'_, P> {
    pub(super) fn shift(&mut self, inst: Inst, result: Location) {
        if P::IS_GLOBAL && self.try_shift_without_copy(inst, result) {
            return;
        }
        let (by_immediate, by_cl) = match inst.op {
            Op::ShiftLeft => (SHL_IMM, SHL_CL),
            Op::RotateLeft => (ROL_IMM, ROL_CL),
            _ if inst.ty.is_signed() => (SAR_IMM, SAR_CL),
            _ => (SHR_IMM, SHR_CL),
        };
        let (work, width, mask) = (self.work_register(inst.ty, result), Width::of(inst.ty), inst.ty.bits() as i32 - 1);
        if let Some(count) = self.function.constant(inst.right()) {
            self.assign(work, inst.left());
            self.encoder().op_with(by_immediate, width, work, work, count as i32 & mask, 1);
        } else {
            self.assign(RCX, inst.right());
            if needs_wrapping(inst.ty) {
                self.encoder().op_with(AND_IMM8, width, RCX, RCX, mask, 1);
            }
            self.assign(work, inst.left());
            self.encoder().op(by_cl, width, work, work);
        }
        self.write_result(inst.ty, result, work);
    }

    /// Uses an instruction that leaves its input alone, if there is one and it saves a copy.
    #[inline(always)]
    fn try_shift_without_copy(&mut self, inst: Inst, result: Location) -> bool {
        let (ty, from, work) = (inst.ty, self.location(inst.left()), self.work_register(inst.ty, result));
        let with_vex = |form| Instruction::new(form, work).width(Width::of(ty));
        match (inst.op, self.function.constant(inst.right())) {
            (Op::ShiftLeft, Some(1)) if from.is_register() => {
                self.encoder().op(LEA, Width::of(ty), work, Rm::indexed(from, from, 1, 0));
            }
            _ if !self.is_v3() => return false,
            (Op::RotateLeft, Some(count)) if from != work => {
                let (input, rightward) = (self.rm(inst.left()), (count as u32).wrapping_neg() % ty.bits());
                self.encoder().with_vex(with_vex(RORX).immediate(rightward as u8), input);
            }
            (Op::ShiftLeft | Op::ShiftRight, None) if !needs_wrapping(ty) => {
                let form = if inst.op == Op::ShiftLeft {
                    SHLX
                } else if ty.is_signed() {
                    SARX
                } else {
                    SHRX
                };
                let (input, count) = (self.rm(inst.left()), self.in_register(inst.right(), RAX));
                self.encoder().with_vex(with_vex(form).extra(count), input);
            }
            _ => return false,
        }
        self.write_result(ty, result, work);
        true
    }

    pub(super) fn swap_bytes(&mut self, inst: Inst, result: Location) {
        let work = self.work_register(inst.ty, result);
        self.assign(work, inst.operand());
        self.encoder().bare(BSWAP, Width::of(inst.ty), work);
        self.copy(inst.ty, result, work);
    }

    /// The baseline has no `lzcnt` or `tzcnt`. For zero, `bsr` and `bsf` give no number but set the zero flag.
    pub(super) fn count_bits(&mut self, inst: Inst, result: Location) {
        let ty = self.inst(inst.operand()).ty;
        let (width, bits) = (Width::of(ty), ty.bits());
        if (self.is_v3() || (P::IS_GLOBAL && inst.op == Op::CountOnes)) && !needs_wrapping(ty) {
            let form = match inst.op {
                Op::CountOnes => POPCNT,
                Op::LeadingZeros => LZCNT,
                _ => TZCNT,
            };
            // In place, as some processors wait for the target's old value.
            let work = self.work_register(inst.ty, result);
            self.assign(work, inst.operand());
            self.encoder().op(form, width, work, work);
            return self.copy(inst.ty, result, work);
        }
        self.assign(RAX, inst.operand());
        if needs_wrapping(ty) && ty.is_signed() {
            self.extend(ty.unsigned(), RAX, RAX.into());
        }
        if inst.op == Op::CountOnes {
            self.encoder().op(POPCNT, width, RAX, RAX);
        } else {
            // Flipping the number of the highest set bit counts from the top instead.
            let (scan, flipped) = if inst.op == Op::LeadingZeros { (BSR, bits - 1) } else { (BSF, 0) };
            self.load_integer(RCX, Type::I32, (bits ^ flipped).into());
            self.encoder().op(scan, width, RAX, RAX);
            self.encoder().op_if(CMOV, Condition::EQUAL, Width::NARROW, RAX, RCX);
            if flipped != 0 {
                self.encoder().op_with(XOR_IMM8, Width::NARROW, RAX, RAX, flipped as i32, 1);
            }
        }
        self.copy(inst.ty, result, RAX);
    }
}
