//! Labels and jumps. A jump takes no room until its function is finished, when one pass picks every size.

use super::code::{Code, Extent, FrameChange, FrameEvent, Line, Relocation};
use super::encoder::{Encoder, WINDOW};
use super::forms::{JCC, JCC_SHORT, JMP, JMP_SHORT, PADDING};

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

    pub fn inverted(self) -> Condition {
        Condition(self.0 ^ 1)
    }

    /// What holds when the operands of the comparison are exchanged.
    pub fn swapped(self) -> Condition {
        Condition([0, 1, 7, 6, 4, 5, 3, 2, 8, 9, 10, 11, 15, 14, 13, 12][self.0 as usize])
    }
}

/// A point in the code: after this many encoded bytes and this many gaps.
#[derive(Clone, Copy, Default)]
struct Mark {
    offset: u32,
    gaps: u32,
}

#[derive(Clone, Copy)]
enum Filling {
    Jump,
    JumpIf(Condition),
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
    size: u8,
}

#[derive(Default)]
pub struct Assembler {
    pub encoder: Encoder,
    labels: Vec<Mark>,
    gaps: Vec<Gap>,
    /// The total size of the gaps before each, and then of all.
    growth: Vec<u32>,
    /// The label of each jump table, and how many of `entries` it has.
    tables: Vec<(Label, u32)>,
    entries: Vec<Label>,
    frame_events: Vec<(Mark, FrameChange)>,
    lines: Vec<(Mark, u32)>,
    alignment: u32,
}

impl Assembler {
    /// Starts a function that has the labels below `label_count`.
    pub fn begin(&mut self, label_count: usize, alignment: u32) {
        self.encoder.len = 0;
        self.encoder.relocations.clear();
        self.labels.clear();
        self.labels.resize(label_count, Mark::default());
        self.gaps.clear();
        self.growth.clear();
        self.growth.push(0);
        self.tables.clear();
        self.entries.clear();
        self.frame_events.clear();
        self.lines.clear();
        self.alignment = alignment;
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
        self.growth.push(self.growth[self.gaps.len()].wrapping_add(size.into()));
        self.gaps.push(Gap { offset: self.encoder.len as u32, target, filling, size });
    }

    #[inline(always)]
    pub fn jump(&mut self, target: Label) {
        self.gap(target, Filling::Jump, 5);
    }

    #[inline(always)]
    pub fn jump_if(&mut self, condition: Condition, target: Label) {
        self.gap(target, Filling::JumpIf(condition), 6);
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
        self.encoder.len + self.gaps.len() * LOOP_ALIGNMENT as usize + self.entries.len() * 4
    }

    #[inline(always)]
    fn offset_of(&self, mark: Mark) -> u32 {
        mark.offset + self.growth[mark.gaps as usize]
    }

    #[inline(always)]
    fn offset_of_label(&self, label: Label) -> u32 {
        self.offset_of(self.labels[label.0 as usize])
    }

    /// Appends the function to `code`. With `list_labels`, that also gets the offsets that are jumped to.
    pub fn finish(&mut self, code: &mut Code, list_labels: bool) {
        self.choose_sizes();
        let tables_offset = self.offset_of(self.here());
        let mut end = self.here();
        for &(label, count) in &self.tables {
            self.labels[label.0 as usize] = end;
            end.offset += 4 * count;
        }
        let start = code.bytes.len();
        self.write_bytes(&mut code.bytes);

        let run = |before: usize, after: usize| before as u32..after as u32;
        let before = [code.relocations.len(), code.labels.len(), code.frame_events.len(), code.lines.len()];
        let mut gaps = 0;
        code.relocations.extend(self.encoder.relocations.iter().map(|&Relocation { offset, symbol }| {
            gaps += self.gaps[gaps..].iter().take_while(|gap| gap.offset < offset).count();
            Relocation { offset: offset + self.growth[gaps], symbol }
        }));
        if list_labels {
            self.list_labels(&mut code.labels);
        }
        let events =
            self.frame_events.iter().map(|&(mark, change)| FrameEvent { offset: self.offset_of(mark), change });
        code.frame_events.extend(events.filter(|event| event.offset < tables_offset));
        code.lines.extend(self.lines.iter().map(|&(mark, position)| Line { offset: self.offset_of(mark), position }));
        code.extents.push(Extent {
            bytes: start..code.bytes.len(),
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
        let mut total = 0;
        for (at, gap) in self.gaps.iter_mut().enumerate() {
            let largest_total = std::mem::replace(&mut self.growth[at], total);
            let (target, start) = (self.labels[gap.target.0 as usize], gap.offset + total);
            let target_offset = target.offset + self.growth[target.gaps as usize];
            let is_backward = target.gaps as usize <= at;
            let end = if is_backward { start + 2 } else { gap.offset + largest_total + u32::from(gap.size) };
            let is_near = i8::try_from(target_offset.wrapping_sub(end) as i32).is_ok();
            gap.size = match gap.filling {
                Filling::Jump | Filling::JumpIf(_) => std::hint::select_unpredictable(is_near, 2, gap.size),
                Filling::Distance => gap.size,
                Filling::Alignment => (start.next_multiple_of(LOOP_ALIGNMENT) - start) as u8,
            };
            total += u32::from(gap.size);
        }
        self.growth[self.gaps.len()] = total;
    }

    fn write_bytes(&mut self, bytes: &mut Vec<u8>) {
        self.encoder.window();
        let (start, encoded, mut copied) = (bytes.len(), &self.encoder.bytes, 0);
        for gap in &self.gaps {
            // Most runs are short, and a copy of a fixed size is no call.
            let (len, run_end) = (gap.offset as usize - copied, bytes.len() + gap.offset as usize - copied);
            if len <= WINDOW {
                bytes.extend_from_slice(&encoded[copied..copied + WINDOW]);
                bytes.truncate(run_end);
            } else {
                bytes.extend_from_slice(&encoded[copied..copied + len]);
            }
            copied += len;
            let end = run_end + usize::from(gap.size);
            let distance = u64::from(self.offset_of_label(gap.target).wrapping_sub((end - start) as u32));
            let (short, near) = match gap.filling {
                Filling::Jump => (JMP_SHORT.opcode, u64::from(JMP.opcode) | distance << 8),
                Filling::JumpIf(Condition(code)) => {
                    (JCC_SHORT.opcode + code, 0x0F | u64::from(JCC.opcode + code) << 8 | distance << 16)
                }
                Filling::Distance => (0, distance),
                Filling::Alignment => {
                    while bytes.len() < end {
                        bytes.extend_from_slice(PADDING[(end - bytes.len()).min(PADDING.len()) - 1]);
                    }
                    continue;
                }
            };
            let word = std::hint::select_unpredictable(gap.size == 2, u64::from(short) | distance << 8, near);
            bytes.extend_from_slice(&word.to_le_bytes());
            bytes.truncate(end);
        }
        bytes.extend_from_slice(&encoded[copied..self.encoder.len]);
        let mut entries = self.entries.iter();
        for &(table, count) in &self.tables {
            for &target in entries.by_ref().take(count as usize) {
                bytes.extend(self.offset_of_label(target).wrapping_sub(self.offset_of_label(table)).to_le_bytes());
            }
        }
    }

    fn list_labels(&self, offsets: &mut Vec<u32>) {
        let start = offsets.len();
        let jumps = self.gaps.iter().filter(|gap| !matches!(gap.filling, Filling::Alignment));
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
