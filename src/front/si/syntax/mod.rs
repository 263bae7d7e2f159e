//! From text to tokens, the outline of a file, and flat syntax trees.

mod errors;
mod expression;
mod hints;
mod initialiser;
pub mod lexer;
pub mod literal;
pub mod outline;
mod parser;
mod precedence;
pub mod print;
mod reserved;
mod scalar;
#[cfg(target_arch = "x86_64")]
mod simd;
mod statement;
pub mod survey;
mod token;
#[cfg(target_arch = "x86_64")]
mod token_batch;
mod tree;
mod types;

pub use parser::{Open, Parser};
pub use precedence::{Binding, CLOSES};
pub use token::{Kind, Token};
pub use tree::{Node, Role};
