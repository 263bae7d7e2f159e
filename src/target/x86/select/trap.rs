//! Failed checks. Each kind of trap is one call to the runtime, after the function's last block.
//!
//! In a function that has positions, there is one call for each kind and file. A check reaches it through a stub for
//! its line, which loads the line's number.

use super::selector::{Allocator, Selector};
use crate::ir::{RuntimeFunction, Type};
use crate::link::code::{FrameChange, Symbol};
use crate::target::x86::abi::STACK_WORD;
use crate::target::x86::encode::assembler::Label;
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::{CALL, LEA, PUSH, UD2};
use crate::target::x86::location::{RAX, RDI, RSI};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trap {
    DivideByZero,
    DivideOverflow,
    Index,
}

impl Trap {
    pub const ALL: [Trap; 3] = [Trap::DivideByZero, Trap::DivideOverflow, Trap::Index];

    fn handler(self) -> RuntimeFunction {
        match self {
            Trap::DivideByZero => RuntimeFunction::TrapDivideByZero,
            Trap::DivideOverflow => RuntimeFunction::TrapDivideOverflow,
            Trap::Index => RuntimeFunction::TrapIndex,
        }
    }

    fn placed_handler(self) -> RuntimeFunction {
        match self {
            Trap::DivideByZero => RuntimeFunction::TrapDivideByZeroAt,
            Trap::DivideOverflow => RuntimeFunction::TrapDivideOverflowAt,
            Trap::Index => RuntimeFunction::TrapIndexAt,
        }
    }
}

/// Where a run of checks at one place in the sources jumps when one fails.
#[derive(Clone, Copy)]
pub struct Site {
    trap: Trap,
    file: u32,
    line: u32,
    label: Label,
}

impl<P: Allocator> Selector<'_, P> {
    pub(super) fn trap_if(&mut self, condition: Condition, trap: Trap) {
        let label = self.traps[trap as usize].unwrap_or_else(|| self.new_trap_label(trap));
        self.assembler.jump_if(condition, label);
    }

    #[inline(never)]
    fn new_trap_label(&mut self, trap: Trap) -> Label {
        let label = self.assembler.new_label();
        if let Some(position) = self.position {
            let (file, line) = self.context.sources.line_at(position);
            self.scratch.sites.push(Site { trap, file: file as u32, line, label });
        }
        *self.traps[trap as usize].insert(label)
    }

    pub(super) fn trap_stubs(&mut self) {
        for trap in Trap::ALL {
            let Some(label) = self.traps[trap as usize] else { continue };
            self.assembler.bind(label);
            self.call_handler(trap.handler());
        }
    }

    /// The line table puts the stubs down to `position`.
    #[inline(never)]
    pub(super) fn placed_trap_stubs(&mut self, position: u32) {
        let mut sites = std::mem::take(&mut self.scratch.sites);
        if !sites.is_empty() {
            self.assembler.note_line(position);
        }
        sites.sort_unstable_by_key(|site| (site.trap, site.file, site.line));
        for in_file in sites.chunk_by(|one, next| (one.trap, one.file) == (next.trap, next.file)) {
            let call = self.assembler.new_label();
            for (number, on_line) in in_file.chunk_by(|one, next| one.line == next.line).enumerate() {
                // This ends the stub before. The last one falls through.
                if number > 0 {
                    self.assembler.jump(call);
                }
                on_line.iter().for_each(|site| self.assembler.bind(site.label));
                self.load_integer(RSI, Type::U32, on_line[0].line.into());
            }
            self.assembler.bind(call);
            self.encoder().op(LEA, Width::WIDE, RDI, Rm::Symbol(Symbol::Path(in_file[0].file), 0));
            self.call_handler(in_file[0].trap.placed_handler());
        }
        self.scratch.sites = sites;
    }

    fn call_handler(&mut self, handler: RuntimeFunction) {
        if !self.frame.is_aligned {
            self.encoder().bare(PUSH, Width::NARROW, RAX);
            self.note_frame(FrameChange::Depth(self.frame.depth + STACK_WORD));
        }
        self.call_handler_when_aligned(handler);
        if !self.frame.is_aligned {
            self.note_frame(FrameChange::Depth(self.frame.depth));
        }
    }

    pub(super) fn call_handler_when_aligned(&mut self, handler: RuntimeFunction) {
        let handler = self.context.module.runtime(handler).expect("the runtime has every trap's handler");
        self.encoder().transfer(CALL, Symbol::Function(handler));
        // This keeps the return address inside the function, for unwinders.
        self.encoder().bare(UD2, Width::NARROW, RAX);
    }
}
