//! The tables for the system's loader. It binds every import at once, so that all it writes can then be made read-only.

use foldhash::{HashMap, HashSet};
use object::elf::{self, DynamicTag};
use object::write::WritableBuffer;
use object::write::elf::{GnuHashTable, Rel, SectionHeader};

use super::relocations::IS_RELA;
use super::sections::{DynamicTable, Payload, SectionTable, encoder};
use super::symbols::{defined, undefined};
use super::versions::VersionNeeds;
use crate::link::image::{Definition, SymbolKind};
use crate::link::input::{SharedLibrary, SharedSymbol};
use crate::link::linked::{Exports, Linked, Placement, Pointer};
use crate::link::section::SectionId;
use crate::link::stream::Stream;

/// The ABI fixes this path.
pub const INTERPRETER: &str = "/lib64/ld-linux-x86-64.so.2";

/// The sizes of the hash table's parts, as lld has them.
const SYMBOLS_PER_BUCKET: u32 = 4;
const SYMBOLS_PER_BLOOM_WORD: u32 = 5;
const BLOOM_SHIFT: u32 = 26;

/// What the system's loader is told, besides what the code needs.
#[derive(Clone, Copy, Default)]
pub struct Loading<'a> {
    /// What programs that need this library will record. Empty for none.
    pub own_name: &'a [u8],
    /// Where its libraries are sought, with colons between.
    pub run_path: &'a [u8],
    /// Whether an executable shows all its symbols to the libraries that it opens.
    pub exports_all: bool,
}

/// How a linked file stands to the shared libraries around it.
pub struct DynamicInterface<'a> {
    pub is_executable: bool,
    pub loading: Loading<'a>,
    /// Of several weak definitions, only the one that is here counts.
    pub chosen: &'a Exports<'a>,
    pub libraries: Vec<&'a SharedLibrary<'a>>,
    /// For each external, which of the libraries defines it, if any does.
    pub providers: Vec<Option<(usize, SharedSymbol<'a>)>>,
}

struct Export<'a> {
    part: usize,
    definition: Definition<'a>,
    hash: u32,
}

/// The symbols are the null one, the externals, and the exports in the order of their buckets.
pub struct DynamicTables<'a> {
    linked: &'a Linked<'a>,
    interface: &'a DynamicInterface<'a>,
    exports: Vec<Export<'a>>,
    hash: GnuHashTable,
    names: Vec<u8>,
    /// The entries of the directory that hold a name.
    named_entries: Vec<(DynamicTag, u64)>,
    /// For each symbol but the null one.
    symbol_names: Vec<u32>,
    versions: VersionNeeds<'a>,
    version_needs: Vec<u8>,
    pointers: Vec<Pointer<'a>>,
}

impl<'a> DynamicTables<'a> {
    pub fn new(linked: &'a Linked<'a>, interface: &'a DynamicInterface<'a>) -> Self {
        let mut exports = exports(linked, interface);
        let symbol_count = exports.len() as u32;
        let hash = GnuHashTable {
            bucket_count: (symbol_count / SYMBOLS_PER_BUCKET).max(1),
            bloom_count: (symbol_count / SYMBOLS_PER_BLOOM_WORD).next_power_of_two(),
            bloom_shift: BLOOM_SHIFT,
            symbol_base: 1 + linked.externals.len() as u32,
            symbol_count,
        };
        exports.sort_by_cached_key(|export| export.hash % hash.bucket_count);

        let mut names = vec![0];
        let mut add_name = |name: &[u8]| {
            let offset = names.len() as u32;
            names.extend(name);
            names.push(0);
            offset
        };
        let library_names: Vec<u32> = interface.libraries.iter().map(|library| add_name(library.name)).collect();
        let mut named_entries: Vec<_> = library_names.iter().map(|&name| (elf::DT_NEEDED, name.into())).collect();
        let others = [(elf::DT_SONAME, interface.loading.own_name), (elf::DT_RUNPATH, interface.loading.run_path)];
        let others = others.into_iter().filter(|(_, name)| !name.is_empty());
        named_entries.extend(others.map(|(tag, name)| (tag, add_name(name).into())));
        let externals = linked.externals.iter().map(|external| &*external.import.name);
        let symbol_names = externals.chain(exports.iter().map(|it| it.definition.name.declared)).map(&mut add_name);
        let symbol_names = symbol_names.collect();
        let versions = VersionNeeds::new(interface.providers.iter().filter_map(version_of).collect());
        let (version_needs, pointers) = (versions.table(&library_names, add_name), linked.pointers());
        DynamicTables {
            linked,
            interface,
            exports,
            hash,
            names,
            named_entries,
            symbol_names,
            versions,
            version_needs,
            pointers,
        }
    }

    /// Adds all but the directory, and returns the index of the names.
    pub fn add_read_only(&self, sections: &mut SectionTable) -> u32 {
        let mut add = |name, table, header, sh_size| {
            sections.add(name, SectionHeader { sh_size, ..header }, Payload::Dynamic(table))
        };
        if self.interface.is_executable {
            let header = SectionHeader { sh_type: elf::SHT_PROGBITS, ..encoder().dynstr_section_header() };
            add(".interp", DynamicTable::Interpreter, header, INTERPRETER.len() as u64 + 1);
        }
        let GnuHashTable { bucket_count, bloom_count, symbol_base, symbol_count, .. } = self.hash;
        let names = add(".dynstr", DynamicTable::Names, encoder().dynstr_section_header(), self.names.len() as u64);
        let size = u64::from(symbol_base + symbol_count) * encoder().sym_size();
        let symbols = add(".dynsym", DynamicTable::Symbols, encoder().dynsym_section_header(names, 1), size);
        let size = encoder().gnu_hash_size(bloom_count, bucket_count, symbol_count);
        add(".gnu.hash", DynamicTable::Hash, encoder().gnu_hash_section_header(symbols), size);
        if !self.version_needs.is_empty() {
            let size = encoder().gnu_versym_size(symbol_base + symbol_count);
            add(".gnu.version", DynamicTable::Versions, encoder().gnu_versym_section_header(symbols), size);
            let header = encoder().gnu_verneed_section_header(names, self.versions.library_count() as u16);
            add(".gnu.version_r", DynamicTable::VersionNeeds, header, self.version_needs.len() as u64);
        }
        if !self.pointers.is_empty() {
            let header = encoder().relocation_section_header(IS_RELA);
            let header = SectionHeader { sh_flags: elf::SHF_ALLOC, sh_link: symbols, ..header };
            let size = self.pointers.len() as u64 * encoder().rel_size(IS_RELA);
            add(".rela.dyn", DynamicTable::Relocations, header, size);
        }
        names
    }

    /// The sections that it leads to must be there already.
    pub fn add_directory(&self, names: u32, sections: &mut SectionTable) {
        let sh_size = self.directory(sections).len() as u64 * encoder().dyn_size();
        let header = SectionHeader { sh_size, ..encoder().dynamic_section_header(names) };
        sections.add(".dynamic", header, Payload::Dynamic(DynamicTable::Directory));
    }

    fn directory(&self, sections: &SectionTable) -> Vec<(DynamicTag, u64)> {
        use Payload::{Dynamic, Program};
        let mut entries = self.named_entries.clone();
        let tags = [
            (Dynamic(DynamicTable::Names), elf::DT_STRTAB, Some(elf::DT_STRSZ), None),
            (Dynamic(DynamicTable::Symbols), elf::DT_SYMTAB, None, Some((elf::DT_SYMENT, encoder().sym_size()))),
            (Dynamic(DynamicTable::Hash), elf::DT_GNU_HASH, None, None),
            (Dynamic(DynamicTable::Versions), elf::DT_VERSYM, None, None),
            (
                Dynamic(DynamicTable::VersionNeeds),
                elf::DT_VERNEED,
                None,
                Some((elf::DT_VERNEEDNUM, self.versions.library_count() as u64)),
            ),
            (
                Dynamic(DynamicTable::Relocations),
                elf::DT_RELA,
                Some(elf::DT_RELASZ),
                Some((elf::DT_RELAENT, encoder().rel_size(IS_RELA))),
            ),
            (Program(SectionId::InitArray), elf::DT_INIT_ARRAY, Some(elf::DT_INIT_ARRAYSZ), None),
            (Program(SectionId::FiniArray), elf::DT_FINI_ARRAY, Some(elf::DT_FINI_ARRAYSZ), None),
        ];
        for (payload, address_tag, size_tag, other) in tags {
            if let Some(header) = sections.find(payload) {
                entries.push((address_tag, header.sh_addr));
                entries.extend(size_tag.map(|tag| (tag, header.sh_size)).into_iter().chain(other));
            }
        }
        let mut flags = elf::DF_1_NOW;
        if self.interface.is_executable {
            // The loader leaves its list of libraries here, for debuggers.
            entries.push((elf::DT_DEBUG, 0));
            flags |= elf::DF_1_PIE;
        }
        entries.extend([(elf::DT_FLAGS, elf::DF_BIND_NOW.0), (elf::DT_FLAGS_1, flags.0), (elf::DT_NULL, 0)]);
        entries
    }

    pub fn write(&self, table: DynamicTable, sections: &SectionTable, placement: &Placement, stream: &mut Stream) {
        match table {
            DynamicTable::Interpreter => stream.write_bytes(&[INTERPRETER.as_bytes(), &[0]].concat()),
            DynamicTable::Names => stream.write_bytes(&self.names),
            DynamicTable::Symbols => self.write_symbols(sections, placement, stream),
            DynamicTable::Hash => encoder().gnu_hash_table(stream, &self.hash, |at| self.exports[at as usize].hash),
            DynamicTable::Versions => {
                let index =
                    |provider| version_of(provider).map_or(elf::VER_NDX_GLOBAL, |it| self.versions.index_of(it));
                let indices = [elf::VER_NDX_LOCAL].into_iter().chain(self.interface.providers.iter().map(index));
                let indices = indices.chain(self.exports.iter().map(|_| elf::VER_NDX_GLOBAL));
                indices.for_each(|index| encoder().gnu_versym(stream, index.into()));
            }
            DynamicTable::VersionNeeds => stream.write_bytes(&self.version_needs),
            DynamicTable::Relocations => {
                // An executable may take a copy of a library's data, which the library must then use too.
                let is_movable = |export: &Export| export.definition.kind == SymbolKind::Data;
                let numbered = (self.hash.symbol_base..).zip(&self.exports);
                let movable = numbered.filter(|(_, export)| !self.interface.is_executable && is_movable(export));
                let movable = movable.map(|(symbol, export)| (export.definition.name.declared, symbol)).collect();
                let entries = self.pointers.iter().map(|pointer| relocation(pointer, &movable, placement));
                entries.for_each(|entry| encoder().relocation(stream, IS_RELA, &entry));
            }
            DynamicTable::Directory => {
                for (tag, value) in self.directory(sections) {
                    encoder().dynamic(stream, tag, value).expect("any value fits 64 bits");
                }
            }
        }
    }

    fn write_symbols(&self, sections: &SectionTable, placement: &Placement, stream: &mut Stream) {
        encoder().null_symbol(stream);
        let (of_externals, of_exports) = self.symbol_names.split_at(self.linked.externals.len());
        for ((external, provider), &name) in
            self.linked.externals.iter().zip(&self.interface.providers).zip(of_externals)
        {
            let is_function = provider.is_some_and(|(_, symbol)| symbol.is_function);
            let kind = if is_function { elf::STT_FUNC } else { elf::STT_NOTYPE };
            encoder().symbol(stream, &undefined(name, external.import.binding, kind));
        }
        for (export, &name) in self.exports.iter().zip(of_exports) {
            encoder().symbol(stream, &defined(name, &export.definition, sections, &placement[export.part].sections));
        }
    }
}

/// An executable exports only what libc and libm refer to, or define too. Any other library may bring in more, whose
/// needs are unknown, so then it exports all.
fn exports<'a>(linked: &'a Linked<'a>, interface: &DynamicInterface) -> Vec<Export<'a>> {
    let DynamicInterface { is_executable, libraries, .. } = interface;
    let exports_all =
        !is_executable || interface.loading.exports_all || !libraries.iter().all(|library| library.is_libc_or_libm());
    let asking = if exports_all { &[] } else { &libraries[..] };
    let wanted: HashSet<&[u8]> = asking.iter().flat_map(|library| library.imports()).map(|it| it.name).collect();
    let is_known = |name| wanted.contains(name) || libraries.iter().any(|library| library.find(name).is_some());
    let mut exports = Vec::new();
    for (index, part) in linked.parts().enumerate() {
        part.for_each_export(|definition| {
            let name = definition.name.declared;
            let is_chosen = || !definition.binding.is_weak() || interface.chosen[name].0 == index;
            if definition.binding.is_visible() && is_chosen() && (exports_all || is_known(name)) {
                exports.push(Export { part: index, definition, hash: elf::gnu_hash(name) });
            }
        });
    }
    exports
}

fn version_of<'a>(provider: &Option<(usize, SharedSymbol<'a>)>) -> Option<(usize, &'a [u8])> {
    provider.and_then(|(library, symbol)| Some((library, symbol.version?)))
}

/// `movable` has the symbol of each export whose address is left to the loader.
fn relocation(pointer: &Pointer, movable: &HashMap<&[u8], u32>, placement: &Placement) -> Rel {
    let &Pointer { part, section, relocation, external, name } = pointer;
    let (r_type, r_sym, start) = match external.map(|index| 1 + index).or_else(|| movable.get(name).copied()) {
        Some(symbol) if section == SectionId::Got => (elf::R_X86_64_GLOB_DAT, symbol, 0),
        Some(symbol) => (elf::R_X86_64_64, symbol, 0),
        None => (elf::R_X86_64_RELATIVE, 0, relocation.target(&placement[part])),
    };
    let r_addend = start.wrapping_add_signed(relocation.addend) as i64;
    Rel { r_offset: placement[part].sections[section] + u64::from(relocation.offset), r_sym, r_type, r_addend }
}
