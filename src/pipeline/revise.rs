//! The last of -O2's rounds, which most programs do without. Only an optimised function shows that it is small after all,
//! or pure. Each that is wished to be is studied, and the callers that gain are compiled again.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bumpalo::Bump;

use super::program::Program;
use super::unit::Unit;
use super::worker::Worker;
use crate::ir::{Declaration, FunctionId, Table, Traits, index};
use crate::opt::{Callees, Classes, InlineCandidates, PassContext, PureFunctions, Study, Wish};
use crate::support::helpers::Helpers;
use crate::target::Backend;

/// How many functions deep the calls of a pure one may go.
const DEEPEST_PURE: usize = 3;
/// Optimising a longer body again, in bytes, is not worth the chance that it is pure.
const LONGEST_PURE: u32 = 32 << 10;

#[derive(Default)]
pub struct Reviser {
    tables: Bump,
    /// One for each thread.
    bumps: Vec<Bump>,
    wishes: Vec<Wish>,
    is_small: Table<Declaration, bool>,
    /// The functions to study, and then those to compile again.
    functions: Vec<FunctionId>,
    /// Those that would be of use if they were pure, and what each reads if it is.
    hopefuls: Vec<FunctionId>,
    reads: Table<Declaration, Option<Classes>>,
}

impl Reviser {
    pub fn revise<B: Backend>(
        &mut self,
        program: &Program,
        helpers: &mut Helpers,
        workers: &mut [Worker],
        backends: &mut [B],
    ) {
        self.gather_wishes(program, workers);
        if self.wishes.is_empty() {
            return;
        }
        let (Reviser { tables, bumps, wishes, functions, hopefuls, reads, .. }, count) =
            (self, program.unit.function_count);
        tables.reset();
        bumps.resize_with(bumps.len().max(workers.len()), Bump::new);
        bumps.iter_mut().for_each(Bump::reset);
        let studies = &*tables.alloc_slice_fill_with(count, |_| OnceLock::new());
        list(functions, wishes.iter().map(|wish| wish.callee));
        let next = &AtomicUsize::new(0);
        helpers.share(workers.iter_mut().zip(bumps).take(functions.len()), |(worker, bump)| {
            let bump: &Bump = bump;
            while let Some(&function) = functions.get(next.fetch_add(1, Relaxed)) {
                studies[index(function)].get_or_init(|| worker.study(program, function, bump));
            }
        });
        list(hopefuls, wishes.iter().filter(|wish| wish.is_repeated).map(|wish| wish.callee));
        find_pure(program, hopefuls, reads, |function| {
            studies[index(function)].get_or_init(|| workers[0].study(program, function, tables))
        });

        let bodies = tables.alloc_slice_fill_with(count, |at| program.callees.candidates.0.get(at).copied().flatten());
        for wish in wishes.iter().filter(|wish| wish.is_hot) {
            bodies[index(wish.callee)] = studies[index(wish.callee)].get().and_then(|study| study.body.as_ref());
        }
        let callees = Callees { candidates: InlineCandidates(bodies), pure: PureFunctions(reads) };
        let gains = |wish: &&Wish| {
            (wish.is_hot && callees.candidates.get(wish.callee).is_some())
                || (wish.is_repeated && reads[wish.callee].is_some())
        };
        list(functions, wishes.iter().filter(gains).map(|wish| wish.caller));
        workers
            .iter_mut()
            .for_each(|worker| worker.results.forget(|function| functions.binary_search(&function).is_ok()));
        let (Program { unit, options, context, passes, .. }, next) = (*program, &AtomicUsize::new(0));
        helpers.share(workers.iter_mut().zip(backends).take(functions.len()), |(worker, backend)| {
            while let Some(&id) = functions.get(next.fetch_add(1, Relaxed)) {
                let request = &PassContext { context, passes: &passes.program, callees, id };
                worker.guarded(unit, id, |worker| worker.compile(unit, options, request, Some(&mut *backend)));
            }
        });
    }

    /// Keeps the wishes that may come true.
    fn gather_wishes(&mut self, Program { unit, .. }: &Program, workers: &[Worker]) {
        self.wishes.clear();
        if workers.iter().all(|worker| worker.results.wishes.is_empty()) {
            return;
        }
        self.is_small.reset(unit.function_count, false);
        workers.iter().flat_map(|worker| &worker.results.small).for_each(|&function| self.is_small[function] = true);
        for &wish in
            workers.iter().flat_map(|worker| &worker.results.wishes).filter(|wish| !unit.is_runtime(wish.callee))
        {
            let may_be_inlined = !unit.module.functions[wish.callee].traits.has(Traits::NEVER_INLINED);
            let is_hot = wish.is_hot && self.is_small[wish.callee] && may_be_inlined;
            let is_repeated = wish.is_repeated && may_be_pure(unit, wish.callee);
            self.wishes.extend((is_hot || is_repeated).then_some(Wish { is_hot, is_repeated, ..wish }));
        }
    }
}

fn may_be_pure(unit: &Unit, function: FunctionId) -> bool {
    index(function) < unit.function_count && unit.has_body(function) && unit.bodies[index(function)].len <= LONGEST_PURE
}

/// Fills `reads` for the `hopefuls` that are pure, and for their callees, which it adds to them.
fn find_pure<'a>(
    Program { unit, .. }: &Program,
    hopefuls: &mut Vec<FunctionId>,
    reads: &mut Table<Declaration, Option<Classes>>,
    mut study: impl FnMut(FunctionId) -> &'a Study<'a>,
) {
    let is_pure_import = |function| unit.pure_imports.get(index(function)).is_some_and(Option::is_some);
    let mut level = 0..hopefuls.len();
    for _ in 1..DEEPEST_PURE {
        for at in level.clone() {
            let callees = study(hopefuls[at]).pure.iter().map(|body| &body.callees[..]);
            let all_may_be = |callees: &&[_]| callees.iter().all(|&it| may_be_pure(unit, it) || is_pure_import(it));
            hopefuls.extend(callees.filter(all_may_be).flatten().filter(|&&it| !is_pure_import(it)));
        }
        level = level.end..hopefuls.len();
    }
    reads.reset(unit.function_count, None);
    reads.iter_mut().zip(unit.pure_imports.iter()).for_each(|(all, &import)| *all = import);
    for &function in hopefuls.iter().rev() {
        let of_callee = |all, &callee: &FunctionId| Some(all | (*reads.get(index(callee))?)?);
        let found = study(function).pure.as_ref().and_then(|body| body.callees.iter().try_fold(body.reads, of_callee));
        reads[function] = reads[function].or(found);
    }
}

/// Fills `list` with each of `functions` once, in order.
fn list(list: &mut Vec<FunctionId>, functions: impl Iterator<Item = FunctionId>) {
    list.clear();
    list.extend(functions);
    list.sort_unstable();
    list.dedup();
}
