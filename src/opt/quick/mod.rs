//! The four passes of -O1, each in a module of its name. They overwrite instructions in place, so a lowered function
//! stays lowered.

pub mod constant_fold;
pub mod dead_instructions;
pub mod simplify_branches;
pub mod unreachable_blocks;
