//! Programs that are compiled into this process's memory, by [`Program::load`](crate::Program::load).

mod error;
mod externs;
mod function;
mod guard;
mod library;
mod lifetime;
mod pages;
mod runtime;
mod shortness;
mod signature;
mod stack;
mod streams;
mod turn;
mod types;
mod value;

pub use self::error::{CallError, Trap};
pub use self::function::Function;
pub use self::library::Library;
pub use self::signature::{Parameter, Passing};
pub use self::types::{Field, Scalar, Type, TypeKind};
pub use self::value::{Memory, Value};
