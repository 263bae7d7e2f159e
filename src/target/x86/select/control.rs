//! Jumps, branches and traps, and the moves that phis put on edges.

use super::Selector;
use crate::ir::{BlockId, Inst, RuntimeFunction, index};
use crate::link::code::{FrameChange, Symbol};
use crate::target::x86::encode::assembler::{Condition, Label};
use crate::target::x86::encode::encoder::Width;
use crate::target::x86::encode::forms::{CALL, PUSH, UD2};
use crate::target::x86::global::edge_moves;
use crate::target::x86::location::{Location, RAX};

#[derive(Clone, Copy)]
pub enum Trap {
    DivideByZero,
    DivideOverflow,
    Index,
}

impl Selector<'_> {
    #[inline(always)]
    pub(super) fn jump(&mut self, inst: Inst) {
        self.take_edge(inst.target(), true);
        self.next_block();
    }

    #[inline(never)]
    pub(super) fn branch(&mut self, inst: Inst) {
        let (mut condition, mut taken, mut other) = (self.test(inst.value(0)), inst.target(), inst.other_target());
        let moves = [self.has_moves(taken), self.has_moves(other)];
        if if moves[0] == moves[1] { self.is_next(self.label_of(taken)) } else { moves[0] } {
            (condition, taken, other) = (condition.inverted(), other, taken);
        }
        if moves == [true; 2] {
            let skip = self.assembler.new_label();
            self.assembler.jump_if(condition.inverted(), skip);
            self.take_edge(taken, false);
            self.assembler.bind(skip);
        } else {
            self.assembler.jump_if(condition, self.label_of(taken));
        }
        self.take_edge(other, true);
        self.next_block();
    }

    pub(super) fn unreachable(&mut self) {
        self.code().bare(UD2, Width::NARROW, RAX);
        self.next_block();
    }

    /// Makes the moves of the edge to `target`, and goes there.
    #[inline(always)]
    pub(super) fn take_edge(&mut self, target: BlockId, may_fall_through: bool) {
        if !self.function.phi_inputs.is_empty() {
            self.move_along(target);
        }
        let label = self.label_of(target);
        if !(may_fall_through && self.is_next(label)) {
            self.assembler.jump(label);
        }
    }

    #[inline(never)]
    fn move_along(&mut self, target: BlockId) {
        let Selector { function, allocation, .. } = *self;
        edge_moves(function, allocation, self.blocks[self.block], target)
            .for_each(|(to, value)| self.plan_move(to, value));
        self.move_all();
    }

    #[inline(always)]
    pub(super) fn has_moves(&self, target: BlockId) -> bool {
        !self.function.phi_inputs.is_empty()
            && edge_moves(self.function, self.allocation, self.blocks[self.block], target).next().is_some()
    }

    #[inline(always)]
    pub(super) fn label_of(&self, block: BlockId) -> Label {
        Label(index(self.allocation.destinations.get(index(block)).copied().unwrap_or(block)) as u32)
    }

    #[inline(always)]
    fn is_next(&self, label: Label) -> bool {
        self.blocks.get(self.block + 1).is_some_and(|&next| index(next) == label.0 as usize)
    }

    #[inline(always)]
    pub(super) fn next_block(&mut self) {
        self.block += 1;
        self.last_result = Location::NONE;
        let Some(&block) = self.blocks.get(self.block) else { return };
        if self.hot_loops.first() == Some(&block) {
            self.hot_loops = &self.hot_loops[1..];
            self.assembler.align_loop();
        }
        self.assembler.bind(Label(index(block) as u32));
    }

    pub(super) fn trap_if(&mut self, condition: Condition, trap: Trap) {
        let label = *self.traps[trap as usize].get_or_insert_with(|| self.assembler.new_label());
        self.assembler.jump_if(condition, label);
    }

    /// Each kind of trap is one call, after the function's last block.
    pub(super) fn trap_stubs(&mut self) {
        use RuntimeFunction::{TrapDivideByZero, TrapDivideOverflow, TrapIndex};
        for (label, handler) in self.traps.into_iter().zip([TrapDivideByZero, TrapDivideOverflow, TrapIndex]) {
            let Some(label) = label else { continue };
            self.assembler.bind(label);
            if !self.frame.is_aligned {
                self.note_frame(FrameChange::Depth(self.frame.depth));
                self.code().bare(PUSH, Width::NARROW, RAX);
                self.note_frame(FrameChange::Depth(self.frame.depth + 8));
            }
            let handler = self.context.module.runtime(handler).expect("every layer has the traps");
            self.code().transfer(CALL, Symbol::Function(handler));
            // This keeps the return address inside the function, for unwinders.
            self.code().bare(UD2, Width::NARROW, RAX);
        }
    }
}
