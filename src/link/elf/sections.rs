//! The section headers of a file, and where each section lies in the file and in memory.

use object::LittleEndian;
use object::elf::{self, SectionFlags};
use object::write::elf::{Encoder, SectionHeader};

use crate::link::section::{Addresses, BySection, Protection, Section, SectionId};

const BASE_ADDRESS: u64 = 0x40_0000;
pub const PAGE_SIZE: u64 = 4096;

/// Sections lie in the file in this order of their protections. Each but the last makes a loaded segment.
const FILE_ORDER: [Option<Protection>; 4] =
    [Some(Protection::Executable), Some(Protection::ReadOnly), Some(Protection::Writable), None];

pub fn encoder() -> Encoder<LittleEndian> {
    let is_64_bit = true;
    Encoder::new(LittleEndian, is_64_bit, elf::EM_X86_64)
}

/// Where the byte at `offset` in an executable is loaded. Each segment lies a page further on than the last, so that
/// the file needs no padding.
pub fn address_of(offset: u64, protection: Protection) -> u64 {
    let earlier_segments = FILE_ORDER.iter().take_while(|&&other| other != Some(protection)).count();
    BASE_ADDRESS + offset + earlier_segments as u64 * PAGE_SIZE
}

/// What a section of the file holds.
#[derive(Clone, Copy)]
pub enum Payload<'a> {
    Image(&'a Section),
    /// The index of that section, which is `.eh_frame`.
    FrameIndex(&'a Section),
    Relocations(&'a Section),
    Symbols,
    SymbolNames,
    SectionNames,
    Empty,
}

pub struct Entry<'a> {
    pub header: SectionHeader,
    pub payload: Payload<'a>,
}

impl Entry<'_> {
    pub fn protection(&self) -> Option<Protection> {
        match self.payload {
            Payload::Image(section) | Payload::FrameIndex(section) => section.id.protection(),
            _ => None,
        }
    }

    /// The offset just past it in the file.
    pub fn file_end(&self) -> u64 {
        self.header.sh_offset + if self.header.sh_type == elf::SHT_NOBITS { 0 } else { self.header.sh_size }
    }
}

pub struct SectionTable<'a> {
    /// Every section but the null one, whose index is 0.
    pub entries: Vec<Entry<'a>>,
    pub names: Vec<u8>,
    indices: BySection<u32>,
}

impl<'a> SectionTable<'a> {
    pub fn new() -> Self {
        SectionTable { entries: Vec::new(), names: vec![0], indices: BySection::default() }
    }

    /// Returns the new section's index.
    pub fn add(&mut self, name: &str, header: SectionHeader, payload: Payload<'a>) -> u32 {
        self.entries.push(Entry { header: SectionHeader { sh_name: self.names.len() as u32, ..header }, payload });
        self.names.extend(name.bytes().chain([0]));
        let index = self.entries.len() as u32;
        if let Payload::Image(section) = payload {
            self.indices[section.id] = index;
        }
        index
    }

    #[inline]
    pub fn index_of(&self, section: SectionId) -> u32 {
        self.indices[section]
    }

    /// With the null section.
    pub fn count(&self) -> u32 {
        self.entries.len() as u32 + 1
    }

    pub fn with_protection(&self, protection: Option<Protection>) -> impl Iterator<Item = &Entry<'a>> {
        self.entries.iter().filter(move |entry| entry.protection() == protection)
    }

    pub fn in_file_order(&self) -> impl Iterator<Item = &Entry<'a>> {
        FILE_ORDER.into_iter().flat_map(|protection| self.with_protection(protection))
    }

    /// Gives each section its offset, from `offset` on, and returns where the last one ends.
    pub fn assign_offsets(&mut self, mut offset: u64) -> u64 {
        for protection in FILE_ORDER {
            for entry in self.entries.iter_mut().filter(|entry| entry.protection() == protection) {
                entry.header.sh_offset = offset.next_multiple_of(entry.header.sh_addralign.max(1));
                offset = entry.file_end();
            }
        }
        offset
    }

    /// Gives each loaded section the address that follows from its offset.
    pub fn assign_addresses(&mut self) -> Addresses {
        let mut addresses = Addresses::default();
        for entry in &mut self.entries {
            entry.header.sh_addr = entry.protection().map_or(0, |loaded| address_of(entry.header.sh_offset, loaded));
            if let Payload::Image(section) = entry.payload {
                addresses[section.id] = entry.header.sh_addr;
            }
        }
        addresses
    }
}

/// The header for a section of the image, before it has a name or a place.
pub fn header_of(section: &Section) -> SectionHeader {
    let sh_type = match section.id {
        SectionId::Bss => elf::SHT_NOBITS,
        SectionId::InitArray => elf::SHT_INIT_ARRAY,
        SectionId::FiniArray => elf::SHT_FINI_ARRAY,
        _ => elf::SHT_PROGBITS,
    };
    let sh_flags = match section.id.protection() {
        Some(Protection::Executable) => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        Some(Protection::ReadOnly) => elf::SHF_ALLOC,
        Some(Protection::Writable) => elf::SHF_ALLOC | elf::SHF_WRITE,
        None => SectionFlags::default(),
    };
    SectionHeader { sh_type, sh_flags, sh_addralign: section.alignment, sh_size: section.size, ..Default::default() }
}
