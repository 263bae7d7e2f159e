//! The one table of passes, and the order in which each level runs them.

use super::optimizer::{Job, Scratch};
use super::{branches, dead_instructions, fold, unreachable};
use crate::ir::Function;
use crate::options::OptLevel::{self, O1};

pub const DEAD_FUNCTIONS: &str = "dead-functions";

#[derive(Clone, Copy)]
pub enum Work {
    Function(fn(&mut Scratch, &Job, &mut Function)),
    /// It acts on the whole program, once every function is compiled.
    Program,
}

pub struct Pass {
    pub name: &'static str,
    /// The lowest level that runs it.
    pub level: OptLevel,
    pub work: Work,
    pub summary: &'static str,
}

const fn pass(name: &'static str, level: OptLevel, work: Work, summary: &'static str) -> Pass {
    Pass { name, level, work, summary }
}

use Work::Function as Each;

#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    pass("constant-fold", O1, Each(fold::run), "Evaluates operations on constants, and applies safe identities"),
    pass("simplify-branches", O1, Each(branches::run), "Turns a branch or switch on a constant into a jump"),
    pass("unreachable-blocks", O1, Each(unreachable::run), "Removes blocks that the entry cannot reach"),
    pass("dead-instructions", O1, Each(dead_instructions::run), "Removes unused results, and variables never read"),
    pass(DEAD_FUNCTIONS, O1, Work::Program, "Leaves out functions that no entry point reaches"),
];

/// The name, lowest level and summary of each pass.
pub fn listing() -> impl Iterator<Item = (&'static str, OptLevel, &'static str)> {
    PASSES.iter().map(|pass| (pass.name, pass.level, pass.summary))
}
