//! What the allocator knows about each value: where it lives, and how much it matters.

use std::ops::Range;

use crate::ir::{Function, Inst, Table, Value, id, index};
use crate::target::x86::location::Location;

/// The index of no range or use.
pub const NIL: u32 = u32::MAX;

/// The tables of values have one entry more than `function` needs, for a leaf that stands in for any operand or hint
/// that is absent. That spares a branch.
#[inline(always)]
pub fn spare_value(function: &Function) -> u32 {
    function.insts.len() as u32
}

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
    /// Zero if the value needs no location of its own.
    pub range_count: u32,
    /// What living in memory would cost it.
    pub weight: f32,
    /// Values whose register would save a move: two that it may overwrite, and one that may overwrite it.
    /// Each is the [`spare_value`] if there is none.
    pub input_hints: [u32; 2],
    pub user_hint: u32,
    /// The register that the calling convention suggests.
    pub abi_hint: Location,
}

#[derive(Default)]
pub struct Webs {
    pub webs: Table<Inst, Web>,
    /// A leader's list starts at its own index.
    pub ranges: Vec<LiveRange>,
    /// The values that are no longer leaders.
    pub joined: Vec<Value>,
}

impl Webs {
    pub fn reset(&mut self, spare: u32) {
        let unplaced = Web {
            leader: 0,
            range_count: 0,
            weight: 0.0,
            input_hints: [spare; 2],
            user_hint: spare,
            abi_hint: Location::NONE,
        };
        self.webs.clear();
        self.webs.extend((0..spare + 1).map(|leader| Web { leader, ..unplaced }));
        // A range is written when its value is defined, so the old ones can stay.
        self.ranges.resize(spare as usize + 1, LiveRange { start: 0, end: 0, next: NIL });
        self.joined.clear();
    }

    /// Makes each value that has joined a web name its leader directly.
    pub fn flatten(&mut self) {
        // A value joins before its leader does.
        for &value in self.joined.iter().rev() {
            self.webs[value].leader = self.webs[id(self.webs[value].leader)].leader;
        }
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

    /// The positions from its first range to its last.
    #[inline]
    pub fn extent(&self, leader: Value) -> Range<u32> {
        self.ranges[index(leader)].start..self.ranges_of(leader).last().map_or(0, |range| range.end)
    }

    /// As [`Webs::ranges_of`], in fewer instructions for a web of one range.
    #[inline(always)]
    pub fn for_each_range(&self, leader: Value, mut visit: impl FnMut(LiveRange)) {
        let mut range = self.ranges[index(leader)];
        loop {
            visit(range);
            let Some(&next) = self.ranges.get(range.next as usize) else { return };
            range = next;
        }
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
