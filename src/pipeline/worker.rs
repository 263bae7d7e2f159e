//! One thread's workspace, which takes a function from text to code.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use bumpalo::Bump;

use super::regions::{CompiledRegion, CutFunction, Progress};
use super::unit::Unit;
use crate::front::{Invalid, Scratch};
use crate::ir::{Frozen, FunctionId, Op, index};
use crate::opt::{Optimizer, PassContext, PassList};
use crate::options::Options;
use crate::support::guard::guard;
use crate::support::source::Problem;
use crate::support::timing::{Fallback, Meter};
use crate::target::{Backend, CodeLocation, Context};

/// In operators and statements. A region's instructions, and what the passes know of them, then stay in cache.
const REGION_SIZE: u32 = 16384;

/// Why a program gave no code.
pub enum Failure {
    /// In source order.
    Problems(Vec<Problem>),
    /// A fault in sic, and where it happened.
    Internal(String),
}

/// The passes for each kind of function.
#[derive(Default)]
pub struct PassLists {
    pub program: PassList,
    /// For a small function, before it is frozen.
    pub callees: PassList,
    pub runtime: PassList,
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
    /// Where the first body that hides another function begins.
    pub first_hiding_body: Option<u32>,
    pub dumps: Vec<(FunctionId, String)>,
    pub internal_error: Option<String>,
}

impl Results {
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.problems.clear();
        self.too_large.clear();
        self.dumps.clear();
        (self.first_hiding_body, self.internal_error) = (None, None);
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
    pub fn compile<B: Backend>(
        &mut self,
        unit: &Unit,
        options: &Options,
        request: &PassContext,
        backend: Option<&mut B>,
    ) {
        let Some(backend) = backend else { return self.compile_whole::<B>(unit, options, request, None) };
        if let Some(cut) = self.cut::<B>(unit, options, request.id) {
            self.compile_regions(request, &cut, backend);
            if self.join(unit, options, request, cut, |code, bytes| backend.set_shared_bytes(code.number, bytes)) {
                return;
            }
        }
        self.compile_whole(unit, options, request, Some(backend));
    }

    #[inline]
    pub fn cut<'a, B: Backend>(
        &mut self,
        unit: &'a Unit,
        options: &Options,
        id: FunctionId,
    ) -> Option<CutFunction<'a>> {
        let size = options.region_size.map_or(REGION_SIZE, NonZeroU32::get);
        if !B::TAKES_REGIONS || unit.is_runtime(id) || unit.bodies[index(id)].len < size {
            return None;
        }
        let start = Instant::now();
        let regions = unit.front_end().cut(&unit.body(id, options), size, &mut self.scratch, &mut self.meter)?;
        Some(CutFunction::new(id, regions, start.elapsed()))
    }

    /// Takes regions until none is left.
    pub fn compile_regions<B: Backend>(&mut self, request: &PassContext, cut: &CutFunction, backend: &mut B) {
        let start = Instant::now();
        while let Some(number) = cut.take() {
            match self.compile_region(request, cut, number, backend) {
                Some(region) => cut.progress().compiled.push(region),
                None => cut.fail(),
            }
        }
        let mut progress = cut.progress();
        progress.time += start.elapsed();
        progress.fell_back.append(&mut self.meter.fell_back);
    }

    fn compile_region<B: Backend>(
        &mut self,
        request: &PassContext,
        cut: &CutFunction,
        number: usize,
        backend: &mut B,
    ) -> Option<CompiledRegion> {
        let function = cut.regions.lower(number, &mut self.scratch, &mut self.meter)?;
        self.optimizer.run_region(request, function, &mut self.meter, |_| cut.wait_for_turn(number))?;
        self.optimizer.pack_frame(request, function, &mut self.meter);
        let body = backend.compile(request.context, cut.id, function, &mut self.meter).ok()?;
        let code = CodeLocation { function: cut.id, backend: self.number, number: body };
        let goes_on = function.layout.iter().rev().any(|&block| function.terminator(block).op == Op::NextRegion);
        Some(CompiledRegion { number, code, goes_on, shared_bytes: function.region.shared_bytes })
    }

    /// Adds the regions to the results, unless one has failed. `set_shared_bytes` passes each later one to its back end.
    pub fn join(
        &mut self,
        unit: &Unit,
        options: &Options,
        request: &PassContext,
        cut: CutFunction,
        mut set_shared_bytes: impl FnMut(CodeLocation, u32),
    ) -> bool {
        let Some(Progress { compiled, time, fell_back }) = cut.finish() else { return false };
        compiled[1..].iter().for_each(|region| set_shared_bytes(region.code, compiled[0].shared_bytes));
        self.results.bodies.extend(compiled.iter().map(|region| region.code));
        self.meter.fell_back = fell_back;
        self.record_time(unit, request.id, time);
        if request.passes.dumps(unit.name_of(request.id)) {
            // A dump shows the function in one piece, so the passes run again on that.
            let meter = &mut Meter::default();
            if let Ok(function) = unit.front_end().lower(&unit.body(request.id, options), &mut self.scratch, meter) {
                self.optimizer.run(request, function, meter);
                self.results.dumps.push((request.id, std::mem::take(&mut self.optimizer.dumps)));
            }
        }
        true
    }

    pub fn compile_whole<B: Backend>(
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
            Err(Invalid { problems, hides_function }) => {
                if hides_function {
                    let first = self.results.first_hiding_body.get_or_insert(body.text.start);
                    *first = body.text.start.min(*first);
                }
                return self.results.problems.extend(problems);
            }
        };
        let Some(backend) = backend else { return };

        self.optimizer.run(request, function, &mut self.meter);
        if !self.optimizer.dumps.is_empty() {
            self.results.dumps.push((id, std::mem::take(&mut self.optimizer.dumps)));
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
                return self.compile_whole(unit, options, &PassContext { context, passes, ..*request }, Some(backend));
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
        if !unit.has_body(request.id) || !front_end.may_be_small(&body, largest, &mut self.scratch) {
            return None;
        }
        let function = front_end.lower(&body, &mut self.scratch, &mut self.meter).ok()?;
        self.optimizer.freeze(request, function, &mut self.meter, bump)
    }

    /// Looks only for syntax errors.
    pub fn parse(&mut self, unit: &Unit, options: &Options, id: FunctionId) {
        let problems = unit.front_end().syntax_problems(&unit.body(id, options), &mut self.scratch, &mut self.meter);
        self.results.problems.extend(problems);
    }

    /// Ends the function `id`, which took `time`.
    #[inline]
    fn record_time(&mut self, unit: &Unit, id: FunctionId, time: Duration) {
        let fell_back = self.meter.fell_back.drain(..);
        let Some(timings) = self.meter.timings.as_mut().filter(|_| !unit.is_runtime(id)) else { return };
        let name = || unit.name_of(id).to_owned();
        let file = || unit.sources.all()[unit.sources.index_at(unit.bodies[index(id)].start)].name().to_owned();
        timings.add_function(time, || (name(), file()));
        timings.fallbacks.extend(fell_back.map(|pass| Fallback { function: name(), pass }));
    }
}
