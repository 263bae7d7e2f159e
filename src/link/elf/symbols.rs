//! The symbol table and its names, which are produced as they are written.

use foldhash::HashMap;
use object::elf::{self, SymbolBind, SymbolInfo, SymbolType};
use object::write::WritableBuffer;
use object::write::elf::Sym;

use super::sections::{SectionTable, encoder};
use crate::link::image::{Binding, Definition, Import, SymbolKind};
use crate::link::part::Part;
use crate::link::section::{Addresses, BySection};
use crate::link::stream::Stream;

/// The string table opens with the empty name.
const FIRST_NAME_OFFSET: u32 = 1;

/// After the null symbol come those of the first sections, under their sections' indices; then the parts' locals,
/// their exports, and the imports.
pub struct SymbolTable<'a> {
    parts: Vec<Part<'a>>,
    imports: Vec<&'a Import<'a>>,
    section_symbols: u32,
    pub first_global: u32,
    first_import: u32,
    /// The symbol for each import that was given. One that a part also defines has no symbol of its own.
    pub import_symbols: Vec<u32>,
    pub names_size: u64,
}

impl<'a> SymbolTable<'a> {
    pub fn new(parts: Vec<Part<'a>>, mut imports: Vec<&'a Import<'a>>, section_symbols: u32) -> Self {
        let first_definition = 1 + section_symbols;
        let (mut first_global, mut first_import) = (first_definition, first_definition);
        let (mut names_size, mut replaceable) = (0, HashMap::default());
        for_each_definition(&parts, |_, definition| {
            let Definition { name, binding, kind, .. } = definition;
            if binding != Binding::Local && (binding.is_weak() || kind == SymbolKind::Data) {
                replaceable.insert(name.declared, first_import);
            }
            first_global += u32::from(definition.binding == Binding::Local);
            first_import += 1;
            names_size += definition.name.size() + 1;
        });
        let mut own_symbols = first_import..;
        let symbol_of = |import: &&Import| replaceable.get(&*import.name).copied().or_else(|| own_symbols.next());
        let import_symbols = imports.iter().filter_map(symbol_of).collect();
        imports.retain(|import| !replaceable.contains_key(&*import.name));
        names_size += imports.iter().map(|import| import.name.len() + 1).sum::<usize>();
        let names_size = u64::from(FIRST_NAME_OFFSET) + names_size as u64;
        SymbolTable { parts, imports, section_symbols, first_global, first_import, import_symbols, names_size }
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        (u64::from(self.first_import) + self.imports.len() as u64) * encoder().sym_size()
    }

    /// `placement` has the addresses for each part.
    pub fn write(&self, sections: &SectionTable, placement: &[Addresses], stream: &mut Stream) {
        encoder().null_symbol(stream);
        for section in 1..=self.section_symbols {
            encoder().symbol(stream, &Sym { section: Some(section), ..undefined(0, Binding::Local, elf::STT_SECTION) });
        }
        let mut name_offset = FIRST_NAME_OFFSET;
        for_each_definition(&self.parts, |part, definition| {
            encoder().symbol(stream, &defined(name_offset, &definition, sections, &placement[part].sections));
            name_offset += definition.name.size() as u32 + 1;
        });
        for import in &self.imports {
            encoder().symbol(stream, &undefined(name_offset, import.binding, elf::STT_NOTYPE));
            name_offset += import.name.len() as u32 + 1;
        }
    }

    pub fn write_names(&self, stream: &mut Stream) {
        stream.append(&[0]);
        for_each_definition(&self.parts, |_, Definition { name, .. }| {
            if !name.prefix.is_empty() {
                stream.write_bytes(name.prefix);
            }
            stream.write_bytes(name.declared);
            stream.append(&[0]);
        });
        for import in &self.imports {
            stream.write_bytes(&import.name);
            stream.append(&[0]);
        }
    }
}

/// Each comes with the index of its part.
fn for_each_definition<'a>(parts: &[Part<'a>], mut visit: impl FnMut(usize, Definition<'a>)) {
    parts.iter().enumerate().for_each(|(index, part)| part.for_each_local(|local| visit(index, local)));
    parts.iter().enumerate().for_each(|(index, part)| part.for_each_export(|export| visit(index, export)));
}

#[inline]
pub fn undefined(st_name: u32, binding: Binding, kind: SymbolType) -> Sym {
    let st_other = if binding.is_hidden() { elf::STV_HIDDEN.into() } else { Default::default() };
    let st_info = SymbolInfo::new(bind(binding), kind);
    Sym { section: None, st_name, st_info, st_other, st_shndx: elf::SHN_UNDEF, st_value: 0, st_size: 0 }
}

#[inline]
pub fn defined(st_name: u32, definition: &Definition, sections: &SectionTable, starts: &BySection<u64>) -> Sym {
    let &Definition { binding, kind, place, size, .. } = definition;
    let kind = match kind {
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::Data => elf::STT_OBJECT,
    };
    Sym {
        section: Some(sections.index_of(place.section)),
        st_value: starts[place.section] + u64::from(place.offset),
        st_size: size.into(),
        ..undefined(st_name, binding, kind)
    }
}

fn bind(binding: Binding) -> SymbolBind {
    match binding {
        Binding::Local => elf::STB_LOCAL,
        Binding::Global | Binding::Hidden | Binding::Sought => elf::STB_GLOBAL,
        Binding::Weak | Binding::WeakAndHidden => elf::STB_WEAK,
    }
}
