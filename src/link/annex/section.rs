//! A section held in memory, with the places in it that depend on where other sections land.

use gimli::write::{Address, EndianVec, RelocateWriter, Relocation, RelocationTarget};
use gimli::{LittleEndian, SectionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Constructors,
    Destructors,
    Unwinding,
    /// Not loaded.
    Debugging,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Eight bytes: the address of the text.
    Code,
    /// Four bytes: the distance from their start to the text.
    CodeDistance,
    /// Four bytes: where this object's part of that section starts.
    Section(SectionId),
}

/// Zeros at `offset` that become the target plus the addend.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    pub offset: usize,
    pub target: Target,
    pub addend: u32,
}

impl Fixup {
    pub fn size(&self) -> usize {
        if self.target == Target::Code { 8 } else { 4 }
    }
}

pub struct Annex {
    pub name: &'static str,
    pub purpose: Purpose,
    pub bytes: Vec<u8>,
    /// In ascending order of offset.
    pub fixups: Vec<Fixup>,
}

/// For gimli, the address that is `offset` bytes into the text.
pub fn code_address(offset: u32) -> Address {
    Address::Symbol { symbol: 0, addend: offset.into() }
}

/// What gimli writes a section into.
#[derive(Clone)]
pub struct Recorder {
    bytes: EndianVec<LittleEndian>,
    fixups: Vec<Fixup>,
}

impl Recorder {
    pub fn new() -> Self {
        Recorder { bytes: EndianVec::new(LittleEndian), fixups: Vec::new() }
    }

    pub fn take(&mut self, section: SectionId, purpose: Purpose) -> Annex {
        let mut fixups = std::mem::take(&mut self.fixups);
        fixups.sort_by_key(|fixup| fixup.offset);
        Annex { name: section.name(), purpose, bytes: self.bytes.take(), fixups }
    }
}

impl RelocateWriter for Recorder {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        let target = match relocation.target {
            RelocationTarget::Section(section) => Target::Section(section),
            RelocationTarget::Symbol(_) if relocation.eh_pe.is_some() => Target::CodeDistance,
            RelocationTarget::Symbol(_) => Target::Code,
        };
        self.fixups.push(Fixup { offset: relocation.offset, target, addend: relocation.addend as u32 });
    }
}
