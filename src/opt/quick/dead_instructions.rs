//! `dead-instructions`: removes results that nothing uses, and variables that nothing reads, by use counts.
//!
//! Most functions are lowered as trees, where every count is one, and lowering and the passes list what they leave
//! unused. Any other takes one backward walk, in which a count need only say "some". A variable left with stores but no
//! load, or a phi, then needs exact counts.

use crate::ir::{Effect, Function, Inst, Op, Value, Variable, by_opcode, id, index};
use crate::opt::optimizer::{self, PassContext};

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Scratch {
    /// One for what is used: first an entry that stands for no operand, then each value, then each variable.
    marks: Vec<u8>,
    /// The uses of each value, then the loads of each variable.
    uses: Vec<u32>,
    /// Each variable's last entry in `stores`.
    last_store: Vec<u32>,
    /// A store, and the entry for the one before it to the same variable.
    stores: Vec<(Value, u32)>,
    /// Instructions to remove.
    worklist: Vec<Value>,
}

/// How the walk treats an opcode, in a form that takes no branch.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Rule {
    masks: [u32; 2],
    /// All ones if the second argument is a variable that it reads.
    loads: u32,
    /// It needs no closer look if this and its mark add up to more than one.
    keeps: u8,
}

static RULES: [Rule; Op::ALL.len()] = by_opcode!(|op| Rule {
    masks: if matches!(op, Op::Load) { [0, u32::MAX] } else { op.operand_masks() },
    loads: if matches!(op, Op::Load) { u32::MAX } else { 0 },
    keeps: match op.effect() {
        _ if op.has_more_operands() => 0,
        Effect::Writes | Effect::Terminates => 2,
        _ => 1 + matches!(op, Op::Nop | Op::Phi) as u8,
    },
});

pub fn run(scratch: &mut optimizer::Scratch, _: &PassContext, function: &mut Function) {
    let scratch = &mut scratch.dead_instructions;
    let needs_counts =
        if function.form.is_tree() { prune_trees(function) } else { remove_unmarked(function, &mut scratch.marks) };
    if needs_counts {
        scratch.count_uses(function);
        scratch.remove_the_rest(function);
    }
}

/// Says whether a variable is left with stores alone.
fn prune_trees(function: &mut Function) -> bool {
    // What has to stay gathers at the front of the list.
    let mut kept = 0;
    while function.form.unused().len() > kept
        && let Some(mut value) = function.form.unused_mut().pop()
    {
        loop {
            let inst = function.insts[value];
            if !function.is_removable(inst) {
                function.form.note_unused(value);
                let last = function.form.unused().len() - 1;
                function.form.unused_mut().swap(kept, last);
                kept += 1;
                break;
            }
            function.insts[value] = Inst::NOP;
            if inst.op == Op::Load {
                function.variables[inst.variable()].loads -= 1;
            }
            let Some((&first, others)) = inst.args[..inst.op.value_count()].split_first() else { break };
            others.iter().for_each(|&other| function.form.note_unused(id(other)));
            value = id(first);
        }
    }
    function.variables.values().any(|variable| (variable.loads == 0) & (variable.stores > 0))
}

/// Says whether the function has a phi, or a variable may be left with stores alone.
fn remove_unmarked(function: &mut Function, marks: &mut Vec<u8>) -> bool {
    let first_variable = 1 + function.insts.len();
    marks.clear();
    marks.resize(first_variable + function.variables.len(), 0);
    // These uses may come before their definitions.
    function.phi_inputs.iter().for_each(|input| marks[1 + index(input.value)] = 1);
    let mut end = function.insts.len();
    while let Some(at) = sweep(function.all_insts(), end, marks) {
        let inst = function.all_insts()[at];
        if marks[1 + at] == 0 && function.is_removable(inst) {
            function.insts.as_mut()[at] = Inst::NOP;
        } else {
            function.for_each_operand(inst, |operand| marks[1 + index(operand)] = 1);
        }
        end = at;
    }
    let is_unread =
        |(variable, &mark): (&Variable, &u8)| mark == 0 && (variable.stores > 0 || !function.form.is_lowered());
    !function.phi_inputs.is_empty() || function.variables.values().zip(&marks[first_variable..]).any(is_unread)
}

/// Walks back from `end`, marking operands, to the first instruction that needs a closer look.
#[inline]
fn sweep(insts: &[Inst], end: usize, marks: &mut [u8]) -> Option<usize> {
    let count = insts.len() as u32;
    assert!(end < marks.len());
    (0..end).zip(&insts[..end]).rposition(|(at, inst)| {
        let rule = &RULES[inst.op as usize];
        if marks[1 + at] + rule.keeps < 2 {
            return true;
        }
        marks[(inst.args[0].wrapping_add(1) & rule.masks[0]) as usize] = 1;
        marks[(inst.args[1].wrapping_add(1 + (count & rule.loads)) & rule.masks[1]) as usize] = 1;
        false
    })
}

impl Scratch {
    fn count_uses(&mut self, function: &Function) {
        let count = function.insts.len();
        self.uses.clear();
        self.uses.resize(count + function.variables.len(), 0);
        for &inst in function.insts.values() {
            function.for_each_operand(inst, |operand| self.uses[index(operand)] += 1);
            if inst.op == Op::Load {
                self.uses[count + index(inst.variable())] += 1;
            }
        }
    }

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
        let mut unused = std::mem::take(function.form.unused_mut());
        while let Some(value) = self.worklist.pop() {
            let inst = std::mem::replace(&mut function.insts[value], Inst::NOP);
            function.for_each_operand(inst, |operand| {
                self.uses[index(operand)] -= 1;
                if self.uses[index(operand)] == 0 {
                    let is_removable = function.is_removable(function.insts[operand]);
                    if is_removable { &mut self.worklist } else { &mut unused }.push(operand);
                }
            });
            if inst.op == Op::Load {
                self.forget_load(count, index(inst.variable()));
            }
        }
        *function.form.unused_mut() = unused;
        for variable in (0..function.variables.len()).filter(|variable| self.uses[count + variable] == 0) {
            let variable = &mut function.variables[id(variable as u32)];
            (variable.weight, variable.stores) = (0, 0);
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
