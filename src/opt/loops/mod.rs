//! The passes over loops in SSA.

pub mod bounds_checks;
pub mod clear_loops;
pub mod closed_form;
pub mod fold_indices;
pub mod hoist;
pub mod promote_memory;
pub mod reduce_strength;
pub mod sink_steps;
pub mod unroll_loops;
pub mod vectorise;
pub mod version_loops;

// What they share.
mod induction;
pub mod ranges;
mod stride;
