//! IR text: a debugging aid that prints and parses back.

mod body;
mod cursor;
mod declare;
mod instruction;
mod print;
mod program;
mod spelling;

pub use body::Reader;
pub use declare::Names;
pub use print::print_function;
pub use program::{Generator, write_program};
