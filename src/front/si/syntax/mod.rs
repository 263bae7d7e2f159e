//! From text to tokens, the outline of a file, and flat syntax trees.

mod complaint;
mod expression;
mod habit;
pub mod lexer;
pub mod literal;
pub mod outline;
mod parser;
pub mod print;
mod scalar;
#[cfg(target_arch = "x86_64")]
mod simd;
mod statement;
mod token;
mod tree;

pub use expression::{Binding, CLOSES};
pub use parser::Parser;
pub use statement::Open;
pub use token::{Kind, Token};
pub use tree::{Node, Role};
