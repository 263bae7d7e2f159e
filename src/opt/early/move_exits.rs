//! `move-exits`: lays out after a loop each block that only leaves it, as in `if (found) { return i; }`. A round then
//! takes no jump over that block, and the passes on loops do not count it as theirs.

use super::back_edges::BackEdges;
use crate::ir::{BlockKind, Editor, Function, Op};

#[derive(Default)]
pub struct Scratch {
    /// Where each loop around the current block ends, outermost first.
    ends: Vec<u32>,
}

pub fn run(function: &mut Function, editor: &mut Editor, back_edges: &mut BackEdges, Scratch { ends }: &mut Scratch) {
    if !back_edges.find_any(function, editor) || function.is_in_ssa() {
        return;
    }
    let last_end = function.blocks[function.layout[function.layout.len() - 1]].end;
    ends.clear();
    let mut kept = 1;
    for at in 1..function.layout.len() {
        // What has been written so far leaves the block before in its place.
        let (before, block) = (function.layout[at - 1], function.layout[at]);
        function.layout[kept] = block;
        kept += 1;
        let (range, exit) = (function.blocks[block], function.terminator(block));
        while ends.pop_if(|end| *end <= range.start).is_some() {}
        if back_edges.is_header(block) {
            ends.push(back_edges.ends[block]);
        }
        let Some(&loop_end) = ends.last() else { continue };
        let place = match exit.op {
            Op::Return | Op::ReturnVoid => last_end,
            Op::Jump => function.blocks[exit.target()].start,
            _ => continue,
        };
        let test = function.terminator(before);
        let is_arm = test.op == Op::Branch && (test.target() == block || test.other_target() == block);
        if place >= loop_end && is_arm && back_edges.entry_counts[block] == 1 && range.kind != BlockKind::Doomed {
            editor.place(place, block);
            kept -= 1;
        }
    }
    function.layout.truncate(kept);
    editor.commit_if_changed(function);
}
