//! The register allocator of -O2, which takes any function.
//!
//! A value and the phis that it can share a place with form a *web*, which has one location. Webs choose registers in
//! order of how much they gain from one, and may keep a caller-saved register across calls that are rarer than their
//! uses. Two steps move values during their lives: `sweep` in long runs of floats, and `split` at innermost loops.

mod assign;
mod call_frequencies;
mod chain;
mod change;
mod coalesce;
mod edges;
mod far_uses;
mod folding;
mod frequency;
mod hints;
mod latches;
mod liveness;
mod loop_nest;
mod loop_uses;
mod occupancy;
mod priority;
mod range_index;
mod reads;
mod schedule;
mod shared;
mod side_edges;
mod spill;
mod split;
mod splits;
mod stretch;
mod sweep;
mod web;

use std::cell::Cell;

use self::assign::Assigner;
pub use self::change::{Change, ChangeKind};
use self::coalesce::Coalescer;
use self::edges::{BlockOrder, edge_moves};
use self::latches::{InOrder, Latches};
use self::liveness::Liveness;
use self::schedule::Schedule;
pub use self::side_edges::{ExitNote, SideEdge, SideEdgeKind};
use self::splits::Splits;
use self::stretch::Stretch;
use self::sweep::Sweeper;
use self::web::Webs;
use super::allocation::{Allocation, Placement};
use super::location::Location;
use super::registers::RegisterSet;
use crate::ir::{BlockId, Cfg, Editor, Function, Inst, Loops, Module, Op, Table, Value, id, index};
use crate::support::timing::Meter;

#[derive(Default)]
pub struct GlobalAllocator {
    editor: Editor,
    cfg: Cfg,
    loops: Loops,
    locations: Table<Inst, Location>,
    schedule: Schedule,
    webs: Webs,
    liveness: Liveness,
    coalescer: Coalescer,
    stretches: Vec<Stretch>,
    sweeper: Sweeper,
    assigner: Assigner,
    order: BlockOrder,
    latches: Latches,
    side_edges: Vec<SideEdge>,
    exit_notes: Vec<ExitNote>,
}

impl GlobalAllocator {
    /// Puts `function` in the normal form, and places all of it. [`GlobalAllocator::assignment`] has the result.
    pub fn allocate(
        &mut self,
        module: &Module,
        function: &mut Function,
        allocation: &mut Allocation,
        meter: &mut Meter,
    ) {
        let GlobalAllocator { editor, cfg, loops, locations, schedule, webs, liveness, coalescer, .. } = self;
        let GlobalAllocator { stretches, sweeper, assigner, order, latches, side_edges, exit_notes, .. } = self;
        allocation.clear();
        editor.clear();
        editor.normalise(function);
        cfg.compute_predecessors(function);
        loops.compute(function, cfg);
        place_variables(function, allocation);
        schedule.build(module, function, (cfg, loops), webs, locations, allocation);
        if !liveness.extend(function, cfg, loops, schedule, webs) {
            meter.fell_back.push("liveness");
        }
        if !coalescer.run(function, schedule, webs) {
            meter.fell_back.push("coalesce");
        }
        if function.has_dynamic_stack {
            allocation.prepare_dynamic_stack();
        }
        stretch::find_crowded(function, loops, schedule, webs, stretches);
        sweeper.run(function, cfg, schedule, stretches, webs, locations);
        chain::join_chains(function, &schedule.steps, webs);
        assigner.run(function, (schedule, loops), sweeper, webs, locations, allocation);
        if function.is_region() {
            allocation.place_shared(function);
            locations.iter_mut().for_each(|location| *location = allocation.settled(*location));
        }
        sweeper.finish(locations);
        if !assigner.splits.all.is_empty() {
            assigner.splits.finish(function, cfg, schedule, webs, locations);
            change::merge(&mut sweeper.changes, &assigner.splits.changes);
        }
        list_parameters(function, locations, allocation);
        order.skip_empty_blocks(function, as_cells(locations), &assigner.splits, schedule);
        side_edges.clear();
        exit_notes.clear();
        if schedule.has_loops {
            side_edges::find(function, loops, schedule, assigner, as_cells(locations), side_edges);
            latches.raise(function, (cfg, loops), InOrder { changes: &sweeper.changes, side_edges }, order, schedule);
        }
    }

    /// `function` is the one that was last allocated.
    pub fn assignment<'a>(&'a mut self, function: &'a Function) -> Assignment<'a> {
        Assignment {
            steps: &self.schedule.steps,
            blocks: &self.order.blocks,
            function,
            changes: &self.sweeper.changes,
            side_edges: &self.side_edges,
            exit_notes: &mut self.exit_notes,
            locations: as_cells(&mut self.locations),
            splits: &self.assigner.splits,
            destinations: &self.order.destinations,
            aligned_loops: &self.schedule.nest.innermost_loops,
            saves: &self.assigner.saves,
        }
    }
}

fn as_cells(locations: &mut [Location]) -> &[Cell<Location>] {
    Cell::from_mut(locations).as_slice_of_cells()
}

/// Variables that have not become values stay in memory.
fn place_variables(function: &Function, allocation: &mut Allocation) {
    if function.is_region() {
        return shared::place_variables(function, allocation);
    }
    if function.has_any(&[Op::Load, Op::Store]) {
        allocation.slot_bytes = function.variable_bytes.into();
        allocation.homes.extend(function.variables.values().map(|variable| Location::slot(variable.offset)));
        let parameters = (0..function.parameter_count).map(id);
        allocation.parameters.extend(parameters.map(|variable| (variable, allocation.homes[variable])));
    }
}

fn list_parameters(function: &Function, locations: &Table<Inst, Location>, allocation: &mut Allocation) {
    for (value, inst) in function.insts.entries().take_while(|(_, inst)| matches!(inst.op, Op::Param | Op::Nop)) {
        if locations[value].is_place() {
            allocation.parameters.push((inst.variable(), locations[value]));
        }
    }
}

/// The global allocator's result, as selection reads it.
pub struct Assignment<'a> {
    /// The instructions that become code, in order. Each terminator ends the next of `blocks`.
    pub steps: &'a [Value],
    pub blocks: &'a [BlockId],
    /// These two hold what selection has yet to reach, as do the last two.
    pub changes: &'a [Change],
    pub side_edges: &'a [SideEdge],
    pub exit_notes: &'a mut Vec<ExitNote>,
    function: &'a Function,
    /// Where each value is at the current step.
    locations: &'a [Cell<Location>],
    splits: &'a Splits,
    destinations: &'a [BlockId],
    aligned_loops: &'a [BlockId],
    saves: &'a [(Value, RegisterSet)],
}

impl Assignment<'_> {
    pub fn registers_read_by(&self, step: &Inst) -> RegisterSet {
        let (location, mut registers) = (|value: u32| self.location(id(value)), RegisterSet::EMPTY);
        reads::for_each_read(self.function, location, step, &mut |value| registers |= RegisterSet::of(location(value)));
        registers
    }

    #[inline]
    pub fn relocate(&mut self, value: Value, place: Location) {
        self.locations[index(value)].set(place);
    }
}

impl<'a> Placement for Assignment<'a> {
    #[inline(always)]
    fn location(&self, value: Value) -> Location {
        self.locations[index(value)].get()
    }

    fn saved_across(&mut self, call: Value, _: Location) -> RegisterSet {
        let Some((&(_, saved), rest)) = self.saves.split_first().filter(|((next, _), _)| *next == call) else {
            return RegisterSet::EMPTY;
        };
        self.saves = rest;
        saved
    }

    #[inline(always)]
    fn has_phis(&self) -> bool {
        !self.function.phi_inputs.is_empty() || !self.splits.all.is_empty()
    }

    #[inline(always)]
    fn edge_moves(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = (Location, Value)> + use<'a> {
        edge_moves(self.function, self.locations, self.splits, from, to)
    }

    #[inline(always)]
    fn destination(&self, block: BlockId) -> BlockId {
        self.destinations[index(block)]
    }

    #[inline(always)]
    fn should_align(&mut self, block: BlockId) -> bool {
        self.aligned_loops.first() == Some(&block) && self.aligned_loops.split_off_first().is_some()
    }
}
