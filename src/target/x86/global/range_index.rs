//! Finds a web's ranges near a position by a binary search, where its list would need a walk.

use std::ops::Range;

use super::web::{LiveRange, NIL, Webs};
use crate::ir::{Inst, Table, Value};

#[derive(Default)]
pub struct RangeIndex {
    /// Where each leader's ranges start in `ranges`, once it has been asked about.
    starts: Table<Inst, u32>,
    asked: Vec<Value>,
    ranges: Vec<LiveRange>,
}

impl RangeIndex {
    pub fn reset(&mut self, webs: &Webs) {
        self.asked.drain(..).for_each(|leader| self.starts[leader] = NIL);
        let len = self.starts.len().max(webs.webs.len());
        self.starts.resize(len, NIL);
        self.ranges.clear();
    }

    /// The parts of the web's ranges that lie at `positions`.
    pub fn within(
        &mut self,
        webs: &Webs,
        leader: Value,
        positions: &Range<u32>,
    ) -> impl Iterator<Item = LiveRange> + Clone + use<'_> {
        if self.starts[leader] == NIL {
            self.starts[leader] = self.ranges.len() as u32;
            self.asked.push(leader);
            self.ranges.extend(webs.ranges_of(leader));
        }
        let all = &self.ranges[self.starts[leader] as usize..][..webs.webs[leader].range_count as usize];
        let Range { start, end } = *positions;
        let overlapping =
            all[all.partition_point(|range| range.end <= start)..].iter().take_while(move |range| range.start < end);
        overlapping.map(move |range| LiveRange { start: range.start.max(start), end: range.end.min(end), next: NIL })
    }

    pub fn is_live_at(&mut self, webs: &Webs, leader: Value, position: u32) -> bool {
        self.within(webs, leader, &(position..position + 1)).next().is_some()
    }
}
