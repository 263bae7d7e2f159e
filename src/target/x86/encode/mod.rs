//! Machine code: the forms of instructions, their bytes, and the labels and jumps between them.

pub mod assembler;
pub mod condition;
pub mod encoder;
pub mod fields;
mod fixups;
pub mod forms;
pub mod templates;
pub mod vex;
