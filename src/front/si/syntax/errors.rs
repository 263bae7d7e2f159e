//! The wording of syntax errors.

use super::scalar;
use super::token::{Kind, Token};
use crate::support::source::{File, Problem, Span, excerpt};

/// How far into a file a NUL byte marks it as binary.
const BINARY_PROBE_BYTES: usize = 64;

pub const MISPLACED_REFERENCE: &str = "only a parameter can be a reference; hold the struct itself, or an index";

/// The error for finding `found` where `wanted` should be. The token before it ends at `previous_end`.
#[cold]
pub fn expected(file: File, wanted: &str, found: Token, previous_end: u32) -> Problem {
    // `found` may be the `End` of a piece, so lex the token that is really there.
    let found = scalar::next(file, found.start).0;
    if let Some(problem) = bad_token(file, found) {
        return problem;
    }
    let span = found.span(file);
    let text = excerpt(file.slice(span));
    let description = match found.kind {
        Kind::End => "the end of the file".to_owned(),
        Kind::String => "a string".to_owned(),
        kind if kind.is_reserved_word() && wanted.contains("name") => format!("the reserved word `{text}`"),
        _ => format!("`{text}`"),
    };
    // A closer that is missing at the end of a line is reported there, not at the next line's first token.
    let ends_line = matches!(wanted, "`;`" | "`)`" | "`]`" | "`,` or `)`")
        && file.slice(Span::new(previous_end.min(span.start), span.start)).contains(&b'\n');
    let place = if ends_line { Span { start: previous_end, len: 0 } } else { span };
    Problem::new(place, format!("expected {wanted}, found {description}"))
}

/// The error that `token` is by itself, if it is one.
pub fn bad_token(file: File, token: Token) -> Option<Problem> {
    let opening = |len| Span { start: token.start, len };
    Some(match token.kind {
        Kind::Stray => stray(file, token.start),
        Kind::BadNumber if token.text(file).starts_with(b"0x") && token.text(file).contains(&b'.') => {
            bad_number(file, token).with_help("a hexadecimal float ends in a power of two, as in `0x1.8p3`")
        }
        Kind::BadNumber => bad_number(file, token).with_help(
            "numbers look like `12`, `0xFF`, `1.5`, `2e-3` or `0x1.8p3`, and have no suffix; `as` gives one a type",
        ),
        Kind::UnclosedString => {
            Problem::new(opening(1), "unclosed string").with_help("a string ends with `\"` on the same line")
        }
        Kind::UnclosedCharacter => Problem::new(opening(1), "unclosed character literal"),
        Kind::UnclosedComment => Problem::new(opening(2), "unclosed comment").with_help("end it with `*/`"),
        _ => return None,
    })
}

fn bad_number(file: File, token: Token) -> Problem {
    Problem::new(token.span(file), format!("invalid number `{}`", excerpt(token.text(file))))
}

/// The error for the character at `start`, which begins no token.
fn stray(file: File, start: u32) -> Problem {
    let text = file.from(start);
    let character =
        text[..text.len().min(char::MAX_LEN_UTF8)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    let span = Span { start, len: character.map_or(1, char::len_utf8) as u32 };
    match character {
        None => Problem::new(span, format!("invalid UTF-8: byte 0x{:02X}", text[0]))
            .with_help("Si source is UTF-8 text; is this a binary file?"),
        Some('\0') => {
            Problem::new(span, "unexpected NUL byte").with_help("Si source is UTF-8 text; is this a binary file?")
        }
        Some(quote @ ('“' | '”' | '‘' | '’')) => {
            Problem::new(span, format!("unexpected curly quote `{quote}`"))
                .with_help("use a straight quote: `\"` for a string, `'` for a character")
        }
        Some(other) if other.is_ascii_graphic() => Problem::new(span, format!("unexpected character `{other}`")),
        Some(other) if other.is_alphanumeric() => {
            Problem::new(span, format!("unexpected character `{other}` (U+{:04X})", other as u32))
                .with_help("names are made of ASCII letters, digits and `_`")
        }
        Some(space) if space.is_whitespace() || matches!(space, '\u{200B}' | '\u{FEFF}') => {
            Problem::new(span, format!("unexpected invisible character U+{:04X}", space as u32))
                .with_help("replace it with an ordinary space")
        }
        Some(other) => Problem::new(span, format!("unexpected character U+{:04X}", other as u32)),
    }
}

/// The error for a file that is plainly not UTF-8 text, judged by its first bytes.
pub fn not_text(file: File) -> Option<Problem> {
    let span = Span { start: file.base, len: 0 };
    let (first_token, _) = scalar::next(file, file.start());
    match file.text {
        // A byte-order mark of UTF-16, or two ASCII characters in it.
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=0x7F, 0, 1..=0x7F, 0, ..] | [0, 1..=0x7F, 0, 1..=0x7F, ..] => {
            Some(Problem::new(span, "this file is UTF-16, but Si source is UTF-8").with_help("save it as UTF-8"))
        }
        text if first_token.start == file.base
            && text.iter().take(BINARY_PROBE_BYTES).any(|&byte| byte == 0)
            && !starts_declaration(file, first_token) =>
        {
            Some(Problem::new(span, "this is a binary file, not Si source: it holds NUL bytes"))
        }
        _ => None,
    }
}

/// Whether `token` can open a top-level declaration.
fn starts_declaration(file: File, token: Token) -> bool {
    matches!(token.kind, Kind::Fn | Kind::Let)
        || ["const", "import", "pub", "extern", "struct"].iter().any(|word| token.is_word(file, word))
}
