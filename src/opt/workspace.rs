//! The memory of every pass, on one thread. It is cleared, never freed. The table lends each pass the parts it needs.

use super::analyses::Analyses;
use super::early::back_edges::BackEdges;
use super::early::copy_block::Copyable;
use super::early::{make_switches, move_exits, rotate_loops, split_arrays, thread_jumps, unroll_recursion};
use super::frame;
use super::loops::ranges::Facts;
use super::loops::{bounds_checks, closed_form, fold_indices, hoist, vectorise};
use super::quick::{constant_fold, dead_instructions, unreachable_blocks};
use super::ssa::{construct, dead_code, propagate_constants, selects, simplify, switch_tables};
use crate::ir::Editor;

#[derive(Default)]
pub struct Workspace {
    /// These two carry state from one pass to the next. No other field does.
    pub editor: Editor,
    pub analyses: Analyses,

    pub back_edges: BackEdges,
    pub copyable: Copyable,
    pub facts: Facts,

    pub constant_fold: constant_fold::Scratch,
    pub unreachable_blocks: unreachable_blocks::Scratch,
    pub dead_instructions: dead_instructions::Scratch,
    pub split_arrays: split_arrays::Scratch,
    pub make_switches: make_switches::Scratch,
    pub thread_jumps: thread_jumps::Scratch,
    pub unroll_recursion: unroll_recursion::Scratch,
    pub move_exits: move_exits::Scratch,
    pub rotate_loops: rotate_loops::Scratch,
    pub construct: construct::Scratch,
    pub simplify: simplify::Scratch,
    pub propagate_constants: propagate_constants::Scratch,
    pub dead_code: dead_code::Scratch,
    pub bounds_checks: bounds_checks::Scratch,
    pub switch_tables: switch_tables::Scratch,
    pub selects: selects::Scratch,
    pub hoist: hoist::Scratch,
    pub closed_form: closed_form::Scratch,
    pub fold_indices: fold_indices::Scratch,
    pub vectorise: vectorise::Scratch,
    pub frame: frame::Scratch,
}
