//! Decides where each block goes in the nest of `block`s, `loop`s and `if`s.
//!
//! As in Ramsey's "Beyond Relooper" (2022), a block with one way in stands in place of the jump to it, and any other
//! follows the end of a `block` around its immediate dominator. One thing differs: a block that leaves a loop
//! follows the whole `loop`. Otherwise consecutive loops would nest, and engines scan a loop's body on entering it.

use crate::ir::{Block, BlockId, Cfg, Dominators, Function, Op, Table};

/// Ends a list of followers. The entry follows nothing.
pub const NONE: BlockId = Function::ENTRY;

#[derive(Clone, Copy)]
pub struct Placement {
    pub is_loop_header: bool,
    /// Whether it follows an `end`, and so is reached by `br`.
    pub is_follower: bool,
    /// The last of the blocks that follow this one's code, inside its `loop` if it has one.
    pub last_follower: BlockId,
    /// The last of the blocks that follow its `loop`.
    pub last_exit: BlockId,
    /// The block before this one in its list.
    pub previous: BlockId,
    /// The header of the outermost loop that holds its immediate dominator but not itself.
    left_loop: BlockId,
    /// Its parent in a union-find forest, whose roots are the headers of the outermost loops found so far.
    enclosing: BlockId,
    is_in_loop: bool,
}

pub struct Irreducible;

#[derive(Default)]
pub struct Nesting {
    pub cfg: Cfg,
    pub placements: Table<Block, Placement>,
    dominators: Dominators,
    headers: Vec<BlockId>,
    members: Vec<BlockId>,
}

impl Nesting {
    pub fn compute(&mut self, function: &Function) -> Result<(), Irreducible> {
        self.cfg.compute(function);
        let unplaced = Placement {
            is_loop_header: false,
            is_follower: false,
            last_follower: NONE,
            last_exit: NONE,
            previous: NONE,
            left_loop: NONE,
            enclosing: NONE,
            is_in_loop: false,
        };
        self.placements.reset(function.blocks.len(), unplaced);
        // In a tree of branches, such as a decision tree, every block stands in place of its edge.
        let is_plain =
            |&block: &BlockId| self.cfg.predecessors(block).len() <= 1 && function.terminator(block).op != Op::Switch;
        if self.cfg.order.iter().all(is_plain) {
            return Ok(());
        }
        self.dominators.compute(&self.cfg);
        self.classify(function)?;
        while let Some(header) = self.headers.pop() {
            self.collapse_loop(header);
        }
        for rank in 1..self.cfg.order.len() {
            let block = self.cfg.order[rank];
            if !self.placements[block].is_in_loop {
                self.find_left_loop(block);
            }
            self.add_to_followers(block);
        }
        Ok(())
    }

    fn classify(&mut self, function: &Function) -> Result<(), Irreducible> {
        self.headers.clear();
        for (rank, &block) in (0..).zip(&self.cfg.order).skip(1) {
            let predecessors = self.cfg.predecessors(block);
            let (forward, backward) = predecessors.split_at(predecessors.partition_point(|&p| self.cfg.rank[p] < rank));
            if !backward.iter().all(|&latch| self.dominators.dominates(block, latch)) {
                return Err(Irreducible);
            }
            let placement = &mut self.placements[block];
            placement.is_follower = forward.len() > 1 || function.terminator(forward[0]).op == Op::Switch;
            if !backward.is_empty() {
                placement.is_loop_header = true;
                self.headers.push(block);
            }
        }
        Ok(())
    }

    /// Finds the loop's members, its inner loops being collapsed to their headers already, and collapses it too.
    fn collapse_loop(&mut self, header: BlockId) {
        self.members.clear();
        self.members.push(header);
        let mut visited = 0;
        while let Some(&member) = self.members.get(visited) {
            visited += 1;
            for &predecessor in self.cfg.predecessors(member) {
                if self.cfg.rank[predecessor] > self.cfg.rank[header] {
                    let found = outermost(&mut self.placements, predecessor);
                    if !std::mem::replace(&mut self.placements[found].is_in_loop, true) {
                        self.members.push(found);
                    }
                }
            }
        }
        for at in 1..self.members.len() {
            if self.dominators.parent(self.members[at]) != header {
                self.find_left_loop(self.members[at]);
            }
        }
        for &member in &self.members[1..] {
            self.placements[member].enclosing = header;
        }
    }

    /// Sets `left_loop`. The loops around `block` must not be collapsed yet, and the others within them must be.
    #[inline]
    fn find_left_loop(&mut self, block: BlockId) {
        let above = outermost(&mut self.placements, self.dominators.parent(block));
        if self.placements[above].is_loop_header {
            self.placements[block].left_loop = above;
            self.placements[block].is_follower = true;
        }
    }

    #[inline]
    fn add_to_followers(&mut self, block: BlockId) {
        let last = match self.placements[block] {
            Placement { is_follower: false, .. } => return,
            Placement { left_loop, .. } if left_loop == NONE => {
                &mut self.placements[self.dominators.parent(block)].last_follower
            }
            Placement { left_loop, .. } => &mut self.placements[left_loop].last_exit,
        };
        self.placements[block].previous = std::mem::replace(last, block);
    }
}

/// The header of the outermost collapsed loop around `block`, or else `block`. It compresses the path.
#[inline]
fn outermost(placements: &mut Table<Block, Placement>, mut block: BlockId) -> BlockId {
    let mut top = block;
    while placements[top].enclosing != NONE {
        top = placements[top].enclosing;
    }
    while block != top {
        block = std::mem::replace(&mut placements[block].enclosing, top);
    }
    top
}
