//! What only C's symbols need. Their names may repeat or be any text, and a program may import one that it defines.

use foldhash::{HashMap, HashSet};

use super::names::{MAX_PRIVATE_NAME, check_linked_name};
use super::text::Text;
use crate::ir::{Pointer, Referent};
use crate::link::Image;
use crate::link::image::{Binding, Definition, SymbolKind};
use crate::support::source::{Problem, Span, excerpt};

/// After the name of a function that is both imported and defined: the label to call, and that of its address.
pub const STUB_SUFFIX: &str = ".stub";
pub const SLOT_SUFFIX: &str = ".slot";

#[derive(Default)]
pub struct CSymbols<'a> {
    /// The labels of private functions and globals that cannot have their own names.
    renamed: HashMap<Referent, Vec<u8>>,
    /// The definitions that are reached by name, so that another object's can take their place.
    replaceable: HashMap<&'a [u8], Definition<'a>>,
}

impl<'a> CSymbols<'a> {
    /// # Errors
    /// NASM cannot write a name that the linker must see, or a pointer.
    pub fn new(image: &'a Image<'a>) -> Result<Self, Problem> {
        let mut symbols = CSymbols::default();
        let mut linked: HashSet<&[u8]> = image.imports().iter().map(|import| &*import.name).collect();
        image.imports().iter().try_for_each(|import| check_name(&import.name, import.span))?;
        for export in image.exports() {
            check_name(export.name.declared, export.name.span)?;
            if !linked.insert(export.name.declared) {
                symbols.replaceable.insert(export.name.declared, export);
            }
        }
        // The labels of private globals have a suffix, so they can clash only with each other.
        let (mut functions, mut globals) = (linked, HashSet::default());
        for function in image.functions().filter(|it| it.lead == 0 && image.function_binding(it.id) == Binding::Local) {
            symbols.claim(Referent::Function(function.id), image.function_name(function.id).declared, &mut functions);
        }
        for global in image.globals() {
            let name = image.global_name(global.id);
            if image.global_binding(global.id) == Binding::Local {
                symbols.claim(Referent::Global(global.id), name.declared, &mut globals);
            }
            global.pointers.iter().try_for_each(|pointer| symbols.check_pointer(image, pointer, name.span))?;
        }
        Ok(symbols)
    }

    /// A label is numbered by its order, since the id of a static local depends on the threads.
    fn claim(&mut self, referent: Referent, name: &'a [u8], taken: &mut HashSet<&'a [u8]>) {
        if name.len() <= MAX_PRIVATE_NAME && is_label(name) && taken.insert(name) {
            return;
        }
        let mut label = b"$".to_vec();
        label.put(if name.first().is_some_and(u8::is_ascii_alphabetic) { "" } else { "_" });
        label.extend(name.iter().take(MAX_PRIVATE_NAME).map(|&it| if it.is_ascii_alphanumeric() { it } else { b'_' }));
        label.put(".private");
        label.put_unsigned(self.renamed.len() as u64);
        self.renamed.insert(referent, label);
    }

    /// NASM finds the symbol of a relocation from the place that it leads to, so that must lie within the symbol.
    fn check_pointer(&self, image: &Image, pointer: &Pointer, span: Span) -> Result<(), Problem> {
        let Referent::Function(function) = pointer.referent else { return Ok(()) };
        let Some(target) = image.import_of(function).and_then(|import| self.replaceable(&import.name)) else {
            return Ok(());
        };
        let last = if target.kind == SymbolKind::Data { target.size } else { 0 };
        if u32::try_from(pointer.addend).is_ok_and(|addend| addend <= last) {
            return Ok(());
        }
        let message = format!("NASM cannot write an address outside `{}`", excerpt(target.name.declared));
        Err(Problem::new(span, message).with_help("make that `static`, or emit an object"))
    }

    #[inline]
    pub fn label_of(&self, referent: Referent) -> Option<&[u8]> {
        if self.renamed.is_empty() { None } else { self.renamed.get(&referent).map(Vec::as_slice) }
    }

    /// The definition of `name`, if it is also imported.
    #[inline]
    pub fn replaceable(&self, name: &[u8]) -> Option<&Definition<'a>> {
        if self.replaceable.is_empty() { None } else { self.replaceable.get(name) }
    }

    /// Whether code reaches the import through a stub and a slot. NASM writes no relocation within one section.
    #[inline]
    pub fn has_stub(&self, name: &[u8]) -> bool {
        self.replaceable(name).is_some_and(|definition| definition.kind == SymbolKind::Function)
    }

    pub fn write_stubs(&self, image: &Image, text: &mut Vec<u8>) {
        for import in image.imports().iter().filter(|import| self.has_stub(&import.name)) {
            let name = String::from_utf8_lossy(&import.name);
            text.put(format!("\nsection .text\n${name}{STUB_SUFFIX}: jmp [${name}{SLOT_SUFFIX}]\n"));
            text.put("section .data.rel.ro progbits alloc noexec write align=8\n");
            text.put(format!("${name}{SLOT_SUFFIX}: dq ${name} wrt ..sym\n"));
        }
    }
}

fn check_name(name: &[u8], span: Span) -> Result<(), Problem> {
    if !is_label(name) {
        let problem = Problem::new(span, format!("NASM cannot link the name `{}`", excerpt(name)));
        return Err(problem.with_help("rename it, or emit an object"));
    }
    check_linked_name(name, span)
}

/// Whether NASM takes it after a `$`. Dots are kept for sic's own labels.
fn is_label(name: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_' || !byte.is_ascii();
    name.first().is_some_and(is_letter)
        && name.iter().all(|byte| is_letter(byte) || byte.is_ascii_digit() || b"$#@~?".contains(byte))
}
