//! What one loop does with each web.

use std::ops::Range;

use super::reads::for_each_read;
use super::schedule::Schedule;
use super::web::{NIL, Webs};
use crate::ir::{Block, Function, Inst, Loop, Table, Value, id, index};
use crate::target::x86::location::Location;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// What living in memory would cost the web within the loop.
    pub weight: f32,
    pub is_written: bool,
}

#[derive(Default)]
pub struct LoopUses {
    /// The values with webs that the loop reads or writes, and their leaders.
    pub values: Vec<Value>,
    /// Of each leader among them.
    usages: Table<Inst, Option<Usage>>,
    /// The last block that was seen to lead to each.
    sources: Table<Block, u32>,
}

impl LoopUses {
    pub fn reset(&mut self, function: &Function) {
        self.forget();
        let len = self.usages.len().max(function.insts.len());
        self.usages.resize(len, None);
        self.sources.reset(function.blocks.len(), NIL);
    }

    fn forget(&mut self) {
        self.values.drain(..).for_each(|value| self.usages[value] = None);
    }

    pub fn of(&self, leader: Value) -> Usage {
        self.usages[leader].unwrap_or_default()
    }

    /// `steps` is the loop's part of the schedule's.
    pub fn count(
        &mut self,
        function: &Function,
        schedule: &Schedule,
        webs: &Webs,
        locations: &[Location],
        found: &Loop,
        steps: Range<usize>,
    ) {
        self.forget();
        let mut steps = &schedule.steps[steps];
        for block in found.blocks() {
            let (own, frequency) = (schedule.blocks[block].step_count as usize, schedule.blocks[block].frequency);
            function.phis(block).for_each(|phi| self.note(webs, phi, 0.0, true));
            for &step in steps.split_off(..own).expect("the loop has its blocks' steps") {
                self.note(webs, step, frequency, true);
                let inst = &function.insts[step];
                for_each_read(function, |value| locations[value as usize], inst, &mut |value| {
                    self.note(webs, id(value), frequency, false)
                });
            }
            function.for_each_successor(block, |next| {
                if std::mem::replace(&mut self.sources[next], index(block) as u32) == index(block) as u32 {
                    return;
                }
                let stays = (found.header..found.end).contains(&next);
                for (phi, input) in function.phis(next).map(|phi| (phi, function.phi_input(phi, block))) {
                    let is_moved = stays && webs.webs[phi].leader != webs.webs[input].leader;
                    self.note(webs, input, if is_moved { frequency } else { 0.0 }, false);
                    if is_moved {
                        self.note(webs, phi, frequency, true);
                    }
                }
            });
        }
    }

    #[inline]
    fn note(&mut self, webs: &Webs, value: Value, weight: f32, is_written: bool) {
        let leader = id(webs.webs[value].leader);
        if webs.webs[leader].range_count > 0 {
            self.list(value);
            let usage = self.list(leader);
            (usage.weight, usage.is_written) = (usage.weight + weight, usage.is_written | is_written);
        }
    }

    #[inline]
    pub fn list(&mut self, value: Value) -> &mut Usage {
        self.usages[value].get_or_insert_with(|| {
            self.values.push(value);
            Usage::default()
        })
    }
}
