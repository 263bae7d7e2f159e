//! A hash table of names, kept as a stack so that leaving a scope costs only what the scope declared.
//!
//! A table starts with a fixed hash, so names can be chosen to collide. If they do, it changes to a random one. Nothing
//! that it answers depends on which it has.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::fast::RandomState;

const NONE: u32 = u32::MAX;

const FIRST_BUCKET_BITS: u32 = 10;

/// Odd numbers with no pattern in their bits: the fractions of pi and of the golden ratio.
const FIRST_MULTIPLIERS: [u64; 2] = [0x243F_6A89, 0x9E37_79B9_7F4A_7C15];
/// A bucket with more entries than this is no accident.
const FIRST_DEPTH_LIMIT: u32 = 16;

/// Gives a long name its key. No change of multipliers could part names with one key, so this is always random.
static LONG_HASH: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// The width of an index of [`NameTable::guesses`].
const GUESS_BITS: u32 = 8;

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
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key<'a> {
    words: [u64; 2],
    /// Empty unless the name is too long for its key.
    long_text: &'a [u8],
}

impl<'a> Key<'a> {
    /// The ASCII name of `len` bytes at `start`, if one load from `text` gives its key.
    #[inline(always)]
    pub fn short(text: &[u8], start: usize, len: usize) -> Option<Self> {
        let mask = INLINE_MASKS.get(len)?;
        let bytes = u128::from_le_bytes(*text.get(start..start + INLINE_BYTES)?.first_chunk()?);
        Some(Key { words: [bytes as u64 & mask[0], (bytes >> 64) as u64 & mask[1]], long_text: &[] })
    }

    /// Of a name that is its own key.
    pub fn short_text(self) -> impl Iterator<Item = u8> {
        self.words.into_iter().flat_map(u64::to_le_bytes).filter(|&byte| byte != 0)
    }

    #[inline(never)]
    pub fn new(text: &'a [u8]) -> Self {
        if text.len() > INLINE_BYTES || text.get(INLINE_BYTES - 1).is_some_and(|last| !last.is_ascii()) {
            return Key { words: [LONG_HASH.hash_one(text), LONG | text.len() as u64], long_text: text };
        }
        let bytes = text.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte));
        Key { words: [bytes as u64, (bytes >> 64) as u64], long_text: &[] }
    }
}

/// Four runs of a long name that cover it, unless it is very long. They are compared with no loop or call.
#[inline(always)]
fn quarters(text: &[u8]) -> Option<[u128; 4]> {
    const RUN: usize = size_of::<u128>();
    let last = text.len().checked_sub(RUN).filter(|&last| last <= 3 * RUN)?;
    let run = |start: usize| text[start..].first_chunk().copied().map(u128::from_le_bytes);
    Some([run(0)?, run(RUN.min(last))?, run(last.saturating_sub(RUN))?, run(last)?])
}

#[inline(always)]
fn starts_with(texts: &[u8], name: &[u8]) -> bool {
    let known = &texts[..name.len()];
    match quarters(known).zip(quarters(name)) {
        Some((one, other)) => (0..one.len()).fold(0, |differences, at| differences | one[at] ^ other[at]) == 0,
        None => known == name,
    }
}

/// A weak hash, of only a name's ends. That is where generated names differ.
#[inline(always)]
fn guess_index(name: &[u8]) -> usize {
    let [first, last] = [name.first_chunk(), name.last_chunk()].map(|end| end.copied().map_or(0, u64::from_le_bytes));
    ((first.rotate_left(1) ^ last).wrapping_mul(FIRST_MULTIPLIERS[1]) >> (u64::BITS - GUESS_BITS)) as usize
}

#[derive(Clone)]
struct Entry<T> {
    words: [u64; 2],
    /// The next older entry in the same bucket.
    next: u32,
    /// Where its text is in `long_texts`, if it is long.
    text: u32,
    /// How many entries its bucket holds, from this one on.
    depth: u8,
    value: T,
}

pub struct NameTable<T> {
    entries: Vec<Entry<T>>,
    /// The newest entry of each bucket. The length is a power of two.
    buckets: Vec<u32>,
    /// How many of a hash's bits are not needed to pick one.
    shift: u32,
    multipliers: [u64; 2],
    /// It doubles with each change of multipliers, so there are few.
    depth_limit: u32,
    long_texts: Vec<u8>,
    /// The newest entry of a long name with each [`guess_index`]. It may have gone since.
    guesses: [u32; 1 << GUESS_BITS],
}

impl<T> Default for NameTable<T> {
    fn default() -> Self {
        NameTable {
            entries: Vec::new(),
            buckets: vec![NONE; 1 << FIRST_BUCKET_BITS],
            shift: u64::BITS - FIRST_BUCKET_BITS,
            multipliers: FIRST_MULTIPLIERS,
            depth_limit: FIRST_DEPTH_LIMIT,
            long_texts: Vec::new(),
            guesses: [NONE; _],
        }
    }
}

impl<T: Clone> NameTable<T> {
    /// Makes this a copy of `other`, keeping its memory.
    pub fn copy_from(&mut self, other: &Self) {
        self.entries.clone_from(&other.entries);
        self.buckets.clone_from(&other.buckets);
        self.long_texts.clone_from(&other.long_texts);
        (self.shift, self.multipliers, self.depth_limit) = (other.shift, other.multipliers, other.depth_limit);
    }
}

impl<T> NameTable<T> {
    #[inline(always)]
    fn bucket(&self, [low, high]: [u64; 2]) -> usize {
        // The high bits of a product depend on every bit of the key.
        let [of_high, of_sum] = self.multipliers;
        (low.wrapping_add(high.wrapping_mul(of_high)).wrapping_mul(of_sum) >> self.shift) as usize
    }

    /// The index and value of the name's entry.
    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<(usize, &T)> {
        let mut index = self.buckets[self.bucket(key.words)] as usize;
        loop {
            let entry = self.entries.get(index)?;
            if (entry.words[0] ^ key.words[0]) | (entry.words[1] ^ key.words[1]) == 0
                && (key.long_text.is_empty() || starts_with(&self.long_texts[entry.text as usize..], key.long_text))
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

    /// As `get`, for a name that is likely to be too long for its key.
    #[inline(never)]
    pub fn get_long(&self, text: &[u8]) -> Option<&T> {
        // A right guess spares hashing the whole name.
        if let Some(entry) = self.entries.get(self.guesses[guess_index(text)] as usize)
            && entry.words[1] == LONG | text.len() as u64
            && starts_with(&self.long_texts[entry.text as usize..], text)
        {
            return Some(&entry.value);
        }
        self.get_by_hash(text)
    }

    #[inline(never)]
    fn get_by_hash(&self, text: &[u8]) -> Option<&T> {
        self.get(Key::new(text))
    }

    /// Brings into cache what looking for `keys` reads. With no branch between them, the misses overlap.
    pub fn warm<'a>(&self, keys: impl Iterator<Item = Key<'a>>) {
        let Some(last) = self.entries.len().checked_sub(1) else { return };
        let newest = |key: Key| &self.entries[last.min(self.buckets[self.bucket(key.words)] as usize)];
        std::hint::black_box(keys.fold(0, |all, key| all | newest(key).next));
    }

    #[inline(always)]
    pub fn value(&self, index: usize) -> &T {
        &self.entries[index].value
    }

    #[inline(always)]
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
        let (next, depth) = self.link(key.words, self.entries.len());
        self.entries.push(Entry { words: key.words, next, text: self.long_texts.len() as u32, depth, value });
        if !key.long_text.is_empty() {
            self.long_texts.extend_from_slice(key.long_text);
            self.guesses[guess_index(key.long_text)] = self.entries.len() as u32 - 1;
        }
        if u32::from(depth) > self.depth_limit {
            self.change_hash();
        }
    }

    /// Makes the entry `index` the newest of its bucket, and returns its `next` and its `depth`.
    #[inline(always)]
    fn link(&mut self, words: [u64; 2], index: usize) -> (u32, u8) {
        let bucket = self.bucket(words);
        let next = std::mem::replace(&mut self.buckets[bucket], index as u32);
        (next, self.entries.get(next as usize).map_or(1, |older| older.depth.saturating_add(1)))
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
        self.shift -= 1;
        self.fill_buckets();
    }

    #[cold]
    fn change_hash(&mut self) {
        let random = std::hash::RandomState::new();
        self.multipliers = self.multipliers.map(|old| random.hash_one(old) | 1);
        self.depth_limit *= 2;
        self.fill_buckets();
    }

    fn fill_buckets(&mut self) {
        self.buckets.clear();
        self.buckets.resize(1 << (u64::BITS - self.shift), NONE);
        for index in 0..self.entries.len() {
            let (next, depth) = self.link(self.entries[index].words, index);
            (self.entries[index].next, self.entries[index].depth) = (next, depth);
        }
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (Key<'_>, &T)> + Clone {
        self.entries.iter().map(|entry| (self.key_of(entry), &entry.value))
    }

    #[inline]
    pub fn key(&self, index: usize) -> Key<'_> {
        self.key_of(&self.entries[index])
    }

    fn key_of(&self, &Entry { words, text, .. }: &Entry<T>) -> Key<'_> {
        let len = if words[1] & LONG == 0 { 0 } else { words[1] & !LONG };
        Key { words, long_text: &self.long_texts[text as usize..][..len as usize] }
    }

    /// The newest names, to suggest one for a misspelling.
    pub fn candidates(&self) -> impl Iterator<Item = String> {
        self.entries.iter().rev().take(MOST_CANDIDATES).map(|entry| match self.key_of(entry) {
            Key { long_text: text @ [_, ..], .. } => text.escape_ascii().to_string(),
            key => key.short_text().map(char::from).collect(),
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

    /// As [`ScopedTable::bind`], for a name that is not in scope.
    #[inline]
    pub fn bind_new(&mut self, key: Key, value: T) {
        self.table.push(key, value);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_that_differ_in_one_byte_are_told_apart() {
        for len in INLINE_BYTES + 1..80 {
            let plain = vec![b'a'; len];
            assert!(starts_with(&[b'a'; 80], &plain));
            for at in 0..len {
                let mut other = plain.clone();
                other[at] = b'b';
                assert!(!starts_with(&other, &plain), "byte {at} of {len}");
            }
        }
    }

    #[test]
    fn a_wrong_or_stale_guess_finds_no_other_name() {
        let [one, other, absent] = ["one", "two", "six"].map(|middle| format!("long_start_{middle}_long_end"));
        let mut table = NameTable::default();
        table.push(Key::new(one.as_bytes()), 1);
        table.push(Key::new(other.as_bytes()), 2);
        let values =
            |table: &NameTable<i32>| [&one, &other, &absent].map(|name| table.get_long(name.as_bytes()).copied());
        assert_eq!(values(&table), [Some(1), Some(2), None]);
        table.truncate(1);
        assert_eq!(values(&table), [Some(1), None, None]);
        table.push(Key::new(b"short"), 3);
        assert_eq!(values(&table), [Some(1), None, None]);
    }

    #[test]
    fn names_that_collide_are_spread_out_and_keep_their_values() {
        let mut table = NameTable::default();
        let collides = |name: &String| table.bucket(Key::new(name.as_bytes()).words) == 0;
        let names: Vec<String> = (0..).map(|number| format!("v{number}")).filter(collides).take(500).collect();
        names.iter().enumerate().for_each(|(number, name)| table.push(Key::new(name.as_bytes()), number));
        assert!(table.entries.iter().all(|entry| entry.depth < 100));
        table.truncate(300);
        for (number, name) in names.iter().enumerate() {
            assert_eq!(table.get(Key::new(name.as_bytes())), (number < 300).then_some(&number));
        }
    }
}
