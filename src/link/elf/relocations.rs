//! The relocations that an object leaves to the linker.

use object::elf;
use object::write::elf::{Rel, SectionHeader};

use super::sections::{Payload, SectionTable, encoder};
use super::symbols::SymbolTable;
use crate::link::Image;
use crate::link::section::{Referent, RelocationKind, Section};
use crate::link::stream::Stream;

/// Entries carry their addends.
pub const IS_RELA: bool = true;

/// Adds a section of relocations for each section that needs one.
pub fn add_sections(image: &Image, symbol_table: u32, sections: &mut SectionTable) {
    for section in &image.sections {
        let sh_size = image.relocation_count(section) as u64 * encoder().rel_size(IS_RELA);
        if sh_size > 0 {
            let (sh_link, sh_info) = (symbol_table, sections.index_of(section.id));
            let header = SectionHeader { sh_link, sh_info, sh_size, ..encoder().relocation_section_header(IS_RELA) };
            sections.add(&format!(".rela{}", section.id.name()), header, Payload::Relocations(section.id));
        }
    }
}

pub fn write(image: &Image, section: &Section, sections: &SectionTable, symbols: &SymbolTable, stream: &mut Stream) {
    image.for_each_relocation(section, |relocation| {
        let r_type = match relocation.kind {
            RelocationKind::Absolute64 => elf::R_X86_64_64,
            RelocationKind::Absolute32 => elf::R_X86_64_32,
            RelocationKind::Relative32 => elf::R_X86_64_PC32,
            RelocationKind::PltRelative32 => elf::R_X86_64_PLT32,
            RelocationKind::GotRelative32 => elf::R_X86_64_GOTPCREL,
        };
        let r_sym = match relocation.referent {
            // A section's symbol has the section's own index.
            Referent::Section(section) => sections.index_of(section),
            Referent::Import(import) => symbols.import_symbols[import as usize],
        };
        let entry = Rel { r_offset: relocation.offset.into(), r_sym, r_type, r_addend: relocation.addend };
        encoder().relocation(stream, IS_RELA, &entry);
    });
}
