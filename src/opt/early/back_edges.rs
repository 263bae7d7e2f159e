//! A cheap view of loops that needs no normal form: the backward edges of a layout.

use crate::ir::{Block, BlockId, Function, Op, Table};

#[derive(Default)]
pub struct BackEdges {
    /// For each target, where the last block with such an edge ends; zero if there is none.
    pub ends: Table<Block, u32>,
    /// For each target, whether any of them comes from a branch or a switch.
    pub has_branch: Table<Block, bool>,
    /// The blocks that they leave.
    pub sources: Vec<BlockId>,
}

impl BackEdges {
    #[inline]
    pub fn is_header(&self, block: BlockId) -> bool {
        self.ends[block] != 0
    }

    pub fn find(&mut self, function: &Function) {
        self.ends.reset(function.blocks.len(), 0);
        self.has_branch.reset(function.blocks.len(), false);
        self.sources.clear();
        for &block in &function.layout {
            let Block { start, end, .. } = function.blocks[block];
            function.for_each_successor(block, |target| {
                if function.blocks[target].start <= start {
                    self.ends[target] = end;
                    self.has_branch[target] |= function.terminator(block).op != Op::Jump;
                    self.sources.push(block);
                }
            });
        }
    }
}
