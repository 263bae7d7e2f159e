//! `unroll-recursion`: inlines a small recursive function into itself. Each call that is left then tests for the base
//! case first, since most calls of a recursion are its leaves.

use bumpalo::Bump;

use super::calls::is_recursive;
use super::splice::inline_calls;
use crate::ir::{Editor, Effect, Frozen, Function, FunctionId, Inst, Module, Op, Type, Value, id, index};
use crate::opt::environment::InlineLimits;

/// A function is inlined into itself only while it stays this small, and at most this often.
const LARGEST_UNROLLED: usize = 260;
const MOST_UNROLLINGS: usize = 5;
/// Nor may it grow beyond this many of the largest callees that `inline` takes.
const MOST_CALLEES: usize = 4;
const LARGEST_BASE_CASE: usize = 40;

#[derive(Default)]
pub struct Scratch {
    /// Holds the function as it was at first.
    own_body: Bump,
    base_case: Function,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    scratch: &mut Scratch,
    module: &Module,
    own_id: FunctionId,
    limits: InlineLimits,
) {
    let largest = LARGEST_UNROLLED.min(MOST_CALLEES * limits.in_loop);
    let is_small = function.insts.len() <= largest && function.array_bytes == 0;
    if !is_small || function.is_region() || !is_recursive(function, own_id) || function.is_in_ssa() {
        return;
    }
    editor.normalise(function);
    scratch.own_body.reset();
    let Some(body) = Frozen::new(function, &scratch.own_body) else { return };
    for _ in 0..MOST_UNROLLINGS {
        let calls = function.insts.values().filter(|inst| inst.op == Op::Call && inst.callee() == own_id).count();
        if function.insts.len() + calls * body.insts.len() > largest {
            break;
        }
        inline_own_calls(function, editor, own_id, &body);
    }
    body.thaw(&mut scratch.base_case);
    if keep_base_case(&mut scratch.base_case, editor, module, own_id)
        && let Some(base_case) = Frozen::new(&scratch.base_case, &scratch.own_body)
    {
        inline_own_calls(function, editor, own_id, &base_case);
    }
}

/// Has `function` call itself with its own arguments wherever it would first have an effect. Says whether what is left
/// is small, and may return without that call.
fn keep_base_case(function: &mut Function, editor: &mut Editor, module: &Module, own_id: FunctionId) -> bool {
    let (last, start) = (function.layout[function.layout.len() - 1], function.insts.len());
    let first_argument = function.arguments.len();
    for parameter in (0..function.parameter_count).map(id) {
        let argument = function.append(id(0), Inst::read(Op::Load, function.variables[parameter].ty, parameter));
        function.arguments.push(argument);
    }
    let call = function.append(id(0), Inst::call(own_id, function.result, first_argument..function.arguments.len()));
    let exit = if function.result == Type::Void {
        Inst::bare(Op::ReturnVoid)
    } else {
        Inst::unary(Op::Return, Type::Void, call)
    };
    function.append(id(0), exit);
    let again = editor.add_block(function, start, last);
    for at in 0..function.layout.len() {
        let (block, range) = (function.layout[at], function.blocks[function.layout[at]]);
        let is_harmless = |value: Value| match function.insts[value] {
            store @ Inst { op: Op::Store, .. } => index(store.variable()) >= function.parameter_count as usize,
            inst => !matches!(inst.op.effect(), Effect::Writes | Effect::Calls),
        };
        let mut goes_back = false;
        function.for_each_successor(block, |next| goes_back |= next <= block);
        if goes_back || !range.values().all(is_harmless) {
            function.insts.as_mut_slice()[range.start as usize..range.end as usize].fill(Inst::NOP);
            function.insts[range.terminator()] = Inst::jump(again);
        }
    }
    editor.commit(function);
    let returns = function.insts.values().filter(|inst| inst.op.is_among(&[Op::Return, Op::ReturnVoid])).count();
    let size = function.insts.values().filter(|inst| inst.op != Op::Const).count();
    returns > 1 && size <= LARGEST_BASE_CASE && module.functions[own_id].second_result == Type::Void
}

fn inline_own_calls(function: &mut Function, editor: &mut Editor, own_id: FunctionId, body: &Frozen) {
    for at in 0..function.layout.len() {
        inline_calls(editor, function, function.layout[at], |function, call| {
            (function.insts[call].callee() == own_id).then_some(body)
        });
    }
    editor.commit(function);
}
