//! `constant-fold`: evaluates operations on constants and applies safe identities, in place, in one forward walk.

use super::optimizer::{self, Job};
use crate::ir::{Function, Inst, Op, Type, Value, eval, id, index};

/// How far apart two loads may be for `x - x` to see that they are equal.
const LOAD_WINDOW: usize = 16;

#[derive(Default)]
pub struct Scratch {
    /// Until the walk ends, each of these is a `Nop` whose first argument is the value that replaces it.
    forwarded: Vec<Value>,
}

pub fn run(scratch: &mut optimizer::Scratch, _: &Job, function: &mut Function) {
    let forwarded = &mut scratch.fold.forwarded;
    let mut next = 0;
    while let Some(value) = next_candidate(function.all_insts(), next) {
        next = index(value) + 1;
        if !forwarded.is_empty() {
            follow_forwards(function, value);
        }
        match fold(function, function.insts[value]) {
            Folded::Constant(bits) => function.insts[value] = Inst::constant(function.ty(value), bits),
            Folded::Operand(operand) => {
                function.insts[value] = Inst::unary(Op::Nop, Type::Void, operand);
                forwarded.push(value);
            }
            Folded::Nothing => {}
        }
    }
    // A phi's input may come after it.
    if !function.as_lowered && !forwarded.is_empty() {
        (0..function.insts.len() as u32).for_each(|value| follow_forwards(function, id(value)));
    }
    forwarded.drain(..).for_each(|value| function.insts[value] = Inst::NOP);
}

/// The next instruction that may fold or may use a forwarded value. The test has no branches, because the kinds of
/// instructions and of their operands follow no pattern that a processor could learn.
#[inline]
fn next_candidate(insts: &[Inst], from: usize) -> Option<Value> {
    let found = (from..insts.len()).find(|&at| {
        let inst = &insts[at];
        let (left, right) = inst.operand_pair(at as u32);
        let (left, right) = (&insts[left as usize], &insts[right as usize]);
        let (left_is_constant, right_is_constant) = (left.op == Op::Const, right.op == Op::Const);
        let neutral = u32::from(matches!(inst.op, Op::Mul | Op::Div));
        let may_fold = (left_is_constant & (right_is_constant | (left.args[1] <= neutral)))
            | (right_is_constant & (right.args[1] <= neutral))
            | ((inst.op == Op::Sub) & (left.args[1] == right.args[1]));
        let is_forwarded = (inst.op != Op::Nop) & ((left.op == Op::Nop) | (right.op == Op::Nop));
        (may_fold & inst.op.is_binary())
            | (left_is_constant & inst.op.is_unary())
            | is_forwarded
            | inst.op.has_more_operands()
    });
    found.map(|at| id(at as u32))
}

fn follow_forwards(function: &mut Function, user: Value) {
    let follow = |insts: &la_arena::Arena<Inst>, value: Value| match insts[value] {
        forward @ Inst { op: Op::Nop, .. } => forward.value(0),
        _ => value,
    };
    let (inst, insts) = (function.insts[user], &mut function.insts);
    for position in 0..inst.op.value_count() {
        let operand = follow(insts, inst.value(position));
        insts[user].set_value(position, operand);
    }
    if inst.op.has_arguments() {
        function.arguments[inst.run()].iter_mut().for_each(|argument| *argument = follow(insts, *argument));
    } else if inst.op == Op::Phi {
        function.phi_inputs[inst.run()].iter_mut().for_each(|input| input.value = follow(insts, input.value));
    }
}

enum Folded {
    Constant(u64),
    Operand(Value),
    Nothing,
}

#[inline]
fn fold(function: &Function, inst: Inst) -> Folded {
    if inst.op.is_unary() {
        let operand = inst.value(0);
        let evaluate = |bits| Folded::Constant(eval::unary(inst.op, function.ty(operand), inst.ty, bits));
        return function.constant(operand).map_or(Folded::Nothing, evaluate);
    }
    if !inst.op.is_binary() {
        return Folded::Nothing;
    }
    let (left, right) = (inst.value(0), inst.value(1));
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
