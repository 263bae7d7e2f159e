//! The bytes of a program's string literals.

use std::hash::BuildHasher;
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
    /// By the literal.
    ranges: FxHashMap<Span, Range<usize>>,
    bytes: Vec<u8>,
}

impl Table {
    /// Gives `literal` the `bytes` unless it has some, and returns what it has.
    fn define(&mut self, literal: Span, bytes: &[u8]) -> &[u8] {
        let range = self.ranges.entry(literal).or_insert_with(|| {
            self.bytes.extend_from_slice(bytes);
            self.bytes.len() - bytes.len()..self.bytes.len()
        });
        &self.bytes[range.clone()]
    }

    fn get(&self, literal: Span) -> Option<&[u8]> {
        self.ranges.get(&literal).map(|range| &self.bytes[range.clone()])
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
        let defined = table.define(literal, bytes);
        debug_assert_eq!(defined, bytes, "one literal was given two values");
        StringId(literal)
    }

    /// A string that no one literal stands for. It is known by a hash of its bytes, in a span beyond all sources.
    pub fn intern(&self, bytes: &[u8]) -> StringId {
        let hash = foldhash::quality::FixedState::default().hash_one(bytes);
        let mut key = Span { start: (hash >> u32::BITS) as u32 | Span::FIRST_MADE, len: hash as u32 };
        let table = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        while table.define(key, bytes) != bytes {
            key.len = key.len.wrapping_add(1);
        }
        StringId(key)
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
