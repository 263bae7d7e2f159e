//! The first of -O2's two rounds: optimises the small functions and freezes them, so that the second can inline them
//! on any thread.

use std::time::Instant;

use bumpalo::Bump;
use smallvec::SmallVec;

use super::batches::Batches;
use super::program::{PassLists, Program};
use super::worker::{Failure, Worker};
use crate::ir::{Declaration, Frozen, Function, FunctionId, Table, id, index};
use crate::opt::{Callees, InlineCandidates, PassContext};
use crate::support::helpers::Helpers;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

/// A list of the bodies that one thread has frozen.
struct Found<'a> {
    function: FunctionId,
    body: Frozen<'a>,
    earlier: Option<&'a Found<'a>>,
}

#[derive(Default)]
pub struct Freezer {
    /// One for each thread.
    bumps: Vec<Bump>,
    order: CalleesFirst,
}

#[derive(Default)]
struct CalleesFirst {
    visits: Table<Declaration, Visit>,
    /// A function, and how many of its instructions have been searched for calls.
    stack: Vec<(FunctionId, usize)>,
    thawed: Function,
}

impl Freezer {
    /// A function with an error is left out, for the second round to report.
    pub fn freeze<'a>(
        &'a mut self,
        &Program { unit, options, context, passes: PassLists { callees: passes, .. }, .. }: &Program,
        batches: &Batches,
        helpers: &mut Helpers,
        workers: &mut [Worker],
    ) -> Result<InlineCandidates<'a>, Failure> {
        if passes.inline_limits.in_loop == 0 {
            return Ok(InlineCandidates::default());
        }
        // One more arena holds the table, and the bodies that inlining has enlarged.
        self.bumps.resize_with(self.bumps.len().max(workers.len() + 1), Bump::new);
        self.bumps.iter_mut().for_each(Bump::reset);
        let (shared, bumps) = self.bumps.split_first_mut().expect("there is always a bump");
        let mut lists = SmallVec::<[Option<&Found>; 16]>::from_elem(None, workers.len());
        batches.share(helpers, workers.iter_mut().zip(bumps).zip(&mut lists), |((worker, bump), list)| {
            let (start, bump): (_, &'a Bump) = (Instant::now(), bump);
            for function in std::iter::from_fn(|| batches.take()).flatten().map(id) {
                let request = PassContext { context, passes, callees: Callees::default(), id: function };
                worker.guarded(unit, function, |worker| {
                    if let Some(body) = worker.prepare_callee(unit, options, &request, bump) {
                        *list = Some(bump.alloc(Found { function, body, earlier: *list }));
                    }
                });
            }
            worker.meter.add_event("small functions", worker.number as usize, start);
        });

        let table = shared.alloc_slice_fill_copy(unit.function_count, None);
        for found in lists.into_iter().flat_map(|list| std::iter::successors(list, |found| found.earlier)) {
            table[index(found.function)] = Some(&found.body);
        }
        self.order.visits.reset(table.len(), Visit::NotYet);
        for root in (0..table.len() as u32).map(id) {
            self.order.stack.push((root, 0));
            while let Some(function) = self.order.next_finished(table) {
                let (Some(body), thawed, mut grown) = (table[index(function)], &mut self.order.thawed, None) else {
                    continue;
                };
                let callees = Callees { candidates: InlineCandidates(table), ..Callees::default() };
                let request = PassContext { context, passes, callees, id: function };
                if body.callees().any(|callee| request.callees.candidates.get(callee).is_some()) {
                    body.thaw(thawed);
                    workers[0].guarded(unit, function, |worker| {
                        grown = worker.optimizer.freeze(&request, thawed, &mut worker.meter, shared)
                    });
                    table[index(function)] = grown.map(|body| &*shared.alloc(body));
                }
            }
        }
        let fault = workers.iter_mut().find_map(|worker| worker.results.internal_error.take());
        fault.map_or(Ok(InlineCandidates(table)), |place| Err(Failure::Internal(place)))
    }
}

impl CalleesFirst {
    /// The next function whose callees are all finished. One function of each cycle leaves the table.
    fn next_finished(&mut self, table: &mut [Option<&Frozen>]) -> Option<FunctionId> {
        while let Some((function, searched)) = self.stack.pop() {
            if searched == 0 {
                match self.visits.get_mut(index(function)) {
                    Some(visit @ Visit::NotYet) => *visit = Visit::Open,
                    Some(Visit::Open) => {
                        table[index(function)] = None;
                        continue;
                    }
                    _ => continue,
                }
            }
            match table[index(function)].and_then(|body| body.next_call(searched)) {
                Some((at, callee)) => self.stack.extend([(function, at + 1), (callee, 0)]),
                None => {
                    self.visits[function] = Visit::Done;
                    return Some(function);
                }
            }
        }
        None
    }
}
