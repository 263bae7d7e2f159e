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
use crate::ir::{Function, Module, Op};
use crate::opt::outcome::Outcome;

/// The row of `--time-passes`.
pub const NAME: &str = "pack-frame";

/// Packing costs a walk over the function. That is not worth it for a few bytes, nor for a modest number of them in a
/// function that is far longer.
const NEVER_PACKED_BYTES: usize = 128;
const ALWAYS_PACKED_BYTES: usize = 16 << 10;
const INSTS_PER_BYTE: usize = 16;

#[derive(Default)]
pub struct Scratch {
    flow: Flow,
    places: Places,
    variables: Variables,
    arrays: Arrays,
}

#[inline]
pub fn is_needed(function: &Function) -> bool {
    is_large(function, function.array_bytes) || has_large_variables(function)
}

/// After `ssa`, most functions use none of their variables.
#[inline]
fn has_large_variables(function: &Function) -> bool {
    is_large(function, function.variable_bytes)
        && (function.form.is_lowered() || function.has_any(&[Op::Load, Op::Store]))
}

#[inline]
fn is_large(function: &Function, bytes: u32) -> bool {
    bytes as usize > (function.insts.len() / INSTS_PER_BYTE).clamp(NEVER_PACKED_BYTES, ALWAYS_PACKED_BYTES)
}

pub fn run(function: &mut Function, scratch: &mut Scratch, module: &Module) -> Outcome {
    let Scratch { flow, places, variables, arrays } = scratch;
    if !flow.compute(function) {
        return Outcome::Done;
    }
    if is_large(function, function.array_bytes) {
        arrays.pack(function, flow, places, module);
    }
    if has_large_variables(function) { variables.pack(function, flow, places) } else { Outcome::Done }
}
