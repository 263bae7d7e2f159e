//! ELF objects, executables and shared libraries. Every size is worked out first, so the file is written in one pass
//! from its start.

mod dynamic;
mod frame_index;
mod relocations;
mod sections;
mod segments;
mod symbols;
mod versions;

use std::io::Write;

use object::elf;
use object::write::WritableBuffer;
use object::write::elf::{FileHeader, FileHeaderLayout, ProgramHeader, SectionHeader};

use super::Image;
use super::linked::{Linked, Placement};
use super::part::Part;
use super::section::{Addresses, Protection, SectionId};
use super::stream::{self, Stream};
use crate::support::crew::Crew;
use crate::support::output::WriteError;
use dynamic::DynamicTables;
#[cfg(feature = "cli")]
pub use dynamic::INTERPRETER;
pub use dynamic::{DynamicInterface, Loading};
use sections::{Entry, Payload, SectionTable, encoder};
use symbols::SymbolTable;

const SECTION_HEADERS_ALIGNMENT: u64 = 8;
const STATIC_BASE_ADDRESS: u64 = 0x40_0000;

pub struct ElfFile<'a> {
    body: Body<'a>,
    sections: SectionTable,
    symbols: SymbolTable<'a>,
    section_headers_offset: u64,
}

enum Body<'a> {
    Object(&'a Image<'a>),
    Linked(Box<Segmented<'a>>),
}

/// What only a linked file has.
struct Segmented<'a> {
    linked: &'a Linked<'a>,
    /// `None` for a static executable.
    dynamic: Option<DynamicTables<'a>>,
    placement: Placement,
    segments: Vec<ProgramHeader>,
    entry: u64,
}

impl<'a> ElfFile<'a> {
    pub fn object(image: &'a Image<'a>) -> Self {
        let mut sections = SectionTable::new();
        image.sections.iter().for_each(|section| sections.add_of_program(section.id, section.size, section.alignment));
        let imports = image.imports().iter().collect();
        let symbols = SymbolTable::new(vec![Part::Image(image)], imports, image.sections.len() as u32);
        let symbol_table = add_symbol_table(&symbols, &mut sections);
        relocations::add_sections(image, symbol_table, &mut sections);
        let note = SectionHeader { sh_type: elf::SHT_PROGBITS, sh_addralign: 1, ..SectionHeader::default() };
        sections.add(".note.GNU-stack", note, Payload::Empty);
        let section_headers_offset = finish_sections(&mut sections, None);
        ElfFile { body: Body::Object(image), sections, symbols, section_headers_offset }
    }

    /// It has no externals, and begins at `entry` in its text.
    pub fn static_executable(linked: &'a Linked<'a>, entry: u32) -> Self {
        ElfFile::linked(linked, None, Some(entry))
    }

    /// A shared library, or an executable that begins where its text does.
    pub fn dynamic(linked: &'a Linked<'a>, interface: &'a DynamicInterface<'a>) -> Self {
        ElfFile::linked(linked, Some(DynamicTables::new(linked, interface)), interface.is_executable.then_some(0))
    }

    fn linked(linked: &'a Linked<'a>, dynamic: Option<DynamicTables<'a>>, entry: Option<u32>) -> Self {
        let mut sections = SectionTable::new();
        let add_all = |protection, sections: &mut SectionTable| {
            let wanted = linked.sections.iter().filter(|section| section.id.protection() == protection);
            wanted.for_each(|section| sections.add_of_program(section.id, section.size, section.alignment));
        };
        add_all(Some(Protection::Executable), &mut sections);
        let dynamic_names = dynamic.as_ref().map(|dynamic| (dynamic, dynamic.add_read_only(&mut sections)));
        add_all(Some(Protection::ReadOnly), &mut sections);
        if let Some(frames) = sections.find(Payload::Program(SectionId::EhFrame)) {
            let (sh_size, sh_addralign) = (frame_index::size(linked), frame_index::ALIGNMENT);
            sections.add(frame_index::NAME, SectionHeader { sh_size, sh_addralign, ..*frames }, Payload::FrameIndex);
        }
        add_all(Some(Protection::Relocated), &mut sections);
        dynamic_names.inspect(|&(dynamic, names)| dynamic.add_directory(names, &mut sections));
        add_all(Some(Protection::Writable), &mut sections);
        add_all(None, &mut sections);

        let imports = linked.externals.iter().map(|external| external.import).collect();
        let symbols = SymbolTable::new(linked.parts().collect(), imports, 0);
        add_symbol_table(&symbols, &mut sections);
        let base = if dynamic.is_some() { 0 } else { STATIC_BASE_ADDRESS };
        let section_headers_offset = finish_sections(&mut sections, Some(base));

        let starts = sections.addresses();
        let entry = entry.map_or(0, |offset| starts[SectionId::Text] + u64::from(offset));
        let (placement, segments) = (linked.place(&starts, |_| 0), segments::headers(&sections, base));
        let body = Body::Linked(Box::new(Segmented { linked, dynamic, placement, segments, entry }));
        ElfFile { body, sections, symbols, section_headers_offset }
    }

    pub fn size(&self) -> u64 {
        self.section_headers_offset + u64::from(self.sections.count()) * encoder().section_header_size()
    }

    pub fn stream(&self, crew: &mut Crew, sink: &mut (dyn Write + Send)) -> Result<(), WriteError> {
        Ok(stream::write(sink, self.size(), crew, |stream| self.write(stream))?)
    }

    pub fn write(&self, stream: &mut Stream) {
        let start = stream.position();
        let shape = self.write_headers(stream);
        for entry in self.sections.in_file_order() {
            stream.pad(start + entry.header.sh_offset, 0);
            self.write_section(entry, stream);
            debug_assert_eq!(stream.position(), start + entry.file_end());
        }
        stream.pad(start + self.section_headers_offset, 0);
        encoder().null_section_header(stream, &shape);
        for entry in &self.sections.entries {
            encoder().section_header(stream, &entry.header);
        }
    }

    fn write_headers(&self, stream: &mut Stream) -> FileHeaderLayout {
        let (e_type, e_entry, e_phoff, segments) = match &self.body {
            Body::Object(_) => (elf::ET_REL, 0, 0, &[][..]),
            Body::Linked(loading) => {
                let e_type = if loading.dynamic.is_some() { elf::ET_DYN } else { elf::ET_EXEC };
                (e_type, loading.entry, encoder().file_header_size(), &loading.segments[..])
            }
        };
        let header = FileHeader { e_type, e_machine: elf::EM_X86_64, e_entry, ..FileHeader::default() };
        let shape = FileHeaderLayout {
            e_phoff,
            segment_num: segments.len() as u32,
            e_shoff: self.section_headers_offset,
            section_num: self.sections.count(),
            shstrtab_index: self.sections.count() - 1,
        };
        encoder().file_header(stream, &header, &shape).expect("there are few sections and segments");
        for segment in segments {
            encoder().program_header(stream, segment);
        }
        shape
    }

    fn write_section(&self, entry: &Entry, stream: &mut Stream) {
        let ElfFile { sections, symbols, .. } = self;
        match (entry.payload, &self.body) {
            (Payload::Program(id), Body::Object(image)) => {
                image.section(id).inspect(|section| image.write_section(section, None, stream));
            }
            (Payload::Relocations(id), Body::Object(image)) => {
                image.section(id).inspect(|section| relocations::write(image, section, sections, symbols, stream));
            }
            (Payload::Symbols, Body::Object(_)) => symbols.write(sections, &[Addresses::default()], stream),
            (Payload::Program(id), Body::Linked(it)) => it.linked.write_section(id, &it.placement, stream),
            (Payload::FrameIndex, Body::Linked(it)) => {
                frame_index::write(it.linked, &it.placement, entry.header.sh_addr, stream);
            }
            (Payload::Dynamic(table), Body::Linked(it)) if let Some(dynamic) = &it.dynamic => {
                dynamic.write(table, sections, &it.placement, stream);
            }
            (Payload::Symbols, Body::Linked(it)) => symbols.write(sections, &it.placement, stream),
            (Payload::SymbolNames, _) => symbols.write_names(stream),
            (Payload::SectionNames, _) => stream.write_bytes(&sections.names),
            (Payload::Empty, _) => {}
            _ => unreachable!("this kind of file has no such section"),
        }
    }
}

/// Adds the symbols' names and the table, and returns the table's index.
fn add_symbol_table(symbols: &SymbolTable, sections: &mut SectionTable) -> u32 {
    let header = SectionHeader { sh_size: symbols.names_size, ..encoder().strtab_section_header() };
    let names = sections.add(".strtab", header, Payload::SymbolNames);
    let header = encoder().symtab_section_header(names, symbols.first_global);
    sections.add(".symtab", SectionHeader { sh_size: symbols.size(), ..header }, Payload::Symbols)
}

/// Adds the last section, which holds the names of all, and places them. Returns where their headers go. A linked file
/// has a `base` address.
fn finish_sections(sections: &mut SectionTable, base: Option<u64>) -> u64 {
    let name = ".shstrtab";
    let sh_size = (sections.names.len() + name.len() + 1) as u64;
    sections.add(name, SectionHeader { sh_size, ..encoder().strtab_section_header() }, Payload::SectionNames);
    let segment_count = base.map_or(0, |base| segments::headers(sections, base).len());
    let headers_size = encoder().file_header_size() + segment_count as u64 * encoder().program_header_size();
    sections.place(headers_size, base).next_multiple_of(SECTION_HEADERS_ALIGNMENT)
}
