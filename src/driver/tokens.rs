//! Keeps the jobserver's tokens where a signal handler can return them. Make loses a job slot for each that is not.

use std::sync::{Mutex, PoisonError};
use std::{mem, ptr};

use jobserver::{Acquired, Client};

use crate::support::threads::{Jobserver, MAX_THREADS, Token};

struct Held {
    tokens: Vec<Acquired>,
    /// The process is ending, and must take no more.
    is_closed: bool,
}

static HELD: Mutex<Held> = Mutex::new(Held { tokens: Vec::new(), is_closed: false });

/// A jobserver whose tokens [`return_all`] can reach.
pub struct TrackedJobserver(Client);

/// Stands for any one of the tokens held.
struct Receipt;

impl TrackedJobserver {
    pub fn new(client: Client) -> TrackedJobserver {
        let tokens = Vec::with_capacity(MAX_THREADS);
        with_held(|held| held.tokens = tokens);
        TrackedJobserver(client)
    }
}

impl Jobserver for TrackedJobserver {
    fn try_take(&self) -> Option<Token> {
        let take = |held: &mut Held| {
            let token = if held.is_closed { None } else { self.0.try_acquire().ok()? };
            token.map(|token| held.tokens.push(token))
        };
        with_held(take).map(|()| Box::new(Receipt) as Token)
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        with_held(|held| drop(held.tokens.pop()));
    }
}

/// For a process that ends without unwinding. A signal handler may call it, as it only writes each token's byte.
pub fn return_all() {
    with_held(|held| {
        held.is_closed = true;
        held.tokens.clear();
    });
}

/// Signals wait meanwhile, and `work` must not allocate, so that no thread calls [`return_all`] while it has the lock.
#[expect(unsafe_code, reason = "blocking signals")]
fn with_held<T>(work: impl FnOnce(&mut Held) -> T) -> T {
    // SAFETY: zeros are a valid set of signals, and the pointers are to live ones.
    let earlier_mask = unsafe {
        let (mut all, mut earlier) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut earlier);
        earlier
    };
    let result = work(&mut HELD.lock().unwrap_or_else(PoisonError::into_inner));
    // SAFETY: the first pointer is to a live set, and the second may be null.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &earlier_mask, ptr::null_mut()) };
    result
}
