//! The typed three-address IR that every level and target shares, and the analyses of it.

mod analysis;
mod builder;
mod contents;
mod convention;
mod editor;
pub mod eval;
pub mod fold;
mod form;
mod frozen;
mod function;
mod inst;
mod intrinsic;
mod lanes;
mod late;
mod module;
mod name;
mod op;
mod rebuild;
mod reorder;
mod runtime;
mod shapes;
mod signature;
mod strings;
pub mod text;
mod types;
pub mod verify;

pub use analysis::{Cfg, Dominators, Loop, Loops, loop_weight};
pub use builder::{Builder, Exits, FrameMark, LocalArray, Outcomes, RewindMark};
pub use contents::Contents;
pub use convention::{Convention, Piece};
pub use editor::Editor;
pub use form::Form;
pub use frozen::Frozen;
pub use function::{
    Block, BlockId, BlockKind, Case, FirstUse, Function, Part, PhiInput, SharedArray, SharedVariable, Slots, Variable,
    VariableId,
};
pub use inst::{Inst, Value};
pub use intrinsic::Intrinsic;
pub use lanes::Lanes;
pub use module::{Declaration, FunctionId, Global, GlobalId, Linkage, Module, Pointer, Referent, Traits};
pub use name::Name;
pub(crate) use op::by_opcode;
pub use op::{Effect, Op};
pub use runtime::RuntimeFunction;
pub use shapes::{Field, Leaf, Shape, ShapeId, ShapeKind, Shapes};
pub use signature::{Parameter, ParameterKind, Signature, Signatures};
pub use strings::{StringId, Strings};
pub use types::Type;

pub use crate::support::table::{Table, id, index, push_if, reset_bits};
