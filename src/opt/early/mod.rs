//! The passes that copy code. They run before SSA, where a copy needs no phi mended, and leave SSA code alone.

pub mod candidates;
mod duplicate;
pub mod globals;
pub mod inline;
pub mod returns;
pub mod rotate;
pub mod tail_recursion;
pub mod thread;

use crate::ir::{Block, BlockId, Table};

#[derive(Default)]
pub struct Scratch {
    duplicator: duplicate::Duplicator,
    back_edges: BackEdges,
    destinations: Table<Block, BlockId>,
    /// Holds a function while it is inlined into itself.
    own_body: bumpalo::Bump,
}

/// The backward edges of a layout, by their target.
#[derive(Default)]
struct BackEdges {
    /// Where the last block with such an edge ends; zero if there is none.
    ends: Table<Block, u32>,
    /// Whether any of them is no plain jump.
    has_branch: Table<Block, bool>,
    /// The blocks that they leave.
    sources: Vec<BlockId>,
}

impl BackEdges {
    fn find(&mut self, function: &crate::ir::Function) {
        self.ends.reset(function.blocks.len(), 0);
        self.has_branch.reset(function.blocks.len(), false);
        self.sources.clear();
        for &block in &function.layout {
            let Block { start, end, .. } = function.blocks[block];
            function.for_each_successor(block, |target| {
                if function.blocks[target].start <= start {
                    self.ends[target] = end;
                    self.has_branch[target] |= function.terminator(block).op != crate::ir::Op::Jump;
                    self.sources.push(block);
                }
            });
        }
    }
}
