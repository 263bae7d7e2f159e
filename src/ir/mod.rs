//! The typed three-address IR that every level and target shares, and the analyses of it.

mod analysis;
mod editor;
pub mod eval;
mod function;
mod inst;
mod module;
mod rebuild;
pub mod text;
mod types;
pub mod verify;

pub use crate::support::table::{Table, id, index, reset_bits};
pub use analysis::{Cfg, Dominators, Loop, Loops};
pub use editor::Editor;
pub use function::{Block, BlockId, BlockKind, Case, Function, PhiInput, Variable, VariableId};
pub(crate) use inst::by_opcode;
pub use inst::{Effect, Inst, Op, Value};
pub use module::{
    Declaration, FunctionId, Global, GlobalId, Linkage, Module, Parameter, RuntimeFunction, RuntimeLayer, Shape,
};
pub use types::Type;
