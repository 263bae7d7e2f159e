//! The moves on each edge, and the blocks that need no code because their one edge has none.

use std::cell::Cell;

use super::schedule::Schedule;
use super::splits::Splits;
use crate::ir::{Block, BlockId, Function, Op, Table, Value, index};
use crate::target::x86::location::Location;

/// The moves on the edge from `from` to `to`: each a place, and the value that goes there.
#[inline(always)]
pub fn edge_moves<'a>(
    function: &'a Function,
    locations: &'a [Cell<Location>],
    splits: &'a Splits,
    from: BlockId,
    to: BlockId,
) -> impl Iterator<Item = (Location, Value)> + use<'a> {
    EdgeMoves { function, locations, from, listed: splits.moves_on(from, to), opening: function.blocks[to].opening() }
}

/// Selection asks about every edge, and most have no phi. This is inlined whole, where a chain of adapters is not.
struct EdgeMoves<'a, I> {
    function: &'a Function,
    locations: &'a [Cell<Location>],
    from: BlockId,
    listed: Option<&'a [(Location, Value)]>,
    opening: I,
}

impl<I: Iterator<Item = Value>> Iterator for EdgeMoves<'_, I> {
    type Item = (Location, Value);

    #[inline(always)]
    fn next(&mut self) -> Option<(Location, Value)> {
        if let Some(moves) = &mut self.listed {
            return moves.split_off_first().copied();
        }
        loop {
            let phi = self.opening.next()?;
            match self.function.insts[phi].op {
                Op::Phi => {}
                Op::Nop => continue,
                _ => return None,
            }
            let (place, input) = (self.locations[index(phi)].get(), self.function.phi_input(phi, self.from));
            if place != Location::NONE && place != self.locations[index(input)].get() {
                return Some((place, input));
            }
        }
    }
}

#[derive(Default)]
pub struct BlockOrder {
    /// The blocks that have code.
    pub blocks: Vec<BlockId>,
    /// Where control goes on from each block that has no code; the block itself for any other.
    pub destinations: Table<Block, BlockId>,
}

impl BlockOrder {
    /// Leaves out the blocks that only jump. It drops their steps from the schedule, and the steps of addresses that
    /// got no register.
    pub fn skip_empty_blocks(
        &mut self,
        function: &Function,
        locations: &[Cell<Location>],
        splits: &Splits,
        schedule: &mut Schedule,
    ) {
        let BlockOrder { blocks, destinations } = self;
        let only_jumps = |block| schedule.blocks[block].step_count == 1 && function.terminator(block).op == Op::Jump;
        destinations.clear();
        destinations.extend(&function.layout);
        for &block in function.layout[1..].iter().rev().filter(|&&block| only_jumps(block)) {
            let target = function.terminator(block).target();
            // An endless loop of jumps must keep one of them.
            let may_cycle = target <= block && only_jumps(target);
            if !may_cycle && edge_moves(function, locations, splits, block, target).next().is_none() {
                destinations[block] = destinations[target];
            }
        }
        let is_kept = |block: BlockId| destinations[block] == block;
        blocks.clear();
        blocks.extend(function.layout.iter().filter(|&&block| is_kept(block)));
        schedule.nest.innermost_loops.retain(|&block| is_kept(block));
        if blocks.len() < function.layout.len() {
            drop_jumps(schedule, destinations);
        }
        if function.form.contents().may_have(&[Op::GlobalAddress, Op::StringAddress]) {
            schedule.steps.retain(|&step| locations[index(step)].get() != Location::LEAF);
        }
    }
}

/// Closes up the steps over the one of each block that is left out.
fn drop_jumps(Schedule { steps, blocks, .. }: &mut Schedule, destinations: &[BlockId]) {
    let (mut kept_count, mut run) = (0, 0..0);
    for (number, (block, &destination)) in blocks.iter().zip(destinations).enumerate() {
        if index(destination) == number {
            run.end += block.step_count as usize;
        } else {
            steps.copy_within(run.clone(), kept_count);
            (kept_count, run) = (kept_count + run.len(), run.end + 1..run.end + 1);
        }
    }
    steps.drain(kept_count..run.start);
}
