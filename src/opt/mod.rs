//! The optimiser: a table of passes over one function at a time.

mod analyses;
mod branches;
mod dead_instructions;
mod early;
mod emit;
mod fold;
mod loops;
mod optimizer;
mod plan;
mod ssa;
mod table;
mod unreachable;

pub use early::library::{Frozen, Library};
pub use optimizer::{Job, Optimizer};
pub use plan::Plan;
pub use table::{DEAD_FUNCTIONS, listing};
