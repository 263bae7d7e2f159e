//! The four passes of -O1. They overwrite instructions in place, so a function stays as it was lowered.

pub mod branches;
pub mod dead_instructions;
pub mod fold;
pub mod unreachable;
