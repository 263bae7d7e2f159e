//! Standard input and output for loaded code, with no buffer.
#![expect(unsafe_code, reason = "descriptors and C's `stdout`")]

use std::ffi::{c_int, c_short};
use std::io::{self, ErrorKind, Write};

pub fn write_all(text: &[u8]) -> io::Result<usize> {
    // SAFETY: the range is the rest of the text.
    let write = |done| unsafe { libc::write(libc::STDOUT_FILENO, text[done..].as_ptr().cast(), text.len() - done) };
    transfer(libc::STDOUT_FILENO, libc::POLLOUT, text.len(), write)
}

/// Stops short only at the end of the input.
pub fn read_all(buffer: &mut [u8]) -> io::Result<usize> {
    let len = buffer.len();
    // SAFETY: the range is the rest of the buffer.
    let read = |done| unsafe { libc::read(libc::STDIN_FILENO, buffer[done..].as_mut_ptr().cast(), len - done) };
    transfer(libc::STDIN_FILENO, libc::POLLIN, len, read)
}

/// The language says that a step which is interrupted, or would block, is made again.
fn transfer(fd: c_int, events: c_short, len: usize, mut step: impl FnMut(usize) -> isize) -> io::Result<usize> {
    flush_host_output();
    let mut done = 0;
    while done < len {
        match usize::try_from(step(done)).map_err(|_| io::Error::last_os_error()) {
            Ok(0) => break,
            Ok(count) => done += count,
            Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {
                // SAFETY: there is one entry.
                unsafe { libc::poll(&mut libc::pollfd { fd, events, revents: 0 }, 1, -1) };
            }
            Err(error) => return Err(error),
        }
    }
    Ok(done)
}

/// Whether a C program that imports `name` is likely to write to standard output.
pub fn is_for_output(name: &[u8]) -> bool {
    const NAMES: &str = "stdout printf vprintf __printf_chk __vprintf_chk puts putchar putchar_unlocked wprintf vwprintf \
        putwchar dprintf vdprintf write";
    NAMES.split(' ').any(|known| known.as_bytes() == name)
}

/// Sends on what Rust and C have printed, to keep the order.
pub fn flush_host_output() {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
    }
    _ = io::stdout().flush();
    // SAFETY: libc's `stdout` is always a stream.
    unsafe { libc::fflush(stdout) };
}
