//! The symbols that an image defines.

use super::layout::{Layout, PlacedGlobal};
use crate::ir::{Declaration, FunctionId, GlobalId, Linkage, Traits};
use crate::link::section::{Place, SectionId};
use crate::support::source::Span;

/// What the names of the runtime's own symbols start with. No name that Si or C declares has a dot.
pub const RUNTIME_PREFIX: &[u8] = b"sic.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local,
    Global,
    /// A definition for the other objects of one link, which its result does not export.
    Hidden,
    /// An import that may stay undefined, with the address zero, or a definition that gives way to another.
    Weak,
    WeakAndHidden,
    /// An import that nothing refers to. It makes a linker search its archives, and is no error if none has it.
    Sought,
}

impl Binding {
    #[inline]
    pub(super) fn of(&Declaration { linkage, traits, .. }: &Declaration) -> Binding {
        match linkage {
            Linkage::Private | Linkage::Runtime | Linkage::Indirect => Binding::Local,
            Linkage::Exported => Binding::shown(traits.has(Traits::WEAK), traits.has(Traits::HIDDEN)),
            Linkage::Imported => Binding::shown(traits.has(Traits::WEAK), false),
            Linkage::RuntimeImport => Binding::Weak,
        }
    }

    /// Of a symbol that other objects see.
    #[inline]
    pub fn shown(is_weak: bool, is_hidden: bool) -> Binding {
        match (is_weak, is_hidden) {
            (false, false) => Binding::Global,
            (false, true) => Binding::Hidden,
            (true, false) => Binding::Weak,
            (true, true) => Binding::WeakAndHidden,
        }
    }

    pub fn is_weak(self) -> bool {
        matches!(self, Binding::Weak | Binding::WeakAndHidden)
    }

    pub fn is_hidden(self) -> bool {
        matches!(self, Binding::Hidden | Binding::WeakAndHidden)
    }

    /// Whether a shared library shows it.
    pub fn is_visible(self) -> bool {
        matches!(self, Binding::Global | Binding::Weak)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Data,
}

/// In two parts, so that neither is copied.
#[derive(Clone, Copy)]
pub struct SymbolName<'a> {
    /// Empty, except for the runtime's symbols.
    pub prefix: &'static [u8],
    pub declared: &'a [u8],
    /// Where an error about the symbol points.
    pub span: Span,
}

impl<'a> SymbolName<'a> {
    /// For a symbol that has no source.
    pub fn plain(name: &'a [u8]) -> Self {
        SymbolName { prefix: b"", declared: name, span: Span::default() }
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.prefix.len() + self.declared.len()
    }
}

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub name: SymbolName<'a>,
    pub binding: Binding,
    pub kind: SymbolKind,
    pub place: Place,
    pub size: u32,
}

/// The functions and then the globals that are exported, or else those that are not.
pub fn definitions<'a>(layout: &Layout<'a>, are_exported: bool) -> impl Iterator<Item = Definition<'a>> {
    let globals = layout.globals().filter(move |global| layout.module.globals[global.id].is_exported == are_exported);
    of_functions(layout, are_exported).chain(globals.map(|global| of_global(layout, &global)))
}

fn of_functions<'a>(layout: &Layout<'a>, are_exported: bool) -> impl Iterator<Item = Definition<'a>> {
    let functions =
        layout.whole_functions().filter(move |it| (layout.linkage(it.id) == Linkage::Exported) == are_exported);
    functions.map(move |function| Definition {
        name: function_name(layout, function.id),
        binding: Binding::of(&layout.module.functions[function.id]),
        kind: SymbolKind::Function,
        place: Place { section: SectionId::Text, offset: function.offset },
        size: function.size,
    })
}

fn of_global<'a>(layout: &Layout<'a>, global: &PlacedGlobal) -> Definition<'a> {
    let &PlacedGlobal { id, place, size, .. } = global;
    Definition {
        name: global_name(layout, id),
        binding: global_binding(layout, id),
        kind: SymbolKind::Data,
        place,
        size,
    }
}

pub fn global_binding(layout: &Layout, global: GlobalId) -> Binding {
    let (traits, is_exported) = (layout.module.globals[global].traits, layout.module.globals[global].is_exported);
    if is_exported { Binding::shown(traits.has(Traits::WEAK), traits.has(Traits::HIDDEN)) } else { Binding::Local }
}

#[inline]
pub fn function_name<'a>(layout: &Layout<'a>, function: FunctionId) -> SymbolName<'a> {
    let declaration = &layout.module.functions[function];
    let prefix = if declaration.linkage == Linkage::Runtime { RUNTIME_PREFIX } else { b"" };
    SymbolName {
        prefix,
        declared: declaration.name.bytes(layout.sources),
        span: layout.sources.in_file(declaration.name.span()),
    }
}

#[inline]
pub fn global_name<'a>(layout: &Layout<'a>, global: GlobalId) -> SymbolName<'a> {
    let global = &layout.module.globals[global];
    let prefix = if global.in_runtime { RUNTIME_PREFIX } else { b"" };
    SymbolName { prefix, declared: global.name.bytes(layout.sources), span: global.name.span() }
}
