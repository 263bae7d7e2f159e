//! The uses of values outside the blocks that define them, from which liveness starts.

use std::hint::select_unpredictable;

use super::loop_nest::LoopNest;
use super::web::NIL;
use crate::ir::{BlockId, Inst, Table, Value, id, index, push_if};

#[derive(Clone, Copy)]
pub struct FarUse {
    pub block: BlockId,
    pub position: u32,
    value: Value,
    /// The value's use before this one, once it is linked.
    earlier: u32,
}

/// A value that is used outside its block.
#[derive(Clone, Copy)]
pub struct FarValue {
    pub value: Value,
    last_use: u32,
    /// It is live in no later block, whatever loops it is used in.
    pub last_block: u32,
}

#[derive(Default)]
pub struct FarUses {
    pub values: Vec<FarValue>,
    uses: Vec<FarUse>,
    /// How many of `uses` are linked to their values.
    linked_count: usize,
    /// Each value's place in `values`.
    indices: Table<Inst, u32>,
}

impl FarUses {
    pub fn reset(&mut self, value_count: usize) {
        self.values.clear();
        self.uses.clear();
        self.linked_count = 0;
        self.indices.reset(value_count, NIL);
    }

    /// Uses come in order of position.
    #[inline(always)]
    pub fn add_if(&mut self, is_far: bool, value: u32, block: BlockId, position: u32) {
        push_if(&mut self.uses, FarUse { block, position, value: id(value), earlier: NIL }, is_far);
    }

    /// Links the uses since the last call to their values. They all lie in just the loops that `nest` has open.
    #[inline(never)]
    pub fn link(&mut self, nest: &LoopNest, block_of: &[u32]) {
        let FarUses { values, uses, linked_count, indices } = self;
        for (at, far_use) in (*linked_count as u32..).zip(&mut uses[*linked_count..]) {
            let FarUse { value, block, .. } = *far_use;
            let (is_new, place) = (indices[value] == NIL, &mut indices[value]);
            *place = select_unpredictable(is_new, values.len() as u32, *place);
            push_if(values, FarValue { value, last_use: NIL, last_block: 0 }, is_new);
            let far = &mut values[*place as usize];
            far_use.earlier = std::mem::replace(&mut far.last_use, at);
            far.last_block = nest.last_block_of_loop_after(block_of[index(value)]).unwrap_or(index(block) as u32);
        }
        *linked_count = uses.len();
    }

    /// Latest first.
    #[inline]
    pub fn of(&self, far: FarValue) -> impl Iterator<Item = &FarUse> {
        std::iter::successors(self.uses.get(far.last_use as usize), |far_use| self.uses.get(far_use.earlier as usize))
    }
}
