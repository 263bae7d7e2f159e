//! Removal by exact use counts and a worklist. It starts from unused phis and from stores that nothing loads, which
//! are all that the quicker steps leave.

use crate::ir::{Function, Inst, Op, Table, Value, Variable, VariableId};

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct UseCounts {
    uses: Table<Inst, u32>,
    loads: Table<Variable, u32>,
    /// Each variable's last entry in `stores`.
    last_store: Table<Variable, u32>,
    /// A store, and the entry for the one before it to the same variable.
    stores: Vec<(Value, u32)>,
    /// Instructions to remove.
    worklist: Vec<Value>,
}

impl UseCounts {
    /// Values that lose their last use but must stay, such as calls, are added to `kept`.
    pub fn remove_unused(&mut self, function: &mut Function, kept: &mut Vec<Value>) {
        self.count(function);
        self.fill_worklist(function);
        while let Some(value) = self.worklist.pop() {
            let inst = std::mem::replace(&mut function.insts[value], Inst::NOP);
            function.for_each_operand(inst, |operand| {
                self.uses[operand] -= 1;
                if self.uses[operand] == 0 {
                    let is_removable = function.is_removable(function.insts[operand]);
                    if is_removable { &mut self.worklist } else { &mut *kept }.push(operand);
                }
            });
            if inst.op == Op::Load {
                self.forget_load(inst.variable());
            }
        }
        for (variable, _) in function.variables.values_mut().zip(self.loads.iter()).filter(|(_, loads)| **loads == 0) {
            (variable.weight, variable.loads, variable.stores) = (0, 0, 0);
        }
    }

    fn count(&mut self, function: &Function) {
        self.uses.reset(function.insts.len(), 0);
        self.loads.clear();
        self.loads.extend(function.variables.values().map(|variable| u32::from(variable.is_live_out)));
        for &inst in function.insts.values() {
            function.for_each_operand(inst, |operand| self.uses[operand] += 1);
            if inst.op == Op::Load {
                self.loads[inst.variable()] += 1;
            }
        }
    }

    /// It also lists the other stores by variable, for when their last load goes.
    fn fill_worklist(&mut self, function: &Function) {
        self.last_store.reset(function.variables.len(), NONE);
        self.stores.clear();
        for (value, inst) in function.insts.entries() {
            match inst.op {
                Op::Store if self.loads[inst.variable()] == 0 => self.worklist.push(value),
                Op::Store => {
                    let before = std::mem::replace(&mut self.last_store[inst.variable()], self.stores.len() as u32);
                    self.stores.push((value, before));
                }
                Op::Phi if self.uses[value] == 0 => self.worklist.push(value),
                _ => {}
            }
        }
    }

    fn forget_load(&mut self, variable: VariableId) {
        self.loads[variable] -= 1;
        let mut entry = if self.loads[variable] == 0 { self.last_store[variable] } else { NONE };
        while let Some(&(store, before)) = self.stores.get(entry as usize) {
            self.worklist.push(store);
            entry = before;
        }
    }
}
