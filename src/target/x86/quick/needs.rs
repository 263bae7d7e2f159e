//! The guess at a frame, made before any temporary is placed.

use crate::ir::Function;

/// A function gets one more spare slot, and room to save one more register, for this many loads and stores.
/// The longer it is, the likelier it is to need them, and the more a wrong guess costs.
const ACCESSES_PER_SPARE: usize = 512;
const MOST_SPARES: usize = 16;
/// Any function with calls has room to save this many registers.
const LEAST_SAVED: u32 = 2;

/// What a function asks of its frame, besides room for its variables and arrays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Needs {
    pub(super) has_calls: bool,
    pub(super) outgoing_bytes: u32,
    /// The most registers to save across one call.
    pub(super) most_saved: u32,
    /// Slots for temporaries.
    pub(super) slots: u32,
}

impl Needs {
    pub fn guess(function: &Function) -> Needs {
        let has_calls = !function.arguments.is_empty();
        let accesses = if function.insts.len() < ACCESSES_PER_SPARE { 0 } else { function.access_count() };
        let spares = (accesses / ACCESSES_PER_SPARE).min(MOST_SPARES) as u32;
        let most_saved = if has_calls { LEAST_SAVED + spares } else { 0 };
        Needs { has_calls, outgoing_bytes: 0, most_saved, slots: spares }
    }
}
