//! Where a function in normal form loads and stores each variable, for `ssa`.
//!
//! Loads and stores come in no pattern that a branch predictor can learn, so these loops compute with their kinds.

use std::hint::select_unpredictable;

use crate::ir::{Block, BlockId, Dominators, Function, Op, Table, Value, Variable, VariableId, id, index, push_if};

const NONE: u32 = u32::MAX;

/// What is known of one variable.
#[derive(Clone, Copy)]
pub struct Usage {
    /// The last block to access it, and the last to store it.
    last: u32,
    last_storing: u32,
    /// Its latest entry in `storing`.
    stores: u32,
    /// Of the blocks that access it, the first and the last in the dominators' preorder, as places there.
    least: u32,
    greatest: u32,
    /// Whether some block loads it before storing it.
    pub crosses_blocks: bool,
    pub is_loaded: bool,
}

impl Usage {
    pub fn is_stored(&self) -> bool {
        self.stores != NONE
    }

    pub fn is_last_accessed_in(&self, block: BlockId) -> bool {
        self.last == index(block) as u32
    }

    /// Blocks come in the order of the layout.
    #[inline(always)]
    pub fn add(&mut self, dominators: &Dominators, block: BlockId, is_load: bool) {
        self.crosses_blocks |= is_load & !self.is_last_accessed_in(block);
        self.last = index(block) as u32;
        (self.least, self.greatest) =
            (self.least.min(dominators.place(block)), self.greatest.max(dominators.place(block)));
    }
}

#[derive(Default)]
pub struct Accesses {
    pub usages: Table<Variable, Usage>,
    /// The first `count` are the loads and stores, in order, each with its block.
    all: Vec<(Value, BlockId)>,
    count: usize,
    /// For each block, how many of them it has, and where those end.
    runs: Table<Block, (u32, u32)>,
    /// A block that stores a variable, and the entry for the one before.
    storing: Vec<(BlockId, u32)>,
}

impl Accesses {
    #[inline(never)]
    pub fn find(&mut self, function: &Function, dominators: &Dominators) {
        self.list(function);
        let (last, last_storing, stores) = (NONE, NONE, NONE);
        let unused =
            Usage { last, last_storing, stores, least: NONE, greatest: 0, crosses_blocks: false, is_loaded: false };
        self.usages.reset(function.variables.len(), unused);
        self.runs.reset(function.blocks.len(), (0, 0));
        self.storing.clear();
        let (insts, usages, runs) = (function.all_insts(), self.usages.as_mut_slice(), self.runs.as_mut_slice());
        for (end, &(value, block)) in (1..).zip(&self.all[..self.count]) {
            let (inst, run) = (&insts[index(value)], &mut runs[index(block)]);
            *run = (run.0 + 1, end);
            let (usage, is_load) = (&mut usages[index(inst.variable())], inst.op == Op::Load);
            usage.add(dominators, block, is_load);
            usage.is_loaded |= is_load;
            let (is_new, entry) = (!is_load & (usage.last_storing != usage.last), self.storing.len() as u32);
            push_if(&mut self.storing, (block, usage.stores), is_new);
            usage.last_storing = select_unpredictable(is_new, usage.last, usage.last_storing);
            usage.stores = select_unpredictable(is_new, entry, usage.stores);
        }
    }

    fn list(&mut self, function: &Function) {
        self.all.resize(self.all.len().max(function.insts.len()), (id(0), Function::ENTRY));
        let (all, mut count, mut block) = (&mut self.all[..], 0, 0);
        for (at, inst) in (0..).zip(function.all_insts()) {
            all[count] = (id(at), id(block));
            count += usize::from(matches!(inst.op, Op::Load | Op::Store));
            block += u32::from(inst.op.is_terminator());
        }
        self.count = count;
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn within(&self, block: BlockId) -> impl Iterator<Item = Value> {
        let (count, end) = self.runs[block];
        self.all[(end - count) as usize..end as usize].iter().map(|&(value, _)| value)
    }

    /// Latest first.
    pub fn blocks_that_store(&self, variable: VariableId) -> impl Iterator<Item = BlockId> {
        let entry = |at: u32| self.storing.get(at as usize);
        std::iter::successors(entry(self.usages[variable].stores), move |&&(_, earlier)| entry(earlier)).map(|it| it.0)
    }

    /// The block that dominates all the accesses of `variable`, which has some, and any value that it starts with.
    pub fn top(&self, function: &Function, dominators: &Dominators, variable: VariableId) -> BlockId {
        if function.has_start_value(variable) {
            return Function::ENTRY;
        }
        let Usage { least, greatest, .. } = self.usages[variable];
        let (mut top, last) = (dominators.preorder[least as usize], dominators.preorder[greatest as usize]);
        while !dominators.dominates(top, last) {
            top = dominators.parent(top);
        }
        top
    }
}
