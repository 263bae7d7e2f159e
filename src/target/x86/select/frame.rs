//! The frame, and entering and leaving it.
//!
//! From `rsp` up: outgoing arguments, slots, registers kept across a call, local arrays, callee-saved registers and
//! the return address. There is no frame pointer.

use super::Selector;
use super::integer::{ADD_IMM, SUB_IMM};
use crate::ir::{Function, FunctionId, Linkage, Type, index};
use crate::link::code::FrameChange;
use crate::target::Context;
use crate::target::x86::allocation::Allocation;
use crate::target::x86::encode::assembler::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::location::*;

const PAGE: u32 = 4096;
/// It leaves room for the caller's arguments within a 32-bit displacement.
const MAX_FRAME_BYTES: u64 = (1 << 31) - (1 << 28);

#[derive(Clone, Copy)]
pub struct Frame {
    /// The set of registers that it pushes.
    pushed: u32,
    /// What it takes below those.
    bytes: u32,
    /// The offsets of those parts.
    pub saves: u32,
    pub arrays: u32,
    /// How far the caller's stack pointer is above `rsp`.
    pub depth: u32,
    /// Whether `rsp` is a multiple of 16.
    pub is_aligned: bool,
}

impl Frame {
    /// `None` if it is too large.
    pub fn new(context: &Context, id: FunctionId, function: &Function, allocation: &Allocation) -> Option<Frame> {
        let pushed = allocation.used_registers & CALLEE_SAVED;
        let saves = u64::from(allocation.outgoing_bytes) + allocation.slot_bytes.next_multiple_of(8);
        let arrays = saves + u64::from(8 * allocation.most_saved);
        let mut bytes = u32::try_from(arrays + u64::from(function.array_bytes))
            .ok()
            .filter(|&it| u64::from(it) <= MAX_FRAME_BYTES)?;

        // The kernel enters a program with no return address on the stack.
        let module = context.module;
        let is_entry = module.entry() == Some(id);
        let above = 8 + 8 * pushed.count_ones();
        let is_aligned = (above + bytes).is_multiple_of(16) != is_entry;
        bytes += if allocation.has_calls && !is_aligned { 8 } else { 0 };
        let (saves, arrays, is_aligned) = (saves as u32, arrays as u32, is_aligned || allocation.has_calls);
        Some(Frame { pushed, bytes, saves, arrays, depth: above + bytes, is_aligned })
    }
}

impl Selector<'_> {
    pub(super) fn prologue(&mut self, id: FunctionId) {
        self.code().slot_bias = self.allocation.slot_bias();
        let mut depth = 8;
        for register in registers(self.frame.pushed) {
            self.code().bare(PUSH, Width::NARROW, register);
            depth += 8;
            self.note_frame(FrameChange::Depth(depth));
            self.note_frame(FrameChange::Saved { register: register.0 as u8, depth });
        }
        let probed = self.frame.bytes / PAGE * PAGE;
        if probed > 0 {
            self.probe(depth, probed);
        }
        if self.frame.bytes > probed {
            let rest = self.frame.bytes - probed;
            self.code().op_immediate(SUB_IMM, Width::WIDE, RSP, RSP, rest as i32);
            self.note_frame(FrameChange::Depth(self.frame.depth));
        }
        self.receive_parameters(self.context.module.functions[id].linkage != Linkage::Private);
    }

    /// Touches each page on the way down, so that the frame cannot step over the stack's guard.
    fn probe(&mut self, depth: u32, bytes: u32) {
        let again = self.assembler.new_label();
        self.code().op(LEA, Width::WIDE, RAX, Rm::at(RSP, -(bytes as i32)));
        self.note_frame(FrameChange::DepthFromRax(depth + bytes));
        self.assembler.bind(again);
        self.code().op_immediate(SUB_IMM, Width::WIDE, RSP, RSP, PAGE as i32);
        self.code().op(MOV_STORE, Width::NARROW, RAX, Rm::at(RSP, 0));
        self.code().op(CMP, Width::WIDE, RSP, RAX);
        self.assembler.jump_if(Condition::NOT_EQUAL, again);
        self.note_frame(FrameChange::Depth(depth + bytes));
    }

    /// C may leave anything above an argument's own bits.
    fn receive_parameters(&mut self, may_come_from_c: bool) {
        let Selector { function, allocation, .. } = *self;
        let mut places = Arguments::default();
        let variables = function.variables.values().take(function.parameter_count as usize);
        self.scratch.parameters.clear();
        self.scratch.parameters.extend(variables.map(|variable| places.next(variable.ty)));
        for &(variable, to) in &allocation.parameters {
            if let Argument::Register(from) = self.scratch.parameters[index(variable)] {
                let ty = function.variables[variable].ty;
                match ty {
                    Type::Bool | Type::U8 if may_come_from_c => self.extend_byte(from, from),
                    Type::I32 | Type::U32 if may_come_from_c && to == from => {
                        self.code().op(MOV, Width::NARROW, to, to)
                    }
                    _ => {}
                }
                self.scratch.moves.add(ty, to, from);
            }
        }
        self.move_all();
        for &(variable, to) in allocation.parameters.iter().filter(|_| places.stack_bytes > 0) {
            if let Argument::Stack(offset) = self.scratch.parameters[index(variable)] {
                let (ty, from) = (
                    function.variables[variable].ty,
                    Location::slot(self.frame.depth + offset - allocation.outgoing_bytes),
                );
                if ty.size() == 1 {
                    self.extend_byte(RAX, from);
                }
                self.copy(ty, to, if ty.size() == 1 { RAX } else { from });
            }
        }
    }

    /// Returns, with any result in place.
    #[inline(always)]
    pub(super) fn leave(&mut self) {
        if self.frame.depth > 8 {
            self.epilogue();
        }
        self.code().bare(RET, Width::NARROW, RAX);
        self.after_leaving();
    }

    pub(super) fn epilogue(&mut self) {
        let Frame { bytes, mut depth, mut pushed, .. } = self.frame;
        if bytes > 0 {
            self.code().op_immediate(ADD_IMM, Width::WIDE, RSP, RSP, bytes as i32);
            depth -= bytes;
            self.note_frame(FrameChange::Depth(depth));
        }
        while let Some(highest) = pushed.checked_ilog2() {
            self.code().bare(POP, Width::NARROW, Location(highest));
            (pushed, depth) = (pushed ^ 1 << highest, depth - 8);
            self.note_frame(FrameChange::Depth(depth));
        }
    }

    #[inline(always)]
    pub(super) fn after_leaving(&mut self) {
        if self.frame.depth > 8 {
            self.note_frame(FrameChange::Depth(self.frame.depth));
        }
        self.next_block();
    }

    #[inline(always)]
    pub(super) fn note_frame(&mut self, change: FrameChange) {
        if self.context.unwind {
            self.assembler.note_frame(change);
        }
    }
}
