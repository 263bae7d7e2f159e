//! Tokens and syntax trees as text, for people.

mod tokens;
mod tree;

pub use tokens::{lexical_problems, tokens};
pub use tree::tree;
