//! The cheapest way to choose between two values. Each function here takes a condition, the value if it is true, and
//! the value if it is false.

use crate::ir::{Effect, Function, Inst, Op, Type, Value, eval};
use crate::opt::emit::Emitter;

/// In a loop it is given where the `arms` start, and may leave an instruction of theirs unused.
pub fn emit_choice(
    out: &mut Emitter,
    arms: Option<Value>,
    choice @ [condition, if_true, if_false]: [Value; 3],
) -> Value {
    let Inst { op, ty, .. } = out.function.insts[if_true];
    if if_true == if_false
        || (op.effect() == Effect::Pure && out.function.insts[if_true] == out.function.insts[if_false])
    {
        return if_true;
    } else if let Some(inst) = min_or_max(out.function, choice).or_else(|| absolute(out.function, choice)) {
        return out.add(inst);
    }
    // An update by nothing, rather than no update, keeps the choice out of a loop's critical path.
    let [when_true, when_false] = [(if_true, if_false), (if_false, if_true)].map(|(updated, old)| {
        update_of(out.function, updated, old).filter(|_| arms.is_some_and(|arms| updated >= arms))
    });
    let Some((op, amount, nothing)) = when_true.or(when_false) else { return emit_plain(out, choice) };
    let nothing = out.constant(ty, nothing);
    let (old, amounts) = if when_true.is_some() { (if_false, [amount, nothing]) } else { (if_true, [nothing, amount]) };
    let amount = emit_plain(out, [condition, amounts[0], amounts[1]]);
    out.binary(op, old, amount)
}

fn emit_plain(out: &mut Emitter, [condition, if_true, if_false]: [Value; 3]) -> Value {
    let (ty, test) = (out.function.ty(if_true), out.function.insts[condition]);
    let truth = match (out.function.constant(if_true), out.function.constant(if_false)) {
        _ if ty.is_float() || ty == Type::Ptr => None,
        (Some(1), Some(0)) => Some(condition),
        (Some(0), Some(1)) => Some(match test.op.inverted().filter(|_| !out.function.ty(test.left()).is_float()) {
            Some(inverse) => out.add_as_is(test.with_op(inverse)),
            None => out.add(Inst::unary(Op::Not, Type::Bool, condition)),
        }),
        _ => None,
    };
    match truth {
        Some(truth) => out.convert(truth, ty),
        None => out.add(Inst::ternary(Op::Select, ty, condition, if_true, if_false)),
    }
}

/// If `updated` is `old` combined with some amount: the operator, that amount, and the bits of one that changes nothing.
fn update_of(function: &Function, updated: Value, old: Value) -> Option<(Op, Value, u64)> {
    let inst = function.insts[updated];
    let applies = inst.op.is_among(&[Op::Add, Op::Sub, Op::Or, Op::Xor])
        && inst.ty.is_number()
        && (inst.left() == old || (inst.right() == old && inst.op != Op::Sub));
    let nothing = if inst.ty.is_float() && inst.op == Op::Add { eval::float_bits(inst.ty, -0.0) } else { 0 };
    applies.then_some((inst.op, inst.other_operand(old), nothing))
}

pub fn min_or_max(function: &Function, [condition, if_true, if_false]: [Value; 3]) -> Option<Inst> {
    let (test, ty) = (function.insts[condition], function.ty(if_true));
    let op = match (test.left(), test.right()) {
        _ if !test.op.is_comparison() || !ty.is_number() => return None,
        operands if operands == (if_true, if_false) => test.op,
        operands if operands == (if_false, if_true) => test.op.swapped()?,
        _ => return None,
    };
    // Floats that are equal may differ in sign.
    match op {
        Op::Less => Some(Inst::binary(Op::Min, ty, if_true, if_false)),
        Op::Greater => Some(Inst::binary(Op::Max, ty, if_true, if_false)),
        Op::LessEqual if ty.is_integer() => Some(Inst::binary(Op::Min, ty, if_true, if_false)),
        Op::GreaterEqual if ty.is_integer() => Some(Inst::binary(Op::Max, ty, if_true, if_false)),
        _ => None,
    }
}

fn absolute(function: &Function, [condition, if_true, if_false]: [Value; 3]) -> Option<Inst> {
    let (test, ty) = (function.insts[condition], function.ty(if_true));
    let (kept, negated) = match test.op {
        Op::Less | Op::LessEqual => (if_false, if_true),
        Op::Greater | Op::GreaterEqual => (if_true, if_false),
        _ => return None,
    };
    let is_absolute = ty.is_signed()
        && (test.left(), function.constant(test.right())) == (kept, Some(0))
        && function.insts[negated] == Inst::unary(Op::Negate, ty, kept);
    is_absolute.then(|| Inst::unary(Op::Abs, ty, kept))
}
