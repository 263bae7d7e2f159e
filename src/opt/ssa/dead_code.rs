//! `dead-code`: keeps only what an effect depends on, so phis that feed only each other go too.

use std::hint::select_unpredictable;

use crate::ir::{Effect, Function, Inst, Op, Table, Value, by_opcode, id, index};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// These two have at most two operands, which come before them.
    Removable,
    Kept,
    Other,
}

static KINDS: [Kind; Op::ALL.len()] = by_opcode!(|op| match op.effect() {
    _ if op.has_more_operands() || matches!(op, Op::Phi) => Kind::Other,
    Effect::Pure | Effect::Reads => Kind::Removable,
    Effect::Writes | Effect::Calls | Effect::Terminates => Kind::Kept,
    Effect::Traps => Kind::Other,
});

#[derive(Default)]
pub struct Scratch {
    is_live: Table<Inst, bool>,
    /// Live values that the backward walk had already passed.
    worklist: Vec<Value>,
}

/// What is dead follows no pattern, so the commonest instructions take no branch on it.
pub fn run(function: &mut Function, scratch: &mut Scratch) {
    let Scratch { is_live, worklist } = scratch;
    // The last entry stands in for absent operands.
    is_live.reset(function.insts.len() + 1, false);
    let (insts, marks) = (function.all_insts(), is_live.as_mut_slice());
    for (at, inst) in insts.iter().enumerate().rev() {
        let kind = KINDS[inst.op as usize];
        if kind != Kind::Other {
            let (is_needed, (first, second)) =
                (marks[at] | (kind == Kind::Kept), inst.operand_pair(insts.len() as u32));
            marks[at] = is_needed;
            marks[first as usize] |= is_needed;
            marks[second as usize] |= is_needed;
        } else if marks[at] || !function.is_removable(*inst) {
            marks[at] = true;
            let mut next = Some(id(at as u32));
            while let Some(user) = next {
                function.for_each_operand(insts[index(user)], |operand| {
                    let was_live = std::mem::replace(&mut marks[index(operand)], true);
                    if !was_live & (index(operand) > at) {
                        worklist.push(operand);
                    }
                });
                next = worklist.pop();
            }
        }
    }
    for (inst, &is_live) in function.insts.iter_mut().zip(is_live.iter()) {
        *inst = *select_unpredictable(is_live, &*inst, &Inst::NOP);
    }
}
