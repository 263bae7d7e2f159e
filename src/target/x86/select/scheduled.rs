//! The walk over a function that the global allocator has scheduled and placed.

use super::selector::{FramedFunction, Scratch, Selector};
use crate::ir::{BlockId, Inst, Value, index};
use crate::target::x86::allocation::Placement;
use crate::target::x86::encode::assembler::{Assembler, Label};
use crate::target::x86::global::{Assignment, Change, ChangeKind, ExitNote, SideEdge, SideEdgeKind};
use crate::target::x86::registers::RegisterSet;

/// How many steps are written between two looks at the size of the code.
const BATCH: usize = 4096;

#[inline]
pub fn select_scheduled<'a>(
    function: FramedFunction<'a>,
    assignment: Assignment<'a>,
    assembler: &mut Assembler,
    scratch: &'a mut Scratch,
) {
    let Assignment { steps, blocks, .. } = assignment;
    Selector::run(function, assignment, blocks, assembler, scratch, |selector| {
        for batch in steps.chunks(BATCH) {
            if selector.assembler.is_overfull() {
                return;
            }
            if selector.placement.changes.is_empty() && selector.placement.side_edges.is_empty() {
                selector.with_lines(batch, Selector::plain_steps);
            } else {
                selector.with_lines(batch, Selector::eventful_steps);
            }
        }
        selector.write_exits();
    });
}

impl Selector<'_, Assignment<'_>> {
    #[inline(never)]
    fn plain_steps(&mut self, steps: &[Value]) {
        for &value in steps {
            self.step(value, &self.insts[index(value)], self.location(value));
        }
    }

    #[inline(never)]
    fn eventful_steps(&mut self, steps: &[Value]) {
        let (mut changes, mut next_branch) =
            (self.placement.changes, self.placement.side_edges.first().map(|it| it.branch));
        for &value in steps {
            while let Some((&change, rest)) =
                changes.split_first().filter(|(next, _)| next.before as usize <= index(value))
            {
                self.make_change(change);
                changes = rest;
            }
            if next_branch == Some(value) {
                self.branch_aside();
                next_branch = self.placement.side_edges.first().map(|it| it.branch);
            } else {
                self.step(value, &self.insts[index(value)], self.location(value));
            }
        }
        self.placement.changes = changes;
    }

    #[inline(always)]
    fn make_change(&mut self, Change { kind, value, place, .. }: Change) {
        if kind != ChangeKind::Relocate {
            self.copy(self.inst(value).ty, place, self.location(value));
        }
        if kind != ChangeKind::Store {
            self.placement.relocate(value, place);
        }
    }

    /// Writes the branch of the next side edge.
    #[inline(never)]
    fn branch_aside(&mut self) {
        let &SideEdge { branch, target, kind } = self.placement.side_edges.split_off_first().expect("one is due");
        let inst = self.inst(branch);
        let other = if inst.target() == target { inst.other_target() } else { inst.target() };
        let label = match kind {
            SideEdgeKind::Back(kept) if !self.try_moving_early(inst, target, other, kept) => return self.branch(inst),
            SideEdgeKind::Back(_) => self.label_of(target),
            SideEdgeKind::Exit => self.plan_exit(target),
        };
        let condition = self.test(inst.condition());
        self.assembler.jump_if(if inst.target() == target { condition } else { condition.inverted() }, label);
        self.take_edge(other, true);
        self.next_block();
    }

    /// Makes the moves of the edge to `target` now, if they write only registers that neither `branch` nor its `other`
    /// edge needs.
    fn try_moving_early(&mut self, branch: Inst, target: BlockId, other: BlockId, kept: RegisterSet) -> bool {
        let (block, mut needed) = (self.blocks[self.block], kept | self.placement.registers_read_by(&branch));
        self.placement.edge_moves(block, other).for_each(|(_, value)| needed |= RegisterSet::of(self.location(value)));
        let is_safe = self.placement.edge_moves(block, target).all(|(to, _)| to.is_register() && !needed.contains(to));
        if is_safe {
            self.placement.edge_moves(block, target).for_each(|(to, value)| self.queue_move(to, value));
            self.flush_moves();
        }
        is_safe
    }

    /// Notes the moves of the edge to `target`, and returns the label that they will have.
    fn plan_exit(&mut self, target: BlockId) -> Label {
        let label = self.assembler.new_label();
        for (to, value) in self.placement.edge_moves(self.blocks[self.block], target) {
            let from = self.location(value);
            self.placement.exit_notes.push(ExitNote::Move { value, to, from });
        }
        self.placement.exit_notes.push(ExitNote::Start { label, target });
        label
    }

    fn write_exits(&mut self) {
        while let Some(ExitNote::Start { label, target }) = self.placement.exit_notes.pop() {
            self.assembler.bind(label);
            while let Some(&ExitNote::Move { value, to, from }) = self.placement.exit_notes.last() {
                self.placement.exit_notes.pop();
                self.placement.relocate(value, from);
                self.queue_move(to, value);
            }
            self.flush_moves();
            self.assembler.jump(self.label_of(target));
        }
    }
}
