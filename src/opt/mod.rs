//! The optimiser: a table of passes over one function at a time.

mod analyses;
mod early;
mod emit;
mod loops;
mod optimizer;
mod plan;
mod quick;
mod ssa;
mod table;

pub use early::library::{Frozen, Library};
pub use optimizer::{Job, Optimizer};
pub use plan::Plan;
pub use table::{DEAD_FUNCTIONS, listing};
