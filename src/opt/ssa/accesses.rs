//! Where a function in normal form loads and stores each variable, for `ssa`.
//!
//! Loads and stores come in no pattern that a branch predictor can learn, so these loops compute with their kinds.

use std::hint::select_unpredictable;

use crate::ir::{BlockId, Function, Op, Table, Value, Variable, VariableId, id, index};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Access {
    pub value: Value,
    block: BlockId,
    /// The place in the list of the last store to the same variable before this.
    earlier_store: u32,
}

/// What is known of one variable.
#[derive(Clone, Copy)]
pub struct Usage {
    /// The last block to access it.
    last_block: u32,
    /// The place in the list of its last store.
    last_store: u32,
    /// Whether some block loads it before storing it.
    pub crosses_blocks: bool,
    pub is_loaded: bool,
}

impl Usage {
    pub fn is_stored(&self) -> bool {
        self.last_store != NONE
    }

    pub fn is_last_accessed_in(&self, block: BlockId) -> bool {
        self.last_block == index(block) as u32
    }

    /// Blocks come in the order of the layout.
    #[inline(always)]
    pub fn add(&mut self, block: BlockId, is_load: bool) {
        self.crosses_blocks |= is_load & !self.is_last_accessed_in(block);
        self.last_block = index(block) as u32;
    }
}

#[derive(Default)]
pub struct Accesses {
    pub usages: Table<Variable, Usage>,
    /// The loads and stores, in order. Entries after those are left over.
    list: Vec<Access>,
    /// A block's accesses are `list[starts[block]..starts[block + 1]]`.
    starts: Vec<u32>,
}

impl Accesses {
    /// Returns how many there are.
    #[inline(never)]
    pub fn find(&mut self, function: &Function) -> usize {
        let count = self.make_list(function);
        let unused = Usage { last_block: NONE, last_store: NONE, crosses_blocks: false, is_loaded: false };
        self.usages.reset(function.variables.len(), unused);
        let (insts, usages) = (function.all_insts(), self.usages.as_mut_slice());
        for (at, access) in (0..).zip(&mut self.list[..count]) {
            let inst = &insts[index(access.value)];
            let (usage, is_load) = (&mut usages[index(inst.variable())], inst.op == Op::Load);
            usage.add(access.block, is_load);
            usage.is_loaded |= is_load;
            access.earlier_store = usage.last_store;
            usage.last_store = select_unpredictable(is_load, usage.last_store, at);
        }
        count
    }

    #[inline(never)]
    fn make_list(&mut self, function: &Function) -> usize {
        let blank = Access { value: id(0), block: Function::ENTRY, earlier_store: NONE };
        self.list.resize(self.list.len().max(function.insts.len()), blank);
        // No-ops may follow the last block.
        self.starts.resize(function.blocks.len() + 2, 0);
        let (list, ends, mut count, mut block) = (&mut self.list[..], &mut self.starts[1..], 0, 0);
        for (at, inst) in (0..).zip(function.all_insts()) {
            let access = &mut list[count];
            (access.value, access.block, ends[block]) = (id(at), id(block as u32), count as u32);
            count += usize::from(matches!(inst.op, Op::Load | Op::Store));
            block += usize::from(inst.op.is_terminator());
        }
        count
    }

    #[inline]
    pub fn within(&self, block: BlockId) -> &[Access] {
        &self.list[self.starts[index(block)] as usize..self.starts[index(block) + 1] as usize]
    }

    /// Latest first, each with its block.
    #[inline]
    pub fn stores_to(&self, variable: VariableId) -> impl Iterator<Item = (Value, BlockId)> {
        let last = self.list.get(self.usages[variable].last_store as usize);
        std::iter::successors(last, |store| self.list.get(store.earlier_store as usize)).map(|it| (it.value, it.block))
    }
}
