//! In a tree every use count is one, and the unused values are listed. So only what is removed need be visited.

use crate::ir::{Function, Inst, Op, Value};

/// Removes the listed values, and their operands in turn. Those that must stay, such as calls, move to `kept`.
/// Says whether a variable is left with stores but no load.
#[inline]
pub fn remove_unused(function: &mut Function, kept: &mut Vec<Value>) -> bool {
    while let Some(mut value) = function.form.take_unused() {
        loop {
            let inst = function.insts[value];
            if !function.is_removable(inst) {
                kept.push(value);
                break;
            }
            function.insts[value] = Inst::NOP;
            if inst.op == Op::Load {
                function.variables[inst.variable()].loads -= 1;
            }
            // The first operand is next, without a trip through the list.
            let mut operands = inst.operands();
            let Some(first) = operands.next() else { break };
            operands.for_each(|other| function.form.note_unused(other));
            value = first;
        }
    }
    function.variables.values().any(|variable| (variable.loads == 0) & (variable.stores > 0) & !variable.is_live_out)
}
