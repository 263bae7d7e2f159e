//! `simplify-branches`: a branch or switch on a constant becomes a jump.

use crate::ir::{Editor, Function, Inst, Op, Value};

pub fn run(function: &mut Function, editor: &mut Editor) {
    if fold_terminators(function) && function.is_in_ssa() {
        editor.commit(function);
    }
}

/// Says whether it changed any. Phis may then have inputs for edges that are gone.
pub fn fold_terminators(function: &mut Function) -> bool {
    let mut changed = false;
    if function.form.is_lowered() {
        (0..function.form.fold_candidates().len())
            .for_each(|at| changed |= fold_test(function, function.form.fold_candidates()[at]));
    } else {
        (0..function.layout.len())
            .for_each(|at| changed |= fold_test(function, function.blocks[function.layout[at]].terminator()));
    }
    if changed {
        function.form.note_changed_edges();
    }
    changed
}

#[inline]
fn fold_test(function: &mut Function, value: Value) -> bool {
    let inst = function.insts[value];
    // Few instructions are decided tests, so both conditions share one branch.
    let (tested, _) = inst.operand_pair(value.into_raw().into());
    let tested = function.all_insts()[tested as usize];
    let is_decided = (tested.op == Op::Const) & inst.op.is_among(&[Op::Branch, Op::Switch]);
    if is_decided {
        function.insts[value] = Inst::jump(function.target_for(inst, tested.bits()));
        function.form.note_unused(inst.condition());
    }
    is_decided
}
