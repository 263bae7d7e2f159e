//! Where each value that leaves its block is live.
//!
//! Walking back from the uses is exact, but costs a step for each block. So a value that spans many blocks gets that
//! only while a budget lasts, and is otherwise taken to be live all the way to the end of its last loop.

use super::schedule::{FarValue, Schedule};
use super::web::Webs;
use crate::ir::{Block, BlockId, Cfg, Table, id, index};

const ALWAYS_EXACT_BLOCKS: u32 = 24;
const BUDGET_PER_POSITION: u32 = 2;
const BASE_BUDGET: u32 = 20_000;

/// What is known of one block, for the value whose number is in the field.
#[derive(Clone, Copy, Default)]
struct Visit {
    is_live_in: u32,
    end: u32,
}

#[derive(Default)]
pub struct Liveness {
    visits: Table<Block, Visit>,
    worklist: Vec<BlockId>,
}

impl Liveness {
    pub fn extend(&mut self, cfg: &Cfg, schedule: &Schedule, webs: &mut Webs) {
        self.visits.reset(schedule.spans.len(), Visit::default());
        let mut budget = BASE_BUDGET.saturating_add(BUDGET_PER_POSITION.saturating_mul(schedule.position_count));
        for (number, &far) in (1..).zip(&schedule.far_values) {
            let span = far.last_block - schedule.block_of[far.value];
            if span <= ALWAYS_EXACT_BLOCKS || (span <= budget && !is_read_only_input(schedule, far)) {
                budget -= if span > ALWAYS_EXACT_BLOCKS { span } else { 0 };
                self.walk_back(cfg, schedule, webs, far, number);
            } else {
                webs.ranges[index(far.value)].end = schedule.spans[id(far.last_block)].end;
            }
        }
    }

    fn walk_back(&mut self, cfg: &Cfg, schedule: &Schedule, webs: &mut Webs, far: FarValue, number: u32) {
        let home: BlockId = id(schedule.block_of[far.value]);
        let mut next = far.last_use;
        while let Some(far_use) = schedule.far_uses.get(next as usize) {
            self.visits[far_use.block] = Visit { is_live_in: number, end: far_use.position };
            self.worklist.push(far_use.block);
            next = far_use.earlier;
        }
        while let Some(block) = self.worklist.pop() {
            for &predecessor in cfg.predecessors(block) {
                let visit = Visit { is_live_in: number, end: schedule.spans[predecessor].end };
                if std::mem::replace(&mut self.visits[predecessor], visit).is_live_in != number && predecessor != home {
                    self.worklist.push(predecessor);
                }
            }
        }
        let mut last = index(far.value);
        webs.ranges[last].end = schedule.spans[home].end;
        for block in (index(home) as u32 + 1..=far.last_block).map(id) {
            if self.visits[block].is_live_in == number {
                last = webs.extend(far.value, last, schedule.spans[block].start, self.visits[block].end);
            }
        }
    }
}

/// Holes in the life of a value of the entry seldom help, as nothing before it can share its register.
fn is_read_only_input(schedule: &Schedule, far: FarValue) -> bool {
    schedule.block_of[far.value] == 0 && far.last_block > 8 * ALWAYS_EXACT_BLOCKS
}
