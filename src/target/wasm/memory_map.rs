//! Where things lie in linear memory: the stack, the data, the globals that start as zeros, then the extra arguments.

use rustc_hash::FxHashMap;

use super::code::Datum;
use crate::ir::{Global, GlobalId, Module, StringId, Table, Variable};
use crate::support::source::Sources;

/// Nothing lies below this address, so a host may use 0 for "none".
pub const MEMORY_START: u32 = 16;
/// The stack grows up from `MEMORY_START` to here, if any function needs it.
pub const STACK_END: u32 = 8 << 20;
/// The index of the global that holds the stack's first free address.
pub const STACK_POINTER: u32 = 0;
/// The room for one spilled value or one extra argument.
pub const SLOT_BYTES: u32 = 8;
/// Of each frame's size, and of the host's part of memory.
pub const MAX_ALIGNMENT: u32 = 16;

const _: () = assert!(Variable::MAX_SIZE <= SLOT_BYTES, "a slot must hold a value of any type");

const UNPLACED: u32 = u32::MAX;

/// Addresses wrap only if the data alone is too much for a module, which is refused later.
#[derive(Default)]
pub struct MemoryMap {
    pub has_stack: bool,
    pub data_start: u32,
    pub data: Vec<u8>,
    /// The first address that the module never touches.
    pub heap_base: u32,
    globals: Table<Global, u32>,
    strings: FxHashMap<StringId, u32>,
    extra_arguments: u32,
}

impl MemoryMap {
    /// Places each of `uses` in the order of its first use.
    pub fn new(module: &Module, sources: &Sources, has_stack: bool, uses: impl Iterator<Item = Datum>) -> Self {
        let data_start = if has_stack { STACK_END } else { MEMORY_START };
        let mut map = MemoryMap { has_stack, data_start, ..MemoryMap::default() };
        map.globals.reset(module.globals.len(), UNPLACED);
        let (strings, mut zeroed, mut extra_count) = (module.strings.read(sources), Vec::new(), 0);
        uses.for_each(|datum| match datum {
            Datum::Global(global) if map.globals[global] == UNPLACED => map.place_global(module, global, &mut zeroed),
            Datum::Global(_) => {}
            Datum::String(string) => {
                let address = map.data_end();
                map.strings.entry(string).or_insert_with(|| {
                    map.data.extend_from_slice(strings.bytes(string));
                    address
                });
            }
            Datum::ExtraArguments(count) => extra_count = extra_count.max(count),
        });
        let mut end = map.data_end();
        for global in zeroed {
            let declared = &module.globals[global];
            map.globals[global] = align(end, declared.ty.size());
            end = map.globals[global].wrapping_add(declared.size());
        }
        map.extra_arguments = align(end, SLOT_BYTES);
        map.heap_base = align(map.extra_arguments.wrapping_add(extra_count.wrapping_mul(SLOT_BYTES)), MAX_ALIGNMENT);
        map
    }

    pub fn address(&self, datum: Datum) -> u32 {
        match datum {
            Datum::Global(global) => self.globals[global],
            Datum::String(string) => self.strings[&string],
            Datum::ExtraArguments(_) => self.extra_arguments,
        }
    }

    fn data_end(&self) -> u32 {
        self.data_start.wrapping_add(self.data.len() as u32)
    }

    /// A global that starts as zeros joins `zeroed`, and gets its true address once all the data is placed.
    fn place_global(&mut self, module: &Module, global: GlobalId, zeroed: &mut Vec<GlobalId>) {
        let data = module.data_of(global);
        if data.is_empty() {
            zeroed.push(global);
        } else {
            self.data.resize(self.data.len().next_multiple_of(module.globals[global].ty.size() as usize), 0);
        }
        self.globals[global] = self.data_end();
        self.data.extend_from_slice(data);
    }
}

fn align(address: u32, size: u32) -> u32 {
    address.wrapping_add(size - 1) & !(size - 1)
}
