//! Facts about a function's flow: its edges, dominators and loops.

mod cfg;
mod dominators;
mod loops;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use loops::{Loop, Loops, loop_weight};
