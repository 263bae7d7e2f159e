//! Checks the rules of the IR: its layout, its types, the flow of values and variables, and the promises of its form.
//! Each step relies on the ones before it, so no function is too malformed to be checked.

mod layout;
mod lowered;
mod normal;
mod stores;
#[cfg(test)]
mod tests;
mod types;
mod uses;
mod verdict;

pub use verdict::Violation;

use self::verdict::ensure;
use super::{Cfg, Contents, Dominators, Function, FunctionId, Module};

#[derive(Default)]
pub struct Verifier {
    cfg: Cfg,
    dominators: Dominators,
    layout: layout::Layout,
    uses: uses::Uses,
    stores: stores::Stores,
    lowered: lowered::Lowered,
}

impl Verifier {
    pub fn verify(&mut self, module: &Module, id: FunctionId, function: &Function) -> Result<(), Violation> {
        self.layout.check(function)?;
        types::check(module, id, function)?;
        self.cfg.compute(function);
        self.dominators.compute(&self.cfg);
        self.uses.check(function, &self.layout, &self.cfg, &self.dominators)?;
        self.stores.check(function, &self.cfg, &self.dominators)?;
        let contents = Contents::of(function.all_insts());
        ensure!(function.form.contents().allows(contents), None, "the form's contents lack an opcode or a callee");
        if function.form.is_lowered() {
            self.lowered.check(function, &self.cfg)?;
        } else if function.form.is_normal() {
            normal::check(function, &self.cfg)?;
        }
        Ok(())
    }
}
