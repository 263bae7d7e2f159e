//! Takes one function from text to IR, a piece at a time.

use super::lowering::{Lowering, State};
use super::top_level::Program;
use crate::front::si::direct::{Rest, Stack};
use crate::front::si::syntax::lexer::{self, Cut, LOOKAHEAD, MAX_TOKENS, Pieces};
use crate::front::si::syntax::outline::Outline;
use crate::front::si::syntax::{Kind, Parser, Token};
use crate::ir::{Function, FunctionId};
use crate::support::source::{File, MAX_PROBLEMS, Problem, Span};
use crate::support::timing::Meter;

/// One thread's front end. Its memory is cleared, never freed.
#[derive(Default)]
pub struct Checker {
    pub(super) tokens: Vec<Token>,
    pub(super) parser: Parser,
    pub(super) state: State,
    stack: Stack,
}

/// The syntax errors in the outline and the bodies of `file`, in order.
pub fn syntax_problems(file: File) -> Vec<Problem> {
    let (mut outline, mut checker) = (Outline::default(), Checker::default());
    outline.add(file);
    for function in outline.functions.iter().filter(|function| function.body.len > 0) {
        checker.parse(file, function.body, &mut Meter::default());
    }
    outline.problems.extend(checker.take_problems());
    outline.problems.sort_by_key(|problem| problem.span.start);
    outline.problems
}

impl Checker {
    /// Checks and lowers the function `id`, whose text is `body`. With `positions`, instructions remember their place.
    /// `None` means that there are problems to take.
    pub fn lower(
        &mut self,
        program: Program,
        id: FunctionId,
        body: Span,
        positions: bool,
        meter: &mut Meter,
    ) -> Option<&mut Function> {
        let (file, declaration) = (program.sources.file_at(body.start), &program.module.functions[id]);
        self.state.begin(declaration.name.span());
        self.state.builder.expect_text(body.len);
        self.state.builder.function.result = declaration.result;
        Lowering { state: &mut self.state, program, file, nodes: &[] }.parameters(id);

        self.parser.begin();
        let (mut pieces, mut token_count) = (Pieces::new(file, body, Cut::BetweenStatements), 0);
        while !pieces.is_finished() && self.problem_count() <= MAX_PROBLEMS {
            self.lex_piece(&mut pieces, meter);
            token_count += self.tokens.len();
            if token_count > MAX_TOKENS {
                let message = format!("this function is too large: the limit is {MAX_TOKENS} tokens");
                self.state
                    .problems
                    .push(Problem::new(declaration.name.span(), message).with_help("split it into several"));
                break;
            }
            self.lower_piece(program, file, pieces.is_finished(), positions, meter);
        }
        (self.problem_count() == 0).then_some(&mut self.state.builder.function)
    }

    /// The direct path takes what it can, and the parser each statement between. Positions and errors need the parser.
    fn lower_piece(&mut self, program: Program, file: File, is_last: bool, positions: bool, meter: &mut Meter) {
        let Checker { tokens, parser, state, stack } = self;
        let mut rest = Rest { token: parser.enter_body(tokens), is_begun: false };
        loop {
            let is_direct = !positions && !parser.has_failed() && state.problems.is_empty();
            if is_direct {
                let (lap, first, before) = (meter.begin("parse-and-lower", || 0), rest.token, state.inst_count());
                rest = Lowering { state, program, file, nodes: &[] }.direct(tokens, first, &mut parser.open, stack);
                meter.end(lap.with_items_in(|| rest.token - first), || state.inst_count() - before);
            }

            let (lap, first) = (meter.begin("parse", || 0), rest.token);
            let end =
                parser.parse_statements(file, tokens, first..if is_direct { first + 1 } else { usize::MAX }, is_last);
            meter.end(lap.with_items_in(|| end - first), || parser.nodes.len());

            let nodes = parser.nodes.get(usize::from(rest.is_begun)..).unwrap_or_default();
            let (lap, before) = (meter.begin("check-and-lower", || nodes.len()), state.inst_count());
            Lowering { state, program, file, nodes }.run(positions);
            meter.end(lap, || state.inst_count() - before);
            if tokens[end].kind == Kind::End || parser.has_failed() || parser.open.is_empty() {
                return;
            }
            rest = Rest { token: end, is_begun: false };
        }
    }

    pub fn has_at_most(&mut self, file: File, body: Span, tokens: usize) -> bool {
        lexer::has_at_most(file, body, tokens, &mut self.tokens)
    }

    /// Looks only for syntax errors in `body`.
    pub fn parse(&mut self, file: File, body: Span, meter: &mut Meter) {
        self.parser.begin();
        let mut pieces = Pieces::new(file, body, Cut::BetweenStatements);
        while !pieces.is_finished() && self.problem_count() <= MAX_PROBLEMS {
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

    pub(super) fn problem_count(&self) -> usize {
        self.parser.problems.len() + self.state.problems.len()
    }

    /// Whether a syntax error waits to be taken.
    pub fn has_syntax_errors(&self) -> bool {
        !self.parser.problems.is_empty()
    }

    /// Whether a body has held a `fn` since the last call, which means that the outline missed a function.
    pub fn take_found_function(&mut self) -> bool {
        std::mem::take(&mut self.parser.found_function)
    }

    /// Forgets every problem that is not a syntax error.
    pub fn keep_only_syntax_errors(&mut self) {
        self.state.problems.clear();
    }

    /// The problems since the last call, in no order.
    pub fn take_problems(&mut self) -> impl Iterator<Item = Problem> {
        self.parser.problems.drain(..).chain(self.state.problems.drain(..))
    }
}
