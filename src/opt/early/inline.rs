//! `inline` replaces a call of a small function by its body, and `unroll-recursion` does so with a function's own.

use super::candidates::Frozen;
use crate::ir::{
    Block, BlockId, BlockKind, Case, Editor, Function, FunctionId, Inst, Op, Type, Value, Variable, id, index,
};
use crate::opt::optimizer::{PassContext, Scratch};

/// A caller may grow by its own size, and by this many callees of the largest size, up to a limit.
const CALLEES_OF_GROWTH: usize = 16;
const MOST_GROWTH: usize = 10_000;
/// A function is inlined into itself only while it stays this small, and at most this often.
const LARGEST_UNROLLED: usize = 260;
const MOST_UNROLLINGS: usize = 5;

pub fn run(scratch: &mut Scratch, job: &PassContext, function: &mut Function) {
    let is_candidate = |inst: &Inst| inst.op == Op::Call && job.candidates.get(inst.callee()).is_some();
    if !function.insts.values().any(is_candidate) || function.is_in_ssa() {
        return;
    }
    let (limits, back_edges) = (job.passes.inline_limits, &mut scratch.early.back_edges);
    let mut budget = function.size() + (limits.in_loop * CALLEES_OF_GROWTH).min(MOST_GROWTH);
    back_edges.find(function);
    let mut loop_end = if job.is_recursive(function) { u32::MAX } else { 0 };
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        loop_end = loop_end.max(back_edges.ends[block]);
        let limit = if function.blocks[block].start < loop_end { limits.in_loop } else { limits.elsewhere };
        inline_calls(&mut scratch.editor, function, block, |callee| {
            let body = job.candidates.get(callee).filter(|body| callee != job.id && body.insts.len() <= limit)?;
            // An engine optimises a hot function for its next call, so a loop must stay in one that is called again.
            if job.context.capabilities.is_tiered && body.has_loop() {
                return None;
            }
            budget = budget.checked_sub(body.insts.len())?;
            Some(body)
        });
    }
    scratch.editor.commit_if_changed(function);
}

pub fn unroll_recursion(scratch: &mut Scratch, job: &PassContext, function: &mut Function) {
    let largest = LARGEST_UNROLLED.min(4 * job.passes.inline_limits.in_loop);
    if function.insts.len() > largest || !job.is_recursive(function) || function.is_in_ssa() {
        return;
    }
    scratch.editor.normalise(function);
    scratch.early.own_body.reset();
    let Some(body) = Frozen::new(function, &scratch.early.own_body) else { return };
    for _ in 0..MOST_UNROLLINGS {
        let calls = function.insts.values().filter(|inst| inst.op == Op::Call && inst.callee() == job.id).count();
        if function.insts.len() + calls * body.insts.len() > largest {
            break;
        }
        for at in 0..function.layout.len() {
            inline_calls(&mut scratch.editor, function, function.layout[at], |callee| {
                (callee == job.id).then_some(&body)
            });
        }
        scratch.editor.commit(function);
    }
}

fn inline_calls<'a>(
    editor: &mut Editor,
    function: &mut Function,
    mut block: BlockId,
    mut choose: impl FnMut(FunctionId) -> Option<&'a Frozen<'a>>,
) {
    for value in function.blocks[block].values() {
        let inst = function.insts[value];
        if let Some(body) = (inst.op == Op::Call).then(|| choose(inst.callee())).flatten() {
            block = splice(editor, function, block, value, body);
        }
    }
}

/// Cuts `block` at `call`, puts `body` in between, and returns the block that holds the rest.
fn splice(editor: &mut Editor, function: &mut Function, block: BlockId, call: Value, body: &Frozen) -> BlockId {
    let [values, blocks, variables] =
        [function.insts.len(), function.blocks.len(), function.variables.len()].map(|len| len as u32);
    let [arguments, cases] = [function.arguments.len(), function.cases.len()].map(|len| len as u32);
    let (after_call, rest) = (index(call) as u32 + 1, id(blocks + body.blocks.len() as u32));

    let offset = function.variable_bytes.next_multiple_of(8);
    function.variable_bytes = offset + body.variable_bytes;
    function
        .variables
        .extend(body.variables.iter().map(|variable| Variable { offset: offset + variable.offset, ..*variable }));
    let result = (body.result != Type::Void).then(|| function.new_variable(body.result));
    function.arguments.extend(body.arguments.iter().map(|&argument| id::<Inst>(values + index(argument) as u32)));
    function
        .cases
        .extend(body.cases.iter().map(|case| Case { target: id(blocks + index(case.target) as u32), ..*case }));
    function.positions.extend(body.positions);
    function.insts.extend(body.insts.iter().map(|&(mut inst)| {
        inst.args[..inst.op.value_count()].iter_mut().for_each(|operand| *operand += values);
        match inst.op {
            Op::Load | Op::Store => inst.args[1] += variables,
            Op::Call | Op::Syscall => inst.args[1] += arguments,
            Op::Switch => inst.args[1] += cases,
            Op::Jump => inst.args[1] += blocks,
            Op::Branch => inst.args[1..].iter_mut().for_each(|target| *target += blocks),
            _ => {}
        }
        inst
    }));
    for old in body.blocks {
        let kind = if old.kind == BlockKind::Entry { BlockKind::Other } else { old.kind };
        let new = function.blocks.alloc(Block { start: values + old.start, end: values + old.end, kind });
        editor.place(after_call, new);
        let (terminator, exit) = (function.blocks[new].terminator(), function.terminator(new));
        if let Some(result) = result.filter(|_| exit.op == Op::Return) {
            editor.insert(function, terminator, Inst::write(Op::Store, exit.value(0), result));
        }
        if matches!(exit.op, Op::Return | Op::ReturnVoid) {
            function.insts[terminator] = Inst::jump(rest);
        }
    }

    let end = std::mem::replace(&mut function.blocks[block].end, after_call);
    editor.place(after_call, function.blocks.alloc(Block { start: after_call, end, kind: BlockKind::Other }));
    for (parameter, argument) in (variables..).zip(function.insts[call].run()) {
        editor.insert(function, call, Inst::write(Op::Store, function.arguments[argument], id::<Variable>(parameter)));
    }
    if let Some(result) = result {
        let load = editor.insert(function, id(after_call), Inst::read(Op::Load, body.result, result));
        editor.replace(function, call, load);
    }
    function.insts[call] = Inst::jump(id(blocks));
    rest
}
