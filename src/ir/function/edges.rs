//! Where terminators lead.

use super::{BlockId, Function};
use crate::ir::{Inst, Op, Value};

impl Function {
    #[inline]
    pub fn terminator(&self, block: BlockId) -> Inst {
        self.insts[self.blocks[block].terminator()]
    }

    /// Visits each edge out of `block`. Two edges may have one target.
    #[inline]
    pub fn for_each_successor(&self, block: BlockId, mut visit: impl FnMut(BlockId)) {
        let terminator = self.terminator(block);
        match terminator.op {
            Op::Jump => visit(terminator.target()),
            Op::Branch => {
                visit(terminator.target());
                visit(terminator.other_target());
            }
            Op::Switch => self.cases[terminator.run()].iter().for_each(|case| visit(case.target)),
            _ => {}
        }
    }

    /// As [`Function::for_each_successor`], but it visits `absent` in place of each edge that a jump or a return has
    /// fewer than a branch. Those follow no pattern, so this is quicker if a visit takes no branch either.
    #[inline(always)]
    pub fn for_each_successor_or(&self, absent: BlockId, block: BlockId, mut visit: impl FnMut(BlockId)) {
        let terminator = &self.insts[self.blocks[block].terminator()];
        if terminator.op == Op::Switch {
            self.cases[terminator.run()].iter().for_each(|case| visit(case.target));
        } else {
            terminator.target_pair(absent).into_iter().for_each(visit);
        }
    }

    /// Replaces each target of `terminator`. `map` may also be given the entry.
    #[inline(always)]
    pub fn redirect(&mut self, terminator: Value, map: impl Fn(BlockId) -> BlockId) {
        let inst = &mut self.insts[terminator];
        if inst.op == Op::Switch {
            self.cases[inst.run()].iter_mut().for_each(|case| case.target = map(case.target));
        } else {
            inst.map_target_pair(map);
        }
    }

    /// The comparison of integers that holds on the edge from `from` to `to`.
    pub fn edge_test(&self, from: BlockId, to: BlockId) -> Option<(Op, Value, Value)> {
        let branch =
            Some(self.terminator(from)).filter(|it| it.op == Op::Branch && it.target() != it.other_target())?;
        let test = self.insts[branch.condition()];
        let inverse = test.op.inverted().filter(|_| self.ty(test.left()).is_integer())?;
        Some((if branch.target() == to { test.op } else { inverse }, test.left(), test.right()))
    }

    /// Where a `Branch` or `Switch` goes when it tests the constant `bits`.
    pub fn target_for(&self, terminator: Inst, bits: u64) -> BlockId {
        if terminator.op == Op::Branch {
            return if bits != 0 { terminator.target() } else { terminator.other_target() };
        }
        let ty = self.ty(terminator.condition());
        let cases = &self.cases[terminator.run()];
        let default = cases.len() - 1;
        let found = cases[..default].binary_search_by_key(&ty.number(bits), |case| ty.number(case.bits));
        cases[found.unwrap_or(default)].target
    }
}
