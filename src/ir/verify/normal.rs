//! The promises of [`Form::is_normal`](crate::ir::Form::is_normal).

use super::verdict::{Verdict, ensure};
use crate::ir::{Cfg, Function, Op, index};

pub fn check(function: &Function, cfg: &Cfg) -> Verdict {
    let counts_up = function.layout.iter().map(|&block| index(block)).eq(0..function.blocks.len());
    ensure!(counts_up, None, "in normal form, a block is missing from the layout or out of order");
    for &block in &function.layout[1..] {
        let at = function.blocks[block].terminator();
        ensure!(cfg.is_reachable(block), at, "in normal form, a block is unreachable");
        let follows = cfg.predecessors(block).iter().any(|&from| from < block);
        ensure!(follows, at, "in normal form, a block comes before all its predecessors");
        let phi_count = function.blocks[block].values().filter(|&value| function.insts[value].op == Op::Phi).count();
        ensure!(function.phis(block).count() == phi_count, at, "in normal form, a `phi` lies past its block's bound");
        for phi in function.phis(block) {
            let ascend = function.phi_inputs[function.insts[phi].run()].is_sorted_by_key(|input| input.from);
            ensure!(ascend, phi, "in normal form, the inputs of a `phi` are out of order");
        }
    }
    Ok(())
}
