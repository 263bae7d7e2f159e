//! `reduce-strength`: in an innermost loop, a product that grows by a fixed step becomes a running sum.

use super::induction::SimpleLoop;
use crate::ir::{Editor, Function, Inst, Op, id};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;

/// Each takes a register for the whole loop.
const MOST_SUMS: usize = 3;

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses) -> Outcome {
    if !analyses.need_loops(editor, function) {
        return Outcome::Done;
    }
    let old_count = function.insts.len();
    for whole in &analyses.loops.all {
        if let Some(the_loop) = SimpleLoop::innermost(function, analyses, whole) {
            if editor.has_changes() {
                the_loop.values().for_each(|value| _ = Editor::resolve_operands(function, value));
            }
            replace_products(editor, function, analyses, &the_loop);
        }
    }
    let added = function.insts.len() - old_count;
    if editor.has_changes() {
        editor.commit_instructions(function);
    }
    Outcome::Leftovers(added)
}

/// It goes backward, so that it meets a whole expression before its parts.
fn replace_products(editor: &mut Editor, function: &mut Function, analyses: &Analyses, the_loop: &SimpleLoop) {
    let is_worth_a_sum = |function: &Function, value| the_loop.affine_cost(function, value).unwrap_or(0) > 0;
    // Each such expression has a product in it, and those are fewer.
    if !the_loop.values().any(|value| function.insts[value].op == Op::Mul && is_worth_a_sum(function, value)) {
        return;
    }
    let mut sums = 0;
    for block in the_loop.whole.blocks().rev().filter(|&block| the_loop.always_runs(analyses, block)) {
        for value in function.blocks[block].values().rev() {
            let ty = function.ty(value);
            if !function.insts[value].op.is_among(&[Op::Add, Op::Sub, Op::Mul]) || !is_worth_a_sum(function, value) {
                continue;
            }
            let anchor = the_loop.entrance(function);
            let (first, step) = the_loop.emit_affine(&mut Emitter { editor, function, anchor }, value);
            let phi = function.new_phi(ty, [(the_loop.preheader, first), (the_loop.latch, first)]);
            let phi = editor.insert(function, id(function.blocks[the_loop.whole.header].start), phi);
            let next = editor.insert(
                function,
                function.blocks[the_loop.latch].terminator(),
                Inst::binary(Op::Add, ty, phi, step),
            );
            function.phi_input_mut(phi, the_loop.latch).value = next;
            editor.replace(function, value, phi);
            sums += 1;
            if sums == MOST_SUMS {
                return;
            }
        }
    }
}
