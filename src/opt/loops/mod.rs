//! The passes over loops in SSA, and the analyses of induction that they share.

pub mod bounds;
pub mod clear;
pub mod closed_form;
pub mod hoist;
mod induction;
mod ranges;
pub mod strength;
pub mod version;

#[derive(Default)]
pub struct Scratch {
    hoist: hoist::Scratch,
    facts: ranges::Facts,
    closed_form: closed_form::Scratch,
}
