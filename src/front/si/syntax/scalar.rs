//! The lexer that takes one token at a time. It defines what a token is; the SIMD lexer only hurries the easy ones.

use memchr::{memchr, memchr3, memmem};

use super::token::{Kind, RESERVED_WORDS, Token};
use crate::support::source::File;

/// The kind of token that each byte is, or begins, when it needs no second look.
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

/// Finds reserved words by a perfect hash of their bytes, with no branch.
pub struct ReservedWords {
    keys: [u64; 16],
    /// The kind of each word, and then `Name`.
    kinds: [Kind; 17],
}

pub static RESERVED: ReservedWords = {
    let mut table = ReservedWords { keys: [0; 16], kinds: [Kind::Name; _] };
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
    const fn key(word: &[u8]) -> u64 {
        let (mut key, mut at) = (0, 0);
        while at < word.len() && at < 8 {
            key |= (word[at] as u64) << (8 * at);
            at += 1;
        }
        key
    }

    #[inline(always)]
    const fn slot(key: u64) -> usize {
        ((key as u32).wrapping_mul(0x6BBE_4B61) >> 28) as usize
    }

    /// The kind of the word that has `key`.
    #[inline(always)]
    pub fn kind(&self, key: u64) -> Kind {
        let slot = Self::slot(key);
        self.kinds[std::hint::select_unpredictable(self.keys[slot] == key, slot, 16)]
    }
}

/// The first token at or after `position`, and the position after it.
#[inline]
pub fn next(file: File, position: u32) -> (Token, u32) {
    let text = file.from(position);
    let blank = blank_length(text);
    let (kind, len) = token(&text[blank..]);
    let start = position + blank as u32;
    (Token::new(kind, start, len), start + len as u32)
}

/// The length of the spaces and whole comments that open `text`.
#[inline]
pub fn blank_length(text: &[u8]) -> usize {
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
        [b'/', b'/', ..] => Some(memchr(b'\n', text).unwrap_or(text.len())),
        [b'/', b'*', rest @ ..] => memmem::find(rest, b"*/").map(|len| len + 4),
        _ => None,
    }
}

/// The kind and length of the token that opens `text`, which does not open with a blank.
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
        [b'/', b'*', ..] => (Kind::UnclosedComment, text.len()),
        [b'"', ..] => quoted(text, Kind::String, Kind::UnclosedString),
        [b'\'', ..] => quoted(text, Kind::Character, Kind::UnclosedCharacter),
        [_, b'=', ..] => WITH_EQUAL[alone as usize].map_or((alone, 1), |kind| (kind, 2)),
        _ => (alone, 1),
    }
}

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
fn word_end(text: &[u8], from: usize) -> usize {
    let in_word = |byte: &&u8| matches!(FIRST_BYTE[**byte as usize], Kind::Name | Kind::Integer);
    from + text[from..].iter().take_while(in_word).count()
}

/// Generated floats have some 17 digits, so this takes eight at a time.
#[inline]
fn digits_end(text: &[u8], mut at: usize) -> usize {
    const EACH: u64 = 0x0101_0101_0101_0101;
    while let Some(chunk) = text[at..].first_chunk() {
        let offsets = u64::from_le_bytes(*chunk) ^ (EACH * b'0' as u64);
        let others = (offsets | offsets.wrapping_add(EACH * (0x80 - 10))) & (EACH * 0x80);
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn number(text: &[u8]) -> (Kind, usize) {
    let (mut kind, mut end) = (Kind::Integer, digits_end(text, 1));
    if let [b'0', b'x', digits @ ..] = text
        && let count @ 1.. = digits.iter().take_while(|byte| byte.is_ascii_hexdigit()).count()
    {
        (kind, end) = (Kind::Hex, 2 + count);
    } else {
        if let [b'.', b'0'..=b'9', ..] = text[end..] {
            (kind, end) = (Kind::Float, digits_end(text, end + 2));
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text[end..] {
            (kind, end) = (Kind::Float, digits_end(text, end + 2));
        }
    }
    let suffix_end = word_end(text, end);
    (if suffix_end > end { Kind::BadNumber } else { kind }, suffix_end)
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
