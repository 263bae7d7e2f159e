//! Makes many tokens at once from the bit masks of [windows](crate::front::window), with no branch for each.
//!
//! It stops before a macro, and before whatever is rare: a quote, a comment, a directive. [`Lexer::next`] takes that token.

use std::arch::x86_64::*;

use super::lexer::{Lexer, first_kind, may_continue, pair};
use super::names::{Meaning, NONE, Names, Symbol};
use super::queue::Queue;
use super::token::{Kind, Token};
use super::words::digits_len;
use crate::front::decimal::small_decimal;
use crate::front::name_table::Key;
use crate::front::window::*;

/// A window, and what may be read from the start of any token in it.
type Window = [u8; WINDOW_BYTES + AFTER];
const AFTER: usize = 32;

/// A batch ends once it has this many tokens.
const ENOUGH: usize = 768;
const ROWS: usize = 1024;

/// How many tokens are begun between two branches.
const ROUND: usize = 8;

/// The token that each byte is by itself.
static SINGLES: [Token; 256] = {
    let (mut all, mut byte) = ([Token::new(Kind::Stray, 1, 0); 256], 0);
    while byte < all.len() {
        (all[byte].kind, byte) = (first_kind(byte as u8), byte + 1);
    }
    all
};

/// The bit that an ASCII letter has in lower case and lacks in upper case.
const LOWER_CASE_BIT: u8 = 0x20;

/// Where the tokens of a window lie.
struct Parts {
    first_bytes: u64,
    last_bytes: u64,
    /// The first bytes of words, of numbers, and of punctuators that have two.
    words: u64,
    numbers: u64,
    pairs: u64,
    /// The first byte that it cannot take, or else the window's end.
    stop: u32,
}

impl Parts {
    /// The row, the text and the length of the token that starts at the lowest of `first_bytes`.
    #[inline(always)]
    fn lowest<'a>(&self, window: &'a Window, first_bytes: u64) -> (usize, &'a [u8; AFTER], usize) {
        let first = first_bytes.trailing_zeros() % u64::BITS;
        let text = window[first as usize..].first_chunk().expect("a window has room after it");
        let row = (self.first_bytes & ((1 << first) - 1)).count_ones() as usize % WINDOW_BYTES;
        (row, text, (self.last_bytes >> first).trailing_zeros() as usize + 1)
    }
}

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn classify(window: &Window, stops_at_braces: bool) -> Parts {
    prefetch(window);
    let bytes = load(window);
    let lower = |half| _mm256_or_si256(half, splat(LOWER_CASE_BIT));
    let digits = mask(bytes, |half| in_range(half, b'0', b'9'));
    let letters = mask(bytes, |half| _mm256_or_si256(in_range(lower(half), b'a', b'z'), equal(half, b'_')));
    let blanks = mask(bytes, |half| among(half, const { by_low_nibble(b" \t\n\r") }));
    // Each of these takes two sets, since the bytes of one must differ in their low nibbles.
    let operators = mask(bytes, |half| {
        _mm256_or_si256(
            among(half, const { by_low_nibble(b"!%&*+-/<>") }),
            among(half, const { by_low_nibble(b"=^|:") }),
        )
    });
    let singles = mask(bytes, |half| {
        let brackets = _mm256_or_si256(equal(lower(half), b'{'), equal(lower(half), b'}'));
        _mm256_or_si256(brackets, among(half, const { by_low_nibble(b"(),;?~") }))
    });
    let dots = mask(bytes, |half| equal(half, b'.'));
    let mut words = letters | digits;
    let mut hard = !(words | blanks | operators | singles | dots) | dots & dots >> 1;
    if stops_at_braces {
        hard |= mask(bytes, |half| equal(half, b'{'));
    }

    let numbers = digits & !(words << 1) | dots & digits >> 1;
    if dots | letters & digits << 1 != 0 && numbers != 0 {
        let signs = mask(bytes, |half| among(half, const { by_low_nibble(b"+-") }));
        let exponents = mask(bytes, |half| among(lower(half), const { by_low_nibble(b"ep") }));
        let runs = words | dots | signs & exponents << 1;
        // Adding a number's first bit carries through the rest of it.
        words |= (runs.wrapping_add(numbers) ^ runs | numbers) & runs;
    }
    // A bit for each byte that belongs with the one before it.
    let (mut joined, mut neighbours) = (words & words << 1, operators & operators >> 1 & !words);
    while neighbours != 0 {
        let (at, bit) = (neighbours.trailing_zeros() as usize % WINDOW_BYTES, _blsi_u64(neighbours));
        neighbours ^= bit;
        if may_continue(window[at], window[at + 1]) {
            hard |= if pair(&window[at..]).is_some() { 0 } else { bit };
            (joined, neighbours) = (joined | bit << 1, neighbours & !(bit << 1));
        }
    }
    let (first_bytes, last_bytes) = (!blanks & !joined, !blanks & !(joined >> 1));
    let (words, numbers, pairs) = (first_bytes & letters, first_bytes & numbers, first_bytes & operators & !last_bytes);
    Parts { first_bytes, last_bytes, words, numbers, pairs, stop: hard.trailing_zeros() }
}

impl Lexer<'_> {
    /// Appends some tokens to `queue`, or none. They do not say whether they come after a space.
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    pub(super) fn fill(&mut self, names: &mut Names, queue: &mut Queue, stops_at_braces: bool) {
        let (tokens, mut count, mut at) = (queue.room::<ROWS>(), 0, self.at);
        while count < ENOUGH
            && let Some(window) = self.text.get(at..).and_then(<[u8]>::first_chunk)
            && let Some(rows) = tokens[count..].first_chunk_mut()
        {
            let parts = classify(window, stops_at_braces);
            // A token that touches the stop may go on there.
            let limit = (parts.stop.saturating_sub(1) as usize).min(self.end.saturating_sub(at)) as u32;
            let whole = _bzhi_u64(parts.last_bytes, limit);
            let end =
                make_tokens(window, &parts, u64::BITS - whole.leading_zeros(), self.base + at as u32, rows, names);
            // It never passes the end of a line that a `#` may follow.
            self.at = if end == 0 { self.at } else { at + end as usize };
            count += _bzhi_u64(parts.first_bytes, end).count_ones() as usize;
            let passed = limit.min((parts.first_bytes ^ _bzhi_u64(parts.first_bytes, end)).trailing_zeros());
            if limit < LAST_BYTE || passed == 0 || whole >> end != 0 {
                break;
            }
            at += passed as usize;
        }
        queue.add_from_room(count);
    }
}

/// Makes those that end by the byte `end`, or by the start of the first macro, and returns which.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn make_tokens(
    window: &Window,
    parts: &Parts,
    end: u32,
    position: u32,
    rows: &mut [Token; WINDOW_BYTES],
    names: &mut Names,
) -> u32 {
    let mut rest = _bzhi_u64(parts.first_bytes, end);
    for round in rows.as_chunks_mut::<ROUND>().0 {
        for token in round {
            let first = rest.trailing_zeros();
            *token = SINGLES[usize::from(window[first as usize])];
            (token.spot.at, token.spot.site, rest) = (position + first, position + first, _blsr_u64(rest));
        }
        if rest == 0 {
            break;
        }
    }
    rest = _bzhi_u64(parts.numbers, end);
    while rest != 0 {
        let (row, text, len) = parts.lowest(window, rest);
        let is_decimal =
            digits_len(text.first_chunk().expect("it has a chunk")) == len && (text[0] != b'0' || len == 1);
        (rows[row].kind, rows[row].data) = match small_decimal(text, len) {
            Some(value) if is_decimal => (Kind::Integer, value),
            _ => (Kind::Number, len as u32),
        };
        rest = _blsr_u64(rest);
    }
    rest = _bzhi_u64(parts.pairs, end);
    while rest != 0 {
        let (row, text, len) = parts.lowest(window, rest);
        (rows[row].kind, rows[row].data) = (pair(text).expect("it has been found to be one"), len as u32);
        rest = _blsr_u64(rest);
    }
    rest = _bzhi_u64(parts.words, end);
    while rest != 0 {
        let (row, text, len) = parts.lowest(window, rest);
        let symbol = if let Some(key) = Key::short(text, 0, len)
            && let Some(known) = names.find_key(key)
        {
            known
        } else {
            intern(names, window, rest.trailing_zeros() as usize, len)
        };
        let Meaning { kind, definition, .. } = names[symbol];
        if definition != NONE {
            return rest.trailing_zeros();
        }
        (rows[row].kind, rows[row].data) = (kind, symbol.0);
        rest = _blsr_u64(rest);
    }
    end
}

#[inline(never)]
fn intern(names: &mut Names, window: &Window, first: usize, len: usize) -> Symbol {
    let text = &window[first..first + len];
    names.intern_key(Key::short(window, first, len).unwrap_or_else(|| Key::new(text)), text).0
}
