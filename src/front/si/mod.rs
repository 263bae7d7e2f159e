//! The front end for Si.

pub mod check;
mod direct;
pub mod syntax;
