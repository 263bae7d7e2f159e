//! Code that never runs, such as the operand of `sizeof` or an arm of `if (0)`. It is lowered like any, and then taken back.

use super::Parser;
use crate::front::c::scopes::Refusal;
use crate::ir::{BlockId, BlockKind, Inst, RewindMark, Value};

#[derive(Clone, Copy)]
pub struct Dead {
    code: RewindMark,
    /// The jump into it, if control can get there.
    entry: Option<Value>,
    refusal: Option<Refusal>,
    /// How many labels of any kind there had been.
    labels: u32,
    lessons: usize,
}

impl Parser<'_> {
    pub(super) fn begin_dead(&mut self) {
        let (code, first) = (self.builder.rewind_mark(), self.builder.new_block(BlockKind::Other));
        let entry = self.builder.has_block().then(|| self.builder.terminate(Inst::jump(first)));
        self.builder.start(first);
        self.function.has_dead_code = true;
        let (labels, lessons) = (self.function.label_count, self.stacks.lessons.new.len());
        self.stacks.dead.push(Dead { code, entry, refusal: self.refusal, labels, lessons });
    }

    /// Removes that code. If a label leads into it, it stays, and this gives the block to which control goes round it.
    pub(super) fn take_back(&mut self) -> Option<BlockId> {
        let dead = self.stacks.dead.pop().expect("dead code has been begun");
        if dead.labels == self.function.label_count && self.pp.problems.is_empty() && !self.pp.is_stopped {
            self.builder.rewind(dead.code);
            self.refusal = dead.refusal;
            self.stacks.lessons.new.truncate(dead.lessons);
            return None;
        }
        let round = self.builder.new_block(BlockKind::Other);
        dead.entry.into_iter().for_each(|jump| self.builder.redirect(jump, round));
        self.builder.expect_unreachable_blocks();
        Some(round)
    }

    /// As [`Parser::take_back`], where code that stays leads to what follows.
    pub(super) fn end_dead(&mut self) {
        if let Some(round) = self.take_back() {
            self.builder.fall_into(round);
        }
    }

    /// Lets that code run after all.
    pub(super) fn revive(&mut self) {
        self.stacks.dead.pop();
    }
}
