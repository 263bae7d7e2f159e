//! The front ends.

pub mod si;
