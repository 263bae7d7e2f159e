//! Packs a large frame, so that it follows what is live.
//!
//! A front end gives each variable and local array a place for its whole scope, and generated code may declare a
//! million in one. Here each gets a *life*, the run of instructions over which it may hold something of use, and those
//! whose lives do not meet share a place. It is no optional pass, since a program may need it to run at all.

mod arrays;
mod flow;
mod places;
mod start_values;
mod variables;

use self::arrays::Arrays;
use self::flow::Flow;
use self::places::Places;
use self::variables::Variables;
use crate::ir::{Function, Module};
use crate::opt::outcome::Outcome;

/// The row of `--time-passes`.
pub const NAME: &str = "pack-frame";

/// Variables, or arrays, that take no more than this are left as they are.
const NEVER_PACKED_BYTES: u32 = 128;
/// Nor is a modest number of bytes worth a walk over a function that is far longer.
const ACCESSES_PER_BYTE: usize = 2;
const ALWAYS_PACKED_BYTES: u32 = 64 << 10;

#[derive(Default)]
pub struct Scratch {
    flow: Flow,
    places: Places,
    variables: Variables,
    arrays: Arrays,
}

#[inline]
pub fn is_needed(function: &Function) -> bool {
    if function.may_return_twice {
        return false;
    }
    let can_use_phases = function.variable_bytes > NEVER_PACKED_BYTES && function.form.is_lowered();
    can_use_phases || is_worth_a_walk(function, function.array_bytes) || has_large_variables(function)
}

pub fn run(function: &mut Function, scratch: &mut Scratch, module: &Module) -> Outcome {
    let Scratch { flow, places, variables, arrays } = scratch;
    if function.form.is_lowered() {
        variables::pack_by_phases(function, places);
    }
    // A raw pointer may keep an array in use where nothing mentions it.
    let packs_arrays = !module.has_raw_pointers && is_worth_a_walk(function, function.array_bytes);
    let packs_variables = has_large_variables(function);
    if !(packs_arrays || packs_variables) || !flow.compute(function) {
        return Outcome::Done;
    }
    if packs_arrays {
        arrays.pack(function, flow, places, module);
    }
    if packs_variables { variables.pack(function, flow, places) } else { Outcome::Done }
}

/// After `ssa`, most functions use none of their variables.
#[inline]
fn has_large_variables(function: &Function) -> bool {
    is_worth_a_walk(function, function.variable_bytes) && function.uses_own_variables()
}

#[inline]
fn is_worth_a_walk(function: &Function, bytes: u32) -> bool {
    bytes > NEVER_PACKED_BYTES
        && (bytes > ALWAYS_PACKED_BYTES || bytes as usize * ACCESSES_PER_BYTE > function.access_count())
}
