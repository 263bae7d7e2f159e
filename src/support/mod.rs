//! What every phase may use, and that knows nothing of languages, the IR or targets.

pub mod diagnostic;
pub mod escape;
pub mod file_loader;
pub mod guard;
pub mod output;
pub mod source;
pub mod table;
pub mod threads;
pub mod timing;
