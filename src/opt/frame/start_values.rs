//! Removes a variable's first store if nothing reads what it stores.
//!
//! Many generators declare every variable at the top, as zero, and assign each where it is needed. All would
//! otherwise be live at once.

use std::cmp::Reverse;

use super::flow::Flow;
use crate::ir::{Block, Function, Inst, Op, Table, Variable, VariableId, id, index};
use crate::opt::outcome::Outcome;

/// A first store with fewer stores than this between it and the second is not worth a search.
const FEWEST_STORES_BETWEEN: u32 = 4;
/// A search costs a step for each block and instruction that it meets. Beyond its allowance it draws on a budget.
const ALLOWANCE: usize = 64;
const BUDGET_PER_INSTRUCTION: usize = 2;
const BASE_BUDGET: usize = 50_000;

/// The instructions that first and next mention a variable, and the last that needs it.
#[derive(Clone, Copy)]
pub struct Accesses {
    pub first: u32,
    second: u32,
    pub last: u32,
    /// How many stores to any variable come before the first, and before the second.
    stores_before: [u32; 2],
}

impl Accesses {
    pub const NONE: u32 = u32::MAX;
    pub const UNMENTIONED: Accesses =
        Accesses { first: Accesses::NONE, second: Accesses::NONE, last: 0, stores_before: [0; 2] };

    /// Accesses come in order.
    #[inline(always)]
    pub fn add(&mut self, at: u32, stores_before: u32) {
        if self.first == Accesses::NONE {
            (self.first, self.stores_before) = (at, [stores_before; 2]);
        } else if self.second == Accesses::NONE {
            (self.second, self.stores_before[1]) = (at, stores_before);
        }
        self.last = at;
    }
}

enum Found {
    Unread,
    MaybeRead,
    OutOfSteps,
}

#[derive(Default)]
pub struct StartValues {
    candidates: Vec<(Reverse<u32>, VariableId)>,
    /// The last variable whose first value was found to reach each block.
    reached_by: Table<Block, u32>,
}

impl StartValues {
    pub fn remove_unread(
        &mut self,
        function: &mut Function,
        flow: &mut Flow,
        accesses: &mut Table<Variable, Accesses>,
    ) -> Outcome {
        self.list_candidates(function, accesses);
        if self.candidates.is_empty() {
            return Outcome::Done;
        }
        self.reached_by.reset(function.blocks.len(), u32::MAX);
        let (mut loops, mut outcome) = (flow.loops_after(), Outcome::Done);
        let mut budget = BASE_BUDGET + BUDGET_PER_INSTRUCTION * function.insts.len();
        for at in 0..self.candidates.len() {
            let (_, variable) = self.candidates[at];
            let Accesses { first, second, last, .. } = accesses[variable];
            let (last, mut steps) = (loops.extend(second, last), budget + ALLOWANCE);
            match self.search(function, loops.flow, variable, [second, last], &mut steps) {
                Found::Unread => {
                    let store = std::mem::replace(&mut function.insts[id(first)], Inst::NOP);
                    function.form.note_unused(store.stored());
                    (accesses[variable].first, function.variables[variable].begins_phase) = (second, false);
                }
                Found::MaybeRead => {}
                Found::OutOfSteps => outcome = Outcome::FellBack,
            }
            budget = budget.min(steps);
        }
        outcome
    }

    /// Latest second store first.
    fn list_candidates(&mut self, function: &Function, accesses: &Table<Variable, Accesses>) {
        let insts = function.all_insts();
        let is_store = |at: u32| insts.get(at as usize).is_some_and(|inst| inst.op == Op::Store);
        self.candidates.clear();
        for (variable, &Accesses { first, second, stores_before: [earlier, later], .. }) in
            (0..).map(id).zip(accesses.iter())
        {
            let is_own = index(variable) >= function.parameter_count as usize
                && !function.is_shared(&function.variables[variable]);
            if later - earlier > FEWEST_STORES_BETWEEN && is_own && is_store(first) && is_store(second) {
                self.candidates.push((Reverse(second), variable));
            }
        }
        self.candidates.sort_unstable();
    }

    /// Follows the first value of `variable` through the blocks from its second store to the end of its life. No edge
    /// from beyond `last` leads into those, unless through that store.
    fn search(
        &mut self,
        function: &Function,
        flow: &Flow,
        variable: VariableId,
        [second, last]: [u32; 2],
        steps: &mut usize,
    ) -> Found {
        let (Function { layout, blocks, .. }, mark) = (function, index(variable) as u32);
        let later = &layout[layout.partition_point(|&block| blocks[block].start <= second)..];
        for &block in later.iter().take_while(|&&block| blocks[block].start <= last) {
            let Some(rest) = steps.checked_sub(1) else { return Found::OutOfSteps };
            *steps = rest;
            if self.reached_by[block] != mark && !flow.is_entered_before(block, second) {
                continue;
            }
            self.reached_by[block] = mark;
            let Block { start, end, .. } = blocks[block];
            let is_access = |inst: &&Inst| inst.op.is_among(&[Op::Load, Op::Store]) && inst.variable() == variable;
            let insts = function.all_insts()[start as usize..end as usize].iter().take(*steps);
            match insts.inspect(|_| *steps -= 1).find(is_access) {
                Some(access) if access.op == Op::Store => continue,
                Some(_) => return Found::MaybeRead,
                None if *steps == 0 => return Found::OutOfSteps,
                None => {}
            }
            let mut goes_back_to_new_block = false;
            function.for_each_successor(block, |target| {
                let is_new = std::mem::replace(&mut self.reached_by[target], mark) != mark;
                goes_back_to_new_block |= is_new && (second + 1..start).contains(&blocks[target].start);
                *steps = steps.saturating_sub(1);
            });
            if goes_back_to_new_block {
                return Found::MaybeRead;
            }
        }
        Found::Unread
    }
}
