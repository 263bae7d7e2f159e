//! `regroup`: in an innermost loop, turns `x + a + b` into `x + (a + b)` where only `x` changes, for `hoist` to take the
//! inner sum. So too for the other operators on integers whose order is free.

use super::induction::SimpleLoop;
use crate::ir::{Editor, Function, Inst, Op, Table, Value, index};
use crate::opt::analyses::Analyses;

#[derive(Default)]
pub struct Scratch {
    /// Up to two. They are counted when they are first needed.
    uses: Table<Inst, u8>,
}

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses, scratch: &mut Scratch) {
    if !analyses.need_loops(editor, function) {
        return;
    }
    scratch.uses.clear();
    for whole in &analyses.loops.all {
        let Some(the_loop) = SimpleLoop::innermost(function, analyses, whole) else { continue };
        // The last sum that was made of invariants alone.
        let mut gathered = None;
        for value in the_loop.values() {
            let split =
                |inst: Inst| split(function, inst, |it| index(it) < the_loop.insts.start || gathered == Some(it));
            let outer = function.insts[value];
            let Some((inner, last)) = split(outer).filter(|&(inner, _)| function.insts[inner].op == outer.op) else {
                continue;
            };
            let Some((changing, first)) = split(function.insts[inner]) else { continue };
            if last < inner && scratch.is_used_once(function, inner) {
                function.insts[inner] = Inst::binary(outer.op, outer.ty, first, last);
                function.insts[value] = Inst::binary(outer.op, outer.ty, changing, inner);
                gathered = Some(inner);
            }
        }
    }
}

/// The operand that changes, and the one that does not. A constant is better left outermost, as a displacement.
#[inline]
fn split(function: &Function, inst: Inst, is_invariant: impl Fn(Value) -> bool) -> Option<(Value, Value)> {
    (inst.op.is_among(&[Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor]) && inst.ty.is_integer()).then_some(())?;
    let pair = if is_invariant(inst.left()) { (inst.right(), inst.left()) } else { (inst.left(), inst.right()) };
    (!is_invariant(pair.0) && is_invariant(pair.1) && function.constant(pair.1).is_none()).then_some(pair)
}

impl Scratch {
    fn is_used_once(&mut self, function: &Function, value: Value) -> bool {
        if self.uses.is_empty() {
            self.uses.reset(function.insts.len(), 0);
            for &inst in function.all_insts() {
                function.for_each_operand(inst, |operand| self.uses[operand] = (self.uses[operand] + 1).min(2));
            }
        }
        self.uses[value] == 1
    }
}
