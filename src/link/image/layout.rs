//! Where each function and each piece of data lies within its section.

use super::constants::Cursor;
use super::literals::Literals;
use crate::ir::{Declaration, FunctionId, Global, GlobalId, Linkage, Module, Pointer, Table, Type, index};
use crate::link::code::{CompiledFunction, PlacedFunction, Symbol, WholeFunction, join_halves};
use crate::link::paths::PrefixMap;
use crate::link::section::{BySection, Place, SectionId};
use crate::support::source::{Problem, Sources, Span};

/// What 32-bit displacements span, less room for headers and the gaps between segments.
pub const MAX_IMAGE_BYTES: u64 = (1 << 31) - (1 << 20);

const MIN_TEXT_ALIGNMENT: u64 = 16;

/// Of each section of data, and of each global of at least this size.
const DATA_ALIGNMENT: u64 = 16;

const UNUSED: u32 = u32::MAX;

pub struct PlacedGlobal<'a> {
    pub id: GlobalId,
    pub place: Place,
    pub size: u32,
    pub alignment: u64,
    /// Of the scalar, or of each element.
    pub ty: Type,
    /// Its first value. Empty in `.bss`.
    pub bytes: &'a [u8],
    pub pointers: &'a [Pointer],
}

/// Where a [`Symbol`] leads.
pub enum Resolved {
    Defined(Place),
    Imported(FunctionId),
}

/// Everything is placed in an order that comes from the source, never from which thread compiled it.
pub struct Layout<'a> {
    pub module: &'a Module,
    pub sources: &'a Sources,
    pub compiled: Vec<CompiledFunction<'a>>,
    /// The functions without a body that the code refers to.
    pub imported: Vec<FunctionId>,
    pub literals: Literals<'a>,
    /// Of the text and the sections of data.
    pub sizes: BySection<u64>,
    pub text_alignment: u64,
    pub data_alignment: u64,
    /// How many references in the text lead out of it.
    pub text_relocation_count: usize,
    /// For each of `compiled`, its offset in the text.
    offsets: Vec<u32>,
    /// For a function with a body, its offset in the text. For one without, its index in `imported`.
    positions: Table<Declaration, u32>,
    /// `None` for a global that nothing refers to.
    globals: Table<Global, Option<Place>>,
    /// The others, in the order of their places.
    used_globals: Vec<GlobalId>,
}

impl<'a> Layout<'a> {
    pub fn new(
        module: &'a Module,
        sources: &'a Sources,
        compiled: Vec<CompiledFunction<'a>>,
        prefix_map: &PrefixMap,
    ) -> Result<Self, Problem> {
        let mut layout = Layout {
            module,
            sources,
            literals: Literals::new(&compiled, &module.strings, sources),
            compiled,
            imported: Vec::new(),
            sizes: BySection::default(),
            text_alignment: MIN_TEXT_ALIGNMENT,
            text_relocation_count: 0,
            offsets: Vec::new(),
            positions: Table::default(),
            globals: Table::default(),
            used_globals: Vec::new(),
            data_alignment: DATA_ALIGNMENT,
        };
        layout.positions.reset(module.functions.len(), UNUSED);
        layout.globals.reset(module.globals.len(), None);
        layout.place_functions();
        layout.follow_pointers();
        layout.sizes[SectionId::ReadOnlyData] = layout.literals.finish(prefix_map);
        layout.place_globals();
        let data_size: u64 = SectionId::DATA.iter().map(|&section| layout.sizes[section]).sum();
        if layout.sizes[SectionId::Text] + data_size > MAX_IMAGE_BYTES {
            let first = layout.compiled.first();
            let span = first.map_or(Span::default(), |function| module.functions[function.id].name.span());
            return Err(image_too_large(span));
        }
        Ok(layout)
    }

    /// Places the functions, and collects what they refer to.
    fn place_functions(&mut self) {
        let mut size = 0_u64;
        self.offsets.reserve_exact(self.compiled.len());
        for at in 0..self.compiled.len() {
            let function = self.compiled[at];
            let alignment = u64::from(function.alignment());
            self.text_alignment = self.text_alignment.max(alignment);
            size = size.next_multiple_of(alignment.max(1));
            self.offsets.push(size as u32);
            self.positions[function.id] = self.positions[function.id].min(size as u32);
            size += function.size() as u64;
            for relocation in function.relocations() {
                self.text_relocation_count += usize::from(self.note_use(relocation.symbol));
            }
        }
        self.sizes[SectionId::Text] = size;
    }

    /// Says whether `symbol` lies outside the text.
    #[inline(always)]
    fn note_use(&mut self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Function(callee) if self.module.functions[callee].has_body() => return false,
            Symbol::Function(callee) | Symbol::Got(callee) => {
                if self.positions[callee] == UNUSED {
                    self.positions[callee] = self.imported.len() as u32;
                    self.imported.push(callee);
                }
            }
            Symbol::Global(global) => {
                // This only marks it as used, for `place_globals`.
                if self.globals[global].replace(Place { section: SectionId::Bss, offset: 0 }).is_none() {
                    self.used_globals.push(global);
                }
            }
            Symbol::Constant(_) => {}
            Symbol::Mask(halves) => self.literals.add_mask(join_halves(halves)),
            Symbol::String(string) => self.literals.add_string(string),
            Symbol::Path(file) => self.literals.add_path(file),
        }
        true
    }

    /// Collects the exported globals, and all that used ones point to.
    fn follow_pointers(&mut self) {
        let (module, mut next) = (self.module, 0);
        for (global, _) in module.globals.iter().filter(|(_, global)| global.is_exported) {
            self.note_use(Symbol::Global(global));
        }
        while let Some(&global) = self.used_globals.get(next) {
            module.pointers_of(global).iter().for_each(|pointer| _ = self.note_use(pointer.referent.into()));
            next += 1;
        }
    }

    /// Late ones come last, in the order of their first use.
    fn place_globals(&mut self) {
        let globals = &self.module.globals;
        self.used_globals.sort_by_key(|&id| if globals.is_late(id) { usize::MAX } else { index(id) });
        for &id in &self.used_globals {
            let (section, alignment) = (section_of(&globals[id]), alignment_of(&globals[id]));
            let offset = self.sizes[section].next_multiple_of(alignment);
            self.sizes[section] = offset + u64::from(globals[id].size());
            self.data_alignment = self.data_alignment.max(alignment);
            self.globals[id] = Some(Place { section, offset: offset as u32 });
        }
    }

    pub fn functions(&self) -> impl DoubleEndedIterator<Item = PlacedFunction<'a>> + ExactSizeIterator + Clone {
        (0..self.compiled.len()).map(|index| self.placed(index))
    }

    /// Each function once, with all its regions.
    pub fn whole_functions(&self) -> impl Iterator<Item = WholeFunction<impl Iterator<Item = PlacedFunction<'a>>>> {
        self.compiled.chunk_by(|one, next| one.id == next.id).scan(0, |next, regions| {
            let first = std::mem::replace(next, *next + regions.len());
            let (id, offset, regions) =
                (regions[0].id, self.offsets[first], (first..*next).map(|index| self.placed(index)));
            Some(WholeFunction { id, offset, size: self.size_from(first), regions })
        })
    }

    /// Of the function that begins with `compiled[first]`.
    #[inline]
    pub fn size_from(&self, first: usize) -> u32 {
        let last =
            first + self.compiled[first + 1..].iter().take_while(|next| next.id == self.compiled[first].id).count();
        self.offsets[last] + self.compiled[last].size() as u32 - self.offsets[first]
    }

    #[inline(always)]
    pub fn placed(&self, index: usize) -> PlacedFunction<'a> {
        let (CompiledFunction { id, code, number }, offset) = (self.compiled[index], self.offsets[index]);
        PlacedFunction { id, offset, lead: offset - self.offset_of(id), code: code.function(number) }
    }

    pub fn globals(&self) -> impl Iterator<Item = PlacedGlobal<'a>> {
        self.used_globals.iter().filter_map(|&id| {
            let (global, bytes, pointers) =
                (&self.module.globals[id], self.module.data_of(id), self.module.pointers_of(id));
            let (size, alignment, ty) = (global.size(), alignment_of(global), global.ty);
            Some(PlacedGlobal { id, place: self.globals[id]?, size, alignment, ty, bytes, pointers })
        })
    }

    #[inline(always)]
    pub fn linkage(&self, function: FunctionId) -> Linkage {
        self.module.functions[function].linkage
    }

    /// Of a function with a body, in the text.
    #[inline(always)]
    pub fn offset_of(&self, function: FunctionId) -> u32 {
        self.positions[function]
    }

    #[inline(always)]
    pub fn index_in_imported(&self, function: FunctionId) -> usize {
        self.positions[function] as usize
    }

    #[inline(always)]
    pub fn resolve(&self, symbol: Symbol, cursor: &mut Cursor) -> Resolved {
        let offset = match symbol {
            Symbol::Function(function) if self.module.functions[function].has_body() => {
                return Resolved::Defined(Place { section: SectionId::Text, offset: self.offset_of(function) });
            }
            Symbol::Function(function) | Symbol::Got(function) => return Resolved::Imported(function),
            Symbol::Global(global) => return Resolved::Defined(self.globals[global].expect("a used global is placed")),
            Symbol::Mask(halves) => self.literals.mask_offset(join_halves(halves)),
            Symbol::Constant(halves) => self.literals.constant_offset(join_halves(halves), cursor),
            Symbol::String(string) => self.literals.string_offset(string),
            Symbol::Path(file) => self.literals.path_offset(file),
        };
        Resolved::Defined(Place { section: SectionId::ReadOnlyData, offset: offset as u32 })
    }
}

fn section_of(global: &Global) -> SectionId {
    match (global.data.is_empty(), global.writable) {
        (true, _) => SectionId::Bss,
        (false, true) => SectionId::Data,
        (false, false) => SectionId::ReadOnlyData,
    }
}

fn alignment_of(global: &Global) -> u64 {
    let by_size = if u64::from(global.size()) >= DATA_ALIGNMENT { DATA_ALIGNMENT } else { 1 };
    by_size.max(global.alignment.into())
}

#[cold]
pub fn image_too_large(span: Span) -> Problem {
    Problem::new(span, "the program's code and data take more than 2 GiB")
        .with_help("split it into several shared libraries")
}
