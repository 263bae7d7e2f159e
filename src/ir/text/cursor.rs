//! The tokens of IR text, read one at a time.

use super::spelling::{Constant, named_type};
use crate::ir::Type;
use crate::support::source::{File, Problem, Span, excerpt};

pub type Parsed<T> = Result<T, Problem>;

/// A word, a string, one other character, or nothing at the end of the text.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a [u8],
    pub span: Span,
}

impl<'a> Token<'a> {
    pub fn is(self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    /// The text, unless it is not UTF-8.
    pub fn as_str(self) -> &'a str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    /// Whether this is a name, with any suffixes after points.
    pub fn is_name(self) -> bool {
        self.text.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_')
            && self.text.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
    }

    pub fn is_plain_name(self) -> bool {
        self.is_name() && !self.text.contains(&b'.')
    }

    pub fn is_temporary(self) -> bool {
        matches!(self.text, [b'%', _, ..])
    }

    /// An error here, whose message has this token between `before` and `after`.
    pub fn problem(self, before: &str, after: &str) -> Problem {
        Problem::new(self.span, format!("{before}`{}`{after}", excerpt(self.text)))
    }
}

#[derive(Clone)]
pub struct Cursor<'a> {
    file: File<'a>,
    end: u32,
    pub next: Token<'a>,
}

impl<'a> Cursor<'a> {
    pub fn new(file: File<'a>, span: Span) -> Self {
        let mut cursor = Cursor { file, end: span.end(), next: Token { text: &[], span: Span { len: 0, ..span } } };
        cursor.take();
        cursor
    }

    pub fn take(&mut self) -> Token<'a> {
        let mut rest = self.file.slice(Span::new(self.next.span.end(), self.end));
        while let [b' ' | b'\t' | b'\r' | b'\x0C', after @ ..] = rest {
            rest = after;
        }
        if rest.starts_with(b"//") {
            rest = &rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..];
        }
        let text = &rest[..token_length(rest)];
        let span = Span { start: self.end - rest.len() as u32, len: text.len() as u32 };
        std::mem::replace(&mut self.next, Token { text, span })
    }

    pub fn is_finished(&self) -> bool {
        self.next.text.is_empty()
    }

    pub fn is_at_line_end(&self) -> bool {
        self.is_finished() || self.next.is("\n")
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.next.is(text).then(|| self.take()).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn skip_blank_lines(&mut self) {
        while self.eat("\n") {}
    }

    pub fn end_line(&mut self) -> Parsed<()> {
        if self.is_at_line_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// Takes the next token if `read` accepts it.
    pub fn accept<T>(&mut self, wanted: &str, read: impl FnOnce(Token<'a>) -> Option<T>) -> Parsed<T> {
        let value = read(self.next).ok_or_else(|| self.expected(wanted))?;
        self.take();
        Ok(value)
    }

    /// The name of a variable or a block.
    pub fn name(&mut self) -> Parsed<Token<'a>> {
        self.accept("a name", |token| token.is_name().then_some(token))
    }

    /// A name with no points, as symbols and headers need.
    pub fn plain_name(&mut self) -> Parsed<Token<'a>> {
        self.accept("a name", |token| token.is_plain_name().then_some(token))
    }

    pub fn value_type(&mut self) -> Parsed<Type> {
        self.accept("a type", |token| named_type(token.as_str()).filter(|&ty| ty != Type::Void))
    }

    pub fn constant(&mut self, ty: Type) -> Parsed<u64> {
        let bits = Constant::parse(ty, self.next.as_str());
        let bits = bits.ok_or_else(|| self.expected(&format!("a constant of type `{ty}`")))?;
        self.take();
        Ok(bits)
    }

    /// A length, a size or an offset.
    pub fn count(&mut self) -> Parsed<u32> {
        let read = |token: Token| Constant::parse(Type::I32, token.as_str())?.try_into().ok();
        self.accept("a number from 0 to 2147483647", read)
    }

    /// Reads items between commas, on any number of lines, up to and including `closer`.
    pub fn list(&mut self, closer: &str, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        loop {
            self.skip_blank_lines();
            if self.eat(closer) {
                return Ok(());
            }
            item(self)?;
            self.skip_blank_lines();
            if !self.eat(",") && !self.next.is(closer) {
                return Err(self.expected(&format!("`,` or `{closer}`")));
            }
        }
    }

    #[cold]
    pub fn expected(&self, wanted: &str) -> Problem {
        let Token { text, span } = self.next;
        let (found, len) = match text {
            [] if span.start == self.file.end() => ("the end of the file".to_owned(), 0),
            [] => ("the end of the function".to_owned(), 0),
            b"\n" => ("the end of the line".to_owned(), 0),
            b"\"" => ("an unclosed string".to_owned(), 1),
            [b'"', ..] => ("a string".to_owned(), span.len),
            [byte] if !byte.is_ascii_graphic() => (format!("the byte 0x{byte:02X}"), 0),
            _ => (format!("`{}`", excerpt(text)), span.len),
        };
        Problem::new(Span { len, ..span }, format!("expected {wanted}, found {found}"))
    }
}

fn token_length(text: &[u8]) -> usize {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'+');
    match text {
        [] => 0,
        [b'"', ..] => string_length(text).unwrap_or(1),
        [first, rest @ ..] if is_word(first) || *first == b'%' => {
            1 + rest.iter().take_while(|byte| is_word(byte)).count()
        }
        _ => 1,
    }
}

fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match text.get(at..)? {
            [] | [b'\n', ..] | [b'\\', b'\n', ..] => return None,
            [b'"', ..] => return Some(at + 1),
            [b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}
