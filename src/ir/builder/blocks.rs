//! Blocks, their terminators, and branches whose targets are filled in later.

use std::ops::Range;

use super::Builder;
use crate::ir::{Block, BlockId, BlockKind, Case, Inst, Value, id, index};

/// Branch targets that are still to be filled in. Each holds the number of the next, so a list owns no memory.
#[derive(Clone, Copy)]
pub struct Exits {
    first: u32,
    last: u32,
}

impl Exits {
    const END: u32 = u32::MAX;

    /// An exit's number is twice its branch's, plus one if it is taken when the condition is false.
    fn single(branch: Value, when: bool) -> Exits {
        let exit = index(branch) as u32 * 2 + u32::from(!when);
        Exits { first: exit, last: exit }
    }
}

/// Where control goes after a condition.
#[derive(Clone, Copy)]
pub struct Outcomes {
    pub if_true: Exits,
    pub if_false: Exits,
}

impl Outcomes {
    /// Those of the opposite condition.
    #[inline(always)]
    pub fn swapped(self) -> Outcomes {
        Outcomes { if_true: self.if_false, if_false: self.if_true }
    }
}

impl Builder {
    /// Whether instructions have a block to go in. After a terminator they have none.
    #[inline(always)]
    pub fn has_block(&self) -> bool {
        self.current.is_some()
    }

    #[inline(always)]
    pub fn new_block(&mut self, kind: BlockKind) -> BlockId {
        self.function.blocks.alloc(Block::new(0, 0, kind))
    }

    /// Makes `block` the current one, and the next in the layout.
    #[inline(always)]
    pub fn start(&mut self, block: BlockId) {
        self.function.blocks[block].start = self.function.insts.len() as u32;
        self.function.layout.push(block);
        self.current = Some(block);
    }

    /// Starts a block that nothing leads to.
    pub fn start_unreachable(&mut self) {
        self.expect_unreachable_blocks();
        let block = self.new_block(BlockKind::Other);
        self.start(block);
    }

    /// Says that the entry may not reach every block.
    #[inline]
    pub fn expect_unreachable_blocks(&mut self) {
        self.function.form.note_changed_edges();
    }

    /// Ends the current block, if there is one, after the newest instruction, and returns it.
    #[inline(always)]
    pub fn end_block(&mut self) -> Option<BlockId> {
        let block = self.current.take()?;
        self.function.blocks[block].end = self.function.insts.len() as u32;
        Some(block)
    }

    /// Ends the current block. Without one, which only follows an error in the source, the IR is never used.
    #[inline(always)]
    pub fn terminate(&mut self, terminator: Inst) -> Value {
        let value = self.add(terminator);
        self.end_block();
        value
    }

    /// Jumps to `target` if control can be here, and says whether it can.
    #[inline(always)]
    pub fn jump(&mut self, target: BlockId) -> bool {
        self.has_block().then(|| self.terminate(Inst::jump(target))).is_some()
    }

    /// Gives a jump another target.
    pub fn redirect(&mut self, jump: Value, target: BlockId) {
        self.function.insts[jump] = Inst::jump(target);
    }

    /// Lets control fall into `block`, and starts it.
    pub fn fall_into(&mut self, block: BlockId) {
        self.jump(block);
        self.start(block);
    }

    #[inline(always)]
    pub fn branch(&mut self, condition: Value) -> Outcomes {
        let branch = self.terminate(Inst::branch(condition, id(Exits::END), id(Exits::END)));
        Outcomes { if_true: Exits::single(branch, true), if_false: Exits::single(branch, false) }
    }

    /// Puts `content` where the target of `exit` belongs, and returns what was there.
    #[inline(always)]
    fn fill_exit(&mut self, exit: u32, content: u32) -> u32 {
        std::mem::replace(&mut self.function.insts[id(exit / 2)].targets_mut()[exit as usize % 2], content)
    }

    pub fn join(&mut self, one: Exits, other: Exits) -> Exits {
        self.fill_exit(one.last, other.first);
        Exits { first: one.first, last: other.last }
    }

    /// Points every exit at `target`.
    #[inline(always)]
    pub fn patch(&mut self, exits: Exits, target: BlockId) {
        let mut exit = exits.first;
        while exit != Exits::END {
            exit = self.fill_exit(exit, index(target) as u32);
        }
    }

    /// Starts a new block where `exits` lead.
    #[inline(always)]
    pub fn start_at(&mut self, exits: Exits, kind: BlockKind) {
        let block = self.new_block(kind);
        self.patch(exits, block);
        self.start(block);
    }

    /// Adds the cases of a switch, which are in ascending order, and returns their run.
    pub fn cases(&mut self, cases: impl Iterator<Item = Case>, default: BlockId) -> Range<usize> {
        let first = self.function.cases.len();
        self.function.cases.extend(cases);
        self.function.cases.push(Case { bits: 0, target: default });
        first..self.function.cases.len()
    }

    /// Gives a switch that was added before its cases were known its run of them.
    pub fn set_cases(&mut self, switch: Value, cases: Range<usize>) {
        self.function.insts[switch] = self.function.insts[switch].with_run(cases);
    }
}
