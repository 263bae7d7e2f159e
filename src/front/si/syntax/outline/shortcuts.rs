//! Divides the outline of a large file among threads.
//!
//! Only a scan from the start can tell whether a part of the file begins in a body, or in a comment. So each thread
//! guesses, and makes a *shortcut* across its part. One reader then goes through the file, and takes a shortcut only if
//! it arrives exactly at its start. A wrong guess thus costs time, and never changes the outline.

use memchr::{memchr, memmem};

use super::Outline;
use super::reader::Reader;
use crate::front::si::syntax::{lexer, scalar};
use crate::support::crew::Crew;
use crate::support::source::{File, Span};

const BRACES: [u8; 2] = *b"{}";

/// A part is taken to lie in one body if no function begins in this share of it.
const SEARCHED_SHARE: usize = 8;

/// A shortcut through a body stops this far from the end of its part, where a token may be cut short.
const MARGIN_BYTES: u32 = 128;

struct Shortcut {
    text: Span,
    contents: Contents,
}

enum Contents {
    /// Whole declarations, with no error.
    Declarations(Outline),
    /// Some of a body, with this many unmatched `}`, and after them this many unmatched `{`.
    Braces { closed: u32, opened: u32 },
}

/// Those that lie ahead of the reader, the nearest last.
#[derive(Default)]
pub struct Shortcuts(Vec<Shortcut>);

impl Shortcuts {
    pub fn find(file: File, part_bytes: u32, crew: &mut Crew) -> Shortcuts {
        let count = file.text.len() / part_bytes as usize;
        let mut found: Vec<Option<Shortcut>> = (0..count).map(|_| None).collect();
        let bound = |part: usize| (part as u64 * file.text.len() as u64 / count as u64) as usize;
        // A file this large keeps every thread busy later.
        crew.helpers.expect(crew.threads);
        crew.run("outline", found.iter_mut().enumerate(), |(part, shortcut)| {
            let (start, end) = (bound(part), bound(part + 1));
            *shortcut = across(File { text: &file.text[start..end], base: file.base + start as u32 });
        });
        Shortcuts(found.into_iter().flatten().rev().collect())
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The declarations that begin at `position`, if they have been read, and where they end.
    #[inline]
    pub fn declarations_at(&mut self, position: u32) -> Option<(u32, Outline)> {
        self.forget_before(position);
        match self.0.pop_if(|shortcut| shortcut.text.start == position)? {
            Shortcut { text, contents: Contents::Declarations(outline) } => Some((text.end(), outline)),
            _ => None,
        }
    }

    /// The position after the brace that closes the one at `start`, if any does.
    pub fn skip_body(&mut self, file: File, start: u32) -> Option<u32> {
        let (mut position, mut depth) = (start + 1, 1);
        loop {
            self.forget_before(position);
            let limit = self.0.last().map_or(file.end(), |shortcut| shortcut.text.start);
            (position, depth) = lexer::skip_towards(file, position, limit, BRACES, depth);
            if depth == 0 || position == file.end() {
                return (depth == 0).then_some(position);
            }
            if let Some(Shortcut { text, contents: Contents::Braces { closed, opened } }) = self.0.pop()
                && position == text.start
                && closed < depth
            {
                (position, depth) = (text.end(), depth - closed + opened);
            }
        }
    }

    #[inline]
    fn forget_before(&mut self, position: u32) {
        while self.0.pop_if(|shortcut| shortcut.text.start < position).is_some() {}
    }
}

fn across(part: File) -> Option<Shortcut> {
    let searched = &part.text[..part.text.len() / SEARCHED_SHARE];
    // A line is less likely to begin in a comment or a string than the part is.
    let line = memchr(b'\n', searched).or_else(|| memchr(b';', searched)).map_or(0, |end| end + 1);
    let begins_word = |&at: &usize| at == line || matches!(searched[at - 1], b' ' | b'\t' | b'\n' | b'}');
    match memmem::find_iter(&searched[line..], b"fn ").map(|at| line + at).find(begins_word) {
        Some(function) => over_declarations(part, part.base + function as u32),
        None => through_body(part, scalar::next(part, part.base + line as u32).0.start),
    }
}

fn over_declarations(part: File, function: u32) -> Option<Shortcut> {
    let mut outline = Outline::default();
    let text = Reader::new(&mut outline, part, function, Shortcuts::default()).read_from_guess()?;
    Some(Shortcut { text, contents: Contents::Declarations(outline) })
}

fn through_body(part: File, start: u32) -> Option<Shortcut> {
    let (limit, mut position, mut closed) = (part.end().saturating_sub(MARGIN_BYTES), start, 0);
    loop {
        let depth;
        (position, depth) = lexer::skip_towards(part, position, limit, BRACES, 1);
        if depth > 0 {
            let contents = Contents::Braces { closed, opened: depth - 1 };
            return (position < part.end()).then(|| Shortcut { text: Span::new(start, position), contents });
        }
        closed += 1;
    }
}
