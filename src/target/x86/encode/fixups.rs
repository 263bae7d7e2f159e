//! The bytes that depend on where labels fall. Each takes the most room that it could until its function is finished,
//! when one pass picks every size and another closes up the code where it lies.

use std::hint::select_unpredictable;

use super::condition::Condition;
use super::encoder::WINDOW;
use super::fields::{ESCAPE, fits_i8};
use super::forms::{JCC, JCC_SHORT, JMP, JMP_SHORT, PADDING};
use crate::ir::{BlockId, index};

/// The processor fetches code in aligned pieces of this size.
pub const LOOP_ALIGNMENT: u32 = 32;
/// The processor predicts a `switch` in a loop far worse if the way from the loop's top to it crosses a cache line.
pub const DISPATCH_ALIGNMENT: u32 = 64;
pub const JUMP_BYTES: u8 = 5;
pub const JUMP_IF_BYTES: u8 = 6;
/// Two `nop`s. Only a loop that then fits in one piece gets more padding.
const MOST_PADDING: u32 = 2 * PADDING.len() as u32;
const SHORT_JUMP_BYTES: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(pub(super) u32);

impl Label {
    /// A function's first labels are those of its blocks.
    #[inline(always)]
    pub fn of(block: BlockId) -> Label {
        Label(index(block) as u32)
    }
}

/// A point in the code: at this offset in the encoder, and after this many fixups.
#[derive(Clone, Copy, Default)]
pub struct Point {
    pub offset: u32,
    pub fixups: u32,
}

impl Point {
    /// Its offset in the function, once the fixups before it have their sizes.
    #[inline(always)]
    pub fn final_offset(self, fixups: &[Fixup]) -> u32 {
        self.offset.wrapping_sub(fixups[self.fixups as usize].shift)
    }
}

#[derive(Clone, Copy)]
pub enum FixupKind {
    Jump(Condition),
    /// The distance that ends a `rip`-relative instruction.
    Distance,
    /// Its room is one byte less than the alignment.
    Alignment,
}

#[derive(Clone, Copy)]
pub struct Fixup {
    pub offset: u32,
    pub target: Label,
    pub kind: FixupKind,
    /// At first, the room that was left for it.
    pub size: u8,
    pub room: u8,
    /// What to take from an offset between the fixup before and this one, to have its final offset in the function. It
    /// is zero until the size is chosen.
    pub shift: u32,
}

/// Chooses each size, for a function that was written a [`WINDOW`] after `function_start`. Fixups only shrink, so a jump
/// that is short with every later one at its largest stays in reach.
#[inline]
pub fn relax(fixups: &mut [Fixup], labels: &[Point], function_start: usize) {
    let mut shift = (function_start + WINDOW) as u32;
    for at in 0..fixups.len() {
        fixups[at].shift = shift;
        let Fixup { offset, target, kind, room, .. } = fixups[at];
        let (target, start) = (labels[target.0 as usize], offset.wrapping_sub(shift));
        // A jump backward is measured in final offsets, and one forward in the encoder's.
        let is_backward = target.fixups as usize <= at;
        let end =
            select_unpredictable(is_backward, start + u32::from(SHORT_JUMP_BYTES), offset.wrapping_add(room.into()));
        let is_near = fits_i8(target.final_offset(fixups).wrapping_sub(end));
        fixups[at].size = match kind {
            FixupKind::Jump(_) => select_unpredictable(is_near, SHORT_JUMP_BYTES, room),
            FixupKind::Distance => room,
            FixupKind::Alignment => padding(&fixups[at..], labels, start),
        };
        shift = shift.wrapping_add((room - fixups[at].size).into());
    }
}

/// The padding for the loop at `start`, whose fixups follow the first of `fixups`: none, unless it is one `nop`, spares
/// the loop a piece or aligns a dispatch. It looks only as far as the next loop, and guesses which jumps will be short.
#[inline(never)]
fn padding(fixups: &[Fixup], labels: &[Point], start: u32) -> u8 {
    if u32::from(fixups[0].room) == DISPATCH_ALIGNMENT - 1 {
        return (start.next_multiple_of(DISPATCH_ALIGNMENT) - start) as u8;
    }
    let (header, first) = (fixups[0].target, fixups[0].offset.wrapping_add(fixups[0].room.into()));
    let later = &fixups[1..];
    let later = &later[..later.iter().position(|it| matches!(it.kind, FixupKind::Alignment)).unwrap_or(later.len())];
    let is_jump = |fixup: &&Fixup| matches!(fixup.kind, FixupKind::Jump(_));
    let Some(last) = later.iter().rposition(|fixup| is_jump(&fixup) && fixup.target == header) else { return 0 };
    let most = later[last].offset.wrapping_add(later[last].room.into()).wrapping_sub(first);
    let is_short = |jump: &&Fixup| fits_i8(labels[jump.target.0 as usize].offset.wrapping_sub(jump.offset));
    let saved: u32 = later[..=last]
        .iter()
        .filter(is_jump)
        .filter(is_short)
        .map(|jump| u32::from(jump.room - SHORT_JUMP_BYTES))
        .sum();
    let (len, bytes) = (most - saved, start.next_multiple_of(LOOP_ALIGNMENT) - start);
    let spares_piece = bytes <= (len - 1) % LOOP_ALIGNMENT;
    let is_worth_it = spares_piece && (bytes <= MOST_PADDING || len <= LOOP_ALIGNMENT);
    if is_worth_it || bytes <= PADDING.len() as u32 { bytes as u8 } else { 0 }
}

/// Moves the code between the fixups to its final place, from `function_start` on, and fills them in.
#[inline]
pub fn compact(fixups: &[Fixup], labels: &[Point], bytes: &mut [u8], function_start: usize) {
    let (bytes, mut from, mut to) = (&mut bytes[function_start..], WINDOW, 0);
    for fixup in fixups {
        // Most runs are short, and a copy of a fixed size is no call.
        let len = fixup.offset.wrapping_sub(function_start as u32) as usize - from;
        if len <= WINDOW {
            bytes.copy_within(from..from + WINDOW, to);
        } else {
            bytes.copy_within(from..from + len, to);
        }
        let (start, end) = (to + len, to + len + usize::from(fixup.size));
        (from, to) = (from + len + usize::from(fixup.room), end);
        let distance = labels[fixup.target.0 as usize].final_offset(fixups).wrapping_sub(end as u32);
        let word = match fixup.kind {
            FixupKind::Jump(condition) => jump_bytes(condition, fixup.size, distance),
            FixupKind::Distance => distance.into(),
            FixupKind::Alignment => {
                bytes[start..end].chunks_mut(PADDING.len()).for_each(|nop| nop.copy_from_slice(PADDING[nop.len() - 1]));
                continue;
            }
        };
        bytes[start..start + size_of::<u64>()].copy_from_slice(&word.to_le_bytes());
    }
}

/// A jump that takes `size` bytes.
#[inline(always)]
fn jump_bytes(condition: Condition, size: u8, distance: u32) -> u64 {
    let (code, distance) = (condition.code(), u64::from(distance));
    let conditional = (JCC_SHORT.opcode + code, u64::from(ESCAPE) | u64::from(JCC.opcode + code) << 8 | distance << 16);
    let always = (JMP_SHORT.opcode, u64::from(JMP.opcode) | distance << 8);
    let (short, near) = select_unpredictable(condition == Condition::ALWAYS, always, conditional);
    select_unpredictable(size == SHORT_JUMP_BYTES, u64::from(short) | distance << 8, near)
}
