//! Turns a panic into an error.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `work`, and returns the message if it panics. The caller must then drop whatever `work` could have changed.
pub fn guard<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        text.unwrap_or("no reason given").to_owned()
    })
}
