//! The source map: byte positions that name a place in any of a program's files.

use std::sync::OnceLock;

use super::text::Source;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A run of bytes in [`Sources`], which lays all of a program's files end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    /// From here on, a span stands for text that a front end has [made](Sources::make).
    pub const FIRST_MADE: u32 = 3 << 30;

    pub fn new(start: u32, end: u32) -> Self {
        Span { start, len: end - start }
    }

    pub fn end(self) -> u32 {
        self.start + self.len
    }
}

/// One file's text and the position of its first byte.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub text: &'a [u8],
    pub base: u32,
}

impl<'a> File<'a> {
    #[inline]
    pub fn slice(self, span: Span) -> &'a [u8] {
        &self.from(span.start)[..span.len as usize]
    }

    /// The text from `position` to the end of the file.
    #[inline]
    pub fn from(self, position: u32) -> &'a [u8] {
        &self.text[(position - self.base) as usize..]
    }

    pub fn end(self) -> u32 {
        self.base + self.text.len() as u32
    }

    /// Where the program begins, after any byte-order mark.
    pub fn start(self) -> u32 {
        self.base + if self.text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() as u32 } else { 0 }
    }
}

/// How a file came into a program.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub role: Role,
    /// The position of the directive that includes it.
    pub included_at: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Own,
    SystemHeader,
    /// It is in no file system.
    Internal,
}

/// The line that begins at `position` counts as `line` of the source with the index `file`.
#[derive(Clone, Copy)]
struct LineMark {
    position: u32,
    file: usize,
    line: u32,
}

#[derive(Default)]
struct Details {
    origin: Origin,
    /// The positions of its line feeds, found when a line of it is first asked for.
    line_feeds: OnceLock<Vec<u32>>,
    /// In order.
    line_marks: Vec<LineMark>,
}

/// The files of one program: the root, then its imports, then the runtime.
#[derive(Default)]
pub struct Sources {
    files: Vec<Source>,
    /// The position of each file's first byte.
    bases: Vec<u32>,
    details: Vec<Details>,
    end: u32,
    /// Each text that has been made, and what it was made from.
    made: boxcar::Vec<(Box<[u8]>, Span)>,
}

impl Sources {
    /// Adds a file and returns its index. The caller keeps the total near `MAX_SOURCE_BYTES`.
    pub fn add(&mut self, source: Source) -> usize {
        self.add_from(Origin::default(), source)
    }

    pub fn add_from(&mut self, origin: Origin, source: Source) -> usize {
        self.bases.push(self.end);
        self.details.push(Details { origin, ..Details::default() });
        // The gap gives the end of each file a position of its own.
        self.end += source.text().len() as u32 + 1;
        self.files.push(source.with_line_feeds());
        self.files.len() - 1
    }

    /// Forgets all but the first `count` files.
    pub fn truncate(&mut self, count: usize) {
        self.end = self.bases.get(count).copied().unwrap_or(self.end);
        self.files.truncate(count);
        self.bases.truncate(count);
        self.details.truncate(count);
        if count == 0 {
            self.made.clear();
        }
    }

    pub fn origin(&self, index: usize) -> Origin {
        self.details[index].origin
    }

    /// Renumbers the lines from `position` on, as C's `#line` does. It is beyond any earlier mark in its file.
    pub fn mark_line(&mut self, position: u32, file: usize, line: u32) {
        let index = self.index_at(position);
        self.details[index].line_marks.push(LineMark { position, file, line });
    }

    /// A span for `text`, which no file holds. An error about it points to `origin`. Its number depends on the threads.
    pub fn make(&self, text: &[u8], origin: Span) -> Span {
        Span { start: Span::FIRST_MADE + self.made.push((text.into(), origin)) as u32, len: text.len() as u32 }
    }

    fn made(&self, position: u32) -> Option<&(Box<[u8]>, Span)> {
        self.made.get(position.checked_sub(Span::FIRST_MADE)? as usize)
    }

    /// `span` itself, unless it has been made.
    pub fn in_file(&self, span: Span) -> Span {
        self.made(span.start).map_or(span, |(_, origin)| *origin)
    }

    pub fn all(&self) -> &[Source] {
        &self.files
    }

    /// The position after the last file.
    pub fn end(&self) -> u32 {
        self.end
    }

    pub fn file(&self, index: usize) -> File<'_> {
        File { text: self.files[index].text(), base: self.bases[index] }
    }

    /// The index of the file that holds `position`.
    pub fn index_at(&self, position: u32) -> usize {
        self.bases.partition_point(|&base| base <= position) - 1
    }

    /// The index of the file that `position` is said to be in, and its line there, from 1.
    pub fn line_at(&self, position: u32) -> (usize, u32) {
        let position = self.in_file(Span::new(position, position)).start;
        let index = self.index_at(position);
        let Details { line_feeds, line_marks, .. } = &self.details[index];
        let line_feeds = line_feeds.get_or_init(|| {
            let File { text, base } = self.file(index);
            memchr::memchr_iter(b'\n', text).map(|at| base + at as u32).collect()
        });
        let lines_before = |position| line_feeds.partition_point(|&at| at < position) as u32;
        match line_marks[..line_marks.partition_point(|mark| mark.position <= position)].last() {
            Some(mark) => (mark.file, mark.line.wrapping_add(lines_before(position) - lines_before(mark.position))),
            None => (index, lines_before(position) + 1),
        }
    }

    pub fn has_line_marks(&self, index: usize) -> bool {
        !self.details[index].line_marks.is_empty()
    }

    pub fn file_at(&self, position: u32) -> File<'_> {
        self.file(self.index_at(position))
    }

    #[inline]
    pub fn slice(&self, span: Span) -> &[u8] {
        self.made(span.start).map_or_else(|| self.file_at(span.start).slice(span), |(text, _)| text)
    }

    /// Lets the memory of `span` go, if it can be had again.
    pub fn release(&self, span: Span) {
        let index = self.index_at(span.start);
        let start = (span.start - self.bases[index]) as usize;
        self.files[index].release(start..start + span.len as usize);
    }
}
