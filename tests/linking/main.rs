//! Native output as other programs see it: linkers, C and Rust callers, debuggers, and the operating system.

#[path = "../common/mod.rs"]
mod common;

mod allocation;
mod builtin;
mod c_outputs;
mod debugging;
mod declarations;
mod declared_structs;
mod doubles;
mod faults;
mod files;
mod header_names;
mod hosts;
mod objects;
mod process;
mod project;
mod signatures;
mod streams;
mod trap_places;
