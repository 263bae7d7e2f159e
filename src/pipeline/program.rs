//! What the rounds of a build share.

use super::unit::Unit;
use crate::opt::{Callees, PassList};
use crate::options::Options;
use crate::target::Context;

/// A program that has been declared, and all that it takes to compile a function of it.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub unit: &'a Unit,
    pub options: &'a Options,
    pub context: &'a Context<'a>,
    pub passes: &'a PassLists,
    pub callees: Callees<'a>,
}

/// The passes for each kind of function.
#[derive(Default)]
pub struct PassLists {
    pub program: PassList,
    /// For a small function, before it is frozen.
    pub callees: PassList,
    /// For any function, before it is studied.
    pub studies: PassList,
    pub runtime: PassList,
}
