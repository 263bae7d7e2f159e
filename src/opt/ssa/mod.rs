//! SSA construction, and the passes over SSA that need no loops.

pub mod algebra;
pub mod construct;
pub mod dead_code;
pub mod divide;
pub mod memory;
pub mod merge;
pub mod numbering;
pub mod propagate;
pub mod range_tests;
pub mod selects;
pub mod simplify;
pub mod tail_calls;

#[derive(Default)]
pub struct Scratch {
    construct: construct::Scratch,
    dead_code: dead_code::Scratch,
    propagate: propagate::Scratch,
    table: numbering::ValueTable,
    history: memory::History,
}
