//! Checks and compiles every function of a program, then finds those that its entry points reach.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use bitvec::vec::BitVec;

use super::Failure;
use super::freeze::Freezer;
use super::schedule::Batches;
use super::unit::Unit;
use super::worker::Worker;
use crate::backend::{Backend, Body, Compiled, Context};
use crate::ir::{FunctionId, Linkage, RuntimeFunction, RuntimeLayer, id, index, reset_bits};
use crate::opt::{DEAD_FUNCTIONS, Job, Library, Plan};
use crate::options::{OptLevel, Options};
use crate::source::{MAX_PROBLEMS, Problem, Span};
use crate::timing::{Meter, Timings};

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
    plan: Plan,
    callee_plan: Plan,
    runtime_plan: Plan,
    freezer: Freezer,
    workers: Vec<Worker>,
    batches: Batches,
    /// By function.
    compiled: Vec<Option<Body>>,
    reached: BitVec,
    worklist: Vec<FunctionId>,
    needed: Vec<Body>,
    pub dumps: String,
}

impl Crew {
    /// # Errors
    /// Why the options cannot be followed.
    pub fn new(options: &Options) -> Result<Crew, String> {
        let (plan, runtime_plan) = (Plan::new(options)?, Plan::for_runtime(options));
        Ok(Crew {
            callee_plan: plan.for_callees(),
            plan,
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
            unit.problems.push(missing.with_help("add `fn main(): int`, or build a library with `-c`"));
        }

        self.batches.divide(&unit.bodies[..unit.function_count]);
        let threads = options.threads.clamp(1, self.batches.count());
        self.workers.resize_with(threads.max(self.workers.len()), Worker::default);
        backends.resize_with(threads.max(backends.len()), B::default);
        backends.iter_mut().for_each(B::clear);

        let thorough = options.opt_level >= OptLevel::O2;
        let Target { unwind, text, .. } = target;
        let context = Context { module: &unit.module, sources: &unit.sources, thorough, unwind, text };
        let (mut is_broken, backends) = (unit.is_broken, &mut backends[..threads]);
        loop {
            self.run_workers(unit, &context, options, target.needs_code, is_broken, backends)?;
            match self.problems(unit)? {
                (problems, _) if problems.is_empty() => break,
                (_, true) if !is_broken => is_broken = true,
                (problems, _) => return Err(Failure::Problems(problems)),
            }
        }
        self.needed.clear();
        if target.needs_code {
            self.find_needed(unit, &Context { thorough: false, ..context }, backends)?;
        }
        Ok(())
    }

    /// The result of the last build.
    pub fn compiled<'a, B>(&'a self, unit: &'a Unit, backends: &'a [B]) -> Compiled<'a, B> {
        Compiled { module: &unit.module, sources: &unit.sources, backends, bodies: &self.needed }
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
        let Crew { plan, callee_plan, freezer, batches, workers, .. } = self;
        let library = match needs_code && !only_syntax {
            true => freezer.freeze(
                unit,
                context,
                callee_plan,
                options.debug_info,
                batches,
                &mut workers[..backends.len()],
            )?,
            false => Library::default(),
        };
        let needs_code = AtomicBool::new(needs_code && unit.problems.is_empty());
        batches.share(workers.iter_mut().zip(backends), |(worker, backend)| {
            while let Some(batch) = batches.take() {
                let start = worker.meter.timings.is_some().then(Instant::now);
                for id in batch.clone().map(id).filter(|&id| unit.bodies[index(id)].len > 0) {
                    let (job, backend) =
                        (Job { context, plan, library, id }, needs_code.load(Relaxed).then_some(&mut *backend));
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

    /// `dead-functions`: one traversal from the entry points, which compiles each runtime function that it meets.
    fn find_needed<B: Backend>(&mut self, unit: &Unit, context: &Context, backends: &mut [B]) -> Result<(), Failure> {
        let Crew { plan, runtime_plan, workers, compiled, reached, worklist, needed, dumps, .. } = self;
        let lap = workers[0]
            .meter
            .begin(if plan.drops_dead_functions { DEAD_FUNCTIONS } else { "link" }, || unit.function_count);
        compiled.clear();
        compiled.resize(unit.bodies.len(), None);
        let mut all_dumps = Vec::new();
        for results in workers.iter_mut().map(|worker| &mut worker.results) {
            results.bodies.drain(..).for_each(|body| compiled[index(body.function)] = Some(body));
            all_dumps.append(&mut results.dumps);
        }
        all_dumps.sort_by_key(|(function, _)| *function);
        dumps.extend(all_dumps.into_iter().map(|(_, text)| text));

        reset_bits(reached, unit.bodies.len());
        worklist.clear();
        let mut reach = |worklist: &mut Vec<FunctionId>, function: FunctionId| {
            if !reached.replace(index(function), true) && unit.bodies[index(function)].len > 0 {
                worklist.push(function);
            }
        };
        let own = unit.module.functions.iter().take(unit.function_count);
        let roots = own.filter(|(_, function)| !plan.drops_dead_functions || function.linkage == Linkage::Exported);
        let entries = [RuntimeFunction::Start, RuntimeFunction::Finish].map(|entry| unit.module.runtime(entry));
        roots.map(|(id, _)| id).chain(entries.into_iter().flatten()).for_each(|root| reach(worklist, root));
        while let Some(id) = worklist.pop() {
            if unit.is_runtime(id) {
                let (job, worker) =
                    (Job { context, plan: runtime_plan, library: Library::default(), id }, &mut workers[0]);
                let timings: Option<Timings> = worker.meter.timings.take();
                worker.guarded(unit, id, |worker| worker.compile(unit, &job, false, Some(&mut backends[0])));
                worker.meter.timings = timings;
                compiled[index(id)] = worker.results.bodies.pop();
            }
            let Some(body) = compiled[index(id)] else { return Err(why_missing(workers, id)) };
            backends[body.backend as usize].for_each_reference(body.number, |callee| reach(worklist, callee));
        }
        needed.extend(reached.iter_ones().filter_map(|function| compiled[function]));
        workers[0].meter.end(lap, || needed.partition_point(|body| !unit.is_runtime(body.function)));
        Ok(())
    }
}

#[cold]
fn why_missing(workers: &mut [Worker], function: FunctionId) -> Failure {
    let too_large = workers.iter().flat_map(|worker| &worker.results.too_large);
    if let Some((_, problem)) = too_large.into_iter().find(|(id, _)| *id == function) {
        return Failure::Problems(vec![problem.clone()]);
    }
    let results = &mut workers[0].results;
    results
        .internal_error
        .take()
        .map_or_else(|| Failure::Problems(std::mem::take(&mut results.problems)), Failure::Internal)
}
