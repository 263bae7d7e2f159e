//! Reads an object of the form that sic writes, and checks all that the linker relies on.

use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian, SectionIndex, SymbolIndex, elf};

use super::{Elf, Makers, Refusal, header};
use crate::link::dwarf::FUNCTION_ADDRESS_IN_FDE;
use crate::link::glue::ENTRY_BYTES;
use crate::link::image::{Binding, Definition, Import, MAX_IMAGE_BYTES, SymbolKind, SymbolName};
use crate::link::part::Object;
use crate::link::section::{
    Contents, PAGE_SIZE, Place, Referent, RelocationKind, Section, SectionId, SectionRelocation,
};
use crate::support::source::Span;

const LE: LittleEndian = LittleEndian;

/// Every release has written these sections first, in this order, which no assembler does.
const OWN_FIRST_SECTIONS: [SectionId; 4] = [SectionId::Text, SectionId::ReadOnlyData, SectionId::Data, SectionId::Bss];

struct Reader<'a> {
    bytes: &'a [u8],
    table: SectionTable<'a, Elf>,
    symbols: SymbolTable<'a, Elf>,
    /// By section index. `None` for one that is not linked.
    ids: Vec<Option<SectionId>>,
    /// By symbol index. Only a symbol that is referred to becomes an import.
    import_indices: Vec<Option<u32>>,
    object: Object<'a>,
}

pub fn read(name: String, bytes: &[u8], makers: Makers) -> Result<Object<'_>, Refusal> {
    let header = header(bytes)?;
    if header.e_type(LE) != elf::ET_REL {
        return Err("is not an object or a library".into());
    }
    let table = header.sections(LE, bytes)?;
    if makers == Makers::Sic && !is_own(&table) {
        return Err("was not written by sic".into());
    }
    let symbols = table.symbols(LE, bytes, elf::SHT_SYMTAB)?;
    let (import_indices, object) = (vec![None; symbols.len()], Object { name, ..Object::default() });
    let mut reader = Reader { bytes, table, symbols, ids: Vec::new(), import_indices, object };
    table.iter().try_for_each(|section| reader.add_section(section))?;
    symbols.enumerate().try_for_each(|(index, symbol)| reader.add_definition(index, symbol))?;
    table.iter().try_for_each(|section| reader.add_relocations(section))?;
    Ok(reader.object)
}

fn is_own(table: &SectionTable<Elf>) -> bool {
    let names = || table.iter().skip(1).map(|section| table.section_name(LE, section).unwrap_or_default());
    names().take(OWN_FIRST_SECTIONS.len()).eq(OWN_FIRST_SECTIONS.map(|id| id.name().as_bytes()))
        && names().skip_while(|&name| name != b".strtab").nth(1) == Some(b".symtab")
}

fn unsupported(what: &str, name: &[u8]) -> Refusal {
    Refusal(format!("has {what} `{}` that sic cannot link", String::from_utf8_lossy(name)))
}

impl<'a> Reader<'a> {
    fn add_section(&mut self, header: &elf::SectionHeader64<LittleEndian>) -> Result<(), Refusal> {
        let name = self.table.section_name(LE, header)?;
        let id = SectionId::ALL.into_iter().find(|id| id.name().as_bytes() == name);
        let is_repeated = id.is_some() && self.ids.contains(&id);
        self.ids.push(id);
        let (size, alignment, flags) = (header.sh_size(LE), header.sh_addralign(LE).max(1), header.sh_flags(LE));
        let Some(id) = id else {
            let is_loaded = flags.contains(elf::SHF_ALLOC) && header.sh_type(LE) != elf::SHT_NOTE;
            let matters = size > 0 && (is_loaded || header.sh_type(LE) == elf::SHT_REL);
            return if matters { Err(unsupported("a section", name)) } else { Ok(()) };
        };
        let is_array = matches!(id, SectionId::InitArray | SectionId::FiniArray);
        let is_usual = !is_repeated
            && !matches!(id, SectionId::Plt | SectionId::Got)
            && !flags.contains(elf::SHF_COMPRESSED)
            && (header.sh_type(LE) == elf::SHT_NOBITS) == (id == SectionId::Bss)
            && (size <= MAX_IMAGE_BYTES && alignment.is_power_of_two() && alignment <= PAGE_SIZE)
            && (!is_array || (size.is_multiple_of(ENTRY_BYTES.into()) && alignment <= ENTRY_BYTES.into()));
        if !is_usual {
            return Err(unsupported("a section", name));
        }
        let contents = match id {
            SectionId::Bss => Contents::Zeros,
            _ => Contents::Bytes { bytes: header.data(LE, self.bytes)?.into(), relocations: Vec::new() },
        };
        self.object.sections.push(Section { id, size, alignment, contents });
        Ok(())
    }

    /// `None` unless the symbol is in a section that is linked.
    fn place_of(&self, index: SymbolIndex, symbol: &elf::Sym64<LittleEndian>) -> Result<Option<Place>, Refusal> {
        let section = self.symbols.symbol_section(LE, symbol, index)?.and_then(|at| self.id_of(at));
        Ok(section.zip(symbol.st_value(LE).try_into().ok()).map(|(section, offset)| Place { section, offset }))
    }

    fn id_of(&self, section: SectionIndex) -> Option<SectionId> {
        self.ids.get(section.0).copied().flatten()
    }

    fn add_definition(&mut self, index: SymbolIndex, symbol: &elf::Sym64<LittleEndian>) -> Result<(), Refusal> {
        if symbol.is_undefined(LE) || symbol.st_type() == elf::STT_SECTION {
            return Ok(());
        }
        let name = self.symbols.symbol_name(LE, symbol)?;
        let is_plain = [elf::STT_NOTYPE, elf::STT_FUNC, elf::STT_OBJECT].contains(&symbol.st_type());
        let (binding, place) = match (symbol.st_bind(), self.place_of(index, symbol)?) {
            (elf::STB_LOCAL, None) => return Ok(()),
            (elf::STB_LOCAL, Some(place)) if is_plain => (Binding::Local, place),
            (bind @ (elf::STB_GLOBAL | elf::STB_WEAK), Some(place)) if is_plain => {
                let is_visible = [elf::STV_DEFAULT, elf::STV_PROTECTED].contains(&symbol.st_visibility());
                (Binding::shown(bind == elf::STB_WEAK, !is_visible), place)
            }
            _ => return Err(unsupported("a symbol", name)),
        };
        let kind = if place.section == SectionId::Text { SymbolKind::Function } else { SymbolKind::Data };
        let list = if binding == Binding::Local { &mut self.object.locals } else { &mut self.object.exports };
        list.push(Definition { name: SymbolName::plain(name), binding, kind, place, size: symbol.st_size(LE) as u32 });
        Ok(())
    }

    fn add_relocations(&mut self, header: &elf::SectionHeader64<LittleEndian>) -> Result<(), Refusal> {
        let Some(((entries, _), id)) = header.rela(LE, self.bytes)?.zip(self.id_of(header.info_link(LE))) else {
            return Ok(());
        };
        let refusal = || Refusal(format!("has a relocation in `{}` that sic cannot link", id.name()));
        let read = entries.iter().map(|entry| self.relocation(entry, id)?.ok_or_else(refusal));
        let mut found = read.collect::<Result<Vec<_>, _>>()?;
        found.sort_by_key(|relocation| relocation.offset);
        let section = self.object.sections.iter_mut().find(|section| section.id == id).expect("it has an id");
        let end = found.iter().try_fold(0, |end, relocation| {
            let start = u64::from(relocation.offset);
            (end <= start).then_some(start + relocation.kind.size() as u64)
        });
        match &mut section.contents {
            Contents::Bytes { relocations, .. }
                if relocations.is_empty() && end.is_some_and(|end| end <= section.size) =>
            {
                *relocations = found;
                Ok(())
            }
            _ => Err(refusal()),
        }
    }

    /// `None` if it would need the loader to change code or to copy data, or has no meaning in that section.
    fn relocation(
        &mut self,
        entry: &elf::Rela64<LittleEndian>,
        within: SectionId,
    ) -> Result<Option<SectionRelocation>, Refusal> {
        use RelocationKind::*;
        let index = SymbolIndex(entry.r_sym(LE, false) as usize);
        let symbol = self.symbols.symbol(index)?;
        // Another definition may take the place of a weak one, or of data that is exported.
        let is_by_name = symbol.st_bind() != elf::STB_LOCAL
            && (symbol.is_weak() || symbol.st_type() == elf::STT_OBJECT)
            && within.protection().is_some()
            && entry.r_type(LE, false) != elf::R_X86_64_PC32;
        let (referent, start) = match self.place_of(index, symbol)? {
            Some(_) if is_by_name => (Referent::Import(self.import(index, symbol)?), 0),
            Some(place) => (Referent::Section(place.section), place.offset),
            None if symbol.is_undefined(LE) => (Referent::Import(self.import(index, symbol)?), 0),
            None => return Ok(None),
        };
        let (Ok(offset), is_import) = (entry.r_offset(LE).try_into(), matches!(referent, Referent::Import(_))) else {
            return Ok(None);
        };
        let is_loaded = |section: SectionId| section.protection().is_some();
        let kind = match (within, entry.r_type(LE, false)) {
            (SectionId::Text, elf::R_X86_64_PLT32) if is_import => PltRelative32,
            (SectionId::Text, elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX)
                if is_import =>
            {
                GotRelative32
            }
            (SectionId::Text | SectionId::ReadOnlyData, elf::R_X86_64_PC32 | elf::R_X86_64_PLT32) if !is_import => {
                Relative32
            }
            (SectionId::EhFrame, elf::R_X86_64_PC32) if !is_import && offset >= FUNCTION_ADDRESS_IN_FDE => Relative32,
            (SectionId::Data | SectionId::InitArray | SectionId::FiniArray, elf::R_X86_64_64) => Absolute64,
            (_, elf::R_X86_64_64) if !is_loaded(within) => Absolute64,
            (_, elf::R_X86_64_32) if !is_loaded(within) => Absolute32,
            _ => return Ok(None),
        };
        Ok(Some(SectionRelocation { offset, kind, referent, addend: entry.r_addend(LE).wrapping_add(start.into()) }))
    }

    fn import(&mut self, index: SymbolIndex, symbol: &elf::Sym64<LittleEndian>) -> Result<u32, Refusal> {
        let (name, imports) = (self.symbols.symbol_name(LE, symbol)?, &mut self.object.imports);
        Ok(*self.import_indices[index.0].get_or_insert_with(|| {
            let binding = if symbol.is_weak() { Binding::Weak } else { Binding::Global };
            imports.push(Import { name: name.into(), binding, span: Span::default() });
            imports.len() as u32 - 1
        }))
    }
}
