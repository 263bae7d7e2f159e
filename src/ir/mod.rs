//! The typed three-address IR that every level and target shares, and the analyses of it.

mod cfg;
mod dominators;
mod editor;
pub mod eval;
mod function;
mod inst;
mod loops;
mod module;
mod rebuild;
mod table;
mod types;
pub mod verify;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use editor::Editor;
pub use function::{Block, BlockId, BlockKind, Case, Function, PhiInput, Variable, VariableId};
pub(crate) use inst::by_opcode;
pub use inst::{Effect, Inst, Op, Value};
pub use loops::{Loop, Loops};
pub use module::{
    Declaration, FunctionId, Global, GlobalId, Linkage, Module, Parameter, RuntimeFunction, RuntimeLayer, Shape,
};
pub use table::{Table, id, index, reset_bits};
pub use types::Type;
