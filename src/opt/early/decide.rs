//! Decides a branch ahead of its block, from a constant that was stored on the way there.

use smallvec::SmallVec;

use crate::ir::{BlockId, Function, Op, Value, VariableId, eval, index};

/// The most instructions in a block whose branch is decided ahead of it.
const LARGEST_TEST: usize = 16;

/// If `block` ends by storing a constant and jumping to a test that this decides: where the test leads.
#[inline]
pub fn destination_after(function: &Function, block: BlockId) -> Option<BlockId> {
    let range = function.blocks[block];
    let (jump, rest) = function.all_insts()[range.start as usize..range.end as usize].split_last()?;
    let store = (jump.op == Op::Jump).then(|| rest.iter().rfind(|inst| inst.op != Op::Nop))??;
    let bits = (store.op == Op::Store).then(|| function.constant(store.stored()))??;
    decide(function, jump.target(), store.variable(), bits)
}

/// Where `block` branches to if `variable` holds `bits` on entry, if that alone decides it.
fn decide(function: &Function, block: BlockId, variable: VariableId, bits: u64) -> Option<BlockId> {
    let (range, branch) = (function.blocks[block], function.terminator(block));
    if branch.op != Op::Branch || range.values().len() > LARGEST_TEST {
        return None;
    }
    // Most tests are of something that is computed.
    let test = function.insts[branch.condition()];
    let tested = if test.op.is_comparison() { function.insts[test.left()].op } else { test.op };
    if !tested.is_among(&[Op::Load, Op::Const, Op::Not]) && !tested.is_comparison() {
        return None;
    }
    let mut variables = SmallVec::<[(VariableId, Option<u64>); LARGEST_TEST]>::from_slice(&[(variable, Some(bits))]);
    let mut values = [None; LARGEST_TEST];
    let known = |values: &[Option<u64>], value: Value| {
        let own = index(value).checked_sub(range.start as usize).and_then(|at| *values.get(at)?);
        own.or(function.constant(value))
    };
    for (at, value) in range.values().enumerate() {
        let inst = function.insts[value];
        let bits_of = |operand| known(&values, operand);
        values[at] = match inst.op {
            Op::Load => variables.iter().rfind(|(held, _)| *held == inst.variable()).and_then(|&(_, bits)| bits),
            Op::Store => {
                variables.push((inst.variable(), bits_of(inst.stored())));
                None
            }
            Op::Not => bits_of(inst.operand()).map(|bits| bits ^ 1),
            op if op.is_comparison() => bits_of(inst.left())
                .zip(bits_of(inst.right()))
                .and_then(|(a, b)| eval::binary(op, function.ty(inst.left()), a, b)),
            _ => None,
        };
    }
    Some(function.target_for(branch, known(&values, branch.condition())?))
}
