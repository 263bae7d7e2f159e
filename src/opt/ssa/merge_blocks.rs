//! `merge-blocks`: joins a block to the one before it, if that only jumps there and nothing else does.

use crate::ir::{Editor, Function, Inst};
use crate::opt::analyses::Analyses;

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses) {
    analyses.need_flow(editor, function);
    for at in 1..function.layout.len() {
        let (before, block) = (function.layout[at - 1], function.layout[at]);
        if function.terminator(before) == Inst::jump(block) && analyses.cfg.predecessors(block).len() == 1 {
            editor.merge_with_phis(function, before, block);
        }
    }
    editor.commit_if_changed(function);
}
