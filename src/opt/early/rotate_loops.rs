//! `rotate-loops`: copies a loop's test to its end. The first test then guards a loop whose body always runs, and
//! an iteration takes one jump. A guard that is known to pass is left out.

use super::back_edges::BackEdges;
use super::copy_block::{Copyable, copy_over};
use super::decide::Known;
use crate::ir::{Block, BlockId, Editor, Function, Inst, Op, Table};

#[derive(Default)]
pub struct Scratch {
    /// Whether each block is the header of a loop to rotate.
    rotates: Table<Block, bool>,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    back_edges: &mut BackEdges,
    copyable: &mut Copyable,
    scratch: &mut Scratch,
) {
    if !back_edges.find_any(function, editor) || function.is_in_ssa() {
        return;
    }
    copyable.begin();
    let rotates = &mut scratch.rotates;
    rotates.reset(function.blocks.len(), false);
    for at in 0..function.layout.len() {
        let header = function.layout[at];
        if !back_edges.is_header(header) {
            continue;
        }
        let (end, test) = (back_edges.ends[header], function.terminator(header));
        let is_body = |block: BlockId| function.layout.get(at + 1) == Some(&block) && !back_edges.is_header(block);
        let is_exit = |block: BlockId| function.blocks[block].start >= end;
        rotates[header] = test.op == Op::Branch
            && !back_edges.has_branch[header]
            && ((is_body(test.target()) && is_exit(test.other_target()))
                || (is_body(test.other_target()) && is_exit(test.target())))
            && copyable.can_copy(function, header);
    }
    for &latch in &back_edges.sources {
        let (jump, inst) = (function.blocks[latch].terminator(), function.terminator(latch));
        if inst.op == Op::Jump && rotates[inst.target()] {
            copy_over(editor, function, jump, inst.target());
        }
    }
    // The body is now the header, and needs a preheader of its own.
    for at in 0..function.layout.len() {
        if !rotates[function.layout[at]] {
            continue;
        }
        let (guard, body) = (function.blocks[function.layout[at]].terminator(), function.layout[at + 1]);
        // Of two edges to the old header, one was from a latch.
        if back_edges.entry_counts[function.layout[at]] == 2 && is_sure_to_enter(function, at) {
            function.insts[guard] = Inst::jump(body);
            editor.merge(function.layout[at]);
            continue;
        }
        let start = function.insts.len();
        function.append(guard, Inst::jump(body));
        let preheader = editor.add_block(function, start, function.layout[at]);
        function.redirect(guard, |target| if target == body { preheader } else { target });
    }
    editor.commit_if_changed(function);
}

/// Whether the block before the header at `at` in the layout jumps there, with a constant that passes its test.
fn is_sure_to_enter(function: &Function, at: usize) -> bool {
    let &[before, header, body] = &function.layout[at - 1..at + 2] else { return false };
    function.terminator(before) == Inst::jump(header)
        && Known::at_end_of(function, before).pass(function, header) == Some(body)
}
