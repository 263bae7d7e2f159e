//! Decides what passes from one region to another, and gives it a place in the shared frame.
//!
//! Regions take turns, from the last to the first. So each knows exactly which of its variables are read later, and
//! what only a dead store reads is dead in the regions before it too.

mod arrays;
mod facts;
mod live_in;
mod shared_frame;

pub use self::facts::Summary;
pub use self::shared_frame::SharedFrame;

use self::arrays::Arrays;
use self::facts::Facts;
use self::live_in::LiveIn;
use crate::ir::{Function, SharedVariable, Slots, Variable};
use crate::opt::outcome::Outcome;

/// The row of `--time-passes`.
pub const NAME: &str = "join-regions";

#[derive(Default)]
pub struct Scratch {
    pub facts: Facts,
    live_in: LiveIn,
    arrays: Arrays,
}

/// Opens a region's turn, before its dead instructions go.
pub fn mark_live_out(function: &mut Function, frame: &SharedFrame) {
    for shared in &function.region.variables {
        function.variables[shared.variable].is_live_out =
            function.writes(shared) && frame.place_of(shared.number).is_some();
    }
}

/// Closes its turn. With `keeps_inputs`, no slot that it reads is one that it writes, so a value may stay there.
pub fn place(function: &mut Function, frame: &mut SharedFrame, scratch: &mut Scratch, keeps_inputs: bool) -> Outcome {
    let outcome = scratch.live_in.mark(function);
    scratch.arrays.place(function, frame);
    let Function { region, variables, .. } = function;
    region.slots.reset(variables.len(), Slots::default());
    for &shared @ SharedVariable { number, variable, .. } in &region.variables {
        let Variable { ty, is_live_in, is_live_out, .. } = variables[variable];
        let (size, is_read) = (Variable::size_for(ty), shared.is_imported() && is_live_in);
        if is_live_out {
            region.slots[variable].after = frame.place(number, size);
            if keeps_inputs || !is_read {
                frame.release(number, size);
            }
        }
        if is_read {
            region.slots[variable].before = frame.place(number, size);
        }
    }
    region.shared_bytes = frame.end_turn();
    outcome
}

/// The rest, for which no other region need wait.
pub fn finish(function: &mut Function, scratch: &Scratch) {
    scratch.arrays.move_addresses(function);
    // An import that is not shared after all may be live throughout, so it lies above all that scopes have taken.
    for shared in function.region.variables.iter().skip(function.parameter_count as usize).filter(|it| it.is_imported())
    {
        let (variable, free) = (function.variables[shared.variable], function.variable_bytes);
        if !function.is_shared(&variable) {
            let offset = Variable::aligned(variable.ty, free);
            (function.variables[shared.variable].offset, function.variable_bytes) =
                (offset, offset + Variable::size_for(variable.ty));
        }
    }
}
