//! One backward walk meets every use before its definition, phis apart. So a mark can take the place of a use count.
//!
//! The marks are one for what is used and otherwise zero. The first is a dummy, which takes the operands that an
//! instruction lacks. Then comes one for each value, and one for each variable.

use crate::ir::{Effect, Function, Inst, Op, Variable, by_opcode, index};

const FIRST_VALUE: usize = 1;

/// When the inner loop may keep an instruction. The number is the least mark that the instruction needs.
#[derive(Clone, Copy)]
enum Keep {
    Always = 0,
    IfUsed = 1,
    /// It has more operands than the inner loop marks.
    Never = 2,
}

/// How the inner loop treats an opcode, in a form that takes no branch.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Rule {
    /// For each of the first two arguments, all ones if it has a mark.
    masks: [u32; 2],
    /// All ones if the second argument is a variable that it loads.
    variable_mask: u32,
    keep: Keep,
}

static RULES: [Rule; Op::ALL.len()] = by_opcode!(|op| Rule {
    masks: if matches!(op, Op::Load) { [0, u32::MAX] } else { op.operand_masks() },
    variable_mask: if matches!(op, Op::Load) { u32::MAX } else { 0 },
    keep: match (op, op.effect()) {
        _ if op.has_more_operands() => Keep::Never,
        (Op::Nop | Op::Phi, _) | (_, Effect::Writes | Effect::Terminates) => Keep::Always,
        _ => Keep::IfUsed,
    },
});

/// Removes every unused value but a phi. Says whether the function has a phi, or may have a variable that is left with
/// stores but no load.
#[inline]
pub fn remove_unused(function: &mut Function, marks: &mut Vec<u8>) -> bool {
    let first_variable = FIRST_VALUE + function.insts.len();
    marks.clear();
    marks.resize(first_variable + function.variables.len(), 0);
    // These uses may come before their definitions.
    function.phi_inputs.iter().for_each(|input| marks[FIRST_VALUE + index(input.value)] = 1);
    let mut end = function.insts.len();
    while let Some(at) = mark_while_kept(function.all_insts(), end, marks) {
        let inst = function.all_insts()[at];
        if marks[FIRST_VALUE + at] == 0 && function.is_removable(inst) {
            function.insts.as_mut_slice()[at] = Inst::NOP;
        } else {
            function.for_each_operand(inst, |operand| marks[FIRST_VALUE + index(operand)] = 1);
        }
        end = at;
    }
    for shared in function.region.variables.iter().filter(|shared| marks[first_variable + index(shared.variable)] == 0)
    {
        function.variables[shared.variable].loads = 0;
    }
    let is_unread = |(variable, &mark): (&Variable, &u8)| {
        mark == 0 && !variable.is_live_out && (variable.stores > 0 || !function.form.is_lowered())
    };
    !function.phi_inputs.is_empty() || function.variables.values().zip(&marks[first_variable..]).any(is_unread)
}

/// The inner loop. It walks back from `end`, marking operands, to the first instruction that its rule does not keep.
#[inline]
fn mark_while_kept(insts: &[Inst], end: usize, marks: &mut [u8]) -> Option<usize> {
    let (first_value, value_count) = (FIRST_VALUE as u32, insts.len() as u32);
    assert!(end < marks.len());
    (0..end).zip(&insts[..end]).rposition(|(at, inst)| {
        let rule = &RULES[inst.op as usize];
        if marks[FIRST_VALUE + at] < rule.keep as u8 {
            return true;
        }
        let [first, second, _] = inst.words();
        marks[(first.wrapping_add(first_value) & rule.masks[0]) as usize] = 1;
        marks[(second.wrapping_add(first_value + (value_count & rule.variable_mask)) & rule.masks[1]) as usize] = 1;
        false
    })
}
