//! The nameless data that opens `.rodata`: masks, constants, strings, then paths. Equal ones are stored once.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use object::write::WritableBuffer;
use rustc_hash::FxHashMap;

use super::constants::{Constants, Cursor};
use crate::ir::{StringId, Strings};
use crate::link::code::{CompiledFunction, Relocation, Symbol, join_halves};
use crate::link::paths::{PrefixMap, recorded_path};
use crate::link::stream::Stream;
use crate::support::source::Sources;

const CONSTANT_BYTES: usize = size_of::<u64>();
const MASK_BYTES: usize = 2 * CONSTANT_BYTES;

pub struct Literals<'a> {
    masks: Vec<u64>,
    mask_numbers: foldhash::HashMap<u64, usize>,
    constants: Constants,
    table: &'a Strings,
    sources: &'a Sources,
    /// In the order of their first use, until they are given their offsets.
    strings: Vec<StringId>,
    /// From the first string.
    string_offsets: FxHashMap<StringId, u32>,
    /// By the index of a source file: its offset from the first string, and its bytes.
    paths: BTreeMap<u32, (u32, Vec<u8>)>,
    /// With the paths.
    strings_size: u32,
}

impl<'a> Literals<'a> {
    /// Holds the constants of `functions`. The other literals are still to be added.
    pub(super) fn new(functions: &[CompiledFunction], table: &'a Strings, sources: &'a Sources) -> Self {
        let constant = |relocation: &Relocation| match relocation.symbol {
            Symbol::Constant(halves) => Some(join_halves(halves)),
            _ => None,
        };
        let uses = || functions.iter().flat_map(CompiledFunction::relocations).filter_map(constant);
        let constants = Constants::new(uses(), uses().count());
        let (string_offsets, paths) = (FxHashMap::default(), BTreeMap::new());
        Literals {
            masks: Vec::new(),
            mask_numbers: foldhash::HashMap::default(),
            constants,
            table,
            sources,
            strings: Vec::new(),
            string_offsets,
            paths,
            strings_size: 0,
        }
    }

    pub(super) fn add_mask(&mut self, bits: u64) {
        if *self.mask_numbers.entry(bits).or_insert(self.masks.len()) == self.masks.len() {
            self.masks.push(bits);
        }
    }

    pub(super) fn add_string(&mut self, string: StringId) {
        if self.string_offsets.insert(string, 0).is_none() {
            self.strings.push(string);
        }
    }

    pub(super) fn add_path(&mut self, file: u32) {
        self.paths.entry(file).or_default();
    }

    /// Gives the strings their offsets, keeping the first of those that are equal. Returns the size of all literals.
    pub(super) fn finish(&mut self, prefix_map: &PrefixMap) -> u64 {
        let table = self.table.read(self.sources);
        // One that ends in a wide zero may be of wide characters. With those first, each is aligned.
        let width = |bytes: &[u8]| if bytes.ends_with(&[0; 2]) { bytes.len().trailing_zeros() } else { 0 };
        self.strings.sort_by_cached_key(|&string| Reverse(width(table.bytes(string))));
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
        for (&file, (offset, bytes)) in &mut self.paths {
            (*offset, *bytes) =
                (self.strings_size, recorded_path(self.sources.all()[file as usize].name(), prefix_map));
            bytes.push(0);
            self.strings_size += bytes.len() as u32;
        }
        self.strings_start() as u64 + u64::from(self.strings_size)
    }

    /// Each is stored twice over.
    pub fn masks(&self) -> &[u64] {
        &self.masks
    }

    pub fn constants(&self) -> &[u64] {
        self.constants.values()
    }

    /// The paths come last.
    pub fn for_each_string(&self, mut visit: impl FnMut(&[u8])) {
        let table = self.table.read(self.sources);
        self.strings.iter().for_each(|&string| visit(table.bytes(string)));
        self.paths.values().for_each(|(_, bytes)| visit(bytes));
    }

    /// From the first string.
    pub fn offset_among_strings(&self, string: StringId) -> u32 {
        self.string_offsets[&string]
    }

    /// From the first string.
    pub fn path_among_strings(&self, file: u32) -> u32 {
        self.paths[&file].0
    }

    #[inline(always)]
    pub(super) fn mask_offset(&self, bits: u64) -> usize {
        MASK_BYTES * self.mask_numbers[&bits]
    }

    #[inline(always)]
    pub(super) fn constant_offset(&self, bits: u64, cursor: &mut Cursor) -> usize {
        self.constants_start() + CONSTANT_BYTES * self.constants.number(bits, cursor)
    }

    #[inline(always)]
    pub(super) fn string_offset(&self, string: StringId) -> usize {
        self.strings_start() + self.offset_among_strings(string) as usize
    }

    #[inline(never)]
    pub(super) fn path_offset(&self, file: u32) -> usize {
        self.strings_start() + self.path_among_strings(file) as usize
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
