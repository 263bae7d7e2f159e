//! `constant-fold`: evaluates operations on constants and applies safe identities, in place, in one forward walk.

use std::hint::select_unpredictable;

use la_arena::Arena;

use super::optimizer::{self, Job};
use crate::ir::{Function, Inst, Op, Value, by_opcode, eval, id, index};

/// How far apart two loads may be for `x - x` to see that they are equal.
const LOAD_WINDOW: usize = 16;

/// The last argument of a `Nop` that stands for its first.
const FORWARDS: u32 = 1;

#[derive(Default)]
pub struct Scratch {
    /// Until the walk ends, each of these is a `Nop` whose first argument is the value that replaces it.
    forwarded: Vec<Value>,
}

/// When an instruction is worth a closer look: if its operands score enough. The test has no branches, because the
/// kinds of instructions and of their operands follow no pattern that a processor could learn.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Rule {
    masks: [u32; 2],
    /// The greatest constant that is taken for neutral.
    neutral: u32,
    needed: u8,
    /// What it scores if its operands may be equal.
    for_twins: u8,
}

static RULES: [Rule; Op::ALL.len()] = by_opcode!(|op| Rule {
    masks: op.operand_masks(),
    neutral: matches!(op, Op::Mul | Op::Div) as u32,
    needed: match op {
        _ if op.has_more_operands() => 0,
        _ if op.is_unary() => 1,
        _ if op.is_binary() => 2,
        _ => 8,
    },
    for_twins: 2 * matches!(op, Op::Sub) as u8,
});

/// What an operand scores, by whether it is neutral.
static SCORES: [[u8; 2]; Op::ALL.len()] = by_opcode!(|op| match op {
    Op::Const => [1, 2],
    Op::Nop => [8, 8],
    _ => [0, 0],
});

/// Instructions are sifted in runs of this many, which a byte can index.
const RUN: usize = 256;

pub fn run(scratch: &mut optimizer::Scratch, _: &Job, function: &mut Function) {
    let (forwarded, count) = (&mut scratch.fold.forwarded, function.insts.len());
    let mut list = [0; RUN];
    for start in (0..count).step_by(RUN) {
        let mut operations = list_operations(&function.all_insts()[start..count.min(start + RUN)], &mut list).iter();
        while let Some(value) = next_candidate(function.all_insts(), start, &mut operations) {
            if !forwarded.is_empty() {
                follow_forwards(function, value);
            }
            let inst = function.insts[value];
            match fold(function, inst) {
                Folded::Constant(bits) => {
                    function.insts[value] = Inst::constant(inst.ty, bits);
                    function.unused.push(inst.value(0));
                    function.unused.extend(inst.op.is_binary().then(|| inst.value(1)));
                }
                Folded::Operand(operand) => {
                    function.unused.push(inst.value(usize::from(inst.value(0) == operand)));
                    function.insts[value] = Inst { args: [index(operand) as u32, 0, FORWARDS], ..Inst::NOP };
                    forwarded.push(value);
                }
                Folded::Nothing => {}
            }
        }
    }
    if function.is_tree && !forwarded.is_empty() {
        function.unused.iter_mut().for_each(|value| *value = follow(&function.insts, *value));
    }
    // A phi's input may come after it.
    if !function.as_lowered && !forwarded.is_empty() {
        (0..function.insts.len() as u32).for_each(|value| follow_forwards(function, id(value)));
    }
    forwarded.drain(..).for_each(|value| function.insts[value] = Inst::NOP);
}

/// The places in `run` of all but the constants and loads, which are half of a function.
#[inline]
fn list_operations<'a>(run: &[Inst], list: &'a mut [u8; RUN]) -> &'a [u8] {
    let mut count = 0;
    for (place, inst) in run.iter().enumerate() {
        list[count % RUN] = place as u8;
        count += usize::from(inst.op as u8 > Op::Load as u8);
    }
    &list[..count]
}

/// The next instruction that may fold or may use a forwarded value.
#[inline]
fn next_candidate(insts: &[Inst], start: usize, places: &mut std::slice::Iter<u8>) -> Option<Value> {
    for &place in places {
        let (at, inst) = (start + usize::from(place), &insts[start + usize::from(place)]);
        let rule = &RULES[inst.op as usize];
        let (left, right) =
            (&insts[(inst.args[0] & rule.masks[0]) as usize], &insts[(inst.args[1] & rule.masks[1]) as usize]);
        let score = |operand: &Inst| SCORES[operand.op as usize][usize::from(operand.args[1] <= rule.neutral)];
        let are_twins = left.args[1] == right.args[1];
        if score(left) + score(right) + select_unpredictable(are_twins, rule.for_twins, 0) >= rule.needed {
            return Some(id(at as u32));
        }
    }
    None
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
