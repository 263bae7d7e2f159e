//! Resolves names, checks types and lowers to IR, all in one walk over each body's nodes.
//!
//! The [`Checker`] is made of parts, each of which owns the stack that stands in for recursion over one construct. A
//! part is handed the [`Context`] and the other parts that it needs.

mod allocations;
mod arguments;
mod branches;
mod call;
mod checker;
mod condition;
mod constant;
mod context;
mod declaration;
pub mod earlier;
mod element;
mod evaluate;
mod field;
mod initialiser;
mod intrinsic;
pub mod literal;
mod loops;
mod misfit;
mod operand;
mod operands;
pub mod operator;
mod parameters;
pub mod place;
mod returns;
mod scopes;
mod spelling;
mod structs;
mod switch;
mod temporary;
mod token_key;
mod top_level;
mod types;
pub mod variable;
mod written;

pub use checker::Checker;
pub use context::{Context, Outer};
pub use initialiser::{NOT_A_LIST, misplaced_list, wrong_count};
pub use operand::Operand;
pub use parameters::is_gathered;
pub use returns::Returns;
pub use scopes::{Local, Scopes};
pub use top_level::{Callee, MAX_DATA_BYTES, Meaning, TopLevel};
pub use types::{Scalar, Type};
pub use written::SLICE_AS_PART;
