//! Any token, a byte at a time, wherever a backslash joins two lines.

use super::lexer::{Lexer, is_awkward};
use super::names::Names;
use super::token::{Kind, PUNCTUATORS, Token};
use super::words::is_plain;
use crate::front::decimal::small_decimal;

const DIGRAPHS: &[(&str, Kind)] = &[
    ("<:", Kind::LeftBracket),
    (":>", Kind::RightBracket),
    ("<%", Kind::LeftBrace),
    ("%>", Kind::RightBrace),
    ("%:", Kind::Hash),
    ("%:%:", Kind::Paste),
];

fn is_in_word(byte: u8) -> bool {
    is_plain(byte) || byte == b'$' || !byte.is_ascii()
}

impl Lexer<'_> {
    /// The first place from `at` on that is not part of a backslash and the end of its line.
    #[inline]
    fn past_splices(&self, mut at: usize) -> usize {
        while self.text.get(at) == Some(&b'\\') {
            let rest = &self.text[at + 1..];
            let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
            if rest.get(blanks) != Some(&b'\n') {
                break;
            }
            at += blanks + 2;
        }
        at
    }

    /// The next character from `at` on, and the place after it. A line feed stands for the end.
    #[inline]
    fn character(&self, at: usize) -> (u8, usize) {
        let at = self.past_splices(at);
        if at < self.end { (self.text[at], at + 1) } else { (b'\n', self.end) }
    }

    /// Where the line ends that `at` is in, whatever it holds.
    fn line_end(&self, mut at: usize) -> usize {
        while let Some(found) = memchr::memchr2(b'\n', b'\\', &self.text[at.min(self.end)..self.end]) {
            if self.text[at + found] == b'\n' {
                return at + found;
            }
            at = self.past_splices(at + found).max(at + found + 1);
        }
        self.end
    }

    /// The place after the comment whose first slash is just before `at`, if that opens one and it is closed.
    pub(super) fn comment_end(&self, at: usize) -> Option<usize> {
        match self.character(at) {
            (b'/', inside) => Some(self.line_end(inside)),
            (b'*', inside) => memchr::memchr_iter(b'*', &self.text[inside..self.end])
                .map(|star| self.character(inside + star + 1))
                .find_map(|(next, end)| (next == b'/').then_some(end)),
            _ => None,
        }
    }

    /// The place after the literal whose `quote` is just before `at`, if it is closed on its line.
    pub(super) fn quoted_end(&self, quote: u8, mut at: usize) -> Option<usize> {
        loop {
            at += memchr::memchr3(quote, b'\\', b'\n', self.text.get(at..self.end)?)?;
            at = match self.character(at) {
                (b'\n', _) => return None,
                (b'\\', next) => Some(self.character(next)).filter(|&(escaped, _)| escaped != b'\n')?.1,
                (found, next) if found == quote => return Some(next),
                (_, next) => next,
            };
        }
    }

    /// Moves past white space and comments, and says whether a line has ended. With `is_in_line`, it stops there.
    pub fn skip_space(&mut self, is_in_line: bool) -> bool {
        let mut has_new_line = false;
        loop {
            self.at = self.past_splices(self.at).min(self.end);
            match self.text[..self.end].get(self.at) {
                Some(b'\n') if is_in_line => return true,
                Some(b'\n') => (self.at, has_new_line) = (self.at + 1, true),
                Some(b' ' | b'\t'..=b'\r' | 0) => self.at += 1,
                Some(b'/') if let Some(end) = self.comment_end(self.at + 1) => self.at = end,
                _ => return has_new_line,
            }
        }
    }

    /// The next byte, if there is one.
    pub fn peek(&self) -> Option<u8> {
        self.text[..self.end].get(self.at).copied()
    }

    /// Moves to the end of the line, or to a comment that is not closed.
    pub fn skip_line(&mut self) {
        while let Some(byte) = self.peek() {
            let next = self.at + 1;
            self.at = match byte {
                b'\n' => return,
                b'/' if self.is_open_comment() => return,
                b'/' => self.comment_end(next).unwrap_or(next),
                b'"' | b'\'' => self.quoted_end(byte, next).unwrap_or_else(|| self.line_end(next)),
                b'\\' => self.past_splices(self.at).max(next).min(self.end),
                _ => {
                    next + self.text[next..self.end]
                        .iter()
                        .take_while(|byte| !matches!(byte, b'\n' | b'/' | b'"' | b'\'' | b'\\'))
                        .count()
                }
            };
        }
    }

    pub fn is_open_comment(&self) -> bool {
        self.peek() == Some(b'/') && self.character(self.at + 1).0 == b'*' && self.comment_end(self.at + 1).is_none()
    }

    /// The text between the `<` or `"` that is next and its partner on the same line, which it moves past.
    pub fn header_name(&mut self) -> Option<Vec<u8>> {
        let closer = if self.peek() == Some(b'<') { b'>' } else { b'"' };
        let (mut name, mut at) = (Vec::new(), self.at + 1);
        loop {
            let byte;
            (byte, at) = self.character(at);
            match byte {
                b'\n' => return None,
                _ if byte == closer => break self.at = at,
                _ => name.push(byte),
            }
        }
        Some(name)
    }

    /// With `is_in_line`, the end of a line is a token, which is not moved past.
    #[inline(never)]
    pub fn scan(&mut self, names: &mut Names, is_in_line: bool) -> Token {
        let before = self.at;
        let is_first = self.skip_space(is_in_line) || matches!(&self.text[..before], b"" | b"\xEF\xBB\xBF");
        let (start, (kind, end)) = (self.at, self.extent());
        let kind = if is_in_line && kind == Kind::End { Kind::EndOfLine } else { kind };
        self.at = end;
        let mut token = Token::new(kind, (end - start) as u32, self.base + start as u32);
        token.flags = Token::AFTER_SPACE * u8::from(start > self.past_splices(before));
        token.flags |= Token::FIRST_IN_LINE * u8::from(is_first && !is_in_line && kind == Kind::Hash);

        let (mut text, mended) = (&self.text[start..end], self.mended(kind, start..end));
        if let Some(mended) = &mended {
            (text, token.data, token.flags) = (mended, names.intern(mended).0, token.flags | Token::INTERNED);
        }
        if kind == Kind::Name {
            token.data = names.intern(text).0;
            token.kind = names[token.symbol()].kind;
        } else if kind == Kind::Number
            && let Some(value) = plain_integer(text)
        {
            (token.kind, token.data, token.flags) = (Kind::Integer, value, token.flags & !Token::INTERNED);
        }
        token
    }

    /// The spelling of a token, if it is not just the bytes in `range`.
    fn mended(&self, kind: Kind, range: std::ops::Range<usize>) -> Option<Vec<u8>> {
        let (text, mut mended, mut at) = (&self.text[range.clone()], Vec::new(), range.start);
        if !text.contains(if kind == Kind::Name { &b'\\' } else { &b'\n' }) || kind == Kind::Stray {
            return None;
        }
        while at < range.end {
            if let Some((character, end)) = self.universal_name(at).filter(|_| kind == Kind::Name) {
                mended.extend(character.encode_utf8(&mut [0; 4]).bytes());
                at = end;
            } else {
                let byte;
                (byte, at) = self.character(at);
                mended.push(byte);
            }
        }
        Some(mended)
    }

    /// The character of the `\u` or `\U` at `at`, and the place after it.
    fn universal_name(&self, at: usize) -> Option<(char, usize)> {
        let (b'\\', at) = self.character(at) else { return None };
        let (letter @ (b'u' | b'U'), at) = self.character(at) else { return None };
        let (code, end) = (0..if letter == b'u' { 4 } else { 8 }).try_fold((0, at), |(code, at), _| {
            let (digit, next) = self.character(at);
            Some((code << 4 | char::from(digit).to_digit(16)?, next))
        })?;
        Some((char::from_u32(code).filter(|character| !character.is_ascii())?, end))
    }

    /// The kind of the token that starts here, with `Name` for any word, and where it ends.
    pub fn extent(&self) -> (Kind, usize) {
        let (first, next) = self.character(self.at);
        match first {
            b'\n' => (if self.at < self.end { Kind::EndOfLine } else { Kind::End }, self.at),
            b'"' | b'\'' => self.quoted(first, next),
            b'0'..=b'9' => (Kind::Number, self.number_end(next)),
            b'.' if self.character(next).0.is_ascii_digit() => (Kind::Number, self.number_end(next)),
            b'/' if self.character(next).0 == b'*' => (Kind::Stray, self.end),
            _ if is_in_word(first) || self.universal_name(self.at).is_some() => self.word(),
            _ => self.punctuator().unwrap_or((Kind::Stray, next)),
        }
    }

    fn quoted(&self, quote: u8, inside: usize) -> (Kind, usize) {
        let kind = if quote == b'"' { Kind::String } else { Kind::Character };
        self.quoted_end(quote, inside).map_or_else(|| (Kind::Stray, self.line_end(inside)), |end| (kind, end))
    }

    fn word(&self) -> (Kind, usize) {
        let rest = &self.text[self.at..self.end];
        let plain = rest.iter().take_while(|&&byte| is_plain(byte)).count();
        if rest.get(plain).is_none_or(|&next| !is_awkward(next)) {
            return (Kind::Name, self.at + plain);
        }
        let (mut end, mut last_bytes) = (self.at, [0; 3]);
        loop {
            match (self.character(end), &last_bytes) {
                ((quote @ (b'"' | b'\''), inside), b"\0\0L" | b"\0\0u" | b"\0\0U")
                | ((quote @ b'"', inside), b"\0u8") => {
                    return self.quoted(quote, inside);
                }
                ((byte, next), &[_, second, third]) if is_in_word(byte) => {
                    (end, last_bytes) = (next, [second, third, byte])
                }
                _ if let Some((_, next)) = self.universal_name(end) => (end, last_bytes) = (next, [b'\\'; 3]),
                // Only a name in UTF-8 can be written out.
                _ if str::from_utf8(&self.text[self.at..end]).is_err() => return (Kind::Stray, end),
                _ => return (Kind::Name, end),
            }
        }
    }

    fn number_end(&self, mut end: usize) -> usize {
        let mut previous = 0;
        loop {
            let (byte, next) = self.character(end);
            let is_sign = matches!((previous, byte), (b'e' | b'E' | b'p' | b'P', b'+' | b'-'));
            if !(is_in_word(byte) || byte == b'.' || is_sign) {
                return end;
            }
            (previous, end) = (byte, next);
        }
    }

    fn punctuator(&self) -> Option<(Kind, usize)> {
        match self.text[self.at..self.end] {
            [b'#', b'#', ..] => return Some((Kind::Paste, self.at + 2)),
            [b'#', next, ..] if next != b'\\' => return Some((Kind::Hash, self.at + 1)),
            _ => {}
        }
        let (mut bytes, mut ends, mut at) = ([0; 4], [0; 4], self.at);
        for (byte, end) in bytes.iter_mut().zip(&mut ends) {
            (*byte, at) = self.character(at);
            *end = at;
        }
        let fits = |(mark, _): &&(&str, Kind)| mark.as_bytes()[0] == bytes[0] && bytes.starts_with(mark.as_bytes());
        let (mark, kind) = PUNCTUATORS.iter().chain(DIGRAPHS).filter(fits).max_by_key(|(mark, _)| mark.len())?;
        Some((*kind, ends[mark.len() - 1]))
    }
}

/// The value of a number that a [`Kind::Integer`] can stand for.
fn plain_integer(text: &[u8]) -> Option<u32> {
    let mut padded = [0; 16];
    padded.get_mut(..text.len())?.copy_from_slice(text);
    let is_plain = text.iter().all(u8::is_ascii_digit) && !matches!(text, [b'0', _, ..]);
    small_decimal(&padded, text.len()).filter(|_| is_plain)
}
