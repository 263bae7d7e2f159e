//! Gives functions their indices and data its addresses, and applies the code's relocations.

use super::code::{Bytes, Relocation};
use super::generator::{Encoded, Generator, encoded_bodies};
use super::memory_map::MemoryMap;
use super::opcode;
use crate::ir::{Declaration, FunctionId, Linkage, Table};
use crate::target::Compiled;

/// The modules that the runtime and the program import from.
const WASI: &str = "wasi_snapshot_preview1";
const HOST: &str = "env";

const WRITE: &str = "fd_write";
/// The runtime's name for `fd_write` in a trap. A library does not import it for that alone.
const WRITE_AT_TRAP: &str = "fd_write_at_trap";

/// In place of the index of a function that the module lacks.
const UNUSED: u32 = u32::MAX;
/// In place of the index of a function that is called, until it is numbered.
const CALLED: u32 = 0;

pub struct Import<'a> {
    pub function: FunctionId,
    pub module: &'static str,
    pub name: &'a str,
}

pub struct Layout<'a> {
    pub imports: Vec<Import<'a>>,
    pub indices: Table<Declaration, u32>,
    pub memory: MemoryMap,
}

impl<'a> Layout<'a> {
    pub fn new(compiled: &Compiled<'a, Generator>) -> Self {
        let bodies = || encoded_bodies(compiled).map(|(_, body)| body);
        let mut indices = Table::default();
        indices.reset(compiled.module.functions.len(), UNUSED);
        // One walk both marks the functions that are called and finds the data that is used. `MemoryMap::new` drives it
        // to the end.
        let data = bodies().flat_map(|body| body.relocations).filter_map(|placed| match placed.relocation {
            Relocation::Call(callee) => {
                indices[callee] = CALLED;
                None
            }
            Relocation::Address(datum) | Relocation::Offset(datum) => Some(datum),
        });
        let memory = MemoryMap::new(compiled.module, compiled.sources, bodies().any(|body| body.uses_stack), data);
        let mut layout = Layout { imports: Vec::new(), indices, memory };
        layout.number_functions(compiled);
        layout
    }

    /// Imports what is called and has no body.
    fn number_functions(&mut self, compiled: &Compiled<'a, Generator>) {
        let mut write_at_trap = None;
        for (function, declaration) in compiled.module.functions.iter() {
            if declaration.has_body() || self.indices[function] == UNUSED {
                continue;
            }
            match (declaration.linkage, declaration.name.text(compiled.sources)) {
                (Linkage::Imported, name) => self.import(function, HOST, name),
                (_, WRITE_AT_TRAP) => write_at_trap = Some(function),
                (_, name) => self.import(function, WASI, name),
            }
        }
        if let Some(function) = write_at_trap {
            let uses_wasi = self.imports.iter().any(|import| import.module == WASI);
            match self.imports.iter().position(|import| (import.module, import.name) == (WASI, WRITE)) {
                Some(index) => self.indices[function] = index as u32,
                None if uses_wasi || compiled.module.is_freestanding => {
                    self.import(function, WASI, WRITE);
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

    #[inline]
    fn resolve(&self, relocation: Relocation) -> Bytes {
        match relocation {
            // A trap that cannot print its message stops here instead.
            Relocation::Call(callee) if self.indices[callee] == UNUSED => Bytes::new([opcode::UNREACHABLE]),
            Relocation::Call(callee) => Bytes::indexed(opcode::CALL, self.indices[callee]),
            Relocation::Address(datum) => Bytes::int(self.memory.address(datum)),
            Relocation::Offset(datum) => Bytes::unsigned(self.memory.address(datum)),
        }
    }

    /// With its relocations applied.
    pub fn size(&self, body: Encoded) -> usize {
        body.code.len() + body.relocations.iter().map(|placed| self.resolve(placed.relocation).size()).sum::<usize>()
    }

    pub fn append(&self, body: Encoded, sink: &mut Vec<u8>) {
        let mut copied = 0;
        for placed in body.relocations {
            let at = body.code.len() - placed.from_end as usize;
            sink.extend_from_slice(&body.code[copied..at]);
            self.resolve(placed.relocation).append_to(sink);
            copied = at;
        }
        sink.extend_from_slice(&body.code[copied..]);
    }
}
