//! Resolves names, checks types and lowers to IR, all in one walk over each body's nodes.

mod array;
mod body;
mod builder;
mod call;
mod condition;
mod constant;
mod control;
mod declare;
mod direct;
mod literal;
mod lowering;
mod names;
mod operand;
mod operator;
mod top_level;
mod value;
mod variable;

pub use body::{Checker, syntax_problems};
pub use declare::declare;
pub use top_level::{NameSpace, Program};
