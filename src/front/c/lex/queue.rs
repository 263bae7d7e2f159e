//! The tokens that are ready for the parser.

use super::lexer::Lexer;
use super::names::Names;
use super::token::{Kind, Token};

const EMPTY: Token = Token::new(Kind::EndOfQueue, 0, 0);

/// They end in an [`Kind::EndOfQueue`]. The slots after that are spare.
pub struct Queue {
    pub tokens: Vec<Token>,
    /// The index of the next. The one before it is the token that was given last.
    pub next: usize,
    end: usize,
}

impl Default for Queue {
    fn default() -> Self {
        Queue { tokens: vec![EMPTY], next: 0, end: 0 }
    }
}

impl Queue {
    #[inline]
    pub fn clear(&mut self) {
        (self.tokens[0], self.next, self.end) = (EMPTY, 0, 0);
    }

    /// Drops those that have not been given.
    pub fn cut_off(&mut self) {
        self.next = self.next.min(self.end);
        (self.tokens[self.next], self.end) = (EMPTY, self.next);
    }

    pub fn is_empty(&self) -> bool {
        self.next == self.end
    }

    #[inline]
    pub fn push(&mut self, token: Token) {
        (self.tokens[self.end], self.end) = (token, self.end + 1);
        match self.tokens.get_mut(self.end) {
            Some(slot) => *slot = EMPTY,
            None => self.tokens.push(EMPTY),
        }
    }

    /// Makes `tokens` the next ones.
    pub fn put_back(&mut self, tokens: impl DoubleEndedIterator<Item = Token>) {
        for token in tokens.rev() {
            if self.next == 0 {
                let gap = self.end + 1;
                self.tokens.truncate(gap);
                self.tokens.extend_from_within(..);
                (self.next, self.end) = (gap, self.end + gap);
            }
            self.next -= 1;
            self.tokens[self.next] = token;
        }
    }

    /// Appends what `lexer` can make in a batch, if the processor has the instructions for that.
    #[inline]
    pub fn add_batch(&mut self, lexer: &mut Lexer, names: &mut Names, stops_at_braces: bool) {
        #[cfg(target_arch = "x86_64")]
        if crate::front::window::is_available() {
            #[expect(unsafe_code, reason = "calling AVX2 code")]
            // SAFETY: the processor has all the features that it needs.
            unsafe {
                lexer.fill(names, self, stops_at_braces);
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(super) fn room<const N: usize>(&mut self) -> &mut [Token; N] {
        self.tokens.resize(self.tokens.len().max(self.end + N + 1), EMPTY);
        self.tokens[self.end..].first_chunk_mut().expect("it has been made")
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(super) fn add_from_room(&mut self, count: usize) {
        self.end += count;
        self.tokens[self.end] = EMPTY;
    }
}
