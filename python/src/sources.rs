//! The files that a program was compiled from. They may have changed by the time that it is saved.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use sic::{FileLoader, Loader, Source};

/// A loader that keeps what it reads.
#[derive(Clone)]
pub struct Sources {
    files: FileLoader,
    /// By the importer or the folder, and the path that was asked for.
    kept: HashMap<(PathBuf, PathBuf), Source>,
    may_read: bool,
}

impl Sources {
    pub fn new(include: Vec<PathBuf>) -> Sources {
        Sources { files: FileLoader::new(include), kept: HashMap::new(), may_read: true }
    }

    /// A loader of just what this one has read.
    pub fn replay(&self) -> Sources {
        Sources { may_read: false, ..self.clone() }
    }

    pub fn names(&self) -> impl Iterator<Item = &Path> {
        self.kept.values().map(Source::name)
    }

    fn get(
        &mut self,
        place: &Path,
        path: &Path,
        read: fn(&mut FileLoader, &Path, &Path) -> io::Result<Source>,
    ) -> io::Result<Source> {
        let key = (place.into(), path.into());
        if self.may_read && !self.kept.contains_key(&key) {
            self.kept.insert(key.clone(), read(&mut self.files, place, path)?);
        }
        self.kept.get(&key).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

impl Loader for Sources {
    fn load(&mut self, importer: &Path, path: &Path) -> io::Result<Source> {
        self.get(importer, path, FileLoader::load)
    }

    fn load_from(&mut self, folder: &Path, path: &Path) -> io::Result<Source> {
        self.get(folder, path, FileLoader::load_from)
    }

    fn include_dirs(&self) -> &[PathBuf] {
        self.files.include_dirs()
    }
}
