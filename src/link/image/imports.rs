//! The symbols that an image needs from elsewhere.

use std::borrow::Cow;

use foldhash::HashMap;

use super::layout::Layout;
use super::symbols::{self, Binding, RUNTIME_PREFIX, SymbolName};
use crate::ir::{FunctionId, Linkage, RuntimeFunction};
use crate::support::source::Span;

/// Dropped from the name of an import of the runtime, which lets the runtime both define `exit` and call libc's.
const LIBC_PREFIX: &[u8] = b"libc_";

/// A weak reference takes nothing from an archive, so a static program that prints might lack the first of these.
/// musl defines both in one member, which a search for the second brings in.
const FLUSH: &[u8] = b"fflush";
const BESIDE_FLUSH: &[u8] = b"fflush_unlocked";

pub struct Import<'a> {
    pub name: Cow<'a, [u8]>,
    pub binding: Binding,
    /// Where an error about the symbol points.
    pub span: Span,
}

impl Import<'_> {
    /// Which it is, if it is an import of a loaded program's runtime.
    pub fn runtime_function(&self) -> Option<RuntimeFunction> {
        let name = self.name.strip_prefix(RUNTIME_PREFIX)?;
        RuntimeFunction::ALL.into_iter().find(|function| function.name().as_bytes() == name)
    }
}

/// The program and the runtime may each declare one C function, so several functions may share a symbol.
#[derive(Default)]
pub struct Imports<'a> {
    pub symbols: Vec<Import<'a>>,
    /// For each of [`Layout::imported`], an index into `symbols`.
    indices: Vec<u32>,
}

impl<'a> Imports<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let mut imports = Imports::default();
        let mut by_name = HashMap::default();
        for &function in &layout.imported {
            let binding = Binding::of(&layout.module.functions[function]);
            let SymbolName { declared, span, .. } = symbols::function_name(layout, function);
            let is_of_runtime = layout.linkage(function) == Linkage::RuntimeImport;
            let name = if is_of_runtime { weak_name(layout, declared) } else { Cow::Borrowed(declared) };
            let index = *by_name.entry(name).or_insert_with_key(|name| {
                imports.symbols.push(Import { name: name.clone(), binding, span });
                imports.symbols.len() - 1
            });
            if binding == Binding::Global {
                imports.symbols[index].binding = binding;
            }
            imports.indices.push(index as u32);
        }
        let prints = by_name.contains_key(FLUSH) && !layout.module.has_raw_pointers;
        if prints && !by_name.contains_key(BESIDE_FLUSH) && !is_exported(layout, BESIDE_FLUSH) {
            imports.symbols.push(Import { name: BESIDE_FLUSH.into(), binding: Binding::Sought, span: Span::default() });
        }
        imports
    }

    /// Which of `symbols` an imported function is.
    #[inline]
    pub fn index_of(&self, layout: &Layout, function: FunctionId) -> u32 {
        self.indices[layout.index_in_imported(function)]
    }
}

/// The symbol for one of the runtime's few imports.
fn weak_name<'a>(layout: &Layout, declared: &'a [u8]) -> Cow<'a, [u8]> {
    if layout.module.is_loaded {
        return Cow::Owned([RUNTIME_PREFIX, declared].concat());
    }
    let name = declared.strip_prefix(LIBC_PREFIX).unwrap_or(declared);
    if is_exported(layout, name) {
        // The runtime never calls a program's functions, so the reference goes to a name that nothing defines.
        return Cow::Owned([RUNTIME_PREFIX, b"absent.", name].concat());
    }
    Cow::Borrowed(name)
}

fn is_exported(layout: &Layout, name: &[u8]) -> bool {
    symbols::definitions(layout, true).any(|export| export.name.declared == name)
}
