//! The bytes of a program's string literals.

use std::ops::Range;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use rustc_hash::FxHashMap;

use crate::support::source::{Sources, Span};

/// A string, known by the place of its literal, so that it does not depend on which thread met it. It stands for the
/// text between the literal's quotes, with no copy, unless [`Strings::define`] has given it other bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StringId(pub(super) Span);

impl StringId {
    /// For a literal that stands for just what is between its quotes.
    pub const fn borrowed(literal: Span) -> StringId {
        StringId(literal)
    }
}

/// The strings that differ from their literals. Bodies hold literals, so this is the one part of a module that grows
/// while threads share it.
#[derive(Debug, Default)]
pub struct Strings(RwLock<Table>);

#[derive(Debug, Default)]
struct Table {
    /// By where the literal starts. No string is longer than its literal, so the offsets are as small as a span's.
    ranges: FxHashMap<u32, Range<u32>>,
    bytes: Vec<u8>,
}

impl Table {
    fn get(&self, literal: Span) -> Option<&[u8]> {
        self.ranges.get(&literal.start).map(|range| &self.bytes[range.start as usize..range.end as usize])
    }
}

pub struct StringReader<'a> {
    table: RwLockReadGuard<'a, Table>,
    sources: &'a Sources,
}

impl Strings {
    /// Says that `literal` stands for `bytes`. It may be said again, but only with the same bytes.
    pub fn define(&self, literal: Span, bytes: &[u8]) -> StringId {
        let table = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        table.ranges.entry(literal.start).or_insert_with(|| {
            let start = table.bytes.len() as u32;
            table.bytes.extend_from_slice(bytes);
            start..table.bytes.len() as u32
        });
        debug_assert_eq!(table.get(literal), Some(bytes), "one literal was given two values");
        StringId(literal)
    }

    /// No string can be defined while the result is held.
    pub fn read<'a>(&'a self, sources: &'a Sources) -> StringReader<'a> {
        StringReader { table: self.0.read().unwrap_or_else(PoisonError::into_inner), sources }
    }

    pub(super) fn clear(&mut self) {
        let table = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        table.ranges.clear();
        table.bytes.clear();
    }
}

impl StringReader<'_> {
    #[inline]
    pub fn bytes(&self, StringId(literal): StringId) -> &[u8] {
        self.table.get(literal).unwrap_or_else(|| {
            let text = self.sources.slice(literal);
            &text[1..text.len() - 1]
        })
    }
}
