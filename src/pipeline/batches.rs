//! Shares a program's functions out among threads.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::support::helpers::Helpers;
use crate::support::source::Span;

/// A batch has about this much text: enough to hide the cost of taking it, and to be worth a thread.
const BATCH_BYTES: u32 = 64 * 1024;
const SHARES_PER_THREAD: u32 = 4;

/// Runs of functions, handed out in source order.
#[derive(Default)]
pub struct Batches {
    ends: Vec<u32>,
    next: AtomicUsize,
    /// Of all the bodies.
    bytes: u32,
}

impl Batches {
    pub fn divide(&mut self, bodies: &[Span]) {
        self.ends.clear();
        self.bytes = bodies.iter().map(|body| body.len).sum();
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

    /// The length of all the bodies.
    pub fn bytes(&self) -> usize {
        self.bytes as usize
    }

    /// How many threads could be kept busy, if long functions are cut. With a `region_size`, any function may be.
    pub fn most_threads(&self, region_size: Option<NonZeroU32>) -> usize {
        self.ends.len().max((self.bytes / region_size.map_or(BATCH_BYTES, NonZeroU32::get)) as usize)
    }

    /// The length of a body that one of this many threads can take without leaving the others idle for long.
    pub fn largest_for_one_of(&self, threads: usize) -> u32 {
        if threads > 1 { self.bytes / (SHARES_PER_THREAD * threads as u32) } else { u32::MAX }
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

    /// Hands out the batches from the first, while `helpers` run `work` for each of `workers`.
    pub fn share<W: Send>(
        &self,
        helpers: &mut Helpers,
        workers: impl ExactSizeIterator<Item = W>,
        work: impl Fn(W) + Sync,
    ) {
        self.next.store(0, Relaxed);
        helpers.share(workers.take(self.ends.len()), work);
    }
}
