//! Drives a program through every phase: its files are loaded and declared, then its functions go one at a time,
//! on any number of threads, from text to code.

mod build;
mod freeze;
mod reach;
mod runtime;
mod schedule;
mod unit;
mod worker;

pub use crate::support::guard::guard;
pub use build::{Crew, Target};
pub use runtime::RuntimeLayer;
pub use unit::Unit;

use crate::support::source::Problem;

/// Why a program gave no code.
pub enum Failure {
    /// In source order.
    Problems(Vec<Problem>),
    /// A fault in sic, and where it happened.
    Internal(String),
}
