//! ELF executables and objects. Every size is worked out first, so the file is written in one pass from its start.

mod frame_index;
mod relocations;
mod sections;
mod symbols;

use object::elf;
use object::write::WritableBuffer;
use object::write::elf::{FileHeader, FileHeaderLayout, SectionHeader};

use super::annex::{Annex, Purpose, annexes};
use super::contents::{write_data, write_text};
use super::layout::{Area, Layout};
use super::stream::Stream;
use crate::ir::RuntimeFunction;
use crate::options::Options;
use crate::support::output::WriteError;
use crate::support::source::Problem;
use sections::{Content, Sections, encoder, index_of, index_of_annex};
use symbols::Symbols;

pub struct ElfFile<'a> {
    layout: &'a Layout<'a>,
    annexes: Vec<Annex>,
    symbols: Symbols<'a>,
    sections: Sections,
    /// For an executable, the offset of its entry point in the text.
    entry: Option<u32>,
    /// For an executable with unwind tables, which annex is their index. They are the annex before it.
    frame_index: Option<usize>,
    section_headers_offset: u64,
}

impl<'a> ElfFile<'a> {
    pub fn executable(layout: &'a Layout<'a>, options: &Options) -> Result<Self, WriteError> {
        if let Some(&import) = layout.imports.first() {
            let name = layout.module.functions[import].name.span();
            return Err(WriteError::Limit(Problem::new(name, "a static executable cannot call an `extern` function")));
        }
        let start = layout.module.runtime(RuntimeFunction::Start).expect("an executable's layer has an entry point");
        let mut file = ElfFile::new(layout, options, Some(layout.positions[start]))?;
        let (text, address) = (file.address(Area::Text), |annex| file.sections.header(index_of_annex(annex)).sh_addr);
        for (index, annex) in file.annexes.iter_mut().enumerate() {
            relocations::apply(annex, address(index), text);
        }
        if let Some(index) = file.frame_index {
            let addresses = [address(index), address(index - 1), text];
            file.annexes[index].bytes = frame_index::contents(&file.annexes[index - 1], addresses);
        }
        Ok(file)
    }

    pub fn object(layout: &'a Layout<'a>, options: &Options) -> Result<Self, WriteError> {
        ElfFile::new(layout, options, None)
    }

    fn new(layout: &'a Layout<'a>, options: &Options, entry: Option<u32>) -> Result<Self, WriteError> {
        let mut annexes = annexes(layout, options)?;
        let frames = annexes.iter().position(|annex| annex.purpose == Purpose::Unwinding && entry.is_some());
        let frame_index = frames.map(|frames| {
            annexes.insert(frames + 1, frame_index::reserve(&annexes[frames]));
            frames + 1
        });
        let mut sections = Sections::new(layout, &annexes);
        let symbols = Symbols::new(layout, if entry.is_some() { 0 } else { sections.all.len() as u32 });
        let sized = |header, sh_size| SectionHeader { sh_size, ..header };

        let names = sized(encoder().strtab_section_header(), symbols.names_size);
        let names = sections.add(".strtab", names, Content::SymbolNames);
        let table = encoder().symtab_section_header(names, symbols.n_local);
        let table = sized(table, u64::from(symbols.count) * encoder().sym_size());
        let table = sections.add(".symtab", table, Content::Symbols);
        if entry.is_none() {
            relocations::add_sections(layout, &annexes, table, &mut sections);
            let note = SectionHeader { sh_type: elf::SHT_PROGBITS, sh_addralign: 1, ..SectionHeader::default() };
            sections.add(".note.GNU-stack", note, Content::Nothing);
        }
        let last = ".shstrtab";
        let names = sized(encoder().strtab_section_header(), (sections.names.len() + last.len() + 1) as u64);
        sections.add(last, names, Content::SectionNames);

        let n_segments = entry.map_or(0, |_| sections::n_segments(frame_index.is_some()));
        let headers_size = encoder().file_header_size() + n_segments * encoder().program_header_size();
        let section_headers_offset = sections.place(headers_size, entry.is_some()).next_multiple_of(8);
        Ok(ElfFile { layout, annexes, symbols, sections, entry, frame_index, section_headers_offset })
    }

    pub fn size(&self) -> u64 {
        self.section_headers_offset + (self.sections.all.len() as u64 + 1) * encoder().section_header_size()
    }

    pub fn write(&self, stream: &mut Stream) {
        let start = stream.position();
        let shape = self.write_headers(stream);
        for section in self.sections.in_file_order() {
            stream.pad(start + section.header.sh_offset, 0);
            self.write_content(section.content, stream);
            debug_assert_eq!(stream.position(), start + section.header.sh_offset + section.file_size());
        }
        stream.pad(start + self.section_headers_offset, 0);
        encoder().null_section_header(stream, &shape);
        for section in &self.sections.all {
            encoder().section_header(stream, &section.header);
        }
    }

    fn address(&self, area: Area) -> u64 {
        self.sections.header(index_of(area)).sh_addr
    }

    fn write_headers(&self, stream: &mut Stream) -> FileHeaderLayout {
        let segments = self.entry.map(|_| self.sections.segments(self.frame_index.map(index_of_annex)));
        let header = FileHeader {
            e_type: if self.entry.is_some() { elf::ET_EXEC } else { elf::ET_REL },
            e_machine: elf::EM_X86_64,
            e_entry: self.entry.map_or(0, |entry| self.address(Area::Text) + u64::from(entry)),
            ..FileHeader::default()
        };
        let shape = FileHeaderLayout {
            e_phoff: segments.as_ref().map_or(0, |_| encoder().file_header_size()),
            segment_num: segments.as_ref().map_or(0, |segments| segments.len() as u32),
            e_shoff: self.section_headers_offset,
            section_num: self.sections.all.len() as u32 + 1,
            shstrtab_index: self.sections.all.len() as u32,
        };
        encoder().file_header(stream, &header, &shape).expect("there are few sections and segments");
        for segment in segments.iter().flatten() {
            encoder().program_header(stream, segment);
        }
        shape
    }

    fn write_content(&self, content: Content, stream: &mut Stream) {
        match content {
            Content::Area(Area::Text) => {
                write_text(self.layout, self.entry.map(|_| Area::ALL.map(|area| self.address(area))), stream);
            }
            Content::Area(Area::Zeros) | Content::Nothing => {}
            Content::Area(area) => write_data(self.layout, area, stream),
            Content::Annex(index) => stream.write_bytes(&self.annexes[index].bytes),
            Content::TextRelocations => relocations::write_for_text(self.layout, &self.symbols, stream),
            Content::AnnexRelocations(index) => relocations::write_for_annex(&self.annexes, index, stream),
            Content::Symbols => self.symbols.write_table(&self.sections, stream),
            Content::SymbolNames => self.symbols.write_names(stream),
            Content::SectionNames => stream.write_bytes(&self.sections.names),
        }
    }
}
