//! Where each value that leaves its block is live.
//!
//! Walking back from the uses is exact, but costs a step for each edge. So a value that spans many blocks gets that
//! only while a budget lasts, and is otherwise taken to be live all the way to the end of its last loop. Its walk
//! ends early at a block that all those since its definition lead to, such as the root of a model's next tree.

use std::hint::select_unpredictable;

use super::far_uses::FarValue;
use super::schedule::Schedule;
use super::web::Webs;
use crate::ir::{Block, BlockId, Cfg, Function, Loops, Table, id, index, push_if};

const ALWAYS_EXACT_BLOCKS: u32 = 24;
/// A value of the entry that lasts beyond this block is never exact. Holes in its life seldom help, as nothing before
/// it can share its register.
const LAST_EXACT_BLOCK_FOR_ENTRY: u32 = 8 * ALWAYS_EXACT_BLOCKS;
/// The steps that any walk may take before it draws on the budget.
const ALLOWANCE: usize = 64;
const BUDGET_PER_POSITION: usize = 2;
/// In an interpreter, a value of one arm would otherwise seem to live through all the later ones.
const BUDGET_PER_POSITION_WITH_LOOPS: usize = 32;
/// Sorting the blocks that a walk reached is quicker than searching a span that is this many times as long.
const SPARSE: usize = 16;
const BASE_BUDGET: usize = 20_000;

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
    /// The number of the current walk.
    walk: u32,
    worklist: Vec<BlockId>,
    /// The blocks that the last walk reached.
    reached: Vec<BlockId>,
    /// For each block, the first of the run of blocks before it that all lead to it, within its loop. It is empty until
    /// a long life needs it.
    funnels: Table<Block, u32>,
    /// The blocks that lead past the current one or nowhere, each with its nearest later successor.
    bypassing: Vec<(u32, u32)>,
}

impl Liveness {
    /// Says whether the budget lasted.
    pub fn extend(
        &mut self,
        function: &Function,
        cfg: &Cfg,
        loops: &Loops,
        schedule: &Schedule,
        webs: &mut Webs,
    ) -> bool {
        self.visits.reset(schedule.blocks.len(), Visit::default());
        self.walk = 0;
        self.funnels.clear();
        let per_position = if schedule.has_loops { BUDGET_PER_POSITION_WITH_LOOPS } else { BUDGET_PER_POSITION };
        let (mut budget, mut has_lasted) = (BASE_BUDGET + per_position * schedule.position_count as usize, true);
        for &far in &schedule.far_uses.values {
            let is_short = far.last_block - schedule.block_of[far.value] <= ALWAYS_EXACT_BLOCKS;
            if schedule.block_of[far.value] > 0 || far.last_block <= LAST_EXACT_BLOCK_FOR_ENTRY {
                if !is_short && self.funnels.is_empty() {
                    self.find_funnels(function, loops);
                }
                let mut steps = if is_short { usize::MAX } else { budget + ALLOWANCE };
                let solid_end = self.walk_back(cfg, schedule, far, &mut steps);
                budget = budget.min(steps);
                if let Some(solid_end) = solid_end {
                    self.add_ranges(schedule, webs, far, solid_end);
                    continue;
                }
                has_lasted = false;
            }
            webs.ranges[index(far.value)].end = schedule.blocks[id(far.last_block)].end;
        }
        has_lasted
    }

    /// A run of blocks all lead to the block after them if each has a later successor that is not beyond that.
    fn find_funnels(&mut self, function: &Function, loops: &Loops) {
        self.bypassing.clear();
        for (number, &block) in (0..).zip(&function.layout) {
            while self.bypassing.pop_if(|(_, nearest)| *nearest <= number).is_some() {}
            let first = self.bypassing.last().map_or(0, |&(outside, _)| outside + 1);
            self.funnels.push(first.max(loops.around(block).map_or(0, |around| index(around.header) as u32)));
            let mut nearest = u32::MAX;
            function.for_each_successor(block, |next| {
                nearest = if next > block { nearest.min(index(next) as u32) } else { nearest };
            });
            self.bypassing.push((number, nearest));
        }
    }

    /// Unless it runs out of `steps`, it returns a block such that the value is live from its definition up to that, and
    /// has marked where it is live from there on.
    fn walk_back(&mut self, cfg: &Cfg, schedule: &Schedule, far: FarValue, steps: &mut usize) -> Option<BlockId> {
        self.walk += 1;
        let (walk, definition) = (self.walk, schedule.block_of[far.value]);
        self.worklist.clear();
        self.reached.clear();
        for far_use in schedule.far_uses.of(far) {
            // Only the last use in each block counts.
            let visit = &mut self.visits[far_use.block];
            let is_last = std::mem::replace(&mut visit.walk, walk) != walk;
            visit.end = select_unpredictable(is_last, far_use.position, visit.end);
            push_if(&mut self.worklist, far_use.block, is_last);
        }
        // The last use goes first, as it may spare the others their walks.
        self.worklist.reverse();
        let mut solid_end: BlockId = id(definition + 1);
        while let Some(block) = self.worklist.pop() {
            self.reached.push(block);
            if block < solid_end {
                continue;
            } else if self.funnels.get(index(block)).is_some_and(|&first| first <= definition) {
                solid_end = block;
                continue;
            }
            *steps = steps.checked_sub(cfg.predecessors(block).len())?;
            for &predecessor in cfg.predecessors(block) {
                let visit = Visit { walk, end: schedule.blocks[predecessor].end };
                let is_new = std::mem::replace(&mut self.visits[predecessor], visit).walk != walk;
                push_if(&mut self.worklist, predecessor, is_new);
            }
        }
        Some(solid_end)
    }

    fn add_ranges(&mut self, schedule: &Schedule, webs: &mut Webs, far: FarValue, solid_end: BlockId) {
        let mut last = index(far.value);
        webs.ranges[last].end = schedule.blocks[id(index(solid_end) as u32 - 1)].end;
        let add = |block| last = webs.extend(far.value, last, schedule.blocks[block].start, self.visits[block].end);
        let span = index(solid_end) as u32..far.last_block + 1;
        if span.len() > SPARSE * self.reached.len() {
            self.reached.sort_unstable();
            self.reached.iter().copied().filter(|&block| span.contains(&(index(block) as u32))).for_each(add);
        } else {
            span.map(id).filter(|&block| self.visits[block].walk == self.walk).for_each(add);
        }
    }
}
