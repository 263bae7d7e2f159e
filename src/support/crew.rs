//! The threads that one step of a compile may use.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use smallvec::{SmallVec, smallvec};

use super::helpers::Helpers;
use super::timing::{IDLE, Meter};

pub struct Crew<'a> {
    /// How many threads may run, the caller's included.
    pub threads: usize,
    pub helpers: &'a mut Helpers,
    /// The caller's meter, which is told what the others did.
    pub meter: &'a mut Meter,
}

impl Crew<'_> {
    /// Lends `work` a crew that records nothing, for a step outside a compile.
    pub fn unmetered<T>(threads: usize, work: impl FnOnce(&mut Crew) -> T) -> T {
        work(&mut Crew { threads, helpers: &mut Helpers::default(), meter: &mut Meter::default() })
    }

    /// Does every job, starting them in order.
    pub fn run<J: Send>(
        &mut self,
        name: &'static str,
        jobs: impl ExactSizeIterator<Item = J> + Send,
        work: impl Fn(J) + Sync,
    ) {
        let count = self.threads.min(jobs.len());
        let jobs = Mutex::new(jobs);
        let next_job = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.share(name, count, |_| std::iter::from_fn(next_job).for_each(&work));
    }

    /// Runs `work` on `count` threads, or on this one if the others cannot start, and tells each its number. The caller's is 0.
    /// The others' work is recorded as events called `name`.
    pub fn share(&mut self, name: &'static str, count: usize, work: impl Fn(usize) + Sync) {
        let mut stretches: SmallVec<[_; 4]> = smallvec![None; count.max(1)];
        self.helpers.share(stretches.iter_mut().enumerate(), |(thread, stretch)| {
            let start = Instant::now();
            work(thread);
            *stretch = Some(start..Instant::now());
        });
        for (thread, stretch) in stretches.into_iter().enumerate().filter(|_| count > 1) {
            match (thread, stretch) {
                (0, Some(own)) => self.meter.add_event(IDLE, 0, own.end),
                (_, Some(stretch)) => self.meter.add_past_event(name, thread, stretch),
                (_, None) => {}
            }
        }
    }
}
