//! The loops of a function in normal form.
//!
//! A loop is the run of blocks that the backward edges to one block span, stretched so that loops nest. It holds
//! every path from its header back to that header, and may also hold blocks that only leave.

use crate::ir::{Block, BlockId, Cfg, Function, Op, Table, id, index};

/// How much more often code inside `depth` loops is taken to run than code outside them: 8 times for each.
#[inline]
pub const fn loop_weight(depth: usize) -> u32 {
    1 << (3 * depth)
}

#[derive(Clone, Copy, PartialEq)]
pub struct Loop {
    pub header: BlockId,
    /// The block after its last.
    pub end: BlockId,
    /// The one block that enters the header from before it, if that does nothing but jump there at its end.
    pub preheader: Option<BlockId>,
    /// The block with the only edge back, if there is just one.
    pub latch: Option<BlockId>,
    /// Its place in [`Loops::all`], as `parent` is; [`Loops::NONE`] for none.
    pub number: u32,
    pub parent: u32,
    /// An outermost loop has depth 1.
    pub depth: u32,
    pub is_innermost: bool,
}

impl Loop {
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (index(self.header) as u32..index(self.end) as u32).map(id)
    }

    /// The indices of its instructions.
    pub fn insts(&self, function: &Function) -> std::ops::Range<usize> {
        function.blocks[self.header].start as usize..function.blocks[id(index(self.end) as u32 - 1)].end as usize
    }
}

#[derive(Default)]
pub struct Loops {
    /// In the order of their headers.
    pub all: Vec<Loop>,
    innermost: Table<Block, u32>,
    open: Vec<u32>,
}

impl Loops {
    pub const NONE: u32 = u32::MAX;

    pub fn compute(&mut self, function: &Function, cfg: &Cfg) {
        self.all.clear();
        self.open.clear();
        self.innermost.clear();
        if !cfg.has_back_edge {
            return;
        }
        for &header in function.layout.iter().rev() {
            let predecessors = cfg.predecessors(header);
            let Some(&last) = predecessors.last().filter(|&&last| last >= header) else { continue };
            let (entries, latches) = predecessors.split_at(predecessors.partition_point(|&from| from < header));
            let (mut end, mut is_innermost) = (id(index(last) as u32 + 1), true);
            while let Some(inner) = self.open.pop_if(|inner| self.all[*inner as usize].header < end) {
                (end, is_innermost) = (end.max(self.all[inner as usize].end), false);
            }
            let preheader =
                Some(entries[0]).filter(|&entry| entries.len() == 1 && function.terminator(entry).op == Op::Jump);
            let latch = (latches.len() == 1).then_some(last);
            self.open.push(self.all.len() as u32);
            self.all.push(Loop {
                header,
                end,
                preheader,
                latch,
                number: 0,
                parent: Loops::NONE,
                depth: 0,
                is_innermost,
            });
        }
        self.all.reverse();
        self.nest(function);
    }

    fn nest(&mut self, function: &Function) {
        self.open.clear();
        for number in 0..self.all.len() as u32 {
            self.close_before(self.all[number as usize].header);
            let new = &mut self.all[number as usize];
            (new.number, new.parent) = (number, self.open.last().copied().unwrap_or(Loops::NONE));
            self.open.push(number);
            new.depth = self.open.len() as u32;
        }
        self.close_before(id(function.blocks.len() as u32));
    }

    /// Gives each block before `block` its innermost loop, and closes the loops that end there or earlier.
    fn close_before(&mut self, block: BlockId) {
        while let Some(closed) = self.open.pop_if(|open| self.all[*open as usize].end <= block) {
            self.innermost.resize(index(self.all[closed as usize].end), closed);
        }
        self.innermost.resize(index(block), self.open.last().copied().unwrap_or(Loops::NONE));
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn around(&self, block: BlockId) -> Option<&Loop> {
        self.all.get(*self.innermost.get(index(block))? as usize)
    }

    #[inline]
    pub fn headed_by(&self, block: BlockId) -> Option<&Loop> {
        self.around(block).filter(|found| found.header == block)
    }

    /// Keeps `open` as the loops around `block`, outermost first, during a walk through the layout.
    #[inline]
    pub fn track(&self, open: &mut Vec<Loop>, block: BlockId) {
        open.truncate(self.around(block).map_or(0, |found| found.depth as usize - usize::from(found.header == block)));
        open.extend(self.headed_by(block));
    }
}
