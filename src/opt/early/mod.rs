//! The passes that copy code or add variables. They run before SSA, where a copy needs no phi mended, and leave SSA
//! code alone.

pub mod duplicate_returns;
pub mod inline;
pub mod make_switches;
pub mod mirror_globals;
pub mod move_exits;
pub mod rotate_loops;
pub mod split_arrays;
pub mod tail_recursion;
pub mod thread_jumps;
pub mod unroll_recursion;

// What they share.
pub mod back_edges;
pub mod calls;
pub mod copy_block;
mod decide;
mod expressions;
mod splice;
