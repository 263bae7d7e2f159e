//! Shares the programs of a command among threads, each with a compiler of its own.

use std::cmp::Reverse;
use std::mem::ManuallyDrop;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Scope};

use super::job;
use super::plan::Plan;
use super::report::{Reporter, Summary};
use crate::Compiler;
use crate::support::threads::Threads;

struct Batch<'a> {
    plan: &'a Plan<'a>,
    threads: &'a Threads,
    /// The indices of the jobs, in the order of their starts.
    order: Vec<usize>,
    next_job: AtomicUsize,
    workers: AtomicUsize,
    reporter: Mutex<Reporter>,
}

pub fn run(plan: &Plan, compiler: Compiler, threads: &Threads) -> Summary {
    let reporter = Mutex::new(Reporter::new(plan.jobs.len(), plan.arguments.error_format));
    let mut order: Vec<usize> = (0..plan.jobs.len()).collect();
    order.sort_by_key(|&index| Reverse(plan.jobs[index].priority));
    let batch = Batch { plan, threads, order, next_job: AtomicUsize::new(0), workers: AtomicUsize::new(1), reporter };
    thread::scope(|scope| batch.work(scope, compiler, 0));
    batch.reporter.into_inner().unwrap_or_else(PoisonError::into_inner).finish()
}

impl Batch<'_> {
    fn work<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>, compiler: Compiler, worker: usize) {
        // The process is about to end, and that frees the memory faster than dropping it would.
        let mut compiler = ManuallyDrop::new(compiler);
        loop {
            let started = self.next_job.fetch_add(1, Relaxed);
            let Some(&index) = self.order.get(started) else { return };
            // Trying again before each job picks up the jobserver's tokens as they come free.
            while self.workers.load(Relaxed) < self.order.len() - started && self.add_worker(scope).is_some() {}
            let report = job::run(self.plan, &self.plan.jobs[index], &mut compiler, self.threads, worker);
            self.reporter.lock().unwrap_or_else(PoisonError::into_inner).add(index, report);
        }
    }

    fn add_worker<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) -> Option<()> {
        let permit = self.threads.try_permit()?;
        let worker = self.workers.fetch_add(1, Relaxed);
        let work = move || {
            // The first compiler has shown that these options are good.
            if let Ok(compiler) = Compiler::new(self.plan.arguments.options()) {
                self.work(scope, compiler, worker);
            }
            drop(permit);
        };
        thread::Builder::new().spawn_scoped(scope, work).ok().map(drop)
    }
}
