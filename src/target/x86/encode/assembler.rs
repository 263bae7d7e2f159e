//! Assembles one function: its labels, jumps and jump tables, and what it records for unwinding and debugging.

pub use super::fixups::Label;

use super::condition::Condition;
use super::encoder::{DISP32_BYTES, Encoder, WINDOW, Width};
use super::fixups::{self, DISPATCH_ALIGNMENT, Fixup, FixupKind, JUMP_BYTES, JUMP_IF_BYTES, LOOP_ALIGNMENT, Point};
use super::forms::LEA;
use crate::link::code::{Code, Extent, FrameChange, FrameEvent, Line, Relocation};
use crate::target::x86::location::Location;

/// An entry of a jump table is a distance.
pub const TABLE_ENTRY_BYTES: u32 = DISP32_BYTES as u32;

#[derive(Default)]
pub struct Assembler {
    pub encoder: Encoder,
    labels: Vec<Point>,
    fixups: Vec<Fixup>,
    /// Where the function is to start in the encoder.
    start: usize,
    /// The label of each jump table, and how many of `entries` it has.
    tables: Vec<(Label, u32)>,
    entries: Vec<Label>,
    frame_events: Vec<(Point, FrameChange)>,
    lines: Vec<(Point, u32)>,
    alignment: u32,
    /// What lies just after the function, if anything jumps there.
    end: Option<Label>,
    frame_sizes: Vec<Point>,
    /// How many of the fixups belong to blocks, if not all.
    block_fixups: Option<usize>,
}

impl Assembler {
    /// Starts a function that has the labels below `label_count`, and borrows the bytes of `code` to write it in.
    pub fn begin(&mut self, code: &mut Code, label_count: usize, alignment: u32) {
        std::mem::swap(&mut self.encoder.bytes, &mut code.bytes);
        self.start = code.size();
        // With this lead, compacting never overwrites what it has yet to move.
        self.encoder.len = self.start + WINDOW;
        self.encoder.relocations.clear();
        self.labels.clear();
        self.labels.resize(label_count, Point::default());
        self.fixups.clear();
        self.tables.clear();
        self.entries.clear();
        self.frame_events.clear();
        self.lines.clear();
        self.frame_sizes.clear();
        (self.alignment, self.end, self.block_fixups) = (alignment, None, None);
    }

    /// Gives the bytes back to `code`, without the function.
    pub fn abandon(&mut self, code: &mut Code) {
        std::mem::swap(&mut self.encoder.bytes, &mut code.bytes);
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(Point::default());
        Label(self.labels.len() as u32 - 1)
    }

    #[inline(always)]
    fn here(&self) -> Point {
        Point { offset: self.encoder.len as u32, fixups: self.fixups.len() as u32 }
    }

    #[inline(always)]
    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.here();
    }

    /// Leaves room for the most that `kind` can take.
    #[inline(always)]
    fn add_fixup(&mut self, target: Label, kind: FixupKind, size: u8) {
        self.fixups.push(Fixup { offset: self.encoder.len as u32, target, kind, size, room: size, shift: 0 });
        self.encoder.len += usize::from(size);
    }

    #[inline(always)]
    pub fn jump(&mut self, target: Label) {
        self.add_fixup(target, FixupKind::Jump(Condition::ALWAYS), JUMP_BYTES);
    }

    #[inline(always)]
    pub fn jump_if(&mut self, condition: Condition, target: Label) {
        self.add_fixup(target, FixupKind::Jump(condition), JUMP_IF_BYTES);
    }

    /// Jumps past the code and the tables.
    pub fn jump_to_end(&mut self) {
        let end = self.end.unwrap_or_else(|| self.new_label());
        self.end = Some(end);
        self.jump(end);
    }

    /// `header` is to be bound next. A loop `dispatches` if a `switch` lies near its top.
    pub fn align_loop(&mut self, header: Label, dispatches: bool) {
        let alignment = if dispatches { DISPATCH_ALIGNMENT } else { LOOP_ALIGNMENT };
        self.alignment = self.alignment.max(alignment);
        self.add_fixup(header, FixupKind::Alignment, alignment as u8 - 1);
    }

    /// Adds a jump table, and puts its address in `register`.
    pub fn load_table(&mut self, register: Location, targets: impl Iterator<Item = Label>) {
        let (label, before) = (self.new_label(), self.entries.len());
        self.entries.extend(targets);
        self.tables.push((label, (self.entries.len() - before) as u32));
        self.encoder.op_before_distance(LEA, Width::WIDE, register);
        self.add_fixup(label, FixupKind::Distance, DISP32_BYTES as u8);
    }

    pub fn note_frame(&mut self, change: FrameChange) {
        self.frame_events.push((self.here(), change));
    }

    /// The last four bytes are the size of the frame.
    pub fn note_frame_size(&mut self) {
        self.frame_sizes.push(self.here());
    }

    /// Once the function is finished, the offsets at which those end.
    pub fn frame_sizes(&self) -> impl Iterator<Item = u32> {
        self.frame_sizes.iter().map(|&point| self.offset_of(point))
    }

    /// Says that a jump from here on closes no loop, even if it goes backwards.
    pub fn end_blocks(&mut self) {
        self.block_fixups = Some(self.fixups.len());
    }

    /// Whether the finished function has a jump backwards, or one through a table.
    pub fn may_loop(&self) -> bool {
        let fixups = &self.fixups[..self.block_fixups.unwrap_or(self.fixups.len())];
        let mut jumps = fixups.iter().zip(0..).filter(|(fixup, _)| matches!(fixup.kind, FixupKind::Jump(_)));
        !self.tables.is_empty() || jumps.any(|(jump, before)| self.labels[jump.target.0 as usize].fixups <= before)
    }

    pub fn note_line(&mut self, position: u32) {
        if self.lines.last().is_none_or(|&(_, last)| last != position) {
            self.lines.push((self.here(), position));
        }
    }

    /// Whether the function may be too large for a jump to cross it.
    #[inline]
    pub fn is_overfull(&self) -> bool {
        self.encoder.len - self.start + self.entries.len() * TABLE_ENTRY_BYTES as usize > i32::MAX as usize
    }

    #[inline(always)]
    fn offset_of(&self, point: Point) -> u32 {
        point.final_offset(&self.fixups)
    }

    #[inline(always)]
    fn offset_of_label(&self, label: Label) -> u32 {
        self.offset_of(self.labels[label.0 as usize])
    }

    /// Appends the function to `code`. With `list_labels`, that also gets the offsets that are jumped to.
    pub fn finish(&mut self, code: &mut Code, list_labels: bool) {
        let mut end = self.here();
        if let Some(label) = self.end {
            let offset = end.offset.wrapping_add(TABLE_ENTRY_BYTES * self.entries.len() as u32);
            self.labels[label.0 as usize] = Point { offset, ..end };
        }
        // A last fixup, of no size, holds the shift of what follows the others.
        self.add_fixup(Label(0), FixupKind::Distance, 0);
        fixups::relax(&mut self.fixups, &self.labels, self.start);
        let tables_offset = self.offset_of(end);
        for &(label, count) in &self.tables {
            self.labels[label.0 as usize] = end;
            end.offset = end.offset.wrapping_add(TABLE_ENTRY_BYTES * count);
        }
        // Compacting may read a whole window from the last byte on.
        self.encoder.window();
        fixups::compact(&self.fixups, &self.labels, &mut self.encoder.bytes, self.start);
        self.encoder.len = self.start + tables_offset as usize;
        self.write_tables();
        std::mem::swap(&mut self.encoder.bytes, &mut code.bytes);

        let (mut passed, start) = (0, self.start as u32);
        code.relocations.extend(self.encoder.relocations.iter().map(|&Relocation { offset, symbol }| {
            let is_before = |fixup: &&Fixup| fixup.offset.wrapping_sub(start) < offset.wrapping_sub(start);
            passed += self.fixups[passed..].iter().take_while(is_before).count();
            Relocation { offset: offset.wrapping_sub(self.fixups[passed].shift), symbol }
        }));
        if list_labels {
            self.list_labels(&mut code.labels);
        }
        let events =
            self.frame_events.iter().map(|&(point, change)| FrameEvent { offset: self.offset_of(point), change });
        code.frame_events.extend(events.filter(|event| event.offset < tables_offset));
        code.lines.extend(self.lines.iter().map(|&(point, position)| Line { offset: self.offset_of(point), position }));
        code.extents.push(Extent {
            bytes: self.encoder.len,
            tables_offset,
            alignment: self.alignment,
            relocations: code.relocations.len() as u32,
            labels: code.labels.len() as u32,
            frame_events: code.frame_events.len() as u32,
            lines: code.lines.len() as u32,
        });
    }

    fn write_tables(&mut self) {
        let mut entries = self.entries.iter();
        for &(table, count) in &self.tables {
            for &target in entries.by_ref().take(count as usize) {
                let distance = self.offset_of_label(target).wrapping_sub(self.offset_of_label(table));
                self.encoder.put(distance.into(), DISP32_BYTES);
            }
        }
    }

    fn list_labels(&self, offsets: &mut Vec<u32>) {
        let start = offsets.len();
        let jumps = self.fixups.iter().filter(|fixup| fixup.room > 0 && !matches!(fixup.kind, FixupKind::Alignment));
        offsets.extend(
            jumps
                .map(|fixup| fixup.target)
                .chain(self.entries.iter().copied())
                .map(|label| self.offset_of_label(label)),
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
