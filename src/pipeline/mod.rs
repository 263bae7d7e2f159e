//! Drives a program through every phase: its files are loaded and declared, then its functions go one at a time,
//! on any number of threads, from text to code.

mod batches;
mod build;
mod cut_function;
mod freeze;
mod goal;
mod libm;
mod program;
mod reach;
mod regions;
mod revise;
mod runtime;
#[cfg(test)]
mod tests;
mod unit;
mod worker;

pub use build::Pipeline;
pub use goal::Goal;
pub use unit::{Unit, refuse_imports};
pub use worker::Failure;
