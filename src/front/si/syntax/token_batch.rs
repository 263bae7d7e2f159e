//! Turns the bit masks of many windows into tokens, with no branch for each token or window.
//!
//! How many tokens a window holds, and which are reserved words, follows no pattern that a branch predictor can learn.
//! So the masks first become columns, with a row for each token, and vectors then take 16 rows at a time.

use std::arch::x86_64::*;

use super::reserved::{RESERVED, RESERVED_WORDS};
use super::scalar::FIRST_BYTE;
use super::token::{Kind, Token};
use crate::front::window::{WINDOW_BYTES, look_up, splat};
use crate::support::source::File;

/// A window, and room to load 16 bytes anywhere in it.
pub type Window = [u8; WINDOW_BYTES + 16];

/// A batch's windows begin within this many bytes, so that it stays in the first-level cache.
pub const BATCH_BYTES: u32 = 2048;

/// A batch with at most this many tokens in each window, on average, is sparse.
const SPARSE_TOKENS: usize = 10;

/// How many tokens of a sparse window are taken between branches.
const ROUND: usize = 4;

/// How many rows a vector holds.
const LANES: usize = 16;

/// It has a row for each byte of a batch, and room for a vector after those.
type Column = [u16; BATCH_BYTES as usize + WINDOW_BYTES + LANES];

/// For each byte, the indices of its set bits.
static SET_BITS: [[u16; 8]; 256] = set_bits(1, 0);

/// The shuffles that take the byte at each of those indices, with the byte after it.
static PAIRS_AT_SET_BITS: [[u16; 8]; 256] = set_bits(0x0101, 0x0100);

const fn set_bits(factor: u16, addend: u16) -> [[u16; 8]; 256] {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < table.len() {
        let (mut bits, mut rank) = (byte, 0);
        while bits != 0 {
            table[byte][rank] = bits.trailing_zeros() as u16 * factor + addend;
            (bits, rank) = (bits & (bits - 1), rank + 1);
        }
        byte += 1;
    }
    table
}

/// How each row of 16 entries of [`FIRST_BYTE`], from the space on, differs from the row before it.
const KIND_CHANGES: [u128; 6] = {
    let (mut rows, mut byte) = ([0; 6], b' ' as usize);
    while byte < 128 {
        let change = FIRST_BYTE[byte] as u8 ^ FIRST_BYTE[byte - 16] as u8;
        rows[(byte - b' ' as usize) / 16] |= (change as u128) << (byte % 16 * 8);
        byte += 1;
    }
    rows
};

/// A filter for reserved words: three tables of bit sets, indexed by the low nibble of a word's first byte, by that of
/// its second, and by its length. A word can be reserved only if its three entries share a bit.
const RESERVED_FILTER: [u128; 3] = {
    let (mut tables, mut word, mut next_bit) = ([[0u8; 16]; 3], 0, 0);
    while word < RESERVED_WORDS.len() {
        let text = RESERVED_WORDS[word].0.as_bytes();
        let (first, second) = (text[0] as usize % 16, text[1] as usize % 16);
        if tables[1][second] == 0 {
            (tables[1][second], next_bit) = (1 << next_bit, next_bit + 1);
        }
        tables[0][first] |= tables[1][second];
        tables[2][text.len()] |= tables[1][second];
        word += 1;
    }
    [u128::from_le_bytes(tables[0]), u128::from_le_bytes(tables[1]), u128::from_le_bytes(tables[2])]
};

/// Where the tokens of one window lie.
struct Masks {
    position: u32,
    first_bytes: [u8; 8],
    /// There may be more of these.
    last_bytes: [u8; 8],
}

struct Columns {
    /// The offset of each token's first byte from the first window.
    firsts: Column,
    lasts: Column,
    /// The two bytes of text at each token's start.
    heads: Column,
}

/// Both ways to fill in a window's rows write some spare ones after them, and return how many are not spare.
impl Columns {
    /// Takes each byte of the masks through a table, at a cost that does not depend on the tokens.
    #[inline]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn fill_by_bytes(&mut self, row: usize, window: &Window, offset: u16, masks: &Masks) -> usize {
        // The remainder changes nothing, but spares the bounds checks.
        let row = row % BATCH_BYTES as usize;
        let (mut started, mut ended, mut offset) = (row, row, _mm_set1_epi16(offset as i16));
        for (group, (&firsts, &lasts)) in masks.first_bytes.iter().zip(&masks.last_bytes).enumerate() {
            let (text, pairs) = (load_half(&window[8 * group..]), load_half(&PAIRS_AT_SET_BITS[firsts as usize]));
            store_half(&mut self.heads[started..], _mm_shuffle_epi8(text, pairs));
            started += store_set_bits(&mut self.firsts[started..], firsts, offset);
            ended += store_set_bits(&mut self.lasts[ended..], lasts, offset);
            offset = _mm_add_epi16(offset, _mm_set1_epi16(8));
        }
        started - row
    }

    /// Takes the set bits in turn, which is quicker if they are few.
    #[inline]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn fill_by_bits(&mut self, mut row: usize, window: &Window, offset: u16, masks: &Masks) -> usize {
        let (mut firsts, mut lasts) = (u64::from_le_bytes(masks.first_bytes), u64::from_le_bytes(masks.last_bytes));
        let count = firsts.count_ones() as usize;
        loop {
            let rows = row..row + ROUND;
            let slots =
                self.firsts[rows.clone()].iter_mut().zip(&mut self.lasts[rows.clone()]).zip(&mut self.heads[rows]);
            for ((first_slot, last_slot), head) in slots {
                let (first, last) = (firsts.trailing_zeros() as usize, lasts.trailing_zeros());
                (*first_slot, *last_slot) = (offset + first as u16, offset + last as u16);
                *head = u16::from_le_bytes(*window[first..].first_chunk().expect("the window has room"));
                (firsts, lasts) = (_blsr_u64(firsts), _blsr_u64(lasts));
            }
            if firsts == 0 {
                return count;
            }
            row += ROUND;
        }
    }
}

/// Tokens that have been found, but not yet made.
pub struct TokenBatch {
    windows: Vec<Masks>,
    count: usize,
    columns: Columns,
    /// The rows that may be reserved words.
    maybe_reserved: Column,
    /// Rows that the scalar lexer has made already.
    hard: Vec<(usize, Token)>,
}

impl TokenBatch {
    pub const fn new() -> TokenBatch {
        let columns = Columns { firsts: [0; _], lasts: [0; _], heads: [0; _] };
        TokenBatch { windows: Vec::new(), count: 0, columns, maybe_reserved: [0; _], hard: Vec::new() }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.windows.clear();
        self.count = 0;
        self.hard.clear();
    }

    /// Says what a token of the next window is, given how many come before it there.
    #[inline]
    pub fn add_hard(&mut self, earlier: u32, token: Token) {
        self.hard.push((self.count + earlier as usize, token));
    }

    /// Adds a token for each of `first_bytes`.
    #[inline]
    #[target_feature(enable = "popcnt")]
    pub fn add_window(&mut self, position: u32, first_bytes: u64, last_bytes: u64) {
        self.count += first_bytes.count_ones() as usize;
        let (first_bytes, last_bytes) = (first_bytes.to_le_bytes(), last_bytes.to_le_bytes());
        self.windows.push(Masks { position, first_bytes, last_bytes });
    }

    /// Appends the batch's tokens.
    #[inline(never)]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    pub fn finish(&mut self, file: File, tokens: &mut Vec<Token>) {
        let Some(&Masks { position: base, .. }) = self.windows.first() else { return };
        self.fill_columns(file, base);
        let before = tokens.len();
        let candidates = self.append_by_first_byte(base, tokens);
        let added = &mut tokens[before..];
        for &row in &self.maybe_reserved[..candidates] {
            // The last vector's spare lanes hold old rows.
            let Some(token) = added.get_mut(usize::from(row)) else { break };
            let word = u64::from_le_bytes(*file.from(token.start).first_chunk().expect("the window has room"));
            token.kind = RESERVED.kind(_bzhi_u64(word, 8 * u32::from(token.len)));
        }
        self.hard.iter().for_each(|&(row, token)| added[row] = token);
    }

    #[inline]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn fill_columns(&mut self, file: File, base: u32) {
        let (mut row, is_sparse) = (0, self.count <= SPARSE_TOKENS * self.windows.len());
        for masks in &self.windows {
            let window = file.from(masks.position).first_chunk().expect("a window is whole");
            let offset = (masks.position - base) as u16;
            row += match is_sparse {
                true => self.columns.fill_by_bits(row, window, offset, masks),
                false => self.columns.fill_by_bytes(row, window, offset, masks),
            };
        }
    }

    /// Appends tokens with the kinds that their first bytes give. Returns how many it lists in `maybe_reserved`.
    #[inline]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    #[expect(unsafe_code, reason = "filling a vector in place")]
    fn append_by_first_byte(&mut self, base: u32, tokens: &mut Vec<Token>) -> usize {
        tokens.reserve(self.count + LANES);
        let mut candidates = 0;
        for row in (0..self.count).step_by(LANES) {
            let (firsts, heads) = (load_rows(&self.columns.firsts, row), load_rows(&self.columns.heads, row));
            let lens =
                _mm256_add_epi16(_mm256_sub_epi16(load_rows(&self.columns.lasts, row), firsts), _mm256_set1_epi16(1));
            let slots = &mut tokens.spare_capacity_mut()[row..row + LANES];
            // SAFETY: the four vectors are as large as the slots, and this write needs no alignment.
            unsafe { slots.as_mut_ptr().cast::<[__m256i; 4]>().write_unaligned(zip(base, firsts, lens, heads)) };
            for (half, bits) in [0, 8].into_iter().zip(may_be_reserved(heads, lens)) {
                let first_row = _mm_set1_epi16((row + half) as i16);
                candidates += store_set_bits(&mut self.maybe_reserved[candidates..], bits, first_row);
            }
        }
        // SAFETY: the loop wrote that many slots, each laid out as a `Token`, with `Float` or a kind from `FIRST_BYTE`.
        unsafe { tokens.set_len(tokens.len() + self.count) };
        candidates
    }
}

/// The bytes of 16 tokens.
#[inline]
#[target_feature(enable = "avx2")]
fn zip(base: u32, firsts: __m256i, lens: __m256i, heads: __m256i) -> [__m256i; 4] {
    // A negative index looks up zero, so each byte gets the changes up to its own row.
    let (mut kinds, mut index) = (splat(Kind::Stray as u8), _mm256_subs_epi8(heads, splat(b' ')));
    for changes in KIND_CHANGES {
        (kinds, index) = (_mm256_xor_si256(kinds, look_up(index, changes)), _mm256_subs_epi8(index, splat(16)));
    }
    // Each kind is in the low byte of its lane. The high byte becomes the token's padding.
    let kind_and_second = _mm256_blendv_epi8(kinds, heads, pair(0, 0xFF));
    let has_fraction = _mm256_cmpeq_epi16(kind_and_second, pair(Kind::Integer as u8, b'.'));
    let kinds = _mm256_blendv_epi8(kinds, splat(Kind::Float as u8), has_fraction);

    let (base, zero) = (_mm256_set1_epi32(base as i32), _mm256_setzero_si256());
    let (starts, rests) = (_mm256_unpacklo_epi16(firsts, zero), _mm256_unpacklo_epi16(lens, kinds));
    let starts = _mm256_add_epi32(starts, base);
    let (a, b) = (_mm256_unpacklo_epi32(starts, rests), _mm256_unpackhi_epi32(starts, rests));
    let (starts, rests) = (_mm256_unpackhi_epi16(firsts, zero), _mm256_unpackhi_epi16(lens, kinds));
    let starts = _mm256_add_epi32(starts, base);
    let (c, d) = (_mm256_unpacklo_epi32(starts, rests), _mm256_unpackhi_epi32(starts, rests));
    // Unpacking keeps to each half of a vector, so the low halves hold the first eight tokens.
    let (lows, highs) = (_mm256_permute2x128_si256::<0x20>, _mm256_permute2x128_si256::<0x31>);
    [lows(a, b), lows(c, d), highs(a, b), highs(c, d)]
}

/// A bit for each of 16 tokens that passes [`RESERVED_FILTER`] and has a lower-case letter second, so is no number.
#[inline]
#[target_feature(enable = "avx2")]
fn may_be_reserved(heads: __m256i, lens: __m256i) -> [u8; 2] {
    let [by_first, by_second, by_length] = RESERVED_FILTER;
    let by_bytes = _mm256_and_si256(look_up(heads, by_first), _mm256_srli_epi16::<8>(look_up(heads, by_second)));
    let shared = _mm256_and_si256(by_bytes, look_up(_mm256_min_epu16(lens, _mm256_set1_epi16(15)), by_length));
    let has_letter = _mm256_cmpgt_epi16(heads, pair(0xFF, b'a' - 1));
    let passes = _mm256_andnot_si256(_mm256_cmpeq_epi16(shared, _mm256_setzero_si256()), has_letter);
    let [low, _, high, _] = _mm256_movemask_epi8(_mm256_packs_epi16(passes, passes)).to_le_bytes();
    [low, high]
}

#[inline]
#[target_feature(enable = "avx2")]
fn pair(low: u8, high: u8) -> __m256i {
    _mm256_set1_epi16(i16::from_le_bytes([low, high]))
}

/// Stores the index of each set bit plus `offset`, and says how many there are. It overwrites eight rows in any case.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn store_set_bits(rows: &mut [u16], bits: u8, offset: __m128i) -> usize {
    store_half(rows, _mm_add_epi16(load_half(&SET_BITS[bits as usize]), offset));
    bits.count_ones() as usize
}

#[inline]
#[target_feature(enable = "avx2")]
#[expect(unsafe_code, reason = "a vector load")]
fn load_rows(column: &Column, first: usize) -> __m256i {
    // SAFETY: the slice holds 32 bytes, and this load needs no alignment.
    unsafe { _mm256_loadu_si256(column[first..first + LANES].as_ptr().cast()) }
}

#[inline]
#[expect(unsafe_code, reason = "a vector load")]
fn load_half<T: Into<u16>>(numbers: &[T]) -> __m128i {
    // SAFETY: the slice holds 16 bytes of integers, and this load needs no alignment.
    unsafe { _mm_loadu_si128(numbers[..size_of::<__m128i>() / size_of::<T>()].as_ptr().cast()) }
}

#[inline]
#[expect(unsafe_code, reason = "a vector store")]
fn store_half(rows: &mut [u16], vector: __m128i) {
    // SAFETY: the slice holds 16 bytes, and this store needs no alignment.
    unsafe { _mm_storeu_si128(rows[..8].as_mut_ptr().cast(), vector) }
}
