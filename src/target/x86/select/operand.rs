//! Getting values into the forms that instructions take. Only `assign` changes the flags.

use std::hint::select_unpredictable;

use super::Selector;
use crate::ir::{Inst, Op, Type, Value};
use crate::link::code::Symbol;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::templates::{Operation, Source};
use crate::target::x86::location::{Location, RCX, RSP};

/// The form of a pair, for `float` and for `double`, that suits `ty`.
#[inline(always)]
pub fn sized(ty: Type, single: &'static Form, double: &'static Form) -> &'static Form {
    if ty == Type::F32 { single } else { double }
}

impl Selector<'_> {
    /// The register to compute `result` in.
    #[inline(always)]
    pub(super) fn work_register(&self, ty: Type, result: Location) -> Location {
        select_unpredictable(result.is_register(), result, Location::scratch(ty))
    }

    /// The value as the immediate of an instruction of its own width, if it can be one.
    #[inline(always)]
    pub(super) fn immediate(&self, value: Value) -> Option<i32> {
        let inst = self.inst(value);
        let low = inst.args[1] as i32;
        ((inst.op == Op::Const) & ((inst.ty.size() < 8) | (inst.bits() == low as u64))).then_some(low)
    }

    /// For a value of 32 bits or fewer that is no float.
    #[inline(always)]
    pub(super) fn source(&self, value: Value) -> Source {
        self.assembler.encoder.source(self.location(value), self.inst(value).args[1])
    }

    /// For any value that is no float.
    #[inline(always)]
    pub(super) fn fit_source(&self, value: Value) -> Option<Source> {
        let is_made = self.inst(value).ty.size() == 8
            && self.location(value) == Location::LEAF
            && self.immediate(value).is_none();
        Some(self.source(value)).filter(|source| !source.is_unfit() && !is_made)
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
        } else if inst.ty.is_float() {
            Rm::constant(inst.bits())
        } else {
            self.make(RCX, inst);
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

    #[inline(never)]
    pub(super) fn load(&mut self, register: Location, value: Value) {
        let (inst, location) = (self.inst(value), self.location(value));
        match location {
            Location::LEAF => self.make(register, inst),
            Location::FOLDED => self.load_memory(inst, register),
            _ => self.copy(inst.ty, register, location),
        }
    }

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
        } else if inst.op != Op::Const || inst.ty.is_float() {
            self.load(to, value);
        } else if inst.bits() == 0 {
            self.code().op(XOR, Width::NARROW, to, to);
        } else {
            self.make_integer(to, inst.ty, inst.bits());
        }
    }

    /// Writes four or eight bytes. `spare` is an integer register that `to` does not mention.
    pub(super) fn store(&mut self, width: Width, to: Rm, value: Value, spare: Location) {
        let (inst, from) = (self.inst(value), self.location(value));
        if let Some(immediate) = self.immediate(value) {
            return self.code().op_with(MOV_IMM32, width, spare, to, immediate, 4);
        }
        if inst.ty.is_float() && from.is_register() {
            return self.code().op(sized(inst.ty, MOVSS_STORE, MOVSD_STORE), Width::NARROW, from, to);
        }
        if inst.op == Op::Const && !from.is_register() {
            self.make_integer(spare, inst.ty, inst.bits());
        } else if from.is_slot() {
            self.code().op(MOV, width, spare, from);
        } else if !from.is_register() {
            self.load(spare, value);
        }
        self.code().op(MOV_STORE, width, if from.is_register() { from } else { spare }, to);
    }

    /// From one slot to another it goes through `RCX`.
    #[inline(always)]
    pub(super) fn copy(&mut self, ty: Type, to: Location, from: Location) {
        if to.is_slot() & from.is_slot() {
            return self.copy_slot(ty, to, from);
        }
        let [load, store] = if ty.is_float() {
            [Operation::FloatMove, Operation::FloatStore]
        } else {
            [Operation::Move, Operation::Store]
        };
        let (operation, register, place) = select_unpredictable(to.is_register(), (load, to, from), (store, from, to));
        let place = self.code().source(place, 0);
        self.code().apply(operation, ty.size() == 8, register, place);
    }

    #[inline(never)]
    fn copy_slot(&mut self, ty: Type, to: Location, from: Location) {
        if to != from {
            self.code().op(MOV, Width::of(ty), RCX, from);
            self.code().op(MOV_STORE, Width::of(ty), RCX, to);
        }
    }

    /// Puts a constant or an address in a register.
    pub(super) fn make(&mut self, register: Location, leaf: Inst) {
        let address = match leaf.op {
            Op::Const if !leaf.ty.is_float() => return self.make_integer(register, leaf.ty, leaf.bits()),
            Op::Const if leaf.bits() == 0 => return self.code().op(XORPS, Width::NARROW, register, register),
            Op::Const => {
                return self.code().op(
                    sized(leaf.ty, MOVSS, MOVSD),
                    Width::NARROW,
                    register,
                    Rm::constant(leaf.bits()),
                );
            }
            Op::FunctionAddress if !self.context.module.functions[leaf.callee()].has_body() => {
                return self.code().op(MOV, Width::WIDE, register, Rm::Symbol(Symbol::Got(leaf.callee()), 0));
            }
            _ => self.address_of(leaf, 0),
        };
        self.code().op(LEA, Width::WIDE, register, address);
    }

    /// The memory `offset` bytes into what an address instruction names.
    pub(super) fn address_of(&self, leaf: Inst, offset: i32) -> Rm {
        match leaf.op {
            Op::ArrayAddress => Rm::at(RSP, offset.wrapping_add_unsigned(self.frame.arrays + leaf.args[1])),
            Op::GlobalAddress => Rm::Symbol(Symbol::Global(leaf.global()), offset),
            Op::StringAddress => Rm::Symbol(Symbol::String(leaf.string()), offset),
            Op::FunctionAddress => Rm::Symbol(Symbol::Function(leaf.callee()), offset),
            op => unreachable!("`{}` is no address", op.name()),
        }
    }

    #[inline(always)]
    pub(super) fn make_integer(&mut self, register: Location, ty: Type, bits: u64) {
        if ty.size() < 8 || bits >> 32 == 0 {
            self.code().bare(MOV_IMM, Width::NARROW, register);
            self.code().put(bits, 4);
        } else if bits == bits as i32 as u64 {
            self.code().op_with(MOV_IMM32, Width::WIDE, register, register, bits as i32, 4);
        } else {
            self.code().bare(MOV_IMM, Width::WIDE, register);
            self.code().put(bits, 8);
        }
    }

    /// Moves a result from the register that it was computed in, wrapping it if it is a byte.
    #[inline(always)]
    pub(super) fn deliver(&mut self, ty: Type, result: Location, work: Location) {
        if ty == Type::U8 {
            self.extend_byte(work, work);
        }
        self.copy(ty, result, work);
    }

    #[inline(never)]
    pub(super) fn extend_byte(&mut self, register: Location, from: Location) {
        self.code().op(MOVZX, Width::byte_of(from), register, from);
    }

    /// Adds a move of `value` to those that [`Selector::move_all`] makes.
    #[inline]
    pub(super) fn plan_move(&mut self, to: Location, value: Value) {
        match self.location(value) {
            Location::LEAF => self.scratch.leaves.push((to, value)),
            from => self.scratch.moves.add(self.inst(value).ty, to, from),
        }
    }

    pub(super) fn move_all(&mut self) {
        self.scratch.moves.resolve();
        while let Some(step) = self.scratch.moves.take_next() {
            self.copy(step.ty, step.to, step.from);
        }
        while let Some((to, value)) = self.scratch.leaves.pop() {
            self.assign_unplaced(to, value);
        }
    }
}
