//! Failed checks. Each kind of trap is one call to the runtime, after the function's last block.

use super::selector::{Selector, Trap};
use crate::link::code::{FrameChange, Symbol};
use crate::target::x86::abi::STACK_WORD;
use crate::target::x86::allocation::Placement;
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::Width;
use crate::target::x86::encode::forms::{CALL, PUSH, UD2};
use crate::target::x86::location::RAX;

impl<P: Placement> Selector<'_, P> {
    pub(super) fn trap_if(&mut self, condition: Condition, trap: Trap) {
        let label = *self.traps[trap as usize].get_or_insert_with(|| self.assembler.new_label());
        self.assembler.jump_if(condition, label);
    }

    pub(super) fn trap_stubs(&mut self) {
        for trap in Trap::ALL {
            let Some(label) = self.traps[trap as usize] else { continue };
            self.assembler.bind(label);
            if !self.frame.is_aligned {
                self.note_frame(FrameChange::Depth(self.frame.depth));
                self.encoder().bare(PUSH, Width::NARROW, RAX);
                self.note_frame(FrameChange::Depth(self.frame.depth + STACK_WORD));
            }
            let handler = self.context.module.runtime(trap.handler()).expect("the runtime has every trap's handler");
            self.encoder().transfer(CALL, Symbol::Function(handler));
            // This keeps the return address inside the function, for unwinders.
            self.encoder().bare(UD2, Width::NARROW, RAX);
        }
    }
}
