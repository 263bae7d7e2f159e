//! The rules of `constant-fold`. They are here because a lowered function lists the instructions that they apply to.

use super::{Function, Inst, Op, Value, eval, index};

/// How far apart two loads may be for `x - x` to see that they are equal.
const LOAD_WINDOW: usize = 16;

/// What an instruction is equal to.
#[derive(PartialEq)]
pub enum Folded {
    Constant(u64),
    Operand(Value),
    Nothing,
}

#[inline(always)]
pub fn fold(function: &Function, inst: Inst) -> Folded {
    if inst.op.is_unary() {
        let operand = inst.operand();
        let evaluate = |bits| Folded::Constant(eval::unary(inst.op, function.ty(operand), inst.ty, bits));
        return function.constant(operand).map_or(Folded::Nothing, evaluate);
    }
    if !inst.op.is_binary() {
        return Folded::Nothing;
    }
    let (left, right) = (inst.left(), inst.right());
    match (inst.op, function.constant(left), function.constant(right)) {
        (op, Some(a), Some(b)) => eval::binary(op, function.ty(left), a, b).map_or(Folded::Nothing, Folded::Constant),
        // Each identity below fails for a NaN, an infinity or -0.0.
        _ if inst.ty.is_float() => Folded::Nothing,
        (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::ShiftLeft | Op::ShiftRight, _, Some(0))
        | (Op::Mul | Op::Div, _, Some(1)) => Folded::Operand(left),
        (Op::Add | Op::Or | Op::Xor, Some(0), _) | (Op::Mul, Some(1), _) => Folded::Operand(right),
        (Op::Mul | Op::And, Some(0), _) | (Op::Mul | Op::And, _, Some(0)) => Folded::Constant(0),
        (Op::Sub, ..) if are_equal(function, left, right) => Folded::Constant(0),
        _ => Folded::Nothing,
    }
}

fn are_equal(function: &Function, left: Value, right: Value) -> bool {
    let is_undisturbed = || {
        let between = index(left.min(right))..index(left.max(right));
        between.len() <= LOAD_WINDOW
            && function.all_insts()[between].iter().all(|inst| inst.op != Op::Store && !inst.op.is_terminator())
    };
    left == right
        || (function.insts[left].op == Op::Load && function.insts[left] == function.insts[right] && is_undisturbed())
}
