//! The WebAssembly back end.
//!
//! For each function, `nesting` and `structure` recover structured control flow, and `body` walks that backwards,
//! writing bytes through `emitter`. The code has relocations for indices and addresses, which `layout` resolves as
//! `output` writes the module.

mod arithmetic;
mod body;
mod busiest;
mod call;
mod code;
mod emitter;
mod entries;
mod generator;
mod interface;
mod layout;
mod limits;
mod locals;
mod memory;
mod memory_map;
mod nesting;
mod opcode;
mod output;
mod phis;
mod structure;
mod switch;

pub use generator::Generator;
pub use output::{write_module, write_text};
