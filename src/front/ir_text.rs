//! The front end for IR text.

use std::io::Write;

use super::front_end::{Body, Declared, FrontEnd, Invalid, Scratch, Summary, Unprinted, View};
use crate::ir::text::{self, Names, Reader};
use crate::ir::{Function, Module};
use crate::support::crew::Crew;
use crate::support::source::{Loader, Problem, Source, Sources, Span};
use crate::support::timing::Meter;

#[derive(Default)]
pub struct IrText {
    /// The index of its one source.
    file: usize,
    names: Names,
}

impl FrontEnd for IrText {
    fn accepts(&self, root: &Source) -> bool {
        root.ending().eq_ignore_ascii_case("sir")
    }

    fn outline(&mut self, sources: &mut Sources, first: usize, _: &mut dyn Loader, _: &mut Crew) -> Summary {
        self.file = first;
        let mut module = Module::default();
        if text::declare(sources.file(first), &mut module, &mut Vec::new()).is_err() {
            return Summary::default();
        }
        let externs = module.functions.values().filter(|function| !function.has_body());
        let externs = externs.map(|function| function.name.span()).collect();
        Summary { has_main: module.main.is_some(), externs, ..Summary::default() }
    }

    fn declare(
        &mut self,
        sources: &Sources,
        module: &mut Module,
        bodies: &mut Vec<Span>,
        _: &mut Scratch,
        _: &mut Crew,
    ) -> Declared {
        match text::declare(sources.file(self.file), module, bodies) {
            Ok(names) => {
                self.names = names;
                Declared::default()
            }
            Err(problem) => {
                module.clear();
                bodies.clear();
                Declared { problems: vec![problem], is_incomplete: true }
            }
        }
    }

    fn lower<'s>(&self, body: &Body, scratch: &'s mut Scratch, meter: &mut Meter) -> Result<&'s mut Function, Invalid> {
        let (lap, file) = (meter.begin("read-ir", || body.text.len as usize), body.sources.file(self.file));
        let function = scratch.get::<Reader>().function(file, body.text, body.module, &self.names, body.id);
        meter.end(lap, || function.as_ref().map_or(0, |function| function.size()));
        function.map_err(|problem| Invalid { problems: vec![problem], ..Invalid::default() })
    }

    /// The first error at the top level leaves no function declared.
    fn syntax_problems(&self, _: &Body, _: &mut Scratch, _: &mut Meter) -> Vec<Problem> {
        Vec::new()
    }

    fn main_signature(&self) -> &'static str {
        "fn main(): int"
    }

    fn print(&self, _: View, _: &Sources, _: &mut dyn Write) -> Result<(), Unprinted> {
        Err(Unprinted::Unsupported("IR text has no tokens or syntax tree to print"))
    }
}
