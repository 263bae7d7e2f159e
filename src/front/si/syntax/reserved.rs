//! Reserved words, and the table in which both lexers look them up.

use super::token::Kind;

pub const RESERVED_WORDS: [(&str, Kind); 11] = [
    ("fn", Kind::Fn),
    ("let", Kind::Let),
    ("if", Kind::If),
    ("else", Kind::Else),
    ("while", Kind::While),
    ("return", Kind::Return),
    ("true", Kind::True),
    ("false", Kind::False),
    ("int", Kind::Int),
    ("bool", Kind::Bool),
    ("void", Kind::Void),
];

const SLOT_BITS: u32 = 4;
const SLOTS: usize = 1 << SLOT_BITS;

/// A multiplier that gives each reserved word a slot of its own.
const HASH_MULTIPLIER: u32 = 0x6BBE_4B61;

/// Finds reserved words by a perfect hash of their bytes, with no branch.
pub struct ReservedWords {
    keys: [u64; SLOTS],
    /// The kind of the word in each slot. The extra entry is `Name`, for any other word.
    kinds: [Kind; SLOTS + 1],
}

pub static RESERVED: ReservedWords = {
    let mut table = ReservedWords { keys: [0; SLOTS], kinds: [Kind::Name; _] };
    let mut word = 0;
    while word < RESERVED_WORDS.len() {
        let key = ReservedWords::key(RESERVED_WORDS[word].0.as_bytes());
        let slot = ReservedWords::slot(key);
        assert!(table.keys[slot] == 0, "two reserved words share a slot: find another multiplier");
        table.keys[slot] = key;
        table.kinds[slot] = RESERVED_WORDS[word].1;
        word += 1;
    }
    table
};

impl ReservedWords {
    /// The first eight bytes of `word`, little-endian.
    pub const fn key(word: &[u8]) -> u64 {
        let (mut key, mut at) = (0, 0);
        while at < word.len() && at < 8 {
            key |= (word[at] as u64) << (8 * at);
            at += 1;
        }
        key
    }

    #[inline(always)]
    const fn slot(key: u64) -> usize {
        ((key as u32).wrapping_mul(HASH_MULTIPLIER) >> (u32::BITS - SLOT_BITS)) as usize
    }

    /// The kind of the word that has `key`.
    #[inline(always)]
    pub fn kind(&self, key: u64) -> Kind {
        let slot = Self::slot(key);
        self.kinds[std::hint::select_unpredictable(self.keys[slot] == key, slot, SLOTS)]
    }
}
