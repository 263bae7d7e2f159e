//! `ssa`: promotes variables to values, with phis at the iterated dominance frontiers of their stores.
//!
//! A variable that is always stored before it is loaded within a block needs no phi. Any other needs phis only below
//! the block that dominates all its stores, which keeps the variables of nested scopes linear.
//!
//! In a region, a variable that is live out keeps one store, in each block that leads to the next region.

use std::hint::select_unpredictable;

use super::accesses::{Access, Accesses};
use crate::ir::{
    Block, BlockId, Editor, Function, Inst, Op, PhiInput, Table, Value, Variable, VariableId, id, index, push_if,
};
use crate::opt::analyses::Analyses;
use crate::opt::outcome::Outcome;

const NONE: u32 = u32::MAX;
/// The steps that frontiers and phi inputs may take together. Variables beyond it stay in memory.
const BUDGET_PER_ACCESS: usize = 14;
const BASE_BUDGET: usize = 200_000;

/// Lists of blocks that share one pool.
#[derive(Default)]
struct Lists(Vec<(BlockId, u32)>);

impl Lists {
    /// Says whether `block` is new, as far as the head of the list shows.
    #[inline]
    fn push(&mut self, head: &mut u32, block: BlockId) -> bool {
        let is_new = self.0.get(*head as usize).is_none_or(|&(newest, _)| newest != block);
        if is_new {
            self.0.push((block, std::mem::replace(head, self.0.len() as u32)));
        }
        is_new
    }

    fn iter(&self, head: u32) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.0.get(head as usize), |(_, next)| self.0.get(*next as usize))
            .map(|&(block, _)| block)
    }
}

/// How far the renaming of one variable has got.
#[derive(Clone, Copy)]
struct Renaming {
    is_promoted: bool,
    /// Its value at this point.
    current: u32,
}

/// What is known of one block.
#[derive(Clone, Copy)]
struct Site {
    /// The list of blocks in its dominance frontier.
    frontier: u32,
    /// Its last entry in `phis`.
    phis: u32,
    /// The last variable that was given a phi here.
    marked_for: u32,
    /// The last predecessor that filled in its phis.
    filled_from: u32,
}

#[derive(Default)]
pub struct Scratch {
    accesses: Accesses,
    variables: Table<Variable, Renaming>,
    sites: Table<Block, Site>,
    lists: Lists,
    /// A phi, its variable, and the entry for the phi before it in the same block.
    phis: Vec<(Value, VariableId, u32)>,
    worklist: Vec<BlockId>,
    joins: Vec<BlockId>,
    /// Each variable that the renaming has set, with its value before that.
    undo: Vec<(VariableId, u32)>,
    /// The dominators of the current block, each with the length of `undo` before it.
    scopes: Vec<(BlockId, usize)>,
}

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses, scratch: &mut Scratch) -> Outcome {
    editor.normalise_blocks(function);
    analyses.need_dominators(editor, function);
    let mut outcome = Outcome::Done;
    let mut budget = BASE_BUDGET + BUDGET_PER_ACCESS * scratch.accesses.find(function);
    scratch.variables.reset(function.variables.len(), Renaming { is_promoted: true, current: NONE });
    scratch.phis.clear();
    if function.is_region() {
        scratch.find_values_passed_on(function);
    }
    let has_frontiers = scratch.find_frontiers(function, analyses, &mut budget).is_some();
    for variable in (0..function.variables.len() as u32).map(id) {
        let usage = &scratch.accesses.usages[variable];
        if usage.crosses_blocks && usage.is_stored() && scratch.variables[variable].is_promoted {
            if has_frontiers && scratch.find_joins(function, analyses, variable, &mut budget).is_some() {
                scratch.add_phis(editor, function, analyses, variable);
            } else {
                (scratch.variables[variable].is_promoted, outcome) = (false, Outcome::FellBack);
            }
        }
    }
    scratch.rename(editor, function, analyses);
    editor.commit_instructions(function);
    outcome
}

impl Scratch {
    /// Passing a variable on counts as a load. But one that is only written, in earlier blocks, stays in memory: its
    /// stores cost less than its phis would.
    fn find_values_passed_on(&mut self, function: &Function) {
        for &exit in function.layout.iter().filter(|&&block| function.terminator(block).op == Op::NextRegion) {
            for (variable, _) in function.variables.iter().filter(|(_, variable)| variable.is_live_out) {
                let usage = &mut self.accesses.usages[variable];
                self.variables[variable].is_promoted &= usage.is_loaded || usage.is_last_accessed_in(exit);
                usage.add(exit, true);
            }
        }
    }

    fn find_frontiers(&mut self, function: &Function, analyses: &Analyses, budget: &mut usize) -> Option<()> {
        self.lists.0.clear();
        self.sites
            .reset(function.blocks.len(), Site { frontier: NONE, phis: NONE, marked_for: NONE, filled_from: NONE });
        for &join in function.layout.iter().filter(|&&block| analyses.cfg.predecessors(block).len() > 1) {
            for &(mut runner) in analyses.cfg.predecessors(join) {
                while runner != analyses.dominators.parent(join)
                    && self.lists.push(&mut self.sites[runner].frontier, join)
                {
                    *budget = budget.checked_sub(1)?;
                    runner = analyses.dominators.parent(runner);
                }
            }
        }
        Some(())
    }

    /// Fills `joins` with the blocks where `variable` needs a phi, unless the budget runs out.
    fn find_joins(
        &mut self,
        function: &Function,
        analyses: &Analyses,
        variable: VariableId,
        budget: &mut usize,
    ) -> Option<()> {
        self.joins.clear();
        self.worklist.clear();
        for (_, block) in self.accesses.stores_to(variable) {
            let is_new = self.worklist.last() != Some(&block);
            push_if(&mut self.worklist, block, is_new);
        }
        // A store comes before each load on every path, so what dominates the stores dominates the loads. That is mostly
        // the first store's block, whereas the climb from a later one could be long.
        let first = self.worklist.last().filter(|_| !function.has_start_value(variable));
        let mut top = first.copied().unwrap_or(Function::ENTRY);
        for &block in &self.worklist {
            while !analyses.dominators.dominates(top, block) {
                top = analyses.dominators.parent(top);
            }
        }
        while let Some(block) = self.worklist.pop() {
            for join in self.lists.iter(self.sites[block].frontier) {
                *budget = budget.checked_sub(1)?;
                if join != top
                    && analyses.dominators.dominates(top, join)
                    && std::mem::replace(&mut self.sites[join].marked_for, index(variable) as u32)
                        != index(variable) as u32
                {
                    *budget = budget.checked_sub(analyses.cfg.predecessors(join).len())?;
                    self.joins.push(join);
                    self.worklist.push(join);
                }
            }
        }
        Some(())
    }

    fn add_phis(&mut self, editor: &mut Editor, function: &mut Function, analyses: &Analyses, variable: VariableId) {
        for &join in &self.joins {
            let (start, anchor) = (function.phi_inputs.len(), id(function.blocks[join].start));
            function
                .phi_inputs
                .extend(analyses.cfg.predecessors(join).iter().map(|&from| PhiInput { from, value: anchor }));
            let phi = Inst::phi(function.variables[variable].ty, start..function.phi_inputs.len());
            let earlier = std::mem::replace(&mut self.sites[join].phis, self.phis.len() as u32);
            self.phis.push((editor.insert(function, anchor, phi), variable, earlier));
        }
    }

    fn rename(&mut self, editor: &mut Editor, function: &mut Function, analyses: &Analyses) {
        self.undo.clear();
        self.scopes.clear();
        for variable in (0..function.most_start_values()).map(id) {
            let renaming = &mut self.variables[variable];
            if renaming.is_promoted && function.has_start_value(variable) {
                function.variables[variable].is_live_in = false;
                if self.accesses.usages[variable].crosses_blocks {
                    let parameter = Inst::read(Op::Param, function.variables[variable].ty, variable);
                    renaming.current = index(function.append(id(0), parameter)) as u32;
                }
            }
        }
        for &block in &analyses.dominators.preorder {
            if let Some(&(_, kept)) = self.scopes.get(analyses.dominators.depth(block) as usize) {
                self.undo.drain(kept..).rev().for_each(|(variable, old)| self.variables[variable].current = old);
                self.scopes.truncate(analyses.dominators.depth(block) as usize);
            }
            self.scopes.push((block, self.undo.len()));
            let mut next = self.sites[block].phis;
            while let Some(&(phi, variable, earlier)) = self.phis.get(next as usize) {
                self.set(variable, phi);
                next = earlier;
            }
            self.rename_accesses(editor, function, block);
            if function.is_region() && function.terminator(block).op == Op::NextRegion {
                self.pass_on(editor, function, block);
            }
            if !self.phis.is_empty() {
                self.fill_phis(function, analyses, block);
            }
        }
    }

    /// A load gives way to its variable's value. To spare a branch, a store gives way to the value that it stores.
    #[inline(always)]
    fn rename_accesses(&mut self, editor: &mut Editor, function: &mut Function, block: BlockId) {
        for &Access { value, .. } in self.accesses.within(block) {
            let inst = &function.insts[value];
            let (variable, is_store, stored) = (inst.variable(), inst.op == Op::Store, inst.stored());
            let renaming = &mut self.variables[variable];
            let new =
                select_unpredictable(is_store, index(Editor::follow(&function.insts, stored)) as u32, renaming.current);
            if !renaming.is_promoted {
                continue;
            } else if new == NONE {
                let any = self.get(function, variable);
                editor.replace(function, value, any);
                continue;
            }
            push_if(&mut self.undo, (variable, std::mem::replace(&mut renaming.current, new)), is_store);
            editor.replace(function, value, id(new));
        }
    }

    /// Stores each variable that is live out: in place of its last store if `exit` has that, so that the value need
    /// live no longer, or else at the end of `exit`.
    fn pass_on(&mut self, editor: &mut Editor, function: &mut Function, exit: BlockId) {
        for variable in (0..function.region.slots.len() as u32).map(id) {
            if function.variables[variable].is_live_out && self.variables[variable].is_promoted {
                let store = Inst::write(Op::Store, self.get(function, variable), variable);
                match self.accesses.stores_to(variable).next() {
                    Some((last, block)) if block == exit => function.insts[last] = store,
                    _ => _ = editor.insert(function, function.blocks[exit].terminator(), store),
                }
            }
        }
    }

    #[inline]
    fn set(&mut self, variable: VariableId, value: Value) {
        self.undo.push((variable, std::mem::replace(&mut self.variables[variable].current, index(value) as u32)));
    }

    /// Nothing reads a variable where it has no value, so any will do there.
    #[inline]
    fn get(&self, function: &mut Function, variable: VariableId) -> Value {
        match self.variables[variable].current {
            NONE => function.new_constant(function.variables[variable].ty, 0),
            current => id(current),
        }
    }

    fn fill_phis(&mut self, function: &mut Function, analyses: &Analyses, block: BlockId) {
        self.joins.clear();
        // The entry has no phis.
        function.for_each_successor_or(Function::ENTRY, block, |join| {
            let site = &mut self.sites[join];
            let is_new = std::mem::replace(&mut site.filled_from, index(block) as u32) != index(block) as u32;
            push_if(&mut self.joins, join, is_new & (site.phis != NONE));
        });
        for &join in &self.joins {
            let place = analyses.cfg.predecessors(join).partition_point(|&from| from < block);
            let mut next = self.sites[join].phis;
            while let Some(&(phi, variable, earlier)) = self.phis.get(next as usize) {
                let (input, value) = (function.insts[phi].run().start + place, self.get(function, variable));
                function.phi_inputs[input].value = value;
                next = earlier;
            }
        }
    }
}
