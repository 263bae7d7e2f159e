//! `-E`: the tokens as text, with marks that say where each line came from.

use std::io::Write;

use super::Preprocessor;
use super::files::Event;
use super::macros::MacroKind;
use super::special::quoted;
use crate::front::c::lex::{Kind, Token};
use crate::support::source::{MAX_SOURCE_BYTES, Sources};

/// A longer gap between two lines gets a mark.
const MOST_BLANK_LINES: u32 = 8;

struct Printer {
    text: Vec<u8>,
    /// The file and the line that the current line is said to be.
    place: (usize, u32),
    has_marks: bool,
}

impl Printer {
    fn end_line(&mut self) {
        if self.text.last().is_some_and(|&last| last != b'\n') {
            self.text.push(b'\n');
            self.place.1 = self.place.1.wrapping_add(1);
        }
    }

    fn mark(&mut self, sources: &Sources, place: (usize, u32), flags: &str) {
        self.end_line();
        self.place = place;
        if self.has_marks {
            let name = quoted(sources.all()[place.0].name().as_os_str().as_encoded_bytes());
            self.text.extend([format!("# {} ", place.1).as_bytes(), &name, flags.as_bytes(), b"\n"].concat());
        }
    }

    /// Says whether it has begun a line.
    fn move_to(&mut self, sources: &Sources, position: u32) -> bool {
        let (file, line) = sources.line_at(position);
        match line.checked_sub(self.place.1).filter(|&gap| file == self.place.0 && gap <= MOST_BLANK_LINES) {
            Some(0) => {}
            Some(gap) if self.has_marks => self.text.extend((0..gap).map(|_| b'\n')),
            _ => self.mark(sources, (file, line), ""),
        }
        self.place = (file, line);
        self.text.last().is_none_or(|&last| last == b'\n')
    }

    fn show(&mut self, sources: &Sources, event: Event) {
        let flags = |way: &str, is_system| format!(" {way}{}", if is_system { " 3" } else { "" });
        match event {
            Event::Enter { position, is_system } => {
                self.mark(sources, sources.line_at(position), &flags("1", is_system))
            }
            Event::Return { position, is_system } => {
                self.mark(sources, sources.line_at(position), &flags("2", is_system))
            }
            Event::Pragma { position, text } => {
                self.end_line();
                self.move_to(sources, position);
                self.text.extend([b"#pragma ", &text[..]].concat());
                self.end_line();
            }
        }
    }
}

/// All that `preprocessor` gives.
pub fn text(preprocessor: &mut Preprocessor) -> Vec<u8> {
    let options = preprocessor.files().options;
    let mut printer = Printer { text: Vec::new(), place: (0, 1), has_marks: !options.omits_line_marks };
    printer.mark(preprocessor.sources(), (0, 1), "");
    let (mut site, mut previous, mut spelling) = (u32::MAX, Token::new(Kind::End, 0, 0), Vec::new());
    loop {
        let token = preprocessor.next_alone();
        let files = preprocessor.files();
        for event in files.events.drain(..) {
            printer.show(files.sources, event);
            site = u32::MAX;
        }
        if token.kind == Kind::End {
            printer.end_line();
            return if options.lists_macros { definitions(preprocessor) } else { printer.text };
        }
        if token.kind == Kind::Stray && preprocessor.text(token).starts_with(b"/*") {
            preprocessor.complain(token.spot, preprocessor.expected(token, ""));
        } else if printer.text.len() > MAX_SOURCE_BYTES {
            preprocessor.complain(token.spot, "the preprocessed text is too large: the limit is 2 GiB");
            preprocessor.stop();
        }
        // The arguments of a macro may come in any order, so within one the line never goes back.
        let is_on_line =
            token.spot.site == site || (token.spot.site < site && site != u32::MAX && is_near(token, site));
        let is_first = !is_on_line && printer.move_to(preprocessor.sources(), token.spot.site);
        site = if is_on_line { site } else { token.spot.site };
        let was_beside = previous.spot.at + spelling.len() as u32 == token.spot.at && !previous.has(Token::INTERNED);
        spelling.clear();
        preprocessor.spell(token, &mut spelling);
        let may_join = !was_beside && printer.text.last().is_some_and(|&last| may_join(previous, last, spelling[0]));
        // A `#` at the start of a line would read as a directive.
        let is_indented = if is_first { token.kind == Kind::Hash } else { token.has(Token::AFTER_SPACE) || may_join };
        printer.text.extend(is_indented.then_some(b' ').iter().chain(&spelling));
        previous = token;
    }
}

/// Whether a token that comes before `site` is likely to be part of the same use of a macro.
fn is_near(token: Token, site: u32) -> bool {
    site - token.spot.site < 1 << 16
}

/// Whether a token that ends in `last` and one that starts with `first` might be read as one.
fn may_join(previous: Token, last: u8, first: u8) -> bool {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | 0x80..);
    let is_operator = |byte: u8| b"+-*/%<>=!&|^#:.".contains(&byte);
    match previous.kind {
        Kind::Integer | Kind::Number => is_in_word(first) || matches!(first, b'.' | b'+' | b'-'),
        kind if kind.is_word() => is_in_word(first) || matches!(first, b'"' | b'\''),
        _ => is_operator(last) && (is_operator(first) || (last == b'.' && first.is_ascii_digit())),
    }
}

/// A `#define` for each macro that there is now.
fn definitions(preprocessor: &Preprocessor) -> Vec<u8> {
    let mut text = Vec::new();
    for (index, definition) in (0..).zip(&preprocessor.macros.all) {
        let is_written = matches!(definition.kind, MacroKind::Object | MacroKind::Function);
        if is_written && preprocessor.names[definition.name].definition == index {
            _ = text.write_all(&[b"#define ", preprocessor.sources().slice(definition.text), b"\n"].concat());
        }
    }
    text
}
