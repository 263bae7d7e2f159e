//! Gives a slot to each web that got no register, by a linear scan that reuses slots.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use super::web::Webs;
use crate::ir::{Function, Inst, Table, Value, index};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::Location;

#[derive(Default)]
pub struct Spiller {
    /// For each slot: the position at which it is free again, and its [`Location`]. The soonest is on top.
    slots: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Spiller {
    /// `leaders` come in the order of their definitions.
    pub fn run(
        &mut self,
        function: &Function,
        webs: &Webs,
        leaders: impl Iterator<Item = Value>,
        locations: &mut Table<Inst, Location>,
        allocation: &mut Allocation,
    ) {
        self.slots.clear();
        for leader in leaders {
            if locations[leader] == Location::NONE {
                let is_address = function.insts[leader].op.is_static_address();
                locations[leader] = if is_address { Location::LEAF } else { self.slot_for(webs, leader, allocation) };
            }
        }
    }

    #[inline]
    fn slot_for(&mut self, webs: &Webs, leader: Value, allocation: &mut Allocation) -> Location {
        let start = webs.ranges[index(leader)].start;
        let end = webs.ranges_of(leader).last().map_or(0, |range| range.end);
        let soonest = self.slots.peek_mut().filter(|soonest| matches!(**soonest, Reverse((free, _)) if free <= start));
        let slot = match soonest.map(PeekMut::pop) {
            Some(Reverse((_, slot))) => Location(slot),
            None => Location::clamped_slot(allocation.add_slots(1)),
        };
        self.slots.push(Reverse((end, slot.0)));
        slot
    }
}
