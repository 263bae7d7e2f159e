//! What the rounds of a build share.

use super::unit::Unit;
use crate::opt::{Callees, PassList, PureFunctions};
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

impl<'a> Program<'a> {
    /// Nothing is known yet of its own functions.
    pub fn new(unit: &'a Unit, options: &'a Options, context: &'a Context<'a>, passes: &'a PassLists) -> Self {
        let callees = Callees { pure: PureFunctions(&unit.pure_imports), ..Callees::default() };
        Program { unit, options, context, passes, callees }
    }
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
