//! From text to preprocessing tokens, and the scans that find their way through a body without making any.

#[cfg(target_arch = "x86_64")]
mod batch;
mod braces;
mod lexer;
mod names;
mod queue;
mod scanner;
mod token;
mod words;

pub use braces::{Boundaries, Boundary, skip_body};
pub use lexer::Lexer;
pub use names::{NONE, Names, Symbol};
pub use queue::Queue;
pub use token::{Kind, Spot, Token};
