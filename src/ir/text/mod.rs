//! IR text: a debugging aid that prints and parses back.

mod body;
mod cursor;
mod declare;
mod instruction;
mod print;
mod print_declarations;
mod spelling;
mod types;

pub use body::Reader;
pub use declare::{Names, declare};
pub use print::{dump_function, print_function, quoted};
pub use print_declarations::{signature, struct_declaration};
pub use spelling::Constant;
