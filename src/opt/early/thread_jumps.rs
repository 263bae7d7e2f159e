//! `thread-jumps`: sends an edge straight to where it would end up, past empty blocks and past a test of a variable
//! that was just given a constant. A loop keeps its one entry and the block before it.

use smallvec::SmallVec;

use super::back_edges::BackEdges;
use super::copy_block::{Copyable, copy_over};
use crate::ir::{Block, BlockId, Editor, Function, Inst, Op, Table, Value, VariableId, eval, index};

/// The most instructions in a block whose branch is decided ahead of it.
const LARGEST_TEST: usize = 16;

#[derive(Default)]
pub struct Scratch {
    /// Where an edge to each block ends up, past empty blocks.
    destinations: Table<Block, BlockId>,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    back_edges: &mut BackEdges,
    copyable: &mut Copyable,
    scratch: &mut Scratch,
) {
    if function.is_in_ssa() {
        return;
    }
    back_edges.find(function, editor);
    skip_empty_blocks(function, back_edges, &mut scratch.destinations);
    copyable.begin();
    let mut has_threaded = false;
    for at in 0..function.layout.len() {
        let (range, jump) = (function.blocks[function.layout[at]], function.terminator(function.layout[at]));
        if jump.op != Op::Jump || range.end - range.start < 2 || back_edges.is_header(jump.target()) {
            continue;
        }
        let store = function.all_insts()[range.end as usize - 2];
        if store.op == Op::Store
            && let Some(bits) = function.constant(store.stored())
            && let Some(destination) = decide(function, jump.target(), store.variable(), bits)
            && copyable.can_copy(function, jump.target())
        {
            copy_over(editor, function, range.terminator(), jump.target());
            function.insts[range.terminator()] = Inst::jump(destination);
            has_threaded = true;
        }
    }
    // A copy may insert nothing, and yet the flow has changed.
    if has_threaded {
        editor.commit(function);
    }
}

fn skip_empty_blocks(function: &mut Function, back_edges: &BackEdges, destinations: &mut Table<Block, BlockId>) {
    destinations.clear();
    destinations.extend(function.blocks.iter().map(|(block, _)| block));
    let mut skips_any = false;
    for at in (0..function.layout.len()).rev() {
        let (block, range) = (function.layout[at], function.blocks[function.layout[at]]);
        if skips_any {
            function.redirect(range.terminator(), |target| destinations[target]);
        }
        let jump = function.terminator(block);
        if jump.op == Op::Jump
            && function.all_insts()[range.start as usize..range.end as usize - 1].iter().all(|inst| inst.op == Op::Nop)
            && !back_edges.is_header(block)
            && !back_edges.is_header(jump.target())
            && at > 0
        {
            destinations[block] = jump.target();
            skips_any = true;
        }
    }
    if skips_any {
        let Function { layout, blocks, insts, .. } = function;
        layout.retain(|&block| {
            if destinations[block] != block {
                insts[blocks[block].terminator()] = Inst::NOP;
            }
            destinations[block] == block
        });
        function.form.note_changed_edges();
    }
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
