//! Output through a buffer of bounded size.

use std::io::{self, Write};
use std::mem;
use std::sync::mpsc;
use std::time::Instant;

use object::write::WritableBuffer;

use crate::support::crew::Crew;
use crate::support::timing::IDLE;

/// The sink gets exactly this much at a time, which stays in the second-level cache. The kernel can then hold each
/// write in one run of pages, which takes little over half the time of writes with ragged ends.
const CHUNK_BYTES: usize = 256 << 10;

/// The most that can be appended at once.
pub const CAPACITY: usize = 32 << 10;

/// A smaller output is written before a second thread has paid for itself.
const MIN_OVERLAPPED_BYTES: u64 = 2 << 20;

type Sink<'a> = &'a mut (dyn Write + Send);

/// Counts what it is given.
pub struct Stream<'a> {
    buffer: Vec<u8>,
    sent: u64,
    /// Removes that many bytes from the front of the buffer, and sees that they are written.
    send: &'a mut dyn FnMut(&mut Vec<u8>, usize),
}

/// Writes what `fill` makes, which is about `size` bytes. The first error stops all output.
pub fn write(sink: Sink, size: u64, crew: &mut Crew, fill: impl Fn(&mut Stream)) -> io::Result<()> {
    if crew.threads > 1
        && size >= MIN_OVERLAPPED_BYTES
        && let Some(result) = write_overlapped(sink, size, crew, &fill)
    {
        return result;
    }
    let mut result = Ok(());
    Stream::run(size, &fill, &mut |buffer, len| {
        if result.is_ok() {
            result = sink.write_all(&buffer[..len]);
        }
        buffer.drain(..len);
    });
    result
}

/// Fills one buffer while a second thread writes the other. More threads would not help, since a file takes one write
/// at a time. `None` if the thread cannot start.
fn write_overlapped(sink: Sink, size: u64, crew: &mut Crew, fill: &dyn Fn(&mut Stream)) -> Option<io::Result<()>> {
    let ((give_full, take_full), (give_empty, take_empty)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
    let (mut result, mut stretch) = (Ok(()), None);
    // Each side owns its sender, so the other stops waiting when it ends or panics.
    let write_each = |_: &_| {
        let (start, give_empty) = (Instant::now(), give_empty);
        _ = give_empty.send(Vec::with_capacity(CHUNK_BYTES + CAPACITY));
        for mut chunk in take_full {
            if result.is_ok() {
                result = sink.write_all(&chunk);
            }
            chunk.clear();
            _ = give_empty.send(chunk);
        }
        stretch = Some(start..Instant::now());
    };
    let filled = crew.helpers.scope(1, move |scope| {
        scope.spawn(write_each);
        let mut rest = Vec::new();
        // A channel fails only if the sink has panicked, and the scope reports that.
        Stream::run(size, fill, &mut |buffer, len| {
            rest.extend(buffer.drain(len..));
            _ = give_full.send(mem::take(buffer));
            *buffer = take_empty.recv().unwrap_or_default();
            buffer.append(&mut rest);
        });
        Instant::now()
    })?;
    crew.meter.add_past_event("write", 1, stretch.expect("the scope waits for the helper"));
    crew.meter.add_event(IDLE, 0, filled);
    Some(result)
}

impl Stream<'_> {
    fn run(size: u64, fill: &dyn Fn(&mut Stream), send: &mut dyn FnMut(&mut Vec<u8>, usize)) {
        let buffer = Vec::with_capacity(size.min((CHUNK_BYTES + CAPACITY) as u64) as usize);
        let mut stream = Stream { buffer, sent: 0, send };
        fill(&mut stream);
        stream.send(stream.buffer.len());
    }

    pub fn position(&self) -> u64 {
        self.sent + self.buffer.len() as u64
    }

    /// Appends at most [`CAPACITY`] bytes and returns their copy, which may still be changed.
    #[inline]
    pub fn append(&mut self, bytes: &[u8]) -> &mut [u8] {
        self.make_room();
        let start = self.buffer.len();
        self.buffer.extend_from_slice(bytes);
        &mut self.buffer[start..]
    }

    /// Repeats `byte` up to `position`.
    #[inline]
    pub fn pad(&mut self, position: u64, byte: u8) {
        let gap = (position - self.position()) as usize;
        self.make_room();
        self.buffer.resize(self.buffer.len() + gap, byte);
    }

    #[inline]
    fn make_room(&mut self) {
        if self.buffer.len() >= CHUNK_BYTES {
            self.send(CHUNK_BYTES);
        }
    }

    #[cold]
    fn send(&mut self, len: usize) {
        (self.send)(&mut self.buffer, len);
        self.sent += len as u64;
    }
}

impl WritableBuffer for Stream<'_> {
    fn reserve(&mut self, _size: u64) -> Result<(), ()> {
        Ok(())
    }

    #[inline]
    fn write_bytes(&mut self, bytes: &[u8]) {
        if bytes.len() <= CAPACITY {
            self.append(bytes);
        } else {
            bytes.chunks(CAPACITY).for_each(|piece| _ = self.append(piece));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write_pieces(sink: Sink, threads: usize) -> (Vec<u8>, io::Result<()>) {
        let bytes: Vec<u8> = (0..MIN_OVERLAPPED_BYTES).map(|index| (index % 251) as u8).collect();
        let fill = |stream: &mut Stream| {
            let mut random = fastrand::Rng::with_seed(1);
            while let rest @ [_, ..] = &bytes[stream.position() as usize..] {
                stream.write_bytes(&rest[..rest.len().min(random.usize(..3 * CAPACITY))]);
            }
        };
        let result = Crew::unmetered(threads, |crew| write(sink, MIN_OVERLAPPED_BYTES, crew, fill));
        (bytes, result)
    }

    #[test]
    fn the_bytes_do_not_depend_on_the_threads() {
        for threads in [1, 2] {
            let mut written = Vec::new();
            let (bytes, result) = write_pieces(&mut written, threads);
            assert!(result.is_ok() && written == bytes);
        }
    }

    #[test]
    fn a_failed_write_is_reported() {
        for (threads, room) in [(1, 1000), (2, 1000), (2, MIN_OVERLAPPED_BYTES as usize - 1)] {
            let (_, result) = write_pieces(&mut &mut vec![0; room][..], threads);
            assert_eq!(result.unwrap_err().kind(), io::ErrorKind::WriteZero);
        }
    }
}
