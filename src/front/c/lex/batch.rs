//! Makes many tokens at once from the bit masks of [windows](crate::front::window), with no branch for each.
//!
//! It stops before a macro, and before whatever is rare: a quote, a comment, a directive. [`Lexer::next`] takes that token.

use std::arch::x86_64::*;

use super::lexer::{Lexer, first_kind, may_continue, pair};
use super::names::{NONE, Names};
use super::queue::Queue;
use super::token::{Kind, Token};
use super::words::digits_len;
use crate::front::decimal::small_decimal;
use crate::front::name_table::Key;
use crate::front::window::*;

/// A window, and what may be read from the start of any token in it.
type Window = [u8; WINDOW_BYTES + AFTER];
const AFTER: usize = 32;

/// A batch has up to this many windows. After it has been stopped it starts with one, since the rest may be wasted.
const MOST_WINDOWS: usize = 16;
const ROWS: usize = MOST_WINDOWS * WINDOW_BYTES;

/// The bit that an ASCII letter has in lower case and lacks in upper case.
const LOWER_CASE_BIT: u8 = 0x20;

/// The rows of the tokens that their first bytes do not settle.
pub struct Unsettled {
    words: [u16; ROWS],
    /// Numbers, and punctuators of two bytes.
    others: [u16; ROWS],
    windows: usize,
}

impl Default for Unsettled {
    fn default() -> Self {
        Unsettled { words: [0; _], others: [0; _], windows: 1 }
    }
}

/// Where the tokens of a window lie.
struct Parts {
    first_bytes: u64,
    last_bytes: u64,
    /// The first byte that it cannot take, or else the window's end.
    stop: u32,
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
    Parts { first_bytes: !blanks & !joined, last_bytes: !blanks & !(joined >> 1), stop: hard.trailing_zeros() }
}

impl Lexer<'_> {
    /// Appends some tokens to `queue`, or none. They do not say whether they come after a space.
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    pub(super) fn fill(&mut self, names: &mut Names, queue: &mut Queue, stops_at_braces: bool) {
        let (tokens, Unsettled { words, others, windows }) = queue.room::<ROWS>();
        let (mut count, mut word_count, mut other_count) = (0, 0, 0);
        let (mut at, mut end, mut is_stopped) = (self.at, self.at, false);
        for _ in 0..*windows {
            let Some(window): Option<&Window> = self.text.get(at..).and_then(<[u8]>::first_chunk) else { break };
            let Parts { mut first_bytes, last_bytes, stop } = classify(window, stops_at_braces);
            // A token that touches the stop may go on there.
            let limit = (stop.saturating_sub(1) as usize).min(self.end.saturating_sub(at));
            let mut last_bytes = _bzhi_u64(last_bytes, limit as u32);
            end = if last_bytes == 0 { end } else { at + WINDOW_BYTES - last_bytes.leading_zeros() as usize };
            let position = self.base + at as u32;
            while last_bytes != 0 {
                let first = first_bytes.trailing_zeros();
                let (kind, len) = (first_kind(window[first as usize]), last_bytes.trailing_zeros() + 1 - first);
                tokens[count % ROWS] = Token::new(kind, len, position + first);
                (words[word_count % ROWS], others[other_count % ROWS]) = (count as u16, count as u16);
                word_count += usize::from(kind == Kind::Name);
                other_count += usize::from((kind != Kind::Name) & ((kind == Kind::Integer) | (len > 1)));
                (count, first_bytes, last_bytes) = (count + 1, _blsr_u64(first_bytes), _blsr_u64(last_bytes));
            }
            let passed = limit.min(first_bytes.trailing_zeros() as usize);
            (at, is_stopped) = (at + passed, limit < LAST_BYTE as usize || passed == 0);
            if is_stopped {
                break;
            }
        }

        let text_of = |token: &Token| -> &[u8; AFTER] {
            self.text[(token.spot.at - self.base) as usize..].first_chunk().expect("a window has room after it")
        };
        let long_text_of = |token: &Token| &self.text[(token.spot.at - self.base) as usize..][..token.data as usize];
        for &row in &words[..word_count] {
            let token = &mut tokens[usize::from(row) % ROWS];
            let key =
                Key::short(text_of(token), 0, token.data as usize).unwrap_or_else(|| Key::new(long_text_of(token)));
            let (symbol, meaning) = names.intern_key(key, || long_text_of(token));
            if meaning.definition != NONE {
                (count, end, is_stopped) = (row.into(), (token.spot.at - self.base) as usize, true);
                break;
            }
            (token.kind, token.data) = (meaning.kind, symbol.0);
        }
        for &row in &others[..other_count] {
            let token = &mut tokens[usize::from(row) % ROWS];
            let (text, len) = (text_of(token), token.data as usize);
            let is_decimal =
                digits_len(text.first_chunk().expect("it has a chunk")) == len && (text[0] != b'0' || len == 1);
            (token.kind, token.data) = match token.kind {
                Kind::Integer if is_decimal && let Some(value) = small_decimal(text, len) => (Kind::Integer, value),
                Kind::Integer | Kind::Dot => (Kind::Number, token.data),
                _ => (pair(text).expect("it has been found to be one"), token.data),
            };
        }
        *windows = if is_stopped { 1 + count / WINDOW_BYTES } else { 2 * *windows }.min(MOST_WINDOWS);
        self.at = end;
        queue.add_from_room(count);
    }
}
