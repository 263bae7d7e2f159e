//! The loops around each block, as the blocks are met in order.

use crate::ir::{BlockId, BlockKind, index};

#[derive(Clone, Copy)]
struct OpenLoop {
    header: BlockId,
    /// The block after its last.
    end: u32,
}

#[derive(Default)]
pub struct LoopNest {
    /// The loops around the current block, outermost first.
    open: Vec<OpenLoop>,
    /// The headers of the loops that are worth aligning, in order.
    pub innermost_loops: Vec<BlockId>,
}

impl LoopNest {
    pub fn clear(&mut self) {
        self.open.clear();
        self.innermost_loops.clear();
    }

    /// Whether a loop begins or ends just before `block`. `loop_end` is as for [`LoopNest::enter`].
    #[inline]
    pub fn changes_at(&self, block: BlockId, loop_end: u32) -> bool {
        loop_end != 0 || self.open.last().is_some_and(|open| open.end as usize <= index(block))
    }

    /// Moves on to `block`, where the loops change. `loop_end` is zero unless it is the header of a loop.
    #[inline]
    pub fn enter(&mut self, block: BlockId, kind: BlockKind, loop_end: u32) {
        while self.open.pop_if(|open| open.end as usize <= index(block)).is_some() {}
        if loop_end != 0 {
            self.innermost_loops.pop_if(|last| self.open.last().is_some_and(|outer| outer.header == *last));
            self.innermost_loops.extend((kind != BlockKind::Doomed).then_some(block));
            self.open.push(OpenLoop { header: block, end: loop_end });
        }
    }

    /// The last block of the outermost open loop that starts after the block `definition`. A value defined there and
    /// used here is live throughout that loop.
    #[inline]
    pub fn last_block_of_loop_after(&self, definition: u32) -> Option<u32> {
        let outermost = self.open.partition_point(|open| index(open.header) <= definition as usize);
        self.open.get(outermost).map(|open| open.end - 1)
    }
}
