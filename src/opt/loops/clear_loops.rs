//! `clear-loops`: a loop that only stores zero in one element after another becomes one `zero`.

use super::induction::SimpleLoop;
use crate::ir::{Editor, Function, Inst, Op, Type, Value};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses) -> Outcome {
    if !function.has_any(&[Op::StoreElement]) || !analyses.need_loops(editor, function) {
        return Outcome::Done;
    }
    let mut leftovers = 0;
    for whole in analyses.loops.all.iter().filter(|whole| whole.latch == Some(whole.header)) {
        let Some(the_loop) = SimpleLoop::innermost(function, analyses, whole) else { continue };
        let Some(counter) = the_loop.counter(function, analyses) else { continue };
        let Some(value) = only_store(function, &the_loop) else { continue };
        let store = function.insts[value];
        let (base, index, ty) = (store.base(), store.index(), function.ty(store.stored_element()));
        let sum = function.insts[index];
        let is_offset = |phi, offset| phi == counter.phi && the_loop.is_invariant(function, offset);
        let clears = (index == counter.phi
            || (sum.op == Op::Add && (is_offset(sum.left(), sum.right()) || is_offset(sum.right(), sum.left()))))
            && the_loop.is_invariant(function, base)
            && function.constant(store.stored_element()) == Some(0)
            && function.phis(whole.header).count() == 1;
        // A narrow counter may wrap from one index in bounds to another.
        if !clears || counter.step != 1 || counter.ty.size() < 4 || !counter.is_exact(function) {
            continue;
        }
        let anchor = the_loop.entrance(function);
        let out = &mut Emitter { editor, function, anchor };
        let (first, _) = the_loop.emit_affine(out, index);
        let element = Inst::element(base, first, ty.size());
        let (start, repeats) = (out.add(element), counter.emit_repeats(out));
        let count = out.with_constant(Op::Add, repeats, 1);
        let bytes = out.with_constant(Op::Mul, count, ty.size().into());
        out.add(Inst::binary(Op::Zero, Type::Void, start, bytes));
        let steps = out.convert(repeats, counter.ty);
        let last = out.binary(Op::Add, counter.first, steps);
        the_loop.set_first_value(function, counter.phi, last);
        function.insts[value] = Inst::NOP;
        the_loop.remove_back_edge(function);
        leftovers += the_loop.insts.len();
    }
    editor.normalise(function);
    Outcome::Leftovers(leftovers)
}

/// The loop's store to an element, if nothing else in it touches memory or has an effect.
fn only_store(function: &Function, the_loop: &SimpleLoop) -> Option<Value> {
    let is_plain = |inst: Inst| inst.op == Op::Branch || (function.is_removable(inst) && inst.op != Op::LoadElement);
    let mut others = the_loop.values().filter(|&value| !is_plain(function.insts[value]));
    others.next().filter(|&store| function.insts[store].op == Op::StoreElement && others.next().is_none())
}
