//! The register allocator of -O0 and -O1, for functions in the lowered form.
//!
//! The busiest variables live in registers. A load is no instruction: its value is where its variable is. Temporaries
//! are placed as their code is written, in one forward walk, so the frame has to be guessed beforehand. If the guess
//! proves too small, the function is written again.

mod marks;
mod needs;
mod spills;
mod temporaries;
mod variables;

pub use self::marks::Mark;
pub use self::needs::Needs;
pub use self::temporaries::Temporaries;

use self::temporaries::Buffers;
use self::variables::Ranking;
use super::allocation::Allocation;
use crate::ir::{Function, Module};

/// A frame that is there anyway takes no more code for being this many slots larger.
const FREE_SPARE_SLOTS: u32 = 2;

#[derive(Default)]
pub struct QuickAllocator {
    ranking: Ranking,
    buffers: Buffers,
}

impl QuickAllocator {
    /// Places the variables and sizes the frame, and returns what will place the temporaries.
    pub fn allocate<'a>(
        &'a mut self,
        module: &'a Module,
        function: &'a Function,
        mut needs: Needs,
        allocation: &'a mut Allocation,
    ) -> (&'a Allocation, Temporaries<'a>) {
        allocation.clear();
        (allocation.has_calls, allocation.outgoing_bytes) = (needs.has_calls, needs.outgoing_bytes);
        allocation.most_saved = needs.most_saved;
        self.ranking.place_variables(function, allocation);
        needs.slots = needs.slots.max(if allocation.slot_bytes > 0 { FREE_SPARE_SLOTS } else { 0 });
        let first_slot = allocation.add_slots(needs.slots);
        if function.is_region() {
            allocation.place_shared(function);
        }
        (allocation, Temporaries::new(&mut self.buffers, module, function, allocation, first_slot, needs))
    }
}
