//! Several threads write numbered pages of text, which reach the sink in order. Each thread holds only its current
//! page, and of a long one only a part.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::support::crew::Crew;

/// A page that grows past this waits for its turn, and goes out in parts.
const MAX_HELD_BYTES: usize = 384 << 10;

struct Queue<'a> {
    sink: &'a mut (dyn Write + Send),
    /// The page that may be written now.
    turn: usize,
    result: io::Result<()>,
}

struct Shared<'a> {
    queue: Mutex<Queue<'a>>,
    turn_changed: Condvar,
    next_page: AtomicUsize,
}

impl<'a> Shared<'a> {
    fn lock(&self) -> MutexGuard<'_, Queue<'a>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Page<'a, 'sink> {
    pub text: Vec<u8>,
    number: usize,
    shared: &'a Shared<'sink>,
}

impl Page<'_, '_> {
    /// To be called after every few lines.
    #[inline(always)]
    pub fn make_room(&mut self) {
        if self.text.len() > MAX_HELD_BYTES {
            self.send(false);
        }
    }

    #[cold]
    fn send(&mut self, is_finished: bool) {
        let must_wait = |queue: &mut Queue| queue.turn != self.number && queue.result.is_ok();
        let mut queue =
            self.shared.turn_changed.wait_while(self.shared.lock(), must_wait).unwrap_or_else(PoisonError::into_inner);
        if queue.result.is_ok() {
            queue.result = queue.sink.write_all(&self.text);
        }
        queue.turn += usize::from(is_finished);
        drop(queue);
        self.shared.turn_changed.notify_all();
        self.text.clear();
    }
}

impl Drop for Page<'_, '_> {
    fn drop(&mut self) {
        // The other threads must not wait for a page that will never come.
        if thread::panicking() {
            self.shared.lock().result = Err(io::ErrorKind::Other.into());
            self.shared.turn_changed.notify_all();
        }
    }
}

/// Writes `count` pages on the threads of `crew`. Each thread gets its own filler from `new_filler`.
pub fn write_pages<F: FnMut(usize, &mut Page)>(
    count: usize,
    crew: &mut Crew,
    sink: &mut (dyn Write + Send),
    new_filler: impl Fn() -> F + Sync,
) -> io::Result<()> {
    let queue = Mutex::new(Queue { sink, turn: 0, result: Ok(()) });
    let shared = Shared { queue, turn_changed: Condvar::new(), next_page: AtomicUsize::new(0) };
    let work = |_| {
        let (mut fill, mut page) = (new_filler(), Page { text: Vec::new(), number: 0, shared: &shared });
        loop {
            page.number = shared.next_page.fetch_add(1, Ordering::Relaxed);
            if page.number >= count {
                break;
            }
            fill(page.number, &mut page);
            page.send(true);
        }
    };
    crew.share("write", crew.threads.min(count), work);
    shared.queue.into_inner().unwrap_or_else(PoisonError::into_inner).result
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(number: usize, page: &mut Page) {
        for _ in 0..number % 4 {
            page.text.extend(std::iter::repeat_n(number as u8, MAX_HELD_BYTES * 2 / 3));
            page.make_room();
        }
    }

    #[test]
    fn pages_come_out_whole_and_in_order() {
        let mut written = Vec::new();
        Crew::unmetered(4, |crew| write_pages(24, crew, &mut written, || fill)).unwrap();
        assert!(written.is_sorted());
        assert_eq!(written.len(), 36 * (MAX_HELD_BYTES * 2 / 3));
    }

    #[test]
    fn a_failed_write_stops_every_thread() {
        let result = Crew::unmetered(4, |crew| write_pages(24, crew, &mut &mut [0; 1000][..], || fill));
        assert_eq!(result.unwrap_err().kind(), io::ErrorKind::WriteZero);
    }
}
