//! Reads gcc's command line.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::language::Language;
use super::processor::ProcessorFlags;
use super::{flags, information};
use crate::OptLevel;
use crate::driver::arguments::{Arguments, Linker, OutputKind};
use crate::driver::failure::Failure;
use crate::driver::link_line::{Item, LinkLine, as_argument};

#[derive(Default)]
pub struct Command {
    /// The options that `sic` has too.
    pub arguments: Arguments,
    pub stage: Stage,
    pub sources: Vec<Input>,
    /// Each of the sources is an [`Item::Object`] in it.
    pub link: LinkLine,
    pub is_shared: bool,
    pub is_verbose: bool,
    /// What to print instead of compiling.
    pub answer: Option<String>,
    /// These go to the system's compiler, with the options that bear on them.
    pub assembly: Vec<Input>,
    pub assembly_options: Vec<OsString>,
    uses_threads: bool,
    processor: ProcessorFlags,
    /// What `-x` has set.
    language: Option<Language>,
}

/// Where the work stops. Of several, the earliest counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Dependencies,
    Preprocess,
    Check,
    Assembly,
    Object,
    #[default]
    Link,
}

pub struct Input {
    pub path: PathBuf,
    pub language: Language,
}

type Setter = fn(&mut Command, &OsStr) -> Result<(), Failure>;

/// Each takes a value, joined on or as the next word. These bear on assembly too.
const PREPROCESSOR_OPTIONS: [(&str, Setter); 10] = [
    ("-D", |it, value| it.add_macro("", value)),
    ("-U", |it, name| it.add_macro("-", name)),
    ("-I", |it, folder| push(&mut it.arguments.import_dirs, folder)),
    ("-iquote", |it, folder| push(&mut it.arguments.c.quote_dirs, folder)),
    ("-isystem", |it, folder| push(&mut it.arguments.c.system_dirs, folder)),
    ("-idirafter", |it, folder| push(&mut it.arguments.c.last_dirs, folder)),
    ("-include", |it, file| push(&mut it.arguments.c.first_includes, file)),
    ("-MF", |it, file| set(&mut it.arguments.deps_file, Some(file.into()))),
    ("-MT", |it, target| push(&mut it.arguments.deps_target, target)),
    ("-MQ", |it, target| push(&mut it.arguments.deps_quoted_target, target)),
];

/// The others that take a value so.
const OTHER_OPTIONS: [(&str, Setter); 11] = [
    ("-o", |it, path| set(&mut it.arguments.output, Some(path.into()))),
    ("-x", |it, name| set(&mut it.language, Language::named(text(name)?)?)),
    ("-l", |it, name| text(name).map(|name| it.link.add_library(name))),
    ("-L", |it, folder| push(&mut it.link.library_dirs, folder)),
    ("-Xlinker", |it, word| it.add_for_ld([word])),
    ("-z", |it, keyword| it.add_for_ld(["-z".as_ref(), keyword])),
    ("-u", |it, symbol| it.add_for_ld(["-u".as_ref(), symbol])),
    ("-T", |it, script| it.add_for_ld(["-T".as_ref(), script])),
    ("-B", |it, folder| push(&mut it.link.items, Item::ForCc(OsString::from_iter(["-B".as_ref(), folder])))),
    ("-Xassembler", |it, word| push(&mut it.assembly_options, OsString::from_iter(["-Wa,".as_ref(), word]))),
    ("--param", |_, _| Ok(())),
];

impl Command {
    /// The first of `words` is the command's name.
    pub fn read(words: Vec<OsString>) -> Result<Command, Failure> {
        let mut command = Command::default();
        command.arguments.linker = Some(Linker::Either);
        let mut unread: Vec<OsString> = words.into_iter().skip(1).rev().collect();
        while let Some(word) = unread.pop() {
            match word.as_bytes() {
                [b'-', _, ..] => command.read_option(&word, &mut unread)?,
                _ => command.add_input(word.into())?,
            }
        }
        command.finish()?;
        Ok(command)
    }

    pub fn has_inputs(&self) -> bool {
        let has_library = self.link.items.iter().any(|item| matches!(item, Item::Library(..)));
        self.link.has_code()
            || !self.assembly.is_empty()
            || (has_library && self.stage == Stage::Link && !self.is_verbose)
    }

    pub fn linked_kind(&self) -> OutputKind {
        if self.is_shared { OutputKind::Shared } else { OutputKind::Exe }
    }

    /// Whether its one source can go to the linker with no object between. That puts it first in the link.
    pub fn links_source_directly(&self) -> bool {
        let first = self.link.items.iter().find(|item| matches!(item, Item::Object(_) | Item::File(..)));
        self.sources.len() == 1 && matches!(first, Some(Item::Object(_)))
    }

    fn add_input(&mut self, path: PathBuf) -> Result<(), Failure> {
        match self.language.map_or_else(|| Language::of(&path), |language| Ok(Some(language)))? {
            None => self.link.add_file(&path),
            Some(language @ Language::Assembly(name)) => {
                self.link.options.leave_to_cc(path.as_os_str().as_bytes());
                let words = ["-x".into(), name.into(), as_argument(&path), "-x".into(), "none".into()];
                self.link.items.extend(words.map(Item::ForCc));
                self.assembly.push(Input { path, language });
            }
            Some(language) => {
                self.link.items.push(Item::Object(self.sources.len()));
                self.sources.push(Input { path, language });
            }
        }
        Ok(())
    }

    /// `unread` has the words after it, last first.
    fn read_option(&mut self, word: &OsStr, unread: &mut Vec<OsString>) -> Result<(), Failure> {
        if let Some(list) = word.as_bytes().strip_prefix(b"-Wl,") {
            return self.add_for_ld(parts(list).filter(|part| !part.is_empty()));
        }
        if let Some(list) = word.as_bytes().strip_prefix(b"-Wp,") {
            // The preprocessor's own `-MD` takes the file's name.
            let with_file =
                |part| [part].into_iter().chain((part == "-MD" || part == "-MMD").then_some("-MF".as_ref()));
            unread.extend(parts(list).flat_map(with_file).rev().map(OsString::from));
            return Ok(());
        }
        let flag = word.to_string_lossy();
        if self.read_preprocessor_flag(&flag) {
            self.assembly_options.push(word.into());
            return Ok(());
        }
        if self.read_compiler_flag(&flag) || self.read_link_flag(&flag) || self.read_prefix_map(word)? {
            return Ok(());
        }
        for (index, (name, setter)) in PREPROCESSOR_OPTIONS.into_iter().chain(OTHER_OPTIONS).enumerate() {
            let value = match word.as_bytes().strip_prefix(name.as_bytes()).filter(|_| flag != "-undef") {
                None => continue,
                Some([]) => unread.pop().ok_or_else(|| Failure::Usage(format!("`{name}` needs a value")))?,
                Some(joined) => OsStr::from_bytes(joined).into(),
            };
            setter(self, &value)?;
            if index < PREPROCESSOR_OPTIONS.len() {
                self.assembly_options.extend([name.into(), value]);
            }
            return Ok(());
        }
        match information::answer(&flag) {
            Some(answer) => set(&mut self.answer, Some(answer)),
            None => flags::ignore(&flag),
        }
    }

    /// Each of these readers says whether the flag is one of its own. Those of this one bear on assembly too.
    fn read_preprocessor_flag(&mut self, flag: &str) -> bool {
        let arguments = &mut self.arguments;
        match flag {
            "-c" => self.stage = self.stage.min(Stage::Object),
            "-S" => self.stage = self.stage.min(Stage::Assembly),
            "-fsyntax-only" => self.stage = self.stage.min(Stage::Check),
            "-E" => self.stage = self.stage.min(Stage::Preprocess),
            "-M" | "-MM" => {
                (self.stage, arguments.deps, arguments.own_deps) = (Stage::Dependencies, true, flag == "-MM")
            }
            "-MD" | "-MMD" => (arguments.deps, arguments.own_deps) = (true, flag == "-MMD"),
            "-MP" => arguments.deps_phony = true,
            "-P" => arguments.c.omits_line_marks = true,
            "-dM" => arguments.c.lists_macros = true,
            "-nostdinc" => (arguments.c.skips_system_headers, arguments.c.skips_embedded_headers) = (true, true),
            "-g0" | "-ggdb0" => arguments.debug_info = false,
            "-g" | "-g1" | "-g2" | "-g3" | "-gline-tables-only" => arguments.debug_info = true,
            _ if flag.starts_with("-ggdb") || flag.starts_with("-gdwarf") => arguments.debug_info = true,
            _ => return flag.starts_with("-Wa,"),
        }
        true
    }

    fn read_compiler_flag(&mut self, flag: &str) -> bool {
        let Arguments { opt, c, .. } = &mut self.arguments;
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        match flag {
            "-v" | "--verbose" => self.is_verbose = true,
            "-O0" | "-Og" => *opt = OptLevel::O1,
            "-Os" | "-Oz" | "-Ofast" => *opt = OptLevel::O2,
            _ if flag.strip_prefix("-O").is_some_and(is_number) => *opt = OptLevel::O2,
            "-nostdlibinc" => c.skips_system_headers = true,
            "-ansi" => (c.standard, c.is_strict) = (Some(1989), true),
            _ if let Some(year) = flag.strip_prefix("-std=").and_then(year_of) => {
                (c.standard, c.is_strict) = (Some(year), !flag.starts_with("-std=gnu"));
            }
            "-fvisibility=default" => c.hides_symbols = false,
            "-fvisibility=hidden" | "-fvisibility=internal" => c.hides_symbols = true,
            "-fbuiltin" => c.keeps_library_calls = false,
            _ if flag.starts_with("-fno-builtin") => c.keeps_library_calls = true,
            "-ffreestanding" => {
                c.keeps_library_calls = true;
                c.defines.splice(0..0, ["-__STDC_HOSTED__", "__STDC_HOSTED__=0"].map(String::from));
            }
            "-pthread" => {
                // It comes first, so that `-U` can undo it.
                c.defines.insert(0, "_REENTRANT".into());
                self.uses_threads = true;
            }
            _ => return self.processor.read(flag),
        }
        true
    }

    fn read_link_flag(&mut self, flag: &str) -> bool {
        match flag {
            "-shared" => self.is_shared = true,
            "-rdynamic" => self.link.add_for_ld("--export-dynamic"),
            "-pie" | "-static-libgcc" | "-shared-libgcc" => self.link.add_for_cc(flag),
            _ if flag == "-s" || flag == "-no-pie" || flag.starts_with("-fuse-ld=") => {
                self.link.options.prefers_cc = true;
                self.link.add_for_cc(flag);
            }
            "-static" | "-static-pie" | "-nostartfiles" | "-nostdlib" | "-nodefaultlibs" => {
                self.link.omits_default_libraries |= flag == "-nostdlib" || flag == "-nodefaultlibs";
                self.link.options.leave_to_cc(flag);
                self.link.add_for_cc(flag);
            }
            _ => return false,
        }
        true
    }

    fn read_prefix_map(&mut self, word: &OsStr) -> Result<bool, Failure> {
        let names: [&[u8]; 2] = [b"-ffile-prefix-map=", b"-fdebug-prefix-map="];
        let Some(pair) = names.into_iter().find_map(|name| word.as_bytes().strip_prefix(name)) else {
            return Ok(false);
        };
        let invalid = || Failure::Usage(format!("`{}` must end in OLD=NEW", word.display()));
        let at = pair.iter().rposition(|&byte| byte == b'=').ok_or_else(invalid)?;
        self.arguments
            .file_prefix_map
            .push([&pair[..at], &pair[at + 1..]].map(|it| OsStr::from_bytes(it).into()).into());
        self.assembly_options.push(word.into());
        Ok(true)
    }

    fn add_macro(&mut self, prefix: &str, definition: &OsStr) -> Result<(), Failure> {
        match text(definition)? {
            text if text.is_empty() || text.starts_with('-') => {
                Err(Failure::Usage(format!("`{text}` cannot name a macro")))
            }
            text => push(&mut self.arguments.c.defines, format!("{prefix}{text}")),
        }
    }

    fn add_for_ld<'w>(&mut self, words: impl IntoIterator<Item = &'w OsStr>) -> Result<(), Failure> {
        words.into_iter().for_each(|word| self.link.add_for_ld(word));
        Ok(())
    }

    /// Adds what the environment says, and what depends on the whole line.
    fn finish(&mut self) -> Result<(), Failure> {
        let arguments = &mut self.arguments;
        arguments.import_dirs.extend(folders_in("CPATH"));
        arguments.c.system_dirs.extend(folders_in("C_INCLUDE_PATH"));
        arguments.march = self.processor.architecture();
        arguments.check = self.stage == Stage::Check;
        arguments.c.only_preprocesses = self.stage <= Stage::Preprocess;
        if self.stage == Stage::Link && self.link.options.awaits_value() {
            return Err(Failure::Usage("the last option for the linker needs a value".into()));
        }
        // glibc before 2.34 has its threads in a library of their own.
        if self.uses_threads && self.has_inputs() {
            self.link.add_library("pthread");
        }
        if !self.assembly.is_empty() {
            self.link.items.extend(self.assembly_options.iter().cloned().map(Item::ForCc));
        }
        Ok(())
    }
}

fn year_of(standard: &str) -> Option<u16> {
    match ["c", "gnu", "iso9899:"].into_iter().find_map(|dialect| standard.strip_prefix(dialect))? {
        "89" | "90" | "1990" | "199409" => Some(1989),
        "99" | "9x" | "1999" => Some(1999),
        "11" | "1x" | "2011" => Some(2011),
        "17" | "18" | "2017" | "2018" => Some(2017),
        _ => None,
    }
}

/// An empty name in the list is the current folder.
fn folders_in(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).filter(|list| !list.is_empty());
    list.iter().flat_map(env::split_paths).map(|path| if path == Path::new("") { ".".into() } else { path }).collect()
}

fn parts(list: &[u8]) -> impl DoubleEndedIterator<Item = &OsStr> {
    list.split(|&byte| byte == b',').map(OsStr::from_bytes)
}

fn text(value: &OsStr) -> Result<&str, Failure> {
    value.to_str().ok_or_else(|| Failure::Usage(format!("`{}` is not UTF-8", value.display())))
}

fn set<T>(place: &mut T, value: T) -> Result<(), Failure> {
    *place = value;
    Ok(())
}

fn push<T>(list: &mut Vec<T>, value: impl Into<T>) -> Result<(), Failure> {
    list.push(value.into());
    Ok(())
}
