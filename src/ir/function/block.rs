//! Blocks, and the entries of the pools that refer to them.

use la_arena::Idx;

use crate::ir::{Value, id};

pub type BlockId = Idx<Block>;

/// Why a block exists. It names the block in IR text: the kind, then the block's id less one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Entry,
    IfThen,
    IfElse,
    IfEnd,
    LoopTest,
    LoopBody,
    LoopStep,
    LoopEnd,
    Case,
    SwitchEnd,
    /// It is bound to end in a trap, so its speed does not matter.
    Doomed,
    Other,
}

/// The instructions `start..end`, of which the last, and only the last, is a terminator.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub start: u32,
    pub end: u32,
    pub kind: BlockKind,
}

impl Block {
    #[inline]
    pub fn values(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (self.start..self.end).map(id)
    }

    #[inline]
    pub fn terminator(self) -> Value {
        id(self.end - 1)
    }
}

/// What a phi gives when its block is entered from `from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PhiInput {
    pub from: BlockId,
    pub value: Value,
}

/// Where a switch goes for the constant `bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub bits: u64,
    pub target: BlockId,
}
