//! One thread's copy of the top level, in which it lowers bodies.

use super::C;
use super::parse::{self, Context, Earlier, Job, Parser, Survey};
use super::preprocess::Host;
use super::tables::Tables;
use crate::front::front_end::{Body, Invalid};
use crate::ir::Function;
use crate::support::source::Span;
use crate::support::timing::Meter;

/// It is cleared, never freed.
#[derive(Default)]
pub struct Workspace {
    tables: Tables,
    /// The [`C::edition`] that they are a copy of.
    edition: Option<u64>,
    scratch: parse::Scratch,
}

impl Workspace {
    /// Runs `work` on `body`, or on a `region` of it, and then forgets what that has declared.
    #[inline]
    fn parse<T>(
        &mut self,
        c: &C,
        body: &Body,
        region: Option<(Span, Earlier)>,
        work: impl for<'a> FnOnce(&mut Parser<'a>, &Job<'a>) -> T,
    ) -> T {
        // If `work` panics, the copy is made again.
        if self.edition.take() != Some(c.edition) {
            self.tables.copy_from(&c.tables);
        }
        let (written, (text, region)) = (c.written(body), region.unzip());
        let (stored, text) = (&c.definitions.tokens[written.stored.clone()], text.unwrap_or(body.text));
        let job = Job { body, written, stored, text, top_level_declarations: c.top_level.declared, region };
        let surroundings = (Host::Body(body.sources), Context::Body(&c.late));
        let result =
            work(&mut Parser::new(&mut self.tables, &mut self.scratch, surroundings, body.module, &c.options), &job);
        self.tables.return_to(&c.top_level);
        self.edition = Some(c.edition);
        result
    }

    pub fn lower(
        &mut self,
        c: &C,
        body: &Body,
        region: Option<(Span, Earlier)>,
        meter: &mut Meter,
    ) -> Result<&mut Function, Invalid> {
        let lap = meter.begin("parse-and-lower", || region.map_or(body.text, |(text, _)| text).len as usize);
        self.scratch.forget_lessons();
        let outcome = loop {
            let outcome = self.parse(c, body, region, |parser, job| {
                parser.lower(job);
                parser.failure().map_or_else(|| Ok(parser.learn()), Err)
            });
            if !matches!(outcome, Ok(true)) {
                break outcome;
            }
        };
        meter.end(lap, || self.scratch.builder.function().insts.len());
        outcome.map(|_| self.scratch.builder.finish())
    }

    pub fn survey(&mut self, c: &C, body: &Body, size: u32, least: usize) -> Option<Survey> {
        self.scratch.forget_lessons();
        self.parse(c, body, None, |parser, job| parser.survey(job, size, least))
    }

    pub fn has_at_most(&mut self, c: &C, body: &Body, tokens: usize) -> bool {
        self.parse(c, body, None, |parser, job| parser.has_at_most(job, tokens))
    }
}
