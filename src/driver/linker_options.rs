//! Reads the options of `ld` that sic's own linker can follow, and notes any that it cannot.

use std::path::Path;

use crate::link::dynamic::Loading;

#[derive(Clone, Default)]
pub struct LinkerOptions {
    /// How the inputs that come next are to be taken.
    pub manner: Manner,
    pub refuses_undefined: bool,
    /// Whether `cc` would give more of what was asked, though the result works without it.
    pub prefers_cc: bool,
    /// The first argument that only `cc` can follow.
    pub only_for_cc: Option<String>,
    own_name: Vec<u8>,
    run_path: Vec<u8>,
    exports_all: bool,
    /// The option whose value is the next word.
    awaiting: Option<&'static str>,
}

#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// Whether an archive gives all its members.
    pub is_whole: bool,
    /// Whether a shared library is recorded even if nothing refers to it.
    pub is_kept: bool,
}

// Names are without their dashes, since `ld` takes one or two.

/// Each takes a value, after `=` or as the next word.
const WITH_VALUES: [&str; 11] =
    ["soname", "h", "rpath", "R", "rpath-link", "z", "O", "m", "hash-style", "sysroot", "dependency-file"];

/// These ask for what sic's linker does anyway, or only permit something.
const NO_EFFECT: &str = "( ) start-group end-group Bsymbolic-functions Bdynamic enable-new-dtags eh-frame-hdr \
    gc-sections no-gc-sections build-id sort-common no-copy-dt-needed-entries no-undefined-version warn-common \
    fatal-warnings no-fatal-warnings relax no-relax O0 O1 O2 O3";

/// The same for the keywords of `-z`.
const NO_EFFECT_KEYWORDS: &str = "relro now noexecstack text combreloc separate-code pack-relative-relocs origin";

/// A result works as well without these.
const INESSENTIAL: &str = "s S x strip-all strip-debug discard-all disable-new-dtags";

impl LinkerOptions {
    pub fn loading(&self) -> Loading<'_> {
        Loading { own_name: &self.own_name, run_path: &self.run_path, exports_all: self.exports_all }
    }

    pub fn awaits_value(&self) -> bool {
        self.awaiting.is_some()
    }

    /// If not, any word may be the value of an unknown one.
    pub fn are_all_known(&self) -> bool {
        self.only_for_cc.is_none()
    }

    pub fn leave_to_cc(&mut self, argument: impl AsRef<[u8]>) {
        self.only_for_cc.get_or_insert_with(|| String::from_utf8_lossy(argument.as_ref()).into());
    }

    pub fn read(&mut self, word: &[u8]) {
        if let Some(name) = self.awaiting.take() {
            return self.set(name, word);
        }
        let Some(option) = word.strip_prefix(b"--").or(word.strip_prefix(b"-")) else { return self.leave_to_cc(word) };
        match word {
            [b'-', b'z', keyword @ ..] if !keyword.is_empty() => return self.set("z", keyword),
            [b'-', b'R', folder @ ..] if !folder.is_empty() => return self.set("R", folder),
            _ => {}
        }
        let mut parts = option.splitn(2, |&byte| byte == b'=');
        let (name, value) = (parts.next().and_then(|name| str::from_utf8(name).ok()).unwrap_or_default(), parts.next());
        match (WITH_VALUES.into_iter().find(|&known| known == name), value) {
            (Some(name), Some(value)) => self.set(name, value),
            (Some(name), None) => self.awaiting = Some(name),
            (None, _) => match name {
                "whole-archive" | "no-whole-archive" => self.manner.is_whole = name == "whole-archive",
                "as-needed" | "no-as-needed" => self.manner.is_kept = name == "no-as-needed",
                "E" | "export-dynamic" | "no-export-dynamic" => self.exports_all = name != "no-export-dynamic",
                "no-undefined" => self.refuses_undefined = true,
                _ if is_among(name, NO_EFFECT) => {}
                _ if is_among(name, INESSENTIAL) => self.prefers_cc = true,
                _ => self.leave_to_cc(word),
            },
        }
    }

    fn set(&mut self, name: &str, value: &[u8]) {
        match (name, &*String::from_utf8_lossy(value)) {
            ("soname" | "h", _) => self.own_name = value.into(),
            ("rpath", _) => self.add_to_run_path(value),
            // With a file, it asks for that file's symbols instead.
            ("R", path) if !Path::new(path).is_file() => self.add_to_run_path(value),
            ("z", keyword @ ("defs" | "undefs")) => self.refuses_undefined = keyword == "defs",
            ("z", keyword) if is_among(keyword, NO_EFFECT_KEYWORDS) => {}
            ("rpath-link" | "O", _) | ("m", "elf_x86_64") | ("hash-style", "gnu") | ("sysroot", "/") => {}
            ("hash-style" | "dependency-file", _) | ("z", "lazy" | "norelro") => self.prefers_cc = true,
            (_, value) => self.leave_to_cc(format!("-{name} {value}")),
        }
    }

    /// The text is kept as it is, since CMake pads it with colons and later rewrites it in the file.
    fn add_to_run_path(&mut self, folders: &[u8]) {
        if self.run_path.is_empty() {
            self.run_path = folders.into();
        } else if self.run_path.split(|&byte| byte == b':').all(|known| known != folders) {
            self.run_path.extend([b":", folders].concat());
        }
    }
}

fn is_among(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == name)
}
