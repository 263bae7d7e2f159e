//! Definitions precede and dominate their uses, phis match their predecessors, and tail calls let go of the frame.

use bitvec::vec::BitVec;

use super::layout::Layout;
use super::verdict::{Verdict, ensure};
use crate::ir::{BlockId, Cfg, Dominators, Function, Op, Value, index, reset_bits};

#[derive(Default)]
pub struct Uses {
    /// Each distinct edge as its target and its source, sorted. Unlike the `Cfg`, it includes unreachable blocks.
    edges: Vec<(BlockId, BlockId)>,
    sources: Vec<BlockId>,
    /// The values that plainly point into a local array.
    in_frame: BitVec,
}

impl Uses {
    pub fn check(&mut self, function: &Function, layout: &Layout, cfg: &Cfg, dominators: &Dominators) -> Verdict {
        self.find_edges(function);
        reset_bits(&mut self.in_frame, function.insts.len());
        let is_available = |value: Value, block: BlockId| {
            let home = layout.block_of[value];
            !cfg.is_reachable(block) || (cfg.is_reachable(home) && dominators.dominates(home, block))
        };
        for (at, &inst) in function.insts.entries() {
            let (block, name) = (layout.block_of[at], inst.op.name());
            if inst.op == Op::Phi {
                self.check_sources(function, at, block)?;
                let dominate =
                    function.phi_inputs[inst.run()].iter().all(|input| is_available(input.value, input.from));
                ensure!(dominate, at, "the definition of an input does not dominate the block that it comes from");
                continue;
            }
            // An empty array takes no room, so its address may outlive the frame.
            let mut in_frame = inst.op == Op::ArrayAddress && inst.array_size() > 0;
            let (mut precede, mut dominate) = (true, true);
            function.for_each_operand(inst, |operand| {
                precede &= operand < at;
                dominate &= is_available(operand, block);
                in_frame |= self.in_frame[index(operand)];
            });
            ensure!(precede, at, "this `{name}` comes before the definition of an operand");
            ensure!(dominate, at, "the definition of an operand does not dominate this `{name}`");
            ensure!(!(in_frame && inst.op == Op::TailCall), at, "a `tail_call` cannot be given a local array");
            self.in_frame.set(index(at), in_frame && matches!(inst.op, Op::ArrayAddress | Op::Element | Op::Select));
        }
        Ok(())
    }

    fn find_edges(&mut self, function: &Function) {
        self.edges.clear();
        if !function.insts.values().any(|inst| inst.op == Op::Phi) {
            return;
        }
        for &from in &function.layout {
            function.for_each_successor(from, |to| self.edges.push((to, from)));
        }
        self.edges.sort_unstable();
        self.edges.dedup();
    }

    fn check_sources(&mut self, function: &Function, phi: Value, block: BlockId) -> Verdict {
        self.sources.clear();
        self.sources.extend(function.phi_inputs[function.insts[phi].run()].iter().map(|input| input.from));
        self.sources.sort_unstable();
        let first = self.edges.partition_point(|&(to, _)| to < block);
        let predecessors = self.edges[first..].iter().take_while(|&&(to, _)| to == block).map(|(_, from)| from);
        ensure!(predecessors.eq(&self.sources), phi, "a `phi` takes one input from each predecessor of its block");
        Ok(())
    }
}
