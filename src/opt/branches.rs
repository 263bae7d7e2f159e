//! `simplify-branches`: a branch or switch on a constant becomes a jump.

use super::optimizer::{Job, Scratch};
use crate::ir::{Function, Inst, Op};

pub fn run(scratch: &mut Scratch, _: &Job, function: &mut Function) {
    if fold_terminators(function) && function.is_in_ssa() {
        scratch.editor.commit(function);
    }
}

/// Says whether it changed any. Phis may then have inputs for edges that are gone.
pub fn fold_terminators(function: &mut Function) -> bool {
    let mut changed = false;
    for at in 0..function.layout.len() {
        let value = function.blocks[function.layout[at]].terminator();
        let terminator = function.insts[value];
        let (tested, _) = terminator.operand_pair(value.into_raw().into());
        let tested = function.all_insts()[tested as usize];
        if (tested.op == Op::Const) & (terminator.op != Op::Return) {
            function.insts[value] = Inst::jump(function.target_for(terminator, tested.bits()));
            function.unused.push(terminator.value(0));
            changed = true;
        }
    }
    function.is_normal &= !changed;
    changed
}
