//! `range-tests`: makes one unsigned comparison of the two in `x >= low && x <= high`, and of its opposite.

use crate::ir::{BlockId, Editor, Function, Inst, Op, Value};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses) {
    analyses.need_flow(editor, function);
    for at in 1..function.layout.len() {
        let (first, second) = (function.layout[at - 1], function.layout[at]);
        let exit = function.terminator(first);
        if exit.op != Op::Branch
            || function.terminator(second).op != Op::Branch
            || analyses.cfg.predecessors(second) != [first]
        {
            continue;
        }
        let outside = if exit.target() == second { exit.other_target() } else { exit.target() };
        let (Some(one), Some(other)) = (bound(function, first, outside), bound(function, second, outside)) else {
            continue;
        };
        let (value, ty) = (one.value, function.ty(one.value));
        let (low, high, branch) =
            (one.low.max(other.low), one.high.min(other.high), function.blocks[second].terminator());
        let only_tests = function.blocks[second]
            .values()
            .rev()
            .skip(1)
            .all(|it| function.insts[it].op == Op::Nop || it == function.insts[branch].condition());
        if other.value != value
            || low > high
            || !only_tests
            || function.phis(outside).any(|phi| function.phi_input(phi, first) != function.phi_input(phi, second))
        {
            continue;
        }
        let out = &mut Emitter { editor, function, anchor: branch };
        let offset = out.with_constant(Op::Sub, value, low as u64);
        let unsigned = out.convert(offset, ty.unsigned());
        let is_inside = out.with_constant(Op::LessEqual, unsigned, (high - low) as u64);
        function.insts[branch] = Inst::branch(is_inside, other.inside, outside);
        function.insts[function.blocks[first].terminator()] = Inst::jump(second);
        editor.merge_with_phis(function, first, second);
    }
    editor.commit_if_changed(function);
}

/// A block goes on to `inside` if `low <= value <= high`.
struct Bound {
    value: Value,
    low: i128,
    high: i128,
    inside: BlockId,
}

fn bound(function: &Function, block: BlockId, outside: BlockId) -> Option<Bound> {
    let branch = function.terminator(block);
    let inside = match (branch.target(), branch.other_target()) {
        (inside, other) | (other, inside) if other == outside && inside != outside => inside,
        _ => return None,
    };
    let (test, value, limit) = function.edge_test(block, inside)?;
    let ty = function.ty(value);
    let limit = ty.number(function.constant(limit)?);
    let (low, high) = match test {
        Op::Less => (ty.min(), limit - 1),
        Op::LessEqual => (ty.min(), limit),
        Op::Greater => (limit + 1, ty.max()),
        Op::GreaterEqual => (limit, ty.max()),
        _ => return None,
    };
    Some(Bound { value, low, high, inside })
}
