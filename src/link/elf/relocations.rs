//! References between sections: left for the linker in an object, applied in an executable.

use object::elf;
use object::write::elf::{Rel, SectionHeader};

use super::sections::{Content, Sections, encoder, index_of, index_of_annex};
use super::symbols::Symbols;
use crate::link::annex::{Annex, Target};
use crate::link::code::Symbol;
use crate::link::contents::stored_offset;
use crate::link::layout::{Area, Layout, Place};
use crate::link::stream::Stream;

/// Adds a section of relocations for each section that needs one.
pub fn add_sections(layout: &Layout, annexes: &[Annex], symbol_table: u32, sections: &mut Sections) {
    let mut add = |name: &str, sh_info, count: usize, content| {
        if count > 0 {
            let (header, sh_size) =
                (encoder().relocation_section_header(true), count as u64 * encoder().rel_size(true));
            let header = SectionHeader { sh_link: symbol_table, sh_info, sh_size, ..header };
            sections.add(&format!(".rela{name}"), header, content);
        }
    };
    add(Area::Text.name(), index_of(Area::Text), layout.outward_references, Content::TextRelocations);
    for (index, annex) in annexes.iter().enumerate() {
        add(annex.name, index_of_annex(index), annex.fixups.len(), Content::AnnexRelocations(index));
    }
}

pub fn write_for_text(layout: &Layout, symbols: &Symbols, stream: &mut Stream) {
    let mut unseen = 0;
    for body in layout.bodies {
        let code = layout.code(body);
        for relocation in code.relocations {
            let import = |function| symbols.of_import(layout.positions[function]);
            let (r_type, r_sym, offset) = match (layout.place(relocation.symbol, &mut unseen), relocation.symbol) {
                (Some(Place { area: Area::Text, .. }), _) => continue,
                (Some(Place { area, offset }), _) => (elf::R_X86_64_PC32, index_of(area), offset),
                (None, Symbol::Function(function)) => (elf::R_X86_64_PLT32, import(function), 0),
                (None, Symbol::Got(function)) => (elf::R_X86_64_GOTPCREL, import(function), 0),
                (None, _) => unreachable!("only functions are imported"),
            };
            let r_offset = u64::from(layout.positions[body.function] + relocation.offset);
            let r_addend = i64::from(offset) + i64::from(stored_offset(code.bytes, relocation.offset as usize)) - 4;
            encoder().relocation(stream, true, &Rel { r_offset, r_sym, r_type, r_addend });
        }
    }
}

pub fn write_for_annex(annexes: &[Annex], index: usize, stream: &mut Stream) {
    for fixup in &annexes[index].fixups {
        let (r_type, r_sym) = match fixup.target {
            Target::Code => (elf::R_X86_64_64, index_of(Area::Text)),
            Target::CodeDistance => (elf::R_X86_64_PC32, index_of(Area::Text)),
            Target::Section(section) => {
                let target = annexes.iter().position(|annex| annex.name == section.name());
                (elf::R_X86_64_32, index_of_annex(target.expect("a section that is referred to is not empty")))
            }
        };
        let entry = Rel { r_offset: fixup.offset as u64, r_sym, r_type, r_addend: fixup.addend.into() };
        encoder().relocation(stream, true, &entry);
    }
}

/// Fills in an annex that is loaded at `address`, with the text at `text`.
pub fn apply(annex: &mut Annex, address: u64, text: u64) {
    for fixup in &annex.fixups {
        let base = match fixup.target {
            Target::Code => text,
            Target::CodeDistance => text.wrapping_sub(address + fixup.offset as u64),
            Target::Section(_) => 0,
        };
        let value = base.wrapping_add(fixup.addend.into()).to_le_bytes();
        annex.bytes[fixup.offset..][..fixup.size()].copy_from_slice(&value[..fixup.size()]);
    }
}
