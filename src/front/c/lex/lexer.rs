//! The commonest tokens, made with few branches. Any other is left to the [scanner](super::scanner), which defines them all.

use super::names::{NONE, Names};
use super::token::{Kind, PUNCTUATORS, Token};
use super::words::{CHUNK, Chunk, blanks_len, digits_len, is_plain, plain_len};
use crate::front::decimal::small_decimal;
use crate::front::name_table::Key;
use crate::support::source::{File, Span};

/// What the quick path may read from the start of a token.
const WINDOW: usize = 2 * CHUNK;

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    /// All of a file, which is at the position `base`.
    pub text: &'a [u8],
    pub base: u32,
    /// What is left to read.
    pub at: usize,
    pub end: usize,
}

/// What a byte may begin.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Opening {
    /// `Name` for a word, `Integer` for a number, `EndOfLine` for white space and `Stray` for the scanner's.
    kind: Kind,
    /// Its bit among those that may continue a punctuator.
    bit: u8,
    /// The bits of those that may continue this one.
    continuations: u8,
    /// Whether it may prolong a word or a number in a way that only the scanner follows.
    is_awkward: bool,
}

static OPENINGS: [Opening; 256] = {
    const fn bit(byte: u8) -> u8 {
        match byte {
            b'=' => 1,
            b'+' | b'&' | b'|' | b':' => 2,
            b'-' | b'<' | b'%' => 4,
            b'>' => 8,
            b'/' | b'*' => 16,
            b'.' | b'0'..=b'9' => 32,
            b'\\' => 64,
            _ => 0,
        }
    }
    const fn bits(bytes: &[u8]) -> u8 {
        if let [first, rest @ ..] = bytes { bit(*first) | bits(rest) } else { 0 }
    }
    let mut all = [Opening { kind: Kind::Stray, bit: 0, continuations: 0, is_awkward: false }; 256];
    let mut at = 0;
    while at < all.len() {
        let byte = at as u8;
        (all[at].bit, all[at].is_awkward) = (bit(byte), matches!(byte, b'\\' | b'$' | b'"' | b'\'' | 0x80..));
        all[at].kind = match byte {
            b'0'..=b'9' => Kind::Integer,
            b' ' | b'\t'..=b'\r' => Kind::EndOfLine,
            _ if is_plain(byte) => Kind::Name,
            _ => Kind::Stray,
        };
        all[at].continuations = bits(match byte {
            b'*' | b'!' | b'=' | b'^' => b"=\\",
            b'+' | b'&' | b'|' => b"=+\\",
            b'-' => b"=->\\",
            b'<' => b"=<:\\",
            b'>' => b"=>\\",
            b'%' => b"=>:\\",
            b'/' => b"=/\\",
            b':' => b">\\",
            b'.' => b".\\",
            _ => b"",
        });
        at += 1;
    }
    at = 0;
    while at < PUNCTUATORS.len() {
        if let (&[byte], kind) = (PUNCTUATORS[at].0.as_bytes(), PUNCTUATORS[at].1)
            && byte != b'#'
        {
            all[byte as usize].kind = kind;
        }
        at += 1;
    }
    all
};

/// The kind of a token that starts with `byte`, if nothing follows.
#[inline(always)]
pub(super) const fn first_kind(byte: u8) -> Kind {
    OPENINGS[byte as usize].kind
}

/// Whether a punctuator, or a comment, may begin with these two.
#[inline(always)]
pub(super) fn may_continue(first: u8, second: u8) -> bool {
    OPENINGS[usize::from(first)].continuations & OPENINGS[usize::from(second)].bit != 0
}

#[inline(always)]
pub(super) fn is_awkward(byte: u8) -> bool {
    OPENINGS[usize::from(byte)].is_awkward
}

impl<'a> Lexer<'a> {
    pub fn new(file: File<'a>, span: Span) -> Lexer<'a> {
        let at = (span.start - file.base) as usize;
        Lexer { text: file.text, base: file.base, at, end: at + span.len as usize }
    }

    pub fn whole(file: File<'a>) -> Lexer<'a> {
        Lexer::new(file, Span::new(file.start(), file.end()))
    }

    pub fn position(&self) -> u32 {
        self.base + self.at as u32
    }

    /// The next token, and whether it is a word that has ever named a macro. It takes a line's end for white space.
    #[inline(always)]
    pub fn next(&mut self, names: &mut Names) -> (Token, bool) {
        self.quick::<false>(names).unwrap_or_else(|| (self.scan(names, false), true))
    }

    /// Whether a word comes next, and then `=` or `[`. It may miss some.
    #[inline(always)]
    pub fn is_at_assignment(&self) -> bool {
        let Some(text) = self.text.get(self.at..).and_then(<[u8]>::first_chunk::<{ 3 * CHUNK }>) else { return false };
        let chunk = |at: usize| text[at..].first_chunk().expect("it has room");
        let start = blanks_len(chunk(0)).min(CHUNK);
        let end = start + plain_len(chunk(start)).min(CHUNK);
        end > start && matches!(text[end..], [b'=' | b'[', ..] | [b' ', b'=', ..])
    }

    /// If a space, a short word and then `=` or `;` come next: the word, and whether it is `=`. It moves to that.
    #[inline]
    pub fn lone_declarator(&mut self) -> Option<(Key<'a>, bool)> {
        let [b' ', text @ ..] = self.text.get(self.at..)?.first_chunk::<{ 2 * CHUNK }>()? else { return None };
        let len = plain_len(text.first_chunk()?);
        let after = len + usize::from(text[len] == b' ');
        (first_kind(text[0]) == Kind::Name && matches!(text[after], b'=' | b';')).then_some(())?;
        self.at += 1 + after;
        Some((Key::short(text, 0, len)?, text[after] == b'='))
    }

    /// The next token of a directive.
    #[inline]
    pub fn next_in_line(&mut self, names: &mut Names) -> Token {
        self.quick::<true>(names).map_or_else(|| self.scan(names, true), |(token, _)| token)
    }

    /// It changes nothing if it declines.
    #[inline(always)]
    fn quick<const IS_IN_LINE: bool>(&mut self, names: &mut Names) -> Option<(Token, bool)> {
        let text = self.text;
        let mut start = self.at + usize::from(*text.get(self.at)? == b' ');
        let mut window: &[u8; WINDOW] = text.get(start..)?.first_chunk()?;
        let mut opening = OPENINGS[usize::from(window[0])];
        while opening.kind == Kind::EndOfLine {
            if IS_IN_LINE {
                return None;
            }
            let (first, second) = halves(window);
            let (first, second) = (blanks_len(first), blanks_len(second));
            start += first + if first == CHUNK { second } else { 0 };
            window = text.get(start..)?.first_chunk()?;
            opening = OPENINGS[usize::from(window[0])];
        }
        if start >= self.end {
            return None;
        }
        let (mut token, mut may_be_macro) = (Token::new(opening.kind, 1, self.base + start as u32), false);
        token.flags = Token::AFTER_SPACE * u8::from(start != self.at);
        let len = match opening.kind {
            Kind::Name => {
                let len = plain_len(halves(window).0);
                let (len, (symbol, meaning)) = if len < CHUNK && !is_awkward(window[len]) {
                    (len, names.intern_key(Key::short(window, 0, len)?, &window[..len]))
                } else {
                    let word = long_word(&text[start..])?;
                    (word.len(), names.intern_key(Key::new(word), word))
                };
                (token.kind, token.data, may_be_macro) = (meaning.kind, symbol.0, meaning.definition != NONE);
                len
            }
            Kind::Integer => {
                let len = digits_len(halves(window).0);
                let next = window[len % WINDOW];
                let goes_on = (OPENINGS[usize::from(next)].kind == Kind::Name) | (next == b'.') | (next == b'\\');
                let is_plain = !goes_on & ((window[0] != b'0') | (len == 1)) & (len < CHUNK) & next.is_ascii();
                match small_decimal(window, len).filter(|_| is_plain) {
                    Some(value) => {
                        token.data = value;
                        len
                    }
                    None => {
                        (token.kind, token.data) = (Kind::Number, number_len(&text[start..])? as u32);
                        token.data as usize
                    }
                }
            }
            Kind::Stray => return None,
            _ if !may_continue(window[0], window[1]) => 1,
            _ => {
                (token.kind, token.data) = (pair(window)?, 2);
                2
            }
        };
        self.at = start + len;
        Some((token, may_be_macro))
    }
}

#[inline(always)]
fn halves(window: &[u8; WINDOW]) -> (&Chunk, &Chunk) {
    let (chunks, _) = window.as_chunks();
    (&chunks[0], &chunks[1])
}

/// The word that opens `text`, if it is plain.
#[inline(never)]
fn long_word(text: &[u8]) -> Option<&[u8]> {
    let mut len = 0;
    loop {
        let more = plain_len(text[len..].first_chunk()?);
        len += more;
        if more < CHUNK {
            return (!is_awkward(text[len])).then(|| &text[..len]);
        }
    }
}

/// The length of the number that opens `text`, if it is plain.
#[inline(never)]
fn number_len(text: &[u8]) -> Option<usize> {
    let mut len = 0;
    loop {
        let more = plain_len(text[len..].first_chunk()?);
        len += more;
        match *text.get(len)? {
            _ if more == CHUNK => {}
            b'.' => len += 1,
            b'+' | b'-' if matches!(text[len - 1], b'e' | b'E' | b'p' | b'P') => len += 1,
            next => return (!is_awkward(next)).then_some(len),
        }
    }
}

/// The punctuator that opens `window`, if it has just two characters.
#[inline(never)]
pub(super) fn pair(window: &[u8]) -> Option<Kind> {
    Some(match window[..3] {
        [b'=', b'=', _] => Kind::Equal,
        [b'!', b'=', _] => Kind::NotEqual,
        [b'<', b'=', _] => Kind::LessEqual,
        [b'>', b'=', _] => Kind::GreaterEqual,
        [b'-', b'>', _] => Kind::Arrow,
        [b'+', b'+', _] => Kind::Increment,
        [b'-', b'-', _] => Kind::Decrement,
        [b'&', b'&', _] => Kind::AndAnd,
        [b'|', b'|', _] => Kind::OrOr,
        [b'+', b'=', _] => Kind::PlusAssign,
        [b'-', b'=', _] => Kind::MinusAssign,
        [b'*', b'=', _] => Kind::StarAssign,
        [b'^', b'=', _] => Kind::XorAssign,
        [b'|', b'=', _] => Kind::OrAssign,
        [_, _, b'=' | b'\\'] => return None,
        [b'<', b'<', _] => Kind::ShiftLeft,
        [b'>', b'>', _] => Kind::ShiftRight,
        _ => return None,
    })
}
