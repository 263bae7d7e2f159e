//! IR text: a debugging aid that prints and parses back.

mod body;
mod cursor;
mod declare;
mod instruction;
mod print;
mod spelling;

pub use body::Reader;
pub use declare::{Names, declare};
pub use print::{dump_function, print_function, quoted, signature};
pub use spelling::Constant;
