//! `dead-instructions`: removes results that nothing uses, and variables that nothing reads, by use counts.
//!
//! One backward walk counts the uses of what stays, so a dead chain goes as the walk meets it. Only a variable left
//! with no load needs the worklist.

use std::hint::select_unpredictable;

use super::optimizer::{self, Job};
use crate::ir::{Function, Inst, Op, Value, id, index};

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Scratch {
    /// The uses of each value, then the loads of each variable.
    uses: Vec<u32>,
    /// Each variable's last entry in `stores`.
    last_store: Vec<u32>,
    /// A store, and the entry for the one before it to the same variable.
    stores: Vec<(Value, u32)>,
    /// Instructions to remove.
    worklist: Vec<Value>,
}

pub fn run(scratch: &mut optimizer::Scratch, _: &Job, function: &mut Function) {
    let scratch = &mut scratch.dead_instructions;
    let count = function.insts.len();
    scratch.uses.clear();
    scratch.uses.resize(count + function.variables.len(), 0);
    if !function.as_lowered {
        // These uses may come before their definitions.
        for phi in function.insts.values().filter(|inst| inst.op == Op::Phi) {
            function.for_each_operand(*phi, |input| scratch.uses[index(input)] += 1);
        }
    }
    sweep(function, &mut scratch.uses);
    if scratch.uses[count..].contains(&0) || !function.as_lowered {
        scratch.remove_the_rest(function);
    }
}

fn sweep(function: &mut Function, uses: &mut [u32]) {
    use Op::*;
    let count = function.insts.len();
    for at in (0..count).rev() {
        let inst = function.all_insts()[at];
        let is_used = (uses[at] != 0) | inst.op.is_terminator() | (inst.op == Store);
        if !is_used | inst.op.is_among(&[Select, StoreElement, Call, Syscall, TailCall, Phi, Param]) {
            if inst.op == Phi || inst.op == Nop {
                continue;
            } else if is_used || !function.is_removable(inst) {
                function.for_each_operand(inst, |operand| uses[index(operand)] += 1);
            } else {
                function.insts.as_mut()[at] = Inst::NOP;
            }
            continue;
        }
        let (first, second) = inst.operand_pair(at as u32);
        let first = select_unpredictable(inst.op == Load, count + inst.args[1] as usize, first as usize);
        uses[first] += u32::from(first != at);
        uses[second as usize] += u32::from(second as usize != at);
    }
}

impl Scratch {
    fn remove_the_rest(&mut self, function: &mut Function) {
        let count = function.insts.len();
        self.last_store.clear();
        self.last_store.resize(function.variables.len(), NONE);
        self.stores.clear();
        for (value, inst) in function.insts.iter() {
            if inst.op == Op::Store {
                let variable = index(inst.variable());
                if self.uses[count + variable] == 0 {
                    self.worklist.push(value);
                } else {
                    let before = std::mem::replace(&mut self.last_store[variable], self.stores.len() as u32);
                    self.stores.push((value, before));
                }
            } else if inst.op == Op::Phi && self.uses[index(value)] == 0 {
                self.worklist.push(value);
            }
        }
        while let Some(value) = self.worklist.pop() {
            let inst = std::mem::replace(&mut function.insts[value], Inst::NOP);
            function.for_each_operand(inst, |operand| {
                self.uses[index(operand)] -= 1;
                if self.uses[index(operand)] == 0 && function.is_removable(function.insts[operand]) {
                    self.worklist.push(operand);
                }
            });
            if inst.op == Op::Load {
                self.forget_load(count, index(inst.variable()));
            }
        }
        for variable in (0..function.variables.len()).filter(|variable| self.uses[count + variable] == 0) {
            function.variables[id(variable as u32)].weight = 0;
        }
    }

    fn forget_load(&mut self, count: usize, variable: usize) {
        self.uses[count + variable] -= 1;
        let mut entry = if self.uses[count + variable] == 0 { self.last_store[variable] } else { NONE };
        while let Some(&(store, before)) = self.stores.get(entry as usize) {
            self.worklist.push(store);
            entry = before;
        }
    }
}
