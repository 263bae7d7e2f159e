//! `dead-code`: keeps only what an effect depends on, so phis that feed only each other go too.

use crate::ir::{Function, Inst, Op, Table, Value, id, index};
use crate::opt::optimizer::{self, Job};

#[derive(Default)]
pub struct Scratch {
    is_live: Table<Inst, bool>,
    /// Live values that the backward walk had already passed.
    worklist: Vec<Value>,
}

pub fn run(scratch: &mut optimizer::Scratch, _: &Job, function: &mut Function) {
    let Scratch { is_live, worklist } = &mut scratch.ssa.dead_code;
    is_live.reset(function.insts.len(), false);
    for at in (0..function.insts.len() as u32).rev() {
        let inst = function.insts[id(at)];
        if !is_live[id(at)] && !inst.op.is_terminator() && function.is_removable(inst) {
            continue;
        }
        is_live[id(at)] = true;
        if !inst.op.has_more_operands() & (inst.op != Op::Phi) {
            let (first, second) = inst.operand_pair(at);
            (is_live[id(first)], is_live[id(second)]) = (true, true);
            continue;
        }
        worklist.push(id(at));
        while let Some(user) = worklist.pop() {
            function.for_each_operand(function.insts[user], |operand| {
                if !std::mem::replace(&mut is_live[operand], true) && index(operand) > at as usize {
                    worklist.push(operand);
                }
            });
        }
    }
    for (inst, _) in function.insts.values_mut().zip(is_live.iter()).filter(|(_, is_live)| !**is_live) {
        *inst = Inst::NOP;
    }
}
