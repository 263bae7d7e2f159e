//! `duplicate-returns`: where a call's block jumps on to a return, copies that return into the block, so that the
//! passes for tail calls see the two together.

use smallvec::SmallVec;

use super::duplicate::copy_over;
use crate::ir::{BlockId, Function, Inst, Op, Value};
use crate::opt::optimizer::{PassContext, Scratch};

const MOST_BLOCKS: usize = 16;

pub fn run(scratch: &mut Scratch, job: &PassContext, function: &mut Function) {
    let (editor, duplicator) = (&mut scratch.editor, &mut scratch.early.duplicator);
    if !function.has_any(&[Op::Call]) || function.is_in_ssa() {
        return;
    }
    duplicator.begin();
    let mut has_copied = false;
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        let Some(call) = last_call(function, block).filter(|_| function.terminator(block).op == Op::Jump) else {
            continue;
        };
        // Only recursion can carry arithmetic past the call.
        let is_recursive = function.insts[call].callee() == job.id;
        let is_allowed = |inst: Inst| match inst.op {
            Op::Nop | Op::Load | Op::Store | Op::Jump | Op::Return | Op::ReturnVoid => true,
            _ => is_recursive && is_local(function, inst),
        };
        let rest = function.blocks[block].values().skip_while(|&value| value <= call);
        if !rest.into_iter().all(|value| is_allowed(function.insts[value])) {
            continue;
        }
        let mut path = SmallVec::<[BlockId; MOST_BLOCKS]>::new();
        let mut last = function.terminator(block);
        while last.op == Op::Jump
            && path.len() < MOST_BLOCKS
            && function.blocks[last.target()].start > function.blocks[*path.last().unwrap_or(&block)].start
            && function.blocks[last.target()].values().take(64).all(|value| is_allowed(function.insts[value]))
            && duplicator.can_copy(function, last.target())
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

/// Whether `inst` touches nothing but values and variables, so that no call can affect it or be affected.
pub fn is_local(function: &Function, inst: Inst) -> bool {
    inst.op == Op::Store || (function.is_removable(inst) && !matches!(inst.op, Op::LoadElement | Op::LoadGlobal))
}

/// The call in `block` that only local instructions and the terminator follow.
pub fn last_call(function: &Function, block: BlockId) -> Option<Value> {
    let last =
        function.blocks[block].values().rev().skip(1).find(|&value| !is_local(function, function.insts[value]))?;
    (function.insts[last].op == Op::Call).then_some(last)
}
