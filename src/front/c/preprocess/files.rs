//! The files that the outline is within, and all that it remembers of them.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use foldhash::HashMap;

use super::include::{Folder, search_path};
use super::macros::Macro;
use crate::front::c::lex::{Lexer, NONE, Symbol, Token};
use crate::options::COptions;
use crate::support::source::{File, Loader, Origin, Role, Source, Sources};

/// A `#if` that has had no `#endif`.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub opening: Token,
    /// Whether one of its groups has been let in.
    pub is_taken: bool,
    pub has_else: bool,
    /// The macro that it tests, if it may be the file's guard against a second inclusion.
    pub guard: Option<Symbol>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct OpenFile {
    /// Among the sources, and among the headers.
    pub index: usize,
    pub header: Option<usize>,
    pub role: Role,
    /// Where in the search path `#include_next` starts.
    pub next_folder: usize,
    pub outer_conditions: usize,
    pub has_had_condition: bool,
    pub guard: Option<Symbol>,
}

/// A file that has been found.
pub(super) struct Header {
    pub source: Source,
    /// It need not be read while this macro is defined.
    pub guard: Option<Symbol>,
}

/// What `-E` must show besides tokens.
pub enum Event {
    Enter { position: u32, is_system: bool },
    Return { position: u32, is_system: bool },
    Pragma { position: u32, text: Vec<u8> },
}

pub struct Files<'a> {
    pub sources: &'a mut Sources,
    pub options: &'a COptions,
    pub(super) loader: &'a mut dyn Loader,
    /// A share in each text, which lexers can borrow while the sources grow.
    held: &'a boxcar::Vec<Source>,
    pub(super) current: OpenFile,
    pub(super) outer: Vec<(OpenFile, Lexer<'a>)>,
    /// The file that the current directive includes, and the position of that.
    pub(super) waiting: Option<(OpenFile, Source, u32)>,
    pub(super) conditions: Vec<Condition>,
    pub(super) folders: Vec<Folder>,
    pub(super) headers: Vec<Header>,
    /// Which header each path that has been tried is, if any.
    pub(super) tried: HashMap<PathBuf, Option<usize>>,
    /// Those that have `#pragma once`, by the last part of their names.
    pub(super) read_once: HashMap<OsString, Vec<Source>>,
    /// The empty sources that stand for the names in `#line`.
    named: HashMap<Vec<u8>, usize>,
    pub(super) pushed_macros: HashMap<Symbol, Vec<Option<Macro>>>,
    pub(super) pushed_packings: Vec<(Vec<u8>, u32)>,
    pub(super) pushed_visibilities: Vec<Option<bool>>,
    pub(super) counter: u32,
    pub(super) counter_name: Symbol,
    /// Whether each body's braces can be matched in its text, and its macros expanded in any order.
    pub(super) may_skip_bodies: bool,
    pub events: Vec<Event>,
}

impl<'a> Files<'a> {
    pub fn new(
        sources: &'a mut Sources,
        loader: &'a mut dyn Loader,
        options: &'a COptions,
        held: &'a boxcar::Vec<Source>,
    ) -> Self {
        Files {
            folders: search_path(options, loader.include_dirs()),
            sources,
            options,
            loader,
            held,
            current: OpenFile::default(),
            outer: Vec::new(),
            waiting: None,
            conditions: Vec::new(),
            headers: Vec::new(),
            tried: HashMap::default(),
            read_once: HashMap::default(),
            named: HashMap::default(),
            pushed_macros: HashMap::default(),
            pushed_packings: Vec::new(),
            pushed_visibilities: Vec::new(),
            counter: 0,
            counter_name: Symbol(NONE),
            may_skip_bodies: true,
            events: Vec::new(),
        }
    }

    pub(super) fn lexer_of(&self, index: usize) -> Lexer<'a> {
        let held: &'a boxcar::Vec<Source> = self.held;
        let text = held[held.push(self.sources.all()[index].clone())].text();
        Lexer::whole(File { text, base: self.sources.file(index).base })
    }

    /// Adds `source`, and gives its lexer. `outer` goes on when that has ended.
    pub(super) fn enter(
        &mut self,
        file: OpenFile,
        source: Source,
        included_at: Option<u32>,
        outer: Lexer<'a>,
    ) -> Lexer<'a> {
        let source = if self.options.is_strict { without_trigraphs(source) } else { source };
        let index = self.sources.add_from(Origin { role: file.role, included_at }, source);
        let file = OpenFile { index, outer_conditions: self.conditions.len(), ..file };
        self.outer.push((std::mem::replace(&mut self.current, file), outer));
        let lexer = self.lexer_of(index);
        self.log(Event::Enter { position: lexer.position(), is_system: file.role != Role::Own });
        lexer
    }

    pub(super) fn leave(&mut self) -> Option<Lexer<'a>> {
        let (outer, lexer) = self.outer.pop()?;
        let left = std::mem::replace(&mut self.current, outer);
        left.header.into_iter().for_each(|header| self.headers[header].guard = left.guard);
        Some(lexer)
    }

    pub(super) fn log(&mut self, event: Event) {
        self.events.extend(self.options.only_preprocesses.then_some(event));
    }

    /// The index of a source with this name.
    pub(super) fn file_named(&mut self, path: Vec<u8>) -> usize {
        *self.named.entry(path).or_insert_with_key(|path| {
            let origin = Origin { role: Role::Internal, included_at: None };
            self.sources.add_from(origin, Source::new(OsString::from_vec(path.clone()), ""))
        })
    }
}

pub(super) fn without_trigraphs(source: Source) -> Source {
    let (text, mut mended, mut done) = (source.text(), Vec::new(), 0);
    for at in memchr::memchr_iter(b'?', text) {
        if let [_, b'?', third, ..] = text[at..]
            && let Some(which) = b"=(/)'<!>-".iter().position(|&known| known == third)
        {
            mended.extend(text[done..at].iter().chain([&b"#[\\]^{|}~"[which]]));
            done = at + 3;
        }
    }
    if done == 0 { source } else { source.with_text([&mended, &text[done..]].concat()) }
}
