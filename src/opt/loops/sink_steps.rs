//! `sink-steps`: moves the step of a counter or a pointer past the last use of its old value, as in `*p++ = x`, so that the
//! two can share a register. A test of the old value for equality becomes one of the new.

use super::induction::SimpleLoop;
use crate::ir::{Editor, Function, Inst, Op, Value, id, index};
use crate::opt::analyses::Analyses;

/// A copy is little beside a longer block, or more phis.
const LONGEST_LATCH: usize = 48;
const MOST_PHIS: usize = 8;

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses) {
    if !analyses.need_loops(editor, function) {
        return;
    }
    // Last first, so that no loop is read after its operands have been replaced.
    for whole in analyses.loops.all.iter().rev() {
        let the_loop = SimpleLoop::innermost(function, analyses, whole);
        let Some(latch) = the_loop.map(|it| function.blocks[it.latch]).filter(|it| it.values().len() <= LONGEST_LATCH)
        else {
            continue;
        };
        for phi in function.blocks[whole.header].opening().take(MOST_PHIS) {
            let Some(inputs) = Some(function.insts[phi]).filter(|inst| inst.op == Op::Phi).map(|inst| inst.run())
            else {
                continue;
            };
            let next = function.phi_inputs[inputs.end - 1].value;
            let step = function.insts[next];
            let is_step = step.op.is_among(&[Op::Add, Op::Element])
                && step.left() == phi
                && function.constant(step.right()).is_some();
            if is_step && (latch.start..latch.end).contains(&(index(next) as u32)) {
                sink(editor, function, phi, next, latch.terminator());
            }
        }
    }
    if editor.has_changes() {
        editor.commit_instructions(function);
    }
}

fn sink(editor: &mut Editor, function: &mut Function, phi: Value, next: Value, end: Value) {
    let (step, later) = (function.insts[next], (index(next) as u32 + 1..index(end) as u32).map(id));
    let uses = |user: Value, value: Value| {
        let mut is_used = false;
        function.for_each_operand(function.insts[user], |operand| is_used |= operand == value);
        is_used
    };
    let Some(last_of_old) = later.clone().rfind(|&user| uses(user, phi)) else { return };
    let first_of_new = later.into_iter().find(|&user| uses(user, next)).unwrap_or(end);
    let test = function.insts[last_of_old];
    let limit = (test.op.is_among(&[Op::Equal, Op::NotEqual])
        && step.op == Op::Add
        && step.ty.is_integer()
        && test.left() == phi)
        .then(|| function.constant(test.right()).zip(function.constant(step.right())))
        .flatten();
    if first_of_new <= last_of_old {
        return;
    }
    let moved = editor.insert(function, if limit.is_some() { last_of_old } else { first_of_new }, step);
    if let Some((limit, step)) = limit {
        let limit = function.new_constant(function.ty(phi), limit.wrapping_add(step));
        function.insts[last_of_old] = Inst::binary(test.op, test.ty, moved, limit);
    }
    editor.replace(function, next, moved);
}
