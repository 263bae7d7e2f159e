//! ELF executables and objects. Every size is worked out first, so the file is written in one pass from its start.

mod frame_index;
mod relocations;
mod sections;
mod segments;
mod symbols;

use object::elf;
use object::write::WritableBuffer;
use object::write::elf::{FileHeader, FileHeaderLayout, ProgramHeader, SectionHeader};

use super::Image;
use super::section::{Addresses, SectionId};
use super::stream::Stream;
use crate::support::source::Problem;
use sections::{Entry, Payload, SectionTable, encoder, header_of};
use symbols::SymbolTable;

const SECTION_HEADERS_ALIGNMENT: u64 = 8;

pub struct ElfFile<'a> {
    image: &'a Image<'a>,
    sections: SectionTable<'a>,
    symbols: SymbolTable<'a>,
    section_headers_offset: u64,
    /// `None` for an object.
    loading: Option<Loading>,
}

/// What only an executable has.
struct Loading {
    addresses: Addresses,
    segments: Vec<ProgramHeader>,
    entry: u64,
}

impl<'a> ElfFile<'a> {
    /// # Errors
    /// The image has an import.
    pub fn executable(image: &'a Image<'a>) -> Result<Self, Problem> {
        if let Some(import) = image.imports().first() {
            return Err(Problem::new(import.span, "a static executable cannot call an `extern` function"));
        }
        let mut sections = SectionTable::new();
        for section in &image.sections {
            sections.add(section.id.name(), header_of(section), Payload::Image(section));
            if section.id == SectionId::EhFrame {
                let header = SectionHeader { sh_size: frame_index::size(image, section), ..header_of(section) };
                sections.add(frame_index::NAME, header, Payload::FrameIndex(section));
            }
        }
        let symbols = SymbolTable::new(image, 0);
        add_symbol_table(&symbols, &mut sections);
        let segment_count = segments::headers(&sections).count();
        let section_headers_offset = finish_sections(&mut sections, segment_count);

        let addresses = sections.assign_addresses();
        let entry = image.offset_of(image.entry.expect("an executable's runtime has an entry point"));
        let entry = addresses[SectionId::Text] + u64::from(entry);
        let loading = Loading { addresses, segments: segments::headers(&sections).collect(), entry };
        Ok(ElfFile { image, sections, symbols, section_headers_offset, loading: Some(loading) })
    }

    pub fn object(image: &'a Image<'a>) -> Self {
        let mut sections = SectionTable::new();
        for section in &image.sections {
            sections.add(section.id.name(), header_of(section), Payload::Image(section));
        }
        let symbols = SymbolTable::new(image, image.sections.len() as u32);
        let symbol_table = add_symbol_table(&symbols, &mut sections);
        relocations::add_sections(image, symbol_table, &mut sections);
        let note = SectionHeader { sh_type: elf::SHT_PROGBITS, sh_addralign: 1, ..SectionHeader::default() };
        sections.add(".note.GNU-stack", note, Payload::Empty);
        let section_headers_offset = finish_sections(&mut sections, 0);
        ElfFile { image, sections, symbols, section_headers_offset, loading: None }
    }

    pub fn size(&self) -> u64 {
        self.section_headers_offset + u64::from(self.sections.count()) * encoder().section_header_size()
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
        let (e_type, e_entry, e_phoff, segments) = match &self.loading {
            Some(loading) => (elf::ET_EXEC, loading.entry, encoder().file_header_size(), &loading.segments[..]),
            None => (elf::ET_REL, 0, 0, &[][..]),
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
        let ElfFile { image, sections, symbols, .. } = self;
        let addresses = self.loading.as_ref().map(|loading| &loading.addresses);
        match entry.payload {
            Payload::Image(section) => image.write_section(section, addresses, stream),
            Payload::FrameIndex(frames) => {
                let addresses = addresses.expect("only an executable has the index");
                frame_index::write(image, frames, addresses, entry.header.sh_addr, stream);
            }
            Payload::Relocations(section) => relocations::write(image, section, sections, symbols, stream),
            Payload::Symbols => symbols.write(sections, addresses.unwrap_or(&Addresses::default()), stream),
            Payload::SymbolNames => symbols.write_names(stream),
            Payload::SectionNames => stream.write_bytes(&sections.names),
            Payload::Empty => {}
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

/// Adds the last section, which holds the names of all, and places them. Returns where their headers go.
fn finish_sections(sections: &mut SectionTable, segment_count: usize) -> u64 {
    let name = ".shstrtab";
    let sh_size = (sections.names.len() + name.len() + 1) as u64;
    sections.add(name, SectionHeader { sh_size, ..encoder().strtab_section_header() }, Payload::SectionNames);
    let headers_size = encoder().file_header_size() + segment_count as u64 * encoder().program_header_size();
    sections.assign_offsets(headers_size).next_multiple_of(SECTION_HEADERS_ALIGNMENT)
}
