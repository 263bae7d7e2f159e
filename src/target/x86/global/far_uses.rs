//! The uses of values outside the blocks that define them, from which liveness starts.

use super::web::NIL;
use crate::ir::{BlockId, Inst, Table, Value};

/// A value's last use in one block.
#[derive(Clone, Copy)]
pub struct FarUse {
    pub block: BlockId,
    pub position: u32,
    /// The value's use before this one.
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
    /// Each value's place in `values`.
    indices: Table<Inst, u32>,
}

impl FarUses {
    pub fn reset(&mut self, value_count: usize) {
        self.values.clear();
        self.uses.clear();
        self.indices.reset(value_count, NIL);
    }

    /// Uses come in order of position. `last_block` gives the last block that this one can keep `value` live in.
    #[inline]
    pub fn add(&mut self, value: Value, block: BlockId, position: u32, last_block: impl FnOnce() -> u32) {
        if self.indices[value] == NIL {
            self.indices[value] = self.values.len() as u32;
            self.values.push(FarValue { value, last_use: NIL, last_block: 0 });
        }
        let far = &mut self.values[self.indices[value] as usize];
        if let Some(same) = self.uses.get_mut(far.last_use as usize).filter(|last| last.block == block) {
            same.position = position;
            return;
        }
        self.uses.push(FarUse { block, position, earlier: far.last_use });
        far.last_use = self.uses.len() as u32 - 1;
        far.last_block = far.last_block.max(last_block());
    }

    /// Latest first.
    #[inline]
    pub fn of(&self, far: FarValue) -> impl Iterator<Item = &FarUse> {
        std::iter::successors(self.uses.get(far.last_use as usize), |far_use| self.uses.get(far_use.earlier as usize))
    }
}
