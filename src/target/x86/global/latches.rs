//! Writes the last block of a loop just before its header, where that spares each round a jump.
//!
//! It also lets the processor predict a `switch` from more of the cases before it, as fewer jumps lie between them.

use super::change::Change;
use super::edges::BlockOrder;
use super::schedule::Schedule;
use super::side_edges::{SideEdge, SideEdgeKind};
use crate::ir::{Block, BlockId, BlockKind, Cfg, Function, Loop, Loops, Op, Table, Value, id, index};

/// A latch that ends in a branch moves only if this many blocks jump to it, since entering and leaving then cost more.
const FEWEST_JUMPS: usize = 2;

#[derive(Default)]
pub struct Latches {
    /// For each header whose latch moves, that latch, and for the latch, the entry. Any other block has itself.
    first: Table<Block, BlockId>,
    blocks: Vec<BlockId>,
    steps: Vec<Value>,
}

/// What selection meets in the order of the instructions, and so must not lie where that order changes.
pub struct InOrder<'a> {
    pub changes: &'a [Change],
    pub side_edges: &'a mut Vec<SideEdge>,
}

impl Latches {
    pub fn raise(
        &mut self,
        function: &Function,
        (cfg, loops): (&Cfg, &Loops),
        InOrder { changes, side_edges }: InOrder,
        order: &mut BlockOrder,
        schedule: &mut Schedule,
    ) {
        self.first.clear();
        for whole in &loops.all {
            let latch = id(index(whole.end) as u32 - 1);
            let (start, Block { start: latch_start, end, .. }) =
                (function.blocks[whole.header].start, function.blocks[latch]);
            let has_change =
                changes.get(changes.partition_point(|it| it.before <= start)).is_some_and(|it| it.before < end);
            let calls =
                &schedule.calls[schedule.calls.partition_point(|call| index(call.value) < latch_start as usize)..];
            let has_call = calls.first().is_some_and(|call| index(call.value) < end as usize);
            let is_kept = |block: BlockId| order.destinations[block] == block;
            if !has_change
                && !has_call
                && is_kept(latch)
                && is_kept(whole.header)
                && gains(function, cfg, loops, whole, latch)
            {
                if self.first.is_empty() {
                    self.first.extend(&function.layout);
                }
                (self.first[whole.header], self.first[latch]) = (latch, Function::ENTRY);
            }
        }
        if !self.first.is_empty() {
            self.reorder(function, order, schedule);
            let is_raised = |edge: &SideEdge| {
                let latch = self.first[edge.target];
                matches!(edge.kind, SideEdgeKind::Back(_))
                    && latch > edge.target
                    && function.blocks[latch].terminator() == edge.branch
            };
            side_edges.retain(|edge| !is_raised(edge));
        }
    }

    fn reorder(&mut self, function: &Function, order: &mut BlockOrder, schedule: &mut Schedule) {
        self.blocks.clear();
        self.blocks.push(Function::ENTRY);
        for &block in order.blocks[1..].iter().filter(|&&block| self.first[block] != Function::ENTRY) {
            self.blocks.extend((self.first[block] != block).then_some(self.first[block]).into_iter().chain([block]));
        }
        self.steps.clear();
        for block in self.blocks.iter().map(|&block| function.blocks[block]) {
            let [start, end] = [block.start, block.end].map(|at| schedule.steps.partition_point(|&step| step < id(at)));
            self.steps.extend(&schedule.steps[start..end]);
        }
        schedule.nest.innermost_loops.iter_mut().for_each(|header| *header = self.first[*header]);
        std::mem::swap(&mut order.blocks, &mut self.blocks);
        std::mem::swap(&mut schedule.steps, &mut self.steps);
    }
}

fn gains(function: &Function, cfg: &Cfg, loops: &Loops, whole: &Loop, latch: BlockId) -> bool {
    let (exit, entries) = (function.terminator(latch), cfg.predecessors(latch));
    let jumps =
        || entries.iter().filter(|&&from| index(from) + 1 != index(latch) && function.terminator(from).op == Op::Jump);
    let is_own = latch != whole.header && loops.around(latch).is_some_and(|around| around.number == whole.number);
    is_own
        && function.blocks[latch].kind != BlockKind::Doomed
        && match exit.op {
            Op::Jump => exit.target() == whole.header,
            Op::Branch => {
                exit.target().min(exit.other_target()) == whole.header
                    && exit.target().max(exit.other_target()) > latch
                    && jumps().count() >= FEWEST_JUMPS
            }
            _ => false,
        }
}
