//! The symbol table and its names, which are produced as they are written.

use object::elf::{self, SymbolBind, SymbolInfo};
use object::write::WritableBuffer;
use object::write::elf::Sym;

use super::sections::{SectionTable, encoder};
use crate::link::Image;
use crate::link::image::{Binding, Definition, SymbolKind};
use crate::link::section::Addresses;
use crate::link::stream::Stream;

/// The string table opens with the empty name.
const FIRST_NAME_OFFSET: u32 = 1;

/// After the null symbol come those of the first sections, under their sections' indices; then the image's
/// definitions, locals first; then its imports.
pub struct SymbolTable<'a> {
    image: &'a Image<'a>,
    section_symbols: u32,
    pub first_global: u32,
    pub first_import: u32,
    pub names_size: u64,
}

impl<'a> SymbolTable<'a> {
    pub fn new(image: &'a Image<'a>, section_symbols: u32) -> Self {
        let first_definition = 1 + section_symbols;
        let (mut first_global, mut first_import) = (first_definition, first_definition);
        let mut names_size = image.imports().iter().map(|import| import.name.len() + 1).sum::<usize>();
        image.definitions().for_each(|definition| {
            first_global += u32::from(definition.binding == Binding::Local);
            first_import += 1;
            names_size += definition.name.size() + 1;
        });
        let names_size = u64::from(FIRST_NAME_OFFSET) + names_size as u64;
        SymbolTable { image, section_symbols, first_global, first_import, names_size }
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        (u64::from(self.first_import) + self.image.imports().len() as u64) * encoder().sym_size()
    }

    pub fn write(&self, sections: &SectionTable, addresses: &Addresses, stream: &mut Stream) {
        let undefined = |st_name, bind, kind| Sym {
            section: None,
            st_name,
            st_info: SymbolInfo::new(bind, kind),
            st_other: Default::default(),
            st_shndx: elf::SHN_UNDEF,
            st_value: 0,
            st_size: 0,
        };
        encoder().null_symbol(stream);
        for section in 1..=self.section_symbols {
            encoder().symbol(stream, &Sym { section: Some(section), ..undefined(0, elf::STB_LOCAL, elf::STT_SECTION) });
        }
        let mut name_offset = FIRST_NAME_OFFSET;
        self.image.definitions().for_each(|Definition { name, binding, kind, place, size }| {
            let kind = match kind {
                SymbolKind::Function => elf::STT_FUNC,
                SymbolKind::Data => elf::STT_OBJECT,
            };
            let entry = Sym {
                section: Some(sections.index_of(place.section)),
                st_value: addresses[place.section] + u64::from(place.offset),
                st_size: size.into(),
                ..undefined(name_offset, bind(binding), kind)
            };
            encoder().symbol(stream, &entry);
            name_offset += name.size() as u32 + 1;
        });
        for import in self.image.imports() {
            encoder().symbol(stream, &undefined(name_offset, bind(import.binding), elf::STT_NOTYPE));
            name_offset += import.name.len() as u32 + 1;
        }
    }

    pub fn write_names(&self, stream: &mut Stream) {
        stream.append(&[0]);
        self.image.definitions().for_each(|Definition { name, .. }| {
            if !name.prefix.is_empty() {
                stream.write_bytes(name.prefix);
            }
            stream.write_bytes(name.declared);
            stream.append(&[0]);
        });
        for import in self.image.imports() {
            stream.write_bytes(&import.name);
            stream.append(&[0]);
        }
    }
}

fn bind(binding: Binding) -> SymbolBind {
    match binding {
        Binding::Local => elf::STB_LOCAL,
        Binding::Global | Binding::Sought => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
    }
}
