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
    ranges: FxHashMap<StringId, Range<usize>>,
    bytes: Vec<u8>,
}

pub struct StringReader<'a> {
    table: RwLockReadGuard<'a, Table>,
    sources: &'a Sources,
}

impl Strings {
    /// Says that `literal` stands for `bytes`. It may be said again, but only with the same bytes.
    pub fn define(&self, literal: Span, bytes: &[u8]) -> StringId {
        let table = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        let range = table.ranges.entry(StringId(literal)).or_insert_with(|| {
            table.bytes.extend_from_slice(bytes);
            table.bytes.len() - bytes.len()..table.bytes.len()
        });
        debug_assert_eq!(&table.bytes[range.clone()], bytes, "one literal was given two values");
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
    pub fn bytes(&self, string: StringId) -> &[u8] {
        if let Some(range) = self.table.ranges.get(&string) {
            return &self.table.bytes[range.clone()];
        }
        let literal = self.sources.slice(string.0);
        &literal[1..literal.len() - 1]
    }
}
