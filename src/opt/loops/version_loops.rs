//! `version-loops`: tests before a counted loop the first and last of each index that moves by a fixed step, and runs
//! the loop without those checks.
//!
//! The test is exact, so if it fails the loop never ends by its count. A copy that keeps every check then runs up to the
//! trap, and as nothing follows that copy, no later value needs a phi.

use smallvec::SmallVec;

use super::induction::{Counter, SimpleLoop};
use crate::ir::{BlockKind, Editor, Function, Inst, Op, Type, Value, index};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;
use crate::opt::purity::PureFunctions;

const LARGEST_LOOP: usize = 300;
const MOST_CHECKS: usize = 32;
/// A loop known to run fewer times than this does not repay the test.
const FEWEST_ITERATIONS: u64 = 6;
/// A 64-bit step or count is cut down to this, which fails just the same and keeps their product from wrapping.
const BEYOND_ANY_LENGTH: i64 = 1 << 31;
/// About how many instructions test one check ahead of the loop.
const INSTRUCTIONS_PER_TEST: usize = 10;

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses, pure: PureFunctions) -> Outcome {
    if !function.has_any(&[Op::CheckIndex]) || !analyses.need_loops(editor, function) {
        return Outcome::Done;
    }
    let mut leftovers = 0;
    for whole in &analyses.loops.all {
        let Some(the_loop) = SimpleLoop::innermost(function, analyses, whole) else { continue };
        let Some(counter) = the_loop.counter(function, analyses) else { continue };
        if !is_counted(function, &counter)
            || !is_worth_a_copy(function, &the_loop, pure)
            || !the_loop.is_closed(function, analyses)
        {
            continue;
        }
        let blocks = whole.blocks().filter(|&block| the_loop.always_runs(analyses, block));
        let values = blocks.flat_map(|block| function.blocks[block].values());
        let checks: SmallVec<[Value; MOST_CHECKS]> = values
            .filter(|&value| is_predictable(function, &the_loop, function.insts[value]))
            .take(MOST_CHECKS)
            .collect();
        if !checks.is_empty() {
            let anchor = the_loop.entrance(function);
            let fails = emit_test(&mut Emitter { editor, function, anchor }, &the_loop, &counter, &checks);
            add_checked_copy(editor, function, &the_loop, fails);
            leftovers += INSTRUCTIONS_PER_TEST * checks.len();
            checks.into_iter().for_each(|check| function.insts[check] = Inst::NOP);
        }
    }
    editor.commit_if_changed(function);
    Outcome::Leftovers(leftovers)
}

/// A call costs far more than the checks, unless it can then be hoisted.
fn is_worth_a_copy(function: &Function, the_loop: &SimpleLoop, pure: PureFunctions) -> bool {
    let is_light = |inst: Inst| !inst.op.has_arguments() || pure.reads(inst).is_some();
    the_loop.insts.len() <= LARGEST_LOOP && the_loop.values().all(|value| is_light(function.insts[value]))
}

/// With a step of one, a count that is not exact means a loop that never ends.
fn is_counted(function: &Function, counter: &Counter) -> bool {
    counter.ty.bits() >= 32
        && (counter.is_exact(function)
            || (counter.ty.bits() == 32 && counter.is_guarded && counter.step.unsigned_abs() == 1))
        && counter.iterations(function).is_none_or(|iterations| iterations >= FEWEST_ITERATIONS)
}

fn is_predictable(function: &Function, the_loop: &SimpleLoop, check: Inst) -> bool {
    check.op == Op::CheckIndex
        && function.ty(check.checked()).bits() >= 32
        && the_loop.is_invariant(function, check.length())
        && the_loop.affine_cost(function, check.checked()).is_some()
}

/// Emits whether any check fails. A step from an index in bounds cannot wrap and land in bounds, so 64-bit numbers give
/// the answer. Each margin is negative if it is not met.
fn emit_test(out: &mut Emitter, the_loop: &SimpleLoop, counter: &Counter, checks: &[Value]) -> Value {
    let widen = |out: &mut Emitter, value| {
        let signed = out.convert(value, out.function.ty(value).signed());
        out.convert(signed, Type::I64)
    };
    let mut repeats = counter.emit_repeats(out);
    if counter.ty.bits() > 32 {
        repeats = out.with_constant(Op::Min, repeats, BEYOND_ANY_LENGTH as u64);
    }
    let repeats = out.convert(repeats, Type::I64);
    let mut margins = out.constant(Type::I64, 0);
    if !counter.is_exact(out.function) {
        let limit = out.convert(counter.limit, Type::I64);
        let last_safe = out
            .constant(Type::I64, (if counter.step > 0 { counter.ty.max() - 1 } else { counter.ty.min() + 1 }) as u64);
        margins = if counter.step > 0 {
            out.binary(Op::Sub, last_safe, limit)
        } else {
            out.binary(Op::Sub, limit, last_safe)
        };
    }
    for &check in checks {
        let check = out.function.insts[check];
        let (first, step) = the_loop.emit_affine(out, check.checked());
        let is_wide = out.function.ty(first).bits() > 32;
        let [first, mut step, length] = [first, step, check.length()].map(|value| widen(out, value));
        if is_wide {
            step = out.with_constant(Op::Min, step, BEYOND_ANY_LENGTH as u64);
            step = out.with_constant(Op::Max, step, -BEYOND_ANY_LENGTH as u64);
        }
        let distance = out.binary(Op::Mul, repeats, step);
        let last = out.binary(Op::Add, first, distance);
        let greatest = out.with_constant(Op::Sub, length, 1);
        let (lows, highs): (&[Value], &[Value]) = match out.function.constant(step).filter(|_| !is_wide) {
            Some(step) if step as i64 >= 0 => (&[first], &[last]),
            Some(_) => (&[last], &[first]),
            None => (&[first, last], &[first, last]),
        };
        for (&low, &high) in lows.iter().zip(highs) {
            let room = out.binary(Op::Sub, greatest, high);
            margins = out.binary(Op::Or, margins, low);
            margins = out.binary(Op::Or, margins, room);
        }
    }
    out.with_constant(Op::Less, margins, 0)
}

/// Lays out the copy, its dead end and a new preheader between the old preheader and the loop.
fn add_checked_copy(editor: &mut Editor, function: &mut Function, the_loop: &SimpleLoop, fails: Value) {
    let (header, entrance) = (the_loop.whole.header, the_loop.entrance(function));
    let copy = the_loop.add_copy(editor, function, Some(BlockKind::Doomed)).block(header);
    let [_, preheader] = [Inst::bare(Op::Unreachable), Inst::jump(header)].map(|terminator| {
        let start = index(function.append(entrance, terminator));
        editor.add_block(function, start, the_loop.preheader)
    });
    for value in function.blocks[header].values() {
        if function.insts[value].op == Op::Phi {
            function.phi_inputs[function.insts[value].run().start].from = preheader;
        }
    }
    function.insts[entrance] = Inst::branch(fails, copy, preheader);
}
