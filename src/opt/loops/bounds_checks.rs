//! `bounds-checks`: removes a check that the ranges of its operands show to pass. Where they show that a dividend is
//! not negative, a division by a power of two also becomes a shift or a mask.

use super::ranges::Facts;
use crate::ir::{Editor, Function, Inst, Op};
use crate::opt::analyses::Analyses;
use crate::opt::outcome::Outcome;

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses, facts: &mut Facts) -> Outcome {
    if !function.has_any(&[Op::CheckIndex, Op::CheckBound]) {
        return Outcome::Done;
    }
    analyses.need_loops(editor, function);
    analyses.need_dominators(editor, function);
    let (old_count, mut leftovers) = (function.insts.len(), 0);
    facts.begin(function);
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        facts.enter(function, analyses, block);
        for value in function.blocks[block].values() {
            let inst = function.insts[value];
            if matches!(inst.op, Op::CheckIndex | Op::CheckBound) {
                let (index, length, is_strict) = (inst.checked(), inst.length(), inst.op == Op::CheckIndex);
                facts.note_not_negative(block, length);
                let ask = || facts.ask(function, analyses, block);
                if ask().is_not_negative(index) && ask().is_within(index, length, -i128::from(is_strict)) {
                    function.insts[value] = Inst::NOP;
                    leftovers += usize::from(function.insts[length].op != Op::Const);
                } else {
                    facts.note_not_negative(block, index);
                    facts.note(block, if is_strict { Op::Less } else { Op::LessEqual }, index, length);
                }
            } else if matches!(inst.op, Op::Div | Op::Rem)
                && inst.ty.is_signed()
                && let Some(divisor) =
                    function.constant(inst.right()).filter(|&it| it as i64 > 0 && it.is_power_of_two())
                && facts.ask(function, analyses, block).is_not_negative(inst.left())
            {
                let (op, bits) =
                    if inst.op == Op::Div { (Op::ShiftRight, divisor.ilog2().into()) } else { (Op::And, divisor - 1) };
                let operand = function.new_constant(inst.ty, bits);
                function.insts[value] = Inst::binary(op, inst.ty, inst.left(), operand);
            }
        }
    }
    if function.insts.len() > old_count {
        editor.commit_instructions(function);
    }
    Outcome::Leftovers(leftovers)
}
