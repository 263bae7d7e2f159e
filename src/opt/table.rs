//! The one table of passes, and the order in which -O2 runs them.

use super::early::{
    duplicate_returns, inline, make_switches, mirror_globals, move_exits, rotate_loops, split_arrays, tail_recursion,
    thread_jumps, unroll_recursion,
};
use super::environment::Environment;
use super::loops::{
    bounds_checks, clear_loops, closed_form, fold_indices, hoist, promote_memory, reduce_strength, sink_steps,
    unroll_loops, vectorise, version_loops,
};
use super::outcome::Outcome;
use super::quick::{constant_fold, dead_instructions, simplify_branches, unreachable_blocks};
use super::ssa::simplify::{self, Parts};
use super::ssa::{
    constant_operands, construct, dead_code, merge_blocks, merge_loads, propagate_constants, range_tests, selects,
    switch_tables, tail_calls,
};
use super::workspace::Workspace;
use crate::ir::Function;
use crate::options::OptLevel::{self, O1, O2};

pub const DEAD_FUNCTIONS: &str = "dead-functions";
pub const DEAD_INSTRUCTIONS: &str = "dead-instructions";
pub const INLINE: &str = "inline";
pub const SIMPLIFY: &str = "simplify";
pub const SSA: &str = "ssa";

pub type Run = fn(&mut Function, &mut Workspace, &Environment) -> Outcome;

/// Makes a [`Run`] of a module's `run`. That is given the function, then the fields of the [`Workspace`] that follow the
/// colon, then the fields of the [`Environment`] that follow the semicolon.
macro_rules! call {
    ($pass:ident $(: $($memory:ident),+)? $(; $($fact:ident),+)?) => {
        |function, _workspace, _environment| {
            $pass::run(function $($(, &mut _workspace.$memory)+)? $($(, _environment.$fact)+)?).into()
        }
    };
}

#[derive(Clone, Copy)]
pub enum Work {
    /// It acts on each function, in any form.
    Each(Run),
    /// It copies code, and so must come before `ssa`.
    BeforeSsa(Run),
    /// It is one part of a walk, which neighbours of this kind share; see [`run_shared`].
    Shared(Parts),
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

const fn pass(name: &'static str, level: OptLevel, summary: &'static str, work: Work) -> Pass {
    Pass { name, level, work, summary }
}

use Work::{BeforeSsa, Each, Program, Shared};

#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    pass("constant-fold", O1, "Evaluates operations on constants, and applies safe identities",
        Each(call!(constant_fold: constant_fold))),
    pass("simplify-branches", O1, "Turns a branch or switch on a constant into a jump",
        Each(call!(simplify_branches: editor))),
    pass("unreachable-blocks", O1, "Removes blocks that the entry cannot reach",
        Each(call!(unreachable_blocks: editor, unreachable_blocks))),
    pass(DEAD_INSTRUCTIONS, O1, "Removes unused results, and variables never read",
        Each(call!(dead_instructions: dead_instructions))),
    pass(INLINE, O2, "Replaces a call of a small function by its body",
        BeforeSsa(|function, Workspace { editor, back_edges, .. }, environment| {
            inline::run(function, editor, back_edges, environment);
            Outcome::Done
        })),
    pass("split-arrays", O2, "Turns a struct or array with only constant places into variables",
        Each(call!(split_arrays: editor, analyses, split_arrays, construct, dead_instructions; module))),
    pass("make-switches", O2, "Turns a chain of tests for equality into a switch",
        Each(call!(make_switches: editor, copyable, make_switches))),
    pass("thread-jumps", O2, "Sends an edge past empty blocks and tests that it decides",
        BeforeSsa(call!(thread_jumps: editor, back_edges, copyable, thread_jumps; capabilities))),
    pass("duplicate-returns", O2, "Copies a return to the call that leads to it",
        BeforeSsa(call!(duplicate_returns: editor, copyable; id))),
    pass("tail-recursion", O2, "Turns self-recursion into a loop, with an accumulator",
        BeforeSsa(call!(tail_recursion: editor; module, id))),
    pass("unroll-recursion", O2, "Inlines a small recursive function into itself",
        BeforeSsa(call!(unroll_recursion: editor, unroll_recursion; module, id, inline_limits))),
    pass("mirror-globals", O2, "Keeps a copy of a global that a loop reads and writes",
        BeforeSsa(call!(mirror_globals: editor, back_edges))),
    pass("move-exits", O2, "Lays out after a loop the blocks that only leave it",
        BeforeSsa(call!(move_exits: editor, back_edges, move_exits))),
    pass("rotate-loops", O2, "Copies a loop's test to its end",
        BeforeSsa(call!(rotate_loops: editor, back_edges, copyable, rotate_loops))),
    pass(SSA, O2, "Turns variables into values and phis",
        Each(call!(construct: editor, analyses, construct))),
    pass(SIMPLIFY, O2, "Propagates copies and applies algebraic identities",
        Shared(Parts::ALGEBRA)),
    pass("number-values", O2, "Reuses an equal value that dominates",
        Shared(Parts::NUMBERING)),
    pass("reuse-loads", O2, "Reuses a load or a stored value if no write can intervene",
        Shared(Parts::LOADS)),
    pass("propagate-constants", O2, "Propagates constants through joins, along edges that run",
        Each(call!(propagate_constants: editor, propagate_constants; simplifies))),
    pass("dead-code", O2, "Removes what no effect depends on, phi cycles included",
        Each(call!(dead_code: dead_code))),
    pass("unroll-loops", O2, "Writes out each round of a small loop that runs a few times",
        Each(call!(unroll_loops: editor, analyses))),
    pass("bounds-checks", O2, "Removes checks and tests that ranges and loop counters decide",
        Each(call!(bounds_checks: editor, analyses, facts, bounds_checks))),
    pass("merge-blocks", O2, "Joins a block to its only predecessor",
        Each(call!(merge_blocks: editor, analyses))),
    pass("range-tests", O2, "Tests both ends of a range with one comparison",
        Each(call!(range_tests: editor, analyses))),
    pass("switch-tables", O2, "Turns a switch of constants into a table",
        Each(call!(switch_tables: editor, analyses, switch_tables; module))),
    pass("selects", O2, "Turns small branches into conditional moves",
        Each(call!(selects: editor, analyses, facts, selects, dead_code; module, id))),
    pass("hoist", O2, "Moves invariant instructions out of loops",
        Each(call!(hoist: editor, analyses, hoist; module, pure))),
    pass("version-loops", O2, "Checks a counted loop's indices once, before it",
        Each(call!(version_loops: editor, analyses; pure))),
    pass("merge-loads", O2, "Reads with one load the bytes that make up a wider number",
        Each(call!(merge_loads: editor; module))),
    pass("promote-memory", O2, "Keeps in a register what one round stores and the next loads",
        Each(call!(promote_memory: editor, analyses; module))),
    pass("clear-loops", O2, "Turns a loop that stores zeros into one fill",
        Each(call!(clear_loops: editor, analyses))),
    pass("closed-form", O2, "Replaces a counted loop of polynomials by their last values",
        Each(call!(closed_form: editor, analyses, closed_form))),
    pass("reduce-strength", O2, "Turns products of loop counters into sums",
        Each(call!(reduce_strength: editor, analyses))),
    pass("fold-indices", O2, "Moves the unchanging part of an index into the address",
        Each(call!(fold_indices: editor, analyses, facts, fold_indices; module, capabilities))),
    pass("sink-steps", O2, "Moves a counter's step past the last use of its old value",
        Each(call!(sink_steps: editor, analyses))),
    pass("constant-operands", O2, "Multiplies and divides by constants with shifts and products",
        Each(call!(constant_operands: editor; capabilities))),
    pass("tail-calls", O2, "Makes a call whose result is returned a jump",
        Each(call!(tail_calls; module))),
    pass("vectorise", O2, "Runs several rounds of a counted loop at once",
        Each(call!(vectorise: editor, analyses, vectorise, dead_code; module, capabilities))),
    pass(DEAD_FUNCTIONS, O1, "Leaves out functions that no entry point reaches",
        Program),
];

/// What makes it worth running a pass again.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// A pass has [reshaped](Outcome::Reshaped) the function.
    Reshaping,
    /// The passes so far have left enough to tidy.
    Leftovers,
}

/// A level runs its passes in the table's order. After each pass on the left, -O2 runs those on the right again.
pub static REPEATS: &[(&str, Cause, &[&str])] = &[
    ("bounds-checks", Cause::Reshaping, &["simplify", "number-values", "reuse-loads", "dead-code", "split-arrays"]),
    ("version-loops", Cause::Leftovers, &["hoist", "selects"]),
    ("fold-indices", Cause::Leftovers, &["simplify", "number-values", "dead-code"]),
];

/// A small function is frozen for inlining after the passes up to this one.
pub const LAST_BEFORE_FREEZING: &str = "tail-recursion";
/// Any other that a loop calls is measured, and may then be frozen, after those up to this one.
pub const LAST_BEFORE_STUDY: &str = "selects";

pub fn run_shared(function: &mut Function, workspace: &mut Workspace, environment: &Environment, parts: Parts) {
    let Workspace { editor, analyses, simplify: scratch, .. } = workspace;
    simplify::run(function, editor, analyses, scratch, environment.module, environment.pure, parts);
}

/// The name, lowest level and summary of each pass.
pub fn listing() -> impl Iterator<Item = (&'static str, OptLevel, &'static str)> {
    PASSES.iter().map(|pass| (pass.name, pass.level, pass.summary))
}
