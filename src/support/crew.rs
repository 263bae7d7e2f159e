//! The threads that one step of a compile may use.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::threads;
use super::timing::Meter;

pub struct Crew<'a> {
    /// How many threads may run, the caller's included.
    pub threads: usize,
    /// The caller's meter, which is told what the others did.
    pub meter: &'a mut Meter,
}

impl Crew<'_> {
    /// Does every job, starting them in order. Each other thread's share is recorded as an event called `name`.
    pub fn run<J: Send>(
        &mut self,
        name: &'static str,
        jobs: impl ExactSizeIterator<Item = J> + Send,
        work: impl Fn(J) + Sync,
    ) {
        let (count, shared) = (self.threads.min(jobs.len()).max(1), Mutex::new((jobs, &mut *self.meter)));
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        threads::share(0..count, |thread| {
            let start = Instant::now();
            std::iter::from_fn(|| lock().0.next()).for_each(&work);
            if thread > 0 {
                lock().1.add_event(name, thread, start);
            }
        });
    }
}
