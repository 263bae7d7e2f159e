//! The edges between blocks, and an order in which to visit them.

use crate::ir::{Block, BlockId, Function, Op, Table, index};

/// The predecessors and the reverse postorder of the blocks that the entry reaches.
#[derive(Default)]
pub struct Cfg {
    /// A block's predecessors are `edges[starts[block]..starts[block + 1]]`.
    starts: Vec<u32>,
    edges: Vec<BlockId>,
    /// The reachable blocks. Each comes before its successors, but for the edges that close a cycle. It is the
    /// layout itself wherever the walk has a choice.
    pub order: Vec<BlockId>,
    /// In normal form, whether any edge leads to its own block or an earlier one.
    pub has_back_edge: bool,
    /// Each block's place in `order`, or [`Cfg::UNREACHED`].
    pub rank: Table<Block, u32>,
    /// The blocks in the order that the walk met them, each with the place here of the block that it came from.
    pub(super) preorder: Vec<(BlockId, u32)>,
    /// A place in `preorder`, and how many of that block's edges are still to be followed.
    stack: Vec<(u32, u32)>,
    /// The last switch seen to have an edge to each block, so that a second edge from it is ignored.
    last_source: Table<Block, u32>,
    unsorted: Vec<(BlockId, BlockId)>,
}

impl Cfg {
    pub const UNREACHED: u32 = u32::MAX;

    pub fn compute(&mut self, function: &Function) {
        self.walk(function);
        self.find_predecessors(function);
    }

    /// For a function in normal form, fills in only the predecessors, in the order of the layout.
    pub fn compute_predecessors(&mut self, function: &Function) {
        self.order.clone_from(&function.layout);
        self.find_predecessors(function);
    }

    /// The distinct reachable blocks with an edge to `block`, in `order`.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        let bounds = &self.starts[index(block)..index(block) + 2];
        &self.edges[bounds[0] as usize..bounds[1] as usize]
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank[block] != Cfg::UNREACHED
    }

    /// Fills in only `order` and `rank`.
    pub fn walk(&mut self, function: &Function) {
        self.rank.reset(function.blocks.len(), Cfg::UNREACHED);
        self.order.clear();
        self.preorder.clear();
        self.enter(function, Function::ENTRY, 0);
        while let Some((place, remaining)) = self.stack.last_mut() {
            let (place, block) = (*place, self.preorder[*place as usize].0);
            if *remaining == 0 {
                self.order.push(block);
                self.stack.pop();
                continue;
            }
            *remaining -= 1;
            let successor = nth_successor(function, block, *remaining);
            if !self.is_reachable(successor) {
                self.enter(function, successor, place);
            }
        }
        self.order.reverse();
        for (rank, &block) in (0..).zip(&self.order) {
            self.rank[block] = rank;
        }
    }

    #[inline]
    fn enter(&mut self, function: &Function, block: BlockId, from: u32) {
        let terminator = function.terminator(block);
        let edges = match terminator.op {
            Op::Jump => 1,
            Op::Branch => 2,
            Op::Switch => terminator.run().len() as u32,
            _ => 0,
        };
        self.rank[block] = 0;
        self.stack.push((self.preorder.len() as u32, edges));
        self.preorder.push((block, from));
    }

    /// A counting sort of the edges by target. Counts begin two places up, so that the sums, and then the placing of
    /// the edges, leave each start in its own place.
    #[inline(never)]
    fn find_predecessors(&mut self, function: &Function) {
        let Cfg { starts, edges, order, last_source, unsorted, .. } = self;
        let block_count = function.blocks.len();
        starts.clear();
        starts.resize(block_count + 2, 0);
        last_source.reset(if function.cases.is_empty() { 0 } else { block_count }, u32::MAX);
        unsorted.resize(unsorted.len().max(2 * block_count + function.cases.len()), (Function::ENTRY, Function::ENTRY));
        let (starts, unsorted, mut count) = (&mut starts[..], &mut unsorted[..], 0);
        for &from in order.iter() {
            let exit = function.terminator(from);
            if exit.op == Op::Switch {
                for case in &function.cases[exit.run()] {
                    unsorted[count] = (from, case.target);
                    let earlier = std::mem::replace(&mut last_source[case.target], index(from) as u32);
                    count += usize::from(earlier != index(from) as u32);
                }
            } else {
                // Jumps, branches and returns follow no pattern, so both edges are written, and only real ones counted.
                unsorted[count..count + 2].copy_from_slice(&[(from, exit.target()), (from, exit.other_target())]);
                count += usize::from(exit.op.is_among(&[Op::Jump, Op::Branch]))
                    + usize::from((exit.op == Op::Branch) & (exit.target() != exit.other_target()));
            }
        }
        let (unsorted, mut has_back_edge) = (&unsorted[..count], false);
        for &(from, to) in unsorted {
            starts[index(to) + 2] += 1;
            has_back_edge |= to <= from;
        }
        self.has_back_edge = has_back_edge;
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        edges.resize(count, Function::ENTRY);
        let edges = &mut edges[..];
        for &(from, to) in unsorted {
            let start = &mut starts[index(to) + 1];
            edges[*start as usize] = from;
            *start += 1;
        }
    }
}

/// A branch's earlier target is its first successor. The walk takes that last, so it comes first in `order`.
#[inline]
fn nth_successor(function: &Function, block: BlockId, nth: u32) -> BlockId {
    let terminator = function.terminator(block);
    match terminator.op {
        Op::Jump => terminator.target(),
        Op::Branch => {
            let (one, other) = (terminator.target(), terminator.other_target());
            if (function.blocks[one].start <= function.blocks[other].start) == (nth == 0) { one } else { other }
        }
        _ => function.cases[terminator.run().start + nth as usize].target,
    }
}
