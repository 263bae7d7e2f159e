//! Steps into which the global allocator has folded other arithmetic. `global/folding/compounds.rs` lists them.

use super::compare::condition_of;
use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Op, Type, Value};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width, is_subword};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RAX, RCX};
use crate::target::x86::patterns::multiple_of;

impl<P: Allocator> Selector<'_, P> {
    /// The instruction of `value`, if that is folded and is no load.
    fn folded_part(&self, value: Value) -> Option<Inst> {
        let is_folded = matches!(self.location(value), Location::FLAGS | Location::FOLDED);
        Some(self.inst(value)).filter(|part| is_folded && !part.op.is_among(&[Op::LoadElement, Op::LoadGlobal]))
    }

    /// The operand of `value` if that is a folded conversion, and otherwise `value`.
    fn unconverted(&self, value: Value) -> Value {
        self.folded_part(value).filter(|part| part.op == Op::Convert).map_or(value, |convert| convert.operand())
    }

    /// The folded operand of a binary operation, and its other one.
    fn part_and_other(&self, inst: Inst) -> Option<(Inst, Value)> {
        let on_right = self.folded_part(inst.right()).map(|part| (part, inst.left()));
        on_right.or_else(|| Some((self.folded_part(inst.left())?, inst.right())))
    }

    /// Declines if only a load is folded.
    #[inline(never)]
    pub(super) fn try_compound_arithmetic(&mut self, inst: Inst, result: Location) -> bool {
        let Some((part, other)) = self.part_and_other(inst) else { return false };
        let (width, work) = (Width::of(inst.ty), self.work_register(inst.ty, result));
        match part.op {
            Op::Convert => {
                let is_true_if_set = self.compare_to_carry(self.inst(part.operand()));
                self.load(work, other);
                let form = if is_true_if_set == (inst.op == Op::Add) { ADC_IMM8 } else { SBB_IMM8 };
                self.encoder().op_with(form, width, work, work, if is_true_if_set { 0 } else { -1 }, 1);
            }
            Op::Complement => self.and_not(width, work, other, part.operand()),
            _ => {
                let address = match self.immediate(other) {
                    Some(offset) => self.as_address(part, offset),
                    None => self.as_address(inst, 0),
                };
                self.encoder().op(LEA, width, work, address);
            }
        }
        self.write_result(inst.ty, result, work);
        true
    }

    /// Makes a comparison that `is_carried`, and says whether the carry flag is set if it is true, or else clear.
    fn compare_to_carry(&mut self, comparison: Inst) -> bool {
        let (left, right) = (comparison.left(), comparison.right());
        let ty = self.inst(left).ty;
        match comparison.op {
            _ if ty.is_float() => _ = self.compare_floats(comparison, ty),
            Op::Less | Op::GreaterEqual => self.compare_in_order(Width::of(ty), left, right),
            Op::Greater | Op::LessEqual => self.compare_in_order(Width::of(ty), right, left),
            _ => {
                let left = self.rm(left);
                self.compare_with(Width::of(ty), left, 1);
            }
        }
        comparison.op.is_among(&[Op::Less, Op::Greater, Op::Equal])
    }

    fn and_not(&mut self, width: Width, work: Location, kept: Value, flipped: Value) {
        let kept = self.rm(kept);
        if self.is_v3() {
            let flipped = self.in_register(flipped, RAX);
            return self.encoder().with_vex(Instruction::new(ANDN, work).width(width).extra(flipped), kept);
        }
        let (complement, other) = if kept.mentions(work) { (RAX, RAX.into()) } else { (work, kept) };
        self.load(complement, flipped);
        self.encoder().op(NOT, width, complement, complement);
        self.encoder().op(AND, width, work, other);
    }

    /// The address that is `offset` more than `inst`: a multiple, or a sum of which one term may be a folded multiple.
    fn as_address(&mut self, inst: Inst, offset: i32) -> Rm {
        let factor = |inst| multiple_of(self.function, &inst).expect("only a multiple is folded here") as u32;
        let (base, index, scale) = match self.part_and_other(inst) {
            Some((multiple, other)) => (other, multiple.left(), factor(multiple)),
            None if inst.op == Op::Add => (inst.left(), inst.right(), 1),
            None => (inst.left(), inst.left(), factor(inst) - 1),
        };
        let base_register = self.in_register(base, RAX);
        let index_register = if index == base { base_register } else { self.in_register(index, RCX) };
        Rm::indexed(base_register, index_register, scale, offset)
    }

    /// For a comparison whose left operand is folded. It declines if that is just a load of 32 bits or more.
    #[inline(never)]
    pub(super) fn try_compound_comparison(&mut self, comparison: Inst) -> Option<Condition> {
        let left = self.inst(self.unconverted(comparison.left()));
        if left.op == Op::And {
            self.test_bits(left);
        } else if is_subword(left.ty) {
            let (memory, constant) = (self.memory_of(left), self.inst(comparison.right()).low_bits() as i32);
            let form = if left.ty.size() == 1 { CMP_IMM_BYTE } else { CMP_IMM8_WORD };
            self.encoder().op_with(form, Width::NARROW, RAX, memory, constant, 1);
        } else {
            return None;
        }
        Some(condition_of(comparison.op, left.ty))
    }

    /// Sets the zero flag as `and` would.
    fn test_bits(&mut self, and: Inst) {
        let Some(mask) = self.immediate(and.right()) else {
            let (right, left) = (self.rm(and.right()), self.in_register(and.left(), RAX));
            return self.encoder().op(TEST, Width::of(and.ty), left, right);
        };
        let tested = self.rm(self.unconverted(and.left()));
        let byte_width = if let Rm::Place(place) = tested { Width::byte_of(place) } else { Width::NARROW };
        let (form, width, size) = if u8::try_from(mask).is_ok() {
            (TEST_IMM_BYTE, byte_width, 1)
        } else {
            (TEST_IMM32, Width::of(and.ty), 4)
        };
        self.encoder().op_with(form, width, RAX, tested, mask, size);
    }

    /// Stores a `ty` that is narrowed, or is an operation on what was in `memory`, or both.
    #[inline(never)]
    pub(super) fn store_compound(&mut self, ty: Type, memory: Rm, stored: Value) {
        let value = self.unconverted(stored);
        if let Some(inst) = self.folded_part(value) {
            let other = if self.location(inst.left()) == Location::FOLDED { inst.right() } else { inst.left() };
            return self.update(inst.op, ty, memory, other);
        }
        let register = self.in_register(value, RAX);
        if is_subword(ty) {
            self.store_subword(ty, memory, register)
        } else {
            self.encoder().op(MOV_STORE, Width::of(ty), register, memory)
        }
    }
}
