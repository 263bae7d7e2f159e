//! Gives a slot to each web that got no register, by a linear scan that reuses slots.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::ops::Range;

use super::web::Webs;
use crate::ir::{Function, Inst, Table, Type, Value};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::{Location, SLOT_BYTES};

#[derive(Default)]
pub struct Spiller {
    /// For scalars and for vectors, each slot: the position at which it is free again, and its [`Location`]. The soonest
    /// is on top.
    slots: [BinaryHeap<Reverse<(u32, u32)>>; 2],
}

impl Spiller {
    pub fn clear(&mut self) {
        self.slots.iter_mut().for_each(BinaryHeap::clear);
    }

    /// `leaders` come in the order of their definitions.
    pub fn run(
        &mut self,
        function: &Function,
        webs: &Webs,
        leaders: impl Iterator<Item = Value>,
        locations: &mut Table<Inst, Location>,
        allocation: &mut Allocation,
    ) {
        self.clear();
        for leader in leaders {
            if locations[leader] == Location::NONE {
                let inst = &function.insts[leader];
                locations[leader] = if inst.op.is_static_address() {
                    Location::LEAF
                } else {
                    self.slot_for(inst.ty, webs.extent(leader), allocation)
                };
            }
        }
    }

    /// A slot that nothing else has at `positions`.
    #[inline]
    pub fn slot_for(&mut self, ty: Type, positions: Range<u32>, allocation: &mut Allocation) -> Location {
        let slots = &mut self.slots[usize::from(ty == Type::Vector)];
        let soonest = slots.peek_mut().filter(|soonest| soonest.0.0 <= positions.start);
        let slot = match soonest.map(PeekMut::pop) {
            Some(Reverse((_, slot))) => Location(slot),
            None => allocation.add_slot_for(ty),
        };
        slots.push(Reverse((positions.end, slot.0)));
        slot
    }
}

/// The first slots of a frame, whose offsets take one byte. They are kept for the values that are used most often.
pub struct NearSlots {
    first: u64,
    /// The position at which each is free again.
    ends: [u32; NearSlots::COUNT],
}

impl NearSlots {
    const COUNT: usize = (i8::MAX as usize + 1) / SLOT_BYTES as usize;
    const MOST_POSITIONS_PER_ACCESS: usize = 120;

    /// There are none if they would be a large part of the frame, which may get `most_values`.
    pub fn new(most_values: usize, allocation: &mut Allocation) -> NearSlots {
        if most_values < 4 * NearSlots::COUNT {
            return NearSlots { first: 0, ends: [u32::MAX; _] };
        }
        NearSlots { first: allocation.add_slots(NearSlots::COUNT as u32), ends: [0; _] }
    }

    /// One for a scalar that lives at `positions`, if it would be used enough. Lives come in order.
    #[inline]
    pub fn offer(&mut self, positions: Range<u32>, accesses: u32) -> Option<Location> {
        if positions.len() > NearSlots::MOST_POSITIONS_PER_ACCESS * accesses as usize {
            return None;
        }
        let at = self.ends.iter().position(|&end| end <= positions.start)?;
        self.ends[at] = positions.end;
        Some(Location::clamped_slot(self.first + u64::from(SLOT_BYTES) * at as u64))
    }
}
