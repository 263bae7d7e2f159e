//! The one table of passes, and the order in which -O2 runs them.

use super::early::{globals, inline, returns, rotate, tail_recursion, thread};
use super::loops::{bounds, clear, closed_form, hoist, strength, version};
use super::optimizer::{PassContext, Scratch};
use super::quick::{branches, dead_instructions, fold, unreachable};
use super::ssa::simplify::{ALGEBRA, LOADS, NUMBERING};
use super::ssa::{construct, dead_code, divide, merge, propagate, range_tests, selects, tail_calls};
use crate::ir::Function;
use crate::options::OptLevel::{self, O1, O2};

pub const DEAD_FUNCTIONS: &str = "dead-functions";
pub const INLINE: &str = "inline";
pub const SSA: &str = "ssa";

pub type Run = fn(&mut Scratch, &PassContext, &mut Function);

#[derive(Clone, Copy)]
pub enum Work {
    Function(Run),
    /// It copies code, and so must come before `ssa`.
    BeforeSsa(Run),
    /// These parts of the walk that neighbours of this kind share.
    Shared(u8),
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

use Work::{BeforeSsa, Function as Each, Shared};

#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    pass("constant-fold", O1, Each(fold::run), "Evaluates operations on constants, and applies safe identities"),
    pass("simplify-branches", O1, Each(branches::run), "Turns a branch or switch on a constant into a jump"),
    pass("unreachable-blocks", O1, Each(unreachable::run), "Removes blocks that the entry cannot reach"),
    pass("dead-instructions", O1, Each(dead_instructions::run), "Removes unused results, and variables never read"),
    pass(INLINE, O2, BeforeSsa(inline::run), "Replaces a call of a small function by its body"),
    pass("thread-jumps", O2, BeforeSsa(thread::run), "Sends an edge past empty blocks and tests that it decides"),
    pass("duplicate-returns", O2, BeforeSsa(returns::run), "Copies a return to the call that leads to it"),
    pass("tail-recursion", O2, BeforeSsa(tail_recursion::run), "Turns self-recursion into a loop, with an accumulator"),
    pass("unroll-recursion", O2, BeforeSsa(inline::unroll_recursion), "Inlines a small recursive function into itself"),
    pass("mirror-globals", O2, BeforeSsa(globals::run), "Keeps a copy of a global that a loop reads and writes"),
    pass("rotate-loops", O2, BeforeSsa(rotate::run), "Copies a loop's test to its end"),
    pass(SSA, O2, Each(construct::run), "Turns variables into values and phis"),
    pass("simplify", O2, Shared(ALGEBRA), "Propagates copies and applies algebraic identities"),
    pass("number-values", O2, Shared(NUMBERING), "Reuses an equal value that dominates"),
    pass("reuse-loads", O2, Shared(LOADS), "Reuses a load or a stored value if no write can intervene"),
    pass("propagate-constants", O2, Each(propagate::run), "Propagates constants through joins, along edges that run"),
    pass("dead-code", O2, Each(dead_code::run), "Removes what no effect depends on, phi cycles included"),
    pass("merge-blocks", O2, Each(merge::run), "Joins a block to its only predecessor"),
    pass("range-tests", O2, Each(range_tests::run), "Tests both ends of a range with one comparison"),
    pass("selects", O2, Each(selects::run), "Turns a small diamond into conditional moves"),
    pass("bounds-checks", O2, Each(bounds::run), "Removes checks that ranges and loop counters show to pass"),
    pass("hoist", O2, Each(hoist::run), "Moves invariant instructions out of loops"),
    pass("version-loops", O2, Each(version::run), "Checks a counted loop's indices once, before it"),
    pass("clear-loops", O2, Each(clear::run), "Turns a loop that stores zeros into one fill"),
    pass("closed-form", O2, Each(closed_form::run), "Replaces a counted loop of polynomials by their last values"),
    pass("reduce-strength", O2, Each(strength::run), "Turns products of loop counters into sums"),
    pass("constant-operands", O2, Each(divide::run), "Multiplies and divides by constants with shifts and products"),
    pass("tail-calls", O2, Each(tail_calls::run), "Makes a call whose result is returned a jump"),
    pass(DEAD_FUNCTIONS, O1, Work::Program, "Leaves out functions that no entry point reaches"),
];

/// A level runs its passes in the table's order. After each pass on the left, -O2 runs these again, if the
/// passes on loops have left enough to tidy.
pub static REPEATS: &[(&str, &[&str])] =
    &[("version-loops", &["hoist"]), ("reduce-strength", &["simplify", "number-values", "dead-code"])];

/// A small function is frozen for inlining after the passes up to this one.
pub const LAST_BEFORE_FREEZING: &str = "tail-recursion";

/// The name, lowest level and summary of each pass.
pub fn listing() -> impl Iterator<Item = (&'static str, OptLevel, &'static str)> {
    PASSES.iter().map(|pass| (pass.name, pass.level, pass.summary))
}
