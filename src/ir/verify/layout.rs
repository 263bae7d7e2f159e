//! Blocks, their terminators and their order, and that each instruction's operands and targets exist.

use bitvec::vec::BitVec;

use super::verdict::{Verdict, ensure};
use crate::ir::{BlockId, Function, Inst, Op, Table, Value, id, index, reset_bits};

#[derive(Default)]
pub struct Layout {
    pub block_of: Table<Inst, BlockId>,
    is_placed: BitVec,
    has_param: BitVec,
}

impl Layout {
    pub fn check(&mut self, function: &Function) -> Verdict {
        let count = function.insts.len();
        ensure!(function.layout.first() == Some(&Function::ENTRY), None, "the entry block does not come first");
        ensure!([0, count].contains(&function.positions.len()), None, "only some instructions have a position");
        self.block_of.reset(count, Function::ENTRY);
        reset_bits(&mut self.is_placed, function.blocks.len());
        reset_bits(&mut self.has_param, function.variables.len());

        let mut end = 0;
        for &block in &function.layout {
            ensure!(index(block) < function.blocks.len(), None, "the layout holds an unknown block");
            let (start, next_end) = (function.blocks[block].start, function.blocks[block].end);
            ensure!(end <= start && next_end as usize <= count, None, "the blocks overlap or are out of order");
            ensure!(start < next_end, None, "a block is empty");
            check_gap(function, end..start)?;
            self.block_of.as_mut_slice()[start as usize..next_end as usize].fill(block);
            self.is_placed.set(index(block), true);
            end = next_end;
        }
        check_gap(function, end..count as u32)?;
        function.layout.iter().try_for_each(|&block| self.check_block(function, block))
    }

    fn check_block(&mut self, function: &Function, block: BlockId) -> Verdict {
        let last = function.blocks[block].terminator();
        let (opener, mut is_opening) = (if block == Function::ENTRY { Op::Param } else { Op::Phi }, true);
        for at in function.blocks[block].values() {
            let inst = function.insts[at];
            ensure!(inst.op.is_terminator() || at != last, at, "the block does not end with a terminator");
            ensure!(!inst.op.is_terminator() || at == last, at, "`{}` must end its block", inst.op.name());
            is_opening &= inst.op == opener || inst.op == Op::Nop;
            ensure!(is_opening || inst.op != Op::Phi, at, "a `phi` must open a block other than the entry");
            ensure!(is_opening || inst.op != Op::Param, at, "a `param` must open the entry block");
            check_operands(function, at)?;
            if inst.op == Op::Param {
                let variable = index(inst.variable());
                let count = function.variables.len().min(function.most_start_values() as usize);
                ensure!(variable < count, at, "`param` names a variable that is not a parameter");
                ensure!(!self.has_param.replace(variable, true), at, "this parameter already has a `param`");
            }
        }
        let (mut are_known, mut enters) = (true, false);
        function.for_each_successor(block, |target| {
            are_known &= self.is_placed.get(index(target)).is_some_and(|is_placed| *is_placed);
            enters |= target == Function::ENTRY;
        });
        ensure!(are_known, last, "this goes to an unknown block");
        ensure!(!enters, last, "nothing may jump to the entry block");
        Ok(())
    }
}

fn check_gap(function: &Function, gap: std::ops::Range<u32>) -> Verdict {
    for at in gap.map(id::<Inst>) {
        ensure!(function.insts[at].op == Op::Nop, at, "this `{}` is in no block", function.insts[at].op.name());
    }
    Ok(())
}

fn check_operands(function: &Function, at: Value) -> Verdict {
    let inst = function.insts[at];
    let pool = match inst.op {
        Op::Phi => Some(function.phi_inputs.len()),
        Op::Switch => Some(function.cases.len()),
        op => op.has_arguments().then_some(function.arguments.len()),
    };
    ensure!(pool.is_none_or(|len| inst.run().end <= len), at, "this `{}` runs past its pool", inst.op.name());
    let mut exist = true;
    function.for_each_operand(inst, |operand| {
        exist &= index(operand) < function.insts.len() && function.insts[operand].op != Op::Nop;
    });
    ensure!(exist, at, "this `{}` uses a value that nothing defines", inst.op.name());

    let used_words = match inst.op {
        Op::Nop | Op::Element | Op::Copy | Op::ArrayAddress | Op::Branch | Op::Switch | Op::Call | Op::TailCall => 0..3,
        Op::Const | Op::StringAddress | Op::Phi | Op::Syscall | Op::CallAddress => 1..3,
        Op::Load | Op::LoadGlobal | Op::GlobalAddress | Op::Param | Op::Jump => 1..2,
        Op::Store | Op::StoreGlobal | Op::Intrinsic => 0..2,
        Op::FunctionAddress => 0..1,
        Op::Convert if inst.lanes.is_some() => 0..2,
        op => 0..op.value_count(),
    };
    let are_zero = (0..).zip(inst.words()).all(|(position, word)| used_words.contains(&position) || word == 0);
    ensure!(are_zero, at, "an argument that `{}` does not use is not zero", inst.op.name());
    Ok(())
}
