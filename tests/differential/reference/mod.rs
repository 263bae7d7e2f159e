//! A plain interpreter of Si that shares nothing with the compiler.
//!
//! It walks the syntax tree and checks types only as it meets them. It leaves out `import` and `extern`, and takes
//! the contextual keywords as reserved.

mod built_ins;
mod expressions;
mod hexadecimal;
pub mod lexer;
mod machine;
mod memory;
mod parser;
mod places;
pub mod tree;
mod types;
pub mod value;

use crate::common::case::Behaviour;
pub use parser::parse;

/// Why a program has no verdict.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    Invalid(String),
    /// It ran out of steps, or its calls went too deep.
    TooLong,
}

/// What `source` does on `input`, if it ends within `steps`.
pub fn interpret(source: &str, input: &[u8], steps: u64) -> Result<Behaviour, Refusal> {
    Ok(machine::run(&parse(source).map_err(Refusal::Invalid)?, input, steps)?.0)
}

/// The line, from 1, on which the statement that ends the program begins.
pub fn last_line(source: &str, input: &[u8], steps: u64) -> Result<usize, Refusal> {
    let (_, offset) = machine::run(&parse(source).map_err(Refusal::Invalid)?, input, steps)?;
    Ok(source[..offset].matches('\n').count() + 1)
}
