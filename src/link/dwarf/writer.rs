//! What gimli writes a section into.

use gimli::LittleEndian;
use gimli::write::{Address, EndianVec, RelocateWriter, Relocation, RelocationTarget};

use crate::link::section::{Referent, RelocationKind, Section, SectionId, SectionRelocation};

pub const ADDRESS_SIZE: u8 = 8;

/// For gimli, the address that is `offset` bytes into the text.
pub fn code_address(offset: u32) -> Address {
    Address::Symbol { symbol: SectionId::Text as usize, addend: offset.into() }
}

#[derive(Clone)]
pub struct SectionWriter {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<SectionRelocation>,
}

impl SectionWriter {
    pub fn new() -> Self {
        SectionWriter { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }

    pub fn finish(mut self, id: SectionId, alignment: u64) -> Section<'static> {
        self.relocations.sort_by_key(|relocation| relocation.offset);
        Section::from_bytes(id, alignment, self.bytes.into_vec(), self.relocations)
    }
}

impl RelocateWriter for SectionWriter {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, Relocation { offset, target, addend, .. }: Relocation) {
        let (kind, section) = match target {
            RelocationTarget::Symbol(code) => (RelocationKind::Absolute64, SectionId::ALL[code]),
            RelocationTarget::Section(section) => (RelocationKind::Absolute32, debug_section(section)),
        };
        let referent = Referent::Section(section);
        self.relocations.push(SectionRelocation { offset: offset as u32, kind, referent, addend });
    }
}

fn debug_section(section: gimli::SectionId) -> SectionId {
    match section {
        gimli::SectionId::DebugAbbrev => SectionId::DebugAbbrev,
        gimli::SectionId::DebugLine => SectionId::DebugLine,
        gimli::SectionId::DebugInfo => SectionId::DebugInfo,
        _ => unreachable!("an image has no `{}`", section.name()),
    }
}
