//! What a link takes besides its program, in a form that serves both sic's own linker and `cc`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::linker_options::{LinkerOptions, Manner};

#[derive(Clone, Default)]
pub struct LinkLine {
    /// In the order of the command.
    pub items: Vec<Item>,
    pub library_dirs: Vec<PathBuf>,
    /// What the options among the items ask of sic's own linker.
    pub options: LinkerOptions,
    pub omits_default_libraries: bool,
}

#[derive(Clone)]
pub enum Item {
    File(PathBuf, Manner),
    /// The `NAME` of `-lNAME`.
    Library(String, Manner),
    /// An index into the plan's objects.
    Object(usize),
    /// A word that `cc` is given if it links.
    ForCc(OsString),
}

impl LinkLine {
    pub fn add_file(&mut self, path: &Path) {
        self.items.push(Item::File(path.into(), self.options.manner));
    }

    pub fn add_library(&mut self, name: &str) {
        self.items.push(Item::Library(name.into(), self.options.manner));
    }

    pub fn add_for_cc(&mut self, word: impl Into<OsString>) {
        self.items.push(Item::ForCc(word.into()));
    }

    /// Adds one word of `ld`'s command line, as `-Xlinker` does.
    pub fn add_for_ld(&mut self, word: impl AsRef<OsStr>) {
        let word = word.as_ref();
        let is_value = self.options.awaits_value();
        match word.as_bytes() {
            [b'-', b'l', name @ ..] if !is_value && !name.is_empty() => {
                self.add_library(&String::from_utf8_lossy(name))
            }
            [b'-', b'L', folder @ ..] if !is_value && !folder.is_empty() => {
                self.library_dirs.push(OsStr::from_bytes(folder).into());
            }
            [first, ..] if !is_value && !b"-@".contains(first) && self.options.are_all_known() => {
                self.add_file(Path::new(word));
            }
            bytes => {
                self.options.read(bytes);
                if bytes.contains(&b',') {
                    self.add_for_cc("-Xlinker");
                    self.add_for_cc(word);
                } else {
                    self.add_for_cc(OsString::from_iter([OsStr::new("-Wl,"), word]));
                }
            }
        }
    }

    /// Those that are named by their paths.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.items.iter().filter_map(|item| if let Item::File(path, _) = item { Some(&**path) } else { None })
    }

    /// Whether it has any code but that of libraries which are sought by name.
    pub fn has_code(&self) -> bool {
        self.items.iter().any(|item| matches!(item, Item::File(..) | Item::Object(_)))
    }

    /// `path_of` says where each of the plan's objects has been written.
    pub fn words_for_cc(&self, path_of: impl Fn(usize) -> PathBuf) -> Vec<OsString> {
        let folders = self.library_dirs.iter().map(|folder| [OsStr::new("-L"), folder.as_ref()].into_iter().collect());
        let items = self.items.iter().map(|item| match item {
            Item::File(path, _) => as_argument(path),
            Item::Library(name, _) => format!("-l{name}").into(),
            Item::Object(index) => path_of(*index).into(),
            Item::ForCc(word) => word.clone(),
        });
        folders.chain(items).chain((!self.omits_default_libraries).then(|| "-lm".into())).collect()
    }
}

/// `path`, spelled so that no program takes it for an option.
pub fn as_argument(path: &Path) -> OsString {
    let looks_like_option = matches!(path.as_os_str().as_bytes(), [b'-' | b'@', ..]);
    Path::new(if looks_like_option { "." } else { "" }).join(path).into()
}
