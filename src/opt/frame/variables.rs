//! The lives of variables.
//!
//! The phases that lowering has noted give lives at no cost, but they see nothing within a loop, nor what the passes
//! have removed. Where that leaves the frame large, a walk finds exact ones.

use super::flow::Flow;
use super::places::{Life, Places};
use super::start_values::{Accesses, StartValues};
use crate::ir::{Function, Inst, Op, Table, Variable, id};
use crate::opt::outcome::Outcome;

pub fn pack_by_phases(function: &mut Function, places: &mut Places) {
    places.lives.clear();
    for ((owner, variable), first) in (0..).zip(function.variables.values()).zip(function.first_phases()) {
        if (variable.stores > 0 || owner < function.parameter_count) && !function.is_shared(variable) {
            places.lives.push(Life { first, last: variable.last_phase, bytes: Variable::size_for(variable.ty), owner });
        }
    }
    move_variables(function, places);
}

fn move_variables(function: &mut Function, places: &mut Places) {
    let Some(bytes) = places.assign(function.variable_bytes) else { return };
    // A variable that has no life still needs a valid offset.
    function.variable_bytes = bytes.max(Variable::MAX_SIZE);
    function.variables.values_mut().for_each(|variable| variable.offset = 0);
    places.offsets().for_each(|(owner, offset)| function.variables[id(owner)].offset = offset);
}

#[derive(Default)]
pub struct Variables {
    accesses: Table<Variable, Accesses>,
    start_values: StartValues,
}

impl Variables {
    pub fn pack(&mut self, function: &mut Function, flow: &mut Flow, places: &mut Places) -> Outcome {
        self.find_accesses(function);
        let outcome = self.start_values.remove_unread(function, flow, &mut self.accesses);
        places.lives.clear();
        for ((owner, variable), accesses) in (0..).zip(function.variables.values()).zip(self.accesses.iter()) {
            if accesses.first != Accesses::NONE && !function.is_shared(variable) {
                places.lives.push(Life {
                    first: accesses.first,
                    last: accesses.last,
                    bytes: Variable::size_for(variable.ty),
                    owner,
                });
            }
        }
        places.span_loops(flow);
        move_variables(function, places);
        outcome
    }

    fn find_accesses(&mut self, function: &Function) {
        self.accesses.reset(function.variables.len(), Accesses::UNMENTIONED);
        // Each parameter counts as written by the first instruction.
        let start = function.insts.values().take_while(|inst| inst.op == Op::Nop).count() as u32;
        self.accesses.iter_mut().take(function.parameter_count as usize).for_each(|accesses| accesses.add(start, 0));
        let (mut last_store, mut store_count) = (0, 0);
        for (at, inst) in (0..).zip(function.all_insts()) {
            let (first, second) = inst.operand_pair(u32::MAX);
            if first.min(second) < last_store || inst.op.has_more_operands() {
                self.keep_loaded(function, at, inst);
            }
            if inst.op.is_among(&[Op::Load, Op::Store, Op::Param]) {
                self.accesses[inst.variable()].add(at, store_count);
                if inst.op == Op::Store {
                    (last_store, store_count) = (at, store_count + 1);
                }
            }
        }
    }

    /// In lowered code a loaded value stays in its variable, so no store before its user may take that place.
    #[inline(never)]
    fn keep_loaded(&mut self, function: &Function, user: u32, inst: &Inst) {
        function.for_each_operand(*inst, |operand| {
            if let load @ Inst { op: Op::Load, .. } = function.insts[operand] {
                self.accesses[load.variable()].last = user;
            }
        });
    }
}
