//! `duplicate-returns`: where a call's block jumps on to a return, copies that return into the block, so that the
//! passes for tail calls see the two together.

use smallvec::SmallVec;

use super::calls::{is_local, last_call};
use super::copy_block::{Copyable, copy_over};
use crate::ir::{BlockId, Editor, Function, FunctionId, Inst, Op};

/// Between the call and the return.
const MOST_BLOCKS: usize = 16;
/// Bounds the search of each block. A longer one is too large to copy anyway.
const LOOK_AHEAD: usize = 64;

pub fn run(function: &mut Function, editor: &mut Editor, copyable: &mut Copyable, own_id: FunctionId) {
    if !function.has_any(&[Op::Call]) || function.is_in_ssa() {
        return;
    }
    copyable.begin();
    let mut has_copied = false;
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        let Some(call) = jumps_to_return(function, block).then(|| last_call(function, block)).flatten() else {
            continue;
        };
        // Only recursion can carry arithmetic past the call.
        let is_recursive = function.insts[call].callee() == own_id;
        let is_allowed = |inst: Inst| match inst.op {
            Op::Nop | Op::Load | Op::Store | Op::Jump | Op::Return | Op::ReturnVoid => true,
            _ => is_recursive && is_local(function, inst),
        };
        let mut rest = function.blocks[block].values().skip_while(|&value| value <= call);
        if !rest.all(|value| is_allowed(function.insts[value])) {
            continue;
        }
        let mut path = SmallVec::<[BlockId; MOST_BLOCKS]>::new();
        let mut last = function.terminator(block);
        while last.op == Op::Jump
            && path.len() < MOST_BLOCKS
            && function.blocks[last.target()].start > function.blocks[*path.last().unwrap_or(&block)].start
            && function.blocks[last.target()].values().take(LOOK_AHEAD).all(|value| is_allowed(function.insts[value]))
            && copyable.can_copy(function, last.target())
        {
            path.push(last.target());
            last = function.terminator(last.target());
        }
        if last.op != Op::Jump {
            let jump = function.blocks[block].terminator();
            path.into_iter().for_each(|next| copy_over(editor, function, jump, next));
            has_copied = true;
        }
    }
    // A copy may insert nothing, and yet use a constant that the commit must move ahead of it.
    if has_copied {
        editor.commit(function);
    }
}

/// Whether `block` jumps to one that returns, past only a few others that jump.
fn jumps_to_return(function: &Function, block: BlockId) -> bool {
    let follow = |jump: &Inst| (jump.op == Op::Jump).then(|| function.terminator(jump.target()));
    let mut exits = std::iter::successors(Some(function.terminator(block)), follow).skip(1).take(MOST_BLOCKS);
    exits.any(|exit| matches!(exit.op, Op::Return | Op::ReturnVoid))
}
