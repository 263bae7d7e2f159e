//! The lexer that takes one token at a time. It defines what a token is; the SIMD lexer only speeds up simple ones.

use memchr::{memchr, memchr3, memmem};

use super::reserved::{RESERVED, ReservedWords};
use super::token::{Kind, Token};
use crate::support::source::File;

/// The kind of token that each byte begins, unless later bytes change it, as in `if`, `1.5` or `<=`.
pub static FIRST_BYTE: [Kind; 256] = {
    let mut kinds = [Kind::Stray; 256];
    let mut byte = 0;
    while byte < 128u8 {
        kinds[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Kind::Name,
            b'0'..=b'9' => Kind::Integer,
            b'(' => Kind::LeftParen,
            b')' => Kind::RightParen,
            b'{' => Kind::LeftBrace,
            b'}' => Kind::RightBrace,
            b'[' => Kind::LeftBracket,
            b']' => Kind::RightBracket,
            b',' => Kind::Comma,
            b':' => Kind::Colon,
            b';' => Kind::Semicolon,
            b'?' => Kind::Question,
            b'.' => Kind::Dot,
            b'!' => Kind::Bang,
            b'~' => Kind::Tilde,
            b'+' => Kind::Plus,
            b'-' => Kind::Minus,
            b'*' => Kind::Star,
            b'/' => Kind::Slash,
            b'%' => Kind::Percent,
            b'&' => Kind::Ampersand,
            b'|' => Kind::Pipe,
            b'^' => Kind::Caret,
            b'<' => Kind::Less,
            b'>' => Kind::Greater,
            b'=' => Kind::Equal,
            _ => Kind::Stray,
        };
        byte += 1;
    }
    kinds
};

/// The first token at or after `position`, and the position after it.
#[inline]
pub fn next(file: File, position: u32) -> (Token, u32) {
    let text = file.from(position);
    let skipped = trivia_length(text);
    let (kind, len) = token(&text[skipped..]);
    let start = position + skipped as u32;
    (Token::new(kind, start, len), start + len as u32)
}

/// The length of the spaces and whole comments that open `text`.
#[inline]
pub fn trivia_length(text: &[u8]) -> usize {
    let mut at = 0;
    loop {
        at += match &text[at..] {
            [b' ' | b'\t' | b'\r' | b'\n' | b'\x0C', ..] => 1,
            rest @ [b'/', ..] => match comment_length(rest) {
                Some(len) => len,
                None => return at,
            },
            _ => return at,
        };
    }
}

/// The length of the whole comment that opens `text`, if one does.
#[inline]
pub fn comment_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'/', b'/', ..] => Some(line_length(text)),
        [b'/', b'*', rest @ ..] => memmem::find(rest, b"*/").map(|len| len + "/**/".len()),
        _ => None,
    }
}

#[inline]
pub fn line_length(text: &[u8]) -> usize {
    memchr(b'\n', text).unwrap_or(text.len())
}

/// The kind and length of the token that opens `text`, which does not open with a space or a whole comment.
#[inline]
pub fn token(text: &[u8]) -> (Kind, usize) {
    let Some(&first) = text.first() else { return (Kind::End, 0) };
    match FIRST_BYTE[first as usize] {
        Kind::Name => {
            let len = word_end(text, 1);
            (RESERVED.kind(ReservedWords::key(&text[..len])), len)
        }
        Kind::Integer => number(text),
        alone => punctuation(text, alone),
    }
}

#[inline]
fn punctuation(text: &[u8], alone: Kind) -> (Kind, usize) {
    match text {
        [b'<', b'<', b'=', ..] => (Kind::ShiftLeftEqual, 3),
        [b'>', b'>', b'=', ..] => (Kind::ShiftRightEqual, 3),
        [b'<', b'<', ..] => (Kind::ShiftLeft, 2),
        [b'>', b'>', ..] => (Kind::ShiftRight, 2),
        [b'&', b'&', ..] => (Kind::AndAnd, 2),
        [b'|', b'|', ..] => (Kind::OrOr, 2),
        [b'.', b'.', ..] => (Kind::DotDot, 2),
        [b'.', b'0'..=b'9', ..] => number(text),
        [b'/', b'*', ..] => (Kind::UnclosedComment, text.len()),
        [b'"', ..] => quoted(text, Kind::String, Kind::UnclosedString),
        [b'\'', ..] => quoted(text, Kind::Character, Kind::UnclosedCharacter),
        [_, b'=', ..] => WITH_EQUAL[alone as usize].map_or((alone, 1), |kind| (kind, 2)),
        _ => (alone, 1),
    }
}

/// What each one-byte operator becomes when `=` follows it.
static WITH_EQUAL: [Option<Kind>; Kind::COUNT] = Kind::table(
    None,
    &[
        (&[Kind::Less], Some(Kind::LessEqual)),
        (&[Kind::Greater], Some(Kind::GreaterEqual)),
        (&[Kind::Equal], Some(Kind::EqualEqual)),
        (&[Kind::Bang], Some(Kind::BangEqual)),
        (&[Kind::Plus], Some(Kind::PlusEqual)),
        (&[Kind::Minus], Some(Kind::MinusEqual)),
        (&[Kind::Star], Some(Kind::StarEqual)),
        (&[Kind::Slash], Some(Kind::SlashEqual)),
        (&[Kind::Percent], Some(Kind::PercentEqual)),
        (&[Kind::Ampersand], Some(Kind::AmpersandEqual)),
        (&[Kind::Pipe], Some(Kind::PipeEqual)),
        (&[Kind::Caret], Some(Kind::CaretEqual)),
    ],
);

#[inline]
pub fn word_end(text: &[u8], from: usize) -> usize {
    let in_word = |byte: &&u8| matches!(FIRST_BYTE[**byte as usize], Kind::Name | Kind::Integer);
    from + text[from..].iter().take_while(in_word).count()
}

/// The end of the digits from `at` on. Generated floats have some 17 digits, so this takes eight at a time.
#[inline]
fn digits_end(text: &[u8], mut at: usize) -> usize {
    /// Multiplying a byte by this repeats it in all eight.
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    const HIGH_BIT: u64 = 0x80;
    while let Some(chunk) = text[at..].first_chunk() {
        // A digit becomes its value. Any other byte becomes 10 or more, and has its high bit before or after the sum.
        let values = u64::from_le_bytes(*chunk) ^ (EACH_BYTE * b'0' as u64);
        let non_digits = (values | values.wrapping_add(EACH_BYTE * (HIGH_BIT - 10))) & (EACH_BYTE * HIGH_BIT);
        if non_digits != 0 {
            return at + non_digits.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn number(text: &[u8]) -> (Kind, usize) {
    let (kind, end) = hexadecimal(text).unwrap_or_else(|| {
        let whole = digits_end(text, 0);
        let end = if has_point(&text[whole..]) { digits_end(text, whole + 1) } else { whole };
        let end = exponent_end(text, end, b'e');
        (if end > whole { Kind::Float } else { Kind::Integer }, end)
    });
    let suffix_end = word_end(text, end);
    (if suffix_end > end { Kind::BadNumber } else { kind }, suffix_end)
}

/// As in C, a hexadecimal float must have an exponent.
#[inline]
fn hexadecimal(text: &[u8]) -> Option<(Kind, usize)> {
    let hex_end = |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    let whole = text.starts_with(b"0x").then(|| hex_end(2))?;
    let fraction = if has_point(&text[whole..]) { hex_end(whole + 1) } else { whole };
    let end = exponent_end(text, fraction, b'p');
    Some(match &text[2..fraction] {
        b"" | b"." => return None,
        _ if end > fraction => (Kind::Float, end),
        _ => (if fraction > whole { Kind::BadNumber } else { Kind::Hex }, end),
    })
}

/// Whether `text` opens with a point that is not the start of `..`.
#[inline]
fn has_point(text: &[u8]) -> bool {
    text.starts_with(b".") && !text.starts_with(b"..")
}

/// The end of the exponent at `at`, if one begins there with `letter` in either case.
#[inline]
fn exponent_end(text: &[u8], at: usize, letter: u8) -> usize {
    match text[at..] {
        [first, b'0'..=b'9', ..] | [first, b'+' | b'-', b'0'..=b'9', ..] if first.to_ascii_lowercase() == letter => {
            digits_end(text, at + 2)
        }
        _ => at,
    }
}

fn quoted(text: &[u8], closed: Kind, unclosed: Kind) -> (Kind, usize) {
    let mut at = 1;
    while let Some(plain) = memchr3(text[0], b'\\', b'\n', &text[at..]) {
        at += plain;
        match text[at..] {
            [b'\n', ..] => return (unclosed, at),
            [b'\\', b'\n', ..] | [b'\\'] => at += 1,
            [b'\\', ..] => at += 2,
            _ => return (closed, at + 1),
        }
    }
    (unclosed, text.len())
}
