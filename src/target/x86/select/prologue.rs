//! Entering and leaving the frame.

use super::frame::Frame;
use super::selector::{Allocator, Selector};
use crate::ir::{FunctionId, Linkage, Part, Type, index};
use crate::link::code::FrameChange;
use crate::target::x86::abi::{Argument, Arguments, STACK_WORD};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width, is_subword};
use crate::target::x86::encode::forms::*;
use crate::target::x86::location::{Location, RAX, RSP};

pub(super) const PAGE: u32 = 4096;

impl<P: Allocator> Selector<'_, P> {
    pub(super) fn prologue(&mut self, id: FunctionId) {
        let (base, bias) = (self.frame.base, self.allocation.slot_bias());
        self.encoder().place_slots(base, bias);
        if self.function.region.part == Part::Later {
            return self.enter_later_region();
        }
        let mut depth = STACK_WORD;
        for register in self.frame.pushed.iter() {
            self.encoder().bare(PUSH, Width::NARROW, register);
            depth += STACK_WORD;
            self.note_frame(FrameChange::Depth(depth));
            self.note_frame(FrameChange::Saved { register: register.0 as u8, depth });
        }
        self.extend_stack(depth, self.frame.bytes);
        if self.function.is_region() {
            self.touch_shared_frame();
        }
        if base != RSP {
            self.encoder().op(MOV, Width::WIDE, base, RSP);
            self.note_frame(FrameChange::DepthFromRbp(self.frame.depth));
        }
        self.receive_parameters(id);
    }

    /// Takes the last `bytes` of the frame, from `depth`.
    #[inline]
    pub(super) fn extend_stack(&mut self, depth: u32, bytes: u32) {
        let probed = bytes / PAGE * PAGE;
        if probed > 0 {
            self.probe(depth, probed);
        }
        if bytes > probed {
            self.encoder().op_immediate(SUB_IMM, Width::WIDE, RSP, RSP, (bytes - probed) as i32);
            self.note_frame(FrameChange::Depth(self.frame.depth));
        }
    }

    /// Touches each page on the way down, so that the frame cannot step over the stack's guard.
    fn probe(&mut self, depth: u32, bytes: u32) {
        let again = self.assembler.new_label();
        self.encoder().op(LEA, Width::WIDE, RAX, Rm::at(RSP, -(bytes as i32)));
        self.note_frame(FrameChange::DepthFromRax(depth + bytes));
        self.assembler.bind(again);
        self.encoder().op_immediate(SUB_IMM, Width::WIDE, RSP, RSP, PAGE as i32);
        self.encoder().op(MOV_STORE, Width::NARROW, RAX, Rm::at(RSP, 0));
        self.encoder().op(CMP, Width::WIDE, RSP, RAX);
        self.assembler.jump_if(Condition::NOT_EQUAL, again);
        self.note_frame(FrameChange::Depth(depth + bytes));
    }

    /// A foreign caller may leave anything above an argument's own bits.
    fn receive_parameters(&mut self, id: FunctionId) {
        let Selector { context, function, allocation, .. } = *self;
        let may_be_foreign =
            context.module.has_raw_pointers || context.module.functions[id].linkage != Linkage::Private;
        let mut places = Arguments::of(context.module, id);
        let variables = function.variables.values().take(function.parameter_count as usize);
        self.scratch.parameters.clear();
        self.scratch.parameters.extend(variables.map(|variable| places.next(variable.ty)));
        for &(variable, to) in &allocation.parameters {
            if let Argument::Register(from) = self.scratch.parameters[index(variable)] {
                let ty = function.variables[variable].ty;
                match ty {
                    // It may be a field of the caller's record.
                    Type::Bool if may_be_foreign && context.module.is_loaded => {
                        self.extend(ty, from, from.into());
                        self.make_bool(from);
                    }
                    _ if may_be_foreign && is_subword(ty) => self.extend(ty, from, from.into()),
                    Type::I32 | Type::U32 if may_be_foreign && to == from => {
                        self.encoder().op(MOV, Width::NARROW, to, to)
                    }
                    _ => {}
                }
                self.scratch.moves.add(ty, to, from);
            }
        }
        self.flush_moves();
        for &(variable, to) in
            allocation.parameters.iter().filter(|_| places.stack_bytes > 0 || context.module.has_raw_pointers)
        {
            let ty = function.variables[variable].ty;
            // Slots count from above the outgoing arguments.
            let slot_at = |offset| Location::slot(self.frame.depth + offset - allocation.outgoing_bytes);
            let from = match self.scratch.parameters[index(variable)] {
                Argument::Register(_) => continue,
                Argument::Stack(offset) if is_subword(ty) => {
                    self.extend(ty, RAX, slot_at(offset).into());
                    RAX
                }
                Argument::Stack(offset) => slot_at(offset),
                Argument::Record { offset, .. } => {
                    let record = slot_at(offset);
                    self.encoder().op(LEA, Width::WIDE, RAX, record);
                    RAX
                }
            };
            self.copy(ty, to, from);
        }
    }

    /// Returns, with any result in place.
    #[inline(always)]
    pub(super) fn leave(&mut self) {
        if self.frame.depth > STACK_WORD {
            self.epilogue();
        }
        self.encoder().bare(RET, Width::NARROW, RAX);
        self.after_leaving();
    }

    pub(super) fn epilogue(&mut self) {
        let Frame { base, bytes, mut depth, mut pushed, .. } = self.frame;
        if base != RSP {
            self.encoder().op(MOV, Width::WIDE, RSP, base);
            self.note_frame(FrameChange::Depth(depth));
        }
        if bytes > 0 {
            self.release_frame();
            depth -= bytes;
            self.note_frame(FrameChange::Depth(depth));
        }
        while let Some(register) = pushed.pop_highest() {
            self.encoder().bare(POP, Width::NARROW, register);
            depth -= STACK_WORD;
            self.note_frame(FrameChange::Depth(depth));
        }
    }

    /// The code after an epilogue still has the whole frame.
    #[inline(always)]
    pub(super) fn after_leaving(&mut self) {
        if self.frame.depth > STACK_WORD {
            let change = if self.frame.base == RSP { FrameChange::Depth } else { FrameChange::DepthFromRbp };
            self.note_frame(change(self.frame.depth));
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
