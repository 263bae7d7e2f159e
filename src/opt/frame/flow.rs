//! What packing needs to know of the edges: where each block is first entered from, and what the loops span.

use crate::ir::{Block, BlockId, Function, Table};

const UNREACHED: u32 = u32::MAX;

/// The instructions from the target of a backward edge to its source, both included.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LoopSpan {
    first: u32,
    last: u32,
}

#[derive(Default)]
pub struct Flow {
    /// The earliest terminator that leads to each block.
    entered_from: Table<Block, u32>,
    /// In order.
    loops: Vec<LoopSpan>,
    /// For [`LoopsAfter`].
    merged: Vec<LoopSpan>,
}

impl Flow {
    /// Says whether forward edges alone lead to every reachable block, as they do in all code made from Si. Only then
    /// is nothing live before its first mention.
    pub fn compute(&mut self, function: &Function) -> bool {
        self.entered_from.reset(function.blocks.len(), UNREACHED);
        self.entered_from[Function::ENTRY] = 0;
        self.loops.clear();
        let mut is_in_order = true;
        for &block in &function.layout {
            if self.entered_from[block] == UNREACHED {
                continue;
            }
            let last = function.blocks[block].end - 1;
            function.for_each_successor(block, |target| {
                let (first, entered_from) = (function.blocks[target].start, &mut self.entered_from[target]);
                if first <= last {
                    is_in_order &= *entered_from != UNREACHED;
                    self.loops.push(LoopSpan { first, last });
                }
                *entered_from = last.min(*entered_from);
            });
        }
        self.loops.sort_unstable();
        is_in_order
    }

    /// Whether an edge from before the instruction `at` leads to `block`.
    pub fn is_entered_before(&self, block: BlockId, at: u32) -> bool {
        self.entered_from[block] < at
    }

    pub fn loops_after(&mut self) -> LoopsAfter<'_> {
        self.merged.clear();
        LoopsAfter { earlier: self.loops.len(), flow: self }
    }
}

/// The loops that start after a point, which moves from the end of the function to its start.
pub struct LoopsAfter<'a> {
    /// Its `merged` holds them, latest first, with any that overlap made one.
    pub flow: &'a mut Flow,
    /// How many of its `loops` are not yet among them.
    earlier: usize,
}

impl LoopsAfter<'_> {
    /// How long something must last that is set at `first` and mentioned up to `last`: to the end of any loop between
    /// that may come round to it again. `first` is no later than in the call before.
    #[inline]
    pub fn extend(&mut self, first: u32, last: u32) -> u32 {
        let Flow { loops, merged, .. } = self.flow;
        while let Some(&(mut span)) = loops[..self.earlier].last().filter(|span| span.first > first) {
            while let Some(inner) = merged.pop_if(|inner| inner.first <= span.last) {
                span.last = span.last.max(inner.last);
            }
            merged.push(span);
            self.earlier -= 1;
        }
        // Most lives are short, and end before the next loop.
        if merged.last().is_none_or(|next| next.first > last) {
            return last;
        }
        last.max(merged[merged.partition_point(|span| span.first > last)].last)
    }
}
