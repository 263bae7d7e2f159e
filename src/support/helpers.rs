//! The threads that help the caller's with one program.

use rayon_core::{Scope, ThreadPool, ThreadPoolBuilder};

/// They sleep between the steps of a compile, and end when this is dropped. Waking one takes microseconds, while a new
/// thread may queue on its parent's core for milliseconds.
#[derive(Default)]
pub struct Helpers {
    pool: Option<ThreadPool>,
    expected: usize,
}

impl Helpers {
    /// Says how many threads some step will use, the caller's included. A pool cannot grow, only be replaced.
    pub fn expect(&mut self, threads: usize) {
        self.expected = threads.saturating_sub(1);
    }

    /// Runs `lead` on this thread, and waits for what it spawns, which has `count` helpers. `None` if they cannot start.
    pub fn scope<'a, T>(&mut self, count: usize, lead: impl FnOnce(&Scope<'a>) -> T) -> Option<T> {
        if self.pool.as_ref().is_none_or(|pool| pool.current_num_threads() < count) {
            self.pool = Some(ThreadPoolBuilder::new().num_threads(count.max(self.expected)).build().ok()?);
        }
        Some(self.pool.as_ref()?.in_place_scope(lead))
    }

    /// Runs `work` for each of `workers`: the first on this thread, and each other on a helper. Those are left out if
    /// the helpers cannot start, so each worker must take from a common stock of work until none is left.
    pub fn share<W: Send>(&mut self, mut workers: impl ExactSizeIterator<Item = W>, work: impl Fn(W) + Sync) {
        let (mut first, work) = (workers.next(), &work);
        if workers.len() > 0 {
            self.scope(workers.len(), |scope| {
                workers.for_each(|worker| scope.spawn(move |_| work(worker)));
                first.take().into_iter().for_each(work);
            });
        }
        first.into_iter().for_each(work);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::{Barrier, Mutex};
    use std::thread::{self, ThreadId};

    use super::*;

    /// The workers wait for each other, so none can share a thread.
    fn threads_of(helpers: &mut Helpers, workers: usize) -> HashSet<ThreadId> {
        let (all, seen) = (Barrier::new(workers), Mutex::new(HashSet::new()));
        helpers.share(0..workers, |_| {
            all.wait();
            seen.lock().unwrap().insert(thread::current().id());
        });
        seen.into_inner().unwrap()
    }

    #[test]
    fn helpers_start_when_needed_and_serve_later_steps() {
        let mut helpers = Helpers::default();
        assert_eq!(threads_of(&mut helpers, 1), HashSet::from([thread::current().id()]));
        assert!(helpers.pool.is_none());
        assert_eq!(threads_of(&mut helpers, 2).len(), 2);
        let four = threads_of(&mut helpers, 4);
        assert_eq!(four.len(), 4);
        assert!(threads_of(&mut helpers, 3).is_subset(&four));
        helpers.expect(8);
        assert!(threads_of(&mut helpers, 5).is_subset(&threads_of(&mut helpers, 8)));
    }
}
