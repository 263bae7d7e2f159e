//! Runs a plan: one loop gives every pass its timer, its dumps and its verifier run.

use std::fmt::Write;

use bumpalo::Bump;

use super::analyses::Analyses;
use super::early::candidates::{Frozen, InlineCandidates};
use super::pass_list::{PassList, Step};
use super::quick::{dead_instructions, fold, unreachable};
use super::ssa::simplify;
use super::table::{Pass, Work};
use super::{early, loops, ssa};
use crate::ir::text;
use crate::ir::verify::Verifier;
use crate::ir::{Editor, Function, FunctionId, Op};
use crate::options::OptLevel;
use crate::support::timing::Meter;
use crate::target::Context;

/// A function is tidied if one instruction in this many may be litter.
const TIDYING_SHARE: usize = 200;

/// What the passes know about the function besides its body.
#[derive(Clone, Copy)]
pub struct PassContext<'a> {
    pub context: &'a Context<'a>,
    pub passes: &'a PassList,
    pub candidates: InlineCandidates<'a>,
    pub id: FunctionId,
}

impl PassContext<'_> {
    pub fn is_recursive(&self, function: &Function) -> bool {
        function.insts.values().any(|inst| (inst.op == Op::Call) & (inst.callee() == self.id))
    }
}

/// The memory of every pass. It is cleared, never freed.
#[derive(Default)]
pub struct Scratch {
    pub editor: Editor,
    pub analyses: Analyses,
    /// Whether the pass has run out of its budget of work.
    pub fell_back: bool,
    /// About how many instructions the passes on loops have added or left unused.
    pub litter: usize,
    pub early: early::Scratch,
    pub ssa: ssa::Scratch,
    pub loops: loops::Scratch,
    pub fold: fold::Scratch,
    pub unreachable: unreachable::Scratch,
    pub dead_instructions: dead_instructions::Scratch,
}

/// One thread's optimiser.
#[derive(Default)]
pub struct Optimizer {
    scratch: Scratch,
    verifier: Verifier,
    /// What the plan asked to see, until someone takes it.
    pub dumps: String,
}

impl Optimizer {
    pub fn run(&mut self, job: &PassContext, function: &mut Function, meter: &mut Meter) {
        self.scratch.editor.clear();
        self.scratch.litter = 0;
        self.verify(job, function);
        let share_a_walk =
            |one: &Step, next: &Step| matches!((one.pass.work, next.pass.work), (Work::Shared(_), Work::Shared(_)));
        for steps in job.passes.steps.chunk_by(share_a_walk) {
            for step in steps.iter().filter(|step| step.dump_before) {
                self.dump(job, function, "before", step.pass.name);
            }
            self.walk(steps, job, function, meter);
            for step in steps.iter().filter(|step| step.dump_after) {
                self.dump(job, function, "after", step.pass.name);
            }
        }
    }

    /// The first of the passes that share a walk is given its time.
    #[inline]
    fn walk(&mut self, steps: &[Step], job: &PassContext, function: &mut Function, meter: &mut Meter) {
        let Pass { name, work, level, .. } = *steps[0].pass;
        if matches!(work, Work::Program)
            || (steps[0].is_tidying && self.scratch.litter * TIDYING_SHARE < function.insts.len())
        {
            return;
        }
        let lap = meter.begin(name, || function.size());
        // Only the passes of -O1 list what they leave unused.
        if level != OptLevel::O1 {
            function.form.leave_tree();
        }
        if let Work::Function(run) | Work::BeforeSsa(run) = work {
            run(&mut self.scratch, job, function);
        } else {
            let part = |step: &Step| if let Work::Shared(part) = step.pass.work { part } else { 0 };
            simplify::run(&mut self.scratch, job, function, steps.iter().fold(0, |parts, step| parts | part(step)));
        }
        meter.end(lap, || function.size());
        if std::mem::take(&mut self.scratch.fell_back) {
            meter.fell_back.push(name);
        }
        self.verify(job, function);
        for step in &steps[1..] {
            let lap = meter.begin(step.pass.name, || function.size());
            meter.end(lap, || function.size());
        }
    }

    /// Runs the plan, and keeps the result in `bump` if it is fit to inline.
    pub fn freeze<'a>(
        &mut self,
        job: &PassContext,
        function: &mut Function,
        meter: &mut Meter,
        bump: &'a Bump,
    ) -> Option<Frozen<'a>> {
        self.run(job, function, meter);
        if function.size() > job.passes.inline_limits.in_loop {
            return None;
        }
        self.scratch.editor.commit(function);
        Frozen::new(function, bump)
    }

    /// Malformed IR is a fault of the phase that made it, so it is reported as any internal error is.
    fn verify(&mut self, job: &PassContext, function: &Function) {
        if job.passes.verifies
            && let Err(violation) = self.verifier.verify(job.context.module, job.id, function)
        {
            std::panic::resume_unwind(Box::new(format!("it left malformed IR: {}", violation.message)));
        }
    }

    #[cold]
    fn dump(&mut self, job: &PassContext, function: &Function, when: &str, pass: &str) {
        let Context { module, sources, .. } = *job.context;
        let name = module.functions[job.id].name.text(sources);
        if job.passes.dump_function.as_deref().is_none_or(|wanted| wanted == name) {
            let _ = writeln!(self.dumps, "// {when} {pass}");
            text::print_function(module, sources, job.id, function, &mut self.dumps);
        }
    }
}
