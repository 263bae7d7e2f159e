//! The bytes of a program's string literals.

use std::ops::Range;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use rustc_hash::FxHashMap;

/// A string, known by the position of its literal, so that it does not depend on which thread defined it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StringId(pub(super) u32);

/// Bodies hold literals, so this is the one part of a module that grows while threads share it.
#[derive(Debug, Default)]
pub struct Strings(RwLock<StringTable>);

#[derive(Debug, Default)]
pub struct StringTable {
    runs: FxHashMap<StringId, Range<usize>>,
    bytes: Vec<u8>,
}

impl Strings {
    /// Says that the literal at `position` in the sources stands for `bytes`. Saying so again changes nothing.
    pub fn define(&self, position: u32, bytes: &[u8]) -> StringId {
        let table = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        table.runs.entry(StringId(position)).or_insert_with(|| {
            table.bytes.extend_from_slice(bytes);
            table.bytes.len() - bytes.len()..table.bytes.len()
        });
        StringId(position)
    }

    /// No string can be defined while the result is held.
    pub fn read(&self) -> RwLockReadGuard<'_, StringTable> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn clear(&mut self) {
        let table = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        table.runs.clear();
        table.bytes.clear();
    }
}

impl StringTable {
    pub fn bytes(&self, string: StringId) -> &[u8] {
        &self.bytes[self.runs[&string].clone()]
    }
}
