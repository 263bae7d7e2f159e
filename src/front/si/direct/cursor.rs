//! The direct path's place in the tokens, and what is open there.

use super::term::Term;
use crate::front::si::check::{Callee, Operand, Outer};
use crate::front::si::syntax::{Binding, Kind, Token};
use crate::ir::Value;
use crate::support::source::File;

/// The most operators and brackets that may be open at once.
pub const DEEPEST: usize = 32;

/// An operator and its left operand, or an open bracket.
#[derive(Clone, Copy)]
pub struct Waiting {
    /// For a `[`, the address and the type of the elements, or nothing if they are no scalars.
    pub left: Term,
    pub token: u32,
    pub kind: Kind,
    pub binding: Binding,
}

pub struct Stacks {
    /// The first is `Outermost`.
    pub(super) waiting: [Waiting; DEEPEST],
    /// The open calls, each with where its part of `arguments` begins.
    pub(super) calls: Vec<(Callee, usize)>,
    pub(super) arguments: Vec<Value>,
    /// For each open `[` of scalars, the length of its array or slice.
    pub(super) lengths: Vec<Value>,
    /// For each other, the array or slice.
    pub(super) wholes: Vec<Operand>,
}

impl Default for Stacks {
    fn default() -> Stacks {
        let outermost = Waiting { left: Term::NOTHING, token: 0, kind: Kind::End, binding: Binding::Outermost };
        let (calls, arguments, lengths, wholes) = Default::default();
        Stacks { waiting: [outermost; DEEPEST], calls, arguments, lengths, wholes }
    }
}

impl Stacks {
    pub(super) fn clear(&mut self) {
        self.calls.clear();
        self.arguments.clear();
        self.lengths.clear();
        self.wholes.clear();
    }
}

pub struct Cursor<'a> {
    pub file: File<'a>,
    pub outer: Outer<'a>,
    pub tokens: &'a [Token],
    pub at: usize,
    pub stacks: &'a mut Stacks,
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn peek(&self) -> Token {
        self.tokens[self.at]
    }

    #[inline(always)]
    pub fn previous(&self) -> Token {
        self.tokens[self.at - 1]
    }

    #[inline(always)]
    pub fn take(&mut self) -> Token {
        self.at += 1;
        self.previous()
    }

    #[inline(always)]
    pub fn expect(&mut self, kind: Kind) -> Option<Token> {
        Some(self.take()).filter(|token| token.kind == kind)
    }
}

/// What the tokens so far have led to.
pub enum Step {
    Operand(Term),
    /// An operand must follow.
    Wait(Term, Binding),
}
