//! Jumps and branches, and the moves that phis put on edges.

use std::hint::select_unpredictable;

use super::selector::{Allocator, Selector};
use crate::ir::{BlockId, Inst, Op};
use crate::target::x86::encode::assembler::Label;
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::Width;
use crate::target::x86::encode::forms::UD2;
use crate::target::x86::location::{Location, RAX};

/// A raised latch, a test of the bound, and the `switch`.
const BLOCKS_TO_DISPATCH: usize = 3;

impl<P: Allocator> Selector<'_, P> {
    #[inline(always)]
    pub(super) fn jump(&mut self, inst: Inst) {
        self.take_edge(inst.target(), true);
        self.next_block();
    }

    #[inline(never)]
    pub(super) fn branch(&mut self, inst: Inst) {
        let condition = self.test(inst.condition());
        self.branch_on(condition, inst);
    }

    /// A branch whose condition is true if `condition` holds of the flags.
    #[inline(always)]
    pub(super) fn branch_on(&mut self, condition: Condition, inst: Inst) {
        let (if_true, if_false) = (inst.target(), inst.other_target());
        let moves = [self.has_moves(if_true), self.has_moves(if_false)];
        // The conditional jump is best for an edge that has no moves, and then for one that cannot fall through.
        let inverts = if moves[0] == moves[1] { self.is_next(if_true) } else { moves[0] };
        let condition = select_unpredictable(inverts, condition.inverted(), condition);
        let taken = select_unpredictable(inverts, if_false, if_true);
        let other = select_unpredictable(inverts, if_true, if_false);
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
        self.encoder().bare(UD2, Width::NARROW, RAX);
        self.next_block();
    }

    /// Makes the moves of the edge to `target`, and goes there.
    #[inline(always)]
    pub(super) fn take_edge(&mut self, target: BlockId, may_fall_through: bool) {
        if self.placement.has_phis() {
            self.move_along(target);
        }
        if !(may_fall_through && self.is_next(target)) {
            self.assembler.jump(self.label_of(target));
        }
    }

    #[inline(never)]
    fn move_along(&mut self, target: BlockId) {
        self.placement.edge_moves(self.blocks[self.block], target).for_each(|(to, value)| self.queue_move(to, value));
        self.flush_moves();
    }

    #[inline(always)]
    pub(super) fn has_moves(&self, target: BlockId) -> bool {
        self.placement.has_phis() && self.placement.edge_moves(self.blocks[self.block], target).next().is_some()
    }

    #[inline(always)]
    pub(super) fn label_of(&self, block: BlockId) -> Label {
        Label::of(self.placement.destination(block))
    }

    #[inline(always)]
    pub(super) fn is_next(&self, target: BlockId) -> bool {
        self.blocks.get(self.block + 1) == Some(&self.placement.destination(target))
    }

    #[inline(always)]
    pub(super) fn next_block(&mut self) {
        self.block += 1;
        self.last_result = Location::NONE;
        if P::IS_GLOBAL {
            self.in_flags = None;
        }
        let Some(&block) = self.blocks.get(self.block) else { return };
        if self.placement.should_align(block) {
            self.align_loop(block);
        }
        self.assembler.bind(Label::of(block));
    }

    #[inline(never)]
    fn align_loop(&mut self, top: BlockId) {
        let mut near_top = self.blocks[self.block..].iter().take(BLOCKS_TO_DISPATCH);
        let dispatches = near_top.any(|&block| self.function.terminator(block).op == Op::Switch);
        self.assembler.align_loop(Label::of(top), dispatches);
    }
}
