//! Reads sources, and remembers them so that no output replaces one.

use std::fs::{self, File, Metadata};
use std::io;
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::failure::Failure;
use super::signals;
use crate::Source;
use crate::support::file_loader::{open, read_all};
use crate::support::source::Text;

/// The name of standard input in diagnostics.
pub const STDIN_NAME: &str = "<stdin>";

/// Below this size, mapping and unmapping a file costs more than copying it.
const MIN_MAPPED_BYTES: u64 = 128 << 10;

/// Whether `path` stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

struct Mapped(memmap2::Mmap);

impl Text for Mapped {
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    #[expect(unsafe_code, reason = "giving back mapped pages")]
    fn release(&self, bytes: Range<usize>) {
        // SAFETY: the map is of a file, and is never written, so a page that is read again has the same bytes.
        _ = unsafe { self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, bytes.start, bytes.len()) };
    }
}

/// The regular files that the command reads, by device and inode, so under any of their names.
#[derive(Default)]
pub struct Inputs(Mutex<FxHashSet<(u64, u64)>>);

impl Inputs {
    /// Adds a file that will be read later, and gives its size. One that is missing is reported then.
    pub fn register(&self, path: &Path) -> u64 {
        fs::metadata(path).inspect(|metadata| self.add(metadata)).map_or(0, |metadata| metadata.len())
    }

    pub fn read_root(&self, path: &Path) -> Result<Source, Failure> {
        let source = if is_standard_stream(path) { self.read_stdin() } else { self.read(path) };
        source.map_err(|error| Failure::io("read", path, &error))
    }

    #[expect(unsafe_code, reason = "mapping a file")]
    pub fn read(&self, path: &Path) -> io::Result<Source> {
        let (file, metadata) = open(path)?;
        self.add(&metadata);
        if metadata.is_file() && metadata.len() >= MIN_MAPPED_BYTES {
            signals::explain_bus_errors();
            // SAFETY: the map is only read. It is unsound only if another process changes the file meanwhile, a
            // risk that every compiler which maps its input takes; copying 40 MB would cost 14 ms or more.
            if let Ok(map) = unsafe { memmap2::Mmap::map(&file) } {
                return Ok(Source::of_text(path, Mapped(map)));
            }
        }
        Ok(Source::new(path, read_all(file, metadata.len())?))
    }

    fn read_stdin(&self) -> io::Result<Source> {
        let stdin = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        self.add(&stdin.metadata()?);
        Ok(Source::new(STDIN_NAME, read_all(stdin, 0)?))
    }

    /// Refuses an output that is one of the inputs.
    pub fn refuse_overwrite(&self, output: &Path) -> Result<(), Failure> {
        match fs::metadata(output) {
            Ok(metadata) if self.files().contains(&(metadata.dev(), metadata.ino())) => Err(Failure::system(format!(
                "cannot write {}: the output would replace an input file",
                output.display()
            ))),
            _ => Ok(()),
        }
    }

    fn add(&self, metadata: &Metadata) {
        if metadata.is_file() {
            self.files().insert((metadata.dev(), metadata.ino()));
        }
    }

    fn files(&self) -> MutexGuard<'_, FxHashSet<(u64, u64)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
