//! The direct path: the commonest statements go from tokens to IR, with no nodes between.
//!
//! Generated expressions have no pattern that a branch predictor can learn, so the parser and the checker would each
//! pay for the same wrong guesses. This path makes one walk of those two. It writes the instructions that they would,
//! and gives up on anything unusual or wrong, which the parser then takes from the start of the statement. Its
//! functions return `None` to give up.

mod cursor;
mod expression;
mod operand;
mod statement;
mod term;

pub use self::cursor::Stacks;
pub use self::statement::{Rest, lower};
