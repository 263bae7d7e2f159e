//! `dead-code`: keeps only what an effect depends on, so phis that feed only each other go too.

use crate::ir::{Function, Inst, Op, Table, Value, id, index};

#[derive(Default)]
pub struct Scratch {
    is_live: Table<Inst, bool>,
    /// Live values that the backward walk had already passed.
    worklist: Vec<Value>,
}

pub fn run(function: &mut Function, scratch: &mut Scratch) {
    let Scratch { is_live, worklist } = scratch;
    is_live.reset(function.insts.len(), false);
    let (insts, marks) = (function.all_insts(), is_live.as_mut_slice());
    for at in (0..insts.len()).rev() {
        let inst = &insts[at];
        let is_needed = marks[at] | inst.op.is_terminator();
        if is_needed & !inst.op.has_more_operands() & (inst.op != Op::Phi) {
            let (first, second) = inst.operand_pair(at as u32);
            (marks[at], marks[first as usize], marks[second as usize]) = (true, true, true);
        } else if is_needed || !function.is_removable(*inst) {
            marks[at] = true;
            worklist.push(id(at as u32));
            while let Some(user) = worklist.pop() {
                function.for_each_operand(insts[index(user)], |operand| {
                    if !std::mem::replace(&mut marks[index(operand)], true) && index(operand) > at {
                        worklist.push(operand);
                    }
                });
            }
        }
    }
    for (inst, _) in function.insts.values_mut().zip(is_live.iter()).filter(|(_, is_live)| !**is_live) {
        *inst = Inst::NOP;
    }
}
