//! The sections of a file: their headers, and where each lies in the file and in memory.

use object::LittleEndian;
use object::elf::{self, ProgramFlags, SectionFlags};
use object::write::elf::{Encoder, ProgramHeader, SectionHeader};

use crate::link::annex::{Annex, Purpose};
use crate::link::layout::{Area, DATA_ALIGNMENT, Layout};

const BASE_ADDRESS: u64 = 0x40_0000;
const PAGE: u64 = 4096;

/// For code, read-only data and writable data.
const N_LOADS: usize = 3;

/// The loaded ones, one that keeps the stack from being executable, and perhaps one for the index of frames.
pub fn n_segments(has_frame_index: bool) -> u64 {
    N_LOADS as u64 + 1 + u64::from(has_frame_index)
}

pub fn encoder() -> Encoder<LittleEndian> {
    Encoder::new(LittleEndian, true, elf::EM_X86_64)
}

/// The areas are the first sections after the null one, and the annexes follow them.
pub fn index_of(area: Area) -> u32 {
    area as u32 + 1
}

pub fn index_of_annex(annex: usize) -> u32 {
    (Area::ALL.len() + 1 + annex) as u32
}

#[derive(Clone, Copy)]
pub enum Content {
    Area(Area),
    Annex(usize),
    TextRelocations,
    AnnexRelocations(usize),
    Symbols,
    SymbolNames,
    SectionNames,
    Nothing,
}

pub struct Section {
    pub header: SectionHeader,
    pub content: Content,
}

impl Section {
    /// Which of the loaded segments holds it; past them if it is not loaded.
    fn segment(&self) -> usize {
        let has = |flag: SectionFlags| self.header.sh_flags.contains(flag);
        match () {
            () if !has(elf::SHF_ALLOC) => N_LOADS,
            () if has(elf::SHF_WRITE) => 2,
            () => usize::from(!has(elf::SHF_EXECINSTR)),
        }
    }

    pub fn file_size(&self) -> u64 {
        if self.header.sh_type == elf::SHT_NOBITS { 0 } else { self.header.sh_size }
    }
}

/// Every section but the null one.
pub struct Sections {
    pub all: Vec<Section>,
    pub names: Vec<u8>,
}

impl Sections {
    /// Begins with the areas and the annexes.
    pub fn new(layout: &Layout, annexes: &[Annex]) -> Self {
        let mut sections = Sections { all: Vec::new(), names: vec![0] };
        let header = |(sh_type, sh_flags, sh_addralign), sh_size| SectionHeader {
            sh_type,
            sh_flags,
            sh_addralign,
            sh_size,
            ..SectionHeader::default()
        };
        let writable = elf::SHF_ALLOC | elf::SHF_WRITE;
        for area in Area::ALL {
            let kind = match area {
                Area::Text => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR, layout.text_alignment),
                Area::ReadOnly => (elf::SHT_PROGBITS, elf::SHF_ALLOC, DATA_ALIGNMENT),
                Area::Data => (elf::SHT_PROGBITS, writable, DATA_ALIGNMENT),
                Area::Zeros => (elf::SHT_NOBITS, writable, DATA_ALIGNMENT),
            };
            sections.add(area.name(), header(kind, layout.size(area)), Content::Area(area));
        }
        for (index, annex) in annexes.iter().enumerate() {
            let kind = match annex.purpose {
                Purpose::Constructors => (elf::SHT_INIT_ARRAY, writable, 8),
                Purpose::Destructors => (elf::SHT_FINI_ARRAY, writable, 8),
                Purpose::Unwinding => (elf::SHT_PROGBITS, elf::SHF_ALLOC, 8),
                Purpose::Debugging => (elf::SHT_PROGBITS, SectionFlags::default(), 1),
            };
            sections.add(annex.name, header(kind, annex.bytes.len() as u64), Content::Annex(index));
        }
        sections
    }

    /// Returns the new section's index.
    pub fn add(&mut self, name: &str, header: SectionHeader, content: Content) -> u32 {
        self.all.push(Section { header: SectionHeader { sh_name: self.names.len() as u32, ..header }, content });
        self.names.extend(name.bytes().chain([0]));
        self.all.len() as u32
    }

    pub fn header(&self, index: u32) -> &SectionHeader {
        &self.all[index as usize - 1].header
    }

    pub fn in_file_order(&self) -> impl Iterator<Item = &Section> {
        (0..=N_LOADS).flat_map(|segment| self.all.iter().filter(move |section| section.segment() == segment))
    }

    /// Gives each section its offset, from `offset` on, and returns where the last one ends.
    pub fn place(&mut self, mut offset: u64, with_addresses: bool) -> u64 {
        for segment in 0..=N_LOADS {
            for section in self.all.iter_mut().filter(|section| section.segment() == segment) {
                section.header.sh_offset = offset.next_multiple_of(section.header.sh_addralign.max(1));
                offset = section.header.sh_offset + section.file_size();
                if with_addresses && segment < N_LOADS {
                    // Each segment lies a page further on than the last, so that the file needs no padding.
                    section.header.sh_addr = BASE_ADDRESS + section.header.sh_offset + segment as u64 * PAGE;
                }
            }
        }
        offset
    }

    pub fn segments(&self, frame_index: Option<u32>) -> Vec<ProgramHeader> {
        let blank = |p_type, p_flags: ProgramFlags, p_align| ProgramHeader {
            p_type,
            p_flags,
            p_align,
            p_offset: 0,
            p_vaddr: 0,
            p_paddr: 0,
            p_filesz: 0,
            p_memsz: 0,
        };
        let load = |segment: usize, flags| {
            let mut header = blank(elf::PT_LOAD, flags, PAGE);
            let members = || self.all.iter().filter(|section| section.segment() == segment);
            // The first segment holds the file's headers too, which tools that read a live process look for.
            header.p_offset = members().next().filter(|_| segment > 0).map_or(0, |first| first.header.sh_offset);
            header.p_vaddr = BASE_ADDRESS + header.p_offset + segment as u64 * PAGE;
            header.p_paddr = header.p_vaddr;
            for section in members() {
                header.p_filesz = section.header.sh_offset + section.file_size() - header.p_offset;
                header.p_memsz = section.header.sh_offset + section.header.sh_size - header.p_offset;
            }
            header
        };
        let writable = elf::PF_R | elf::PF_W;
        let frame_index = frame_index.map(|section| self.header(section)).map(|section| ProgramHeader {
            p_offset: section.sh_offset,
            p_vaddr: section.sh_addr,
            p_paddr: section.sh_addr,
            p_filesz: section.sh_size,
            p_memsz: section.sh_size,
            ..blank(elf::PT_GNU_EH_FRAME, elf::PF_R, 4)
        });
        let loads = [load(0, elf::PF_R | elf::PF_X), load(1, elf::PF_R), load(2, writable)];
        loads.into_iter().chain([blank(elf::PT_GNU_STACK, writable, 16)]).chain(frame_index).collect()
    }
}
