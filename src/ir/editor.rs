//! Collects a pass's changes to a function, then rebuilds it in one linear copy.
//!
//! A pass changes instructions in place, and appends new ones to the arena. A new constant needs no place. Any other
//! new instruction is inserted before an old one, or belongs to a new block.
//!
//! A commit leaves the function in [normal form](super::Form::is_normal), with its constants in the entry.

use std::hint::select_unpredictable;
use std::slice;

use super::rebuild::{Insertion, Rebuilder};
use super::reorder::Reorderer;
use super::{Block, BlockId, BlockKind, Function, Inst, Op, Table, Value};

/// [`Editor::commit_replacements`] leaves at most one no-op for this many instructions.
const INSTRUCTIONS_PER_NOP: usize = 8;

#[derive(Default)]
pub struct Editor {
    /// Each value that is gone, and what stands for it. That may have been replaced in turn.
    replacements: Vec<(Value, Value)>,
    insertions: Vec<Insertion>,
    /// Blocks to move or add, each after the last instruction before this index in the old order.
    placed_blocks: Vec<(u32, BlockId)>,
    /// Blocks that become part of the block before them in the layout.
    merged_blocks: Vec<BlockId>,
    generation: u64,
    reorderer: Reorderer,
    rebuilder: Rebuilder,
}

impl Editor {
    /// Drops any changes that were not committed, and begins a new generation.
    pub fn clear(&mut self) {
        self.replacements.clear();
        self.insertions.clear();
        self.placed_blocks.clear();
        self.merged_blocks.clear();
        self.generation += 1;
    }

    /// It changes with each commit that may change blocks or edges, so that an analysis can tell whether it is stale.
    #[inline]
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn has_changes(&self) -> bool {
        self.replacements.len() + self.insertions.len() + self.placed_blocks.len() + self.merged_blocks.len() > 0
    }

    /// Adds `inst` just before `anchor`, which is an instruction of a block, after any added there earlier.
    #[inline]
    pub fn insert(&mut self, function: &mut Function, anchor: Value, inst: Inst) -> Value {
        self.insert_from(function, anchor, anchor, inst)
    }

    /// As [`Editor::insert`], but `inst` gets the source position of `origin`.
    #[inline]
    pub fn insert_from(&mut self, function: &mut Function, anchor: Value, origin: Value, inst: Inst) -> Value {
        let value = function.append(origin, inst);
        self.insertions.push(Insertion::new(anchor, inst.op, value));
        value
    }

    /// Makes a block of the instructions from `start` to the arena's end, to follow `after` in the layout.
    pub fn add_block(&mut self, function: &mut Function, start: usize, after: BlockId) -> BlockId {
        let block = Block::new(start as u32, function.insts.len() as u32, BlockKind::Other);
        let block = function.blocks.alloc(block);
        self.place(function.blocks[after].end, block);
        block
    }

    /// Lays a new block out after the old block that ends at or last before `end`, and after any placed there earlier.
    pub fn place(&mut self, end: u32, block: BlockId) {
        self.placed_blocks.push((end, block));
    }

    /// `block` is only entered by the jump that ends the block before it in the layout, and has no phi.
    pub fn merge(&mut self, block: BlockId) {
        self.merged_blocks.push(block);
    }

    /// As [`Editor::merge`], for a block whose phis take their inputs from `before`, now its only predecessor.
    pub fn merge_with_phis(&mut self, function: &mut Function, before: BlockId, block: BlockId) {
        for value in function.blocks[block].opening() {
            match function.insts[value].op {
                Op::Phi => self.replace(function, value, function.phi_input(value, before)),
                Op::Nop => {}
                _ => break,
            }
        }
        self.merge(block);
    }

    /// Removes `old`, and makes its users use `new`. Until the commit, `old` is an [`Inst::forward`].
    #[inline]
    pub fn replace(&mut self, function: &mut Function, old: Value, new: Value) {
        function.insts[old] = Inst::forward(new);
        self.replacements.push((old, new));
    }

    /// What stands for `value` now. It shortens the chain of replacements that it follows.
    #[inline(always)]
    pub fn resolve(function: &mut Function, value: Value) -> Value {
        let Some(mut current) = function.insts[value].forwarded() else { return value };
        let mut previous = value;
        while let Some(next) = function.insts[current].forwarded() {
            function.insts[previous] = Inst::forward(next);
            (previous, current) = (current, next);
        }
        current
    }

    /// As [`Editor::resolve`], with no branch, in a pass that never replaces a value once it stands for another.
    #[inline(always)]
    pub fn follow(insts: &Table<Inst, Inst>, value: Value) -> Value {
        let definition = &insts[value];
        select_unpredictable(definition.op == Op::Nop, definition.first_operand(), value)
    }

    /// Brings the operands of `user` up to date, with [`Editor::follow`]. It returns the instruction, since reading back
    /// what was just written in pieces is slow.
    #[inline(always)]
    pub fn resolve_operands(function: &mut Function, user: Value) -> Inst {
        let mut inst = function.insts[user];
        if inst.op.has_more_operands() | (inst.op == Op::Phi) {
            function.map_operands(user, Editor::follow);
            return function.insts[user];
        }
        inst.map_operand_pair(|operand| Editor::follow(&function.insts, operand));
        function.insts[user] = inst;
        inst
    }

    pub fn normalise(&mut self, function: &mut Function) {
        if !function.form.is_normal() {
            self.commit(function);
        }
    }

    /// As [`Editor::normalise`], for a pass that is bound to commit anyway. It moves no instruction if it can help it.
    pub fn normalise_blocks(&mut self, function: &mut Function) {
        if function.form.is_normal() {
            return;
        } else if !function.phi_inputs.is_empty() || !self.reorderer.order(function, &[], &[]) {
            return self.commit(function);
        }
        self.reorderer.erase_dropped(function);
        self.reorderer.renumber(function);
        function.form.enter_normal();
        self.clear();
    }

    pub fn commit_if_changed(&mut self, function: &mut Function) {
        if self.has_changes() {
            self.commit(function);
        }
    }

    /// A commit of changes that leave every block and edge as it is, so that the analyses of them still hold.
    pub fn commit_instructions(&mut self, function: &mut Function) {
        if !function.form.is_normal() {
            return self.commit(function);
        }
        let end = function.blocks.values().next_back().map_or(0, |last| last.end);
        self.insertions.sort_unstable();
        self.rebuilder.order_leading(function);
        self.rebuilder.order_rest(function, slice::from_ref(&(0..end)), &self.insertions);
        self.number_replaced(function);
        self.rebuilder.rebuild(function, None);
        self.insertions.clear();
    }

    /// As [`Editor::commit_instructions`], for a pass that has only replaced values, and has resolved the operands of
    /// everything but phis. If few are gone they stay as no-ops, which cost later passes less than a copy would.
    pub fn commit_replacements(&mut self, function: &mut Function) {
        if self.replacements.len() * INSTRUCTIONS_PER_NOP > function.insts.len() {
            return self.commit_instructions(function);
        }
        for input in &mut function.phi_inputs {
            input.value = Editor::follow(&function.insts, input.value);
        }
        self.replacements.drain(..).for_each(|(old, _)| function.insts[old] = Inst::NOP);
    }

    pub fn commit(&mut self, function: &mut Function) {
        self.insertions.sort_unstable();
        self.placed_blocks.sort_unstable();
        self.rebuilder.order_leading(function);
        self.reorderer.order(function, &self.placed_blocks, &self.merged_blocks);
        self.reorderer.renumber(function);
        self.rebuilder.order_rest(function, &self.reorderer.runs, &self.insertions);
        self.number_replaced(function);
        self.rebuilder.rebuild(function, Some(&self.reorderer));
        self.clear();
    }

    #[inline(never)]
    fn number_replaced(&mut self, function: &mut Function) {
        for &(old, new) in &self.replacements {
            self.rebuilder.number_replaced(old, Editor::resolve(function, new));
        }
        self.replacements.clear();
    }
}
