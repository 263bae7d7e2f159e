//! The promises of [`Form::is_lowered`](crate::ir::Form::is_lowered), and of a tree and a connected function.

use std::ops::Range;

use super::verdict::{Verdict, ensure};
use crate::ir::fold::{Folded, fold};
use crate::ir::{Cfg, Function, Inst, Op, Table, Type, Value, Variable, id, index};

/// The unit in which variables can overlap.
const WORD: u32 = Variable::ALIGNMENT;

#[derive(Default)]
pub struct Lowered {
    /// Whether a loop begins at each instruction, or has just ended.
    is_boundary: Vec<bool>,
    /// The latest store to each word of the variables. Variables that share a place overwrite each other.
    last_store: Vec<Value>,
    /// The loads and the stores of each variable.
    accesses: Table<Variable, (u32, u32)>,
    first_phases: Table<Variable, u32>,
    phases: Vec<(u32, usize)>,
    folds: Table<Inst, bool>,
    uses: Table<Inst, u32>,
    is_listed: Table<Inst, bool>,
}

impl Lowered {
    pub fn check(&mut self, function: &Function, cfg: &Cfg) -> Verdict {
        self.check_lifetimes(function)?;
        self.check_counts(function)?;
        self.check_phases(function)?;
        self.check_fold_candidates(function)?;
        if function.form.is_connected() {
            ensure!(cfg.order.len() == function.layout.len(), None, "in connected code, a block is unreachable");
        }
        if function.form.is_tree() { self.check_tree(function) } else { Ok(()) }
    }

    fn check_lifetimes(&mut self, function: &Function) -> Verdict {
        self.find_loops(function);
        self.last_store.clear();
        self.last_store.resize(function.variable_bytes.div_ceil(WORD) as usize + function.variables.len(), id(0));
        let mut boundary = id(0);
        for (at, &inst) in function.insts.entries() {
            let name = inst.op.name();
            ensure!(!matches!(inst.op, Op::Phi | Op::Param | Op::TailCall), at, "lowered code has no `{name}`");
            if self.is_boundary[index(at)] {
                boundary = at;
            }
            let (mut crosses, mut is_stale) = (false, false);
            function.for_each_operand(inst, |operand| {
                let source = function.insts[operand];
                crosses |= operand < boundary;
                is_stale |= source.op == Op::Load
                    && self.last_store[words(function, source)].iter().any(|&store| store > operand);
            });
            ensure!(!crosses, at, "in lowered code, a loop begins or ends between this `{name}` and an operand");
            ensure!(!is_stale, at, "in lowered code, a variable is stored between its load and this `{name}`");
            if inst.op == Op::Store {
                self.last_store[words(function, inst)].fill(at);
            }
        }
        Ok(())
    }

    fn check_counts(&mut self, function: &Function) -> Verdict {
        self.accesses.reset(function.variables.len(), (0, 0));
        for (at, inst) in function.insts.entries().filter(|(_, inst)| matches!(inst.op, Op::Load | Op::Store)) {
            let (loads, stores) = &mut self.accesses[inst.variable()];
            *loads += u32::from(inst.op == Op::Load);
            *stores += u32::from(inst.op == Op::Store);
            let variable = function.variables[inst.variable()];
            let is_counted = *loads <= variable.loads && *stores <= variable.stores;
            ensure!(is_counted, at, "in lowered code, a variable does not count this `{}`", inst.op.name());
        }
        Ok(())
    }

    /// A phase begins at the first store of its variable. If passes have removed that, it joins the one before.
    fn check_phases(&mut self, function: &Function) -> Verdict {
        self.first_phases.clear();
        self.first_phases.extend(function.first_phases());
        // Each phase so far, and where it begins.
        self.phases.clear();
        self.phases.push((0, 0));
        for (at, &inst) in function.insts.entries() {
            let (phase, start) = self.phases[self.phases.len() - 1];
            let mut is_within = true;
            function.for_each_operand(inst, |operand| is_within &= index(operand) >= start);
            ensure!(is_within, at, "in lowered code, a phase begins between this `{}` and an operand", inst.op.name());
            if inst.op.is_among(&[Op::Load, Op::Store]) {
                let (variable, first) = (function.variables[inst.variable()], self.first_phases[inst.variable()]);
                if variable.begins_phase && first > phase {
                    self.phases.push((first, index(at) + 1));
                }
                ensure!(
                    phase <= variable.last_phase,
                    at,
                    "in lowered code, a variable is accessed after its last phase"
                );
            }
        }
        for &block in &function.layout {
            let (end, mut is_within) = (function.blocks[block].end as usize, true);
            let (_, start) = self.phases[self.phases.partition_point(|&(_, start)| start < end) - 1];
            function.for_each_successor(block, |target| is_within &= function.blocks[target].start as usize >= start);
            ensure!(is_within, function.blocks[block].terminator(), "in lowered code, a phase begins within a loop");
        }
        Ok(())
    }

    /// It looks one fold ahead. What a chain of folds reaches is checked when the verifier runs after them.
    fn check_fold_candidates(&mut self, function: &Function) -> Verdict {
        let candidates = function.form.fold_candidates();
        ensure!(candidates.is_sorted_by(|a, b| a < b), None, "the fold candidates are repeated or out of order");
        self.mark_listed(function, candidates, "a fold candidate")?;
        self.folds.reset(function.insts.len(), false);
        for (at, &inst) in function.insts.entries() {
            self.folds[at] = fold(function, inst) != Folded::Nothing;
            let is_test = matches!(inst.op, Op::Branch | Op::Switch);
            let mut changes = self.folds[at] || (is_test && function.constant(inst.condition()).is_some());
            function.for_each_operand(inst, |operand| changes |= self.folds[operand]);
            let name = inst.op.name();
            ensure!(!changes || self.is_listed[at], at, "this `{name}` is missing from the fold candidates");
        }
        Ok(())
    }

    fn check_tree(&mut self, function: &Function) -> Verdict {
        self.mark_listed(function, function.form.unused(), "an unused value")?;
        self.uses.reset(function.insts.len(), 0);
        for &inst in function.insts.values() {
            function.for_each_operand(inst, |operand| self.uses[operand] += 1);
        }
        for (at, inst) in function.insts.entries().filter(|(_, inst)| inst.op != Op::Nop && inst.ty != Type::Void) {
            let (uses, name) = (self.uses[at], inst.op.name());
            ensure!(uses <= 1, at, "in a tree, this `{name}` has {uses} uses");
            ensure!(uses == 1 || self.is_listed[at], at, "in a tree, this `{name}` is unused but not listed");
            ensure!(uses == 0 || !self.is_listed[at], at, "in a tree, this `{name}` is used but listed as unused");
        }
        Ok(())
    }

    fn mark_listed(&mut self, function: &Function, list: &[Value], what: &str) -> Verdict {
        self.is_listed.reset(function.insts.len(), false);
        for &value in list {
            ensure!(index(value) < function.insts.len(), None, "{what} is not an instruction");
            self.is_listed[value] = true;
        }
        Ok(())
    }

    fn find_loops(&mut self, function: &Function) {
        self.is_boundary.clear();
        self.is_boundary.resize(function.insts.len() + 1, false);
        for &block in &function.layout {
            let end = function.blocks[block].end as usize;
            function.for_each_successor(block, |target| {
                let start = function.blocks[target].start as usize;
                if start < end {
                    (self.is_boundary[start], self.is_boundary[end]) = (true, true);
                }
            });
        }
    }
}

/// Where the variable of a load or a store lies, in words. Each that is shared has one, beyond the rest.
fn words(function: &Function, access: Inst) -> Range<usize> {
    let variable = function.variables[access.variable()];
    if function.is_shared(&variable) {
        let word = function.variable_bytes.div_ceil(WORD) as usize + index(access.variable());
        return word..word + 1;
    }
    (variable.offset / WORD) as usize..(variable.offset + variable.ty.size()).div_ceil(WORD) as usize
}
