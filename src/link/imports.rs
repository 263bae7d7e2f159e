//! The symbols that an object needs from the linker.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::layout::Layout;
use crate::ir::Linkage;

/// What the names of the runtime's own symbols start with. No Si name has a dot.
pub const RUNTIME_PREFIX: &[u8] = b"sic.";

pub struct Import<'a> {
    pub name: Cow<'a, [u8]>,
    pub is_weak: bool,
}

#[derive(Default)]
pub struct Imports<'a> {
    /// No two have one name.
    pub symbols: Vec<Import<'a>>,
    /// For each of [`Layout::imports`], an index into `symbols`.
    pub indices: Vec<u32>,
}

impl<'a> Imports<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let mut imports = Imports::default();
        let mut by_name = FxHashMap::default();
        for &function in &layout.imports {
            let is_weak = layout.module.functions[function].linkage == Linkage::RuntimeImport;
            let name = layout.name(function);
            let name = if is_weak { weak_name(layout, name) } else { Cow::Borrowed(name) };
            let index = *by_name.entry(name).or_insert_with_key(|name| {
                imports.symbols.push(Import { name: name.clone(), is_weak });
                imports.symbols.len() - 1
            });
            imports.symbols[index].is_weak &= is_weak;
            imports.indices.push(index as u32);
        }
        imports
    }
}

/// The symbol for one of the runtime's few `extern`s.
fn weak_name<'a>(layout: &Layout, name: &'a [u8]) -> Cow<'a, [u8]> {
    // The prefix lets the runtime both define `exit` and call libc's.
    let name = name.strip_prefix(b"libc_").unwrap_or(name);
    if layout.exports().any(|body| layout.name(body.function) == name) {
        // Built-ins never call a program's functions, so the reference goes to a name that nothing defines.
        return Cow::Owned([RUNTIME_PREFIX, b"absent.", name].concat());
    }
    Cow::Borrowed(name)
}
