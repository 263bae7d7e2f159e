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

/// The files of one program: the root, then its imports, then the runtime.
#[derive(Default)]
pub struct Sources {
    files: Vec<Source>,
    /// The position of each file's first byte.
    bases: Vec<u32>,
    /// The positions of each file's line feeds, found when a line of it is first asked for.
    line_feeds: Vec<OnceLock<Vec<u32>>>,
    end: u32,
}

impl Sources {
    /// Adds a file and returns its index. The caller keeps the total near `MAX_SOURCE_BYTES`.
    pub fn add(&mut self, source: Source) -> usize {
        self.bases.push(self.end);
        self.line_feeds.push(OnceLock::new());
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
        self.line_feeds.truncate(count);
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

    /// The index of the file that holds `position`, and its line there, from 1.
    pub fn line_at(&self, position: u32) -> (usize, u32) {
        let index = self.index_at(position);
        let line_feeds = self.line_feeds[index].get_or_init(|| {
            let File { text, base } = self.file(index);
            memchr::memchr_iter(b'\n', text).map(|at| base + at as u32).collect()
        });
        (index, line_feeds.partition_point(|&at| at < position) as u32 + 1)
    }

    pub fn file_at(&self, position: u32) -> File<'_> {
        self.file(self.index_at(position))
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        self.file_at(span.start).slice(span)
    }

    /// Lets the memory of `span` go, if it can be had again.
    pub fn release(&self, span: Span) {
        let index = self.index_at(span.start);
        let start = (span.start - self.bases[index]) as usize;
        self.files[index].release(start..start + span.len as usize);
    }
}
