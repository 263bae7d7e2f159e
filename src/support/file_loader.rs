//! Reading sources from the file system.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::support::source::{Loader, MAX_SOURCE_BYTES, Source};

/// A file is named by the way that led to it, and each import in a chain may add a `..` or a symbolic link to that.
/// Past this many folders the way is cut short, before the system's limits on links and on length.
const MOST_FOLDERS: usize = 32;

/// A [`Loader`] that finds an import beside the file that imports it, or else in a list of folders.
#[derive(Clone, Debug, Default)]
pub struct FileLoader {
    import_dirs: Vec<PathBuf>,
}

impl FileLoader {
    /// A loader that also searches `import_dirs`, in order, as `-I` does.
    pub fn new(import_dirs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        FileLoader { import_dirs: import_dirs.into_iter().map(Into::into).collect() }
    }

    /// Reads a file, such as a program's root.
    ///
    /// # Errors
    /// If the file cannot be read, or is larger than a program may be.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Source> {
        let path = path.as_ref();
        let (file, metadata) = open(path)?;
        Ok(with_canonical_identity(Source::new(path, read_all(file, metadata.len())?)))
    }

    /// Calls `read` on each place where the import could be, until a file is there.
    pub(crate) fn search(
        &self,
        importer: &Path,
        path: &Path,
        mut read: impl FnMut(&Path) -> io::Result<Source>,
    ) -> io::Result<Source> {
        let is_absent = |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        let beside = importer.parent().unwrap_or(importer);
        let is_roundabout = beside.components().count() > MOST_FOLDERS;
        let mut found = read(&if is_roundabout { fs::canonicalize(beside)?.join(path) } else { beside.join(path) });
        for folder in &self.import_dirs {
            if found.as_ref().is_err_and(is_absent) {
                found = read(&folder.join(path));
            }
        }
        found
    }
}

impl Loader for FileLoader {
    fn load(&mut self, importer: &Path, path: &Path) -> io::Result<Source> {
        self.search(importer, path, |path| FileLoader::read(path))
    }

    fn load_from(&mut self, folder: &Path, path: &Path) -> io::Result<Source> {
        FileLoader::read(folder.join(path))
    }

    fn include_dirs(&self) -> &[PathBuf] {
        &self.import_dirs
    }
}

/// Opens a source file, refusing one that is too large before any of it is read.
pub fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it is a directory, not a source file"));
    }
    check_size(metadata.len())?;
    Ok((file, metadata))
}

/// Reads to the end, which for a pipe or a device may lie anywhere beyond `expected_size`.
pub fn read_all(reader: impl Read, expected_size: u64) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    // The spare byte lets the read that finds the end do so without growing the buffer.
    text.try_reserve_exact(expected_size as usize + 1)?;
    reader.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut text)?;
    check_size(text.len() as u64)?;
    Ok(text)
}

fn check_size(size: u64) -> io::Result<()> {
    if size > MAX_SOURCE_BYTES as u64 {
        let reason = format!("it is too large: the limit is {} GiB of source", MAX_SOURCE_BYTES >> 30);
        return Err(io::Error::new(ErrorKind::FileTooLarge, reason));
    }
    Ok(())
}

/// Makes a file count once, whatever symbolic links lead to it. A pipe has no canonical path, and keeps its name.
pub fn with_canonical_identity(source: Source) -> Source {
    match fs::canonicalize(source.name()) {
        Ok(path) => source.with_identity(path),
        Err(_) => source,
    }
}
