//! From text to preprocessing tokens, and the scans that find their way through a body without making any.

mod braces;
mod lexer;
mod names;
mod scanner;
mod token;
mod words;

pub use braces::{Statement, Statements, skip_body};
pub use lexer::Lexer;
pub use names::{NONE, Names, Symbol};
pub use token::{Kind, Spot, Token};
