//! `rotate-loops`: copies a loop's test to its end. The first test then guards a loop whose body always runs, and
//! an iteration takes one jump.

use super::duplicate::copy_over;
use crate::ir::{BlockId, Function, Inst, Op};
use crate::opt::optimizer::{PassContext, Scratch};

pub fn run(scratch: &mut Scratch, _: &PassContext, function: &mut Function) {
    let (editor, super::Scratch { duplicator, back_edges, .. }) = (&mut scratch.editor, &mut scratch.early);
    back_edges.find(function);
    if back_edges.sources.is_empty() || function.is_in_ssa() {
        return;
    }
    duplicator.begin();
    for at in 0..function.layout.len() {
        let header = function.layout[at];
        let (end, test) = (back_edges.ends[header], function.terminator(header));
        if end == 0 {
            continue;
        }
        let is_body = |block: BlockId| function.layout.get(at + 1) == Some(&block) && back_edges.ends[block] == 0;
        let is_exit = |block: BlockId| function.blocks[block].start >= end;
        let rotates = test.op == Op::Branch
            && !back_edges.has_branch[header]
            && ((is_body(test.target()) && is_exit(test.other_target()))
                || (is_body(test.other_target()) && is_exit(test.target())))
            && duplicator.can_copy(function, header);
        back_edges.has_branch[header] = !rotates;
    }
    let rotates = |header| back_edges.ends[header] != 0 && !back_edges.has_branch[header];
    for &latch in &back_edges.sources {
        let (jump, inst) = (function.blocks[latch].terminator(), function.terminator(latch));
        if inst.op == Op::Jump && rotates(inst.target()) {
            copy_over(editor, function, jump, inst.target());
        }
    }
    for at in 0..function.layout.len() {
        if !rotates(function.layout[at]) {
            continue;
        }
        let (guard, body) = (function.blocks[function.layout[at]].terminator(), function.layout[at + 1]);
        let start = function.insts.len();
        function.append(guard, Inst::jump(body));
        let preheader = editor.add_block(function, start, function.layout[at]);
        function.redirect(guard, |target| if target == body { preheader } else { target });
    }
    editor.commit_if_changed(function);
}
