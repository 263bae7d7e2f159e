//! Takes one function from text to IR, a piece at a time.

use super::check::{Checker, Context, Outer, TopLevel};
use super::direct::{self, Rest};
use super::syntax::lexer::{Cut, LOOKAHEAD, MAX_TOKENS, Pieces};
use super::syntax::{Kind, Open, Parser, Token};
use crate::front::front_end::{Body, Invalid};
use crate::ir::{Builder, Function, Part};
use crate::support::source::{File, MAX_PROBLEMS, Problem, Span};
use crate::support::timing::Meter;

/// One thread's memory for Si. It is cleared, never freed.
#[derive(Default)]
pub struct Workspace {
    pub tokens: Vec<Token>,
    pub parser: Parser,
    pub checker: Checker,
    pub builder: Builder,
    /// The errors that are not the parser's.
    pub problems: Vec<Problem>,
    direct: direct::Stacks,
}

impl Workspace {
    pub fn lower(&mut self, body: &Body, top_level: &TopLevel, meter: &mut Meter) -> Result<&mut Function, Invalid> {
        let outer = Outer { module: body.module, sources: body.sources, top_level, earlier: None };
        self.begin(body, outer, Part::Whole);
        self.lower_text(body, outer, body.text, meter);
        if self.problem_count() == 0 { Ok(self.builder.finish()) } else { Err(self.take_problems()) }
    }

    /// Lowers the statements in `text`, and returns how many tokens they have, unless they have an error.
    pub fn lower_region(&mut self, body: &Body, outer: Outer, text: Span, meter: &mut Meter) -> Option<usize> {
        let is_first = text.start == body.text.start;
        self.begin(body, outer, if is_first { Part::First } else { Part::Later });
        self.parser.open.extend((!is_first).then_some(Open::Function));
        let token_count = self.lower_text(body, outer, text, meter);
        self.builder.end_region();
        if body.with_positions {
            self.builder.set_position(text.end() - 1);
        }
        let still_open: &[Open] = if text.end() == body.text.end() { &[] } else { &[Open::Function] };
        (self.take_problems().problems.is_empty() && self.parser.open == still_open).then_some(token_count)
    }

    #[inline]
    fn begin(&mut self, body: &Body, outer: Outer, part: Part) {
        self.builder.begin_function(body.module, body.id);
        if part != Part::Whole {
            self.builder.begin_region(part);
        }
        let file = body.sources.file_at(body.text.start);
        self.checker.begin_function(&mut Context::new(&mut self.builder, &mut self.problems, outer, file), body.id);
        self.parser.begin();
    }

    /// Returns the number of tokens.
    fn lower_text(&mut self, body: &Body, outer: Outer, text: Span, meter: &mut Meter) -> usize {
        let file = body.sources.file_at(text.start);
        let (mut pieces, mut token_count) = (Pieces::new(file, text, Cut::BetweenStatements), 0);
        while !pieces.is_finished() && !self.has_enough_problems() {
            self.lex_piece(&mut pieces, meter);
            token_count += self.tokens.len();
            if token_count > MAX_TOKENS {
                let name = body.module.functions[body.id].name.span();
                let message = format!("this function is too large: the limit is {MAX_TOKENS} tokens");
                self.problems.push(Problem::new(name, message).with_help("split it into several"));
                break;
            }
            self.lower_piece(body, outer, file, pieces.position() == body.text.end(), meter);
        }
        token_count
    }

    /// The direct path takes what it can, and the parser each statement between. Positions and errors need the parser.
    fn lower_piece(&mut self, body: &Body, outer: Outer, file: File, is_last: bool, meter: &mut Meter) {
        let Workspace { tokens, parser, checker, builder, problems, direct } = self;
        let size = |builder: &Builder| builder.function().insts.len();
        let may_be_direct = body.may_use_fast_path && !body.with_positions;
        let mut rest = Rest { token: parser.enter_body(tokens), is_begun: false };
        loop {
            let is_direct = may_be_direct && !parser.has_failed() && problems.is_empty();
            if is_direct {
                let (lap, first, before) = (meter.begin("parse-and-lower", || 0), rest.token, size(builder));
                let cx = Context::new(builder, problems, outer, file);
                rest = direct::lower(cx, checker, direct, tokens, first, &mut parser.open);
                meter.end(lap.with_items_in(|| rest.token - first), || size(builder) - before);
            }

            let (lap, first) = (meter.begin("parse", || 0), rest.token);
            let starts = first..if is_direct { first + 1 } else { usize::MAX };
            let end = parser.parse_statements(file, tokens, starts, is_last);
            meter.end(lap.with_items_in(|| end - first), || parser.nodes.len());

            let nodes = parser.nodes.get(usize::from(rest.is_begun)..).unwrap_or_default();
            let (lap, before) = (meter.begin("check-and-lower", || nodes.len()), size(builder));
            checker.statements(
                &mut Context { nodes, ..Context::new(builder, problems, outer, file) },
                body.with_positions,
            );
            meter.end(lap, || size(builder) - before);

            if tokens[end].kind == Kind::End || parser.has_failed() || parser.open.is_empty() {
                return;
            }
            rest = Rest { token: end, is_begun: false };
        }
    }

    /// Looks only for syntax errors in `body`.
    pub fn parse(&mut self, file: File, body: Span, meter: &mut Meter) {
        self.parser.begin();
        let mut pieces = Pieces::new(file, body, Cut::BetweenStatements);
        while !pieces.is_finished() && !self.has_enough_problems() {
            self.lex_piece(&mut pieces, meter);
            let lap = meter.begin("parse", || self.tokens.len() - LOOKAHEAD);
            self.parser.parse_body(file, &self.tokens, pieces.is_finished());
            meter.end(lap, || self.parser.nodes.len());
        }
    }

    fn lex_piece(&mut self, pieces: &mut Pieces, meter: &mut Meter) {
        let start = pieces.position();
        let lap = meter.begin("lex", || 0);
        pieces.lex_next(&mut self.tokens);
        meter.end(lap.with_items_in(|| (pieces.position() - start) as usize), || self.tokens.len() - LOOKAHEAD);
    }

    pub fn problem_count(&self) -> usize {
        self.parser.problems.len() + self.problems.len()
    }

    /// Whether more errors would not be shown.
    pub fn has_enough_problems(&self) -> bool {
        self.problem_count() > MAX_PROBLEMS
    }

    /// What has gone wrong since the last call, in no order.
    pub fn take_problems(&mut self) -> Invalid {
        let problems = self.parser.problems.drain(..).chain(self.problems.drain(..)).collect();
        Invalid { problems, hides_function: std::mem::take(&mut self.parser.hides_function), is_unsupported: false }
    }
}
