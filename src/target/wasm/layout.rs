//! Gives functions their indices and data its addresses, and applies the code's relocations.

use super::code::{Bytes, Relocation};
use super::generator::{Encoded, Generator, encoded_bodies};
use super::memory_map::{MemoryMap, STACK_POINTER};
use super::opcode;
use crate::ir::{Declaration, FunctionId, Linkage, RuntimeFunction, Table, Type};
use crate::target::Compiled;

/// The modules that the runtime and the program import from.
const WASI: &str = "wasi_snapshot_preview1";
const HOST: &str = "env";

const WRITE: &str = "fd_write";
/// The runtime's name for `fd_write` in a trap. A library does not import it for that alone.
const WRITE_AT_TRAP: &str = "fd_write_at_trap";

/// The runtime's imports that stand for instructions, which take and leave what a call would.
const INSTRUCTIONS: [(&str, &[u8]); 8] = [
    // A trap that cannot print its message stops here instead.
    (WRITE_AT_TRAP, &[opcode::UNREACHABLE]),
    ("memory_size", &opcode::MEMORY_SIZE),
    ("memory_grow", &opcode::MEMORY_GROW),
    ("memory_fill", &opcode::MEMORY_FILL),
    ("i64_load", &at_offset_zero(opcode::load(Type::I64))),
    ("i64_store", &at_offset_zero(opcode::store(Type::I64))),
    ("get_stack_pointer", &[opcode::GLOBAL_GET, STACK_POINTER as u8]),
    ("set_stack_pointer", &[opcode::GLOBAL_SET, STACK_POINTER as u8]),
];

const fn at_offset_zero([opcode, alignment]: [u8; 2]) -> [u8; 3] {
    [opcode, alignment, 0]
}

/// In place of the index of a function that the module lacks.
const UNUSED: u32 = u32::MAX;
/// In place of the index of the first of the [`INSTRUCTIONS`]. The others follow.
const FIRST_INSTRUCTION: u32 = UNUSED - INSTRUCTIONS.len() as u32;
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
        // These have no frames, but move the stack pointer.
        let movers = [RuntimeFunction::Allocate, RuntimeFunction::Release].map(|it| compiled.module.runtime(it));
        let has_stack = encoded_bodies(compiled).any(|(id, body)| body.uses_stack || movers.contains(&Some(id)));
        let memory = MemoryMap::new(compiled.module, compiled.sources, has_stack, data);
        let mut layout = Layout { imports: Vec::new(), indices, memory };
        layout.number_functions(compiled);
        layout
    }

    /// `None` if the module lacks `function`.
    pub fn index(&self, function: FunctionId) -> Option<u32> {
        Some(self.indices[function]).filter(|&index| index < FIRST_INSTRUCTION)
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
                (_, name) => match instruction(name) {
                    Some(index) => self.indices[function] = index,
                    None => self.import(function, WASI, name),
                },
            }
        }
        if let Some(function) = write_at_trap {
            let uses_wasi = self.imports.iter().any(|import| import.module == WASI);
            match self.imports.iter().position(|import| (import.module, import.name) == (WASI, WRITE)) {
                Some(index) => self.indices[function] = index as u32,
                None if uses_wasi || compiled.module.is_freestanding => {
                    self.import(function, WASI, WRITE);
                }
                None => self.indices[function] = instruction(WRITE_AT_TRAP).expect("it is listed"),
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
            Relocation::Call(callee) => match self.index(callee) {
                Some(index) => Bytes::indexed(opcode::CALL, index),
                None => instruction_code(self.indices[callee]),
            },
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

/// What stands in place of the index of the runtime's import `name`, if that is an instruction.
fn instruction(name: &str) -> Option<u32> {
    INSTRUCTIONS.iter().position(|known| known.0 == name).map(|at| FIRST_INSTRUCTION + at as u32)
}

#[cold]
fn instruction_code(index: u32) -> Bytes {
    let (_, code) = INSTRUCTIONS[(index - FIRST_INSTRUCTION) as usize];
    code.iter().fold(Bytes::new([]), |bytes, &byte| bytes.then(Bytes::new([byte])))
}
