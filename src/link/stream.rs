//! Output through a buffer of bounded size.

use std::io::{self, Write};

use object::write::WritableBuffer;

/// Small enough to stay in the second-level cache, large enough that system calls cost little.
pub const CAPACITY: usize = 128 << 10;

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
        Stream { sink, buffer: Vec::with_capacity(size.min(CAPACITY as u64) as usize), flushed: 0, result: Ok(()) }
    }

    pub fn position(&self) -> u64 {
        self.flushed + self.buffer.len() as u64
    }

    /// Appends at most [`CAPACITY`] bytes and returns their copy, which may still be changed.
    #[inline]
    pub fn append(&mut self, bytes: &[u8]) -> &mut [u8] {
        if self.buffer.len() + bytes.len() > CAPACITY {
            self.flush();
        }
        let start = self.buffer.len();
        self.buffer.extend_from_slice(bytes);
        &mut self.buffer[start..]
    }

    /// Repeats `byte` up to `position`.
    #[inline]
    pub fn pad(&mut self, position: u64, byte: u8) {
        let gap = (position - self.position()) as usize;
        if self.buffer.len() + gap > CAPACITY {
            self.flush();
        }
        self.buffer.resize(self.buffer.len() + gap, byte);
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush();
        self.result
    }

    #[cold]
    fn flush(&mut self) {
        let buffer = std::mem::take(&mut self.buffer);
        self.send(&buffer);
        self.buffer = buffer;
        self.buffer.clear();
    }

    fn send(&mut self, bytes: &[u8]) {
        if self.result.is_ok() {
            self.result = self.sink.write_all(bytes);
        }
        self.flushed += bytes.len() as u64;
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
            self.flush();
            self.send(bytes);
        }
    }
}
