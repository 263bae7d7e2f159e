//! The lexer's fast path, which finds where the tokens of a [window](super::window) lie from its bit masks.

use std::arch::x86_64::*;

use super::scalar;
use super::token::Token;
use super::token_batch::{BATCH_BYTES, TokenBatch, Window};
use crate::front::window::*;
use crate::support::source::File;

/// The bit that an ASCII letter has in lower case and lacks in upper case.
const LOWER_CASE_BIT: u8 = 0x20;

/// A window's text, cut into words and single bytes of punctuation. A name, a whole number, a fraction such as `0.25`, a
/// one-byte operator or the dot before a name is one such part. Any other token is *hard*, and is left to the scalar lexer.
struct Parts {
    first_bytes: u64,
    last_bytes: u64,
    /// A byte of the first part of each hard token or block comment, and perhaps of its other parts.
    hard: u64,
    /// Where the next window begins.
    end: u32,
    ends_in_comment: bool,
}

/// Appends the tokens that begin in `position..limit`, but for those too near the end of the file. Returns where
/// to go on.
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn lex(file: File, mut position: u32, limit: u32, batch: &mut TokenBatch, tokens: &mut Vec<Token>) -> u32 {
    let (mut in_comment, windows_end) = (false, limit.min(file.end().saturating_sub(size_of::<Window>() as u32)));
    while position < windows_end {
        batch.clear();
        let batch_end = windows_end.min(position + BATCH_BYTES);
        while position < batch_end {
            let mut parts = classify(file.from(position), in_comment, limit - position);
            join_hard_tokens(&mut parts, file, position, batch);
            batch.add_window(position, parts.first_bytes, parts.last_bytes);
            (position, in_comment) = (position + parts.end, parts.ends_in_comment);
        }
        batch.finish(file, tokens);
    }
    after_comment(file, position, in_comment)
}

/// The parts that begin in the first `room` bytes of a window, which begins between tokens or `in_comment`.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn classify(window: &[u8], in_comment: bool, room: u32) -> Parts {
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
    let operator_pairs = operators & operators >> 1;
    let comments = if operator_pairs | u64::from(in_comment) == 0 { 0 } else { line_comments(bytes, in_comment) };

    let (mut words, code) = ((letters | digits) & !comments, !(blanks | comments));
    let (mut numbers, mut quotes_and_dots) = (digits & words & !(words << 1), quotes_and_dots & code);
    let mut before_fields = 0;
    if quotes_and_dots != 0 {
        let dots = mask(bytes, |half| equal(half, b'.'));
        before_fields = dots & letters >> 1;
        // A point between a number's first digit and another joins them. Such a number ends with its fraction.
        let points = dots & numbers << 1 & digits >> 1;
        // A digit after a dot, or after an exponent's sign, may end a hard token.
        let points = points & !((quotes_and_dots | operators & letters << 1) << 2);
        (words, numbers, quotes_and_dots) = (words | points, numbers & !(points >> 1), quotes_and_dots & !points);
    }
    let first_bytes = code & !(words & words << 1);
    // The last byte's part may go on in the next window, so it waits. A word that fills the window cannot.
    let mut end = LAST_BYTE - (words & words << 1).leading_ones();
    let mut endless_word = 0;
    if end == 0 || room < LAST_BYTE {
        std::hint::cold_path();
        let beyond_room = first_bytes ^ _bzhi_u64(first_bytes, room.min(LAST_BYTE));
        (end, endless_word) = (end.min(beyond_room.trailing_zeros()).max(1), u64::from(end == 0));
    }
    // Adding a number's first bit carries through its digits, and lands on the byte after them.
    let after_numbers = digits.wrapping_add(numbers) & !digits;
    let longer_numbers = (after_numbers & (letters | quotes_and_dots)) >> 1;
    Parts {
        first_bytes: _bzhi_u64(first_bytes, end),
        last_bytes: code & !(words & words >> 1),
        hard: _bzhi_u64(
            code & (quotes_and_dots & !before_fields | operator_pairs | longer_numbers | endless_word),
            end,
        ),
        end,
        ends_in_comment: comments >> end & 1 == 1,
    }
}

/// The bytes from each `//` to the end of its line. A `//` in a string or a block comment counts too, so the answer
/// holds only up to the first of these.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn line_comments(bytes: [__m256i; 2], in_comment: bool) -> u64 {
    let (slashes, in_lines) = (mask(bytes, |half| equal(half, b'/')), !mask(bytes, |half| equal(half, b'\n')));
    let starts = slashes & slashes >> 1 | u64::from(in_comment);
    // Adding a comment's first bit carries through the rest of its line.
    (!in_lines.wrapping_add(starts & in_lines) | starts) & in_lines
}

fn after_comment(file: File, position: u32, in_comment: bool) -> u32 {
    if in_comment { position + scalar::line_length(file.from(position)) as u32 } else { position }
}

/// Makes one part of each hard token. The window ends after one that leaves it, or beyond which its masks do not hold.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn join_hard_tokens(parts: &mut Parts, file: File, position: u32, batch: &mut TokenBatch) {
    while parts.hard != 0 {
        let first = LAST_BYTE - (parts.first_bytes & _blsmsk_u64(parts.hard)).leading_zeros();
        let (text, earlier) = (file.from(position + first), _bzhi_u64(parts.first_bytes, first));
        if let Some(len) = scalar::comment_length(text) {
            return (parts.first_bytes, parts.end, parts.ends_in_comment) = (earlier, first + len as u32, false);
        }
        let (kind, len) = scalar::token(text);
        batch.add_hard(earlier.count_ones(), Token::new(kind, position + first, len));
        let end = first + len as u32;
        if end > parts.end || matches!(text[0], b'"' | b'\'') {
            return (parts.first_bytes, parts.end, parts.ends_in_comment) = (earlier | 1 << first, end, false);
        }
        let all_but_last = (1 << (end - 1)) - (1 << first);
        parts.first_bytes &= !(all_but_last << 1);
        parts.last_bytes &= !all_but_last;
        parts.hard &= u64::MAX << end;
    }
}

/// Skips the text inside a pair of brackets, `depth` deep at `position`, up to `limit` and for as long as whole windows
/// remain. Returns the position and the depth; a depth of 0 means that the closing bracket is just behind.
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn skip_nested(file: File, mut position: u32, limit: u32, [open, close]: [u8; 2], mut depth: u32) -> (u32, u32) {
    let mut in_comment = false;
    while position + LAST_BYTE <= limit
        && let Some(window) = file.from(position).first_chunk::<WINDOW_BYTES>()
    {
        prefetch(window);
        let bytes = load(window);
        let (mut code, mut stop) = (u64::MAX, LAST_BYTE);
        let quotes = mask(bytes, |half| among(half, const { by_low_nibble(b"\"'") }));
        let slashes = mask(bytes, |half| equal(half, b'/'));
        let comment_starts = slashes & mask(bytes, |half| among(half, const { by_low_nibble(b"/*") })) >> 1;
        if quotes | comment_starts | u64::from(in_comment) != 0 {
            let comments = line_comments(bytes, in_comment);
            in_comment = comments >> LAST_BYTE == 1;
            (code, stop) = (!comments, ((quotes | comment_starts) & !comments).trailing_zeros().min(LAST_BYTE));
        }
        let opens = _bzhi_u64(mask(bytes, |half| equal(half, open)) & code, stop);
        let all_closes = _bzhi_u64(mask(bytes, |half| equal(half, close)) & code, stop);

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
        in_comment = false;
    }
    (after_comment(file, position, in_comment), depth)
}
