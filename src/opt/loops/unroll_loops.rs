//! `unroll-loops`: writes out each round of a small loop that runs a few times, so that its counter is a constant.
//!
//! The loop itself stays as the last round, so that whatever follows needs no change.

use super::induction::SimpleLoop;
use crate::ir::{BlockKind, Editor, Function, Inst, Op, Value, index};
use crate::opt::alias::root_of;
use crate::opt::analyses::Analyses;
use crate::opt::outcome::Outcome;

const MOST_ITERATIONS: u64 = 8;
/// A local array can then become variables, which is worth more code.
const MOST_ITERATIONS_OVER_LOCAL: u64 = 16;
/// The most instructions that a loop may become.
const LARGEST_RESULT: usize = 320;
/// A loop that held only unrolled ones is taken next, up to this depth.
const DEEPEST_NEST: usize = 3;

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses) -> Outcome {
    let (mut outcome, mut budget) = (Outcome::Done, function.insts.len() + DEEPEST_NEST * LARGEST_RESULT);
    for _ in 0..DEEPEST_NEST {
        if !analyses.need_loops(editor, function) {
            break;
        }
        // Last first, so that no loop is read after its operands have been replaced.
        for whole in analyses.loops.all.iter().rev() {
            let Some(the_loop) = SimpleLoop::innermost(function, analyses, whole) else { continue };
            if let Some(iterations) = iterations_to_unroll(function, analyses, &the_loop)
                && let Some(rest) = budget.checked_sub(iterations * the_loop.insts.len())
            {
                unroll(editor, function, &the_loop, iterations);
                (outcome, budget) = (Outcome::Reshaped, rest);
            }
        }
        if function.form.is_normal() {
            break;
        }
        editor.commit(function);
    }
    outcome
}

/// A loop of bare arithmetic that no other repeats gains too little.
fn iterations_to_unroll(function: &Function, analyses: &Analyses, the_loop: &SimpleLoop) -> Option<usize> {
    let iterations = the_loop.counter(function, analyses)?.iterations(function)?;
    if iterations > MOST_ITERATIONS_OVER_LOCAL || the_loop.insts.len() > 2 * LARGEST_RESULT {
        return None;
    }
    let insts = || the_loop.values().map(|value| function.insts[value]);
    let mut accesses = insts().filter(|inst| inst.op.is_among(&[Op::LoadElement, Op::StoreElement])).peekable();
    let is_hot = the_loop.whole.depth > 1 || accesses.peek().is_some();
    let is_over_local = accesses.any(|access| root_of(function, access.base()).op == Op::ArrayAddress);
    let size = insts().filter(|inst| !inst.op.is_among(&[Op::Nop, Op::Phi, Op::Jump])).count();
    let is_fit = is_hot
        && (iterations <= MOST_ITERATIONS || is_over_local)
        && size * iterations as usize <= LARGEST_RESULT
        && insts().all(|inst| !inst.op.has_arguments())
        && index(the_loop.preheader) + 1 == index(the_loop.whole.header)
        && the_loop.is_closed(function, analyses);
    is_fit.then_some(iterations as usize)
}

fn unroll(editor: &mut Editor, function: &mut Function, the_loop: &SimpleLoop, iterations: usize) {
    let (header, mut jump) = (the_loop.whole.header, the_loop.entrance(function));
    for _ in 1..iterations {
        let copy = the_loop.add_copy(editor, function, Some(BlockKind::Other));
        function.insts[jump] = Inst::jump(copy.block(header));
        for phi in function.blocks[header].values() {
            if function.insts[phi].op == Op::Phi {
                let (first, next) = (
                    first_value(function, phi),
                    function.phi_inputs[function.insts[copy.value(phi)].run().start + 1].value,
                );
                editor.replace(function, copy.value(phi), first);
                the_loop.set_first_value(function, phi, next);
            }
        }
        editor.merge(copy.block(header));
        jump = copy.value(function.blocks[the_loop.latch].terminator());
    }
    function.insts[jump] = Inst::jump(header);
    for phi in function.blocks[header].values() {
        if function.insts[phi].op == Op::Phi {
            editor.replace(function, phi, first_value(function, phi));
        }
    }
    the_loop.remove_back_edge(function);
    editor.merge(header);
}

fn first_value(function: &Function, phi: Value) -> Value {
    function.phi_inputs[function.insts[phi].run().start].value
}
