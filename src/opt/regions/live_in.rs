//! Finds which of a region's imports it needs the values of.
//!
//! The first use settles most. Where that is a store that may not run, a walk finds whether some path gets past every
//! store, to a load or to the next region. That frees a variable that is declared at the top and assigned in each leaf
//! of a tree. One walk serves 64 variables.

use std::ops::Range;

use crate::ir::{Block, FirstUse, Function, Inst, Op, SharedVariable, Table, Variable, VariableId};
use crate::opt::outcome::Outcome;

/// In place of a variable's index among the doubtful.
const SETTLED: u32 = u32::MAX;
const UNSEEN: u32 = SETTLED - 1;

/// Sparing one slot is worth a walk over no more blocks than this.
const BLOCKS_PER_SLOT: usize = 256;
const GROUP: usize = u64::BITS as usize;
/// The walks may meet each block, load and store this often. The variables beyond that count as live.
const BUDGET_FACTOR: usize = 4;
const BASE_BUDGET: usize = 50_000;

/// A variable whose first use is a store that may not run.
#[derive(Clone, Copy)]
struct Doubtful {
    variable: VariableId,
    /// The places in the layout between which it matters.
    first: usize,
    last: usize,
    /// The instructions from its first access to its last.
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    place: usize,
    /// The furthest place that any block before this one leads to.
    reach_of_earlier: usize,
    /// The first and the last place in the layout that lead to the block.
    earliest: usize,
    latest: usize,
    /// Which of the variables of the `group` may be unwritten there.
    group: usize,
    unwritten: u64,
}

#[derive(Default)]
pub struct LiveIn {
    states: Table<Variable, u32>,
    doubtful: Vec<Doubtful>,
    entries: Table<Block, Entry>,
}

impl LiveIn {
    /// Clears [`Variable::is_live_in`] where it does not hold.
    pub fn mark(&mut self, function: &mut Function) -> Outcome {
        let mut doubtful_count = 0;
        for &SharedVariable { variable, first_use, .. } in &function.region.variables {
            doubtful_count += usize::from(first_use == FirstUse::ConditionalStore);
            let variable = &mut function.variables[variable];
            let is_used = variable.loads > 0 || variable.is_live_out || !function.form.is_lowered();
            variable.is_live_in &= is_used && first_use != FirstUse::Store;
        }
        if doubtful_count * BLOCKS_PER_SLOT > function.layout.len() {
            self.settle_doubtful(function)
        } else {
            Outcome::Done
        }
    }

    fn settle_doubtful(&mut self, function: &mut Function) -> Outcome {
        let mut outcome = Outcome::Done;
        self.list_doubtful(function);
        self.find_entries(function);
        let mut budget = BASE_BUDGET + BUDGET_FACTOR * (function.access_count() + function.layout.len());
        for group in 0..self.doubtful.len().div_ceil(GROUP) {
            let live = self.find_live(function, group, &mut budget).unwrap_or_else(|| {
                outcome = Outcome::FellBack;
                u64::MAX
            });
            for (bit, doubtful) in self.doubtful[group * GROUP..].iter().take(GROUP).enumerate() {
                function.variables[doubtful.variable].is_live_in = live >> bit & 1 == 1;
            }
        }
        outcome
    }

    /// In the order of their first accesses.
    fn list_doubtful(&mut self, function: &Function) {
        self.doubtful.clear();
        self.states.reset(function.variables.len(), SETTLED);
        for shared in function.region.variables.iter().filter(|shared| shared.first_use == FirstUse::ConditionalStore) {
            self.states[shared.variable] = UNSEEN;
        }
        for (place, &block) in function.layout.iter().enumerate() {
            let Block { start, end, .. } = function.blocks[block];
            for (at, inst) in accesses(function, start..end) {
                let variable = inst.variable();
                match self.states[variable] {
                    SETTLED => {}
                    UNSEEN => {
                        self.states[variable] = self.doubtful.len() as u32;
                        let last =
                            if function.variables[variable].is_live_out { function.layout.len() - 1 } else { place };
                        self.doubtful.push(Doubtful { variable, first: place, last, start: at, end: at + 1 });
                    }
                    known => {
                        let known = &mut self.doubtful[known as usize];
                        (known.last, known.end) = (known.last.max(place), at + 1);
                    }
                }
            }
        }
    }

    fn find_entries(&mut self, function: &Function) {
        self.entries.reset(function.blocks.len(), Entry { earliest: usize::MAX, ..Entry::default() });
        function.layout.iter().enumerate().for_each(|(place, &block)| self.entries[block].place = place);
        let mut reach = 0;
        for (place, &block) in function.layout.iter().enumerate() {
            self.entries[block].reach_of_earlier = reach;
            function.for_each_successor(block, |next| {
                let entry = &mut self.entries[next];
                (entry.earliest, entry.latest) = (entry.earliest.min(place), place);
                reach = reach.max(entry.place);
            });
        }
    }

    /// The members of `group` that are live, unless the budget runs out.
    fn find_live(&mut self, function: &Function, group: usize, budget: &mut usize) -> Option<u64> {
        let members = self.doubtful.chunks(GROUP).nth(group)?;
        let (first, mut last) = (members[0].first, members.iter().map(|member| member.last).max()?);
        let (start, end) = (members[0].start, members.iter().map(|member| member.end).max()?);
        let all = u64::MAX >> (GROUP - members.len());
        let is_passed_on = |member: &Doubtful| u64::from(function.variables[member.variable].is_live_out);
        let passed_on = members.iter().rfold(0, |set, member| set << 1 | is_passed_on(member));
        let (mut live, mut place) = (0, first);
        // Beyond this place, every path has stored every member.
        let mut reach = self.entries[function.layout[first]].reach_of_earlier;
        while place <= last.min(reach) && live != all {
            let (block, range) = (function.layout[place], function.blocks[function.layout[place]]);
            let entry = self.entries[block].in_group(group);
            entry.unwritten |= if entry.earliest < first || place == 0 { all } else { 0 };
            let mut unwritten = entry.unwritten;
            (last, place) = (last.max(entry.latest), place + 1);
            for (_, inst) in accesses(function, range.start.max(start)..range.end.min(end)) {
                *budget = budget.checked_sub(1)?;
                let state = self.states[inst.variable()] as usize;
                let bit = u64::from(state / GROUP == group) << (state % GROUP);
                if inst.op == Op::Load { live |= unwritten & bit } else { unwritten &= !bit }
            }
            if function.terminator(block).op == Op::NextRegion {
                live |= unwritten & passed_on;
            }
            let first_start = function.blocks[function.layout[first]].start;
            function.for_each_successor(block, |next| {
                let entry = self.entries[next].in_group(group);
                // An edge back brings news only to a loop with two ways in, which is not worth another walk.
                if (first_start..range.end).contains(&function.blocks[next].start) {
                    live |= unwritten & !entry.unwritten;
                }
                entry.unwritten |= unwritten;
                reach = reach.max(if unwritten == 0 { 0 } else { entry.place });
                *budget = budget.saturating_sub(1);
            });
            *budget = budget.checked_sub(1)?;
        }
        Some(live)
    }
}

impl Entry {
    fn in_group(&mut self, group: usize) -> &mut Entry {
        if self.group != group {
            (self.group, self.unwritten) = (group, 0);
        }
        self
    }
}

fn accesses(function: &Function, range: Range<u32>) -> impl Iterator<Item = (u32, Inst)> {
    range.map(|at| (at, function.all_insts()[at as usize])).filter(|(_, inst)| inst.op.is_among(&[Op::Load, Op::Store]))
}
