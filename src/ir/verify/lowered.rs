//! The promises of [`Form::is_lowered`](crate::ir::Form::is_lowered).

use std::ops::Range;

use super::{Verdict, ensure};
use crate::ir::{Function, Inst, Op, Value, id, index};

#[derive(Default)]
pub struct Promises {
    /// Whether a loop begins at each instruction, or has just ended.
    is_boundary: Vec<bool>,
    /// The latest store to each four bytes of the variables. Variables that share a place overwrite each other.
    last_store: Vec<Value>,
    is_used: Vec<bool>,
}

impl Promises {
    pub fn check(&mut self, function: &Function) -> Verdict {
        self.find_loops(function);
        self.last_store.clear();
        self.last_store.resize(function.variable_bytes.div_ceil(4) as usize, id(0));
        self.is_used.clear();
        self.is_used.resize(function.insts.len(), false);
        function
            .form
            .unused()
            .iter()
            .filter(|_| function.form.is_tree())
            .for_each(|&value| self.is_used[index(value)] = true);
        let mut boundary = id(0);
        for (at, &inst) in function.insts.iter() {
            let name = inst.op.name();
            ensure!(!matches!(inst.op, Op::Phi | Op::Param | Op::TailCall), at, "lowered code has no `{name}`");
            if self.is_boundary[index(at)] {
                boundary = at;
            }
            let (mut crosses, mut is_stale, mut is_shared) = (false, false, false);
            function.for_each_operand(inst, |operand| {
                let source = function.insts[operand];
                is_shared |= std::mem::replace(&mut self.is_used[index(operand)], true);
                crosses |= operand < boundary;
                is_stale |= source.op == Op::Load
                    && self.last_store[words(function, source)].iter().any(|&store| store > operand);
            });
            ensure!(
                !(is_shared && function.form.is_tree()),
                at,
                "in a tree, this `{name}` has an operand that is spoken for"
            );
            ensure!(!crosses, at, "in lowered code, a loop begins or ends between this `{name}` and an operand");
            ensure!(!is_stale, at, "in lowered code, a variable is stored between its load and this `{name}`");
            if inst.op == Op::Store {
                self.last_store[words(function, inst)].fill(at);
            }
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

/// Where the variable of a load or a store lies, in units of four bytes.
fn words(function: &Function, access: Inst) -> Range<usize> {
    let variable = function.variables[access.variable()];
    variable.offset as usize / 4..(variable.offset + variable.ty.size()).div_ceil(4) as usize
}
