//! `dead-functions`: one traversal from the entry points, which compiles each runtime function that it meets.

use bitvec::vec::BitVec;

use super::unit::Unit;
use super::worker::{Failure, PassLists, Worker};
use crate::ir::{FunctionId, Linkage, RuntimeFunction, index, reset_bits};
use crate::opt::{DEAD_FUNCTIONS, InlineCandidates, PassContext};
use crate::options::Options;
use crate::target::{Backend, CodeLocation, Context};

#[derive(Default)]
pub struct Reach {
    /// By function.
    compiled: Vec<Option<CodeLocation>>,
    reached: BitVec,
    worklist: Vec<FunctionId>,
    /// The functions to write, in the order of their ids.
    pub needed: Vec<CodeLocation>,
}

impl Reach {
    pub fn find_needed<B: Backend>(
        &mut self,
        unit: &Unit,
        options: &Options,
        context: &Context,
        passes: &PassLists,
        workers: &mut [Worker],
        backends: &mut [B],
    ) -> Result<(), Failure> {
        let Reach { compiled, reached, worklist, needed } = self;
        let lap = workers[0]
            .meter
            .begin(if passes.program.drops_dead_functions { DEAD_FUNCTIONS } else { "link" }, || unit.function_count);
        compiled.clear();
        compiled.resize(unit.bodies.len(), None);
        for results in workers.iter_mut().map(|worker| &mut worker.results) {
            results.bodies.drain(..).for_each(|body| compiled[index(body.function)] = Some(body));
        }

        reset_bits(reached, unit.bodies.len());
        worklist.clear();
        let mut reach = |worklist: &mut Vec<FunctionId>, function: FunctionId| {
            if !reached.replace(index(function), true) && unit.has_body(function) {
                worklist.push(function);
            }
        };
        let own = unit.module.functions.iter().take(unit.function_count);
        let roots =
            own.filter(|(_, function)| !passes.program.drops_dead_functions || function.linkage == Linkage::Exported);
        let entries = [RuntimeFunction::Start, RuntimeFunction::Finish].map(|entry| unit.module.runtime(entry));
        roots.map(|(id, _)| id).chain(entries.into_iter().flatten()).for_each(|root| reach(worklist, root));
        while let Some(id) = worklist.pop() {
            if unit.is_runtime(id) {
                let (request, worker) = (
                    PassContext { context, passes: &passes.runtime, candidates: InlineCandidates::default(), id },
                    &mut workers[0],
                );
                let timings = worker.meter.timings.take();
                worker.guarded(unit, id, |worker| worker.compile(unit, options, &request, Some(&mut backends[0])));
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
