//! `inline`: replaces a call of a small function by its body.

use super::back_edges::BackEdges;
use super::calls::is_recursive;
use super::splice::inline_calls;
use crate::ir::{Editor, Function, FunctionId, Inst, Op};
use crate::opt::environment::{InlineCandidates, InlineLimits};
use crate::target::Capabilities;

/// A caller may grow by its own size, and by this many callees of the largest size, up to a limit.
const CALLEES_OF_GROWTH: usize = 16;
const MOST_GROWTH: usize = 10_000;

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    back_edges: &mut BackEdges,
    own_id: FunctionId,
    capabilities: Capabilities,
    limits: InlineLimits,
    candidates: InlineCandidates,
) {
    let is_candidate = |inst: &Inst| inst.op == Op::Call && candidates.get(inst.callee()).is_some();
    let may_call = function.form.contents().may_have(&[Op::Call]);
    if !may_call || !function.insts.values().any(is_candidate) || function.is_in_ssa() {
        return;
    }
    let mut budget = function.size() + (limits.in_loop * CALLEES_OF_GROWTH).min(MOST_GROWTH);
    back_edges.find(function, editor);
    // All of a recursive function counts as a loop.
    let mut loop_end = if is_recursive(function, own_id) { u32::MAX } else { 0 };
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        loop_end = loop_end.max(back_edges.ends[block]);
        let limit = if function.blocks[block].start < loop_end { limits.in_loop } else { limits.elsewhere };
        inline_calls(editor, function, block, |callee| {
            let body = candidates.get(callee).filter(|body| callee != own_id && body.insts.len() <= limit)?;
            // An engine optimises a hot function for its next call, so a loop must stay in one that is called again.
            if capabilities.is_tiered && body.has_loop() {
                return None;
            }
            budget = budget.checked_sub(body.insts.len())?;
            Some(body)
        });
    }
    editor.commit_if_changed(function);
}
