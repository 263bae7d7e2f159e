//! The front end for C.

mod declare;
mod first_value;
mod late;
mod lex;
mod literal;
mod operators;
mod parse;
mod preprocess;
mod regions;
mod scopes;
mod tables;
mod types;
mod vocabulary;
mod workspace;

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use self::declare::{BodyNumbers, Declarer};
use self::late::Late;
use self::parse::{Context, Parser};
use self::preprocess::{Files, Host};
use self::regions::CutBody;
use self::scopes::Definition;
use self::tables::{Definitions, FunctionBody, Tables, TopLevel};
use self::workspace::Workspace;
use super::front_end::{Body, Declared, FrontEnd, Invalid, Regions, Scratch, Summary, Unprinted, View};
use crate::ir::{Convention, Function, Module, index};
use crate::options::COptions;
use crate::support::crew::Crew;
use crate::support::source::{Loader, Problem, Source, Sources, Span};
use crate::support::timing::Meter;

#[derive(Default)]
pub struct C {
    options: COptions,
    tables: Tables,
    top_level: TopLevel,
    /// It tells these tables from any others, so that a thread knows when to copy them.
    edition: u64,
    definitions: Definitions,
    body_numbers: BodyNumbers,
    late: Late,
    /// Where the program starts.
    start: u32,
    problems: Vec<Problem>,
    /// Whether the outline has given up before the end.
    is_incomplete: bool,
    preprocessed: Vec<u8>,
    /// The outline's.
    scratch: parse::Scratch,
}

impl C {
    pub fn new(options: COptions) -> C {
        C { options, ..C::default() }
    }

    fn written(&self, body: &Body) -> &FunctionBody {
        &self.definitions.bodies[self.body_numbers[index(body.id)] as usize]
    }

    fn has_main(&self) -> bool {
        let is_main = |body: &FunctionBody| {
            let entity = &self.tables.scopes.entities[body.entity as usize];
            self.tables.names.text(body.name.symbol()) == b"main"
                && !entity.is_internal
                && entity.definition != Definition::Absent
        };
        self.definitions.bodies.iter().any(is_main)
    }
}

impl FrontEnd for C {
    fn accepts(&self, root: &Source) -> bool {
        ["c", "i"].map(std::ffi::OsStr::new).contains(&root.ending())
    }

    fn outline(&mut self, sources: &mut Sources, first: usize, loader: &mut dyn Loader, _: &mut Crew) -> Summary {
        self.tables.reset(&self.options);
        self.definitions.clear();
        self.start = sources.file(first).start();
        let (held, module) = (boxcar::Vec::new(), Module::default());
        let host = Host::Outline(Box::new(Files::new(sources, loader, &self.options, &held)));
        let surroundings = (host, Context::TopLevel(&mut self.definitions));
        let mut parser = Parser::new(&mut self.tables, &mut self.scratch, surroundings, &module, &self.options);
        parser.pp.begin_program(first);
        if self.options.only_preprocesses {
            self.preprocessed = preprocess::print::text(&mut parser.pp);
        } else {
            parser.outline();
        }
        let keeps_libm_calls = self.options.keeps_library_calls || parser.may_observe_libm();
        (self.problems, self.is_incomplete) = (std::mem::take(&mut parser.pp.problems), parser.pp.is_stopped);
        Summary { has_main: self.has_main(), externs: Vec::new(), is_plain_c: true, keeps_libm_calls }
    }

    fn declare(
        &mut self,
        _: &Sources,
        module: &mut Module,
        bodies: &mut Vec<Span>,
        _: &mut Scratch,
        _: &mut Crew,
    ) -> Declared {
        static EDITIONS: AtomicU64 = AtomicU64::new(0);
        let (mut problems, mut is_incomplete) = (self.problems.clone(), self.is_incomplete);
        if module.convention != Convention::SystemV {
            problems.push(Problem::new(
                Span { start: self.start, len: 0 },
                "sic does not support WebAssembly as the target of C",
            ));
            is_incomplete = true;
        }
        if !is_incomplete {
            let (tables, definitions, body_numbers) = (&mut self.tables, &self.definitions, &mut self.body_numbers);
            Declarer { tables, definitions, module, bodies, body_numbers }.run();
        }
        self.late.clear();
        (self.top_level, self.edition) = (self.tables.top_level(), EDITIONS.fetch_add(1, Relaxed));
        Declared { problems, is_incomplete }
    }

    fn lower<'s>(&self, body: &Body, scratch: &'s mut Scratch, meter: &mut Meter) -> Result<&'s mut Function, Invalid> {
        scratch.get::<Workspace>().lower(self, body, None, meter)
    }

    fn cut<'a>(
        &'a self,
        body: &Body<'a>,
        size: u32,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Option<Box<dyn Regions + 'a>> {
        Some(Box::new(CutBody::new(self, body, size, scratch, meter)?))
    }

    /// C has no syntax apart from its declarations.
    fn syntax_problems(&self, _: &Body, _: &mut Scratch, _: &mut Meter) -> Vec<Problem> {
        Vec::new()
    }

    fn may_be_small(&self, body: &Body, instructions: usize, scratch: &mut Scratch) -> bool {
        /// Casts, brackets and dead code make many tokens of each instruction.
        const TOKENS_TO_AN_INSTRUCTION: usize = 3;
        scratch.get::<Workspace>().has_at_most(self, body, instructions * TOKENS_TO_AN_INSTRUCTION)
    }

    fn main_signature(&self) -> &'static str {
        "int main(void)"
    }

    fn print(&self, view: View, _: &Sources, sink: &mut dyn Write) -> Result<(), Unprinted> {
        match view {
            View::Tree => Err(Unprinted::Unsupported("C is lowered as it is parsed, and has no tree")),
            _ if !self.options.only_preprocesses => Err(Unprinted::Unsupported("the tokens of C are shown by `-E`")),
            _ if !self.problems.is_empty() => Err(Unprinted::Invalid(self.problems.clone())),
            _ => sink.write_all(&self.preprocessed).map_err(Unprinted::Io),
        }
    }
}
