//! The half of a commit that deals with blocks: it drops the unreachable ones, places and merges others, and numbers
//! them in order. No instruction moves.

use std::ops::Range;

use la_arena::Arena;

use super::{Block, BlockId, Cfg, Function, Inst, Op, Table, id};

/// What becomes of an old block.
#[derive(Clone, Copy)]
struct Fate {
    is_reached: bool,
    /// Whether it joins the block before it.
    is_merged: bool,
    /// Whether its terminator stays, and so ends the block `number`.
    keeps_edges: bool,
    number: BlockId,
}

#[derive(Default)]
pub struct Reorderer {
    /// The instructions of the blocks that stay, in their new order.
    pub runs: Vec<Range<u32>>,
    order: Vec<BlockId>,
    dropped: Vec<BlockId>,
    fates: Table<Block, Fate>,
    cfg: Cfg,
    /// What is filled, and then exchanged with the function's own.
    blocks: Arena<Block>,
}

impl Reorderer {
    /// Puts the reachable blocks in order, and says whether that follows the layout. It does unless a block is only
    /// entered from later ones, which no layout of structured code has.
    pub fn order(&mut self, function: &Function, placed: &[(u32, BlockId)], merged: &[BlockId]) -> bool {
        self.order.clear();
        let mut layout = &function.layout[..];
        for &(end, new) in placed {
            let count = layout.iter().take_while(|&&block| function.blocks[block].start < end).count();
            self.order.extend(&layout[..count]);
            self.order.push(new);
            layout = &layout[count..];
        }
        self.order.extend(layout);
        let unseen = Fate { is_reached: false, is_merged: false, keeps_edges: false, number: Function::ENTRY };
        self.fates.reset(function.blocks.len(), unseen);
        let follows_layout = self.keep_reachable(function);
        if follows_layout {
            merged.iter().for_each(|&block| self.fates[block].is_merged = true);
        } else {
            self.cfg.walk(function);
            self.order.clone_from(&self.cfg.order);
        }
        follows_layout
    }

    /// Keeps the blocks that forward edges reach, and says whether no other edge reaches more.
    fn keep_reachable(&mut self, function: &Function) -> bool {
        let Reorderer { order, dropped, fates, .. } = self;
        let (order_slice, mut count) = (&mut order[..], 0);
        dropped.clear();
        fates[Function::ENTRY].is_reached = true;
        for at in 0..order_slice.len() {
            let block = order_slice[at];
            if fates[block].is_reached {
                function.for_each_successor_or(Function::ENTRY, block, |next| fates[next].is_reached = true);
                order_slice[count] = block;
                count += 1;
            } else {
                dropped.push(block);
            }
        }
        order.truncate(count);
        dropped.iter().all(|&block| !fates[block].is_reached)
    }

    /// Makes no-ops of the unreachable blocks, once [`Reorderer::order`] has followed the layout.
    pub fn erase_dropped(&self, function: &mut Function) {
        for &block in &self.dropped {
            let Block { start, end, .. } = function.blocks[block];
            function.insts.as_mut_slice()[start as usize..end as usize].fill(Inst::NOP);
        }
    }

    /// Gives the function the blocks of [`Reorderer::order`]. Until its instructions follow `runs`, the start of a block
    /// that others have joined means nothing. Phis still name the old blocks.
    pub fn renumber(&mut self, function: &mut Function) {
        let Reorderer { runs, order, fates, blocks, .. } = self;
        blocks.clear();
        runs.clear();
        let (mut run, mut previous, mut number) = (0..0, Function::ENTRY, Function::ENTRY);
        for &block in order.iter() {
            let old = function.blocks[block];
            if old.start != run.end {
                runs.push(std::mem::replace(&mut run, old.start..old.start));
            }
            run.end = old.end;
            if fates[block].is_merged {
                function.insts[blocks[number].terminator()] = Inst::NOP;
                (blocks[number].end, fates[previous].keeps_edges) = (old.end, false);
            } else {
                number = blocks.alloc(Block { phi_bound: 0, ..old });
            }
            (fates[block].number, fates[block].keeps_edges, previous) = (number, true, block);
        }
        runs.push(run);
        blocks.values().for_each(|block| function.redirect(block.terminator(), |target| fates[target].number));
        std::mem::swap(&mut function.blocks, blocks);
        function.layout.clear();
        function.layout.extend((0..function.blocks.len() as u32).map(id::<Block>));
    }

    /// The new number of the old block `from`, if it still has an edge to the new block `to`.
    #[inline]
    pub fn source_of_edge(&self, blocks: &Arena<Block>, insts: &[Inst], from: BlockId, to: BlockId) -> Option<BlockId> {
        let Fate { keeps_edges, number, .. } = self.fates[from];
        let exit = &insts[blocks[number].end as usize - 1];
        let goes_there = (exit.target() == to) | ((exit.op == Op::Branch) & (exit.other_target() == to));
        // A pass that takes an edge out of a switch also takes its inputs away.
        let has_edge = (goes_there & exit.op.is_among(&[Op::Jump, Op::Branch])) | (exit.op == Op::Switch);
        (keeps_edges & has_edge).then_some(number)
    }
}
