//! Globals, elements and bounds checks.

use super::operand::by_precision;
use super::selector::{Allocator, Selector};
use super::trap::Trap;
use crate::ir::{Inst, Op, Type, Value};
use crate::link::code::Symbol;
use crate::target::x86::allocation::{displacement, near_offset};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{LARGEST_SCALE, Rm, Width, is_subword, is_wide};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RAX, RCX};

impl<P: Allocator> Selector<'_, P> {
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
    pub(super) fn element_of(&mut self, mut base: Value, mut index: Value, mut size: u32) -> Rm {
        let mut offset = 0;
        if P::IS_GLOBAL && self.location(base) == Location::FOLDED {
            let element = self.inst(base);
            base = element.base();
            offset = displacement(self.function, element).unwrap_or_else(|| {
                let field = self.function.constant(index).and_then(|index| near_offset(index, size));
                (index, size) = (element.index(), element.element_size());
                field.expect("only one of the two has a variable index")
            });
        }
        let leaf = (self.location(base) == Location::LEAF).then(|| self.inst(base));
        let leaf = leaf.filter(|leaf| !matches!(leaf.op, Op::Const | Op::FunctionAddress));
        let constant = self.function.constant(index);
        if let Some(near) = constant.and_then(|index| near_offset(index, size)) {
            return match leaf {
                Some(leaf) => self.address_of(leaf, offset + near),
                None => Rm::at(self.in_register(base, RCX), offset + near),
            };
        }
        let (base, offset) = match leaf {
            Some(leaf) if leaf.op == Op::ArrayAddress => {
                (self.frame.base, offset + self.frame.array_offset(leaf) as i32)
            }
            _ => (self.in_register(base, RCX), offset),
        };
        let spare = if base == RCX { RAX } else { RCX };
        let (index, scale) = if constant.is_none() && size <= LARGEST_SCALE && size.is_power_of_two() {
            (self.in_register(index, spare), size)
        } else {
            (spare, self.multiply_index(spare, index, size))
        };
        let element = Rm::indexed(base, index, scale, offset);
        if index != RAX {
            return element;
        }
        self.encoder().op(LEA, Width::WIDE, RCX, element);
        Rm::at(RCX, 0)
    }

    /// Puts a multiple of `index` in `register`, and returns the scale that makes it `size` times the index. It keeps
    /// the flags if the index is a constant.
    #[inline(never)]
    fn multiply_index(&mut self, register: Location, index: Value, size: u32) -> u32 {
        if let Some(index) = self.function.constant(index) {
            self.load_integer(register, Type::I64, index.wrapping_mul(size.into()));
            return 1;
        }
        let (index, scale) = (self.in_register(index, register), (1 << size.trailing_zeros()).min(LARGEST_SCALE));
        match size / scale {
            factor @ (2 | 3 | 5 | 9) => {
                self.encoder().op(LEA, Width::WIDE, register, Rm::indexed(index, index, factor - 1, 0));
            }
            factor if factor.is_power_of_two() => {
                self.copy(Type::I64, register, index);
                self.encoder().op_with(SHL_IMM, Width::WIDE, register, register, factor.ilog2() as i32, 1);
            }
            factor => self.encoder().op_immediate([IMUL_IMM8, IMUL_IMM32], Width::WIDE, register, index, factor as i32),
        }
        scale
    }

    /// What a load or store of an element or a global touches.
    pub(super) fn memory_of(&mut self, inst: Inst) -> Rm {
        match inst.op {
            Op::LoadGlobal | Op::StoreGlobal => Rm::Symbol(Symbol::Global(inst.global()), 0),
            Op::Intrinsic => Rm::at(self.in_register(inst.operand(), RCX), 0),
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
            Type::F32 | Type::F64 | Type::Vector => {
                self.sse(Instruction::new(by_precision(inst.ty, MOVSS, MOVSD), work), memory)
            }
            Type::Bool if self.context.module.is_loaded && inst.op == Op::LoadElement => {
                self.extend(inst.ty, work, memory);
                self.make_bool(work);
            }
            Type::Bool | Type::I8 | Type::U8 | Type::I16 | Type::U16 => self.extend(inst.ty, work, memory),
            Type::Void | Type::I32 | Type::U32 | Type::I64 | Type::U64 | Type::Ptr => {
                self.encoder().op(MOV, Width::of(inst.ty), work, memory)
            }
        }
        self.copy(inst.ty, result, work);
    }

    pub(super) fn store_memory(&mut self, inst: Inst) {
        let value = if inst.op == Op::StoreGlobal { inst.stored() } else { inst.stored_element() };
        let (memory, ty) = (self.memory_of(inst), self.inst(value).ty);
        if P::IS_GLOBAL && self.location(value) == Location::FOLDED {
            self.store_compound(ty, memory, value);
        } else if !is_subword(ty) {
            self.store(Width::of(ty), memory, value, RAX);
        } else if let Some(immediate) = self.immediate(value).filter(|_| ty.size() == 1) {
            self.encoder().op_with(MOV_IMM_BYTE, Width::NARROW, RAX, memory, immediate, 1);
        } else {
            let register = self.in_register(value, RAX);
            self.store_subword(ty, memory, register);
        }
    }

    pub(super) fn store_subword(&mut self, ty: Type, to: Rm, register: Location) {
        if ty.size() == 1 {
            self.encoder().op(MOV_STORE_BYTE, Width::byte_of(register), register, to);
        } else {
            self.encoder().op(MOV_STORE_WORD, Width::NARROW, register, to);
        }
    }
}
