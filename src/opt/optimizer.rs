//! Runs a list of passes: one loop gives every pass its timer, its dumps and its verifier run.

use std::fmt::Write;
use std::ops::DerefMut;

use bumpalo::Bump;

use super::analyses::Analyses;
use super::early::calls::is_recursive;
use super::environment::{Callees, Environment};
use super::frame;
use super::outcome::Outcome;
use super::pass_list::{ListedPass, PassList};
use super::regions::{self, SharedFrame, Summary};
use super::ssa::simplify::Parts;
use super::study::{self, Study, Wish};
use super::table::{Cause, Pass, Work, run_shared};
use super::workspace::Workspace;
use crate::ir::text;
use crate::ir::verify::Verifier;
use crate::ir::{Frozen, Function, FunctionId};
use crate::options::OptLevel;
use crate::support::timing::Meter;
use crate::target::Context;

/// The tidying passes run again if one instruction in this many may be a leftover.
const TIDYING_SHARE: usize = 200;

/// Which function to optimise, and how.
#[derive(Clone, Copy)]
pub struct PassContext<'a> {
    pub context: &'a Context<'a>,
    pub passes: &'a PassList,
    pub callees: Callees<'a>,
    pub id: FunctionId,
}

impl<'a> PassContext<'a> {
    fn environment(&self) -> Environment<'a> {
        let PassContext { context, passes, callees: Callees { candidates, pure }, id } = *self;
        Environment {
            module: context.module,
            id,
            capabilities: context.capabilities,
            inline_limits: passes.inline_limits,
            simplifies: passes.simplifies,
            candidates,
            pure,
        }
    }
}

/// One thread's optimiser.
#[derive(Default)]
pub struct Optimizer {
    workspace: Workspace,
    regions: regions::Scratch,
    verifier: Verifier,
    /// What the cached analyses are verified against.
    fresh_analyses: Analyses,
    /// What the list asked to see, until someone takes it.
    pub dumps: String,
}

impl Optimizer {
    pub fn run(&mut self, request: &PassContext, function: &mut Function, meter: &mut Meter) {
        self.workspace.editor.clear();
        self.verify(request, function);
        self.run_steps(&request.passes.steps, request, function, meter);
    }

    /// What a region that has just been lowered leaves true for the later ones.
    pub fn summarise(&mut self, function: &Function, meter: &mut Meter) -> Summary {
        let lap = meter.begin(regions::NAME, || 0);
        let summary = self.regions.facts.summarise(function);
        meter.end(lap, || 0);
        summary
    }

    /// As [`Optimizer::run`], for a region. It removes dead instructions during its turn with the shared frame, which
    /// `wait_for_turn` gives. It fails if that does, or if the function is better left whole.
    pub fn run_region<Turn: DerefMut<Target = SharedFrame>>(
        &mut self,
        request: &PassContext,
        function: &mut Function,
        summary: &Summary,
        meter: &mut Meter,
        wait_for_turn: impl FnOnce() -> Option<Turn>,
    ) -> Option<()> {
        let [before, during, after] = request.passes.around_turn();
        let is_thorough = request.context.thorough || after.iter().any(|step| step.pass.level > OptLevel::O1);
        // Recursion can become a loop only in one piece.
        if is_thorough && is_recursive(function, request.id) {
            return None;
        }
        self.workspace.editor.clear();
        self.regions.facts.apply(function, summary);
        self.verify(request, function);
        self.run_steps(before, request, function, meter);

        let mut frame = wait_for_turn()?;
        regions::mark_live_out(function, &frame);
        self.run_steps(during, request, function, meter);
        let lap = meter.begin(regions::NAME, || function.size());
        if let Outcome::FellBack = regions::place(function, &mut frame, &mut self.regions, is_thorough) {
            meter.fell_back.push(regions::NAME);
        }
        if frame.is_wasteful() {
            return None;
        }
        drop(frame);
        regions::finish(function, &self.regions);
        meter.end(lap, || function.size());
        self.verify(request, function);
        self.run_steps(after, request, function, meter);
        Some(())
    }

    fn run_steps(&mut self, steps: &[ListedPass], request: &PassContext, function: &mut Function, meter: &mut Meter) {
        let (environment, mut leftovers, mut is_reshaped, mut is_final) = (request.environment(), 0, false, false);
        let share_a_walk = |one: &ListedPass, next: &ListedPass| {
            matches!((one.pass.work, next.pass.work), (Work::Shared(_), Work::Shared(_)))
        };
        for steps in steps.chunk_by(share_a_walk) {
            let dumped = if request.passes.has_dumps { steps } else { &[] };
            for step in dumped.iter().filter(|step| step.dump_before) {
                self.dump(request, function, "before", step.pass.name);
            }
            let is_needless = match steps[0].cause {
                Some(Cause::Reshaping) => !is_reshaped,
                Some(Cause::Leftovers) => leftovers * TIDYING_SHARE < function.insts.len(),
                None => false,
            };
            if !is_needless && !is_final && !matches!(steps[0].pass.work, Work::Program) {
                match self.walk(steps, request, &environment, function, meter) {
                    Outcome::Done => {}
                    Outcome::FellBack => meter.fell_back.push(steps[0].pass.name),
                    Outcome::Leftovers(count) => leftovers += count,
                    Outcome::Reshaped => is_reshaped = true,
                    Outcome::Final => is_final = true,
                }
            }
            for step in dumped.iter().filter(|step| step.dump_after) {
                self.dump(request, function, "after", step.pass.name);
            }
        }
    }

    /// Runs one pass, or several that share a walk. The first of those is given its time.
    #[inline]
    fn walk(
        &mut self,
        steps: &[ListedPass],
        request: &PassContext,
        environment: &Environment,
        function: &mut Function,
        meter: &mut Meter,
    ) -> Outcome {
        let Pass { name, work, level, .. } = *steps[0].pass;
        let lap = meter.begin(name, || function.size());
        // Only the passes of -O1 list what they leave unused.
        if level != OptLevel::O1 {
            function.form.leave_tree();
            function.survey();
        }
        let outcome = if let Work::Each(run) | Work::BeforeSsa(run) = work {
            run(function, &mut self.workspace, environment)
        } else {
            let part = |step: &ListedPass| if let Work::Shared(part) = step.pass.work { part } else { Parts::NONE };
            let parts = steps.iter().map(part).fold(Parts::NONE, Parts::union);
            run_shared(function, &mut self.workspace, environment, parts);
            Outcome::Done
        };
        meter.end(lap, || function.size());
        self.verify(request, function);
        for step in &steps[1..] {
            let lap = meter.begin(step.pass.name, || function.size());
            meter.end(lap, || function.size());
        }
        outcome
    }

    /// The last step before code is made, whatever the list holds.
    #[inline]
    pub fn pack_frame(&mut self, request: &PassContext, function: &mut Function, meter: &mut Meter) {
        if frame::is_needed(function) {
            let lap = meter.begin(frame::NAME, || function.size());
            if let Outcome::FellBack = frame::run(function, &mut self.workspace.frame, request.context.module) {
                meter.fell_back.push(frame::NAME);
            }
            meter.end(lap, || function.size());
            self.verify(request, function);
        }
    }

    /// Runs the list, and keeps the result in `bump` if it is fit to inline.
    pub fn freeze<'a>(
        &mut self,
        request: &PassContext,
        function: &mut Function,
        meter: &mut Meter,
        bump: &'a Bump,
    ) -> Option<Frozen<'a>> {
        self.run(request, function, meter);
        if function.size() > request.passes.inline_limits.in_loop {
            return None;
        }
        self.workspace.editor.commit(function);
        Frozen::new(function, bump)
    }

    /// Adds to `wishes` the calls of a function that has been through the list.
    pub fn find_wishes(&mut self, request: &PassContext, function: &mut Function, wishes: &mut Vec<Wish>) {
        let Workspace { editor, analyses, .. } = &mut self.workspace;
        study::find_wishes(function, editor, analyses, &request.environment(), wishes);
    }

    /// Runs the list, and says what callers can make of the result.
    pub fn study<'a>(
        &mut self,
        request: &PassContext,
        function: &mut Function,
        meter: &mut Meter,
        bump: &'a Bump,
    ) -> Study<'a> {
        self.run(request, function, meter);
        Study::of(function, &mut self.workspace.editor, &request.environment(), bump)
    }

    /// Malformed IR is a fault of the phase that made it, so it is reported as any internal error is.
    #[inline]
    fn verify(&mut self, request: &PassContext, function: &Function) {
        if request.passes.verifies
            && let Some(fault) = self.find_fault(request, function)
        {
            std::panic::resume_unwind(Box::new(fault));
        }
    }

    #[cold]
    fn find_fault(&mut self, request: &PassContext, function: &Function) -> Option<String> {
        let Workspace { editor, analyses, .. } = &self.workspace;
        if let Err(violation) = self.verifier.verify(request.context.module, request.id, function) {
            return Some(format!("it left malformed IR: {}", violation.message));
        } else if editor.has_changes() {
            return Some("it left changes that are not committed".into());
        }
        let stale = analyses.find_stale(editor, function, &mut self.fresh_analyses)?;
        Some(format!("it left stale {stale}"))
    }

    #[cold]
    fn dump(&mut self, request: &PassContext, function: &Function, when: &str, pass: &str) {
        let Context { module, sources, .. } = *request.context;
        if !function.is_region() && request.passes.dumps(module.functions[request.id].name.text(sources)) {
            let _ = writeln!(self.dumps, "// {when} {pass}");
            text::dump_function(module, sources, request.id, function, &mut self.dumps);
        }
    }
}
