//! Finished machine code, and what the writers of output need to know about it.

use std::ops::Range;

use crate::ir::{FunctionId, GlobalId, Referent, StringId};

/// What a 32-bit displacement refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// The target of a call or jump, or the address of a function that has a body.
    Function(FunctionId),
    /// The GOT entry that holds the address of an import.
    Got(FunctionId),
    Global(GlobalId),
    String(StringId),
    /// The path of the source file with this index, and a zero.
    Path(u32),
    /// Eight read-only bytes, as their low and high halves. A `float` is in the low half.
    Constant([u32; 2]),
    /// Sixteen aligned read-only bytes: these eight, twice.
    Mask([u32; 2]),
}

impl From<Referent> for Symbol {
    fn from(referent: Referent) -> Symbol {
        match referent {
            Referent::Function(function) => Symbol::Function(function),
            Referent::Global(global) => Symbol::Global(global),
            Referent::String(string) => Symbol::String(string),
        }
    }
}

/// The bits of a [`Symbol::Constant`] or [`Symbol::Mask`], which are split to keep a [`Relocation`] small.
#[inline]
pub fn join_halves([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Four bytes of code that become the distance from their own end to the symbol, plus what they already hold. They
/// hold an offset into the symbol, less the size of any immediate that follows them.
///
/// This is the compact form of a [`SectionRelocation`](super::section::SectionRelocation), for code with no place yet.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// From the start of the function, as all offsets here are.
    pub offset: u32,
    pub symbol: Symbol,
}

impl Relocation {
    /// Of the field, in bytes.
    pub const SIZE: usize = 4;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameChange {
    /// The caller's stack pointer is now this far above `rsp`. It is 8 on entry.
    Depth(u32),
    /// The register, by its encoding, is saved this far below the caller's stack pointer.
    Saved { register: u8, depth: u32 },
    /// While a large frame is probed, the caller's stack pointer is this far above `rax`, until the next `Depth`.
    DepthFromRax(u32),
    /// The same for `rbp`, in a function whose stack grows at run time.
    DepthFromRbp(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct FrameEvent {
    /// The first instruction for which the change holds.
    pub offset: u32,
    pub change: FrameChange,
}

/// The code from `offset` on belongs to the statement at `position` in the sources.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub offset: u32,
    pub position: u32,
}

/// One function, as runs of the vectors in [`Code`]. Each run is in ascending order of offset, and begins where that of
/// the function before it ends, so only the ends are kept.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub bytes: usize,
    /// Where instructions end and jump tables begin. An entry of a table is the 32-bit distance from the start of
    /// that table to a label.
    pub tables_offset: u32,
    /// The function's address must be a multiple of this.
    pub alignment: u32,
    pub relocations: u32,
    pub labels: u32,
    pub frame_events: u32,
    pub lines: u32,
}

/// The functions that one thread has compiled. Their bytes do not depend on where they are placed.
#[derive(Debug, Default)]
pub struct Code {
    /// By body number.
    pub extents: Vec<Extent>,
    /// The functions, and then room for more.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// The distinct offsets that jumps and tables lead to, and those of the tables. Recorded only for text.
    pub labels: Vec<u32>,
    /// Recorded only for unwinding.
    pub frame_events: Vec<FrameEvent>,
    /// Recorded only for a function that has positions. The first is the function's name, at offset 0.
    pub lines: Vec<Line>,
    /// The numbers of the bodies that may have loops or call by address, ascending. Recorded only for loading.
    pub with_loops: Vec<u32>,
}

/// A view of one function in a [`Code`].
#[derive(Clone, Copy)]
pub struct FunctionCode<'a> {
    pub bytes: &'a [u8],
    pub tables_offset: u32,
    pub alignment: u32,
    pub relocations: &'a [Relocation],
    pub labels: &'a [u32],
    pub frame_events: &'a [FrameEvent],
    pub lines: &'a [Line],
}

/// Where the code of one function, or of one of its regions, is kept.
#[derive(Clone, Copy)]
pub struct CompiledFunction<'a> {
    pub id: FunctionId,
    pub code: &'a Code,
    /// Its body number in `code`.
    pub number: u32,
}

/// A function, or one of its regions, with its offset in the text.
#[derive(Clone, Copy)]
pub struct PlacedFunction<'a> {
    pub id: FunctionId,
    pub offset: u32,
    /// How far it is into its function. Only a later region has more than zero.
    pub lead: u32,
    pub code: FunctionCode<'a>,
}

/// A function in the text. Unless it was cut, it has one region.
pub struct WholeFunction<Regions> {
    pub id: FunctionId,
    pub offset: u32,
    pub size: u32,
    pub regions: Regions,
}

impl<'a> CompiledFunction<'a> {
    #[inline]
    pub fn size(&self) -> usize {
        self.code.size_of(self.number)
    }

    #[inline]
    pub fn alignment(&self) -> u32 {
        self.code.extents[self.number as usize].alignment
    }

    #[inline]
    pub fn relocations(&self) -> &'a [Relocation] {
        self.code.relocations_of(self.number)
    }
}

impl Code {
    pub fn clear(&mut self) {
        self.extents.clear();
        self.bytes.clear();
        self.relocations.clear();
        self.labels.clear();
        self.frame_events.clear();
        self.lines.clear();
        self.with_loops.clear();
    }

    /// How many of the bytes are in use.
    pub fn size(&self) -> usize {
        self.extents.last().map_or(0, |extent| extent.bytes)
    }

    #[inline]
    pub fn size_of(&self, body: u32) -> usize {
        self.run(body, |extent| extent.bytes).len()
    }

    #[inline]
    pub fn relocations_of(&self, body: u32) -> &[Relocation] {
        &self.relocations[self.run(body, |extent| extent.relocations as usize)]
    }

    pub fn frame_events_mut(&mut self, body: u32) -> &mut [FrameEvent] {
        let run = self.run(body, |extent| extent.frame_events as usize);
        &mut self.frame_events[run]
    }

    #[inline]
    pub fn function(&self, body: u32) -> FunctionCode<'_> {
        let Extent { tables_offset, alignment, .. } = self.extents[body as usize];
        FunctionCode {
            bytes: &self.bytes[self.run(body, |extent| extent.bytes)],
            tables_offset,
            alignment,
            relocations: self.relocations_of(body),
            labels: &self.labels[self.run(body, |extent| extent.labels as usize)],
            frame_events: &self.frame_events[self.run(body, |extent| extent.frame_events as usize)],
            lines: &self.lines[self.run(body, |extent| extent.lines as usize)],
        }
    }

    #[inline(always)]
    fn run(&self, body: u32, end: impl Fn(&Extent) -> usize) -> Range<usize> {
        let start = (body as usize).checked_sub(1).map_or(0, |previous| end(&self.extents[previous]));
        start..end(&self.extents[body as usize])
    }
}
