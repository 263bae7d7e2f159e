//! The lexer's fast path, which finds the tokens of a [window](super::window) from its bit masks.

use std::arch::x86_64::*;

use super::reserved::{RESERVED, RESERVED_WORDS};
use super::scalar::{self, FIRST_BYTE};
use super::token::Token;
use super::window::*;
use crate::support::source::File;

/// The bit that an ASCII letter has in lower case and lacks in upper case.
const LOWER_CASE_BIT: u8 = 0x20;

/// A window, and room to load a `u64` at its last byte.
type Window = [u8; WINDOW_BYTES + size_of::<u64>()];

/// A filter for reserved words: two tables of bit sets, indexed by the low nibble of a word's first byte and of its
/// second. A word can be reserved only if its two entries share a bit.
const RESERVED_PREFIXES: [u128; 2] = {
    let (mut tables, mut word, mut next_bit) = ([[0u8; 16]; 2], 0, 0);
    while word < RESERVED_WORDS.len() {
        let text = RESERVED_WORDS[word].0.as_bytes();
        let (first, second) = (text[0] as usize % 16, text[1] as usize % 16);
        if tables[1][second] == 0 {
            (tables[1][second], next_bit) = (1 << next_bit, next_bit + 1);
        }
        tables[0][first] |= tables[1][second];
        word += 1;
    }
    [u128::from_le_bytes(tables[0]), u128::from_le_bytes(tables[1])]
};

/// The simple tokens that open a window: words, whole numbers and one-byte punctuation. Any other token is *hard*, and
/// is left to the scalar lexer.
struct SimpleTokens {
    /// The first byte of every token in the window, simple or not.
    first_bytes: u64,
    /// The last byte of each simple token.
    last_bytes: u64,
    /// The first bytes of the words that begin as a reserved word does.
    maybe_reserved: u64,
    /// Where to go on: at the first token that is not among them, or else after the blanks.
    end: u32,
    /// Whether the token at `end` is hard or fills a window. If not, the next window takes it.
    hard_follows: bool,
}

/// Appends the tokens that begin in `position..limit`, but for those too near the end of the file. Returns where
/// to go on.
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
#[expect(unsafe_code, reason = "filling a vector in place")]
pub fn lex(file: File, mut position: u32, limit: u32, tokens: &mut Vec<Token>) -> u32 {
    while position < limit
        && let Some(window) = file.from(position).first_chunk()
    {
        let SimpleTokens { first_bytes, last_bytes, mut maybe_reserved, end, hard_follows } =
            classify(window, limit - position);
        let (count, before) = (last_bytes.count_ones() as usize, tokens.len());
        tokens.reserve(WINDOW_BYTES);
        let (mut firsts, mut lasts) = (first_bytes, last_bytes);
        for slot in &mut tokens.spare_capacity_mut()[..count] {
            let (first, last) = (firsts.trailing_zeros(), lasts.trailing_zeros());
            (firsts, lasts) = (_blsr_u64(firsts), _blsr_u64(lasts));
            slot.write(Token {
                start: position + first,
                len: (last + 1 - first) as u16,
                kind: FIRST_BYTE[window[first as usize] as usize],
            });
        }
        // SAFETY: the loop wrote `count` slots. Pushing instead would check the capacity for every token.
        unsafe { tokens.set_len(before + count) };
        while maybe_reserved != 0 {
            // The remainder changes nothing, but spares a bounds check.
            let first = maybe_reserved.trailing_zeros() % WINDOW_BYTES as u32;
            maybe_reserved = _blsr_u64(maybe_reserved);
            let token = &mut tokens[before + _bzhi_u64(first_bytes, first).count_ones() as usize];
            let word = u64::from_le_bytes(*window[first as usize..].first_chunk().expect("the window has room"));
            token.kind = RESERVED.kind(_bzhi_u64(word, 8 * u32::from(token.len.min(8))));
        }
        position += end;
        if hard_follows {
            let text = file.from(position);
            position += scalar::comment_length(text).unwrap_or_else(|| {
                let (kind, len) = scalar::token(text);
                tokens.push(Token::new(kind, position, len));
                len
            }) as u32;
        }
    }
    position
}

/// Finds the simple tokens of a window, which begins between tokens. Only those that begin in its first
/// `limit` bytes count.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn classify(window: &Window, limit: u32) -> SimpleTokens {
    prefetch(window);
    let bytes = load(window);
    let digits = mask(bytes, |half| in_range(half, b'0', b'9'));
    let letters = mask(bytes, |half| {
        _mm256_or_si256(in_range(_mm256_or_si256(half, splat(LOWER_CASE_BIT)), b'a', b'z'), equal(half, b'_'))
    });
    let blanks = mask(bytes, |half| among(half, const { by_low_nibble(b" \t\n\r\x0C") }));
    let quotes_and_dots = mask(bytes, |half| among(half, const { by_low_nibble(b"\"'.") }));
    // Two sets, since `-` and `=`, `>` and `^`, and `<` and `|` share their low nibbles.
    let operators = mask(bytes, |half| {
        let low = among(half, const { by_low_nibble(b"!%&*+-/<>") });
        _mm256_or_si256(low, among(half, const { by_low_nibble(b"=^|") }))
    });

    let words = letters | digits;
    let first_bytes = !blanks & !(words & words << 1);
    let last_bytes = !blanks & !(words & words >> 1);
    // Adding a number's first bit carries through its digits, and lands on the byte after them.
    let after_numbers = digits.wrapping_add(first_bytes & digits) & !digits;
    // A quote or a dot, an operator that another follows, or the last digit before a letter, a quote or a dot.
    let hard = quotes_and_dots | operators & operators >> 1 | (after_numbers & (letters | quotes_and_dots)) >> 1;

    // The last byte's token may go on in the next window, so it waits.
    let last = limit.min(LAST_BYTE);
    let stop = hard.trailing_zeros().min(last);
    let begun = _bzhi_u64(first_bytes, stop + 1);
    let end = if blanks >> stop & 1 == 1 { stop } else { LAST_BYTE - begun.leading_zeros() };
    let second_bytes = load(&window[1..]);
    let [low, high] = [0, 1].map(|half| {
        _mm256_and_si256(look_up(bytes[half], RESERVED_PREFIXES[0]), look_up(second_bytes[half], RESERVED_PREFIXES[1]))
    });
    let maybe_reserved =
        _bzhi_u64(first_bytes & letters & letters >> 1 & !mask([low, high], |half| equal(half, 0)), end);
    SimpleTokens {
        first_bytes,
        last_bytes: _bzhi_u64(last_bytes, stop),
        maybe_reserved,
        end,
        hard_follows: stop < last || end == 0,
    }
}

/// Skips the text inside a pair of brackets, `depth` deep at `position`, for as long as whole windows remain.
/// Returns the position and the depth; a depth of 0 means that the closing bracket is just behind.
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn skip_nested(file: File, mut position: u32, [open, close]: [u8; 2], mut depth: u32) -> (u32, u32) {
    while let Some(window) = file.from(position).first_chunk::<WINDOW_BYTES>() {
        prefetch(window);
        let bytes = load(window);
        let slashes = mask(bytes, |half| equal(half, b'/'));
        let comments = slashes & mask(bytes, |half| among(half, const { by_low_nibble(b"/*") })) >> 1;
        let quotes = mask(bytes, |half| among(half, const { by_low_nibble(b"\"'") }));
        let stop = (comments | quotes).trailing_zeros().min(LAST_BYTE);
        let opens = _bzhi_u64(mask(bytes, |half| equal(half, open)), stop);
        let all_closes = _bzhi_u64(mask(bytes, |half| equal(half, close)), stop);

        // The depth can reach 0 here only if the closers match it, plus the openers before the first closer.
        if all_closes.count_ones() >= depth + _bzhi_u64(opens, all_closes.trailing_zeros()).count_ones() {
            let (mut closes, mut closed) = (all_closes, 0);
            while closes != 0 {
                closed += 1;
                let at = closes.trailing_zeros();
                if closed == depth + _bzhi_u64(opens, at).count_ones() {
                    return (position + at + 1, 0);
                }
                closes &= closes - 1;
            }
        }
        depth = depth + opens.count_ones() - all_closes.count_ones();
        if stop == LAST_BYTE {
            // A branch, so that the next load need not wait for these masks.
            position += LAST_BYTE;
            continue;
        }
        let text = file.from(position + stop);
        position += stop + scalar::comment_length(text).unwrap_or_else(|| scalar::token(text).1) as u32;
    }
    (position, depth)
}
