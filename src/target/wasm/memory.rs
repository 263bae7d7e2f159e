//! Translates bounds checks and accesses to linear memory.

use super::code::{Bytes, Datum, Relocation};
use super::emitter::{Emitter, Item};
use super::opcode::{self, NumType};
use crate::ir::{Inst, Op, RuntimeFunction, Type, Value};

/// `memory.fill` is a call in most engines, so up to this many bytes are cleared by stores.
const MOST_CLEARED_BY_STORES: u64 = 128;
/// The same for `memory.copy`.
const MOST_COPIED_BY_STORES: u32 = 64;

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
        let (index, length) = (inst.checked(), inst.length());
        let ty = if NumType::of(self.function.ty(index)) == NumType::I64 { Type::U64 } else { Type::U32 };
        self.operand(index);
        match self.function.constant(length) {
            Some(bits) => self.push(Item::Constant(ty, bits)),
            None => self.operand(length).resize(Type::U32, ty),
        };
        self.op(if inst.op == Op::CheckIndex { Op::GreaterEqual } else { Op::Greater }, ty);
        self.trap_if(RuntimeFunction::TrapIndex);
    }

    pub fn memory(&mut self, inst: &Inst) {
        match inst.op {
            Op::Element => {
                _ = self.operand(inst.base()).scaled(inst.index(), inst.element_size()).op(Op::Add, Type::Ptr)
            }
            Op::LoadElement => {
                let offset = self.address(inst.base(), inst.index(), inst.ty);
                self.access(opcode::load(inst.ty), offset);
            }
            Op::StoreElement => {
                let ty = self.function.ty(inst.stored_element());
                let offset = self.address(inst.base(), inst.index(), ty);
                self.operand(inst.stored_element()).access(opcode::store(ty), offset);
            }
            Op::LoadGlobal => {
                self.code(Bytes::int(0)).access(opcode::load(inst.ty), Offset::Of(Datum::Global(inst.global())));
            }
            Op::StoreGlobal => {
                let store = opcode::store(self.function.ty(inst.stored()));
                self.code(Bytes::int(0)).operand(inst.stored()).access(store, Offset::Of(Datum::Global(inst.global())));
            }
            Op::Zero => self.zero(inst.base(), inst.byte_count()),
            Op::Copy => self.copy(inst.base(), inst.source(), self.module.shapes.size(inst.shape())),
            op => unreachable!("`{}` does not concern memory", op.name()),
        }
    }

    fn access(&mut self, opcode: [u8; 2], offset: Offset) {
        match offset {
            Offset::Known(offset) => self.code(Bytes::access(opcode, offset)),
            Offset::Of(datum) => self.code(Bytes::new(opcode)).push(Item::Relocation(Relocation::Offset(datum))),
        };
    }

    /// Pushes the part of an element's address that is not constant, and returns the rest.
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

    /// Pushes `base` less the offset that it returns.
    fn base(&mut self, base: Value) -> u32 {
        let inst = &self.function.insts[base];
        if inst.op == Op::ArrayAddress {
            self.code(self.frame_address());
            return inst.array_offset();
        }
        self.operand(base);
        0
    }

    fn scaled(&mut self, index: Value, size: u32) -> &mut Self {
        if let Some(bits) = self.function.constant(index) {
            return self.code(Bytes::int((bits as u32).wrapping_mul(size)));
        }
        self.resized(index, Type::Ptr);
        match size {
            1 => self,
            _ if size.is_power_of_two() => self.op_with(Op::ShiftLeft, Type::Ptr, size.ilog2().into()),
            _ => self.op_with(Op::Mul, Type::Ptr, size.into()),
        }
    }

    fn zero(&mut self, base: Value, bytes: Value) {
        let Some(count) = self.function.constant(bytes).filter(|&count| count <= MOST_CLEARED_BY_STORES) else {
            self.operand(base).code(Bytes::int(0)).scaled(bytes, 1);
            self.code(Bytes::new(opcode::MEMORY_FILL));
            return;
        };
        for (at, ty) in words(count as u32) {
            let offset = self.base(base).wrapping_add(at);
            self.push(Item::Constant(ty, 0)).access(opcode::store(ty), Offset::Known(offset));
        }
    }

    /// Both addresses are pushed before the first load, so the code that makes them cannot come after it.
    fn copy(&mut self, base: Value, source: Value, bytes: u32) {
        if bytes > MOST_COPIED_BY_STORES {
            self.operand(base).operand(source).code(Bytes::int(bytes)).code(Bytes::new(opcode::MEMORY_COPY));
            return;
        }
        for (at, ty) in words(bytes) {
            let [to, from] = [base, source].map(|address| Offset::Known(self.base(address).wrapping_add(at)));
            self.access(opcode::load(ty), from);
            self.access(opcode::store(ty), to);
        }
    }
}

/// The offsets and types of the accesses that cover `bytes`, widest first.
fn words(bytes: u32) -> impl Iterator<Item = (u32, Type)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let ty = [Type::I64, Type::I32, Type::U8].into_iter().find(|ty| done + ty.size() <= bytes)?;
        done += ty.size();
        Some((done - ty.size(), ty))
    })
}
