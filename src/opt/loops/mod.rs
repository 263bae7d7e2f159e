//! The passes over loops in SSA.

pub mod bounds_checks;
pub mod clear_loops;
pub mod closed_form;
pub mod hoist;
pub mod reduce_strength;
pub mod version_loops;

// What they share.
mod induction;
pub mod ranges;
