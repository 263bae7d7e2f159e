//! Labels. A name from the program starts with `$`, which tells NASM that it is not a register or a directive. Every
//! label of sic's own making has a dot, and so differs from them all.

use bitvec::vec::BitVec;

use super::c_symbols::{CSymbols, SLOT_SUFFIX, STUB_SUFFIX};
use super::text::Text;
use crate::ir::{FunctionId, GlobalId, Pointer, Referent, index};
use crate::link::Image;
use crate::link::code::{Symbol, join_halves};
use crate::link::image::{Binding, SymbolName};
use crate::link::section::SectionId;
use crate::support::source::{Problem, Span};

/// NASM cuts a label off at 4,095 characters, local part included.
const MAX_LINKED_NAME: usize = 4000;

/// A longer private name is cut to this, and numbered.
pub const MAX_PRIVATE_NAME: usize = 200;

/// Where `ld` starts a program.
pub const ENTRY_LABEL: &str = "_start";

pub struct Names<'a> {
    image: &'a Image<'a>,
    /// The functions whose labels end in their numbers.
    numbered: BitVec,
    pub of_c: CSymbols<'a>,
}

impl<'a> Names<'a> {
    /// # Errors
    /// A name that the linker must see is not one that NASM takes.
    pub fn new(image: &'a Image<'a>) -> Result<Self, Problem> {
        let id_count = image.functions().next_back().map_or(0, |last| index(last.id) + 1);
        let mut names = Names { image, numbered: BitVec::repeat(false, id_count), of_c: CSymbols::default() };
        if image.module().has_raw_pointers {
            return Ok(Names { of_c: CSymbols::new(image)?, ..names });
        }
        let of_runtime = image.imports().iter().filter(|import| import.binding != Binding::Global);
        let taken: Vec<&[u8]> = of_runtime.map(|import| &import.name[..]).chain([ENTRY_LABEL.as_bytes()]).collect();
        for function in image.functions() {
            let SymbolName { declared: name, span, .. } = image.function_name(function.id);
            if names.is_global(function.id) {
                check_linked_name(name, span)?;
            } else {
                names.numbered.set(index(function.id), name.len() > MAX_PRIVATE_NAME || taken.contains(&name));
            }
        }
        image.imports().iter().try_for_each(|import| check_linked_name(&import.name, import.span))?;
        Ok(names)
    }

    /// Whether a function of the image is visible to the linker. A whole program shows only its entry point.
    pub fn is_global(&self, function: FunctionId) -> bool {
        self.image.entry.is_none() && self.image.function_binding(function) != Binding::Local
    }

    #[inline]
    pub fn put_function(&self, function: FunctionId, text: &mut Vec<u8>) {
        if let Some(import) = self.image.import_of(function) {
            text.push(b'$');
            return text.put(&import.name);
        }
        if let Some(label) = self.of_c.label_of(Referent::Function(function)) {
            return text.put(label);
        }
        let name = self.image.function_name(function);
        put_prefix(name, text);
        if name.prefix.is_empty() && self.numbered[index(function)] {
            put_numbered(name.declared, index(function), text);
        } else {
            text.put(name.declared);
        }
    }

    pub fn put_global(&self, global: GlobalId, text: &mut Vec<u8>) {
        if let Some(label) = self.of_c.label_of(Referent::Global(global)) {
            return text.put(label);
        }
        let name = self.image.global_name(global);
        put_prefix(name, text);
        if self.image.global_binding(global) != Binding::Local {
            return text.put(name.declared);
        }
        if name.declared.len() > MAX_PRIVATE_NAME {
            put_numbered(name.declared, index(global), text);
        } else {
            text.put(name.declared);
        }
        text.put(".var");
    }

    /// Writes the operand that is `offset` bytes into `symbol`.
    #[inline]
    pub fn put_symbol(&self, symbol: Symbol, offset: i64, text: &mut Vec<u8>) {
        self.put_label(symbol, text);
        let (function, through, of_own) = match symbol {
            Symbol::Function(function) => (Some(function), " wrt ..plt", STUB_SUFFIX),
            Symbol::Got(function) => (Some(function), " wrt ..got", SLOT_SUFFIX),
            _ => (None, "", ""),
        };
        let import = function.and_then(|function| self.image.import_of(function));
        if import.is_some_and(|import| self.of_c.has_stub(&import.name)) {
            return text.put(of_own);
        }
        if offset != 0 {
            text.put_offset(offset);
        }
        if import.is_some() {
            text.put(through);
        }
    }

    /// Writes the value of a pointer in data.
    pub fn put_pointer(&self, &Pointer { referent, addend, .. }: &Pointer, text: &mut Vec<u8>) {
        self.put_label(referent.into(), text);
        if addend != 0 {
            text.put_offset(addend.into());
        }
        if matches!(referent, Referent::Function(function) if self.image.import_of(function).is_some()) {
            text.put(" wrt ..sym");
        }
    }

    #[inline]
    fn put_label(&self, symbol: Symbol, text: &mut Vec<u8>) {
        match symbol {
            Symbol::Function(function) | Symbol::Got(function) => self.put_function(function, text),
            Symbol::Global(global) => self.put_global(global, text),
            Symbol::String(literal) => put_string(self.image.literals().offset_among_strings(literal), text),
            Symbol::Path(file) => put_string(self.image.literals().path_among_strings(file), text),
            Symbol::Constant(halves) => put_constant(join_halves(halves), text),
            Symbol::Mask(halves) => put_mask(join_halves(halves), text),
        }
    }
}

/// Ends the line that declares a symbol to be a `function` or `data`.
pub fn put_attributes(kind: &str, binding: Binding, size: u32, text: &mut Vec<u8>) {
    text.push(b':');
    text.put(kind);
    text.put(if binding.is_weak() { " weak" } else { "" });
    text.put(if binding.is_hidden() { " hidden " } else { " " });
    text.put_unsigned(size.into());
    text.push(b'\n');
}

pub fn check_linked_name(name: &[u8], span: Span) -> Result<(), Problem> {
    if name.len() > MAX_LINKED_NAME {
        return Err(Problem::new(span, format!("NASM cannot link a name of more than {MAX_LINKED_NAME} characters")));
    }
    Ok(())
}

#[inline]
fn put_prefix(name: SymbolName, text: &mut Vec<u8>) {
    if name.prefix.is_empty() { text.push(b'$') } else { text.put(name.prefix) }
}

fn put_numbered(name: &[u8], number: usize, text: &mut Vec<u8>) {
    text.put(&name[..name.len().min(MAX_PRIVATE_NAME)]);
    text.push(b'.');
    text.put_unsigned(number as u64);
}

/// The label of the place at `offset` in the current function.
#[inline(always)]
pub fn put_local(offset: u64, text: &mut Vec<u8>) {
    text.put(".L");
    text.put_unsigned(offset);
}

pub fn put_string(offset: u32, text: &mut Vec<u8>) {
    text.put("string.");
    text.put_unsigned(offset.into());
}

#[inline]
pub fn put_constant(bits: u64, text: &mut Vec<u8>) {
    text.put("k.");
    text.put_hex64(bits);
}

pub fn put_mask(bits: u64, text: &mut Vec<u8>) {
    text.put("mask.");
    text.put_hex64(bits);
}

/// The label of a section's first byte.
pub fn put_section_start(section: SectionId, text: &mut Vec<u8>) {
    text.put("start.of");
    text.put(section.name());
}
