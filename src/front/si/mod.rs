//! The front end for Si.

mod body;
mod check;
mod declare;
mod direct;
mod imports;
mod regions;
mod syntax;

use std::io::{BufWriter, Write};
use std::ops::Range;

use self::body::Workspace;
use self::check::TopLevel;
use self::regions::CutBody;
use self::syntax::outline::Outline;
use self::syntax::print;
use super::front_end::{Body, Declared, FrontEnd, Invalid, Regions, Scratch, Summary, Unprinted, View};
use crate::ir::{Function, Module};
use crate::support::crew::Crew;
use crate::support::source::{File, Loader, Problem, Source, Sources, Span};
use crate::support::timing::Meter;

#[derive(Default)]
pub struct Si {
    /// The program's sources.
    files: Range<usize>,
    outline: Outline,
    top_level: TopLevel,
}

impl Si {
    pub fn for_runtime() -> Si {
        let mut si = Si::default();
        si.top_level.is_runtime = true;
        si
    }
}

impl FrontEnd for Si {
    fn accepts(&self, _: &Source) -> bool {
        true
    }

    fn outline(&mut self, sources: &mut Sources, first: usize, loader: &mut dyn Loader, crew: &mut Crew) -> Summary {
        self.outline.clear();
        (first..sources.all().len()).for_each(|file| self.outline.add(sources.file(file), crew));
        imports::load(&mut self.outline, sources, first, loader, crew);
        self.files = first..sources.all().len();
        Summary {
            has_main: self.outline.has_main(sources),
            externs: self.outline.externs(sources),
            ..Summary::default()
        }
    }

    fn declare(
        &mut self,
        sources: &Sources,
        module: &mut Module,
        bodies: &mut Vec<Span>,
        scratch: &mut Scratch,
        crew: &mut Crew,
    ) -> Declared {
        self.outline.restore_functions(self.files.clone().map(|file| sources.file(file)), crew);
        let workspace = scratch.get::<Workspace>();
        declare::declare(workspace, &mut self.outline, sources, module, &mut self.top_level, bodies);

        let is_incomplete = self.outline.is_broken() || !workspace.parser.problems.is_empty();
        if is_incomplete {
            workspace.problems.clear();
        }
        let problems = self.outline.problems.iter().cloned().chain(workspace.take_problems().problems).collect();
        Declared { problems, is_incomplete }
    }

    fn lower<'s>(&self, body: &Body, scratch: &'s mut Scratch, meter: &mut Meter) -> Result<&'s mut Function, Invalid> {
        scratch.get::<Workspace>().lower(body, &self.top_level, meter)
    }

    fn cut<'a>(
        &'a self,
        body: &Body<'a>,
        size: u32,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Option<Box<dyn Regions + 'a>> {
        Some(Box::new(CutBody::new(body, &self.top_level, size, scratch, meter)?))
    }

    fn syntax_problems(&self, body: &Body, scratch: &mut Scratch, meter: &mut Meter) -> Vec<Problem> {
        let workspace = scratch.get::<Workspace>();
        workspace.parse(body.sources.file_at(body.text.start), body.text, meter);
        workspace.take_problems().problems
    }

    fn may_be_small(&self, body: &Body, instructions: usize, scratch: &mut Scratch) -> bool {
        /// Tokens that make no instruction, such as braces and types.
        const SPARE_TOKENS: usize = 32;
        // Three tokens make about two instructions.
        let (file, most_tokens) = (body.sources.file_at(body.text.start), instructions * 3 / 2 + SPARE_TOKENS);
        syntax::lexer::has_at_most(file, body.text, most_tokens, &mut scratch.get::<Workspace>().tokens)
    }

    fn main_signature(&self) -> &'static str {
        "fn main(): int"
    }

    /// A large program's names are freed, so that the writer can have their memory.
    fn release_names(&mut self) {
        if self.outline.has_dropped_functions() {
            self.top_level.release();
        }
    }

    /// These views need only text that lexes, or parses.
    fn print(&self, view: View, sources: &Sources, sink: &mut dyn Write) -> Result<(), Unprinted> {
        if view == View::Preprocessed {
            return Err(Unprinted::Unsupported("Si has no preprocessor"));
        }
        let file = sources.file(self.files.start);
        let problems = if view == View::Tokens { print::lexical_problems(file) } else { syntax_problems(file) };
        if !problems.is_empty() {
            return Err(Unprinted::Invalid(problems));
        }
        let mut sink = BufWriter::new(sink);
        let printed = if view == View::Tokens { print::tokens(file, &mut sink) } else { print::tree(file, &mut sink) };
        printed.and_then(|()| sink.flush()).map_err(Unprinted::Io)
    }
}

/// The syntax errors in the outline and the bodies of `file`, in order.
fn syntax_problems(file: File) -> Vec<Problem> {
    let (mut outline, mut workspace) = (Outline::of(file), Workspace::default());
    for body in outline.bodies() {
        workspace.parse(file, body, &mut Meter::default());
    }
    outline.problems.extend(workspace.take_problems().problems);
    outline.problems.sort_by_key(|problem| problem.span.start);
    outline.problems
}
