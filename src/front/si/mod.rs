//! The front end for Si.

mod body;
mod check;
mod declare;
mod direct;
mod imports;
mod syntax;

use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use self::body::Workspace;
use self::check::TopLevel;
use self::syntax::outline::{FunctionItem, Outline};
use self::syntax::print;
use super::front_end::{Body, Declared, FrontEnd, Invalid, Scratch, Summary, Unprinted, View};
use crate::ir::{Function, Module};
use crate::support::source::{File, Loader, Problem, Sources, Span};
use crate::support::timing::Meter;

/// The outlines of more functions than this are dropped once declared, as they would add a tenth to the peak memory.
/// A second build of the same program reads them again.
const MOST_OUTLINES_KEPT: usize = 10_000;

#[derive(Default)]
pub struct Si {
    /// The program's sources.
    files: Range<usize>,
    outline: Outline,
    has_dropped_outlines: bool,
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
    fn accepts(&self, _: &Path) -> bool {
        true
    }

    fn outline(&mut self, sources: &mut Sources, first: usize, loader: &mut dyn Loader) -> Summary {
        self.outline.clear();
        (first..sources.all().len()).for_each(|file| self.outline.add(sources.file(file)));
        imports::load(&mut self.outline, sources, first, loader);
        (self.files, self.has_dropped_outlines) = (first..sources.all().len(), false);

        let file_of = |item: &FunctionItem| sources.file_at(item.name.start);
        // The length spares most names a look at their text.
        let is_main = |item: &FunctionItem| {
            usize::from(item.name.len) == "main".len() && item.name.is_word(file_of(item), "main")
        };
        let externs = self.outline.functions.iter().filter(|item| item.body.len == 0);
        Summary {
            has_main: self.outline.functions.iter().any(is_main),
            externs: externs.map(|item| item.name.span(file_of(item))).collect(),
        }
    }

    fn declare(
        &mut self,
        sources: &Sources,
        module: &mut Module,
        bodies: &mut Vec<Span>,
        scratch: &mut Scratch,
    ) -> Declared {
        if self.has_dropped_outlines {
            let mut again = Outline::default();
            self.files.clone().for_each(|file| again.add(sources.file(file)));
            (self.outline.functions, self.outline.parameters) = (again.functions, again.parameters);
        }
        let workspace = scratch.get::<Workspace>();
        declare::declare(workspace, &self.outline, sources, module, &mut self.top_level, bodies);
        self.has_dropped_outlines = self.outline.functions.len() > MOST_OUTLINES_KEPT;
        if self.has_dropped_outlines {
            (self.outline.functions, self.outline.parameters) = (Vec::new(), Vec::new());
        }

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
        if self.has_dropped_outlines {
            self.top_level.release();
        }
    }

    /// These views need only text that lexes, or parses.
    fn print(&self, view: View, sources: &Sources, sink: &mut dyn Write) -> Result<(), Unprinted> {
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
    let (mut outline, mut workspace) = (Outline::default(), Workspace::default());
    outline.add(file);
    for function in outline.functions.iter().filter(|function| function.body.len > 0) {
        workspace.parse(file, function.body, &mut Meter::default());
    }
    outline.problems.extend(workspace.take_problems().problems);
    outline.problems.sort_by_key(|problem| problem.span.start);
    outline.problems
}
