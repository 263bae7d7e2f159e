//! The optimiser: a table of passes over one function at a time.

mod analyses;
mod early;
mod emit;
mod loops;
mod optimizer;
mod pass_list;
mod quick;
mod ssa;
mod table;

pub use early::candidates::{Frozen, InlineCandidates};
pub use optimizer::{Optimizer, PassContext};
pub use pass_list::PassList;
pub use table::{DEAD_FUNCTIONS, listing};
