//! Output files that appear whole or not at all.
//!
//! An output is written as a file with no name, which the kernel discards however the process ends, and is linked
//! into its folder when complete. Nothing is synced: surviving a power cut is the build system's concern.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Seek, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, RenameFlags};
use tempfile::{NamedTempFile, TempPath};

use super::failure::Failure;
use super::input::is_standard_stream;
use super::signals::InterruptDelay;

/// How much of two files is compared at a time.
const COMPARED_BYTES: usize = 64 << 10;

/// An output that is being written. Dropping it leaves the file system as it was, but for folders made.
pub struct Output<'a> {
    path: &'a Path,
    /// The permissions, before the umask.
    mode: u32,
    /// Opened at the first write, so that an invalid program makes no folder and wakes no pipe's reader.
    destination: Option<Destination>,
}

enum Destination {
    /// Standard output, a device or a pipe.
    InPlace(File),
    Unnamed(File),
    /// For a file system that has no unnamed files.
    Named(NamedTempFile, InterruptDelay),
}

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Result<(), Failure> {
    write_bytes(Path::new("-"), bytes)
}

/// Writes and commits an output that is not executable.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let mut output = Output::new(path, false);
    output.write_all(bytes).map_err(|error| Failure::io("write", output.name(), &error))?;
    output.commit()
}

impl<'a> Output<'a> {
    pub fn new(path: &'a Path, is_executable: bool) -> Output<'a> {
        Output { path, mode: if is_executable { 0o777 } else { 0o666 }, destination: None }
    }

    /// What to call it in a message.
    pub fn name(&self) -> &'a Path {
        if is_standard_stream(self.path) { Path::new("standard output") } else { self.path }
    }

    /// Whether the file at its path already has the finished file's bytes and permissions.
    pub fn is_unchanged(&self) -> bool {
        let new = match &self.destination {
            Some(Destination::Unnamed(file)) => file,
            Some(Destination::Named(file, _)) => file.as_file(),
            Some(Destination::InPlace(_)) | None => return false,
        };
        is_copy_of(self.path, new).unwrap_or(false)
    }

    /// Gives the finished file its name.
    pub fn commit(mut self) -> Result<(), Failure> {
        let committed =
            self.destination.take().map_or_else(|| self.open(), Ok).and_then(|destination| match destination {
                Destination::InPlace(_) => Ok(()),
                Destination::Unnamed(file) => self.name_unnamed(file),
                Destination::Named(file, _delay) => replace(file.into_temp_path(), self.path),
            });
        committed.map_err(|error| Failure::io("write", self.name(), &error))
    }

    fn open(&self) -> io::Result<Destination> {
        if is_standard_stream(self.path) {
            return Ok(Destination::InPlace(io::stdout().as_fd().try_clone_to_owned()?.into()));
        }
        if is_written_in_place(self.path) {
            return OpenOptions::new().append(true).open(self.path).map(Destination::InPlace);
        }
        let open_unnamed = || self.open_options().custom_flags(libc::O_TMPFILE).open(self.folder());
        let mut unnamed = open_unnamed();
        if unnamed.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            fs::create_dir_all(self.folder())?;
            unnamed = open_unnamed();
        }
        unnamed.map(Destination::Unnamed).or_else(|_| {
            let delay = InterruptDelay::new()?;
            Ok(Destination::Named(self.create_named()?, delay))
        })
    }

    fn name_unnamed(&self, mut file: File) -> io::Result<()> {
        if link(&file, self.path).is_ok() {
            return Ok(());
        }
        // A link cannot replace a file, so this one needs a name of its own for a moment.
        let _delay = InterruptDelay::new()?;
        let temporary = match self.with_temporary_name(|name| link(&file, name)) {
            Ok(linked) => linked.into_temp_path(),
            Err(_) => {
                let mut copy = self.create_named()?;
                file.rewind()?;
                io::copy(&mut file, copy.as_file_mut())?;
                copy.into_temp_path()
            }
        };
        // A file that is open for writing cannot be run.
        drop(file);
        replace(temporary, self.path)
    }

    fn create_named(&self) -> io::Result<NamedTempFile> {
        self.with_temporary_name(|name| self.open_options().create_new(true).open(name))
    }

    fn with_temporary_name<T>(&self, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
        tempfile::Builder::new().prefix(".sic-").make_in(self.folder(), create)
    }

    fn open_options(&self) -> OpenOptions {
        let mut options = OpenOptions::new();
        options.read(true).write(true).mode(self.mode);
        options
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let destination = match &mut self.destination {
            Some(destination) => destination,
            None => self.destination.insert(self.open()?),
        };
        match destination {
            Destination::InPlace(file) | Destination::Unnamed(file) => file.write(bytes),
            Destination::Named(file, _) => file.as_file_mut().write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether `path` is not a regular file, or names an open descriptor, as `/dev/stdout` does. A folder counts too, so
/// that opening it gives the error.
fn is_written_in_place(path: &Path) -> bool {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_symlink() => {
            let is_descriptor = |path: &Path| path.starts_with("/dev/fd") || path.starts_with("/proc");
            is_descriptor(path)
                || fs::read_link(path).is_ok_and(|target| is_descriptor(&target) || target == Path::new("/dev/stdout"))
                || fs::metadata(path).is_ok_and(|target| !target.is_file())
        }
        Ok(metadata) => !metadata.is_file(),
        Err(_) => false,
    }
}

fn is_copy_of(path: &Path, new: &File) -> io::Result<bool> {
    let (found, wanted) = (fs::symlink_metadata(path)?, new.metadata()?);
    if !found.is_file() || found.len() != wanted.len() || found.permissions() != wanted.permissions() {
        return Ok(false);
    }
    let old = File::open(path)?;
    let (mut old_bytes, mut new_bytes) = (vec![0; COMPARED_BYTES], vec![0; COMPARED_BYTES]);
    for offset in (0..wanted.len()).step_by(COMPARED_BYTES) {
        let len = COMPARED_BYTES.min((wanted.len() - offset) as usize);
        old.read_exact_at(&mut old_bytes[..len], offset)?;
        new.read_exact_at(&mut new_bytes[..len], offset)?;
        if old_bytes[..len] != new_bytes[..len] {
            return Ok(false);
        }
    }
    Ok(true)
}

fn link(file: &File, name: &Path) -> io::Result<()> {
    match rustix::fs::linkat(file, "", CWD, name, AtFlags::EMPTY_PATH) {
        // Before Linux 6.10, only root may link by descriptor.
        Err(rustix::io::Errno::NOENT) => {
            let by_name = format!("/proc/self/fd/{}", file.as_raw_fd());
            Ok(rustix::fs::linkat(CWD, by_name, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
        }
        linked => Ok(linked?),
    }
}

/// Moves `temporary` to `path`. It exchanges the two if it can, since ext4 flushes a file that is renamed over another.
fn replace(temporary: TempPath, path: &Path) -> io::Result<()> {
    match rustix::fs::renameat_with(CWD, &*temporary, CWD, path, RenameFlags::EXCHANGE) {
        // The temporary name is now the old file's.
        Ok(()) => temporary.close(),
        Err(_) => Ok(temporary.persist(path)?),
    }
}
