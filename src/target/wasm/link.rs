//! Gives functions their indices and data its addresses, and so fills the gaps in the code.

use rustc_hash::FxHashMap;

use super::code::{Bytes, Datum, Gap};
use super::generator::{Encoded, Generator};
use super::{limits, opcode};
use crate::ir::{Declaration, FunctionId, Global, GlobalId, Linkage, StringId, Table};
use crate::target::{Body, Compiled};

const WASI: &str = "wasi_snapshot_preview1";

/// The runtime's name for `fd_write` in a trap. It is no reason for a library to import anything.
const WRITE_AT_TRAP: &str = "fd_write_at_trap";

const UNUSED: u32 = u32::MAX;

pub struct Import<'a> {
    pub function: FunctionId,
    pub module: &'static str,
    pub name: &'a str,
}

/// Memory holds the stack, the data, the globals that start as zeros, and the extra arguments, in that order.
#[derive(Default)]
pub struct Link<'a> {
    pub imports: Vec<Import<'a>>,
    pub indices: Table<Declaration, u32>,
    pub has_stack: bool,
    pub data_start: u32,
    pub data: Vec<u8>,
    /// The first address that the module never touches.
    pub heap_base: u32,
    globals: Table<Global, u32>,
    strings: FxHashMap<StringId, u32>,
    extra_arguments: u32,
}

pub fn encoded<'a>(compiled: &Compiled<'a, Generator>, body: &Body) -> Encoded<'a> {
    compiled.backends[body.backend as usize].body(body.number)
}

impl<'a> Link<'a> {
    pub fn new(compiled: &Compiled<'a, Generator>) -> Self {
        let has_stack = compiled.bodies.iter().any(|body| encoded(compiled, body).uses_stack);
        let data_start = if has_stack { limits::STACK_END } else { limits::MEMORY_START };
        let mut link = Link { has_stack, data_start, ..Link::default() };
        link.indices.reset(compiled.module.functions.len(), UNUSED);
        link.globals.reset(compiled.module.globals.len(), UNUSED);
        let (mut zeroed, mut extra_arguments) = (Vec::new(), 0);
        for placed in compiled.bodies.iter().flat_map(|body| encoded(compiled, body).gaps) {
            match placed.gap {
                Gap::Call(callee) => link.indices[callee] = 0,
                Gap::Address(datum) | Gap::Offset(datum) => match datum {
                    Datum::Global(global) => link.place_global(compiled, global, &mut zeroed),
                    Datum::String(literal) => link.place_string(compiled, literal),
                    Datum::ExtraArguments(count) => extra_arguments = extra_arguments.max(count),
                },
            }
        }
        // Addresses wrap only if the data alone is too much for a module, which is refused later.
        let mut end = link.data_end();
        for global in zeroed {
            let declared = &compiled.module.globals[global];
            link.globals[global] = align(end, declared.ty.size());
            end = link.globals[global].wrapping_add(declared.size());
        }
        link.extra_arguments = align(end, limits::SLOT_BYTES);
        link.heap_base = align(link.extra_arguments.wrapping_add(extra_arguments.wrapping_mul(limits::SLOT_BYTES)), 16);
        link.number_functions(compiled);
        link
    }

    fn data_end(&self) -> u32 {
        self.data_start.wrapping_add(self.data.len() as u32)
    }

    fn place_global(&mut self, compiled: &Compiled<Generator>, global: GlobalId, zeroed: &mut Vec<GlobalId>) {
        if self.globals[global] != UNUSED {
            return;
        }
        let data = compiled.module.data_of(global);
        if data.is_empty() {
            zeroed.push(global);
        } else {
            self.data.resize(self.data.len().next_multiple_of(compiled.module.globals[global].ty.size() as usize), 0);
        }
        self.globals[global] = self.data_end();
        self.data.extend_from_slice(data);
    }

    fn place_string(&mut self, compiled: &Compiled<Generator>, literal: StringId) {
        let address = self.data_end();
        self.strings.entry(literal).or_insert_with(|| {
            self.data.extend_from_slice(compiled.module.strings.read().bytes(literal));
            address
        });
    }

    /// Imports what is called and has no body.
    fn number_functions(&mut self, compiled: &Compiled<'a, Generator>) {
        let mut write_at_trap = None;
        for (function, declaration) in compiled.module.functions.iter() {
            if declaration.has_body() || self.indices[function] == UNUSED {
                continue;
            }
            match (declaration.linkage, declaration.name.text(compiled.sources)) {
                (Linkage::Imported, name) => self.import(function, "env", name),
                (_, WRITE_AT_TRAP) => write_at_trap = Some(function),
                (_, name) => self.import(function, WASI, name),
            }
        }
        if let Some(function) = write_at_trap {
            let uses_wasi = self.imports.iter().any(|import| import.module == WASI);
            match self.imports.iter().position(|import| (import.module, import.name) == (WASI, "fd_write")) {
                Some(index) => self.indices[function] = index as u32,
                None if uses_wasi || compiled.module.is_freestanding => {
                    self.import(function, WASI, "fd_write");
                }
                None => self.indices[function] = UNUSED,
            }
        }
        for (index, body) in (self.imports.len() as u32..).zip(compiled.bodies) {
            self.indices[body.function] = index;
        }
    }

    fn import(&mut self, function: FunctionId, module: &'static str, name: &'a str) {
        self.indices[function] = self.imports.len() as u32;
        self.imports.push(Import { function, module, name });
    }

    fn address(&self, datum: Datum) -> u32 {
        match datum {
            Datum::Global(global) => self.globals[global],
            Datum::String(literal) => self.strings[&literal],
            Datum::ExtraArguments(_) => self.extra_arguments,
        }
    }

    #[inline]
    fn fill(&self, gap: Gap) -> Bytes {
        match gap {
            // A trap that cannot write its line stops here instead.
            Gap::Call(callee) if self.indices[callee] == UNUSED => Bytes::new([opcode::UNREACHABLE]),
            Gap::Call(callee) => Bytes::indexed(opcode::CALL, self.indices[callee]),
            Gap::Address(datum) => Bytes::int(self.address(datum)),
            Gap::Offset(datum) => Bytes::unsigned(self.address(datum)),
        }
    }

    pub fn size(&self, body: Encoded) -> usize {
        body.code.len() + body.gaps.iter().map(|placed| self.fill(placed.gap).size()).sum::<usize>()
    }

    pub fn append(&self, body: Encoded, sink: &mut Vec<u8>) {
        let mut copied = 0;
        for placed in body.gaps {
            let at = body.code.len() - placed.from_end as usize;
            sink.extend_from_slice(&body.code[copied..at]);
            self.fill(placed.gap).append_to(sink);
            copied = at;
        }
        sink.extend_from_slice(&body.code[copied..]);
    }
}

fn align(address: u32, size: u32) -> u32 {
    address.wrapping_add(size - 1) & !(size - 1)
}
