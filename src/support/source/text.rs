//! A source file as the caller gives it, and the trait that finds more.

use std::ffi::OsStr;
use std::fmt;
use std::io;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// The most text, over all its files, that one program may have. Positions then fit in 32 bits.
pub const MAX_SOURCE_BYTES: usize = 1 << 31;

/// The text of one file, under the name that diagnostics and debug information give it. A clone shares the text.
#[derive(Clone)]
pub struct Source {
    name: PathBuf,
    identity: PathBuf,
    text: Arc<dyn Text>,
    /// What stands for the ending of its name.
    ending: Option<&'static str>,
}

/// What holds a source's bytes.
pub trait Text: Send + Sync {
    fn bytes(&self) -> &[u8];

    /// Says that these are unlikely to be read again, though they may be.
    fn release(&self, _: Range<usize>) {}
}

impl<T: AsRef<[u8]> + Send + Sync> Text for T {
    fn bytes(&self) -> &[u8] {
        self.as_ref()
    }
}

impl Source {
    /// A file of Si; or of C if `name` ends in `.c` or `.i`, or of IR text if it ends in `.sir`. The text may be a `String`, a
    /// `Vec<u8>`, a memory map or anything else that holds bytes.
    pub fn new(name: impl Into<PathBuf>, text: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Source::of_text(name, text)
    }

    pub(crate) fn of_text(name: impl Into<PathBuf>, text: impl Text + 'static) -> Self {
        let name = name.into();
        Source { identity: without_dots(&name), name, text: Arc::new(text), ending: None }
    }

    /// Sets what makes two sources the same file, such as a canonical path. A file counts once, however often it
    /// is imported. The default is the name, with `.` and `..` resolved.
    #[must_use]
    pub fn with_identity(mut self, identity: impl Into<PathBuf>) -> Self {
        self.identity = identity.into();
        self
    }

    /// Chooses its language as if its name had this ending, such as `c`.
    #[doc(hidden)]
    #[must_use]
    pub fn with_ending(mut self, ending: &'static str) -> Self {
        self.ending = Some(ending);
        self
    }

    /// The same file with other text.
    pub(crate) fn with_text(&self, text: Vec<u8>) -> Self {
        Source { text: Arc::new(text), ..self.clone() }
    }

    pub(crate) fn ending(&self) -> &OsStr {
        self.ending.map(OsStr::new).or(self.name.extension()).unwrap_or_default()
    }

    /// The name given to [`Source::new`].
    pub fn name(&self) -> &Path {
        &self.name
    }

    pub(crate) fn identity(&self) -> &Path {
        &self.identity
    }

    pub(crate) fn text(&self) -> &[u8] {
        (*self.text).bytes()
    }

    pub(super) fn release(&self, bytes: Range<usize>) {
        (*self.text).release(bytes);
    }

    /// In a file with no LF, each CR ends a line. Making them LFs moves no byte, and leaves one line end to know.
    pub(super) fn with_line_feeds(mut self) -> Self {
        let text = self.text();
        // The search starts at the end, where an ordinary file has an LF however long its lines are.
        if let Some(last) = memchr::memrchr2(b'\n', b'\r', text)
            && memchr::memrchr(b'\n', &text[..=last]).is_none()
        {
            let mended: Vec<u8> = text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect();
            self.text = Arc::new(mended);
        }
        self
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name).field("bytes", &self.text().len()).finish()
    }
}

/// `path` with `.` and `..` resolved, without asking the file system.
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

/// Finds the files that `import` and `#include` name.
pub trait Loader {
    /// Returns the file meant by `import "path";` in the file named `importer`.
    ///
    /// # Errors
    /// An error becomes a diagnostic at the `import`.
    fn load(&mut self, importer: &Path, path: &Path) -> io::Result<Source>;

    /// Returns the file `path` in `folder`, looking nowhere else. C's search for a header is made of such calls. By
    /// default it is what a file in that folder would import.
    ///
    /// # Errors
    /// The search goes on after [`io::ErrorKind::NotFound`]. Most other errors become a diagnostic.
    fn load_from(&mut self, folder: &Path, path: &Path) -> io::Result<Source> {
        self.load(&folder.join("*"), path)
    }

    /// Where C's headers are sought before the system's, as with `-I`.
    fn include_dirs(&self) -> &[PathBuf] {
        &[]
    }
}

impl<F: FnMut(&Path, &Path) -> io::Result<Source>> Loader for F {
    fn load(&mut self, importer: &Path, path: &Path) -> io::Result<Source> {
        self(importer, path)
    }
}
