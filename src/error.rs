//! Why a compile failed.

use std::io;

use crate::diagnostic::Diagnostic;

/// Why a compile failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The program is invalid. The diagnostics are in source order, and there is at least one.
    Program(Vec<Diagnostic>),
    /// The options cannot be followed, for this reason.
    Options(String),
    /// The writer failed.
    Io(io::Error),
    /// A fault in sic itself. The text names the phase and the function.
    Internal(String),
}
