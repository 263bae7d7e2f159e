//! The lives of variables.

use std::hint::select_unpredictable;

use super::flow::Flow;
use super::places::{Life, Places};
use super::start_values::{Accesses, StartValues};
use crate::ir::{Function, Inst, Op, Table, Variable, by_opcode, id, index};
use crate::opt::outcome::Outcome;

/// How many instructions are searched for accesses at a time.
const BATCH: usize = 256;

#[derive(Default)]
pub struct Variables {
    accesses: Table<Variable, Accesses>,
    start_values: StartValues,
}

impl Variables {
    pub fn pack(&mut self, function: &mut Function, flow: &mut Flow, places: &mut Places) -> Outcome {
        self.find_accesses(function);
        if function.form.is_lowered() && !function.form.has_final_stores() {
            self.keep_loaded(function);
        }
        let outcome = self.start_values.remove_unread(function, flow, &mut self.accesses);
        places.lives.clear();
        for (owner, (variable, accesses)) in (0..).zip(function.variables.values().zip(self.accesses.iter())) {
            if accesses.first != Accesses::NONE {
                let bytes = variable.ty.size().max(Variable::ALIGNMENT);
                places.lives.push(Life { first: accesses.first, last: accesses.last, bytes, owner });
            }
        }
        if let Some(bytes) = places.assign(flow, function.variable_bytes) {
            // A variable that nothing mentions still has a valid offset.
            function.variable_bytes = bytes.max(Variable::MAX_SIZE);
            function.variables.values_mut().for_each(|variable| variable.offset = 0);
            places.offsets().for_each(|(owner, offset)| function.variables[id(owner)].offset = offset);
        }
        outcome
    }

    fn find_accesses(&mut self, function: &Function) {
        self.accesses.reset(function.variables.len(), Accesses::UNMENTIONED);
        let (insts, accesses) = (function.all_insts(), self.accesses.as_mut_slice());
        // The entry writes each parameter.
        accesses[..function.parameter_count as usize].iter_mut().for_each(|accesses| accesses.add(0));
        let mut found = [0; BATCH];
        for (start, batch) in (0..).step_by(BATCH).zip(insts.chunks(BATCH)) {
            for &at in list_accesses(batch, start, &mut found) {
                accesses[index(insts[at as usize].variable())].add(at);
            }
        }
    }

    /// In lowered code a loaded value stays in its variable, so no store before its user may take that place.
    fn keep_loaded(&mut self, function: &Function) {
        let mut last_store = 0;
        for (at, inst) in (0..).zip(function.all_insts()) {
            let (first, second) = inst.operand_pair(u32::MAX);
            if first.min(second) < last_store || inst.op.has_more_operands() {
                function.for_each_operand(*inst, |operand| {
                    if let load @ Inst { op: Op::Load, .. } = function.insts[operand] {
                        let last = &mut self.accesses[load.variable()].last;
                        *last = at.max(*last);
                    }
                });
            }
            last_store = select_unpredictable(inst.op == Op::Store, at, last_store);
        }
    }
}

/// Opcodes follow no pattern, so this takes no branch on them. `batch` begins with the instruction `start`.
#[inline(never)]
fn list_accesses<'a>(batch: &[Inst], start: u32, found: &'a mut [u32; BATCH]) -> &'a [u32] {
    static IS_ACCESS: [bool; Op::ALL.len()] = by_opcode!(|op| op.is_among(&[Op::Load, Op::Store, Op::Param]));
    let mut count = 0;
    for (inst, at) in batch.iter().zip(start..start + batch.len() as u32) {
        found[count % BATCH] = at;
        count += usize::from(IS_ACCESS[inst.op as usize]);
    }
    &found[..count]
}
