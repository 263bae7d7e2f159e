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
    /// Its phis are among this many of its first instructions, unless this is [`Block::ANY_PHIS`]. It keeps a search
    /// for them, which each edge repeats, from crossing a long run of `Nop`s.
    pub(in crate::ir) phi_bound: u16,
}

impl Block {
    const ANY_PHIS: u16 = u16::MAX;

    #[inline(always)]
    pub const fn new(start: u32, end: u32, kind: BlockKind) -> Block {
        Block { start, end, kind, phi_bound: Block::ANY_PHIS }
    }

    #[inline]
    pub fn values(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (self.start..self.end).map(id)
    }

    /// The first of its values, as far as any may be a phi.
    #[inline]
    pub fn opening(self) -> impl Iterator<Item = Value> {
        let end = if self.phi_bound == Block::ANY_PHIS { self.end } else { self.start + u32::from(self.phi_bound) };
        (self.start..end).map(id)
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
