//! The image: one program's sections, symbols, imports, entry point and relocations, in no file's format.
//!
//! It is a view. Code stays in the back ends and data in the module until a section is written, and symbols and the
//! relocations of code are produced as they are asked for. Sections have no addresses: whoever places them passes
//! those to [`Image::write_section`].

mod constants;
mod contents;
mod imports;
mod layout;
mod literals;
mod symbols;

use std::path::PathBuf;

use super::code::{CompiledFunction, PlacedFunction};
use super::dwarf;
use super::section::{Addresses, Contents, Referent, RelocationKind, Section, SectionId, SectionRelocation};
use super::stream::Stream;
use crate::ir::{FunctionId, GlobalId, Linkage, Module, RuntimeFunction};
use crate::support::source::{Problem, Sources, Span};
pub use contents::{CODE_PADDING, write_bytes};
pub use imports::Import;
use imports::Imports;
use layout::Layout;
pub use layout::{MAX_IMAGE_BYTES, PlacedGlobal, image_too_large};
pub use literals::Literals;
pub use symbols::{Binding, Definition, SymbolKind, SymbolName};

/// What an image is made from.
pub struct Input<'a> {
    pub module: &'a Module,
    pub sources: &'a Sources,
    /// In the order of their ids. Every function with a body that they refer to is here. One that was cut has an
    /// entry for each region, in order.
    pub functions: Vec<CompiledFunction<'a>>,
    pub debug_info: bool,
    /// Pairs of an old prefix and a new one, for the paths in debug information and in traps.
    pub file_prefix_map: &'a [(PathBuf, PathBuf)],
}

pub struct Image<'a> {
    /// The text and the three sections of data, even if empty; then the others that are loaded; then the rest.
    pub sections: Vec<Section<'a>>,
    /// Where the process begins, unless a C library starts it.
    pub entry: Option<FunctionId>,
    layout: Layout<'a>,
    imports: Imports<'a>,
}

impl<'a> Image<'a> {
    /// # Errors
    /// The program is too large.
    pub fn new(input: Input<'a>) -> Result<Self, Problem> {
        let layout = Layout::new(input.module, input.sources, input.functions, input.file_prefix_map)?;
        let view = |id, alignment, contents| Section { id, size: layout.sizes[id], alignment, contents };
        let mut sections = vec![
            view(SectionId::Text, layout.text_alignment, Contents::Functions),
            view(SectionId::ReadOnlyData, layout.data_alignment, Contents::Globals),
            view(SectionId::Data, layout.data_alignment, Contents::Globals),
            view(SectionId::Bss, layout.data_alignment, Contents::Zeros),
        ];
        let (entry, is_hosted) = (input.module.entry(), !input.module.is_freestanding);
        if is_hosted {
            let Module { constructors, destructors, .. } = input.module;
            sections.extend(function_pointers(&layout, SectionId::InitArray, RuntimeFunction::Start, constructors));
            sections.extend(function_pointers(&layout, SectionId::FiniArray, RuntimeFunction::Finish, destructors));
        }
        if input.module.is_loaded {
            return Ok(Image { sections, entry, imports: Imports::new(&layout), layout });
        }
        if (is_hosted || input.debug_info) && !layout.compiled.is_empty() {
            sections.push(dwarf::unwind_section(layout.whole_functions(), entry).map_err(too_large)?);
        }
        if input.debug_info {
            // The runtime is left out, so that a debugger steps over it.
            let own = layout.whole_functions().take_while(|function| layout.linkage(function.id) != Linkage::Runtime);
            let debug = dwarf::debug_sections(input.module, input.sources, own, input.file_prefix_map);
            sections.extend(debug.map_err(too_large)?);
        }
        Ok(Image { sections, entry, imports: Imports::new(&layout), layout })
    }

    pub fn section(&self, id: SectionId) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.id == id)
    }

    /// Writes a section's bytes with its relocations applied. Those that have no [`SectionRelocation::value`] leave
    /// zeros. [`Contents::Zeros`] writes nothing.
    pub fn write_section(&self, section: &Section, addresses: Option<&Addresses>, stream: &mut Stream) {
        match &section.contents {
            Contents::Functions => contents::write_text(&self.layout, &self.imports, addresses, stream),
            Contents::Globals => contents::write_globals(&self.layout, &self.imports, section.id, addresses, stream),
            Contents::Zeros => {}
            Contents::Bytes { bytes, relocations } => write_bytes(section.id, bytes, relocations, addresses, stream),
        }
    }

    /// Visits, by ascending offset, the relocations that cannot be applied without addresses.
    pub fn for_each_relocation(&self, section: &Section, visit: impl FnMut(SectionRelocation)) {
        match &section.contents {
            Contents::Functions => contents::for_each_text_relocation(&self.layout, &self.imports, visit),
            Contents::Globals if section.id == SectionId::Data => {
                contents::data_relocations(&self.layout, &self.imports).for_each(visit);
            }
            Contents::Globals | Contents::Zeros => {}
            Contents::Bytes { relocations, .. } => relocations.iter().copied().for_each(visit),
        }
    }

    /// How many [`Image::for_each_relocation`] visits.
    pub fn relocation_count(&self, section: &Section) -> usize {
        match &section.contents {
            Contents::Functions => self.layout.text_relocation_count,
            Contents::Globals if section.id == SectionId::Data => self.globals().map(|it| it.pointers.len()).sum(),
            Contents::Globals | Contents::Zeros => 0,
            Contents::Bytes { relocations, .. } => relocations.len(),
        }
    }

    /// The symbols that only the image can refer to: private functions, then globals.
    pub fn locals(&self) -> impl Iterator<Item = Definition<'a>> {
        symbols::definitions(&self.layout, false)
    }

    /// The symbols that other objects can refer to.
    pub fn exports(&self) -> impl Iterator<Item = Definition<'a>> {
        symbols::definitions(&self.layout, true)
    }

    /// The symbols that the image needs from elsewhere, in the order of their first use. No two have one name.
    pub fn imports(&self) -> &[Import<'a>] {
        &self.imports.symbols
    }

    /// Of a function of the image, in the text.
    pub fn offset_of(&self, function: FunctionId) -> u32 {
        self.layout.offset_of(function)
    }
}

/// What the sections are made of, for a writer of assembly text.
impl<'a> Image<'a> {
    /// By ascending offset, which is also by ascending id. A function that was cut comes once for each region.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = PlacedFunction<'a>> + ExactSizeIterator {
        self.layout.functions()
    }

    /// The one at `index` among [`Image::functions`].
    #[inline]
    pub fn function(&self, index: usize) -> PlacedFunction<'a> {
        self.layout.placed(index)
    }

    /// Of the function that begins at `index`, with all its regions.
    pub fn size_from(&self, index: usize) -> u32 {
        self.layout.size_from(index)
    }

    /// The globals that the code refers to, by ascending offset within each section.
    pub fn globals(&self) -> impl Iterator<Item = PlacedGlobal<'a>> {
        self.layout.globals()
    }

    pub fn literals(&self) -> &Literals<'a> {
        &self.layout.literals
    }

    /// `None` if the image defines the function.
    #[inline]
    pub fn import_of(&self, function: FunctionId) -> Option<&Import<'a>> {
        let is_imported = !self.layout.module.functions[function].has_body();
        is_imported.then(|| &self.imports.symbols[self.imports.index_of(&self.layout, function) as usize])
    }

    #[inline]
    pub fn function_name(&self, function: FunctionId) -> SymbolName<'a> {
        symbols::function_name(&self.layout, function)
    }

    #[inline]
    pub fn function_binding(&self, function: FunctionId) -> Binding {
        Binding::of(&self.layout.module.functions[function])
    }

    pub fn global_binding(&self, global: GlobalId) -> Binding {
        symbols::global_binding(&self.layout, global)
    }

    pub fn module(&self) -> &'a Module {
        self.layout.module
    }

    #[inline]
    pub fn global_name(&self, global: GlobalId) -> SymbolName<'a> {
        symbols::global_name(&self.layout, global)
    }
}

/// A section with the addresses of functions for the C library to call: one of the runtime's, if it has that, and the
/// program's `own`.
fn function_pointers(
    layout: &Layout,
    id: SectionId,
    of_runtime: RuntimeFunction,
    own: &[FunctionId],
) -> Option<Section<'static>> {
    let (kind, referent) = (RelocationKind::Absolute64, Referent::Section(SectionId::Text));
    let functions = layout.module.runtime(of_runtime).into_iter().chain(own.iter().copied());
    let point =
        |(offset, function)| SectionRelocation { offset, kind, referent, addend: layout.offset_of(function).into() };
    let relocations: Vec<_> = (0..).step_by(kind.size()).zip(functions).map(point).collect();
    let bytes = vec![0; kind.size() * relocations.len()];
    (!bytes.is_empty()).then(|| Section::from_bytes(id, kind.size() as u64, bytes, relocations))
}

fn too_large(error: gimli::write::Error) -> Problem {
    Problem::new(Span::default(), format!("the program is too large for debug information: {error}"))
}
