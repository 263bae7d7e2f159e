//! The nameless data that opens `.rodata`: masks, then constants, then strings. Equal ones are stored once.

use object::write::WritableBuffer;
use rustc_hash::FxHashMap;

use super::constants::{Constants, Cursor};
use crate::ir::{StringId, Strings};
use crate::link::code::{CompiledFunction, Relocation, Symbol, join_halves};
use crate::link::stream::Stream;
use crate::support::source::Sources;

const CONSTANT_BYTES: usize = size_of::<u64>();
const MASK_BYTES: usize = 2 * CONSTANT_BYTES;

pub struct Literals<'a> {
    masks: Vec<u64>,
    constants: Constants,
    table: &'a Strings,
    sources: &'a Sources,
    /// In the order of their first use.
    strings: Vec<StringId>,
    /// From the first string.
    string_offsets: FxHashMap<StringId, u32>,
    strings_size: u32,
}

impl<'a> Literals<'a> {
    /// Holds the constants of `functions`. Their masks and strings are still to be added.
    pub(super) fn new(functions: &[CompiledFunction], table: &'a Strings, sources: &'a Sources) -> Self {
        let constant = |relocation: &Relocation| match relocation.symbol {
            Symbol::Constant(halves) => Some(join_halves(halves)),
            _ => None,
        };
        let uses = || functions.iter().flat_map(CompiledFunction::relocations).filter_map(constant);
        let constants = Constants::new(uses(), uses().count());
        let string_offsets = FxHashMap::default();
        Literals { masks: Vec::new(), constants, table, sources, strings: Vec::new(), string_offsets, strings_size: 0 }
    }

    pub(super) fn add_mask(&mut self, bits: u64) {
        // There are only the few that negate and take absolute values.
        if !self.masks.contains(&bits) {
            self.masks.push(bits);
        }
    }

    pub(super) fn add_string(&mut self, string: StringId) {
        if self.string_offsets.insert(string, 0).is_none() {
            self.strings.push(string);
        }
    }

    /// Gives the strings their offsets, keeping the first of those that are equal. Returns the size of all literals.
    pub(super) fn finish(&mut self) -> u64 {
        let table = self.table.read(self.sources);
        let mut by_bytes = foldhash::HashMap::default();
        self.strings.retain(|&string| {
            let (bytes, known) = (table.bytes(string), by_bytes.len());
            self.string_offsets.insert(string, *by_bytes.entry(bytes).or_insert(self.strings_size));
            let is_new = by_bytes.len() > known;
            if is_new {
                self.strings_size += bytes.len() as u32;
            }
            is_new
        });
        self.strings_start() as u64 + u64::from(self.strings_size)
    }

    /// Each is stored twice over.
    pub fn masks(&self) -> &[u64] {
        &self.masks
    }

    pub fn constants(&self) -> &[u64] {
        self.constants.values()
    }

    pub fn for_each_string(&self, mut visit: impl FnMut(&[u8])) {
        let table = self.table.read(self.sources);
        self.strings.iter().for_each(|&string| visit(table.bytes(string)));
    }

    /// From the first string.
    pub fn offset_among_strings(&self, string: StringId) -> u32 {
        self.string_offsets[&string]
    }

    #[inline(always)]
    pub(super) fn mask_offset(&self, bits: u64) -> usize {
        MASK_BYTES * self.masks.iter().take_while(|&&mask| mask != bits).count()
    }

    #[inline(always)]
    pub(super) fn constant_offset(&self, bits: u64, cursor: &mut Cursor) -> usize {
        self.constants_start() + CONSTANT_BYTES * self.constants.number(bits, cursor)
    }

    #[inline(always)]
    pub(super) fn string_offset(&self, string: StringId) -> usize {
        self.strings_start() + self.offset_among_strings(string) as usize
    }

    pub(super) fn write(&self, stream: &mut Stream) {
        for value in self.masks.iter().flat_map(|mask| [mask, mask]) {
            stream.append(&value.to_le_bytes());
        }
        for value in self.constants() {
            stream.append(&value.to_le_bytes());
        }
        self.for_each_string(|bytes| stream.write_bytes(bytes));
    }

    fn constants_start(&self) -> usize {
        MASK_BYTES * self.masks.len()
    }

    fn strings_start(&self) -> usize {
        self.constants_start() + CONSTANT_BYTES * self.constants().len()
    }
}
