//! What the outline finds, and each thread's copy of it.

use std::ops::Range;

use super::first_value::FirstValue;
use super::lex::{Names, Token};
use super::preprocess::{Macros, Pragmas};
use super::scopes::Scopes;
use super::types::{Ty, Types, TypesMark};
use crate::options::COptions;
use crate::support::source::Span;

/// What names mean. A body adds to its thread's copy, and what it has added then goes again.
#[derive(Default)]
pub struct Tables {
    pub names: Names,
    pub macros: Macros,
    pub types: Types,
    pub scopes: Scopes,
    /// The bytes of string literals, and where each ends.
    pub strings: Strings,
}

#[derive(Default)]
pub struct Strings {
    pub bytes: Vec<u8>,
    ends: Vec<usize>,
}

/// How much the tables hold of the top level.
#[derive(Clone, Copy, Default)]
pub struct TopLevel {
    pub names: usize,
    pub types: TypesMark,
    pub declared: u32,
    pub entities: usize,
    strings: usize,
}

impl Strings {
    /// Makes a string of the bytes since the last, and returns its number.
    pub fn finish(&mut self) -> u32 {
        self.ends.push(self.bytes.len());
        self.ends.len() as u32 - 1
    }

    pub fn get(&self, number: u32) -> &[u8] {
        let start = number.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.bytes[start..self.ends[number as usize]]
    }

    /// Drops the bytes since the last.
    pub fn abandon(&mut self) {
        self.bytes.truncate(self.ends.last().copied().unwrap_or(0));
    }

    fn truncate(&mut self, count: usize) {
        self.ends.truncate(count);
        self.abandon();
    }
}

impl Tables {
    /// Names that bodies have added are kept for the next, up to this many.
    const MOST_SPARE_NAMES: usize = 1 << 14;

    pub fn reset(&mut self, options: &COptions) {
        self.names.reset(options);
        self.macros.clear();
        self.types.reset(&mut self.names);
        self.scopes.copy_from(&Scopes::default());
        self.strings.truncate(0);
    }

    pub fn copy_from(&mut self, other: &Tables) {
        self.names.copy_from(&other.names);
        self.macros.copy_from(&other.macros);
        self.types.copy_from(&other.types);
        self.scopes.copy_from(&other.scopes);
        self.strings.bytes.clone_from(&other.strings.bytes);
        self.strings.ends.clone_from(&other.strings.ends);
    }

    pub fn top_level(&self) -> TopLevel {
        let (declared, entities) = (self.scopes.declared.len() as u32, self.scopes.entities.len());
        TopLevel {
            names: self.names.len(),
            types: self.types.mark(),
            declared,
            entities,
            strings: self.strings.ends.len(),
        }
    }

    /// Forgets a body, whose scopes are closed.
    #[inline]
    pub fn return_to(&mut self, top_level: &TopLevel) {
        if self.names.len() > top_level.names + Tables::MOST_SPARE_NAMES {
            self.names.truncate(top_level.names);
        }
        self.types.truncate(top_level.types);
        self.scopes.declared.truncate(top_level.declared as usize);
        self.scopes.entities.truncate(top_level.entities);
        self.strings.truncate(top_level.strings);
    }
}

/// A function's body, and the state of the text before it.
#[derive(Clone)]
pub struct FunctionBody {
    pub entity: u32,
    pub name: Token,
    /// As the definition has it, with the names of its parameters.
    pub ty: Ty,
    /// If its tokens are stored, only the start is right, and the length is a guess.
    pub text: Span,
    /// How long it is for cutting it into regions. That is zero if its tokens are stored.
    pub marks: u32,
    /// A run of [`Definitions::tokens`], if it has been preprocessed.
    pub stored: Range<usize>,
    pub macro_count: u32,
    pub declared_count: u32,
    pub pragmas: Pragmas,
}

/// What the outline finds that no thread needs a copy of.
#[derive(Default)]
pub struct Definitions {
    pub bodies: Vec<FunctionBody>,
    pub tokens: Vec<Token>,
    pub values: Vec<FirstValue>,
}

impl Definitions {
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.tokens.clear();
        self.values.clear();
    }
}
