//! `unroll-recursion`: inlines a small recursive function into itself.

use bumpalo::Bump;

use super::calls::is_recursive;
use super::splice::inline_calls;
use crate::ir::{Editor, Frozen, Function, FunctionId, Op};
use crate::opt::environment::InlineLimits;

/// A function is inlined into itself only while it stays this small, and at most this often.
const LARGEST_UNROLLED: usize = 260;
const MOST_UNROLLINGS: usize = 5;
/// Nor may it grow beyond this many of the largest callees that `inline` takes.
const MOST_CALLEES: usize = 4;

#[derive(Default)]
pub struct Scratch {
    /// Holds the function as it was at first.
    own_body: Bump,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    scratch: &mut Scratch,
    own_id: FunctionId,
    limits: InlineLimits,
) {
    let largest = LARGEST_UNROLLED.min(MOST_CALLEES * limits.in_loop);
    let is_small = function.insts.len() <= largest && function.array_bytes == 0;
    if !is_small || function.is_region() || !is_recursive(function, own_id) || function.is_in_ssa() {
        return;
    }
    editor.normalise(function);
    scratch.own_body.reset();
    let Some(body) = Frozen::new(function, &scratch.own_body) else { return };
    for _ in 0..MOST_UNROLLINGS {
        let calls = function.insts.values().filter(|inst| inst.op == Op::Call && inst.callee() == own_id).count();
        if function.insts.len() + calls * body.insts.len() > largest {
            break;
        }
        for at in 0..function.layout.len() {
            inline_calls(editor, function, function.layout[at], |function, call| {
                (function.insts[call].callee() == own_id).then_some(&body)
            });
        }
        editor.commit(function);
    }
}
