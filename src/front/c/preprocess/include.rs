//! `#include`, and the text that comes before a program's own.

use std::ffi::OsString;
use std::fmt::Write;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::Preprocessor;
use super::directives::{Followed, Mistake};
use super::embedded::{self, Headers};
use super::files::{Files, Header, OpenFile, without_trigraphs};
use crate::front::c::lex::{Kind, Token, skip_body};
use crate::front::too_much_source;
use crate::options::COptions;
use crate::support::source::{MAX_SOURCE_BYTES, Role, Source, Span};

const DEEPEST: usize = 200;
const MOST_INCLUSIONS: usize = 500_000;

#[derive(Clone)]
pub(super) enum Folder {
    /// Only for a name in quotes.
    Quoted(PathBuf),
    Plain(PathBuf, Role),
    Embedded(Headers),
}

pub(super) fn search_path(options: &COptions, own: &[PathBuf]) -> Vec<Folder> {
    let standard = COptions::STANDARD_DIRS.map(PathBuf::from).into_iter().filter(|_| !options.skips_system_headers);
    let standard: Vec<_> = standard.chain(options.last_dirs.iter().cloned()).collect();
    let system = |path: &PathBuf| Folder::Plain(path.clone(), Role::SystemHeader);
    let embedded = |headers| (!options.skips_embedded_headers).then_some(Folder::Embedded(headers));
    // Each folder keeps its place among the system's, which `#include_next` relies on.
    let own = own.iter().filter(|path| !standard.contains(path) && !options.system_dirs.contains(path));
    (options.quote_dirs.iter().cloned().map(Folder::Quoted))
        .chain(own.map(|path| Folder::Plain(path.clone(), Role::Own)))
        .chain(options.system_dirs.iter().filter(|path| !standard.contains(path)).map(system))
        .chain(embedded(embedded::COMPILER))
        .chain(standard.iter().map(system))
        .chain(embedded(embedded::LIBRARY))
        .collect()
}

/// The name of a header, as it is written.
pub(super) struct HeaderName {
    path: PathBuf,
    is_quoted: bool,
    first: Token,
}

impl Files<'_> {
    /// The header, as a file to open.
    pub(super) fn find(&mut self, name: &HeaderName, is_next: bool) -> Followed<Option<OpenFile>> {
        let includer = self.sources.all()[self.current.index].name();
        let beside = Folder::Plain(includer.parent().unwrap_or(includer).into(), self.current.role);
        let is_beside = (name.is_quoted && !is_next) || name.path.is_absolute();
        let first = if is_next { self.current.next_folder } else { 0 };
        for next_folder in first + usize::from(!is_beside)..=self.folders.len() {
            let folder = if next_folder == first { &beside } else { &self.folders[next_folder - 1] };
            let (path, role) = match folder {
                Folder::Quoted(_) if !name.is_quoted => continue,
                // The text before a program's own is in no folder, but `-include` may name a file.
                Folder::Quoted(path) | Folder::Plain(path, Role::Own | Role::Internal) => {
                    (path.join(&name.path), Role::Own)
                }
                Folder::Plain(path, role) => (path.join(&name.path), *role),
                Folder::Embedded(headers) => match headers.iter().find(|(known, ..)| name.path == Path::new(known)) {
                    Some((_, shown, _)) => (shown.into(), Role::Internal),
                    None => continue,
                },
            };
            let header = match self.tried.get(&path) {
                Some(&known) => known,
                None => {
                    let header = self.read(folder.clone(), name)?.map(|source| {
                        self.headers.push(Header { source, guard: None });
                        self.headers.len() - 1
                    });
                    *self.tried.entry(path).or_insert(header)
                }
            };
            if header.is_some() {
                return Ok(Some(OpenFile { header, role, next_folder, ..OpenFile::default() }));
            }
        }
        Ok(None)
    }

    fn read(&mut self, folder: Folder, name: &HeaderName) -> Followed<Option<Source>> {
        use ErrorKind::{IsADirectory, NotADirectory, NotFound, Unsupported};
        match folder {
            Folder::Embedded(headers) => {
                let found = headers.iter().find(|(known, ..)| name.path == Path::new(known));
                Ok(found.map(|&(_, shown, text)| Source::new(shown, text)))
            }
            Folder::Quoted(folder) | Folder::Plain(folder, _) => match self.loader.load_from(&folder, &name.path) {
                Ok(source) => Ok(Some(source)),
                Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory | Unsupported) => Ok(None),
                Err(error) => {
                    Err(Mistake::new(name.first, format!("cannot include `{}`: {error}", name.path.display())))
                }
            },
        }
    }

    pub(super) fn note_read_once(&mut self) {
        let source = &self.sources.all()[self.current.index];
        self.read_once.entry(source.name().file_name().unwrap_or_default().into()).or_default().push(source.clone());
    }

    /// Any path may lead to such a file, so it is known by its text.
    fn has_been_read_once(&self, source: &Source) -> bool {
        let namesakes = self.read_once.get(source.name().file_name().unwrap_or_default());
        namesakes.is_some_and(|all| all.iter().any(|known| known.text() == source.text()))
    }
}

impl Preprocessor<'_> {
    /// Starts on the source with the index `root`, after the predefined macros and those of the options.
    pub fn begin_program(&mut self, root: usize) {
        self.define_specials();
        let files = self.files();
        let (source, options) = (files.sources.all()[root].clone(), files.options);
        files.current.index = root;
        let mended = options.is_strict.then(|| without_trigraphs(source.clone()));
        let internal = OpenFile { role: Role::Internal, ..OpenFile::default() };
        let mut lexer = files.lexer_of(root);
        if let Some(mended) = mended.filter(|mended| mended.text().len() != source.text().len()) {
            lexer.at = lexer.end;
            lexer = files.enter(OpenFile::default(), mended, None, lexer);
        }
        // What a preprocessor has left must not be expanded again.
        if !source.ending().eq_ignore_ascii_case("i") {
            lexer = files.enter(internal, Source::new("<command-line>", option_text(options)), None, lexer);
            lexer = files.enter(internal, Source::new("<built-in>", embedded::PREDEFINED), None, lexer);
        }
        self.restart(&[], lexer);
    }

    pub(super) fn header_name(&mut self) -> Followed<HeaderName> {
        let named = |path, is_quoted, first| Ok(HeaderName { path: OsString::from_vec(path).into(), is_quoted, first });
        if self.scratch.pending.is_empty() {
            self.lexer.skip_space(true);
            let (opening, first) = (self.lexer.peek(), Token::new(Kind::String, 0, self.lexer.position()));
            if let Some(opening @ (b'<' | b'"')) = opening {
                let path = self.lexer.header_name().ok_or_else(|| Mistake::new(first, "this name is not closed"))?;
                return named(path, opening == b'"', first);
            }
        }
        let (first, mut path) = (self.next_in_directive(), Vec::new());
        match first.kind {
            Kind::String if let [b'"', inside @ .., _] = self.text(first) => named(inside.into(), true, first),
            Kind::Less => loop {
                let token = self.next_in_directive();
                match token.kind {
                    Kind::Greater => return named(path, false, first),
                    Kind::EndOfLine => return Err(self.unexpected(token, "`>`")),
                    _ => path.extend((token.has(Token::AFTER_SPACE) && !path.is_empty()).then_some(b' ')),
                }
                self.spell(token, &mut path);
            },
            _ => Err(self.unexpected(first, "a header's name, as in `<stdio.h>` or `\"own.h\"`")),
        }
    }

    pub(super) fn include(&mut self, hash: Token, is_next: bool) -> Followed {
        let name = self.header_name()?;
        // Whatever follows would only give false errors.
        let outcome = self.choose_header(hash, &name, is_next);
        if outcome.is_err() {
            self.note(outcome);
            self.stop();
        }
        Ok(())
    }

    fn choose_header(&mut self, hash: Token, name: &HeaderName, is_next: bool) -> Followed {
        let files = self.files();
        let missing = || Mistake::new(name.first, format!("cannot find the header `{}`", name.path.display()));
        let file = files.find(name, is_next)?.ok_or_else(missing)?;
        let Header { source, guard } = &files.headers[file.header.expect("it has been found")];
        let (source, guard) = (source.clone(), *guard);
        if files.has_been_read_once(&source) || guard.is_some_and(|guard| self.macro_named(guard).is_some()) {
            return Ok(());
        }
        let files = self.files();
        let reason = if files.outer.len() >= DEEPEST {
            format!("`#include` is nested too deeply: the limit is {DEEPEST}")
        } else if files.sources.all().len() > MOST_INCLUSIONS {
            format!("too many files are included: the limit is {MOST_INCLUSIONS}")
        } else if files.sources.end() as usize + source.text().len() > MAX_SOURCE_BYTES {
            too_much_source(Span::default()).message
        } else {
            files.waiting = Some((file, source, hash.spot.at));
            return Ok(());
        };
        Err(Mistake::new(name.first, reason))
    }

    /// Follows the end of a directive.
    pub(super) fn enter_waiting_file(&mut self) {
        let outer = self.lexer;
        if let Some((file, source, position)) = self.files().waiting.take() {
            self.lexer = self.files().enter(file, source, Some(position), outer);
        }
    }

    /// Moves past the body that `brace` opens and gives its text and its marks, unless it must be preprocessed now to find its end or
    /// to keep its directives in order.
    pub fn skip_body(&mut self, brace: Token) -> Option<(Span, u32)> {
        static COUNTER: LazyLock<Finder> = LazyLock::new(|| Finder::new("__COUNTER__"));
        self.files().may_skip_bodies &= brace.data == 1;
        (self.is_just_past(brace) && self.files().may_skip_bodies).then_some(())?;
        let (text, end) = (self.lexer.text, skip_body(&self.lexer)?);
        COUNTER.find(&text[self.lexer.at..end.at]).is_none().then_some(())?;
        self.lexer.at = end.at;
        Some((Span::new(brace.spot.at, self.lexer.position()), end.marks))
    }
}

/// The directives that the options stand for.
fn option_text(options: &COptions) -> Vec<u8> {
    let mut text = String::new();
    let version = match options.standard.unwrap_or(2017) {
        ..1999 => None,
        1999..2011 => Some("199901L"),
        2011..2017 => Some("201112L"),
        _ => Some("201710L"),
    };
    text += if version.is_some() { "#define __GNUC_STDC_INLINE__ 1\n" } else { "#define __GNUC_GNU_INLINE__ 1\n" };
    text += if options.is_strict { "#define __STRICT_ANSI__ 1\n" } else { "#define linux 1\n#define unix 1\n" };
    version.inspect(|version| _ = writeln!(text, "#define __STDC_VERSION__ {version}"));
    for define in &options.defines {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        let [name, value] = [name, value].map(|part| part.lines().next().unwrap_or_default());
        // An empty line follows each, so that a last backslash joins nothing to it.
        _ = match name.strip_prefix('-') {
            Some(name) => writeln!(text, "#undef {name}\n"),
            None => writeln!(text, "#define {name} {value}\n"),
        };
    }
    let mut text = text.into_bytes();
    for path in &options.first_includes {
        text.extend([b"#include \"", path.as_os_str().as_encoded_bytes(), b"\"\n"].concat());
    }
    text
}
