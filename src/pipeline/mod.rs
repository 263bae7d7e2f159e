//! Drives a program through every phase: its files are loaded and declared, then its functions go one at a time,
//! on any number of threads, from text to code.

mod build;
mod freeze;
mod guard;
mod reach;
mod schedule;
mod unit;
mod worker;

pub use build::{Crew, Target};
pub use guard::guard;
pub use unit::Unit;

use crate::source::Problem;

/// Why a program gave no code.
pub enum Failure {
    /// In source order.
    Problems(Vec<Problem>),
    /// A fault in sic, and where it happened.
    Internal(String),
}
