//! Globals, elements and bounds checks.

use super::operand::by_precision;
use super::selector::{Selector, Trap};
use crate::ir::{Inst, Op, Type, Value};
use crate::link::code::Symbol;
use crate::target::x86::allocation::{Placement, displacement};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width, is_wide};
use crate::target::x86::encode::forms::*;
use crate::target::x86::location::{Location, RAX, RCX, RDI, RSP, XMM15};

/// A constant index below this is a displacement, with room to add any array's own.
const NEAR_INDEX: u64 = 1 << 24;
/// Up to these sizes, memory is cleared by a run of stores and by a loop of them. `rep stosb` is slow to start.
const UNROLLED_BYTES: u64 = 128;
const LOOPED_BYTES: u64 = 1024;
/// What one store of an SSE register clears, and what one round of the loop does.
const VECTOR_BYTES: u64 = 16;
const ROUND_BYTES: u64 = 2 * VECTOR_BYTES;

impl<P: Placement> Selector<'_, P> {
    pub(super) fn check_bounds(&mut self, inst: Inst) {
        if !self.function.may_trap(inst) {
            return;
        }
        // Read as unsigned, a negative index is too large.
        let fails = if inst.op == Op::CheckIndex { Condition::ABOVE_EQUAL } else { Condition::ABOVE };
        let (index, length) = (inst.checked(), inst.length());
        let fails = if !is_wide(self.inst(index).ty) {
            self.compare_integers(fails, Width::NARROW, index, length)
        } else {
            let (index, length) = (self.in_register(index, RAX), self.in_register(length, RCX));
            self.encoder().op(CMP, Width::WIDE, index, length);
            fails
        };
        self.trap_if(fails, Trap::Index);
    }

    /// An element in memory. It may overwrite `RAX` and `RCX`, and may then refer to `RCX`.
    fn element_of(&mut self, mut base: Value, index: Value, size: u32) -> Rm {
        let mut offset = 0;
        if self.location(base) == Location::FOLDED {
            (offset, base) = (displacement(self.function, self.inst(base)).unwrap_or(0), self.inst(base).base());
        }
        let leaf = (self.location(base) == Location::LEAF).then(|| self.inst(base));
        if let Some(index) = self.function.constant(index).filter(|&index| index < NEAR_INDEX) {
            let offset = offset + index as i32 * size as i32;
            return match leaf {
                Some(leaf) => self.address_of(leaf, offset),
                None => Rm::at(self.in_register(base, RCX), offset),
            };
        }
        let (base, offset) = match leaf {
            Some(leaf) if leaf.op == Op::ArrayAddress => (RSP, offset + self.frame.array_offset(leaf) as i32),
            _ => (self.in_register(base, RCX), offset),
        };
        let index = self.in_register(index, if base == RCX { RAX } else { RCX });
        let element = Rm::indexed(base, index, size, offset);
        if index != RAX {
            return element;
        }
        self.encoder().op(LEA, Width::WIDE, RCX, element);
        Rm::at(RCX, 0)
    }

    /// What a load or store of an element or a global touches.
    pub(super) fn memory_of(&mut self, inst: Inst) -> Rm {
        match inst.op {
            Op::LoadGlobal | Op::StoreGlobal => Rm::Symbol(Symbol::Global(inst.global()), 0),
            Op::LoadElement => self.element_of(inst.base(), inst.index(), inst.ty.size()),
            _ => self.element_of(inst.base(), inst.index(), self.inst(inst.stored_element()).ty.size()),
        }
    }

    pub(super) fn element(&mut self, inst: Inst, result: Location) {
        let (element, work) =
            (self.element_of(inst.base(), inst.index(), inst.element_size()), self.work_register(inst.ty, result));
        self.encoder().op(LEA, Width::WIDE, work, element);
        self.copy(inst.ty, result, work);
    }

    pub(super) fn load_memory(&mut self, inst: Inst, result: Location) {
        let (memory, work) = (self.memory_of(inst), self.work_register(inst.ty, result));
        match inst.ty {
            Type::F32 | Type::F64 => {
                self.encoder().op(by_precision(inst.ty, MOVSS, MOVSD), Width::NARROW, work, memory)
            }
            Type::Bool | Type::I8 | Type::U8 | Type::I16 | Type::U16 => {
                self.encoder().op(MOVZX, Width::NARROW, work, memory)
            }
            Type::Void | Type::I32 | Type::U32 | Type::I64 | Type::U64 | Type::Ptr => {
                self.encoder().op(MOV, Width::of(inst.ty), work, memory)
            }
        }
        self.copy(inst.ty, result, work);
    }

    pub(super) fn store_memory(&mut self, inst: Inst) {
        let value = if inst.op == Op::StoreGlobal { inst.stored() } else { inst.stored_element() };
        let (memory, ty) = (self.memory_of(inst), self.inst(value).ty);
        if ty.size() > 1 {
            self.store(Width::of(ty), memory, value, RAX);
        } else if let Some(immediate) = self.immediate(value) {
            self.encoder().op_with(MOV_IMM_BYTE, Width::NARROW, RAX, memory, immediate, 1);
        } else {
            let register = self.in_register(value, RAX);
            self.encoder().op(MOV_STORE_BYTE, Width::byte_of(register), register, memory);
        }
    }

    pub(super) fn zero(&mut self, inst: Inst) {
        let (base, bytes) = (inst.base(), inst.byte_count());
        match self.function.constant(bytes) {
            Some(bytes @ ..=LOOPED_BYTES) => {
                let base = self.in_register(base, RAX);
                if bytes < VECTOR_BYTES { self.zero_few(base, bytes as i32) } else { self.zero_vectors(base, bytes) }
            }
            _ => {
                self.assign(RCX, bytes);
                // `RDI` may hold a value, which waits in the SSE scratch register.
                self.encoder().op(MOVQ_TO_XMM, Width::WIDE, XMM15, RDI);
                self.assign(RDI, base);
                self.encoder().op(XOR, Width::NARROW, RAX, RAX);
                self.encoder().bare(REP_STOSB, Width::NARROW, RAX);
                self.encoder().op(MOVQ_FROM_XMM, Width::WIDE, XMM15, RDI);
            }
        }
    }

    fn zero_few(&mut self, base: Location, bytes: i32) {
        let mut done = 0;
        while done < bytes {
            let (form, width, size) = match bytes - done {
                8.. => (MOV_IMM32, Width::WIDE, 8),
                4.. => (MOV_IMM32, Width::NARROW, 4),
                _ => (MOV_IMM_BYTE, Width::NARROW, 1),
            };
            self.encoder().op_with(form, width, RAX, Rm::at(base, done), 0, size.min(4));
            done += size as i32;
        }
    }

    /// The last store may overlap the one before.
    fn zero_vectors(&mut self, base: Location, bytes: u64) {
        self.encoder().op(XORPS, Width::NARROW, XMM15, XMM15);
        let looped = if bytes > UNROLLED_BYTES { (bytes - 1) / ROUND_BYTES * ROUND_BYTES } else { 0 };
        if looped > 0 {
            let again = self.assembler.new_label();
            self.load_integer(RCX, Type::I32, looped);
            self.assembler.bind(again);
            for back in [VECTOR_BYTES, ROUND_BYTES] {
                self.encoder().op(MOVUPS_STORE, Width::NARROW, XMM15, Rm::indexed(base, RCX, 1, -(back as i32)));
            }
            self.encoder().op_immediate(SUB_IMM, Width::NARROW, RCX, RCX, ROUND_BYTES as i32);
            self.assembler.jump_if(Condition::NOT_EQUAL, again);
        }
        for offset in (looped..bytes).step_by(VECTOR_BYTES as usize) {
            self.encoder().op(
                MOVUPS_STORE,
                Width::NARROW,
                XMM15,
                Rm::at(base, offset.min(bytes - VECTOR_BYTES) as i32),
            );
        }
    }
}
