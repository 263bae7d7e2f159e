//! The names of functions, globals, parameters and variables.

use crate::support::source::{Sources, Span};

/// UTF-8 with no control characters, borrowed from the sources. Only one from C's `asm` may have spaces or quotes. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Name(Span);

impl Name {
    pub const fn borrowed(span: Span) -> Name {
        Name(span)
    }

    /// Where an error about its owner points.
    pub const fn span(self) -> Span {
        self.0
    }

    #[inline]
    pub fn bytes(self, sources: &Sources) -> &[u8] {
        sources.slice(self.0)
    }

    pub fn text(self, sources: &Sources) -> &str {
        str::from_utf8(self.bytes(sources)).unwrap_or_default()
    }
}
