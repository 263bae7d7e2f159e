//! The webs that have another place within some loop, and the moves that this puts on the edges there.

use std::ops::Range;

use super::change::{Change, ChangeKind};
use super::range_index::RangeIndex;
use super::schedule::Schedule;
use super::web::Webs;
use crate::ir::{Block, BlockId, Cfg, Function, Loop, Table, Value, id, index};
use crate::target::x86::location::Location;

/// Outside the loop, the web is at its *home*.
#[derive(Clone, Copy)]
pub struct Split {
    pub leader: Value,
    pub place: Location,
    /// If not, a home in memory stays good.
    pub is_written: bool,
}

#[derive(Default)]
pub struct Splits {
    pub all: Vec<Split>,
    pub ranges: RangeIndex,
    /// A place is [`Location::NONE`] where it means the value's home, until [`Splits::finish`].
    pub changes: Vec<Change>,
    /// The part of `all` that holds in each block. It is empty if there are none.
    by_block: Table<Block, Range<u32>>,
    /// The edges that start or end in such a loop, by their ends and then their starts, each with its part of `moves`.
    edges: Vec<((BlockId, BlockId), Range<u32>)>,
    moves: Vec<(Location, Value)>,
}

impl Splits {
    pub fn clear(&mut self) {
        self.all.clear();
        self.changes.clear();
        self.by_block.clear();
        self.edges.clear();
        self.moves.clear();
    }

    /// The splits from `first` on hold in `found`, whose code names no values but `values`. Loops come in order.
    pub fn add_loop(&mut self, function: &Function, webs: &Webs, found: &Loop, first: usize, values: &[Value]) {
        self.by_block.resize(function.blocks.len(), 0..0);
        found.blocks().for_each(|block| self.by_block[block] = first as u32..self.all.len() as u32);
        let (insts, entering) = (found.insts(function), self.changes.len());
        for &value in values {
            if let Some(Split { place, .. }) = self.split_in(found.header, id(webs.webs[value].leader)) {
                self.changes.push(Change { before: insts.start as u32, kind: ChangeKind::Relocate, value, place });
            }
        }
        for at in entering..self.changes.len() {
            self.changes.push(Change { before: insts.end as u32, place: Location::NONE, ..self.changes[at] });
        }
    }

    fn holding_in(&self, block: BlockId) -> Range<usize> {
        self.by_block[block].start as usize..self.by_block[block].end as usize
    }

    fn split_in(&self, block: BlockId, leader: Value) -> Option<Split> {
        self.all[self.holding_in(block)].iter().find(|split| split.leader == leader).copied()
    }

    /// Lists the moves, once `homes` are settled.
    #[inline(never)]
    pub fn finish(&mut self, function: &Function, cfg: &Cfg, schedule: &Schedule, webs: &Webs, homes: &[Location]) {
        for change in self.changes.iter_mut().filter(|change| change.place == Location::NONE) {
            change.place = homes[index(change.value)];
        }
        for &to in &function.layout {
            for &from in cfg.predecessors(to) {
                if !(self.by_block[from].is_empty() && self.by_block[to].is_empty()) {
                    let first = self.moves.len() as u32;
                    self.list_moves(function, webs, homes, (from, to), schedule.blocks[to].start);
                    self.edges.push(((to, from), first..self.moves.len() as u32));
                }
            }
        }
    }

    /// `position` is that of the start of `to`.
    fn list_moves(
        &mut self,
        function: &Function,
        webs: &Webs,
        homes: &[Location],
        (from, to): (BlockId, BlockId),
        position: u32,
    ) {
        let leader_of = |value: Value| id(webs.webs[value].leader);
        let place_in = |splits: &Splits, block, value: Value| {
            splits.split_in(block, leader_of(value)).map_or(homes[index(value)], |split| split.place)
        };
        for phi in function.phis(to) {
            let (place, input) = (place_in(self, to, phi), function.phi_input(phi, from));
            if place != Location::NONE && place != place_in(self, from, input) {
                self.moves.push((place, input));
            }
        }
        if self.by_block[from] == self.by_block[to] {
            return;
        }
        let left = self.holding_in(from);
        for at in left.clone().chain(self.holding_in(to)) {
            let leader = self.all[at].leader;
            let (before, home) = (self.split_in(from, leader), homes[index(leader)]);
            let is_done = before.is_some() && !left.contains(&at);
            if is_done
                || !self.ranges.is_live_at(webs, leader, position)
                || function.phis(to).any(|phi| leader_of(phi) == leader)
            {
                continue;
            }
            // The next loop may count on a home in memory, even if it has a register too.
            let refreshes_home = home.is_slot() && before.is_some_and(|split| split.is_written);
            self.moves.extend(refreshes_home.then_some((home, leader)));
            let place = place_in(self, to, leader);
            if place != Location::LEAF && !(place == home && home.is_slot()) && place != place_in(self, from, leader) {
                self.moves.push((place, leader));
            }
        }
    }

    /// All the moves of the edge, if it starts or ends in a loop with splits.
    #[inline(always)]
    pub fn moves_on(&self, from: BlockId, to: BlockId) -> Option<&[(Location, Value)]> {
        if self.by_block.get(index(from)).is_some_and(|own| !(own.is_empty() && self.by_block[to].is_empty())) {
            self.listed_moves(from, to)
        } else {
            None
        }
    }

    #[inline(never)]
    fn listed_moves(&self, from: BlockId, to: BlockId) -> Option<&[(Location, Value)]> {
        let at = self.edges.binary_search_by_key(&(to, from), |&(ends, _)| ends).ok()?;
        let Range { start, end } = self.edges[at].1;
        Some(&self.moves[start as usize..end as usize])
    }
}
