//! `bounds-checks`: removes a check that the ranges of its operands show to pass. Where they show that a dividend is
//! not negative, a division by a power of two also becomes a shift or a mask.

use crate::ir::{Function, Inst, Op};
use crate::opt::optimizer::{PassContext, Scratch};

pub fn run(scratch: &mut Scratch, _: &PassContext, function: &mut Function) {
    let Scratch { editor, analyses, loops, litter, .. } = scratch;
    if !function.has_any(&[Op::CheckIndex, Op::CheckBound]) {
        return;
    }
    analyses.need_dominators(editor, function);
    let (facts, old_count) = (&mut loops.facts, function.insts.len());
    facts.begin(function);
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        facts.enter(function, analyses, block);
        for value in function.blocks[block].values() {
            let inst = function.insts[value];
            if matches!(inst.op, Op::CheckIndex | Op::CheckBound) {
                let (index, length, is_strict) = (inst.value(0), inst.value(1), inst.op == Op::CheckIndex);
                facts.note_not_negative(block, length);
                let ask = || facts.ask(function, analyses, block);
                if ask().is_not_negative(index) && ask().is_within(index, length, -i128::from(is_strict)) {
                    function.insts[value] = Inst::NOP;
                    *litter += usize::from(function.insts[length].op != Op::Const);
                } else {
                    facts.note_not_negative(block, index);
                    facts.note(block, if is_strict { Op::Less } else { Op::LessEqual }, index, length);
                }
            } else if matches!(inst.op, Op::Div | Op::Rem)
                && inst.ty.is_signed()
                && let Some(divisor) =
                    function.constant(inst.value(1)).filter(|&it| it as i64 > 0 && it.is_power_of_two())
                && facts.ask(function, analyses, block).is_not_negative(inst.value(0))
            {
                let (op, bits) =
                    if inst.op == Op::Div { (Op::ShiftRight, divisor.ilog2().into()) } else { (Op::And, divisor - 1) };
                let operand = function.new_constant(inst.ty, bits);
                function.insts[value] = Inst::binary(op, inst.ty, inst.value(0), operand);
            }
        }
    }
    if function.insts.len() > old_count {
        editor.commit_instructions(function);
    }
}
