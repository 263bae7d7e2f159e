//! Tokens.

use super::scalar;
use crate::support::source::{File, Span};

/// Words that are keywords only in some places, such as `for` and `long`, are `Name`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Name,
    /// Decimal digits.
    Integer,
    Hex,
    Character,
    Float,
    String,

    Fn,
    Let,
    If,
    Else,
    While,
    Return,
    True,
    False,
    Int,
    Bool,
    Void,

    LeftParen,
    RightParen,
    LeftBrace,
    RightBrace,
    LeftBracket,
    RightBracket,
    Comma,
    Colon,
    Semicolon,
    Question,
    Dot,
    DotDot,
    Bang,
    Tilde,

    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Ampersand,
    Pipe,
    Caret,
    ShiftLeft,
    ShiftRight,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    EqualEqual,
    BangEqual,
    AndAnd,
    OrOr,

    Equal,
    PlusEqual,
    MinusEqual,
    StarEqual,
    SlashEqual,
    PercentEqual,
    AmpersandEqual,
    PipeEqual,
    CaretEqual,
    ShiftLeftEqual,
    ShiftRightEqual,

    /// One byte that begins no token.
    Stray,
    BadNumber,
    UnclosedString,
    UnclosedCharacter,
    UnclosedComment,
    /// The end of the text, or of one piece of it.
    End,
}

impl Kind {
    pub const COUNT: usize = Kind::End as usize + 1;

    /// A table with a `T` for each kind, so that hot code looks up where it would otherwise branch.
    pub const fn table<T: Copy>(default: T, entries: &[(&[Kind], T)]) -> [T; Kind::COUNT] {
        let mut table = [default; Kind::COUNT];
        let mut entry = 0;
        while entry < entries.len() {
            let (mut kinds, value) = entries[entry];
            while let [kind, rest @ ..] = kinds {
                table[*kind as usize] = value;
                kinds = rest;
            }
            entry += 1;
        }
        table
    }

    pub fn is_reserved_word(self) -> bool {
        (Kind::Fn as u8..=Kind::Void as u8).contains(&(self as u8))
    }

    /// Whether this is `+=`, `-=` or the like.
    pub fn is_compound_assignment(self) -> bool {
        (Kind::PlusEqual as u8..=Kind::ShiftRightEqual as u8).contains(&(self as u8))
    }

    pub fn is_integer_literal(self) -> bool {
        matches!(self, Kind::Integer | Kind::Hex | Kind::Character)
    }

    /// Whether this may name a type.
    pub fn is_type_name(self) -> bool {
        matches!(self, Kind::Name | Kind::Int | Kind::Bool | Kind::Void)
    }
}

/// The length that a token records when its own does not fit.
const LONG_TOKEN: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(8))]
pub struct Token {
    pub start: u32,
    /// [`LONG_TOKEN`] stands for that or more; [`Token::span`] has the whole length.
    pub len: u16,
    pub kind: Kind,
}

const _: () = assert!(size_of::<Token>() == 8);

impl Token {
    pub fn new(kind: Kind, start: u32, len: usize) -> Token {
        Token { start, len: len.try_into().unwrap_or(LONG_TOKEN), kind }
    }

    #[inline(always)]
    pub fn span(self, file: File) -> Span {
        let len = if self.len == LONG_TOKEN { long_length(file, self.start) } else { self.len.into() };
        Span { start: self.start, len }
    }

    #[inline(always)]
    pub fn text(self, file: File<'_>) -> &[u8] {
        file.slice(self.span(file))
    }

    /// Whether this is the name `word`.
    #[inline]
    pub fn is_word(self, file: File, word: &str) -> bool {
        self.kind == Kind::Name && self.text(file) == word.as_bytes()
    }
}

/// Lexes a long token again to find its length.
#[cold]
fn long_length(file: File, start: u32) -> u32 {
    scalar::token(file.from(start)).1 as u32
}
