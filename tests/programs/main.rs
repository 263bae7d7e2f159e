//! Whole programs through the `sic` command: the conformance cases, very deep programs, and bad input.

#[path = "../common/mod.rs"]
mod common;

mod alignment;
mod bad_input;
mod c_cases;
mod c_limits;
mod cases;
mod deep;
mod deep_c;
mod frames;
mod imports;
mod ir_text;
mod limits;
mod mends;
mod mutation;
mod regions;
mod registers;
mod spacing;
mod threads;
