//! Checks and compiles every function of a program, on any number of threads.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::Failure;
use super::freeze::Freezer;
use super::reach::Reach;
use super::runtime::RuntimeLayer;
use super::schedule::Batches;
use super::unit::Unit;
use super::worker::Worker;
use crate::ir::{id, index};
use crate::opt::{InlineCandidates, PassContext, PassList};
use crate::options::{OptLevel, Options};
use crate::support::source::{MAX_PROBLEMS, Problem, Span};
use crate::support::timing::Meter;
use crate::target::{Backend, Compiled, Context};

/// What a build is for. Outputs with equal targets and back ends share one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target {
    pub layer: RuntimeLayer,
    pub needs_main: bool,
    /// Without this the program is only checked.
    pub needs_code: bool,
    pub unwind: bool,
    pub text: bool,
}

/// The workers of one compiler, and what they have made of the current program.
#[derive(Default)]
pub struct Crew {
    passes: PassList,
    callee_plan: PassList,
    runtime_plan: PassList,
    freezer: Freezer,
    workers: Vec<Worker>,
    batches: Batches,
    reach: Reach,
    pub dumps: String,
}

impl Crew {
    /// # Errors
    /// Why the options cannot be followed.
    pub fn new(options: &Options) -> Result<Crew, String> {
        let (passes, runtime_plan) = (PassList::new(options)?, PassList::for_runtime(options));
        Ok(Crew {
            callee_plan: passes.for_callees(),
            passes,
            runtime_plan,
            workers: vec![Worker::default()],
            ..Crew::default()
        })
    }

    /// The meter of the caller's thread.
    pub fn meter(&mut self) -> &mut Meter {
        &mut self.workers[0].meter
    }

    /// Drops the scratch memory that a panic may have left in any state.
    pub fn recover(&mut self) {
        self.workers = vec![Worker::default()];
        self.freezer = Freezer::default();
    }

    /// Builds `unit`, leaving its code in `backends`.
    pub fn build<B: Backend>(
        &mut self,
        unit: &mut Unit,
        options: &Options,
        target: Target,
        backends: &mut Vec<B>,
    ) -> Result<(), Failure> {
        let Worker { checker, meter, .. } = &mut self.workers[0];
        let lap = meter.begin("declare", || unit.file_count);
        unit.declare(target.layer, checker);
        meter.end(lap, || unit.function_count + unit.module.globals.len());
        if target.needs_main && unit.module.main.is_none() && !unit.is_broken {
            let missing = Problem::new(Span::new(0, 0), "an executable needs a `main` function");
            unit.problems.push(missing.with_help("add `fn main(): int`, or build a candidates with `-c`"));
        }

        self.batches.divide(&unit.bodies[..unit.function_count]);
        let threads = options.threads.clamp(1, self.batches.count());
        self.workers.resize_with(threads.max(self.workers.len()), Worker::default);
        backends.resize_with(threads.max(backends.len()), B::default);
        backends.iter_mut().for_each(B::clear);

        let thorough = options.opt_level >= OptLevel::O2;
        let Target { unwind, text, .. } = target;
        let context = Context {
            module: &unit.module,
            sources: &unit.sources,
            capabilities: B::CAPABILITIES,
            thorough,
            unwind,
            text,
        };
        let (mut is_broken, backends) = (unit.is_broken, &mut backends[..threads]);
        loop {
            self.run_workers(unit, &context, options, target.needs_code, is_broken, backends)?;
            match self.problems(unit)? {
                (problems, _) if problems.is_empty() => break,
                (_, true) if !is_broken => is_broken = true,
                (problems, _) => return Err(Failure::Problems(problems)),
            }
        }
        unit.release_names();
        self.reach.needed.clear();
        if target.needs_code {
            let Crew { passes, runtime_plan, workers, reach, dumps, .. } = self;
            let mut texts: Vec<_> = workers.iter_mut().flat_map(|worker| worker.results.dumps.drain(..)).collect();
            texts.sort_by_key(|(function, _)| *function);
            dumps.extend(texts.into_iter().map(|(_, text)| text));
            let context = Context {
                module: &unit.module,
                sources: &unit.sources,
                capabilities: B::CAPABILITIES,
                thorough: false,
                unwind,
                text,
            };
            reach.find_needed(unit, &context, passes, runtime_plan, workers, backends)?;
        }
        Ok(())
    }

    /// The result of the last build.
    pub fn compiled<'a, B>(&'a self, unit: &'a Unit, backends: &'a [B]) -> Compiled<'a, B> {
        Compiled { module: &unit.module, sources: &unit.sources, backends, bodies: &self.reach.needed }
    }

    fn run_workers<B: Backend>(
        &mut self,
        unit: &Unit,
        context: &Context,
        options: &Options,
        needs_code: bool,
        only_syntax: bool,
        backends: &mut [B],
    ) -> Result<(), Failure> {
        for (number, worker) in (0..).zip(&mut self.workers) {
            worker.number = number;
            worker.results.clear();
            if options.timings {
                worker.meter.timings.get_or_insert_default();
            }
        }
        let Crew { passes, callee_plan, freezer, batches, workers, .. } = self;
        let candidates = match needs_code && !only_syntax {
            true => freezer.freeze(
                unit,
                context,
                callee_plan,
                options.debug_info,
                batches,
                &mut workers[..backends.len()],
            )?,
            false => InlineCandidates::default(),
        };
        let needs_code = AtomicBool::new(needs_code && unit.problems.is_empty());
        batches.share(workers.iter_mut().zip(backends), |(worker, backend)| {
            while let Some(batch) = batches.take() {
                let start = worker.meter.timings.is_some().then(Instant::now);
                for id in batch.clone().map(id).filter(|&id| unit.bodies[index(id)].len > 0) {
                    let (job, backend) = (
                        PassContext { context, passes, candidates, id },
                        needs_code.load(Relaxed).then_some(&mut *backend),
                    );
                    worker.guarded(unit, id, |worker| match only_syntax {
                        true => worker.parse(unit, id),
                        false => worker.compile(unit, &job, options.debug_info, backend),
                    });
                    if !worker.results.problems.is_empty() {
                        needs_code.store(false, Relaxed);
                    }
                    if worker.results.problems.len() > MAX_PROBLEMS || worker.results.internal_error.is_some() {
                        return batches.stop();
                    }
                }
                if let Some(start) = start.filter(|_| !batch.is_empty()) {
                    let name = format!("{} functions from `{}`", batch.len(), unit.name_of(id(batch.start)));
                    worker.meter.add_event(name, worker.number as usize, start);
                }
            }
        });
        let (first, others) = workers.split_first_mut().expect("there is always a worker");
        if let Some(timings) = &mut first.meter.timings {
            others.iter_mut().filter_map(|worker| worker.meter.timings.take()).for_each(|other| timings.merge(other));
        }
        Ok(())
    }

    /// The first problems, and whether one of them shows that the outline took two functions for one.
    fn problems(&mut self, unit: &Unit) -> Result<(Vec<Problem>, bool), Failure> {
        let mut problems = unit.problems.clone();
        for results in self.workers.iter_mut().map(|worker| &mut worker.results) {
            results.internal_error.take().map_or(Ok(()), |place| Err(Failure::Internal(place)))?;
            problems.append(&mut results.problems);
        }
        problems.sort_by_key(|problem| problem.span.start);
        problems.truncate(MAX_PROBLEMS + 1);
        // What lies beyond the last problem may or may not have been looked at, depending on the threads.
        let is_shown = |start| problems.last().is_some_and(|last| start <= last.span.start);
        let has_overrun = self.workers.iter().any(|worker| worker.results.first_overrun.is_some_and(is_shown));
        Ok((problems, has_overrun))
    }
}
