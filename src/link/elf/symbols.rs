//! The symbol table and its names, which are produced as they are written.

use object::elf::{self, SymbolBind, SymbolInfo, SymbolType};
use object::write::WritableBuffer;
use object::write::elf::Sym;

use super::sections::{Sections, encoder, index_of};
use crate::ir::Linkage;
use crate::link::imports::{Imports, RUNTIME_PREFIX};
use crate::link::layout::{Area, Layout};
use crate::link::stream::Stream;
use crate::target::Body;

struct Symbol<'a> {
    /// The two parts of its name.
    name: [&'a [u8]; 2],
    bind: SymbolBind,
    kind: SymbolType,
    /// An index of a section, and the offset into it.
    place: Option<(u32, u32)>,
    size: u32,
}

/// After the null symbol come those of the first sections, under their sections' indices; then the private
/// functions, the globals, the exported functions and the imports.
pub struct Symbols<'a> {
    layout: &'a Layout<'a>,
    imports: Imports<'a>,
    n_sections: u32,
    pub n_local: u32,
    pub count: u32,
    pub names_size: u64,
}

impl<'a> Symbols<'a> {
    pub fn new(layout: &'a Layout<'a>, n_sections: u32) -> Self {
        let imports = Imports::new(layout);
        let mut symbols = Symbols { layout, imports, n_sections, n_local: 0, count: 0, names_size: 0 };
        let (mut n_local, mut count, mut names_size) = (1, 1, 1);
        symbols.for_each(|symbol| {
            n_local += u32::from(symbol.bind == elf::STB_LOCAL);
            count += 1;
            names_size += symbol.name_size();
        });
        (symbols.n_local, symbols.count, symbols.names_size) = (n_local, count, names_size);
        symbols
    }

    /// The index of the symbol for that entry of [`Layout::imports`].
    pub fn of_import(&self, import: u32) -> u32 {
        self.count - self.imports.symbols.len() as u32 + self.imports.indices[import as usize]
    }

    pub fn write_table(&self, sections: &Sections, stream: &mut Stream) {
        encoder().null_symbol(stream);
        let mut name_offset = 1;
        self.for_each(|symbol| {
            let entry = Sym {
                section: symbol.place.map(|(section, _)| section),
                st_name: if symbol.kind == elf::STT_SECTION { 0 } else { name_offset },
                st_info: SymbolInfo::new(symbol.bind, symbol.kind),
                st_other: Default::default(),
                st_shndx: elf::SHN_UNDEF,
                st_value: symbol.place.map_or(0, |(section, at)| sections.header(section).sh_addr + u64::from(at)),
                st_size: symbol.size.into(),
            };
            encoder().symbol(stream, &entry);
            name_offset += symbol.name_size() as u32;
        });
    }

    pub fn write_names(&self, stream: &mut Stream) {
        stream.append(&[0]);
        self.for_each(|Symbol { name: [prefix, name], kind, .. }| {
            if kind != elf::STT_SECTION {
                stream.write_bytes(prefix);
                stream.write_bytes(name);
                stream.append(&[0]);
            }
        });
    }

    fn for_each(&self, mut visit: impl FnMut(Symbol)) {
        let (layout, module) = (self.layout, self.layout.module);
        for section in 1..=self.n_sections {
            let place = Some((section, 0));
            visit(Symbol { name: [b"", b""], bind: elf::STB_LOCAL, kind: elf::STT_SECTION, place, size: 0 });
        }
        for body in layout.bodies {
            match module.functions[body.function].linkage {
                Linkage::Exported => {}
                Linkage::Runtime => visit(self.function(body, RUNTIME_PREFIX, elf::STB_LOCAL)),
                _ => visit(self.function(body, b"", elf::STB_LOCAL)),
            }
        }
        for (id, place) in layout.globals() {
            let global = &module.globals[id];
            let name = [if global.in_runtime { RUNTIME_PREFIX } else { b"" }, global.name.bytes(layout.sources)];
            let place = Some((index_of(place.area), place.offset));
            visit(Symbol { name, bind: elf::STB_LOCAL, kind: elf::STT_OBJECT, place, size: global.size() });
        }
        for body in layout.exports() {
            visit(self.function(body, b"", elf::STB_GLOBAL));
        }
        for import in &self.imports.symbols {
            let bind = if import.is_weak { elf::STB_WEAK } else { elf::STB_GLOBAL };
            visit(Symbol { name: [b"", &import.name], bind, kind: elf::STT_NOTYPE, place: None, size: 0 });
        }
    }

    #[inline]
    fn function(&self, body: &Body, prefix: &'a [u8], bind: SymbolBind) -> Symbol<'a> {
        let place = Some((index_of(Area::Text), self.layout.positions[body.function]));
        let size = self.layout.code(body).bytes.len() as u32;
        Symbol { name: [prefix, self.layout.name(body.function)], bind, kind: elf::STT_FUNC, place, size }
    }
}

impl Symbol<'_> {
    /// The room that its name takes in the string table.
    fn name_size(&self) -> u64 {
        if self.kind == elf::STT_SECTION { 0 } else { (self.name[0].len() + self.name[1].len() + 1) as u64 }
    }
}
