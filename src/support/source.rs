//! Source files, and byte positions that name a place in any of them.

use std::fmt;
use std::io;
use std::path::{Component, Path, PathBuf};

/// The most text, over all its files, that one program may have. Positions then fit in 32 bits.
pub const MAX_SOURCE_BYTES: usize = 1 << 31;

/// The text of one file, under the name that diagnostics and debug information give it.
pub struct Source {
    name: PathBuf,
    identity: PathBuf,
    text: Box<dyn AsRef<[u8]> + Send + Sync>,
}

impl Source {
    /// A file of Si, or of IR text if `name` ends in `.sir`. The text may be a `String`, a `Vec<u8>`, a memory map
    /// or anything else that holds bytes.
    pub fn new(name: impl Into<PathBuf>, text: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let name = name.into();
        Source { identity: without_dots(&name), name, text: Box::new(text) }
    }

    /// Sets what makes two sources the same file, such as a canonical path. A file counts once, however often it
    /// is imported. The default is the name, with `.` and `..` resolved.
    #[must_use]
    pub fn with_identity(mut self, identity: impl Into<PathBuf>) -> Self {
        self.identity = identity.into();
        self
    }

    /// The name given to [`Source::new`].
    pub fn name(&self) -> &Path {
        &self.name
    }

    pub(crate) fn identity(&self) -> &Path {
        &self.identity
    }

    pub(crate) fn text(&self) -> &[u8] {
        (*self.text).as_ref()
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name).field("bytes", &self.text().len()).finish()
    }
}

pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(component),
        }
    }
    plain
}

/// Finds the files that `import` names.
pub trait Loader {
    /// Returns the file meant by `import "path";` in the file named `importer`.
    ///
    /// # Errors
    /// An error becomes a diagnostic at the `import`.
    fn load(&mut self, importer: &Path, path: &Path) -> io::Result<Source>;
}

impl<F: FnMut(&Path, &Path) -> io::Result<Source>> Loader for F {
    fn load(&mut self, importer: &Path, path: &Path) -> io::Result<Source> {
        self(importer, path)
    }
}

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
        self.base + if self.text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }
    }
}

/// The files of one program: the root, then its imports, then the runtime.
#[derive(Default)]
pub struct Sources {
    files: Vec<Source>,
    bases: Vec<u32>,
    end: u32,
}

impl Sources {
    /// Adds a file and returns its index. The caller keeps the total near [`MAX_SOURCE_BYTES`].
    pub fn add(&mut self, source: Source) -> usize {
        self.bases.push(self.end);
        // The gap gives the end of each file a position of its own.
        self.end += source.text().len() as u32 + 1;
        self.files.push(source);
        self.files.len() - 1
    }

    /// Forgets all but the first `count` files.
    pub fn truncate(&mut self, count: usize) {
        self.end = self.bases.get(count).copied().unwrap_or(self.end);
        self.files.truncate(count);
        self.bases.truncate(count);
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

    pub fn index_at(&self, position: u32) -> usize {
        self.bases.partition_point(|&base| base <= position) - 1
    }

    pub fn file_at(&self, position: u32) -> File<'_> {
        self.file(self.index_at(position))
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        self.file_at(span.start).slice(span)
    }
}

/// An error in a program, before its line and column are worked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub span: Span,
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
}

/// Reporting stops after this many problems. One more is collected, to know that there were more.
pub const MAX_PROBLEMS: usize = 20;

impl Problem {
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Problem { span, message: message.into(), help: None }
    }

    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

/// Text from the source, short enough for a message.
pub fn excerpt(text: &[u8]) -> String {
    const LONGEST: usize = 80;
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    if text.len() > LONGEST { format!("{shown}...") } else { shown.into_owned() }
}
