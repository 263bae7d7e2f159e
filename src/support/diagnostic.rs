//! Errors in a program, placed by line and column.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::support::source::{MAX_PROBLEMS, Note, Problem, Sources};

/// How many bytes of a long line an excerpt shows before the fault, of the fault, and after it.
const WINDOW: usize = 50;

/// A line of up to this many bytes is shown whole.
const SHORT_LINE: usize = 160;

/// Wider than any excerpt. Excerpts are already cut to size, so the renderer must not cut them again.
const RENDER_WIDTH: usize = 8 * SHORT_LINE;

/// A longer message, which must be quoting a huge name or literal, loses its middle.
const MAX_MESSAGE_BYTES: usize = 1000;

const MOST_INCLUDE_NOTES: usize = 16;

/// An error in a program. It displays as one line, `path:line:column: error: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The name of the [`Source`](crate::Source) at fault.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The column, in characters from 1.
    pub column: usize,
    /// The line of the position just after the text at fault.
    pub end_line: usize,
    /// The column of that position.
    pub end_column: usize,
    /// The bytes at fault, from the start of the file.
    pub range: Range<usize>,
    /// What is wrong, on one line.
    pub message: String,
    /// How to fix it.
    pub help: Option<String>,
    /// The macros and `#include`s through which the text at fault came, innermost first.
    pub notes: Vec<String>,
    /// Absent from the notice that reporting stopped.
    excerpt: Option<Excerpt>,
}

/// The line at fault, or a window onto it, fit to print.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    text: String,
    marked: Range<usize>,
}

impl Diagnostic {
    /// The first line, then the source excerpt and the help, each ending in a newline. `color` adds ANSI styles.
    pub fn render(&self, color: bool) -> String {
        let (bold, red, renderer) = match color {
            true => (Style::new().bold(), DEFAULT_ERROR_STYLE, Renderer::styled()),
            false => (Style::new(), Style::new(), Renderer::plain()),
        };
        let heading = format!("{bold}{}:{bold:#} {red}error:{red:#} {bold}{}{bold:#}\n", self.location(), self.message);
        let Some(excerpt) = &self.excerpt else { return heading };
        let mark = AnnotationKind::Primary.span(excerpt.marked.clone());
        let snippet = Snippet::source(&excerpt.text).line_start(self.line).fold(false).annotation(mark);
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let group = Group::with_level(Level::ERROR).element(snippet).elements(notes).elements(help);
        heading + &renderer.term_width(RENDER_WIDTH).render(&[group]) + "\n"
    }

    fn location(&self) -> String {
        format!("{}:{}:{}", printable(&self.path.to_string_lossy()), self.line, self.column)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: error: {}", self.location(), self.message)
    }
}

/// Works out the line, column and excerpt of each of `problems`, which are in source order. If there are more than
/// `MAX_PROBLEMS`, the one after the last says that reporting stopped.
pub fn place(problems: Vec<Problem>, sources: &Sources) -> Vec<Diagnostic> {
    let mut previous: Option<(usize, Cursor)> = None;
    let place_one = |(count, mut problem): (usize, Problem)| {
        problem.span = sources.in_file(problem.span);
        let index = sources.index_at(problem.span.start);
        let file = sources.file(index);
        let text_start = (file.start() - file.base) as usize;
        let start = ((problem.span.start - file.base) as usize).clamp(text_start, file.text.len());
        let range = start..(start + problem.span.len as usize).min(file.text.len());
        // Counting on from the previous problem reads each file once, however many problems it has.
        let from = match previous {
            Some((same, cursor)) if same == index && cursor.offset <= start => cursor,
            _ => Cursor { offset: text_start, line: 1, column: 1 },
        };
        let at = from.advanced(file.text, start);
        let end = at.advanced(file.text, range.end);
        previous = Some((index, at));
        let is_shown = count < MAX_PROBLEMS;
        let (named, line) = match sources.has_line_marks(index) {
            true => sources.line_at(problem.span.start),
            false => (index, at.line as u32),
        };
        Diagnostic {
            path: sources.all()[named].name().into(),
            line: line as usize,
            column: at.column,
            end_line: line as usize + (end.line - at.line),
            end_column: end.column,
            message: match is_shown {
                true => printable(&shortened(problem.message)),
                false => format!("too many errors; stopping after {MAX_PROBLEMS}"),
            },
            help: problem.help.filter(|_| is_shown).map(|help| printable(&shortened(help))),
            notes: if is_shown { notes(problem.notes, index, sources) } else { Vec::new() },
            excerpt: is_shown
                .then(|| Excerpt::new(&file.text[text_start..], range.start - text_start..range.end - text_start)),
            range,
        }
    };
    problems.into_iter().take(MAX_PROBLEMS + 1).enumerate().map(place_one).collect()
}

/// A problem's `own` notes, and then the directives that include its `file`.
fn notes(own: Vec<Note>, file: usize, sources: &Sources) -> Vec<String> {
    let includer = |position: &u32| sources.origin(sources.index_at(*position)).included_at;
    let includes = std::iter::successors(sources.origin(file).included_at, includer).take(MOST_INCLUDE_NOTES);
    let show = |Note { text, position }| {
        let (file, line) = sources.line_at(position);
        printable(&format!("{text} {}:{line}", sources.all()[file].name().display()))
    };
    own.into_iter().chain(includes.map(|position| Note { text: "included from".into(), position })).map(show).collect()
}

/// A byte offset in a file, with its line and column.
#[derive(Clone, Copy)]
struct Cursor {
    offset: usize,
    line: usize,
    column: usize,
}

impl Cursor {
    fn advanced(self, text: &[u8], offset: usize) -> Cursor {
        let passed = &text[self.offset..offset];
        let (column, on_last_line) = match memchr::memrchr(b'\n', passed) {
            Some(newline) => (1, &passed[newline + 1..]),
            None => (self.column, passed),
        };
        // An invalid sequence takes one column, as its replacement character does.
        let width = |chunk: std::str::Utf8Chunk| chunk.valid().chars().count() + chunk.invalid().len().min(1);
        Cursor {
            offset,
            line: self.line + memchr::memchr_iter(b'\n', passed).count(),
            column: column + on_last_line.utf8_chunks().map(width).sum::<usize>(),
        }
    }
}

impl Excerpt {
    fn new(text: &[u8], fault: Range<usize>) -> Excerpt {
        // The line's ends are sought only nearby.
        let near = fault.start.saturating_sub(2 * SHORT_LINE)..text.len().min(fault.start + 2 * SHORT_LINE);
        let line_start = memchr::memrchr(b'\n', &text[near.start..fault.start]).map_or(0, |at| at + 1) + near.start;
        let rest = &text[fault.start..near.end];
        let rest = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        let line_end = fault.start + rest.strip_suffix(b"\r").unwrap_or(rest).len();

        let context = if line_end - line_start <= SHORT_LINE { SHORT_LINE } else { WINDOW };
        let start = character_start(text, fault.start.saturating_sub(context)).max(line_start);
        let mark_end = character_start(text, fault.end.min(fault.start + context)).clamp(fault.start, line_end);
        let end = character_start(text, mark_end + context).min(line_end);

        let shown = |part: Range<usize>| printable(&String::from_utf8_lossy(&text[part]));
        let ellipsis = |is_cut: bool| if is_cut { "..." } else { "" };
        let before = ellipsis(start > line_start).to_owned() + &shown(start..fault.start);
        let marked = shown(fault.start..mark_end);
        Excerpt {
            marked: before.len()..before.len() + marked.len(),
            text: before + &marked + &shown(mark_end..end) + ellipsis(end < line_end),
        }
    }
}

/// The start of the character that holds the byte at `offset`, or the end of `text`.
fn character_start(text: &[u8], offset: usize) -> usize {
    let is_start = |&at: &usize| text.get(at).is_none_or(|&byte| !is_utf8_continuation(byte));
    (offset.saturating_sub(char::MAX_LEN_UTF8 - 1)..=offset).rev().find(is_start).unwrap_or(offset).min(text.len())
}

/// Whether `byte` is a later byte of a character, not its first.
pub fn is_utf8_continuation(byte: u8) -> bool {
    matches!(byte, 0x80..0xC0)
}

fn shortened(mut message: String) -> String {
    if message.len() > MAX_MESSAGE_BYTES {
        let kept = MAX_MESSAGE_BYTES / 4;
        let middle = message.floor_char_boundary(kept)..message.floor_char_boundary(message.len() - kept);
        message.replace_range(middle, "...");
    }
    message
}

/// Replaces what a terminal would obey rather than show: control characters, and marks that reorder text.
pub fn printable(text: &str) -> String {
    /// Unicode has a picture of each ASCII control character, in order from here.
    const CONTROL_PICTURES: u32 = 0x2400;
    let show = |character: char| match character {
        '\t' => character,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        // The other controls, the line and paragraph separators, and the bidirectional overrides and isolates.
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(show).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::source::{Source, Span};

    fn placed(text: impl Into<Vec<u8>>, spans: impl IntoIterator<Item = Range<u32>>) -> Vec<Diagnostic> {
        let mut sources = Sources::default();
        sources.add(Source::new("a.si", text.into()));
        let problem = |span: Range<u32>| Problem::new(Span::new(span.start, span.end), "bad").with_help("fix it");
        place(spans.into_iter().map(problem).collect(), &sources)
    }

    #[test]
    fn shows_the_line_and_the_help() {
        let expected = "a.si:2:3: error: bad\n  |\n2 | é cd e\n  |   ^^\n  |\n  = help: fix it\n";
        assert_eq!(placed("ab\r\né cd e\r\n", Some(7..9))[0].render(false), expected);
    }

    #[test]
    fn columns_count_characters_after_the_byte_order_mark() {
        let places: Vec<_> =
            placed("\u{feff}“a” b\nc", [0..0, 6..7, 11..14]).iter().map(Diagnostic::location).collect();
        assert_eq!(places, ["a.si:1:1", "a.si:1:2", "a.si:1:5"]);
    }

    #[test]
    fn a_long_line_is_seen_through_a_window() {
        let text = "é".repeat(50_000) + "x" + &"é".repeat(50_000);
        let rendered = placed(text, Some(100_000..100_001))[0].render(false);
        let window = format!("1 | ...{0}x{0}...\n", "é".repeat(WINDOW / 2));
        assert!(rendered.starts_with("a.si:1:50001:") && rendered.contains(&window), "{rendered}");
    }

    #[test]
    fn any_span_of_any_bytes_renders_without_control_characters() {
        let text = [b"\x1b[2J\0\xff\x80\t\r\n\n", "“\u{202e}\u{9b}\r".as_bytes(), &[0x80; 200]].concat();
        for start in 0..=text.len() as u32 {
            for length in [0, 1, 2, 5, 300] {
                let rendered = placed(text.clone(), Some(start..start + length))[0].render(false);
                assert!(!rendered.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{rendered:?}");
            }
        }
    }

    #[test]
    fn reporting_stops() {
        let diagnostics = placed("x".repeat(50), (0..50).map(|at| at..at + 1));
        assert_eq!(diagnostics.len(), MAX_PROBLEMS + 1);
        assert_eq!(diagnostics[MAX_PROBLEMS].render(false), "a.si:1:21: error: too many errors; stopping after 20\n");
    }
}
