//! Finds libraries by name, and maps the files of a link.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use object::elf;

use super::header;

/// Debian's, then Fedora's, then Arch's.
const SYSTEM_FOLDERS: [&str; 9] = [
    "/usr/lib/x86_64-linux-gnu",
    "/lib/x86_64-linux-gnu",
    "/usr/lib64",
    "/lib64",
    "/usr/lib",
    "/lib",
    "/usr/local/lib/x86_64-linux-gnu",
    "/usr/local/lib64",
    "/usr/local/lib",
];

/// glibc's libraries go by their real names. `libc.so` and the like come only with its development files, and some are
/// linker scripts.
const GLIBC: [(&str, &str); 6] = [
    ("c", "libc.so.6"),
    ("m", "libm.so.6"),
    ("dl", "libdl.so.2"),
    ("pthread", "libpthread.so.0"),
    ("rt", "librt.so.1"),
    ("util", "libutil.so.1"),
];

pub struct InputFile {
    pub path: PathBuf,
    was_sought: bool,
    map: Mmap,
}

impl InputFile {
    #[expect(unsafe_code, reason = "mapping a file")]
    pub fn open(path: &Path) -> io::Result<InputFile> {
        // Opening a pipe could wait for ever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
        }
        // SAFETY: the map is only read. It is unsound only if another process changes the file meanwhile, a risk that
        // linkers take, since reading all of libc would cost more than a small link.
        let map = unsafe { Mmap::map(&File::open(path)?)? };
        Ok(InputFile { path: path.into(), was_sought: false, map })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// As with `ld`, a library that was named by its path is needed by that path.
    pub(super) fn needed_name(&self) -> &[u8] {
        self.path.file_name().filter(|_| self.was_sought).unwrap_or(self.path.as_os_str()).as_encoded_bytes()
    }
}

/// Looks in the given folders, and then in the system's.
#[derive(Default)]
pub struct LibrarySearch {
    pub folders: Vec<PathBuf>,
}

impl LibrarySearch {
    /// The folders that are searched, but for those under `/usr/local`, where the system's loader may not look.
    #[cfg(feature = "cli")]
    pub fn standard_folders(&self) -> impl Iterator<Item = &Path> {
        let system = SYSTEM_FOLDERS.into_iter().map(Path::new).filter(|folder| !folder.starts_with("/usr/local"));
        self.folders.iter().map(PathBuf::as_path).chain(system).filter(|folder| folder.is_dir())
    }

    /// The file for `-lNAME`, or for `-l:FILE`.
    pub fn find(&self, name: &str) -> Option<InputFile> {
        let file_names = match name.strip_prefix(':') {
            Some(file_name) => vec![file_name.to_owned()],
            None => {
                let real = GLIBC.iter().filter(|(short, _)| *short == name).map(|(_, real)| (*real).to_owned());
                real.chain([format!("lib{name}.so"), format!("lib{name}.a")]).collect()
            }
        };
        let folders = self.folders.iter().map(|folder| folder.as_os_str()).chain(SYSTEM_FOLDERS.map(OsStr::new));
        let paths = folders.flat_map(|folder| file_names.iter().map(move |name| Path::new(folder).join(name)));
        let is_for_another_machine = |bytes: &[u8]| bytes.starts_with(&elf::ELFMAG) && header(bytes).is_err();
        let mut files = paths.filter_map(|path| InputFile::open(&path).ok());
        files.find(|file| !is_for_another_machine(file.bytes())).map(|file| InputFile { was_sought: true, ..file })
    }

    /// libm and libc, which every link ends with. `None` on a system without glibc.
    pub fn find_glibc(&self) -> Option<[InputFile; 2]> {
        let libc = self.find(":libc.so.6")?;
        Some([self.find("m")?, libc])
    }
}
