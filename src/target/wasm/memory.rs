//! Spells bounds checks and accesses to linear memory.

use super::code::{Bytes, Datum, Gap};
use super::emitter::{Emitter, Item};
use super::opcode::{self, Class};
use crate::ir::{Inst, Op, RuntimeFunction, Type, Value};

/// `memory.fill` is a call in most engines, so up to this many bytes are cleared by stores.
const MOST_CLEARED_BY_STORES: u64 = 128;

/// The constant part of an address.
#[derive(Clone, Copy)]
enum Offset {
    Known(u32),
    Of(Datum),
}

impl Emitter<'_> {
    /// One unsigned comparison catches a negative index too.
    pub fn check(&mut self, inst: &Inst) {
        if !self.function.may_trap(*inst) {
            return;
        }
        let (index, length) = (inst.value(0), inst.value(1));
        let ty = if Class::of(self.function.ty(index)) == Class::I64 { Type::U64 } else { Type::U32 };
        self.operand(index);
        match self.function.constant(length) {
            Some(bits) => self.push(Item::Constant(ty, bits)),
            None => self.operand(length).resize(Type::U32, ty),
        };
        self.op(if inst.op == Op::CheckIndex { Op::GreaterEqual } else { Op::Greater }, ty);
        self.trap_if(RuntimeFunction::TrapIndex);
    }

    pub fn memory(&mut self, inst: &Inst) {
        let (first, second) = (inst.value(0), inst.value(1));
        match inst.op {
            Op::Element => _ = self.operand(first).scaled(second, inst.args[2]).op(Op::Add, Type::Ptr),
            Op::LoadElement => {
                let offset = self.address(first, second, inst.ty);
                self.access(opcode::load(inst.ty), offset);
            }
            Op::StoreElement => {
                let ty = self.function.ty(inst.value(2));
                let offset = self.address(first, second, ty);
                self.operand(inst.value(2)).access(opcode::store(ty), offset);
            }
            Op::LoadGlobal => {
                self.code(Bytes::int(0)).access(opcode::load(inst.ty), Offset::Of(Datum::Global(inst.global())));
            }
            Op::StoreGlobal => {
                let store = opcode::store(self.function.ty(first));
                self.code(Bytes::int(0)).operand(first).access(store, Offset::Of(Datum::Global(inst.global())));
            }
            _ => self.zero(first, second),
        }
    }

    fn access(&mut self, opcode: [u8; 2], offset: Offset) {
        match offset {
            Offset::Known(offset) => self.code(Bytes::access(opcode, offset)),
            Offset::Of(datum) => self.code(Bytes::new(opcode)).push(Item::Gap(Gap::Offset(datum))),
        };
    }

    /// Spells the part of an element's address that is not constant, and returns the rest.
    fn address(&mut self, base: Value, index: Value, element: Type) -> Offset {
        let (inst, size) = (&self.function.insts[base], element.size());
        let datum = match inst.op {
            Op::GlobalAddress => Some(Datum::Global(inst.global())),
            Op::StringAddress => Some(Datum::String(inst.string())),
            _ => None,
        };
        if let Some(datum) = datum {
            self.scaled(index, size);
            return Offset::Of(datum);
        }
        let offset = self.base(base);
        match self.function.constant(index) {
            Some(bits) => Offset::Known(offset.wrapping_add((bits as u32).wrapping_mul(size))),
            None => {
                self.scaled(index, size).op(Op::Add, Type::Ptr);
                Offset::Known(offset)
            }
        }
    }

    /// Spells `base` less the offset that it returns.
    fn base(&mut self, base: Value) -> u32 {
        let inst = &self.function.insts[base];
        if inst.op == Op::ArrayAddress {
            self.code(self.frame_address());
            return inst.args[1];
        }
        self.operand(base);
        0
    }

    fn scaled(&mut self, index: Value, size: u32) -> &mut Self {
        if let Some(bits) = self.function.constant(index) {
            return self.code(Bytes::int((bits as u32).wrapping_mul(size)));
        }
        self.resized(index, Type::Ptr);
        if size == 1 { self } else { self.op_with(Op::ShiftLeft, Type::Ptr, size.ilog2().into()) }
    }

    fn zero(&mut self, base: Value, bytes: Value) {
        let Some(count) = self.function.constant(bytes).filter(|&count| count <= MOST_CLEARED_BY_STORES) else {
            self.operand(base).code(Bytes::int(0)).scaled(bytes, 1);
            self.code(Bytes::new(opcode::MEMORY_FILL));
            return;
        };
        let mut done = 0;
        for ty in [Type::I64, Type::I32, Type::U8] {
            while done + ty.size() <= count as u32 {
                let offset = self.base(base).wrapping_add(done);
                self.push(Item::Constant(ty, 0)).access(opcode::store(ty), Offset::Known(offset));
                done += ty.size();
            }
        }
    }
}
