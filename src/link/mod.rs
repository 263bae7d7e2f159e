//! Native output: executables, objects and archives.

pub mod annex;
pub mod archive;
pub mod code;
pub mod constants;
pub mod contents;
pub mod elf;
pub mod imports;
pub mod layout;
pub mod stream;
