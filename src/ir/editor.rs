//! Collects a pass's changes to a function, then rebuilds it in one linear copy.
//!
//! A pass changes instructions in place, and appends new ones to the arena. A new constant needs no place. Any other
//! new instruction is inserted before an old one, or belongs to a new block.
//!
//! A commit leaves the function in [normal form](super::Form::is_normal), with its constants in the entry.

use super::rebuild::{Insertion, Rebuilder};
use super::{Block, BlockId, BlockKind, Function, Inst, Op, Value, id, index};

#[derive(Default)]
pub struct Editor {
    /// What stands for each value; the value itself unless it is replaced. It grows on demand.
    replacements: Vec<Value>,
    insertions: Vec<Insertion>,
    /// Blocks to move or add, each after the last instruction before this index in the old order.
    placed_blocks: Vec<(u32, BlockId)>,
    /// Blocks that become part of the block before them in the layout.
    merged_blocks: Vec<BlockId>,
    generation: u64,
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
        let value = function.append(anchor, inst);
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

    /// Removes `old`, and makes its users use `new`.
    #[inline]
    pub fn replace(&mut self, function: &mut Function, old: Value, new: Value) {
        if self.replacements.len() <= index(old) {
            self.replacements.extend((self.replacements.len() as u32..function.insts.len() as u32).map(id::<Inst>));
        }
        self.replacements[index(old)] = new;
        function.insts[old] = Inst::NOP;
    }

    /// What stands for `value` now. It shortens the chain of replacements that it follows.
    #[inline(always)]
    pub fn resolve(&mut self, value: Value) -> Value {
        let step = |replacements: &[Value], value| replacements.get(index(value)).copied().unwrap_or(value);
        let mut current = step(&self.replacements, value);
        let mut previous = value;
        loop {
            let next = step(&self.replacements, current);
            if next == current {
                return current;
            }
            self.replacements[index(previous)] = next;
            (previous, current) = (current, next);
        }
    }

    /// Brings the operands of `user` up to date.
    #[inline(always)]
    pub fn resolve_operands(&mut self, function: &mut Function, user: Value) {
        let inst = &mut function.insts[user];
        if self.replacements.is_empty() {
            return;
        }
        if inst.op.has_more_operands() | (inst.op == Op::Phi) {
            function.map_operands(user, |_, operand| self.resolve(operand));
        } else {
            inst.map_operand_pair(|operand| self.resolve(operand));
        }
    }

    pub fn normalise(&mut self, function: &mut Function) {
        if !function.form.is_normal() {
            self.commit(function);
        }
    }

    pub fn commit_if_changed(&mut self, function: &mut Function) {
        if self.has_changes() {
            self.commit(function);
        }
    }

    /// A commit of changes that leave every block and edge as it is, so that the analyses of them still hold.
    pub fn commit_instructions(&mut self, function: &mut Function) {
        let generation = self.generation;
        self.commit(function);
        self.generation = generation;
    }

    pub fn commit(&mut self, function: &mut Function) {
        self.insertions.sort_unstable();
        self.placed_blocks.sort_unstable();
        self.rebuilder.order_blocks(function, &self.placed_blocks, &self.merged_blocks);
        self.rebuilder.order_instructions(function, &self.insertions);
        self.shorten_chains();
        self.rebuilder.number_replaced(&self.replacements);
        self.rebuilder.rebuild(function);
        self.clear();
    }

    /// Makes every replacement a value that is not itself replaced.
    #[inline]
    fn shorten_chains(&mut self) {
        let is_final = |all: &[Value], new: Value| all.get(index(new)).is_none_or(|&newer| newer == new);
        let mut next = 0;
        while let Some(chained) = self.replacements[next..].iter().position(|&new| !is_final(&self.replacements, new)) {
            self.replacements[next + chained] = self.resolve(id((next + chained) as u32));
            next += chained + 1;
        }
    }
}
