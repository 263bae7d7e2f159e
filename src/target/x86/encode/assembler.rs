//! Labels and jumps. A jump takes the most room that it could until its function is finished, when one pass picks
//! every size and another closes up the code where it lies.

use std::hint::select_unpredictable;

use super::encoder::{Encoder, WINDOW};
use super::forms::{JCC, JCC_SHORT, JMP, JMP_SHORT, PADDING};
use crate::link::code::{Code, Extent, FrameChange, FrameEvent, Line, Relocation};

/// A hot loop starts on a multiple of this.
const LOOP_ALIGNMENT: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(pub u32);

/// A condition code, as it is encoded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Condition(pub u8);

impl Condition {
    pub const OVERFLOW: Condition = Condition(0);
    pub const BELOW: Condition = Condition(2);
    pub const ABOVE_EQUAL: Condition = Condition(3);
    pub const EQUAL: Condition = Condition(4);
    pub const NOT_EQUAL: Condition = Condition(5);
    pub const BELOW_EQUAL: Condition = Condition(6);
    pub const ABOVE: Condition = Condition(7);
    pub const SIGN: Condition = Condition(8);
    pub const PARITY: Condition = Condition(10);
    pub const LESS: Condition = Condition(12);
    pub const GREATER_EQUAL: Condition = Condition(13);
    pub const LESS_EQUAL: Condition = Condition(14);
    pub const GREATER: Condition = Condition(15);

    /// What an unconditional jump has.
    const ALWAYS: Condition = Condition(16);

    pub fn inverted(self) -> Condition {
        Condition(self.0 ^ 1)
    }

    /// What holds when the operands of the comparison are exchanged.
    pub fn swapped(self) -> Condition {
        Condition([0, 1, 7, 6, 4, 5, 3, 2, 8, 9, 10, 11, 15, 14, 13, 12][self.0 as usize])
    }
}

/// A point in the code: at this offset in the encoder, and after this many gaps.
#[derive(Clone, Copy, Default)]
struct Mark {
    offset: u32,
    gaps: u32,
}

#[derive(Clone, Copy)]
enum Filling {
    Jump(Condition),
    /// The distance that ends a `rip`-relative instruction.
    Distance,
    Alignment,
}

/// Bytes that depend on where labels fall.
#[derive(Clone, Copy)]
struct Gap {
    offset: u32,
    target: Label,
    filling: Filling,
    /// At first, the room that was left for it.
    size: u8,
    room: u8,
    /// What to take from an offset between the gap before and this one, to have its final offset in the function. It is
    /// zero until the size is chosen.
    shift: u32,
}

/// A jump that takes `size` bytes.
#[inline(always)]
fn jump_bytes(Condition(code): Condition, size: u8, distance: u32) -> u64 {
    let conditional = (JCC_SHORT.opcode + code, 0x0F | u64::from(JCC.opcode + code) << 8 | u64::from(distance) << 16);
    let always = (JMP_SHORT.opcode, u64::from(JMP.opcode) | u64::from(distance) << 8);
    let (short, near) = select_unpredictable(code == Condition::ALWAYS.0, always, conditional);
    select_unpredictable(size == 2, u64::from(short) | u64::from(distance) << 8, near)
}

#[derive(Default)]
pub struct Assembler {
    pub encoder: Encoder,
    labels: Vec<Mark>,
    gaps: Vec<Gap>,
    /// Where the function is to start in the encoder.
    start: usize,
    /// The label of each jump table, and how many of `entries` it has.
    tables: Vec<(Label, u32)>,
    entries: Vec<Label>,
    frame_events: Vec<(Mark, FrameChange)>,
    lines: Vec<(Mark, u32)>,
    alignment: u32,
}

impl Assembler {
    /// Starts a function that has the labels below `label_count`, and borrows the bytes of `code` to write it in.
    pub fn begin(&mut self, code: &mut Code, label_count: usize, alignment: u32) {
        std::mem::swap(&mut self.encoder.bytes, &mut code.bytes);
        self.start = code.size();
        // With this lead, closing up never overwrites what it has yet to move.
        self.encoder.len = self.start + WINDOW;
        self.encoder.relocations.clear();
        self.labels.clear();
        self.labels.resize(label_count, Mark::default());
        self.gaps.clear();
        self.tables.clear();
        self.entries.clear();
        self.frame_events.clear();
        self.lines.clear();
        self.alignment = alignment;
    }

    /// Gives the bytes back to `code`, without the function.
    pub fn abandon(&mut self, code: &mut Code) {
        std::mem::swap(&mut self.encoder.bytes, &mut code.bytes);
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(Mark::default());
        Label(self.labels.len() as u32 - 1)
    }

    #[inline(always)]
    fn here(&self) -> Mark {
        Mark { offset: self.encoder.len as u32, gaps: self.gaps.len() as u32 }
    }

    #[inline(always)]
    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.here();
    }

    /// Leaves room for the most that `filling` can take.
    #[inline(always)]
    fn gap(&mut self, target: Label, filling: Filling, size: u8) {
        self.gaps.push(Gap { offset: self.encoder.len as u32, target, filling, size, room: size, shift: 0 });
        self.encoder.len += usize::from(size);
    }

    #[inline(always)]
    pub fn jump(&mut self, target: Label) {
        self.gap(target, Filling::Jump(Condition::ALWAYS), 5);
    }

    #[inline(always)]
    pub fn jump_if(&mut self, condition: Condition, target: Label) {
        self.gap(target, Filling::Jump(condition), 6);
    }

    pub fn align_loop(&mut self) {
        self.alignment = LOOP_ALIGNMENT;
        self.gap(Label(0), Filling::Alignment, LOOP_ALIGNMENT as u8 - 1);
    }

    /// Adds a jump table, and ends the instruction being encoded with the distance to it.
    pub fn table(&mut self, targets: impl Iterator<Item = Label>) {
        let (label, before) = (self.new_label(), self.entries.len());
        self.entries.extend(targets);
        self.tables.push((label, (self.entries.len() - before) as u32));
        self.gap(label, Filling::Distance, 4);
    }

    pub fn note_frame(&mut self, change: FrameChange) {
        self.frame_events.push((self.here(), change));
    }

    pub fn note_line(&mut self, position: u32) {
        if self.lines.last().is_none_or(|&(_, last)| last != position) {
            self.lines.push((self.here(), position));
        }
    }

    /// The most that the function can take.
    pub fn size_bound(&self) -> usize {
        self.encoder.len - self.start + self.entries.len() * 4
    }

    #[inline(always)]
    fn offset_of(&self, mark: Mark) -> u32 {
        mark.offset.wrapping_sub(self.gaps[mark.gaps as usize].shift)
    }

    #[inline(always)]
    fn offset_of_label(&self, label: Label) -> u32 {
        self.offset_of(self.labels[label.0 as usize])
    }

    /// Appends the function to `code`. With `list_labels`, that also gets the offsets that are jumped to.
    pub fn finish(&mut self, code: &mut Code, list_labels: bool) {
        let mut end = self.here();
        // A last gap, of no size, holds the shift of what follows the others.
        self.gap(Label(0), Filling::Distance, 0);
        self.choose_sizes();
        let tables_offset = self.offset_of(end);
        for &(label, count) in &self.tables {
            self.labels[label.0 as usize] = end;
            end.offset = end.offset.wrapping_add(4 * count);
        }
        self.close_up();
        self.encoder.len = self.start + tables_offset as usize;
        self.write_tables();
        std::mem::swap(&mut self.encoder.bytes, &mut code.bytes);

        let run = |before: usize, after: usize| before as u32..after as u32;
        let before = [code.relocations.len(), code.labels.len(), code.frame_events.len(), code.lines.len()];
        let (mut gaps, start) = (0, self.start as u32);
        code.relocations.extend(self.encoder.relocations.iter().map(|&Relocation { offset, symbol }| {
            let is_before = |gap: &&Gap| gap.offset.wrapping_sub(start) < offset.wrapping_sub(start);
            gaps += self.gaps[gaps..].iter().take_while(is_before).count();
            Relocation { offset: offset.wrapping_sub(self.gaps[gaps].shift), symbol }
        }));
        if list_labels {
            self.list_labels(&mut code.labels);
        }
        let events =
            self.frame_events.iter().map(|&(mark, change)| FrameEvent { offset: self.offset_of(mark), change });
        code.frame_events.extend(events.filter(|event| event.offset < tables_offset));
        code.lines.extend(self.lines.iter().map(|&(mark, position)| Line { offset: self.offset_of(mark), position }));
        code.extents.push(Extent {
            bytes: self.start..self.encoder.len,
            tables_offset,
            alignment: self.alignment,
            relocations: run(before[0], code.relocations.len()),
            labels: run(before[1], code.labels.len()),
            frame_events: run(before[2], code.frame_events.len()),
            lines: run(before[3], code.lines.len()),
        });
    }

    /// Gaps only shrink, so a jump that is short with every later gap at its largest stays in reach.
    fn choose_sizes(&mut self) {
        let (gaps, labels, mut shift) = (&mut self.gaps[..], &self.labels[..], (self.start + WINDOW) as u32);
        for at in 0..gaps.len() {
            gaps[at].shift = shift;
            let Gap { offset, target, filling, room, .. } = gaps[at];
            let (target, start) = (labels[target.0 as usize], offset.wrapping_sub(shift));
            let target_offset = target.offset.wrapping_sub(gaps[target.gaps as usize].shift);
            let end = select_unpredictable(target.gaps as usize <= at, start + 2, offset.wrapping_add(room.into()));
            let is_near = i8::try_from(target_offset.wrapping_sub(end) as i32).is_ok();
            gaps[at].size = match filling {
                Filling::Jump(_) => select_unpredictable(is_near, 2, room),
                Filling::Distance => room,
                Filling::Alignment => (start.next_multiple_of(LOOP_ALIGNMENT) - start) as u8,
            };
            shift = shift.wrapping_add((room - gaps[at].size).into());
        }
    }

    /// Moves the code between the gaps to its final place, and fills them.
    fn close_up(&mut self) {
        self.encoder.window();
        let (gaps, labels, bytes) = (&self.gaps[..], &self.labels[..], &mut self.encoder.bytes[self.start..]);
        let (mut from, mut to) = (WINDOW, 0);
        for gap in gaps {
            // Most runs are short, and a copy of a fixed size is no call.
            let len = gap.offset.wrapping_sub(self.start as u32) as usize - from;
            if len <= WINDOW {
                bytes.copy_within(from..from + WINDOW, to);
            } else {
                bytes.copy_within(from..from + len, to);
            }
            let (start, end) = (to + len, to + len + usize::from(gap.size));
            (from, to) = (from + len + usize::from(gap.room), end);
            let target = labels[gap.target.0 as usize];
            let distance = target.offset.wrapping_sub(gaps[target.gaps as usize].shift).wrapping_sub(end as u32);
            let word = match gap.filling {
                Filling::Jump(condition) => jump_bytes(condition, gap.size, distance),
                Filling::Distance => distance.into(),
                Filling::Alignment => {
                    bytes[start..end]
                        .chunks_mut(PADDING.len())
                        .for_each(|nop| nop.copy_from_slice(PADDING[nop.len() - 1]));
                    continue;
                }
            };
            bytes[start..start + 8].copy_from_slice(&word.to_le_bytes());
        }
    }

    fn write_tables(&mut self) {
        let mut entries = self.entries.iter();
        for &(table, count) in &self.tables {
            for &target in entries.by_ref().take(count as usize) {
                let distance = self.offset_of_label(target).wrapping_sub(self.offset_of_label(table));
                self.encoder.put(distance.into(), 4);
            }
        }
    }

    fn list_labels(&self, offsets: &mut Vec<u32>) {
        let start = offsets.len();
        let jumps = self.gaps.iter().filter(|gap| gap.room > 0 && !matches!(gap.filling, Filling::Alignment));
        offsets.extend(
            jumps.map(|gap| gap.target).chain(self.entries.iter().copied()).map(|label| self.offset_of_label(label)),
        );
        offsets[start..].sort_unstable();
        let mut kept = start;
        for at in start..offsets.len() {
            if kept == start || offsets[kept - 1] != offsets[at] {
                offsets[kept] = offsets[at];
                kept += 1;
            }
        }
        offsets.truncate(kept);
    }
}
