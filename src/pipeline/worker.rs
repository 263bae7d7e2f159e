//! One thread's workspace, which takes a function from text to code.

use std::time::{Duration, Instant};

use bumpalo::Bump;

use super::program::Program;
use super::unit::Unit;
use crate::front::{Invalid, Scratch};
use crate::ir::{Frozen, FunctionId, Linkage, Traits, index};
use crate::opt::{Optimizer, PassContext, PassList, Study, Wish, small_size};
use crate::options::Options;
use crate::support::guard::guard;
use crate::support::source::Problem;
use crate::support::timing::{Fallback, Meter};
use crate::target::{Backend, CodeLocation, Context};

/// Why a program gave no code.
pub enum Failure {
    /// In source order.
    Problems(Vec<Problem>),
    /// A fault in sic, and where it happened.
    Internal(String),
}

#[derive(Default)]
pub struct Worker {
    /// Its place among the workers, and so that of its back end.
    pub number: u32,
    pub scratch: Scratch,
    pub optimizer: Optimizer,
    pub meter: Meter,
    pub results: Results,
}

/// What a worker has found, in the order of the functions that it took.
#[derive(Default)]
pub struct Results {
    pub bodies: Vec<CodeLocation>,
    pub problems: Vec<Problem>,
    /// Functions that are beyond the target. That matters only if they are needed.
    pub too_large: Vec<(FunctionId, Problem)>,
    /// The same for those that use a feature which sic lacks. Headers hold many, so they do not stop the others.
    pub unsupported: Vec<(FunctionId, Problem)>,
    /// Where the first body that hides another function begins.
    pub first_hiding_body: Option<u32>,
    pub dumps: Vec<(FunctionId, String)>,
    pub internal_error: Option<String>,
    /// For the round that [revises](super::revise): the calls that might go, and the functions that came out small.
    pub wishes: Vec<Wish>,
    pub small: Vec<FunctionId>,
}

impl Results {
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.problems.clear();
        self.too_large.clear();
        self.unsupported.clear();
        self.dumps.clear();
        (self.first_hiding_body, self.internal_error) = (None, None);
        self.wishes.clear();
        self.small.clear();
    }

    /// Drops what was made of the functions that are to be compiled again.
    pub fn forget(&mut self, is_revised: impl Fn(FunctionId) -> bool) {
        self.bodies.retain(|body| !is_revised(body.function));
        self.dumps.retain(|&(function, _)| !is_revised(function));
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

    /// Checks a function and, given a back end, compiles it in one piece.
    pub fn compile<B: Backend>(
        &mut self,
        unit: &Unit,
        options: &Options,
        request: &PassContext,
        backend: Option<&mut B>,
    ) {
        let (id, body) = (request.id, unit.body(request.id, options));
        let start = self.meter.timings.is_some().then(Instant::now);
        let function = match unit.front_end_of(id).lower(&body, &mut self.scratch, &mut self.meter) {
            Ok(function) => function,
            Err(Invalid { problems, is_unsupported: true, .. })
                if backend.is_some() || unit.module.functions[id].linkage != Linkage::Exported =>
            {
                return self.results.unsupported.extend(problems.into_iter().map(|problem| (id, problem)));
            }
            Err(Invalid { problems, hides_function, .. }) => {
                if hides_function {
                    let first = self.results.first_hiding_body.get_or_insert(body.text.start);
                    *first = body.text.start.min(*first);
                }
                return self.results.problems.extend(problems);
            }
        };
        let Some(backend) = backend else { return };

        let (quick, quick_passes);
        let request = if function.may_return_twice {
            (quick, quick_passes) = (Context { thorough: false, ..*request.context }, PassList::at_o1(options));
            &PassContext { context: &quick, passes: &quick_passes, ..*request }
        } else {
            request
        };
        self.optimizer.run(request, function, &mut self.meter);
        if !self.optimizer.dumps.is_empty() {
            self.results.dumps.push((id, std::mem::take(&mut self.optimizer.dumps)));
        }
        if request.passes.inline_limits.in_loop > 0 {
            self.optimizer.find_wishes(request, function, &mut self.results.wishes);
            self.results.small.extend(small_size(function, request.passes.inline_limits).map(|_| id));
        }
        if B::MAKES_CODE {
            self.optimizer.pack_frame(request, function, &mut self.meter);
        }
        match backend.compile(request.context, id, function, &mut self.meter) {
            // Copied loop tests and phis can take a function past a limit that its -O1 code stays under.
            Ok(number) if request.context.thorough && backend.may_be_too_large(number) => {
                self.meter.fell_back.push("encode");
                let context = &Context { thorough: false, ..*request.context };
                let passes = &PassList::at_o1(options);
                return self.compile(unit, options, &PassContext { context, passes, ..*request }, Some(backend));
            }
            Ok(number) => self.results.bodies.push(CodeLocation { function: id, backend: self.number, number }),
            Err(problem) => self.results.too_large.push((id, problem)),
        }
        self.record_time(unit, id, start.map_or(Duration::ZERO, |start| start.elapsed()));
    }

    /// The frozen body of a function that is small, correct and fit to inline.
    pub fn prepare_callee<'a>(
        &mut self,
        unit: &Unit,
        options: &Options,
        request: &PassContext,
        bump: &'a Bump,
    ) -> Option<Frozen<'a>> {
        let (front_end, body, largest) =
            (unit.front_end(), unit.body(request.id, options), request.passes.inline_limits.in_loop);
        let may_be_inlined =
            unit.has_body(request.id) && !unit.module.functions[request.id].traits.has(Traits::NEVER_INLINED);
        if !may_be_inlined || !front_end.may_be_small(&body, largest, &mut self.scratch) {
            return None;
        }
        let function =
            front_end.lower(&body, &mut self.scratch, &mut self.meter).ok().filter(|it| !it.may_return_twice)?;
        self.optimizer.freeze(request, function, &mut self.meter, bump)
    }

    /// What callers can make of a function that has been compiled.
    pub fn study<'a>(&mut self, program: &Program, id: FunctionId, bump: &'a Bump) -> Study<'a> {
        let (Program { unit, options, context, passes, callees }, mut study) = (*program, Study::default());
        self.guarded(unit, id, |Worker { scratch, optimizer, meter, .. }| {
            let function = unit.front_end().lower(&unit.body(id, options), scratch, meter);
            if let Some(function) = function.ok().filter(|it| !it.may_return_twice) {
                study = optimizer.study(
                    &PassContext { context, passes: &passes.studies, callees, id },
                    function,
                    meter,
                    bump,
                );
            }
            meter.fell_back.clear();
        });
        study
    }

    /// Looks only for syntax errors.
    pub fn parse(&mut self, unit: &Unit, options: &Options, id: FunctionId) {
        let problems = unit.front_end().syntax_problems(&unit.body(id, options), &mut self.scratch, &mut self.meter);
        self.results.problems.extend(problems);
    }

    /// Ends the function `id`, which took `time`.
    #[inline]
    pub fn record_time(&mut self, unit: &Unit, id: FunctionId, time: Duration) {
        let fell_back = self.meter.fell_back.drain(..);
        let Some(timings) = self.meter.timings.as_mut().filter(|_| !unit.is_runtime(id)) else { return };
        let name = || unit.name_of(id).to_owned();
        let file = || unit.sources.all()[unit.sources.index_at(unit.bodies[index(id)].start)].name().to_owned();
        timings.add_function(time, || (name(), file()));
        timings.fallbacks.extend(fell_back.map(|pass| Fallback { function: name(), pass }));
    }
}
