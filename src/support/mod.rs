//! Utilities for every phase. They know nothing of languages, the IR or targets.

pub mod crew;
pub mod diagnostic;
pub mod escape;
pub mod file_loader;
pub mod guard;
pub mod helpers;
pub mod output;
pub mod source;
pub mod suggestion;
pub mod table;
pub mod threads;
pub mod timing;
