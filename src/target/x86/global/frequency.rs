//! Guesses how often each block runs, for each call of its function.

use super::schedule::ScheduledBlock;
use crate::ir::{Block, BlockId, BlockKind, Cfg, Function, Loop, Loops, Op, Table, loop_weight};

/// That of the entry.
pub const BASE_FREQUENCY: f32 = 1.0;
/// How often a loop's header runs each time that the loop is entered.
pub const ROUNDS: f32 = loop_weight(1) as f32;
/// Further loops add nothing.
const MOST_FREQUENCY: f32 = loop_weight(8) as f32;
/// That of a block that is bound to trap. No block has less.
const LEAST_FREQUENCY: f32 = 1.0 / 64.0;
/// Most tests are for errors, so a long run of them does not make what follows rare. A block has at least this part of
/// the entry's frequency, and a case this part of its switch's.
const LEAST_SHARE: f32 = 1.0 / 8.0;
/// A block of a loop has at least this part of the header's.
const LEAST_SHARE_OF_LOOP: f32 = 1.0 / 64.0;
/// The odds of an edge that leaves a loop, against one that stays.
const EXIT_ODDS: f32 = 1.0 / (ROUNDS - 1.0);

#[derive(Default)]
pub struct Estimator {
    /// For each loop: the earliest block that leads into it other than by its header.
    side_entries: Vec<BlockId>,
    /// For each loop: itself if it counts, and otherwise the nearest around it that does.
    counted: Vec<u32>,
}

impl Estimator {
    /// Each block shares its frequency among its edges. Those of `blocks` start as zero.
    #[inline(never)]
    pub fn run(&mut self, function: &Function, cfg: &Cfg, loops: &Loops, blocks: &mut Table<Block, ScheduledBlock>) {
        self.find_counted(cfg, loops);
        let counted = |number: u32| self.counted.get(number as usize).map(|&number| &loops.all[number as usize]);
        blocks[Function::ENTRY].frequency = BASE_FREQUENCY;
        for &block in &function.layout {
            let around = loops.around(block).and_then(|found| counted(found.number));
            let headed = around.filter(|found| found.header == block);
            let outer = headed.map_or(around, |found| counted(found.parent));
            let most = outer.map_or(BASE_FREQUENCY, |found| blocks[found.header].frequency);
            let least = most * if outer.is_some() { LEAST_SHARE_OF_LOOP } else { LEAST_SHARE };
            let entries = blocks[block].frequency.max(least).min(most);
            let frequency = match function.blocks[block].kind {
                BlockKind::Doomed => LEAST_FREQUENCY,
                _ => (entries * if headed.is_some() { ROUNDS } else { 1.0 }).clamp(LEAST_FREQUENCY, MOST_FREQUENCY),
            };
            blocks[block].frequency = frequency;
            // A header's frequency is settled before any edge goes back to it.
            let mut give = |next: BlockId, share: f32| {
                blocks[next].frequency += if next > block { frequency * share } else { 0.0 }
            };
            let exit = function.terminator(block);
            match exit.op {
                Op::Jump => give(exit.target(), 1.0),
                Op::Branch => {
                    let [one, other] = [exit.target(), exit.other_target()].map(|next| odds(function, around, next));
                    give(exit.target(), one / (one + other));
                    give(exit.other_target(), other / (one + other));
                }
                Op::Switch => {
                    let share = (1.0 / exit.run().len() as f32).max(LEAST_SHARE);
                    function.for_each_successor(block, |next| give(next, share));
                }
                _ => {}
            }
        }
    }

    /// A `goto` back to an earlier arm of an interpreter's `switch` looks like a loop, but one that is entered from the
    /// side. Within another loop, such a one does not count.
    fn find_counted(&mut self, cfg: &Cfg, loops: &Loops) {
        self.side_entries.clear();
        self.side_entries.extend(loops.all.iter().map(|found| found.header));
        let nested = loops.all.iter().filter(|found| found.depth == 2);
        for block in nested.flat_map(Loop::blocks) {
            let found = loops.around(block).expect("the block is in a loop");
            let entered = if found.header == block { found.parent } else { found.number } as usize;
            self.side_entries[entered] = self.side_entries[entered].min(cfg.predecessors(block)[0]);
        }
        for found in loops.all.iter().rev().filter(|found| found.depth > 1) {
            let (own, parent) = (self.side_entries[found.number as usize], found.parent as usize);
            self.side_entries[parent] = self.side_entries[parent].min(own);
        }
        self.counted.clear();
        for (found, &entry) in loops.all.iter().zip(&self.side_entries) {
            let counts = found.depth == 1 || entry == found.header;
            self.counted.push(if counts { found.number } else { self.counted[found.parent as usize] });
        }
    }
}

/// Of a branch to `target` from a block of the loop `around`.
#[inline(always)]
fn odds(function: &Function, around: Option<&Loop>, target: BlockId) -> f32 {
    let (block, exit) = (function.blocks[target], function.terminator(target).op);
    let leaves = |found: &Loop| {
        !(found.header..found.end).contains(&target) || !exit.is_among(&[Op::Jump, Op::Branch, Op::Switch])
    };
    if block.kind == BlockKind::Doomed || exit == Op::Unreachable {
        LEAST_FREQUENCY
    } else if around.is_some_and(leaves) {
        EXIT_ODDS
    } else {
        1.0
    }
}
