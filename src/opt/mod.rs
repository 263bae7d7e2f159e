//! The optimiser: a table of passes over one function at a time.

mod branches;
mod dead_instructions;
mod fold;
mod optimizer;
mod plan;
mod table;
mod unreachable;

pub use optimizer::{Job, Optimizer};
pub use plan::Plan;
pub use table::{DEAD_FUNCTIONS, listing};
