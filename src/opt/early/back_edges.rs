//! A cheap view of loops that needs no normal form: the backward edges of a layout.

use crate::ir::{Block, BlockId, Editor, Function, Op, Table};

#[derive(Default)]
pub struct BackEdges {
    /// For each target, where the last block with such an edge ends; zero if there is none.
    pub ends: Table<Block, u32>,
    /// For each target, whether any of them comes from a branch or a switch.
    pub has_branch: Table<Block, bool>,
    /// The blocks that they leave.
    pub sources: Vec<BlockId>,
    /// For each block but the entry, how many edges lead to it, forward ones included.
    pub entry_counts: Table<Block, u32>,
    /// The editor's generation when they were found.
    generation: u64,
}

impl BackEdges {
    #[inline]
    pub fn is_header(&self, block: BlockId) -> bool {
        self.ends[block] != 0
    }

    /// As [`BackEdges::find`] if there is any such edge, and says whether there is.
    pub fn find_any(&mut self, function: &Function, editor: &Editor) -> bool {
        // Only a commit can bring the first.
        if !self.sources.is_empty() || self.generation != editor.generation() {
            self.find(function, editor);
        }
        !self.sources.is_empty()
    }

    pub fn find(&mut self, function: &Function, editor: &Editor) {
        self.generation = editor.generation();
        self.ends.reset(function.blocks.len(), 0);
        self.has_branch.reset(function.blocks.len(), false);
        self.entry_counts.reset(function.blocks.len(), 0);
        self.sources.clear();
        for &block in &function.layout {
            // Nothing jumps to the entry.
            function.for_each_successor_or(Function::ENTRY, block, |target| {
                self.entry_counts[target] += 1;
                if (function.blocks[target].start <= function.blocks[block].start) & (target != Function::ENTRY) {
                    self.add(function, block, target);
                }
            });
        }
    }

    #[cold]
    fn add(&mut self, function: &Function, source: BlockId, target: BlockId) {
        self.ends[target] = function.blocks[source].end;
        self.has_branch[target] |= function.terminator(source).op != Op::Jump;
        self.sources.push(source);
    }
}
