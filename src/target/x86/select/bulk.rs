//! Clearing and copying runs of memory.

use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Op, Type, Value};
use crate::target::x86::encode::assembler::Label;
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RAX, RCX, RDI, RSI, RSP, XMM15};

/// Up to these sizes, memory is written by a run of stores and by a loop of them. A `rep` is slow to start.
const UNROLLED_BYTES: u64 = 128;
const LOOPED_BYTES: u64 = 1024;
/// What one store of an SSE register writes, and what one round of the loop does.
const VECTOR_BYTES: u64 = 16;
const ROUND_BYTES: u64 = 2 * VECTOR_BYTES;

/// Where a run of memory starts.
#[derive(Clone, Copy)]
pub struct Start {
    pub base: Location,
    pub offset: i32,
}

impl Start {
    /// `index` is `RSP` for none. An offset wraps only in a frame that is then refused.
    fn plus(self, index: Location, bytes: i32) -> Rm {
        Rm::indexed(self.base, index, 1, self.offset.wrapping_add(bytes))
    }

    fn at(self, bytes: u64) -> Rm {
        self.plus(RSP, bytes as i32)
    }
}

impl<P: Allocator> Selector<'_, P> {
    pub(super) fn zero(&mut self, inst: Inst) {
        let (base, bytes) = (inst.base(), inst.byte_count());
        match self.function.constant(bytes) {
            Some(bytes @ ..=LOOPED_BYTES) => {
                let base = self.in_register(base, RAX);
                if bytes < VECTOR_BYTES {
                    self.zero_few(base, bytes as i32)
                } else {
                    self.write_vectors(Start { base, offset: 0 }, None, bytes)
                }
            }
            _ => {
                let done = self.assembler.new_label();
                self.assign(RCX, bytes);
                if self.function.constant(bytes).is_none() {
                    self.zero_if_short(base, done);
                }
                // `RDI` may hold a value, which waits in the SSE scratch register.
                self.sse(Instruction::new(MOVQ_TO_XMM, XMM15).width(Width::WIDE), RDI);
                self.assign(RDI, base);
                self.encoder().op(XOR, Width::NARROW, RAX, RAX);
                self.encoder().bare(REP_STOSB, Width::NARROW, RAX);
                self.sse(Instruction::new(MOVQ_FROM_XMM, XMM15).width(Width::WIDE), RDI);
                self.assembler.bind(done);
            }
        }
    }

    /// Clears `RCX` bytes and goes to `done`, unless they are enough for a `rep`. It works down from the end in pieces of
    /// the largest size that fits, and the piece at the start may overlap the one after it.
    fn zero_if_short(&mut self, base: Value, done: Label) {
        let is_long = self.assembler.new_label();
        self.compare_with(Width::WIDE, RCX.into(), LOOPED_BYTES as i32);
        self.assembler.jump_if(Condition::ABOVE, is_long);
        let start = Start { base: self.in_register(base, RAX), offset: 0 };
        self.sse(Instruction::new(XORPS, XMM15), XMM15);
        for size in [VECTOR_BYTES as i32, 4, 1] {
            let (again, is_less) = (self.assembler.new_label(), self.assembler.new_label());
            let store = |selector: &mut Self, to: Rm| match size {
                1 => selector.encoder().op_with(MOV_IMM_BYTE, Width::NARROW, RAX, to, 0, 1),
                4 => selector.sse(Instruction::new(MOVSS_STORE, XMM15), to),
                _ => selector.sse(Instruction::new(MOVUPS_STORE, XMM15), to),
            };
            self.encoder().op_immediate(SUB_IMM, Width::NARROW, RCX, RCX, size);
            self.assembler.jump_if(Condition::BELOW, is_less);
            self.assembler.bind(again);
            store(self, start.plus(RCX, 0));
            self.encoder().op_immediate(SUB_IMM, Width::NARROW, RCX, RCX, size);
            self.assembler.jump_if(Condition::ABOVE, again);
            store(self, start.at(0));
            self.assembler.jump(done);
            self.assembler.bind(is_less);
            self.encoder().op_immediate(ADD_IMM, Width::NARROW, RCX, RCX, size);
        }
        self.assembler.jump(done);
        self.assembler.bind(is_long);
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

    pub(super) fn copy_record(&mut self, inst: Inst) {
        let to = self.start_of(inst.base(), RAX);
        self.copy_bytes(to, inst.source(), self.context.module.shapes.size(inst.shape()));
    }

    /// Copies from the address `source`, and changes only scratch registers. Of those, `to` may mention just `RAX`.
    pub(super) fn copy_bytes(&mut self, to: Start, source: Value, bytes: u32) {
        let (bytes, spare) = (u64::from(bytes), if to.base == RAX { RCX } else { RAX });
        if bytes < Type::F32.size().into() {
            return self.copy_subwords(to, source, bytes);
        }
        let from = self.start_of(source, spare);
        // The loop counts in `RCX`.
        if bytes > if from.base == RCX { UNROLLED_BYTES } else { LOOPED_BYTES } {
            self.copy_string(to, from, bytes);
        } else if bytes >= VECTOR_BYTES {
            self.write_vectors(to, Some(from), bytes);
        } else {
            // A load that spans two earlier stores must wait for them, so the pieces overlap only where they have to.
            let mut done = 0;
            while done < bytes {
                let is_wide = bytes >= 8 && bytes - done > 4;
                let (load, store, size) = if is_wide { (MOVSD, MOVSD_STORE, 8) } else { (MOVSS, MOVSS_STORE, 4) };
                let offset = done.min(bytes - size);
                done += size;
                self.sse(Instruction::new(load, XMM15), from.at(offset));
                self.sse(Instruction::new(store, XMM15), to.at(offset));
            }
        }
    }

    fn start_of(&mut self, address: Value, spare: Location) -> Start {
        match self.inst(address) {
            array if array.op == Op::ArrayAddress => {
                Start { base: self.frame.base, offset: self.frame.array_offset(array) as i32 }
            }
            _ => Start { base: self.in_register(address, spare), offset: 0 },
        }
    }

    /// Each piece overwrites the register that its address may be in.
    fn copy_subwords(&mut self, to: Start, source: Value, bytes: u64) {
        let ty = if bytes == 1 { Type::U8 } else { Type::U16 };
        for offset in pieces(0, bytes, ty.size().into()) {
            let from = self.start_of(source, RCX);
            self.extend(ty, RCX, from.at(offset));
            self.store_subword(ty, to.at(offset), RCX);
        }
    }

    /// `RDI` and `RSI` may hold values, which wait in `XMM15` and `RAX`.
    fn copy_string(&mut self, to: Start, from: Start, bytes: u64) {
        self.encoder().op(LEA, Width::WIDE, RCX, from.at(0));
        self.sse(Instruction::new(MOVQ_TO_XMM, XMM15).width(Width::WIDE), RDI);
        self.encoder().op(LEA, Width::WIDE, RDI, to.at(0));
        self.copy(Type::Ptr, RAX, RSI);
        self.copy(Type::Ptr, RSI, RCX);
        self.load_integer(RCX, Type::I32, bytes);
        self.encoder().bare(REP_MOVSB, Width::NARROW, RAX);
        self.copy(Type::Ptr, RSI, RAX);
        self.sse(Instruction::new(MOVQ_FROM_XMM, XMM15).width(Width::WIDE), RDI);
    }

    /// Writes what is at `from`, or else zeros.
    fn write_vectors(&mut self, to: Start, from: Option<Start>, bytes: u64) {
        if from.is_none() {
            self.sse(Instruction::new(XORPS, XMM15), XMM15);
        }
        let write = |selector: &mut Self, index: Location, offset: i32| {
            if let Some(from) = from {
                selector.sse(Instruction::new(MOVUPS, XMM15), from.plus(index, offset));
            }
            selector.sse(Instruction::new(MOVUPS_STORE, XMM15), to.plus(index, offset));
        };
        let looped = if bytes > UNROLLED_BYTES { (bytes - 1) / ROUND_BYTES * ROUND_BYTES } else { 0 };
        if looped > 0 {
            let again = self.assembler.new_label();
            self.load_integer(RCX, Type::I32, looped);
            self.assembler.bind(again);
            for back in [VECTOR_BYTES, ROUND_BYTES] {
                write(self, RCX, -(back as i32));
            }
            self.encoder().op_immediate(SUB_IMM, Width::NARROW, RCX, RCX, ROUND_BYTES as i32);
            self.assembler.jump_if(Condition::NOT_EQUAL, again);
        }
        pieces(looped, bytes, VECTOR_BYTES).for_each(|offset| write(self, RSP, offset as i32));
    }
}

/// The offsets of pieces of `size` bytes that cover `start..end`. The last may overlap the one before.
fn pieces(start: u64, end: u64, size: u64) -> impl Iterator<Item = u64> {
    (start..end).step_by(size as usize).map(move |offset| offset.min(end - size))
}
