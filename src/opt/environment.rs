//! What a pass may know besides the function that it changes.

use super::purity::PureFunctions;
use crate::ir::{Frozen, FunctionId, Module, index};
use crate::target::Capabilities;

#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub module: &'a Module,
    /// The function being optimised.
    pub id: FunctionId,
    pub capabilities: Capabilities,
    pub inline_limits: InlineLimits,
    /// Whether `simplify` is among the passes, so that others can leave to it what it finds.
    pub simplifies: bool,
    pub candidates: InlineCandidates<'a>,
    pub pure: PureFunctions<'a>,
}

/// What is known of other functions.
#[derive(Clone, Copy, Default)]
pub struct Callees<'a> {
    pub candidates: InlineCandidates<'a>,
    pub pure: PureFunctions<'a>,
}

/// The largest callees to inline, in instructions.
#[derive(Clone, Copy, Default)]
pub struct InlineLimits {
    pub in_loop: usize,
    pub elsewhere: usize,
}

/// The bodies that may be inlined, by function. It may be shorter than the module.
#[derive(Clone, Copy, Default)]
pub struct InlineCandidates<'a>(pub &'a [Option<&'a Frozen<'a>>]);

impl<'a> InlineCandidates<'a> {
    /// Local arrays would weigh on every frame of a recursive caller, so a body that has any is not given.
    pub fn get(self, function: FunctionId) -> Option<&'a Frozen<'a>> {
        self.0.get(index(function))?.filter(|body| body.array_bytes == 0)
    }
}
