//! When locals are scarce, finds what loops use most, so that it gets them first.

use std::cmp::Reverse;

use super::structure::{Directive, Structure};
use crate::ir::{Function, Inst, Op, Table, Value, Variable, VariableId, id, index, loop_weight};

const MOST_CHOSEN: usize = 16;
/// Further loops add nothing to a use's weight.
const DEEPEST_WEIGHED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Variable(VariableId),
    Temporary(Value),
}

#[derive(Default)]
pub struct Busiest {
    chosen: Vec<(Reverse<u64>, Owner)>,
    variables: Table<Variable, u64>,
    temporaries: Table<Inst, u64>,
}

impl Busiest {
    pub fn clear(&mut self) {
        self.chosen.clear();
    }

    pub fn chosen(&self) -> impl Iterator<Item = Owner> {
        self.chosen.iter().map(|&(_, owner)| owner)
    }

    /// Says whether it found any.
    pub fn choose(&mut self, function: &Function, structure: &Structure) -> bool {
        self.weigh(function, structure);
        let variables = (0..).map(|at| Owner::Variable(id(at))).zip(self.variables.iter());
        let temporaries = (0..).map(|at| Owner::Temporary(id(at))).zip(self.temporaries.iter());
        let used = variables.chain(temporaries).filter(|(_, weight)| **weight > 0);
        self.chosen.extend(used.map(|(owner, &weight)| (Reverse(weight), owner)));
        self.chosen.sort_unstable();
        self.chosen.truncate(MOST_CHOSEN);
        !self.chosen.is_empty()
    }

    fn weigh(&mut self, function: &Function, structure: &Structure) {
        self.variables.reset(function.variables.len(), 0);
        self.temporaries.reset(function.insts.len(), 0);
        let mut depth = 0;
        for directive in &structure.directives {
            match *directive {
                Directive::Loop => depth += 1,
                Directive::EndLoop { .. } => depth -= 1,
                Directive::Code { block, .. } if depth > 0 => {
                    let (block, weight) = (function.blocks[block], u64::from(loop_weight(DEEPEST_WEIGHED.min(depth))));
                    for &inst in &function.all_insts()[block.start as usize..block.end as usize] {
                        if inst.op.is_among(&[Op::Load, Op::Store]) {
                            self.variables[inst.variable()] += weight;
                        }
                        // Any other value is short-lived, and takes a local that is free.
                        function.for_each_operand(inst, |operand| {
                            let source = function.insts[operand];
                            let lasts = source.op == Op::Phi || index(operand) < block.start as usize;
                            self.temporaries[operand] += weight * u64::from(lasts && source.takes_place());
                        });
                    }
                }
                _ => {}
            }
        }
    }
}
