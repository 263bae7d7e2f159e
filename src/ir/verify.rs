//! Checks the rules of the IR.

use super::{Function, FunctionId, Module, Value};

/// A broken rule.
pub struct Violation {
    /// The instruction at fault, if one is.
    pub at: Option<Value>,
    pub message: String,
}

#[derive(Default)]
pub struct Verifier {}

impl Verifier {
    pub fn verify(&mut self, _module: &Module, _id: FunctionId, _function: &Function) -> Result<(), Violation> {
        unimplemented!()
    }
}
