//! Runs a plan: one loop gives every pass its timer, its dumps and its verifier run.

use std::fmt::Write;

use super::plan::Plan;
use super::table::Work;
use super::{dead_instructions, fold, unreachable};
use crate::backend::Context;
use crate::ir::verify::Verifier;
use crate::ir::{Editor, Function, FunctionId};
use crate::sir;
use crate::timing::Meter;

/// What the passes know about the function besides its body.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub context: &'a Context<'a>,
    pub plan: &'a Plan,
    pub id: FunctionId,
}

/// The memory of every pass. It is cleared, never freed.
#[derive(Default)]
pub struct Scratch {
    pub editor: Editor,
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
    pub fn run(&mut self, job: &Job, function: &mut Function, meter: &mut Meter) {
        self.scratch.editor.clear();
        self.verify(job, function);
        for step in &job.plan.steps {
            if step.dump_before {
                self.dump(job, function, "before", step.pass.name);
            }
            if let Work::Function(run) = step.pass.work {
                let lap = meter.begin(step.pass.name, || function.size());
                run(&mut self.scratch, job, function);
                meter.end(lap, || function.size());
                self.verify(job, function);
            }
            if step.dump_after {
                self.dump(job, function, "after", step.pass.name);
            }
        }
    }

    /// Malformed IR is a fault of the phase that made it, so it is reported as any internal error is.
    fn verify(&mut self, job: &Job, function: &Function) {
        if job.plan.verifies
            && let Err(violation) = self.verifier.verify(job.context.module, job.id, function)
        {
            std::panic::resume_unwind(Box::new(format!("it left malformed IR: {}", violation.message)));
        }
    }

    #[cold]
    fn dump(&mut self, job: &Job, function: &Function, when: &str, pass: &str) {
        let Context { module, sources, .. } = *job.context;
        let name = sources.name(module.functions[job.id].name);
        if job.plan.dump_function.as_deref().is_none_or(|wanted| wanted == name) {
            let _ = writeln!(self.dumps, "// {when} {pass}");
            sir::print_function(module, sources, job.id, function, &mut self.dumps);
        }
    }
}
