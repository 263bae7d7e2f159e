//! Every word that has been met, and what it means now. One look-up serves the lexer, the preprocessor and the parser.

use smallvec::SmallVec;

use super::token::{KEYWORDS, Kind};
use crate::front::name_table::{Key, NameTable};
use crate::options::COptions;

/// In place of an index.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

#[derive(Clone, Copy)]
pub struct Meaning {
    pub kind: Kind,
    /// Whether its macro's replacement is being read.
    pub is_expanding: bool,
    /// Its newest entry among the macros.
    pub definition: u32,
    /// Its innermost declaration.
    pub declaration: u32,
}

impl Meaning {
    /// Whether it is no keyword, and has never been a macro.
    pub fn is_plain(&self) -> bool {
        self.kind == Kind::Name && self.definition == NONE
    }
}

#[derive(Default)]
pub struct Names {
    table: NameTable<Meaning>,
    texts: Vec<u8>,
    /// Where each symbol's text ends.
    ends: Vec<u32>,
}

impl Names {
    /// Leaves only the keywords.
    pub fn reset(&mut self, options: &COptions) {
        self.truncate(0);
        let is_c89 = options.standard == Some(1989);
        let is_reserved = |word| match word {
            "asm" | "typeof" => !options.is_strict,
            "inline" => !(options.is_strict && is_c89),
            "restrict" => !is_c89,
            _ => true,
        };
        for &(word, kind) in KEYWORDS.iter().filter(|(word, _)| is_reserved(word)) {
            let symbol = self.intern(word.as_bytes());
            self[symbol].kind = kind;
        }
    }

    pub fn copy_from(&mut self, other: &Names) {
        self.table.copy_from(&other.table);
        self.texts.clone_from(&other.texts);
        self.ends.clone_from(&other.ends);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Forgets all but the first `len` symbols.
    pub fn truncate(&mut self, len: usize) {
        self.table.truncate(len);
        self.ends.truncate(len);
        self.texts.truncate(self.ends.last().map_or(0, |&end| end as usize));
    }

    pub fn find(&self, text: &[u8]) -> Option<Symbol> {
        self.find_key(Key::new(text))
    }

    #[inline(always)]
    pub fn find_key(&self, key: Key) -> Option<Symbol> {
        self.table.find(key).map(|(index, _)| Symbol(index as u32))
    }

    #[inline]
    pub fn key(&self, symbol: Symbol) -> Key<'_> {
        self.table.key(symbol.0 as usize)
    }

    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        self.intern_key(Key::new(text), text).0
    }

    /// The word whose `key` is [short](Key::short).
    pub fn intern_short(&mut self, key: Key) -> Symbol {
        self.intern_key(key, &key.short_text().collect::<SmallVec<[u8; 16]>>()).0
    }

    /// `key` is that of `text`.
    #[inline(always)]
    pub fn intern_key(&mut self, key: Key, text: &[u8]) -> (Symbol, Meaning) {
        match self.table.find(key) {
            Some((index, &meaning)) => (Symbol(index as u32), meaning),
            None => self.add(key, text),
        }
    }

    #[inline(never)]
    fn add(&mut self, key: Key, text: &[u8]) -> (Symbol, Meaning) {
        let meaning = Meaning { kind: Kind::Name, is_expanding: false, definition: NONE, declaration: NONE };
        self.table.push(key, meaning);
        self.texts.extend_from_slice(text);
        self.ends.push(self.texts.len() as u32);
        (Symbol(self.ends.len() as u32 - 1), meaning)
    }

    #[inline]
    pub fn text(&self, Symbol(index): Symbol) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.texts[start as usize..self.ends[index as usize] as usize]
    }
}

impl std::ops::Index<Symbol> for Names {
    type Output = Meaning;

    #[inline(always)]
    fn index(&self, symbol: Symbol) -> &Meaning {
        self.table.value(symbol.0 as usize)
    }
}

impl std::ops::IndexMut<Symbol> for Names {
    #[inline(always)]
    fn index_mut(&mut self, symbol: Symbol) -> &mut Meaning {
        self.table.value_mut(symbol.0 as usize)
    }
}
