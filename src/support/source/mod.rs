//! Source files, positions in them, and errors at those positions.

mod map;
mod problem;
mod text;

pub use map::{File, Origin, Role, Sources, Span};
pub use problem::{MAX_PROBLEMS, Note, Problem, excerpt};
pub use text::{Loader, MAX_SOURCE_BYTES, Source};
#[cfg(feature = "cli")]
pub use text::{Text, without_dots};
