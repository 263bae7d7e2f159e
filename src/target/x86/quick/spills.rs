//! The slots of the few temporaries that find no register.

use crate::ir::Value;
use crate::target::x86::location::{Location, SLOT_BYTES};

#[derive(Clone, Copy)]
struct Spill {
    value: Value,
    slot: Location,
    is_live: bool,
}

#[derive(Default)]
pub struct Spills {
    /// In order of their values.
    all: Vec<Spill>,
    free_slots: Vec<Location>,
    first_slot: u64,
    slot_count: u32,
}

impl Spills {
    /// Starts a function whose slots for temporaries begin at the offset `first_slot`.
    #[inline]
    pub fn reset(&mut self, first_slot: u64) {
        self.all.clear();
        self.free_slots.clear();
        (self.first_slot, self.slot_count) = (first_slot, 0);
    }

    /// How many slots have been needed so far.
    pub fn slot_count(&self) -> u32 {
        self.slot_count
    }

    /// Gives a slot to `value`, which comes after every value that has one.
    pub fn add(&mut self, value: Value) -> Location {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slot_count += 1;
            Location::clamped_slot(self.first_slot + u64::from(SLOT_BYTES) * u64::from(self.slot_count - 1))
        });
        self.all.push(Spill { value, slot, is_live: true });
        slot
    }

    #[cold]
    pub fn slot_of(&self, value: Value) -> Location {
        self.all[self.position(value)].slot
    }

    #[cold]
    pub fn release(&mut self, value: Value) {
        let at = self.position(value);
        // One instruction may use a value twice.
        if std::mem::take(&mut self.all[at].is_live) {
            self.free_slots.push(self.all[at].slot);
        }
    }

    fn position(&self, value: Value) -> usize {
        self.all.partition_point(|spill| spill.value < value)
    }
}
