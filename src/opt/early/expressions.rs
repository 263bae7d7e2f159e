//! Questions about expressions that SSA would answer at once, for the passes that come before it.

use std::ops::Range;

use crate::ir::{Effect, Function, Inst, Op, Value};

/// How many instructions deep an expression is followed.
const DEEPEST: u32 = 4;

/// Whether `old` and `new` are equal, given that nothing has been written since the instruction `earliest`.
pub fn is_same_expression(function: &Function, earliest: Value, old: Value, new: Value) -> bool {
    is_same(function, earliest, old, new, DEEPEST)
}

/// Whether `value` reads no variable that the instructions of `a_loop` store.
pub fn seems_invariant(function: &Function, a_loop: Range<usize>, value: Value) -> bool {
    reads_no_stored(function, &function.all_insts()[a_loop], value, DEEPEST)
}

fn reads_no_stored(function: &Function, insts: &[Inst], value: Value, depth: u32) -> bool {
    let inst = function.insts[value];
    match inst.op {
        Op::Load => !insts.iter().any(|store| store.op == Op::Store && store.variable() == inst.variable()),
        Op::Call | Op::SecondResult | Op::Nop => false,
        _ => inst.operands().all(|operand| depth > 0 && reads_no_stored(function, insts, operand, depth - 1)),
    }
}

fn is_same(function: &Function, earliest: Value, old: Value, new: Value, depth: u32) -> bool {
    let (one, other) = (function.insts[old], function.insts[new]);
    let without_operands = |mut inst: Inst| {
        inst.map_operands(|_| old);
        inst
    };
    let is_fresh = one.op.effect() == Effect::Pure || old.min(new) >= earliest;
    let has_same_operands =
        || one.operands().zip(other.operands()).all(|(old, new)| is_same(function, earliest, old, new, depth - 1));
    old == new
        || (depth > 0
            && is_fresh
            && one.op != Op::SecondResult
            && without_operands(one) == without_operands(other)
            && has_same_operands())
}
