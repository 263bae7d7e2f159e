//! Resolves names, checks types and lowers to IR, all in one walk over each body's nodes.

pub(super) mod array;
pub(super) mod body;
pub(super) mod call;
pub(super) mod condition;
pub(super) mod constant;
pub(super) mod control;
pub(super) mod declare;
pub(super) mod literal;
pub(super) mod lowering;
pub(super) mod names;
pub(super) mod operand;
pub(super) mod operator;
pub(super) mod top_level;
pub(super) mod value;
pub(super) mod variable;

pub use body::{Checker, syntax_problems};
pub use declare::declare;
pub use top_level::{NameSpace, Program};
