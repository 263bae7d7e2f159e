//! One thread's workspace, which takes a function from text to code.

use std::time::Instant;

use bumpalo::Bump;

use super::guard;
use super::unit::Unit;
use crate::front::si::check::Checker;
use crate::ir::text as sir;
use crate::ir::{FunctionId, index};
use crate::opt::{Frozen, Optimizer, PassContext, PassList};
use crate::options::Options;
use crate::support::source::Problem;
use crate::support::timing::{Fallback, Meter};
use crate::target::{Backend, Body, Context};

#[derive(Default)]
pub struct Worker {
    /// Its place among the workers, and so that of its back end.
    pub number: u32,
    pub checker: Checker,
    pub reader: sir::Reader,
    pub optimizer: Optimizer,
    pub meter: Meter,
    pub results: Results,
}

/// What a worker has found, in the order of the functions that it took.
#[derive(Default)]
pub struct Results {
    pub bodies: Vec<Body>,
    pub problems: Vec<Problem>,
    /// Functions that are beyond the target. That matters only if they are needed.
    pub too_large: Vec<(FunctionId, Problem)>,
    /// Where the first body that held another function begins.
    pub first_overrun: Option<u32>,
    pub dumps: Vec<(FunctionId, String)>,
    pub internal_error: Option<String>,
}

impl Results {
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.problems.clear();
        self.too_large.clear();
        self.dumps.clear();
        (self.first_overrun, self.internal_error) = (None, None);
    }
}

impl Worker {
    /// Runs `work` on the function `id`, and records a panic as an internal error.
    pub fn guarded(&mut self, unit: &Unit, id: FunctionId, work: impl FnOnce(&mut Worker)) {
        if let Err(reason) = guard(|| work(self)) {
            let place = format!("in `{}`, compiling `{}`: {reason}", self.meter.phase, unit.name_of(id));
            self.results.internal_error.get_or_insert(place);
        }
    }

    /// Checks a function and, given a back end, compiles it.
    pub fn compile<B: Backend>(&mut self, unit: &Unit, job: &PassContext, positions: bool, backend: Option<&mut B>) {
        let (id, body) = (job.id, unit.bodies[index(job.id)]);
        let start = self.meter.timings.is_some().then(Instant::now);
        let function = match unit.ir_names.as_ref().filter(|_| !unit.is_runtime(id)) {
            Some(names) => {
                let lap = self.meter.begin("read-ir", || body.len as usize);
                let function = self.reader.function(&unit.module, &unit.sources, names, id, body);
                self.meter.end(lap, || function.as_ref().map_or(0, |function| function.size()));
                function.map_err(|problem| self.results.problems.push(problem)).ok()
            }
            None => self.checker.lower(unit.scope_of(id), id, body, positions, &mut self.meter),
        };
        let Some(function) = function else {
            if self.checker.take_found_function() {
                self.results.first_overrun.get_or_insert(body.start);
            }
            return self.results.problems.extend(self.checker.take_problems());
        };
        let Some(backend) = backend else { return };

        self.optimizer.run(job, function, &mut self.meter);
        if !self.optimizer.dumps.is_empty() {
            self.results.dumps.push((id, std::mem::take(&mut self.optimizer.dumps)));
        }
        match backend.compile(job.context, id, function, &mut self.meter) {
            // Copied loop tests and phis can take a function past a limit that its -O1 code stays under.
            Ok(number) if job.context.thorough && backend.may_be_too_large(number) => {
                self.meter.fell_back.push("encode");
                let context = &Context { thorough: false, ..*job.context };
                let passes =
                    &PassList::for_runtime(&Options { verify_each: job.passes.verifies, ..Options::default() });
                return self.compile(unit, &PassContext { context, passes, ..*job }, positions, Some(backend));
            }
            Ok(number) => self.results.bodies.push(Body { function: id, backend: self.number, number }),
            Err(problem) => self.results.too_large.push((id, problem)),
        }
        if let Some(start) = start {
            self.record_time(unit, id, start);
        }
        self.meter.fell_back.clear();
    }

    /// The frozen body of a function that is small, correct and fit to inline. Its size is first judged by its tokens,
    /// so that the layout of the text does not matter.
    pub fn prepare_callee<'a>(
        &mut self,
        unit: &Unit,
        job: &PassContext,
        positions: bool,
        bump: &'a Bump,
    ) -> Option<Frozen<'a>> {
        let (id, body) = (job.id, Some(unit.bodies[index(job.id)]).filter(|body| body.len > 0)?);
        let most_tokens = job.passes.inline_limits.in_loop * 3 / 2 + 32;
        let function = match &unit.ir_names {
            Some(names) => self.reader.function(&unit.module, &unit.sources, names, id, body).ok(),
            None if !self.checker.has_at_most(unit.sources.file_at(body.start), body, most_tokens) => None,
            None => self.checker.lower(unit.scope_of(id), id, body, positions, &mut self.meter),
        };
        let frozen = function.and_then(|function| self.optimizer.freeze(job, function, &mut self.meter, bump));
        self.checker.take_found_function();
        self.checker.take_problems().for_each(drop);
        frozen
    }

    /// Looks only for syntax errors.
    pub fn parse(&mut self, unit: &Unit, id: FunctionId) {
        let body = unit.bodies[index(id)];
        self.checker.parse(unit.sources.file_at(body.start), body, &mut self.meter);
        self.checker.take_found_function();
        self.results.problems.extend(self.checker.take_problems());
    }

    fn record_time(&mut self, unit: &Unit, id: FunctionId, start: Instant) {
        let Some(timings) = self.meter.timings.as_mut().filter(|_| !unit.is_runtime(id)) else { return };
        let name = || unit.name_of(id).to_owned();
        let file = || unit.sources.all()[unit.sources.index_at(unit.bodies[index(id)].start)].name().to_owned();
        timings.add_function(start.elapsed(), || (name(), file()));
        timings.fallbacks.extend(self.meter.fell_back.iter().map(|&pass| Fallback { function: name(), pass }));
    }
}
