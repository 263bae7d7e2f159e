//! The rare cases of conversions. Where time is spent on better code they follow the last block, so that the common
//! case takes no branch.

use super::selector::{Allocator, Selector};
use crate::ir::Type;
use crate::target::x86::encode::assembler::Label;
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::location::Location;

/// A conversion whose common case has been tried.
#[derive(Clone, Copy)]
pub struct Conversion {
    pub from: Type,
    pub to: Type,
    pub input: Location,
    pub work: Location,
}

#[derive(Clone, Copy)]
pub struct Detour {
    conversion: Conversion,
    start: Label,
    back: Label,
    position: Option<u32>,
}

impl<P: Allocator> Selector<'_, P> {
    /// Mends `conversion` if `is_rare` holds.
    pub(super) fn detour_if(&mut self, is_rare: Condition, conversion: Conversion) {
        let back = self.assembler.new_label();
        if P::IS_GLOBAL {
            let start = self.assembler.new_label();
            self.assembler.jump_if(is_rare, start);
            self.scratch.detours.push(Detour { conversion, start, back, position: self.position });
        } else {
            self.assembler.jump_if(is_rare.inverted(), back);
            self.mend(conversion, back);
        }
        self.assembler.bind(back);
    }

    #[inline(never)]
    pub(super) fn write_detours(&mut self) {
        self.assembler.end_blocks();
        while let Some(Detour { conversion, start, back, position }) = self.scratch.detours.pop() {
            position.inspect(|&position| self.assembler.note_line(position));
            self.assembler.bind(start);
            self.mend(conversion, back);
            self.assembler.jump(back);
        }
    }
}
