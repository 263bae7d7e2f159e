//! Getting values into the forms that instructions take. Only `assign` changes the flags.

use std::hint::select_unpredictable;

use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Op, Type, Value};
use crate::link::code::Symbol;
use crate::target::x86::encode::encoder::{Rm, Width, fits_i32, is_wide};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::templates::{Operation, RegMemImm};
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RCX};
use crate::target::x86::registers::{RegisterClass, is_sse, scratch_register};

/// The form of a pair, for `float` and for `double`, that suits `ty`.
#[inline(always)]
pub fn by_precision(ty: Type, single: &'static Form, double: &'static Form) -> &'static Form {
    if ty == Type::F32 { single } else { double }
}

/// Whether a 32-bit operation can leave a result that is no `ty`.
#[inline(always)]
pub fn needs_wrapping(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::U8 | Type::I16 | Type::U16)
}

impl<P: Allocator> Selector<'_, P> {
    /// An instruction on SSE registers. At v3 each has a VEX prefix, since one without is slow while a vector is live.
    #[inline(always)]
    pub(super) fn sse(&mut self, instruction: Instruction, rm: impl Into<Rm>) {
        if self.is_v3() {
            self.encoder().with_vex(instruction, rm.into())
        } else {
            self.encoder().without_vex(instruction, rm.into())
        }
    }

    /// The register to compute `result` in.
    #[inline(always)]
    pub(super) fn work_register(&self, ty: Type, result: Location) -> Location {
        select_unpredictable(result.is_register(), result, scratch_register(ty))
    }

    /// The value as the immediate of an instruction of its own width, if it can be one.
    #[inline(always)]
    pub(super) fn immediate(&self, value: Value) -> Option<i32> {
        let inst = self.inst(value);
        let low = inst.low_bits() as i32;
        ((inst.op == Op::Const) & (!is_wide(inst.ty) | fits_i32(inst.bits()))).then_some(low)
    }

    /// A value of the integer class as the templates take it, if they can.
    #[inline(always)]
    pub(super) fn template_operand(&self, value: Value) -> Option<RegMemImm> {
        let (inst, location) = (self.inst(value), self.location(value));
        let needs_register = is_wide(inst.ty) && location == Location::LEAF && self.immediate(value).is_none();
        let operand = self.assembler.encoder.operand(location, inst.low_bits());
        (!operand.is_unfit() && !needs_register).then_some(operand)
    }

    /// The value as a register or memory. It may overwrite `RAX` and `RCX`, and may then refer to `RCX`.
    #[inline(always)]
    pub(super) fn rm(&mut self, value: Value) -> Rm {
        let location = self.location(value);
        if location.is_place() { Rm::Place(location) } else { self.unplaced_rm(value) }
    }

    #[inline(never)]
    fn unplaced_rm(&mut self, value: Value) -> Rm {
        let inst = self.inst(value);
        if self.location(value) == Location::FOLDED {
            self.memory_of(inst)
        } else if is_sse(inst.ty) {
            Rm::constant(inst.bits())
        } else {
            self.materialise(RCX, inst);
            Rm::Place(RCX)
        }
    }

    /// The register that holds the value: its own, or else `spare`.
    #[inline(always)]
    pub(super) fn in_register(&mut self, value: Value, spare: Location) -> Location {
        let location = self.location(value);
        if location.is_register() {
            return location;
        }
        self.load(spare, value);
        spare
    }

    /// Puts a value in a register, keeping the flags.
    #[inline(never)]
    pub(super) fn load(&mut self, register: Location, value: Value) {
        let (inst, location) = (self.inst(value), self.location(value));
        match location {
            Location::LEAF => self.materialise(register, inst),
            Location::FOLDED => self.load_memory(inst, register),
            _ => self.copy(inst.ty, register, location),
        }
    }

    /// Puts a value in a register or a slot.
    #[inline(always)]
    pub(super) fn assign(&mut self, to: Location, value: Value) {
        let (ty, from) = (self.inst(value).ty, self.location(value));
        if from.is_place() { self.copy(ty, to, from) } else { self.assign_unplaced(to, value) }
    }

    #[inline(never)]
    fn assign_unplaced(&mut self, to: Location, value: Value) {
        let inst = self.inst(value);
        if !to.is_register() {
            self.store(Width::of(inst.ty), to.into(), value, RCX);
        } else if inst.op != Op::Const || is_sse(inst.ty) {
            self.load(to, value);
        } else if inst.bits() == 0 {
            self.encoder().op(XOR, Width::NARROW, to, to);
        } else {
            self.load_integer(to, inst.ty, inst.bits());
        }
    }

    /// Writes four or eight bytes. `spare` is an integer register that `to` does not mention.
    pub(super) fn store(&mut self, width: Width, to: Rm, value: Value, spare: Location) {
        let (inst, from) = (self.inst(value), self.location(value));
        if let Some(immediate) = self.immediate(value) {
            return self.encoder().op_with(MOV_IMM32, width, spare, to, immediate, 4);
        }
        if is_sse(inst.ty) && from.is_register() {
            return self.sse(Instruction::new(by_precision(inst.ty, MOVSS_STORE, MOVSD_STORE), from), to);
        }
        if inst.op == Op::Const && !from.is_register() {
            self.load_integer(spare, inst.ty, inst.bits());
        } else if from.is_slot() {
            self.encoder().op(MOV, width, spare, from);
        } else if !from.is_register() {
            self.load(spare, value);
        }
        self.encoder().op(MOV_STORE, width, if from.is_register() { from } else { spare }, to);
    }

    /// From one slot to another it goes through `RCX`.
    #[inline(always)]
    pub(super) fn copy(&mut self, ty: Type, to: Location, from: Location) {
        if P::IS_GLOBAL && self.types_without_templates & ty.bit() != 0 {
            return self.copy_without_template(ty, to, from);
        }
        if to.is_slot() & from.is_slot() {
            return self.copy_slot(ty, to, from);
        }
        let [load, store] = match RegisterClass::of(ty) {
            RegisterClass::Integer => [Operation::Move, Operation::Store],
            RegisterClass::Sse => [Operation::FloatMove, Operation::FloatStore],
        };
        let (operation, register, place) = select_unpredictable(to.is_register(), (load, to, from), (store, from, to));
        let place = self.encoder().operand(place, 0);
        self.encoder().apply(operation, is_wide(ty), register, place);
    }

    #[inline(never)]
    fn copy_without_template(&mut self, ty: Type, to: Location, from: Location) {
        match (to.is_register(), from.is_register()) {
            _ if to == from => {}
            _ if ty == Type::Vector => self.copy_vector(to, from),
            (true, true) => self.sse(Instruction::new(MOVAPS, to), from),
            (true, false) => self.sse(Instruction::new(by_precision(ty, MOVSS, MOVSD), to), from),
            (false, true) => self.sse(Instruction::new(by_precision(ty, MOVSS_STORE, MOVSD_STORE), from), to),
            (false, false) => self.copy_slot(ty, to, from),
        }
    }

    #[inline(never)]
    pub(super) fn copy_slot(&mut self, ty: Type, to: Location, from: Location) {
        if to != from {
            self.encoder().op(MOV, Width::of(ty), RCX, from);
            self.encoder().op(MOV_STORE, Width::of(ty), RCX, to);
        }
    }

    /// Puts a constant or an address in a register.
    pub(super) fn materialise(&mut self, register: Location, leaf: Inst) {
        let address = match leaf.op {
            Op::Const if !is_sse(leaf.ty) => return self.load_integer(register, leaf.ty, leaf.bits()),
            Op::Const if leaf.bits() == 0 => return self.sse(Instruction::new(XORPS, register), register),
            Op::Const => {
                return self
                    .sse(Instruction::new(by_precision(leaf.ty, MOVSS, MOVSD), register), Rm::constant(leaf.bits()));
            }
            Op::FunctionAddress if !self.context.module.functions[leaf.callee()].has_body() => {
                return self.encoder().op(MOV, Width::WIDE, register, Rm::Symbol(Symbol::Got(leaf.callee()), 0));
            }
            _ => self.address_of(leaf, 0),
        };
        self.encoder().op(LEA, Width::WIDE, register, address);
    }

    /// The memory `offset` bytes into what an address instruction names.
    pub(super) fn address_of(&self, leaf: Inst, offset: i32) -> Rm {
        match leaf.op {
            Op::ArrayAddress => Rm::at(self.frame.base, offset.wrapping_add_unsigned(self.frame.array_offset(leaf))),
            Op::GlobalAddress => Rm::Symbol(Symbol::Global(leaf.global()), offset),
            Op::StringAddress => Rm::Symbol(Symbol::String(leaf.string()), offset),
            Op::FunctionAddress => Rm::Symbol(Symbol::Function(leaf.callee()), offset),
            op => unreachable!("`{}` is no address", op.name()),
        }
    }

    #[inline(always)]
    pub(super) fn load_integer(&mut self, register: Location, ty: Type, bits: u64) {
        if !is_wide(ty) || u32::try_from(bits).is_ok() {
            self.encoder().bare(MOV_IMM, Width::NARROW, register);
            self.encoder().put(bits, 4);
        } else if fits_i32(bits) {
            self.encoder().op_with(MOV_IMM32, Width::WIDE, register, register, bits as i32, 4);
        } else {
            self.encoder().bare(MOV_IMM, Width::WIDE, register);
            self.encoder().put(bits, 8);
        }
    }

    /// Moves a result from the register that it was computed in, wrapping it to its type.
    #[inline(always)]
    pub(super) fn write_result(&mut self, ty: Type, result: Location, work: Location) {
        if needs_wrapping(ty) {
            self.extend(ty, work, work.into());
        }
        self.copy(ty, result, work);
    }

    /// Puts the low 8 or 16 bits of `from` in `register`, as a `ty`.
    #[inline(never)]
    pub(super) fn extend(&mut self, ty: Type, register: Location, from: Rm) {
        let form = match ty {
            Type::I8 => MOVSX,
            Type::I16 => MOVSX_WORD,
            Type::U16 => MOVZX_WORD,
            _ => MOVZX,
        };
        let width = match from {
            Rm::Place(place) if ty.size() == 1 => Width::byte_of(place),
            _ => Width::NARROW,
        };
        self.encoder().op(form, width, register, from);
    }

    /// Adds a move of `value` to those that [`Selector::flush_moves`] makes.
    #[inline]
    pub(super) fn queue_move(&mut self, to: Location, value: Value) {
        match self.location(value) {
            Location::LEAF => self.scratch.leaves.push((to, value)),
            from => self.scratch.moves.add(self.inst(value).ty, to, from),
        }
    }

    pub(super) fn flush_moves(&mut self) {
        self.scratch.moves.resolve();
        while let Some(next) = self.scratch.moves.take_next() {
            self.copy(next.ty, next.to, next.from);
        }
        while let Some((to, value)) = self.scratch.leaves.pop() {
            self.assign_unplaced(to, value);
        }
    }
}
