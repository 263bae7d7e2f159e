//! `dead-functions`: one traversal from the entry points, which compiles each function that it meets with no code.
//!
//! Those are the runtime's, and in a program with more code than an output can hold, any that the workers only checked.

use std::time::Instant;

use bitvec::vec::BitVec;
use rustc_hash::FxHashMap;

use super::program::Program;
use super::regions::Task;
use super::unit::Unit;
use super::worker::{Failure, Worker};
use crate::ir::{Declaration, FunctionId, GlobalId, Linkage, Referent, RuntimeFunction, Traits, id, index, reset_bits};
use crate::opt::{Callees, DEAD_FUNCTIONS, PassContext};
use crate::target::{Backend, CodeLocation, Context};

#[derive(Default)]
pub struct Reach {
    /// By function.
    compiled: Vec<Option<CodeLocation>>,
    /// The code of the later regions of each function that was cut.
    later_regions: FxHashMap<FunctionId, Vec<CodeLocation>>,
    reached: BitVec,
    reached_globals: BitVec,
    /// Reached globals whose pointers are still to be followed.
    globals: Vec<GlobalId>,
    /// Reached functions to visit. Those with code go first, so that the limit on code is found before more is made.
    with_code: Vec<CodeLocation>,
    without_code: Vec<FunctionId>,
    /// The functions to write, in the order of their ids.
    pub needed: Vec<CodeLocation>,
}

impl Reach {
    pub fn find_needed<B: Backend>(
        &mut self,
        program: &Program,
        workers: &mut [Worker],
        backends: &mut [B],
    ) -> Result<(), Failure> {
        let (unit, drops_dead_functions) = (program.unit, program.passes.program.drops_dead_functions);
        let phase = if drops_dead_functions { DEAD_FUNCTIONS } else { "link" };
        let (lap, start) = (workers[0].meter.begin(phase, || unit.function_count), Instant::now());
        self.begin(unit, workers);
        let own = unit.module.functions.iter().take(unit.function_count);
        let is_kept = |function: &Declaration| !drops_dead_functions && !function.traits.has(Traits::INLINE);
        let roots = own.filter(|(_, function)| is_kept(function) || function.linkage == Linkage::Exported);
        let entries = [RuntimeFunction::Start, RuntimeFunction::Finish].map(|entry| unit.module.runtime(entry));
        let entries = entries.iter().flatten().chain(&unit.module.constructors).chain(&unit.module.destructors);
        roots.map(|(id, _)| id).chain(entries.copied()).for_each(|root| self.reach(unit, Referent::Function(root)));
        for (global, _) in unit.module.globals.iter().filter(|(_, global)| global.is_exported) {
            self.reach(unit, Referent::Global(global));
        }
        let first_root = id(self.reached.first_one().unwrap_or(0) as u32);

        let mut code_bytes = 0;
        loop {
            let body = if let Some(body) = self.with_code.pop() {
                body
            } else if let Some(global) = self.globals.pop() {
                unit.module.pointers_of(global).iter().for_each(|pointer| self.reach(unit, pointer.referent));
                continue;
            } else if let Some(function) = self.without_code.pop() {
                program.compile(function, workers, &mut backends[0])?;
                self.collect(&mut workers[0]);
                self.visit(function);
                continue;
            } else {
                break;
            };
            let backend = &backends[body.backend as usize];
            code_bytes += backend.size_of(body.number) as u64;
            if let Some(limit) = B::CODE_LIMIT.filter(|limit| code_bytes > limit.bytes) {
                return Err(Failure::Problems(vec![(limit.error)(unit.module.functions[first_root].name.span())]));
            }
            backend.for_each_reference(body.number, |referent| self.reach(unit, referent));
        }
        for body in self.reached.iter_ones().filter_map(|function| self.compiled[function]) {
            self.needed.push(body);
            self.needed.extend(self.later_regions.get(&body.function).into_iter().flatten());
        }
        let functions = self.needed.chunk_by(|one, next| one.function == next.function);
        workers[0].meter.end(lap, || functions.filter(|regions| !unit.is_runtime(regions[0].function)).count());
        workers[0].meter.add_event(phase, 0, start);
        Ok(())
    }

    fn begin(&mut self, unit: &Unit, workers: &mut [Worker]) {
        self.compiled.clear();
        self.compiled.resize(unit.module.functions.len(), None);
        self.later_regions.clear();
        workers.iter_mut().for_each(|worker| self.collect(worker));
        reset_bits(&mut self.reached, unit.module.functions.len());
        reset_bits(&mut self.reached_globals, unit.module.globals.len());
        self.globals.clear();
        self.with_code.clear();
        self.without_code.clear();
    }

    fn collect(&mut self, worker: &mut Worker) {
        for body in worker.results.bodies.drain(..) {
            match &mut self.compiled[index(body.function)] {
                Some(_) => self.later_regions.entry(body.function).or_default().push(body),
                first => *first = Some(body),
            }
        }
    }

    #[inline]
    fn reach(&mut self, unit: &Unit, referent: Referent) {
        match referent {
            Referent::Function(function) if unit.has_body(function) && !self.reached.replace(index(function), true) => {
                self.visit(function);
            }
            Referent::Global(global) if !self.reached_globals.replace(index(global), true) => self.globals.push(global),
            _ => {}
        }
    }

    #[inline]
    fn visit(&mut self, function: FunctionId) {
        let Some(body) = self.compiled[index(function)] else { return self.without_code.push(function) };
        self.with_code.push(body);
        self.with_code.extend(self.later_regions.get(&function).into_iter().flatten());
    }
}

impl Program<'_> {
    fn compile<B: Backend>(&self, id: FunctionId, workers: &mut [Worker], backend: &mut B) -> Result<(), Failure> {
        let Program { unit, options, context, passes, callees } = *self;
        let quick = &Context { thorough: false, ..*context };
        let request = if unit.is_runtime(id) {
            PassContext { context: quick, passes: &passes.runtime, callees: Callees::default(), id }
        } else {
            refuse_if_unfit(workers, id)?;
            PassContext { context, passes: &passes.program, callees, id }
        };
        let worker = &mut workers[0];
        let timings = worker.meter.timings.take();
        let task = Task { unit, options, request };
        worker.guarded(unit, id, |worker| task.compile_alone(task.cut::<B>(worker), worker, backend));
        worker.meter.timings = timings;
        if !worker.results.bodies.is_empty() {
            return Ok(());
        }
        refuse_if_unfit(workers, id)?;
        let results = &mut workers[0].results;
        let problems = std::mem::take(&mut results.problems);
        Err(results.internal_error.take().map_or(Failure::Problems(problems), Failure::Internal))
    }
}

/// Fails if a worker has found `function` to be beyond the target or beyond sic.
fn refuse_if_unfit(workers: &[Worker], function: FunctionId) -> Result<(), Failure> {
    let mut unfit =
        workers.iter().flat_map(|worker| worker.results.too_large.iter().chain(&worker.results.unsupported));
    unfit.find(|(id, _)| *id == function).map_or(Ok(()), |(_, problem)| Err(Failure::Problems(vec![problem.clone()])))
}
