//! Questions about a function's calls.

use crate::ir::{BlockId, Function, FunctionId, Inst, Op, Value};

/// Whether `function`, whose id is `own_id`, calls itself.
pub fn is_recursive(function: &Function, own_id: FunctionId) -> bool {
    function.form.contents().may_call(own_id)
        && function.insts.values().any(|inst| inst.op == Op::Call && inst.callee() == own_id)
}

/// Whether `inst` touches nothing but values and variables, so that no call can affect it or be affected.
pub fn is_local(function: &Function, inst: Inst) -> bool {
    inst.op == Op::Store || (function.is_removable(inst) && !matches!(inst.op, Op::LoadElement | Op::LoadGlobal))
}

/// The call in `block` that only local instructions and the terminator follow.
pub fn last_call(function: &Function, block: BlockId) -> Option<Value> {
    let last =
        function.blocks[block].values().rev().skip(1).find(|&value| !is_local(function, function.insts[value]))?;
    (function.insts[last].op == Op::Call).then_some(last)
}
