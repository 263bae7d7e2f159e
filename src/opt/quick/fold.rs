//! `constant-fold`: evaluates operations on constants and applies safe identities, in place, in one forward walk.
//! Lowering has listed the instructions that are worth a look.

use la_arena::Arena;

use crate::ir::{Function, Inst, Op, Value, eval, id, index};
use crate::opt::optimizer::{self, PassContext};

/// How far apart two loads may be for `x - x` to see that they are equal.
const LOAD_WINDOW: usize = 16;

/// The last argument of a `Nop` that stands for its first.
const FORWARDS: u32 = 1;

#[derive(Default)]
pub struct Scratch {
    /// Until the walk ends, each of these is a `Nop` whose first argument is the value that replaces it.
    forwarded: Vec<Value>,
}

pub fn run(scratch: &mut optimizer::Scratch, _: &PassContext, function: &mut Function) {
    let forwarded = &mut scratch.fold.forwarded;
    for at in 0..if function.form.is_lowered() { function.form.fold_candidates().len() } else { function.insts.len() } {
        let value = if function.form.is_lowered() { function.form.fold_candidates()[at] } else { id(at as u32) };
        if !forwarded.is_empty() {
            follow_forwards(function, value);
        }
        let inst = function.insts[value];
        match fold(function, inst) {
            Folded::Constant(bits) => {
                function.insts[value] = Inst::constant(inst.ty, bits);
                function.form.note_unused(inst.value(0));
                if inst.op.is_binary() {
                    function.form.note_unused(inst.value(1));
                }
            }
            Folded::Operand(operand) => {
                function.form.note_unused(inst.value(usize::from(inst.value(0) == operand)));
                function.insts[value] = Inst { args: [index(operand) as u32, 0, FORWARDS], ..Inst::NOP };
                forwarded.push(value);
            }
            Folded::Nothing => {}
        }
    }
    if function.form.is_tree() && !forwarded.is_empty() {
        function.form.unused_mut().iter_mut().for_each(|value| *value = follow(&function.insts, *value));
    }
    // A phi's input may come after it.
    if !function.form.is_lowered() && !forwarded.is_empty() {
        (0..function.insts.len() as u32).for_each(|value| follow_forwards(function, id(value)));
    }
    forwarded.drain(..).for_each(|value| function.insts[value] = Inst::NOP);
}

fn follow(insts: &Arena<Inst>, value: Value) -> Value {
    match insts[value] {
        Inst { op: Op::Nop, args: [forward, 0, FORWARDS], .. } => id(forward),
        _ => value,
    }
}

fn follow_forwards(function: &mut Function, user: Value) {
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
