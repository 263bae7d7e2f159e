//! Entering and leaving a region. At a cut, `rsp` points to the shared part of the frame.

use super::frame::LEAST_SHARED_BYTES;
use super::selector::{Allocator, Selector};
use crate::ir::Part;
use crate::link::code::FrameChange;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::{ADD_IMM, ADD_IMM32, MOV_STORE};
use crate::target::x86::location::{RAX, RSP};

impl<P: Allocator> Selector<'_, P> {
    pub(super) fn enter_later_region(&mut self) {
        let depth = self.frame.depth - self.frame.own_bytes;
        self.note_frame(FrameChange::Depth(depth));
        self.extend_stack(depth, self.frame.own_bytes);
        for &(variable, to) in &self.allocation.parameters {
            let from = self.allocation.shared_slot(self.function.region.slots[variable].before);
            self.copy(self.function.variables[variable].ty, to, from);
        }
    }

    /// A later region extends the stack from here, and so cannot step over its guard.
    pub(super) fn touch_shared_frame(&mut self) {
        self.encoder().op(MOV_STORE, Width::NARROW, RAX, Rm::at(RSP, 0));
    }

    pub(super) fn next_region(&mut self) {
        for (variable, live) in self.function.variables.iter().filter(|(_, variable)| variable.is_live_out) {
            let to = self.allocation.shared_slot(self.function.region.slots[variable].after);
            self.copy(live.ty, to, self.allocation.homes[variable]);
        }
        let own_bytes = self.frame.own_bytes;
        self.encoder().op_immediate(ADD_IMM, Width::WIDE, RSP, RSP, own_bytes as i32);
        self.note_frame(FrameChange::Depth(self.frame.depth - own_bytes));
        self.assembler.jump_to_end();
        self.after_leaving();
    }

    /// Gives up the frame, as far as the callee-saved registers. A later region leaves room to add the true size of the
    /// shared part, which is known only once the first has been compiled.
    pub(super) fn release_frame(&mut self) {
        let bytes = self.frame.bytes as i32;
        if self.function.region.part != Part::Later {
            return self.encoder().op_immediate(ADD_IMM, Width::WIDE, RSP, RSP, bytes);
        }
        debug_assert_eq!(self.frame.bytes, self.frame.own_bytes + LEAST_SHARED_BYTES);
        self.encoder().op_with(ADD_IMM32, Width::WIDE, RSP, RSP, bytes, size_of::<i32>());
        self.assembler.note_frame_size();
    }
}
