//! Errors in a program, placed by line and column.

use crate::source::{Problem, Sources};

/// An error in a program.
#[derive(Clone, Debug)]
pub struct Diagnostic {}

/// Places `problems`, which are in source order. If there are more than `MAX_PROBLEMS`, the one after the last
/// says that reporting stopped.
pub fn place(_problems: Vec<Problem>, _sources: &Sources) -> Vec<Diagnostic> {
    unimplemented!()
}
