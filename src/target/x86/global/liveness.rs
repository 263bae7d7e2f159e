//! Where each value that leaves its block is live.
//!
//! Walking back from the uses is exact, but costs a step for each block. So a value that spans many blocks gets that
//! only while a budget lasts, and is otherwise taken to be live all the way to the end of its last loop. Neither
//! is needed if every block on the way leads to its last use, as when a model adds up its trees at the end.

use super::far_uses::FarValue;
use super::schedule::Schedule;
use super::web::Webs;
use crate::ir::{Block, BlockId, Cfg, Function, Table, id, index};

const ALWAYS_EXACT_BLOCKS: u32 = 24;
/// A value of the entry that lasts beyond this block is never exact. Holes in its life seldom help, as nothing before
/// it can share its register.
const LAST_EXACT_BLOCK_FOR_ENTRY: u32 = 8 * ALWAYS_EXACT_BLOCKS;
const BUDGET_PER_POSITION: u32 = 2;
const BASE_BUDGET: u32 = 20_000;

/// What the last walk to reach a block found there.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// The number of that walk, from 1. Its value is live in the block, up to the position `end`.
    walk: u32,
    end: u32,
}

#[derive(Default)]
pub struct Liveness {
    visits: Table<Block, Visit>,
    worklist: Vec<BlockId>,
    /// For each block, the first of the run of blocks before it that all lead to it. Empty until it is needed.
    funnels: Table<Block, u32>,
    /// A block, and its nearest successor after it.
    unjoined: Vec<(u32, u32)>,
}

impl Liveness {
    /// Says whether the budget lasted.
    pub fn extend(&mut self, function: &Function, cfg: &Cfg, schedule: &Schedule, webs: &mut Webs) -> bool {
        let mut has_lasted = true;
        self.visits.reset(schedule.blocks.len(), Visit::default());
        self.funnels.clear();
        let mut budget = BASE_BUDGET.saturating_add(BUDGET_PER_POSITION.saturating_mul(schedule.position_count));
        for (walk, &far) in (1..).zip(&schedule.far_uses.values) {
            let extent = far.last_block - schedule.block_of[far.value];
            let is_long_from_entry = schedule.block_of[far.value] == 0 && far.last_block > LAST_EXACT_BLOCK_FOR_ENTRY;
            if extent > ALWAYS_EXACT_BLOCKS && self.is_one_range(function, far, schedule.block_of[far.value]) {
                let last_use = schedule.far_uses.of(far).next().expect("a far value has a use");
                webs.ranges[index(far.value)].end = last_use.position;
            } else if extent <= ALWAYS_EXACT_BLOCKS || (extent <= budget && !is_long_from_entry) {
                budget -= if extent > ALWAYS_EXACT_BLOCKS { extent } else { 0 };
                self.walk_back(cfg, schedule, webs, far, walk);
            } else {
                webs.ranges[index(far.value)].end = schedule.blocks[id(far.last_block)].end;
                has_lasted &= is_long_from_entry;
            }
        }
        has_lasted
    }

    /// Whether a value of the block `definition` is live from there to its last use, and no further.
    fn is_one_range(&mut self, function: &Function, far: FarValue, definition: u32) -> bool {
        if far.is_used_in_loop {
            return false;
        } else if self.funnels.is_empty() {
            self.find_funnels(function);
        }
        self.funnels[id(far.last_block)] <= definition
    }

    /// A run of blocks all lead to the block after them if each has a later successor that is not beyond that.
    fn find_funnels(&mut self, function: &Function) {
        self.unjoined.clear();
        for (number, &block) in (0..).zip(&function.layout) {
            while self.unjoined.pop_if(|(_, nearest)| *nearest <= number).is_some() {}
            self.funnels.push(self.unjoined.last().map_or(0, |&(outside, _)| outside + 1));
            let mut nearest = u32::MAX;
            function.for_each_successor(block, |next| {
                nearest = if next > block { nearest.min(index(next) as u32) } else { nearest };
            });
            self.unjoined.push((number, nearest));
        }
    }

    fn walk_back(&mut self, cfg: &Cfg, schedule: &Schedule, webs: &mut Webs, far: FarValue, walk: u32) {
        let definition: BlockId = id(schedule.block_of[far.value]);
        for far_use in schedule.far_uses.of(far) {
            self.visits[far_use.block] = Visit { walk, end: far_use.position };
            self.worklist.push(far_use.block);
        }
        while let Some(block) = self.worklist.pop() {
            for &predecessor in cfg.predecessors(block) {
                let visit = Visit { walk, end: schedule.blocks[predecessor].end };
                if std::mem::replace(&mut self.visits[predecessor], visit).walk != walk && predecessor != definition {
                    self.worklist.push(predecessor);
                }
            }
        }
        let mut last = index(far.value);
        webs.ranges[last].end = schedule.blocks[definition].end;
        for block in (index(definition) as u32 + 1..=far.last_block).map(id) {
            if self.visits[block].walk == walk {
                last = webs.extend(far.value, last, schedule.blocks[block].start, self.visits[block].end);
            }
        }
    }
}
