//! The parser's state, and its cursor over one piece of tokens.

use std::ops::Range;

use super::errors;
use super::lexer::MAX_TOKENS;
use super::precedence::Binding;
use super::token::{Kind, Token};
use super::tree::{Node, Role};
use crate::support::source::{File, Problem};

/// Parses a body piece by piece, with explicit stacks, so that depth costs no recursion.
#[derive(Default)]
pub struct Parser {
    /// The nodes of the last piece, up to its body's first syntax error.
    pub nodes: Vec<Node>,
    /// Syntax errors, until the caller drains them.
    pub problems: Vec<Problem>,
    /// Whether a body held a `fn`, so that the outline took two functions for one.
    pub hides_function: bool,
    /// The operator stack.
    pub(super) waiting: Vec<Waiting>,
    /// Where a bracket was last found in it.
    pub(super) known_bracket: usize,
    /// The braces that are open, innermost last.
    pub open: Vec<Open>,
    /// Where the current body's last syntax error is.
    pub(super) last_error: Option<u32>,
}

/// What an open brace belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Open {
    Function,
    Block,
    Then,
    Else,
    Loop,
    /// Between the cases of a switch.
    Switch,
    /// After its `else`.
    FinishedSwitch,
    Case,
    /// A statement with a syntax error.
    Unknown,
}

/// An operator or a bracket that is open, and the node that it will become.
#[derive(Clone, Copy)]
pub(super) struct Waiting {
    /// The index of its token, or for a struct literal of its first node.
    token: u32,
    pub role: Role,
    pub binding: Binding,
}

impl Waiting {
    #[inline(always)]
    pub fn at(token: usize, role: Role, binding: Binding) -> Waiting {
        Waiting { token: token as u32, role, binding }
    }

    pub fn place(self) -> usize {
        self.token as usize
    }

    #[inline(always)]
    pub fn node(self, tokens: &[Token]) -> Node {
        Node::new(self.role, tokens[self.token as usize])
    }
}

/// A syntax error, already recorded.
pub(super) struct Reported;

pub(super) type Parsed<T = ()> = Result<T, Reported>;

/// The parser at the token `tokens[at]`. The files beside this one hold the grammar.
pub(super) struct Cursor<'a> {
    pub parser: &'a mut Parser,
    pub file: File<'a>,
    pub tokens: &'a [Token],
    pub at: usize,
    /// Whether this is the value of a `case`, which a `{` ends.
    pub is_in_case: bool,
}

impl Parser {
    /// Prepares for a new body, table or constant.
    pub fn begin(&mut self) {
        self.open.clear();
        self.last_error = None;
    }

    /// Whether there has been a syntax error since [`Parser::begin`].
    pub fn has_failed(&self) -> bool {
        self.last_error.is_some()
    }

    /// Parses the next piece of a body. The first piece opens with the body's `{`.
    pub fn parse_body(&mut self, file: File, tokens: &[Token], is_last: bool) {
        let at = self.enter_body(tokens);
        self.parse_statements(file, tokens, at..tokens.len(), is_last);
    }

    /// Takes the body's `{` if this is the first piece, and returns the index of the next token.
    #[inline]
    pub fn enter_body(&mut self, tokens: &[Token]) -> usize {
        if self.open.is_empty() && tokens[0].kind == Kind::LeftBrace {
            self.open.push(Open::Function);
            return 1;
        }
        0
    }

    /// Parses the statements that begin in `starts`, and returns the index of the token after them. If there is a
    /// syntax error, it takes the rest of the piece.
    pub fn parse_statements(&mut self, file: File, tokens: &[Token], starts: Range<usize>, is_last: bool) -> usize {
        self.nodes.clear();
        let mut cursor = Cursor { parser: self, file, tokens, at: starts.start, is_in_case: false };
        cursor.statements(starts.end, is_last);
        cursor.at
    }

    /// Parses the constant expression or list at `tokens[at]`, which one of `closers` must follow, and returns the index of
    /// that token. `wanted` names them for the error.
    pub fn parse_constant(
        &mut self,
        file: File,
        tokens: &[Token],
        at: usize,
        closers: &[Kind],
        wanted: &str,
    ) -> Option<usize> {
        self.nodes.clear();
        let mut cursor = Cursor { parser: self, file, tokens, at, is_in_case: false };
        if tokens.len() > MAX_TOKENS {
            let span = tokens[at].span(file);
            cursor.report(span.start, || {
                Problem::new(span, format!("this is too large: the limit is {MAX_TOKENS} tokens"))
            });
            return None;
        }
        cursor.initialiser().ok()?;
        if !closers.contains(&cursor.peek().kind) {
            cursor.fail::<()>(wanted).ok()?;
        }
        Some(cursor.at)
    }

    /// Parses a type whose brackets the outline has matched, and says whether it could.
    pub fn parse_type(&mut self, file: File, tokens: &[Token]) -> bool {
        self.nodes.clear();
        Cursor { parser: self, file, tokens, at: 0, is_in_case: false }.written_type(Role::Constant).is_ok()
    }
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn peek(&self) -> Token {
        self.tokens[self.at]
    }

    #[inline(always)]
    pub fn kind_ahead(&self, distance: usize) -> Kind {
        self.tokens[self.at + distance].kind
    }

    #[inline(always)]
    pub fn take(&mut self) -> Token {
        self.at += 1;
        self.tokens[self.at - 1]
    }

    #[inline(always)]
    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek().kind == kind;
        // Not `+= usize::from(found)`: optimising, rustc 1.95 drops the comparison when the caller branches on it.
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, kind: Kind, wanted: &str) -> Parsed<Token> {
        if self.peek().kind == kind { Ok(self.take()) } else { self.fail(wanted) }
    }

    #[inline(always)]
    pub fn type_name(&mut self) -> Parsed<Token> {
        if self.peek().kind.is_type_name() { Ok(self.take()) } else { self.fail("a type") }
    }

    #[inline(always)]
    pub fn add(&mut self, role: Role, token: Token) {
        self.parser.nodes.push(Node::new(role, token));
    }

    /// Reports that the next token is not the `wanted` one.
    #[inline(always)]
    pub fn fail<T>(&mut self, wanted: &str) -> Parsed<T> {
        self.report_expected(wanted, None);
        Err(Reported)
    }

    #[cold]
    pub fn report_expected(&mut self, wanted: &str, help: Option<&str>) {
        let (file, found) = (self.file, self.peek());
        let previous_end = self.at.checked_sub(1).map_or(found.start, |at| self.tokens[at].span(file).end());
        self.report(found.start, || {
            let problem = errors::expected(file, wanted, found, previous_end);
            Problem { help: problem.help.or(help.map(str::to_owned)), ..problem }
        });
    }

    /// Records an error, unless the one before is on the same line and so is its likely cause.
    #[cold]
    pub fn report(&mut self, position: u32, problem: impl FnOnce() -> Problem) {
        let previous = self.parser.last_error.replace(position);
        let is_first_on_line = previous.is_none_or(|previous| {
            self.file.from(previous).iter().take(position.saturating_sub(previous) as usize).any(|&byte| byte == b'\n')
        });
        if is_first_on_line {
            self.parser.problems.push(problem());
        }
    }
}
