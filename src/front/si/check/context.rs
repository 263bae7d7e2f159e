//! What every part of the checker works with: the builder, the text, and the list of errors.

use super::earlier::Earlier;
use super::top_level::TopLevel;
use crate::front::si::syntax::Node;
use crate::ir::{Builder, Module, Shapes};
use crate::support::source::{File, MAX_PROBLEMS, Problem, Sources, Span, excerpt};

pub const CONSTANT_RULE: &str =
    "a constant expression is made of literals, scalar and struct constants, operators and `as`";

/// Everything outside a body that the body can refer to.
#[derive(Clone, Copy)]
pub struct Outer<'a> {
    pub module: &'a Module,
    pub sources: &'a Sources,
    pub top_level: &'a TopLevel,
    /// For a region.
    pub earlier: Option<Earlier<'a>>,
}

/// A function that takes `at: u32` is given the index in `nodes` of the node that it lowers.
pub struct Context<'a> {
    pub builder: &'a mut Builder,
    pub problems: &'a mut Vec<Problem>,
    pub outer: Outer<'a>,
    pub file: File<'a>,
    pub nodes: &'a [Node],
    /// Whether a constant expression is being lowered.
    pub in_constant: bool,
}

impl<'a> Context<'a> {
    /// A context with no nodes.
    #[inline]
    pub fn new(builder: &'a mut Builder, problems: &'a mut Vec<Problem>, outer: Outer<'a>, file: File<'a>) -> Self {
        Context { builder, problems, outer, file, nodes: &[], in_constant: false }
    }

    #[inline(always)]
    pub fn shapes(&self) -> &'a Shapes {
        &self.outer.module.shapes
    }

    pub fn span(&self, at: u32) -> Span {
        self.nodes[at as usize].token().span(self.file)
    }

    /// The text of the node `at`, for a message.
    pub fn text(&self, at: u32) -> String {
        excerpt(self.file.slice(self.span(at)))
    }

    /// Reports an error at the node `at`.
    #[cold]
    pub fn error(&mut self, at: u32, message: impl Into<String>) {
        self.report(Problem::new(self.span(at), message));
    }

    #[cold]
    pub fn error_with_help(&mut self, at: u32, message: impl Into<String>, help: Option<impl Into<String>>) {
        self.report(Problem { help: help.map(Into::into), ..Problem::new(self.span(at), message) });
    }

    /// Keeps one error for each place: `x += 1` looks `x` up twice.
    #[cold]
    pub fn report(&mut self, problem: Problem) {
        if !self.has_enough_problems() && !self.problems.iter().any(|earlier| earlier.span == problem.span) {
            self.problems.push(problem);
        }
    }

    /// Whether more errors would not be shown, so that looking for a suggestion is wasted.
    #[inline]
    pub fn has_enough_problems(&self) -> bool {
        self.problems.len() > MAX_PROBLEMS
    }

    /// Reports `what`, and says so, if it stands in a constant expression.
    #[inline]
    pub fn refuses_in_constant(&mut self, at: u32, what: &str) -> bool {
        if self.in_constant {
            self.error_with_help(at, format!("{what} is not allowed in a constant expression"), Some(CONSTANT_RULE));
        }
        self.in_constant
    }
}
