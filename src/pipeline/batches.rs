//! Shares a program's functions out among threads.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::support::source::Span;
use crate::support::threads;

/// A batch has about this much text: enough to hide the cost of taking it, and to be worth a thread.
const BATCH_BYTES: u32 = 64 * 1024;

/// Runs of functions, handed out in source order.
#[derive(Default)]
pub struct Batches {
    ends: Vec<u32>,
    next: AtomicUsize,
}

impl Batches {
    pub fn divide(&mut self, bodies: &[Span]) {
        self.ends.clear();
        let mut bytes = 0;
        for (end, body) in (1..).zip(bodies) {
            bytes += body.len;
            if bytes >= BATCH_BYTES {
                self.ends.push(end);
                bytes = 0;
            }
        }
        // A short remainder is not worth a thread of its own.
        if bytes < BATCH_BYTES / 4 {
            self.ends.pop();
        }
        self.ends.push(bodies.len() as u32);
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn take(&self) -> Option<Range<u32>> {
        let batch = self.next.fetch_add(1, Relaxed);
        let end = *self.ends.get(batch)?;
        Some(batch.checked_sub(1).map_or(0, |previous| self.ends[previous])..end)
    }

    /// Hands out no more. Every batch before those being worked on is already taken.
    pub fn stop(&self) {
        self.next.store(self.ends.len(), Relaxed);
    }

    /// Hands out the batches from the first, while [`threads::share`] runs `work` for each of `workers`.
    pub fn share<W: Send>(&self, workers: impl Iterator<Item = W>, work: impl Fn(W) + Sync) {
        self.next.store(0, Relaxed);
        threads::share(workers, work);
    }
}
