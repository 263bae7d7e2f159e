//! The register allocator of -O2, which takes any function.
//!
//! A value and the phis that it can share a place with form a *web*, which has one location for its whole life.
//! Webs choose registers in order of how much they gain from one, and may keep a caller-saved register across calls
//! that are rarer than their uses.

mod assign;
mod coalesce;
mod liveness;
mod occupancy;
mod schedule;
mod web;

use self::assign::Assigner;
use self::liveness::Liveness;
use self::schedule::Schedule;
use self::web::Webs;
use super::allocation::Allocation;
use super::location::Location;
use crate::ir::{BlockId, Cfg, Editor, Function, Loops, Op, Value, index};

#[derive(Default)]
pub struct GlobalAllocator {
    editor: Editor,
    cfg: Cfg,
    loops: Loops,
    schedule: Schedule,
    webs: Webs,
    liveness: Liveness,
    coalescer: coalesce::Coalescer,
    assigner: Assigner,
}

impl GlobalAllocator {
    pub fn allocate(&mut self, function: &mut Function, allocation: &mut Allocation) {
        self.editor.clear();
        self.editor.normalise(function);
        self.cfg.compute_predecessors(function);
        self.loops.compute(function, &self.cfg);
        self.schedule.build(function, &self.loops, &mut self.webs, allocation);
        self.liveness.extend(&self.cfg, &self.schedule, &mut self.webs);
        self.coalescer.run(function, &self.schedule, &mut self.webs);
        self.assigner.run(function, &self.schedule, &mut self.webs, allocation);
        skip_empty_blocks(function, &self.schedule, allocation);
    }
}

/// The moves that the phis of `to` put on the edge from `from`: each a place, and the value that goes there.
#[inline]
pub fn edge_moves(
    function: &Function,
    allocation: &Allocation,
    from: BlockId,
    to: BlockId,
) -> impl Iterator<Item = (Location, Value)> {
    let moves = function.phis(to).map(move |phi| (allocation.locations[phi], function.phi_input(phi, from)));
    moves.filter(|&(place, input)| place != Location::NONE && place != allocation.locations[input])
}

/// Leaves out the blocks that only jump, and the steps that became leaves.
fn skip_empty_blocks(function: &Function, schedule: &Schedule, allocation: &mut Allocation) {
    let only_jumps = |block| schedule.spans[block].step_count == 1 && function.terminator(block).op == Op::Jump;
    allocation.destinations.extend(&function.layout);
    for &block in function.layout[1..].iter().rev().filter(|&&block| only_jumps(block)) {
        let target = function.terminator(block).target();
        if (target > block || !only_jumps(target)) && edge_moves(function, allocation, block, target).next().is_none() {
            allocation.destinations[block] = allocation.destinations[target];
        }
    }
    let Allocation { steps, blocks, destinations, locations, hot_loops, .. } = allocation;
    let is_kept = |block: BlockId| destinations[block] == block;
    blocks.extend(function.layout.iter().filter(|&&block| is_kept(block)));
    hot_loops.retain(|&block| is_kept(block));
    let mut block = Function::ENTRY;
    steps.retain(|&step| {
        let stays = locations[step] != Location::LEAF && is_kept(block);
        block = crate::ir::id(index(block) as u32 + u32::from(function.insts[step].op.is_terminator()));
        stays
    });
}
