//! Checks and compiles every function of a program, on any number of threads.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::batches::Batches;
use super::freeze::Freezer;
use super::goal::Goal;
use super::program::{PassLists, Program};
use super::reach::Reach;
use super::regions::Task;
use super::revise::Reviser;
use super::unit::Unit;
use super::worker::{Failure, Worker};
use crate::front::Declared;
use crate::ir::{id, index};
use crate::opt::{PassContext, PassList};
use crate::options::{OptLevel, Options};
use crate::support::crew::Crew;
use crate::support::helpers::Helpers;
use crate::support::source::{MAX_PROBLEMS, Problem, Span};
use crate::support::timing::Meter;
use crate::target::{Backend, Compiled, Context, InstructionSet};

/// How far the workers take each function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    /// Declarations may be missing, which would give false errors.
    Syntax,
    Types,
    Code,
}

/// The workers of one compiler, and what they have made of the current program.
#[derive(Default)]
pub struct Pipeline {
    passes: PassLists,
    freezer: Freezer,
    reviser: Reviser,
    workers: Vec<Worker>,
    batches: Batches,
    reach: Reach,
    pub dumps: String,
}

impl Pipeline {
    /// # Errors
    /// Why the options cannot be followed.
    pub fn new(options: &Options) -> Result<Pipeline, String> {
        let program = PassList::new(options)?;
        let passes = PassLists {
            callees: program.for_callees(),
            studies: program.for_study(),
            program,
            runtime: PassList::at_o1(options),
        };
        Ok(Pipeline { passes, workers: vec![Worker::default()], ..Pipeline::default() })
    }

    /// The meter of the caller's thread.
    pub fn meter(&mut self) -> &mut Meter {
        &mut self.workers[0].meter
    }

    /// Drops the scratch memory that a panic may have left in any state.
    pub fn recover(&mut self) {
        self.workers = vec![Worker::default()];
        (self.freezer, self.reviser) = Default::default();
    }

    /// Builds `unit`, leaving its code in `backends`.
    pub fn build<B: Backend>(
        &mut self,
        unit: &mut Unit,
        options: &Options,
        goal: Goal,
        helpers: &mut Helpers,
        backends: &mut Vec<B>,
    ) -> Result<(), Failure> {
        let declared = self.declare(unit, goal, options.threads, helpers);
        self.batches.divide(&unit.bodies[..unit.function_count]);
        let threads = options.threads.clamp(1, self.batches.most_threads(options.region_size));
        helpers.expect(threads);
        self.workers.resize_with(threads.max(self.workers.len()), Worker::default);
        backends.resize_with(threads.max(backends.len()), B::default);
        backends.iter_mut().for_each(B::clear);
        let backends = &mut backends[..threads];
        if goal.needs_code {
            backends.iter_mut().for_each(|backend| backend.expect_source(self.batches.bytes() / threads));
        }

        let mut depth = match declared {
            Declared { is_incomplete: true, .. } => Depth::Syntax,
            _ if goal.needs_code && declared.problems.is_empty() => Depth::Code,
            _ => Depth::Types,
        };
        let has_all_code = loop {
            let has_all_code =
                self.run_workers(unit, &context::<B>(unit, goal, options), options, depth, helpers, backends)?;
            match self.problems(&declared.problems)? {
                (problems, _) if problems.is_empty() => break has_all_code,
                (_, true) if depth != Depth::Syntax => depth = Depth::Syntax,
                (problems, _) => return Err(Failure::Problems(problems)),
            }
        };
        self.reach.needed.clear();
        if !goal.needs_code {
            return Ok(());
        }
        if has_all_code {
            unit.release_names();
        }
        let Pipeline { passes, freezer, workers, batches, reach, .. } = self;
        let context = &context::<B>(unit, goal, options);
        let mut program = Program::new(unit, options, context, passes);
        if !has_all_code {
            program.callees.candidates = freezer.freeze(&program, batches, helpers, &mut workers[..threads])?;
        }
        let found = reach.find_needed(&program, workers, backends);
        self.collect_dumps();
        found
    }

    fn declare(&mut self, unit: &mut Unit, goal: Goal, threads: usize, helpers: &mut Helpers) -> Declared {
        let Worker { scratch, meter, .. } = &mut self.workers[0];
        let (lap, start) = (meter.begin("declare", || unit.file_count), Instant::now());
        let mut declared = unit.declare(goal.layer, scratch, &mut Crew { threads, helpers, meter });
        meter.end(lap, || unit.function_count + unit.module.globals.len());
        meter.add_event("declare", 0, start);
        if goal.needs_main && unit.module.main.is_none() && !declared.is_incomplete {
            let missing = Problem::new(Span::default(), "an executable needs a `main` function");
            let help = format!("add `{}`, or build a library with `-c`", unit.front_end().main_signature());
            declared.problems.push(missing.with_help(help));
        }
        declared
    }

    /// Puts the workers' dumps in source order.
    fn collect_dumps(&mut self) {
        let mut texts: Vec<_> = self.workers.iter_mut().flat_map(|worker| worker.results.dumps.drain(..)).collect();
        texts.sort_by_key(|(function, _)| *function);
        self.dumps.extend(texts.into_iter().map(|(_, text)| text));
    }

    /// The result of the last build.
    pub fn compiled<'a, B>(&'a self, unit: &'a Unit, backends: &'a [B]) -> Compiled<'a, B> {
        Compiled { module: &unit.module, sources: &unit.sources, backends, bodies: &self.reach.needed }
    }

    /// Says whether code was still being made at the end.
    fn run_workers<B: Backend>(
        &mut self,
        unit: &Unit,
        context: &Context,
        options: &Options,
        depth: Depth,
        helpers: &mut Helpers,
        backends: &mut [B],
    ) -> Result<bool, Failure> {
        for (number, worker) in (0..).zip(&mut self.workers) {
            worker.number = number;
            worker.results.clear();
            if options.timings {
                worker.meter.timings.get_or_insert_default();
            }
        }
        let Pipeline { passes, freezer, reviser, batches, workers, .. } = self;
        let mut program = Program::new(unit, options, context, passes);
        if depth == Depth::Code {
            program.callees.candidates = freezer.freeze(&program, batches, helpers, &mut workers[..backends.len()])?;
        }
        // The first error makes code needless. So does more code than an output can hold, until `Reach` has shown
        // which of it is dead.
        let (passes, needs_code) = (&passes.program, AtomicBool::new(depth == Depth::Code));
        let code_bytes = AtomicU64::new(0);
        let count_code = |added: u64| {
            if B::CODE_LIMIT.is_some_and(|limit| code_bytes.fetch_add(added, Relaxed) + added > limit.bytes) {
                needs_code.store(false, Relaxed);
            }
        };
        let task = |id| Task { unit, options, request: PassContext { context, passes, callees: program.callees, id } };
        // A function that is a large share of the work waits, once it is cut, until every thread is free for it.
        let (largest_alone, waiting) = (batches.largest_for_one_of(backends.len()), Mutex::new(Vec::new()));
        batches.share(helpers, workers.iter_mut().zip(&mut *backends), |(worker, backend)| {
            while let Some(batch) = batches.take() {
                let (start, known) = (worker.meter.timings.is_some().then(Instant::now), worker.results.bodies.len());
                for id in batch.clone().map(id).filter(|&id| unit.has_body(id)) {
                    let (task, backend) = (task(id), needs_code.load(Relaxed).then_some(&mut *backend));
                    worker.guarded(unit, id, |worker| match backend {
                        _ if depth == Depth::Syntax => worker.parse(unit, options, id),
                        None => worker.compile::<B>(unit, options, &task.request, None),
                        Some(backend) => match task.cut::<B>(worker) {
                            Some(cut) if unit.bodies[index(id)].len > largest_alone => {
                                waiting.lock().unwrap_or_else(PoisonError::into_inner).push(cut);
                            }
                            cut => task.compile_alone(cut, worker, backend),
                        },
                    });
                    if !worker.results.problems.is_empty() || !worker.results.too_large.is_empty() {
                        needs_code.store(false, Relaxed);
                    }
                    if worker.results.problems.len() > MAX_PROBLEMS || worker.results.internal_error.is_some() {
                        return batches.stop();
                    }
                }
                count_code(worker.results.bodies[known..].iter().map(|body| backend.size_of(body.number) as u64).sum());
                if let Some(start) = start.filter(|_| !batch.is_empty()) {
                    let name = format!("{} functions from `{}`", batch.len(), unit.name_of(id(batch.start)));
                    worker.meter.add_event(name, worker.number as usize, start);
                }
            }
        });
        let mut waiting = waiting.into_inner().unwrap_or_else(PoisonError::into_inner);
        waiting.sort_unstable_by_key(|cut| cut.id);
        for cut in waiting {
            let (task, known) = (task(cut.id), workers[0].results.bodies.len());
            if needs_code.load(Relaxed) {
                task.compile_together(cut, helpers, workers, backends);
            } else {
                workers[0].guarded(unit, cut.id, |worker| worker.compile::<B>(unit, options, &task.request, None));
            }
            let added = workers[0].results.bodies[known..].iter();
            count_code(added.map(|body| backends[body.backend as usize].size_of(body.number) as u64).sum());
        }
        if needs_code.load(Relaxed) && workers.iter().all(|worker| worker.results.internal_error.is_none()) {
            reviser.revise(&program, helpers, &mut workers[..backends.len()], backends);
        }
        let (first, others) = workers.split_first_mut().expect("there is always a worker");
        if let Some(timings) = &mut first.meter.timings {
            others.iter_mut().filter_map(|worker| worker.meter.timings.take()).for_each(|other| timings.merge(other));
        }
        Ok(needs_code.into_inner())
    }

    /// The first problems, and whether one of them shows that the outline took two functions for one.
    fn problems(&mut self, of_top_level: &[Problem]) -> Result<(Vec<Problem>, bool), Failure> {
        let mut problems = of_top_level.to_vec();
        for results in self.workers.iter_mut().map(|worker| &mut worker.results) {
            results.internal_error.take().map_or(Ok(()), |place| Err(Failure::Internal(place)))?;
            problems.append(&mut results.problems);
        }
        problems.sort_by_key(|problem| problem.span.start);
        problems.truncate(MAX_PROBLEMS + 1);
        // What lies beyond the last problem may or may not have been looked at, depending on the threads.
        let is_shown = |start| problems.last().is_some_and(|last| start <= last.span.start);
        let has_hidden_function =
            self.workers.iter().any(|worker| worker.results.first_hiding_body.is_some_and(is_shown));
        Ok((problems, has_hidden_function))
    }
}

fn context<'a, B: Backend>(unit: &'a Unit, Goal { unwind, text, .. }: Goal, options: &Options) -> Context<'a> {
    let instruction_set = InstructionSet::of(options.processor, unit.module.is_loaded);
    let (capabilities, thorough) = (B::capabilities(instruction_set), options.opt_level >= OptLevel::O2);
    Context { module: &unit.module, sources: &unit.sources, capabilities, instruction_set, thorough, unwind, text }
}
