//! `merge-blocks`: joins a block to the one before it, if that only jumps there and nothing else does.

use crate::ir::{BlockId, Editor, Function, Inst, Op};
use crate::opt::optimizer::{PassContext, Scratch};

pub fn run(scratch: &mut Scratch, _: &PassContext, function: &mut Function) {
    let Scratch { editor, analyses, .. } = scratch;
    analyses.need_flow(editor, function);
    for at in 1..function.layout.len() {
        let (before, block) = (function.layout[at - 1], function.layout[at]);
        if function.terminator(before) == Inst::jump(block) && analyses.cfg.predecessors(block).len() == 1 {
            absorb(editor, function, before, block);
        }
    }
    editor.commit_if_changed(function);
}

/// Merges `block` into `before`, which is now its only predecessor.
pub fn absorb(editor: &mut Editor, function: &mut Function, before: BlockId, block: BlockId) {
    for value in function.blocks[block].values() {
        match function.insts[value].op {
            Op::Phi => editor.replace(function, value, function.phi_input(value, before)),
            Op::Nop => {}
            _ => break,
        }
    }
    editor.merge(block);
}
