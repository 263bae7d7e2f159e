//! Compiles a long function in regions, on one thread or on all. If a region fails, the function is compiled whole.

use std::num::NonZeroU32;
use std::time::Instant;

use super::cut_function::{CompiledRegion, CutFunction, Progress};
use super::unit::Unit;
use super::worker::Worker;
use crate::ir::{FunctionId, Op, index};
use crate::opt::{PassContext, small_size};
use crate::options::Options;
use crate::support::helpers::Helpers;
use crate::support::timing::Meter;
use crate::target::{Backend, CodeLocation};

/// In operators and statements. A region's instructions, and what the passes know of them, then stay in cache.
const REGION_SIZE: u32 = 8192;

/// One function to compile.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub unit: &'a Unit,
    pub options: &'a Options,
    pub request: PassContext<'a>,
}

impl<'a> Task<'a> {
    fn id(&self) -> FunctionId {
        self.request.id
    }

    #[inline]
    pub fn cut<B: Backend>(&self, worker: &mut Worker) -> Option<CutFunction<'a>> {
        let (Task { unit, options, request }, id) = (*self, self.id());
        let size = options.region_size.map_or(REGION_SIZE, NonZeroU32::get);
        if !B::TAKES_REGIONS || unit.bodies[index(id)].len < size || unit.is_runtime(id) {
            return None;
        }
        let start = Instant::now();
        let regions = unit.front_end().cut(&unit.body(id, options), size, &mut worker.scratch, &mut worker.meter)?;
        let needs_summaries = request.context.thorough && regions.may_leave_facts();
        Some(CutFunction::new(id, regions, needs_summaries, start.elapsed()))
    }

    /// Compiles it on this thread, in the regions of `cut` if there is one.
    #[inline]
    pub fn compile_alone<B: Backend>(&self, cut: Option<CutFunction>, worker: &mut Worker, backend: &mut B) {
        let is_done = cut.is_some_and(|cut| {
            self.take_regions(&cut, worker, backend);
            self.join(cut, worker, |code, bytes| backend.set_shared_bytes(code.number, bytes))
        });
        if !is_done {
            worker.compile(self.unit, self.options, &self.request, Some(backend));
        }
    }

    /// Has every worker that has a back end take regions of `cut`.
    pub fn compile_together<B: Backend>(
        &self,
        cut: CutFunction,
        helpers: &mut Helpers,
        workers: &mut [Worker],
        backends: &mut [B],
    ) {
        let has_failed = |worker: &Worker| worker.results.internal_error.is_some();
        if workers.iter().any(has_failed) {
            return;
        }
        helpers.share(workers.iter_mut().zip(&mut *backends).take(cut.regions.count()), |(worker, backend)| {
            let start = Instant::now();
            worker.guarded(self.unit, self.id(), |worker| self.take_regions(&cut, worker, backend));
            if has_failed(worker) {
                cut.fail();
            }
            let name = format!("regions of `{}`", self.unit.name_of(self.id()));
            worker.meter.add_event(name, worker.number as usize, start);
        });
        if workers.iter().any(has_failed) {
            return;
        }
        workers[0].guarded(self.unit, self.id(), |worker| {
            if !self
                .join(cut, worker, |code, bytes| backends[code.backend as usize].set_shared_bytes(code.number, bytes))
            {
                self.compile_alone(None, worker, &mut backends[0]);
            }
        });
    }

    fn take_regions<B: Backend>(&self, cut: &CutFunction, worker: &mut Worker, backend: &mut B) {
        let (start, Worker { scratch, optimizer, meter, .. }) = (Instant::now(), &mut *worker);
        while let Some(number) = cut.take_unsummarised() {
            let mut summarise =
                |function: &_, meter: &mut _| cut.add_summary(number, optimizer.summarise(function, meter));
            cut.regions.preview(number, scratch, meter, &mut summarise).unwrap_or_else(|| cut.fail());
        }
        cut.wait_for_summaries();
        while let Some(number) = cut.take() {
            match self.compile_region(cut, number, worker, backend) {
                Some(region) => cut.progress().compiled.push(region),
                None => cut.fail(),
            }
        }
        let mut progress = cut.progress();
        progress.time += start.elapsed();
        progress.fell_back.append(&mut worker.meter.fell_back);
    }

    fn compile_region<B: Backend>(
        &self,
        cut: &CutFunction,
        number: usize,
        worker: &mut Worker,
        backend: &mut B,
    ) -> Option<CompiledRegion> {
        let (Worker { scratch, optimizer, meter, .. }, request) = (&mut *worker, &self.request);
        let function = cut.regions.lower(number, scratch, meter)?;
        optimizer.run_region(request, function, &cut.take_summary(number), meter, || cut.wait_for_turn(number))?;
        let is_small = small_size(function, request.passes.inline_limits).is_some();
        optimizer.pack_frame(request, function, meter);
        let body = backend.compile(request.context, cut.id, function, meter).ok()?;
        // A function past the limit is compiled whole, which checks all its text and gives the error.
        let mut progress = cut.progress();
        progress.code_bytes += backend.size_of(body) as u64;
        if B::CODE_LIMIT.is_some_and(|limit| progress.code_bytes > limit.bytes) {
            return None;
        }
        drop(progress);
        let goes_on = function.layout.iter().rev().any(|&block| function.terminator(block).op == Op::NextRegion);
        let shared_bytes = function.region.shared_bytes;
        let code = CodeLocation { function: cut.id, backend: worker.number, number: body };
        Some(CompiledRegion { number, code, goes_on, shared_bytes, is_small })
    }

    /// Adds the regions to the results, unless one has failed. `set_shared_bytes` passes each later one to its back end.
    fn join(&self, cut: CutFunction, worker: &mut Worker, mut set_shared_bytes: impl FnMut(CodeLocation, u32)) -> bool {
        let Some(Progress { compiled, time, fell_back, .. }) = cut.finish() else { return false };
        let (Task { unit, options, request }, id) = (self, self.id());
        compiled[1..].iter().for_each(|region| set_shared_bytes(region.code, compiled[0].shared_bytes));
        worker.results.bodies.extend(compiled.iter().map(|region| region.code));
        worker.results.small.extend(compiled.iter().all(|region| region.is_small).then_some(id));
        worker.meter.fell_back = fell_back;
        worker.record_time(unit, id, time);
        // A dump shows the function in one piece, so the passes run again on that.
        let meter = &mut Meter::default();
        if request.passes.dumps(unit.name_of(id))
            && let Ok(function) = unit.front_end().lower(&unit.body(id, options), &mut worker.scratch, meter)
        {
            worker.optimizer.run(request, function, meter);
            worker.results.dumps.push((id, std::mem::take(&mut worker.optimizer.dumps)));
        }
        true
    }
}
