//! Carries constants, and lengths that have been checked, forward across cuts.
//!
//! Each region is first summarised on its own. One pass over the summaries then finds what each may assume.

use crate::ir::{Block, Function, Inst, Op, Table, Value, Variable, VariableId, eval, id};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Fact {
    #[default]
    Unknown,
    Constant(u64),
    /// Of a length.
    AtLeast(u64),
}

#[derive(Clone, Copy)]
struct Entry {
    number: u32,
    is_written: bool,
    /// What the region leaves true. After [`Summary::carry_forward`], what holds throughout it.
    fact: Fact,
}

/// It has an entry for each of a region's shared variables, in order.
#[derive(Default)]
pub struct Summary(Vec<Entry>);

impl Summary {
    /// `all` are those of one function, in order.
    pub fn carry_forward(all: &mut [Summary]) {
        let mut facts = Vec::new();
        for entry in all.iter_mut().flat_map(|summary| &mut summary.0) {
            facts.resize(facts.len().max(entry.number as usize + 1), Fact::Unknown);
            let before = if entry.is_written { Fact::Unknown } else { facts[entry.number as usize] };
            facts[entry.number as usize] = before.and(std::mem::replace(&mut entry.fact, before));
        }
    }
}

impl Fact {
    /// The stronger of two that both hold.
    fn and(self, other: Fact) -> Fact {
        match (self, other) {
            (Fact::AtLeast(one), Fact::AtLeast(other)) => Fact::AtLeast(one.max(other)),
            (Fact::Unknown, _) | (_, Fact::Constant(_)) => other,
            _ => self,
        }
    }
}

#[derive(Default)]
pub struct Facts {
    of_variable: Table<Variable, Fact>,
    constants: Table<Inst, Option<u64>>,
    /// Each variable that has been given a fact, and where the block that did so starts.
    learnt: Vec<(VariableId, u32)>,
}

impl Facts {
    /// It learns only from blocks that no edge jumps over, and that are in no loop.
    pub fn summarise(&mut self, function: &Function) -> Summary {
        self.of_variable.reset(function.variables.len(), Fact::Unknown);
        self.constants.reset(function.insts.len(), None);
        self.learnt.clear();
        let mut furthest_target = 0;
        for &block in &function.layout {
            let range @ Block { start, end, .. } = function.blocks[block];
            if furthest_target <= start {
                range.values().for_each(|value| self.learn(function, value, start));
            } else {
                let stores = function.all_insts()[start as usize..end as usize].iter().filter(|it| it.op == Op::Store);
                stores.for_each(|store| self.of_variable[store.variable()] = Fact::Unknown);
            }
            function.for_each_successor(block, |next| {
                let target = function.blocks[next].start;
                furthest_target = furthest_target.max(target);
                while let Some((variable, _)) = self.learnt.pop_if(|(_, at)| *at >= target) {
                    self.of_variable[variable] = Fact::Unknown;
                }
            });
        }
        let entries = function.region.variables.iter().map(|shared| Entry {
            number: shared.number,
            is_written: function.writes(shared),
            fact: self.of_variable[shared.variable],
        });
        Summary(entries.collect())
    }

    fn learn(&mut self, function: &Function, value: Value, block_start: u32) {
        let (inst, known) = (function.insts[value], |value: Value| self.constants[value]);
        let learnt = match inst.op {
            Op::Store => Some((inst.variable(), known(inst.stored()).map_or(Fact::Unknown, Fact::Constant))),
            _ => least_length(function, inst)
                .map(|(length, least)| (length, self.of_variable[length].and(Fact::AtLeast(least)))),
        };
        self.constants[value] = match inst.op {
            Op::Const => Some(inst.bits()),
            Op::Load => match self.of_variable[inst.variable()] {
                Fact::Constant(bits) => Some(bits),
                _ => None,
            },
            op if op.is_binary() => (known(inst.left()).zip(known(inst.right())))
                .and_then(|(left, right)| eval::binary(op, function.ty(inst.left()), left, right)),
            op if op.is_unary() => {
                known(inst.operand()).map(|bits| eval::unary(op, function.ty(inst.operand()), inst.ty, bits))
            }
            _ => None,
        };
        if let Some((variable, fact)) = learnt {
            self.of_variable[variable] = fact;
            self.learnt.push((variable, block_start));
        }
    }

    /// Puts constants for the loads that give them, and removes the checks that must pass.
    pub fn apply(&mut self, function: &mut Function, Summary(entries): &Summary) {
        if entries.iter().all(|entry| entry.fact == Fact::Unknown) {
            return;
        }
        self.of_variable.reset(function.variables.len(), Fact::Unknown);
        function
            .region
            .variables
            .iter()
            .zip(entries)
            .for_each(|(shared, it)| self.of_variable[shared.variable] = it.fact);
        for value in (0..function.insts.len() as u32).map(id) {
            let inst = function.insts[value];
            if inst.op == Op::Load
                && let Fact::Constant(bits) = self.of_variable[inst.variable()]
            {
                function.insts[value] = Inst::constant(inst.ty, bits);
                function.variables[inst.variable()].loads = 0;
            } else if let Some((length, needed)) = least_length(function, inst)
                && matches!(self.of_variable[length], Fact::AtLeast(least) if least >= needed)
            {
                function.insts[value] = Inst::NOP;
                function.form.leave_tree();
            }
        }
        function.form.note_new_constants(function.insts.len());
    }
}

/// If `check` tests a constant against a variable: the variable, and the least value with which it passes.
#[inline]
fn least_length(function: &Function, check: Inst) -> Option<(VariableId, u64)> {
    let length = check.op.is_among(&[Op::CheckIndex, Op::CheckBound]).then(|| function.insts[check.length()])?;
    let least = function.constant(check.checked())?.saturating_add((check.op == Op::CheckIndex).into());
    (length.op == Op::Load).then(|| (length.variable(), least))
}
