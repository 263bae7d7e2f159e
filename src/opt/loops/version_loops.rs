//! `version-loops`: tests before a counted loop the first and last of each index that moves by a fixed step, and runs
//! the loop without those checks.
//!
//! The test is exact, so if it fails the loop never ends by its count. A copy that keeps every check then runs up to the
//! trap, and as nothing follows that copy, no later value needs a phi.

use smallvec::SmallVec;

use super::induction::{Counter, SimpleLoop};
use crate::ir::{Block, BlockId, BlockKind, Editor, Function, Inst, Op, PhiInput, Type, Value, id, index};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;

const LARGEST_LOOP: usize = 300;
const MOST_CHECKS: usize = 32;
/// A loop known to run fewer times than this does not repay the test.
const FEWEST_ITERATIONS: i128 = 6;
/// About how many instructions test one check ahead of the loop.
const INSTRUCTIONS_PER_TEST: usize = 10;

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses) -> Outcome {
    if !function.has_any(&[Op::CheckIndex]) || !analyses.need_loops(editor, function) {
        return Outcome::Done;
    }
    let mut leftovers = 0;
    for whole in &analyses.loops.all {
        let Some(the_loop) = SimpleLoop::innermost(function, analyses, whole) else { continue };
        let Some(counter) = the_loop.counter(function, analyses) else { continue };
        if !can_copy(function, analyses, &the_loop) || !is_counted(function, &counter) {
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

/// Whether the loop is small, makes no call, and is left only at its latch.
fn can_copy(function: &Function, analyses: &Analyses, the_loop: &SimpleLoop) -> bool {
    let inside = the_loop.whole.header..the_loop.whole.end;
    let is_closed = |block: BlockId| {
        let mut exits = 0;
        function.for_each_successor(block, |target| exits += u32::from(!inside.contains(&target)));
        matches!(function.terminator(block).op, Op::Jump | Op::Branch)
            && exits == u32::from(block == the_loop.latch)
            && analyses.dominators.dominates(inside.start, block)
            && analyses.cfg.predecessors(block).iter().all(|&from| from < inside.end)
    };
    the_loop.insts.len() <= LARGEST_LOOP
        && the_loop.values().all(|value| !function.insts[value].op.has_arguments())
        && the_loop.whole.blocks().all(is_closed)
}

/// With a step of one, a count that is not exact means a loop that never ends.
fn is_counted(function: &Function, counter: &Counter) -> bool {
    let number = |value| function.constant(value).map(|bits| counter.ty.number(bits));
    let iterations = number(counter.limit)
        .zip(number(counter.first))
        .map(|(limit, first)| (limit - first) / i128::from(counter.step));
    counter.ty.bits() == 32
        && (counter.is_exact(function) || (counter.is_guarded && counter.step.unsigned_abs() == 1))
        && iterations.is_none_or(|iterations| iterations >= FEWEST_ITERATIONS)
}

fn is_predictable(function: &Function, the_loop: &SimpleLoop, check: Inst) -> bool {
    check.op == Op::CheckIndex
        && function.ty(check.checked()).bits() == 32
        && the_loop.is_invariant(function, check.length())
        && the_loop.affine_cost(function, check.checked()).is_some()
}

/// Emits whether any check fails. A step from an index in bounds cannot wrap and land in bounds, so 64-bit numbers give
/// the answer. Each margin is negative if it is not met.
fn emit_test(out: &mut Emitter, the_loop: &SimpleLoop, counter: &Counter, checks: &[Value]) -> Value {
    let widen = |out: &mut Emitter, value| {
        let signed = out.convert(value, Type::I32);
        out.convert(signed, Type::I64)
    };
    let repeats = counter.emit_repeats(out);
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
        let [first, step, length] = [first, step, check.length()].map(|value| widen(out, value));
        let distance = out.binary(Op::Mul, repeats, step);
        let last = out.binary(Op::Add, first, distance);
        let greatest = out.with_constant(Op::Sub, length, 1);
        let (lows, highs): (&[Value], &[Value]) = match out.function.constant(step) {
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
    let value_shift = (function.insts.len() - the_loop.insts.start) as u32;
    let block_shift = (function.blocks.len() - index(header)) as u32;
    let shifted = |block: BlockId| id(index(block) as u32 + block_shift);
    let (inside, dead_end) = (header..the_loop.whole.end, shifted(the_loop.whole.end));
    for value in the_loop.values() {
        let mut inst = function.insts[value];
        if inst.op == Op::Phi {
            let start = function.phi_inputs.len();
            function.phi_inputs.extend_from_within(inst.run());
            for PhiInput { from, .. } in
                function.phi_inputs[start..].iter_mut().filter(|input| inside.contains(&input.from))
            {
                *from = shifted(*from);
            }
            inst = inst.with_run_at(start);
        }
        let copy = function.append(value, inst);
        function.map_operands(copy, |_, it| {
            if the_loop.insts.contains(&index(it)) { id(index(it) as u32 + value_shift) } else { it }
        });
        function.redirect(copy, |target| if inside.contains(&target) { shifted(target) } else { dead_end });
    }
    let after_preheader = function.blocks[the_loop.preheader].end;
    for block in the_loop.whole.blocks() {
        let Block { start, end, .. } = function.blocks[block];
        let copy = Block::new(start + value_shift, end + value_shift, BlockKind::Doomed);
        editor.place(after_preheader, function.blocks.alloc(copy));
    }
    let [_, preheader] = [Inst::bare(Op::Unreachable), Inst::jump(header)].map(|terminator| {
        let start = index(function.append(entrance, terminator));
        editor.add_block(function, start, the_loop.preheader)
    });
    for value in function.blocks[header].values() {
        if function.insts[value].op == Op::Phi {
            function.phi_inputs[function.insts[value].run().start].from = preheader;
        }
    }
    function.insts[entrance] = Inst::branch(fails, shifted(header), preheader);
}
