//! `dead-instructions`: removes results that nothing uses, and variables that nothing reads.
//!
//! The general method is in [`use_counts`]. It needs two walks, so a quicker step comes first and finishes most
//! functions: [`trees`] for a function in tree form, and [`sweep`] for any other. `docs/optimiser.md` has what each saves.

mod sweep;
mod trees;
mod use_counts;

use crate::ir::{Function, Value};

#[derive(Default)]
pub struct Scratch {
    kept: Vec<Value>,
    marks: Vec<u8>,
    counts: use_counts::UseCounts,
}

pub fn run(function: &mut Function, scratch: &mut Scratch) {
    let needs_counts = if function.form.is_tree() {
        trees::remove_unused(function, &mut scratch.kept)
    } else {
        sweep::remove_unused(function, &mut scratch.marks)
    };
    if needs_counts {
        scratch.counts.remove_unused(function, &mut scratch.kept);
    }
    // Values that had to stay go back on the unused list only now, so that neither step visits them twice.
    if !scratch.kept.is_empty() {
        function.form.note_all_unused(&mut scratch.kept);
    }
}
