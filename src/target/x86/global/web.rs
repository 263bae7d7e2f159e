//! What the allocator knows about each value: where it lives, and how much it matters.

use crate::ir::{Inst, Table, Value, id, index};
use crate::target::x86::location::Location;

/// The index of no value, range or use.
pub const NIL: u32 = u32::MAX;

/// The positions `start..end`, as a node of a sorted list.
#[derive(Clone, Copy)]
pub struct LiveRange {
    pub start: u32,
    pub end: u32,
    pub next: u32,
}

#[derive(Clone, Copy)]
pub struct Web {
    /// The web that this one has joined, or its own value. The other fields count only for a leader.
    pub leader: u32,
    /// Zero if the value needs no location.
    pub range_count: u32,
    /// What living in memory would cost it.
    pub weight: f32,
    /// Values whose register would save a move: one that it is made from, and one that is made from it.
    pub input_hint: u32,
    pub user_hint: u32,
    /// The register that the calling convention suggests.
    pub abi_hint: Location,
}

#[derive(Default)]
pub struct Webs {
    pub webs: Table<Inst, Web>,
    /// A leader's list starts at its own index.
    pub ranges: Vec<LiveRange>,
}

impl Webs {
    pub fn reset(&mut self, count: usize) {
        let unplaced =
            Web { leader: 0, range_count: 0, weight: 0.0, input_hint: NIL, user_hint: NIL, abi_hint: Location::NONE };
        self.webs.clear();
        self.webs.extend((0..count as u32).map(|leader| Web { leader, ..unplaced }));
        self.ranges.clear();
        self.ranges.resize(count, LiveRange { start: 0, end: 0, next: NIL });
    }

    /// The find of a union-find.
    #[inline]
    pub fn leader(&mut self, mut value: Value) -> Value {
        while self.webs[value].leader as usize != index(value) {
            let above = self.webs[id(self.webs[value].leader)].leader;
            self.webs[value].leader = above;
            value = id(above);
        }
        value
    }

    #[inline]
    pub fn ranges_of(&self, leader: Value) -> impl Iterator<Item = LiveRange> {
        std::iter::successors(Some(self.ranges[index(leader)]), |range| self.ranges.get(range.next as usize).copied())
    }

    /// Adds `start..end` after the range `last` of the web, and returns the range that is now last.
    #[inline]
    pub fn extend(&mut self, leader: Value, last: usize, start: u32, end: u32) -> usize {
        if self.ranges[last].end >= start {
            self.ranges[last].end = self.ranges[last].end.max(end);
            return last;
        }
        self.ranges[last].next = self.ranges.len() as u32;
        self.ranges.push(LiveRange { start, end, next: NIL });
        self.webs[leader].range_count += 1;
        self.ranges.len() - 1
    }
}
