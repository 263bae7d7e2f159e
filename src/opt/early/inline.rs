//! `inline`: replaces a call of a small function by its body.

use std::ops::Range;

use super::back_edges::BackEdges;
use super::calls::is_recursive;
use super::expressions::{is_same_expression, seems_invariant};
use super::splice::inline_calls;
use crate::ir::{Editor, Effect, Frozen, Function, Inst, Op, Traits, Type, Value, id, index};
use crate::opt::environment::Environment;

/// A caller may grow by its own size, and by this many callees of the largest size, up to a limit.
const CALLEES_OF_GROWTH: usize = 16;
const MOST_GROWTH: usize = 10_000;
/// How many instructions around a call are searched for signs that it is repeated.
const NEARBY: usize = 256;

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    back_edges: &mut BackEdges,
    &Environment { module, id: own_id, capabilities, inline_limits: limits, candidates, .. }: &Environment,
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
    let mut latest_loop = 0..0;
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        loop_end = loop_end.max(back_edges.ends[block]);
        if back_edges.is_header(block) {
            latest_loop = function.blocks[block].start as usize..back_edges.ends[block] as usize;
        }
        let is_hot = function.blocks[block].start < loop_end;
        let is_marked = |callee| module.functions[callee].traits.has(Traits::INLINE);
        let limit_for = |callee| if is_hot || is_marked(callee) { limits.in_loop } else { limits.elsewhere };
        inline_calls(editor, function, block, |function, call| {
            let callee = function.insts[call].callee();
            let body = candidates.get(callee).filter(|body| callee != own_id && body.weight <= limit_for(callee))?;
            // An engine optimises a hot function for its next call, so a loop must stay in one that is called again.
            // Nor can a loop be reused or hoisted, as a call of a pure function can.
            if body.has_loop()
                && (capabilities.is_tiered || (seems_pure(body) && seems_repeated(function, call, &latest_loop)))
            {
                return None;
            }
            budget = budget.checked_sub(body.insts.len())?;
            Some(body)
        });
    }
    editor.commit_if_changed(function);
}

fn seems_pure(body: &Frozen) -> bool {
    let is_quiet = |inst: &Inst| inst.op == Op::Store || !matches!(inst.op.effect(), Effect::Writes | Effect::Calls);
    body.result != Type::Void && body.insts.iter().all(is_quiet)
}

/// Whether `call` has the same arguments in each round of `latest_loop`, or as a call nearby.
fn seems_repeated(function: &Function, call: Value, latest_loop: &Range<usize>) -> bool {
    let (at, inst) = (index(call), function.insts[call]);
    let arguments = |call: Inst| function.arguments[call.run()].iter().copied();
    let is_in_loop = latest_loop.contains(&at) && latest_loop.len() <= NEARBY;
    let is_equal = |other: Inst| {
        (other.op, other.callee()) == (Op::Call, inst.callee())
            && other != inst
            && arguments(other).zip(arguments(inst)).all(|(one, other)| is_same_expression(function, id(0), one, other))
    };
    (is_in_loop && arguments(inst).all(|argument| seems_invariant(function, latest_loop.clone(), argument)))
        || function.insts.values().skip(at.saturating_sub(NEARBY / 2)).take(NEARBY).copied().any(is_equal)
}
