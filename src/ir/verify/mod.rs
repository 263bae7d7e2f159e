//! Checks the rules of the IR: its layout, its types, the flow of values and variables, and the promises of lowering.
//! Each step relies on the ones before it, so no function is too malformed to be checked.

mod layout;
mod lowered;
mod stores;
#[cfg(test)]
mod tests;
mod types;
mod uses;

use super::{Cfg, Dominators, Function, FunctionId, Module, Value};

/// A broken rule.
pub struct Violation {
    /// The instruction at fault, if one is.
    pub at: Option<Value>,
    pub message: String,
}

type Verdict = Result<(), Violation>;

/// Fails with the message unless the rule holds.
macro_rules! ensure {
    ($holds:expr, $at:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::ir::verify::Violation { at: $at.into(), message: format!($($message)+) });
        }
    };
}
use ensure;

#[derive(Default)]
pub struct Verifier {
    cfg: Cfg,
    dominators: Dominators,
    layout: layout::Layout,
    uses: uses::Uses,
    stores: stores::Stores,
    promises: lowered::Promises,
}

impl Verifier {
    pub fn verify(&mut self, module: &Module, id: FunctionId, function: &Function) -> Result<(), Violation> {
        self.layout.check(function)?;
        types::check(module, id, function)?;
        self.cfg.compute(function);
        self.dominators.compute(&self.cfg);
        self.uses.check(function, &self.layout, &self.cfg, &self.dominators)?;
        self.stores.check(function, &self.cfg, &self.dominators)?;
        if function.form.is_lowered() { self.promises.check(function) } else { Ok(()) }
    }
}
