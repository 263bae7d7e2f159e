//! A hash table of names, kept as a stack so that leaving a scope costs only what the scope declared.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::front::si::syntax::Token;
use crate::support::source::File;

const NONE: u32 = u32::MAX;

const FIRST_BUCKET_BITS: u32 = 10;

/// Odd numbers with no pattern in their bits: the fractions of pi and of the golden ratio.
const PI_BITS: u64 = 0x243F_6A89;
const GOLDEN_BITS: u64 = 0x9E37_79B9_7F4A_7C15;

/// A name of up to this many bytes is its own key, so comparing it reads no text.
const INLINE_BYTES: usize = 16;

/// Marks the key of a longer name. No ASCII name has this bit.
const LONG: u64 = 1 << 63;

/// "Did you mean" looks at no more names than this, newest first.
const MOST_CANDIDATES: usize = 10_000;

static INLINE_MASKS: [[u64; 2]; INLINE_BYTES + 1] = {
    let mut masks = [[0; 2]; INLINE_BYTES + 1];
    let mut len = 1;
    while len <= INLINE_BYTES {
        let mask = u128::MAX >> (128 - 8 * len);
        masks[len] = [mask as u64, (mask >> 64) as u64];
        len += 1;
    }
    masks
};

/// A name, ready to look up.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    words: [u64; 2],
    /// Empty unless the name is too long for its key.
    long_text: &'a [u8],
}

impl<'a> Key<'a> {
    #[inline(always)]
    pub fn at(file: File<'a>, token: Token) -> Self {
        Key::short_at(file, token).unwrap_or_else(|| Key::new(token.text(file)))
    }

    /// The name, if one load from the file gives its key.
    #[inline(always)]
    fn short_at(file: File<'a>, token: Token) -> Option<Self> {
        let start = (token.start - file.base) as usize;
        let mask = INLINE_MASKS.get(token.len as usize)?;
        let bytes = u128::from_le_bytes(*file.text.get(start..start + INLINE_BYTES)?.first_chunk()?);
        Some(Key { words: [bytes as u64 & mask[0], (bytes >> 64) as u64 & mask[1]], long_text: &[] })
    }

    pub fn new(text: &'a [u8]) -> Self {
        if text.len() > INLINE_BYTES {
            return Key { words: [FxBuildHasher.hash_one(text), LONG | text.len() as u64], long_text: text };
        }
        let bytes = text.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte));
        Key { words: [bytes as u64, (bytes >> 64) as u64], long_text: &[] }
    }
}

struct Entry<T> {
    words: [u64; 2],
    /// The next older entry in the same bucket.
    next: u32,
    /// Where its text is in `long_texts`, if it is long.
    text: u32,
    value: T,
}

pub struct NameTable<T> {
    entries: Vec<Entry<T>>,
    /// The newest entry of each bucket. The length is a power of two.
    buckets: Vec<u32>,
    /// How many of a hash's bits are not needed to pick one.
    shift: u32,
    long_texts: Vec<u8>,
}

impl<T> Default for NameTable<T> {
    fn default() -> Self {
        NameTable {
            entries: Vec::new(),
            buckets: vec![NONE; 1 << FIRST_BUCKET_BITS],
            shift: u64::BITS - FIRST_BUCKET_BITS,
            long_texts: Vec::new(),
        }
    }
}

impl<T> NameTable<T> {
    #[inline(always)]
    fn bucket(&self, [low, high]: [u64; 2]) -> usize {
        // The high bits of a product depend on every bit of the key.
        (low.wrapping_add(high.wrapping_mul(PI_BITS)).wrapping_mul(GOLDEN_BITS) >> self.shift) as usize
    }

    /// The index and value of the name's entry.
    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<(usize, &T)> {
        let mut index = self.buckets[self.bucket(key.words)] as usize;
        loop {
            let entry = self.entries.get(index)?;
            if (entry.words[0] ^ key.words[0]) | (entry.words[1] ^ key.words[1]) == 0
                && (key.long_text.is_empty() || self.long_texts[entry.text as usize..].starts_with(key.long_text))
            {
                return Some((index, &entry.value));
            }
            index = entry.next as usize;
        }
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<&T> {
        self.find(key).map(|(_, value)| value)
    }

    /// As `get`, with the code for long names kept out of the caller's loop.
    #[inline(always)]
    pub fn get_token(&self, file: File, token: Token) -> Option<&T> {
        match Key::short_at(file, token) {
            Some(key) => self.get(key),
            None => self.get_long(token.text(file)),
        }
    }

    #[inline(never)]
    fn get_long(&self, text: &[u8]) -> Option<&T> {
        self.get(Key::new(text))
    }

    pub fn value_mut(&mut self, index: usize) -> &mut T {
        &mut self.entries[index].value
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Adds a name that is not in the table.
    #[inline]
    pub fn push(&mut self, key: Key, value: T) {
        if self.entries.len() * 2 > self.buckets.len() {
            self.grow();
        }
        let bucket = self.bucket(key.words);
        let next = std::mem::replace(&mut self.buckets[bucket], self.entries.len() as u32);
        self.entries.push(Entry { words: key.words, next, text: self.long_texts.len() as u32, value });
        if !key.long_text.is_empty() {
            self.long_texts.extend_from_slice(key.long_text);
        }
    }

    /// Removes all but the oldest `len` names.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        while self.entries.len() > len
            && let Some(entry) = self.entries.pop()
        {
            let bucket = self.bucket(entry.words);
            self.buckets[bucket] = entry.next;
            self.long_texts.truncate(entry.text as usize);
        }
    }

    #[cold]
    fn grow(&mut self) {
        let len = self.buckets.len() * 2;
        self.buckets.clear();
        self.buckets.resize(len, NONE);
        self.shift -= 1;
        for index in 0..self.entries.len() {
            let bucket = self.bucket(self.entries[index].words);
            self.entries[index].next = std::mem::replace(&mut self.buckets[bucket], index as u32);
        }
    }

    /// The newest names, to suggest one for a misspelling.
    pub fn candidates(&self) -> impl Iterator<Item = String> {
        self.entries.iter().rev().take(MOST_CANDIDATES).map(|entry| match entry.words {
            [_, high] if high & LONG != 0 => {
                self.long_texts[entry.text as usize..][..(high & !LONG) as usize].escape_ascii().to_string()
            }
            words => {
                words.iter().flat_map(|half| half.to_le_bytes()).filter(|&byte| byte != 0).map(char::from).collect()
            }
        })
    }
}

/// Names in nested scopes, where an inner one hides an outer.
pub struct ScopedTable<T> {
    table: NameTable<T>,
    /// An entry's index and the value that was hidden. Hiding adds no entry, so no bucket grows with the depth.
    hidden: Vec<(usize, T)>,
}

impl<T> Default for ScopedTable<T> {
    fn default() -> Self {
        ScopedTable { table: NameTable::default(), hidden: Vec::new() }
    }
}

/// How much a [`ScopedTable`] held when a scope opened.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    entries: u32,
    hidden: u32,
}

impl<T: Copy> ScopedTable<T> {
    /// The names that are in scope.
    #[inline(always)]
    pub fn table(&self) -> &NameTable<T> {
        &self.table
    }

    /// Gives a name a value, and returns the one that it hides.
    #[inline]
    pub fn bind(&mut self, key: Key, value: T) -> Option<T> {
        let Some((index, &outer)) = self.table.find(key) else {
            self.table.push(key, value);
            return None;
        };
        self.hidden.push((index, outer));
        *self.table.value_mut(index) = value;
        Some(outer)
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { entries: self.table.len() as u32, hidden: self.hidden.len() as u32 }
    }

    /// Forgets what was bound since `mark`.
    #[inline]
    pub fn restore(&mut self, mark: Mark) {
        while self.hidden.len() > mark.hidden as usize
            && let Some((index, outer)) = self.hidden.pop()
        {
            *self.table.value_mut(index) = outer;
        }
        self.table.truncate(mark.entries as usize);
    }
}
