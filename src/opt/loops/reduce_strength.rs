//! `reduce-strength`: in an innermost loop, a product that grows by a fixed step becomes a running sum, and the
//! invariant part of an index moves into the array's address.

use super::induction::SimpleLoop;
use crate::ir::{Editor, Function, Inst, Op, PhiInput, Type, Value, id};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;
use crate::target::Capabilities;

/// Each takes a register for the whole loop.
const MOST_SUMS: usize = 3;
const MOST_ADDRESSES: usize = 12;
/// How many invariant terms of an index may move into its address.
const MOST_TERMS: u32 = 2;

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    capabilities: Capabilities,
) -> Outcome {
    if !analyses.need_loops(editor, function) {
        return Outcome::Done;
    }
    let old_count = function.insts.len();
    for whole in &analyses.loops.all {
        if let Some(the_loop) = SimpleLoop::innermost(function, analyses, whole) {
            if editor.has_changes() {
                the_loop.values().for_each(|value| _ = Editor::resolve_operands(function, value));
            }
            if capabilities.has_scaled_index {
                move_offsets(editor, function, analyses, &the_loop);
            }
            replace_products(editor, function, analyses, &the_loop);
        }
    }
    let added = function.insts.len() - old_count;
    if editor.has_changes() {
        editor.commit_instructions(function);
    }
    Outcome::Leftovers(added)
}

/// It goes backward, so that it meets a whole expression before its parts.
fn replace_products(editor: &mut Editor, function: &mut Function, analyses: &Analyses, the_loop: &SimpleLoop) {
    let is_worth_a_sum = |function: &Function, value| the_loop.affine_cost(function, value).unwrap_or(0) > 0;
    // Each such expression has a product in it, and those are fewer.
    if !the_loop.values().any(|value| function.insts[value].op == Op::Mul && is_worth_a_sum(function, value)) {
        return;
    }
    let mut sums = 0;
    for block in the_loop.whole.blocks().rev().filter(|&block| the_loop.always_runs(analyses, block)) {
        for value in function.blocks[block].values().rev() {
            let ty = function.ty(value);
            if !function.insts[value].op.is_among(&[Op::Add, Op::Sub, Op::Mul]) || !is_worth_a_sum(function, value) {
                continue;
            }
            let anchor = the_loop.entrance(function);
            let (first, step) = the_loop.emit_affine(&mut Emitter { editor, function, anchor }, value);
            let (start, opening) = (function.phi_inputs.len(), id(function.blocks[the_loop.whole.header].start));
            let phi = editor.insert(function, opening, Inst::phi(ty, start..start + 2));
            let next = editor.insert(
                function,
                function.blocks[the_loop.latch].terminator(),
                Inst::binary(Op::Add, ty, phi, step),
            );
            function.phi_inputs.extend([
                PhiInput { from: the_loop.preheader, value: first },
                PhiInput { from: the_loop.latch, value: next },
            ]);
            editor.replace(function, value, phi);
            sums += 1;
            if sums == MOST_SUMS {
                return;
            }
        }
    }
}

/// An `int` index in bounds that is a counter of at least zero plus an offset is their sum without wrapping.
fn move_offsets(editor: &mut Editor, function: &mut Function, analyses: &Analyses, the_loop: &SimpleLoop) {
    let is_access = |inst: Inst| inst.op.is_among(&[Op::LoadElement, Op::StoreElement]);
    let insts = || the_loop.values().map(|value| function.insts[value]);
    if !insts().any(is_access)
        || insts().any(|inst| inst.op == Op::CheckIndex)
        || insts().filter(|&inst| is_access(inst)).count() > MOST_ADDRESSES
    {
        return;
    }
    let Some(counter) = the_loop.counter(function, analyses).filter(|counter| counter.ty == Type::I32) else { return };
    let is_natural = |value| function.constant(value).is_some_and(|bits| bits as i64 >= 0);
    let starts_or_ends_natural = counter.is_exact(function)
        && counter.test != Op::NotEqual
        && is_natural(if counter.step > 0 { counter.first } else { counter.limit });
    if !starts_or_ends_natural {
        return;
    }
    for value in the_loop.values() {
        let access = function.insts[value];
        if !is_access(access) || !the_loop.is_invariant(function, access.base()) {
            continue;
        }
        let out = &mut Emitter { anchor: the_loop.entrance(function), editor, function };
        let Some(offset) = emit_offset(out, the_loop, counter.phi, access.index(), MOST_TERMS) else { continue };
        let offset = out.convert(offset, Type::I64);
        let ty = if access.op == Op::LoadElement { access.ty } else { out.function.ty(access.stored_element()) };
        let base = out.add(Inst::element(access.base(), offset, ty.size()));
        function.insts[value] = match access.op {
            Op::LoadElement => Inst::binary(Op::LoadElement, ty, base, counter.phi),
            _ => Inst::ternary(Op::StoreElement, Type::Void, base, counter.phi, access.stored_element()),
        };
    }
}

/// Emits `sum - phi`, if `sum` adds up to `depth` invariants to `phi`.
fn emit_offset(out: &mut Emitter, the_loop: &SimpleLoop, phi: Value, sum: Value, depth: u32) -> Option<Value> {
    let inst = Some(out.function.insts[sum]).filter(|inst| inst.op == Op::Add && depth > 0)?;
    let offset = inst.operands().find(|&operand| the_loop.is_invariant(out.function, operand))?;
    let rest = inst.other_operand(offset);
    if rest == phi {
        return Some(offset);
    }
    let inner = emit_offset(out, the_loop, phi, rest, depth - 1)?;
    Some(out.binary(Op::Add, inner, offset))
}
