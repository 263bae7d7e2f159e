//! Output through a buffer of bounded size.

use std::io::{self, Write};

use object::write::WritableBuffer;

/// The sink gets exactly this much at a time, which stays in the second-level cache. The kernel can then hold each
/// write in one run of pages, which takes half the time of writes with ragged ends.
const CHUNK_BYTES: usize = 256 << 10;

/// The most that can be appended at once.
pub const CAPACITY: usize = 32 << 10;

/// Counts what it is given. The first error stops all output, and [`Stream::finish`] returns it.
pub struct Stream<'a> {
    sink: &'a mut (dyn Write + Send),
    buffer: Vec<u8>,
    flushed: u64,
    result: io::Result<()>,
}

impl<'a> Stream<'a> {
    /// `size` is how much will be written, so that a small file needs only a small buffer.
    pub fn new(sink: &'a mut (dyn Write + Send), size: u64) -> Self {
        let buffer = Vec::with_capacity(size.min((CHUNK_BYTES + CAPACITY) as u64) as usize);
        Stream { sink, buffer, flushed: 0, result: Ok(()) }
    }

    pub fn position(&self) -> u64 {
        self.flushed + self.buffer.len() as u64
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

    pub fn finish(mut self) -> io::Result<()> {
        self.send(self.buffer.len());
        self.result
    }

    #[inline]
    fn make_room(&mut self) {
        if self.buffer.len() >= CHUNK_BYTES {
            self.send(CHUNK_BYTES);
        }
    }

    /// Gives the sink the first `len` bytes of the buffer.
    #[cold]
    fn send(&mut self, len: usize) {
        if self.result.is_ok() {
            self.result = self.sink.write_all(&self.buffer[..len]);
        }
        self.buffer.drain(..len);
        self.flushed += len as u64;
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
