//! Keeps signals from leaving temporary files behind, losing jobserver tokens, or ending the command without a reason.

#![expect(unsafe_code, reason = "signal handlers")]

use std::io;
use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicUsize};

use libc::c_int;

use super::tokens;

/// Requests to stop, which wait for temporary files to go.
const INTERRUPTS: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// What else ends a process from a terminal, a time limit or an abort.
const OTHER_ENDINGS: [c_int; 6] =
    [libc::SIGQUIT, libc::SIGABRT, libc::SIGALRM, libc::SIGXCPU, libc::SIGUSR1, libc::SIGUSR2];

static DELAYS: AtomicUsize = AtomicUsize::new(0);
static DELAYED_SIGNAL: AtomicI32 = AtomicI32::new(0);

/// While one of these lives, an interrupt waits. It is held for as long as a temporary file has a name.
pub struct InterruptDelay(());

impl InterruptDelay {
    /// Fails once an interrupt is waiting, since overlapping delays could put it off for ever.
    pub fn new() -> io::Result<InterruptDelay> {
        catch_interrupts();
        DELAYS.fetch_add(1, SeqCst);
        let delay = InterruptDelay(());
        if is_interrupted() { Err(io::Error::other("interrupted")) } else { Ok(delay) }
    }
}

impl Drop for InterruptDelay {
    fn drop(&mut self) {
        if DELAYS.fetch_sub(1, SeqCst) == 1 && is_interrupted() {
            die_by(DELAYED_SIGNAL.load(SeqCst));
        }
    }
}

/// Whether the process will end as soon as its temporary files are gone.
pub fn is_interrupted() -> bool {
    DELAYED_SIGNAL.load(SeqCst) != 0
}

/// Makes each signal that ends the process return the jobserver's tokens first.
pub fn return_tokens_on_death() {
    catch_interrupts();
    OTHER_ENDINGS.into_iter().for_each(|signal| handle(signal, die_by));
}

fn catch_interrupts() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| INTERRUPTS.into_iter().for_each(|signal| handle(signal, on_interrupt)));
}

extern "C" fn on_interrupt(signal: c_int) {
    DELAYED_SIGNAL.store(signal, SeqCst);
    if DELAYS.load(SeqCst) == 0 {
        die_by(signal);
    }
}

extern "C" fn die_by(signal: c_int) {
    tokens::return_all();
    // SAFETY: neither call takes a pointer, and both are allowed in a signal handler.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

/// Makes a write past `ulimit -f` fail as one to a full disk does. Unlike ignoring the signal, this is not inherited.
pub fn survive_file_size_limit() {
    extern "C" fn do_nothing(_: c_int) {}
    handle(libc::SIGXFSZ, do_nothing);
}

/// Reading a mapped file that has since been cut short raises SIGBUS.
pub fn explain_bus_errors() {
    extern "C" fn explain(_: c_int) {
        exit_with_error(b"sic: error: a source file shrank or became unreadable during the compile\n");
    }
    handle(libc::SIGBUS, explain);
}

/// Prints `message` and exits with status 1. It takes no memory, and a signal handler may call it.
#[cold]
pub fn exit_with_error(message: &[u8]) -> ! {
    tokens::return_all();
    // SAFETY: the pointer and length are those of `message`, and both calls are allowed in a signal handler.
    unsafe {
        libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        libc::_exit(1)
    }
}

/// Sets a handler, unless the parent chose to ignore the signal, as `nohup` does.
fn handle(signal: c_int, handler: extern "C" fn(c_int)) {
    // SAFETY: every handler in this file does only what a signal handler may.
    unsafe {
        if libc::signal(signal, handler as libc::sighandler_t) == libc::SIG_IGN {
            libc::signal(signal, libc::SIG_IGN);
        }
    }
}
