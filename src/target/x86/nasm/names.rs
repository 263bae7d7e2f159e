//! Labels. A name from the program starts with `$`, which tells NASM that it is not a register or a directive. Every
//! label of sic's own making has a dot, and so differs from them all.

use bitvec::vec::BitVec;

use super::text::Text;
use crate::ir::{FunctionId, GlobalId, Linkage, index};
use crate::link::code::Symbol;
use crate::link::constants::join;
use crate::link::imports::{Imports, RUNTIME_PREFIX};
use crate::link::layout::Layout;
use crate::support::output::WriteError;
use crate::support::source::Problem;

/// NASM cuts a label off at 4,095 characters, local part included.
const MAX_LINKED_NAME: usize = 4000;

/// A longer private name is cut to this, and numbered.
const MAX_PRIVATE_NAME: usize = 200;

pub struct Names<'a> {
    layout: &'a Layout<'a>,
    pub imports: Imports<'a>,
    /// The functions whose labels end in their numbers.
    numbered: BitVec,
}

impl<'a> Names<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Result<Self, WriteError> {
        let numbered = BitVec::repeat(false, layout.module.functions.len());
        let mut names = Names { layout, imports: Imports::new(layout), numbered };
        let weak = names.imports.symbols.iter().filter(|import| import.is_weak).map(|import| &import.name[..]);
        let taken: Vec<&[u8]> = weak.chain([&b"_start"[..]]).collect();
        for function in layout.bodies.iter().map(|body| body.function).chain(layout.imports.iter().copied()) {
            let (name, declaration) = (layout.name(function), &layout.module.functions[function]);
            if declaration.has_body() && !names.is_global(function) {
                names.numbered.set(index(function), name.len() > MAX_PRIVATE_NAME || taken.contains(&name));
            } else if name.len() > MAX_LINKED_NAME {
                let message = format!("NASM cannot link a name of more than {MAX_LINKED_NAME} characters");
                return Err(WriteError::Limit(Problem::new(declaration.name.span(), message)));
            }
        }
        Ok(names)
    }

    /// Whether a function that has a body is visible to the linker.
    pub fn is_global(&self, function: FunctionId) -> bool {
        let module = self.layout.module;
        !module.is_freestanding && module.functions[function].linkage == Linkage::Exported
    }

    #[inline]
    pub fn put_function(&self, function: FunctionId, text: &mut Vec<u8>) {
        let declaration = &self.layout.module.functions[function];
        if declaration.linkage == Linkage::Runtime {
            text.put(RUNTIME_PREFIX);
            return text.put(self.layout.name(function));
        }
        text.push(b'$');
        if !declaration.has_body() {
            let import = self.imports.indices[self.layout.positions[function] as usize];
            text.put(&self.imports.symbols[import as usize].name);
        } else if self.numbered[index(function)] {
            put_numbered(self.layout.name(function), index(function), text);
        } else {
            text.put(self.layout.name(function));
        }
    }

    pub fn put_global(&self, id: GlobalId, text: &mut Vec<u8>) {
        let global = &self.layout.module.globals[id];
        let name = global.name.bytes(self.layout.sources);
        text.put(if global.in_runtime { RUNTIME_PREFIX } else { b"$" });
        if name.len() > MAX_PRIVATE_NAME {
            put_numbered(name, index(id), text);
        } else {
            text.put(name);
        }
        text.put(".var");
    }

    /// Writes the operand that is `offset` bytes into `symbol`.
    #[inline]
    pub fn put_symbol(&self, symbol: Symbol, offset: i64, text: &mut Vec<u8>) {
        match symbol {
            Symbol::Function(function) | Symbol::Got(function) => self.put_function(function, text),
            Symbol::Global(global) => self.put_global(global, text),
            Symbol::String(literal) => put_string(self.layout.string_offset(literal), text),
            Symbol::Constant(halves) => put_constant(join(halves), text),
            Symbol::Mask(halves) => put_mask(join(halves), text),
        }
        if offset != 0 {
            text.put_offset(offset);
        }
        match symbol {
            Symbol::Got(_) => text.put(" wrt ..got"),
            Symbol::Function(function) if !self.layout.module.functions[function].has_body() => text.put(" wrt ..plt"),
            _ => {}
        }
    }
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
pub fn put_section_start(section: &str, text: &mut Vec<u8>) {
    text.put("start.of");
    text.put(section);
}
