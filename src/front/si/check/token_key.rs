//! Looks a token up in a table of names.

use crate::front::name_table::{Key, NameTable};
use crate::front::si::syntax::Token;
use crate::support::source::File;

impl<'a> Key<'a> {
    #[inline(always)]
    pub fn at(file: File<'a>, token: Token) -> Self {
        Key::short_at(file, token).unwrap_or_else(|| Key::new(token.text(file)))
    }

    #[inline(always)]
    fn short_at(file: File<'a>, token: Token) -> Option<Self> {
        Key::short(file.text, (token.start - file.base) as usize, token.len as usize)
    }
}

impl<T> NameTable<T> {
    /// As `get`, with the code for long names kept out of the caller's loop.
    #[inline(always)]
    pub fn get_token(&self, file: File, token: Token) -> Option<&T> {
        match Key::short_at(file, token) {
            Some(key) => self.get(key),
            None => self.get_long(token.text(file)),
        }
    }
}
