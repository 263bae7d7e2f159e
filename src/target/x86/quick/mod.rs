//! The register allocator of -O0 and -O1, for functions as they were lowered.
//!
//! The busiest variables live in registers. A load is no instruction: its value is where its variable is. Temporaries
//! are placed as their code is written, in one forward walk, so the frame has to be guessed beforehand. If the guess
//! proves too small, the function is written again.

mod temporaries;
mod variables;

pub use self::temporaries::{STORED, Temporaries};

use self::temporaries::Records;
use self::variables::Ranking;
use super::allocation::Allocation;
use crate::ir::{Function, Op, index};

/// A function gets one more spare slot, and room to save one more register, for each run of this many instructions.
/// The longer it is, the likelier it is to need them, and the more a wrong guess costs.
const INSTS_PER_SPARE: usize = 2048;
const MOST_SPARES: usize = 16;

/// What a function asks of its frame, besides room for its variables and arrays.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Needs {
    has_calls: bool,
    outgoing_bytes: u32,
    /// The most registers to keep across one call.
    saves: u32,
    /// Slots for temporaries.
    slots: u32,
}

impl Needs {
    pub fn guess(function: &Function) -> Needs {
        let (has_calls, spares) = (!function.arguments.is_empty(), function.insts.len() / INSTS_PER_SPARE);
        let slots = spares.min(MOST_SPARES) as u32;
        Needs { has_calls, outgoing_bytes: 0, saves: if has_calls { 2 + slots } else { 0 }, slots }
    }
}

#[derive(Default)]
pub struct QuickAllocator {
    ranking: Ranking,
    records: Records,
}

impl QuickAllocator {
    /// Places the variables and sizes the frame, and returns what will place the temporaries.
    pub fn allocate<'a>(
        &'a mut self,
        function: &'a Function,
        mut needs: Needs,
        allocation: &mut Allocation,
    ) -> Temporaries<'a> {
        (allocation.has_calls, allocation.outgoing_bytes) = (needs.has_calls, needs.outgoing_bytes);
        allocation.most_saved = needs.saves;
        self.ranking.place_variables(function, allocation);
        // A frame that is there anyway takes no more code for being a little larger.
        needs.slots = needs.slots.max(if allocation.slot_bytes > 0 { 2 } else { 0 });
        let first_slot = allocation.slot_bytes.next_multiple_of(8);
        allocation.slot_bytes = first_slot + 8 * u64::from(needs.slots);
        self.records.find_last_uses(function);
        Temporaries::new(&mut self.records, function, allocation, first_slot, needs)
    }
}

/// Whether each temporary dies at its first use. Arithmetic does not look out for a result that has none.
fn is_tree(function: &Function) -> bool {
    let is_arithmetic = |op: Op| op.is_binary() && !matches!(op, Op::Div | Op::Rem);
    function.form.is_tree()
        && !function.form.unused().iter().any(|&value| is_arithmetic(function.all_insts()[index(value)].op))
}
