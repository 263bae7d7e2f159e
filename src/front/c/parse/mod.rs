//! Takes tokens to IR in one walk: it parses, checks types and lowers as it goes, and makes no tree.
//!
//! Expressions, statements, declarators and initialisers each keep a stack, and so nest to any depth. Only where one of
//! them holds another kind, as a cast holds a type, does the parser recurse, and that has a [limit](DEEPEST).

mod arithmetic;
mod assembly;
mod assignment;
mod attributes;
mod bit_fields;
mod builtin_numbers;
mod builtins;
mod call;
mod conversion;
mod dead;
mod declarator;
mod entity;
mod expression;
mod function;
mod initialiser;
mod jumps;
mod lane;
mod lessons;
mod library;
mod local;
mod logic;
mod lookup;
mod loops;
mod memory;
mod operand;
mod parameters;
mod primary;
mod region;
mod specifiers;
mod stack;
mod statement;
mod storing;
mod survey;
mod switch;
mod tags;
mod top_level;
mod unary;
mod variadic;

use rustc_hash::FxHashMap;

pub use self::function::Job;
pub use self::region::Earlier;
pub use self::survey::Survey;

use self::dead::Dead;
use self::declarator::{Derivation, Prefix};
use self::expression::Pending;
use self::function::FunctionState;
use self::initialiser::Level;
use self::jumps::Labels;
use self::lane::Lane;
use self::lessons::Lessons;
use self::operand::Operand;
use self::statement::Open;
use self::switch::{CaseLabel, Switch};
use super::first_value::{FirstValue, Static};
use super::late::Late;
use super::lex::{Kind, Queue, Spot, Symbol, Token};
use super::preprocess::{self, Host, Preprocessor};
use super::scopes::{Refusal, Scopes};
use super::tables::{Definitions, Strings, Tables};
use super::types::{Field, Parameter, Ty, Types};
use crate::ir::{BlockId, Builder, Module, Name, Outcomes, Type, VariableId};
use crate::options::COptions;
use crate::support::source::{Note, Problem, excerpt};

/// How deeply the kinds of construct may hold each other. C asks for 63.
const DEEPEST: u32 = 128;

/// An error has been reported.
pub struct Stop;

pub type Parsed<T = ()> = Result<T, Stop>;

/// One thread's memory for parsing. It is cleared, never freed.
#[derive(Default)]
pub struct Scratch {
    preprocessor: (preprocess::Scratch, Queue),
    pub builder: Builder,
    stacks: Stacks,
}

#[derive(Default)]
struct Stacks {
    pending: Vec<Pending>,
    lane: Lane,
    arguments: Vec<Operand>,
    /// Where each starts. It may have more.
    argument_spots: Vec<Spot>,
    /// Where each stretch of code begins that will be taken back.
    dead: Vec<Dead>,
    prefixes: Vec<Prefix>,
    derivations: Vec<Derivation>,
    parameters: Vec<Parameter>,
    fields: Vec<Field>,
    levels: Vec<Level>,
    open: Vec<Open>,
    /// Where `break` and `continue` go in each statement around, once either has been met.
    breaks: Vec<Option<BlockId>>,
    continues: Vec<Option<BlockId>>,
    switches: Vec<Switch>,
    cases: Vec<CaseLabel>,
    /// The tokens of the last clause of each `for` around, which is read after the body.
    steps: Vec<Token>,
    labels: Labels,
    lessons: Lessons,
    /// The name and the type of each variable that a lesson hoists, in order.
    hoisted: Vec<(Name, Type)>,
    /// How many statics each position has declared.
    statics: FxHashMap<u32, u32>,
    /// The declarations that are bound in no scope.
    unscoped: Vec<u32>,
    /// Each array of a run-time length that may be in scope: its declaration, and the variable with its address.
    grown: Vec<(u32, VariableId)>,
    /// The newest static that has no name, and its value, which an initialiser may copy.
    literal: Option<(Static, FirstValue)>,
    /// The entity that each name which has been declared `extern` stands for.
    linked: FxHashMap<Symbol, u32>,
}

impl Scratch {
    pub fn forget_lessons(&mut self) {
        self.stacks.lessons.clear();
    }
}

impl Stacks {
    fn clear_for_statement(&mut self) {
        self.pending.clear();
        self.arguments.clear();
        self.prefixes.clear();
        self.derivations.clear();
        self.parameters.clear();
        self.fields.clear();
        self.levels.clear();
    }

    fn begin_function(&mut self) {
        self.clear_for_statement();
        self.dead.clear();
        self.open.clear();
        self.breaks.clear();
        self.continues.clear();
        self.switches.clear();
        self.cases.clear();
        self.steps.clear();
        self.labels.clear();
        self.statics.clear();
        self.unscoped.clear();
        self.grown.clear();
        self.linked.clear();
        self.literal = None;
    }
}

/// What is being parsed.
pub enum Context<'a> {
    TopLevel(&'a mut Definitions),
    Body(&'a Late),
}

pub struct Parser<'a> {
    /// The next token.
    token: Token,
    pub pp: Preprocessor<'a>,
    types: &'a mut Types,
    scopes: &'a mut Scopes,
    strings: &'a mut Strings,
    builder: &'a mut Builder,
    stacks: &'a mut Stacks,
    /// At the top level, an empty one.
    module: &'a Module,
    options: &'a COptions,
    context: Context<'a>,
    function: FunctionState<'a>,
    /// Those of the operand that is [`Form::Jumps`](operand::Form::Jumps).
    outcomes: Option<Outcomes>,
    /// The first use of a feature that sic lacks, in code that may run.
    refusal: Option<Refusal>,
    /// Of the operator that is being applied, for a refusal.
    spot: Spot,
    depth: u32,
    /// The type and the alignment of the object or the member that was named last, for `_Alignof`.
    last_object: Option<(Ty, u32)>,
    /// That of the statement expression which is ending.
    last_value: Operand,
    /// Whether the first value of a static is being read.
    is_in_static: bool,
    /// Those of initialisers and types, which recovery from an error must pass.
    open_braces: u32,
}

impl<'a> Parser<'a> {
    pub fn new(
        tables: &'a mut Tables,
        scratch: &'a mut Scratch,
        (host, context): (Host<'a>, Context<'a>),
        module: &'a Module,
        options: &'a COptions,
    ) -> Self {
        let Tables { names, macros, types, scopes, strings } = tables;
        Parser {
            token: Token::new(Kind::End, 0, 0),
            pp: Preprocessor::new(names, macros, &mut scratch.preprocessor, host),
            types,
            scopes,
            strings,
            builder: &mut scratch.builder,
            stacks: &mut scratch.stacks,
            module,
            options,
            context,
            function: FunctionState::default(),
            outcomes: None,
            refusal: None,
            spot: Spot::default(),
            depth: 0,
            last_object: None,
            last_value: Operand::VOID,
            is_in_static: false,
            open_braces: 0,
        }
    }

    #[inline(always)]
    fn step(&mut self) {
        let next = self.pp.queue.next;
        self.pp.queue.next += 1;
        self.token = self.pp.queue.tokens[next];
        if self.pp.queue.tokens[next].kind == Kind::EndOfQueue {
            self.refill();
        }
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self) {
        self.token = self.pp.refill();
    }

    /// The kind of the token after the next, which may be the end of the queue.
    #[inline(always)]
    fn peek(&self) -> Kind {
        self.pp.queue.tokens[self.pp.queue.next].kind
    }

    /// Moves past the next token, and returns it.
    #[inline(always)]
    fn advance(&mut self) -> Token {
        let token = self.token;
        self.step();
        token
    }

    #[inline(always)]
    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    #[inline(always)]
    fn eat(&mut self, kind: Kind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.step();
        }
        is_there
    }

    #[inline(always)]
    fn expect(&mut self, kind: Kind) -> Parsed {
        if self.eat(kind) { Ok(()) } else { Err(self.lacks(kind)) }
    }

    #[cold]
    fn lacks(&mut self, kind: Kind) -> Stop {
        self.unexpected(&format!("`{}`", kind.spelling()))
    }

    fn expect_name(&mut self) -> Parsed<Token> {
        if self.at(Kind::Name) { Ok(self.advance()) } else { Err(self.unexpected("a name")) }
    }

    /// Makes `tokens` the next ones, before the one that was.
    fn replay(&mut self, tokens: impl DoubleEndedIterator<Item = Token>) {
        self.pp.queue.put_back(tokens.chain([self.token]));
        self.step();
    }

    /// Shows `visit` the tokens up to one of the `closers` that is outside all brackets, and moves to that.
    fn skip_until(&mut self, closers: &[Kind], mut visit: impl FnMut(&mut Self, Token)) -> Parsed {
        let mut depth = 0u32;
        while depth > 0 || !closers.contains(&self.token.kind) {
            match self.token.kind {
                Kind::LeftParen | Kind::LeftBracket | Kind::LeftBrace => depth += 1,
                Kind::RightParen | Kind::RightBracket | Kind::RightBrace if depth > 0 => depth -= 1,
                Kind::RightParen | Kind::RightBracket | Kind::RightBrace | Kind::End => {
                    return Err(self.lacks(closers[0]));
                }
                Kind::Semicolon if depth == 0 => return Err(self.lacks(closers[0])),
                _ => {}
            }
            let token = self.advance();
            visit(self, token);
        }
        Ok(())
    }

    /// Runs `parse`, which may come back here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == DEEPEST || self.types.is_full() {
            self.error(
                self.token.spot,
                format!("types and expressions hold each other too deeply: the limit is {DEEPEST}"),
            );
            self.pp.stop();
            return Err(Stop);
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    #[cold]
    fn report(&mut self, problem: Problem) -> Stop {
        // What stands in for a missing feature may well have caused it.
        match self.refusal.filter(|_| self.is_in_function()) {
            Some(_) => self.pp.stop(),
            None => self.pp.report(problem),
        }
        Stop
    }

    #[cold]
    fn error(&mut self, spot: Spot, message: impl Into<String>) -> Stop {
        self.report(self.pp.problem(spot, message))
    }

    #[cold]
    fn error_with_help(&mut self, spot: Spot, message: impl Into<String>, help: Option<String>) -> Stop {
        self.report(Problem { help, ..self.pp.problem(spot, message) })
    }

    /// An error with a declaration that has an `earlier` one.
    #[cold]
    fn conflict(&mut self, spot: Spot, message: String, earlier: Spot) -> Stop {
        let mut problem = self.pp.problem(spot, message);
        problem.notes.push(Note { text: "the other declaration is at".into(), position: earlier.site });
        self.report(problem)
    }

    #[cold]
    fn unexpected(&mut self, wanted: &str) -> Stop {
        self.error(self.token.spot, self.pp.expected(self.token, wanted))
    }

    /// Notes the use of a `feature` that sic lacks. The parse goes on, since the code may never be needed.
    #[cold]
    fn refuse(&mut self, spot: Spot, feature: &'static str) {
        self.refusal.get_or_insert(Refusal { spot, feature });
    }

    #[cold]
    fn problem_of(&self, Refusal { spot, feature }: Refusal) -> Problem {
        let written = self.pp.sources().slice(self.pp.span_at(spot.at));
        let is_builtin = written.starts_with(b"__") && !feature.contains('`');
        let example = if is_builtin { format!(": `{}`", excerpt(written)) } else { String::new() };
        self.pp.problem(spot, format!("sic does not support {feature}{example}"))
    }

    #[inline(always)]
    fn is_in_function(&self) -> bool {
        matches!(self.context, Context::Body(_))
    }

    fn is_c89(&self) -> bool {
        self.options.standard == Some(1989)
    }

    fn spell(&self, ty: Ty) -> String {
        self.types.spell(ty, self.pp.names)
    }

    fn quote(&self, name: Symbol) -> String {
        format!("`{}`", excerpt(self.pp.names.text(name)))
    }

    /// Drops what an error has left on the stacks of one declaration or statement.
    fn forget_unfinished(&mut self) {
        self.stacks.clear_for_statement();
        self.strings.abandon();
        (self.outcomes, self.is_in_static) = (None, false);
    }

    /// Skips what is left of a declaration or a statement that has an error. It stops at its `;`, or at a block's brace.
    fn skip_rest(&mut self) {
        self.forget_unfinished();
        let (mut depth, mut previous) = (std::mem::take(&mut self.open_braces), Kind::End);
        loop {
            match self.token.kind {
                Kind::End => return,
                Kind::Semicolon | Kind::RightBrace if depth == 0 => return,
                Kind::LeftBrace if depth == 0 && previous != Kind::Assign => return,
                Kind::LeftBrace => depth += 1,
                Kind::RightBrace => depth -= 1,
                // It may be what the statement declares, and its uses would be more errors.
                Kind::Name => self.excuse(self.token.symbol()),
                _ => {}
            }
            previous = self.advance().kind;
        }
    }
}
