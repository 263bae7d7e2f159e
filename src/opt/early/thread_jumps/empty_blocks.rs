//! Sends each edge past empty blocks, and joins a block to the one before it, if only that one's jump leads there. That
//! takes no commit here, and leaves every later pass fewer blocks.

use crate::ir::{Block, BlockId, BlockKind, Function, Inst, Op, Table};
use crate::opt::early::back_edges::BackEdges;

/// It keeps `back_edges` up to date. `destinations` is scratch.
pub fn remove(function: &mut Function, back_edges: &mut BackEdges, destinations: &mut Table<Block, BlockId>) {
    skip_empty_blocks(function, back_edges, destinations);
    drop_blocks(function, back_edges, destinations);
}

fn skip_empty_blocks(function: &mut Function, back_edges: &mut BackEdges, destinations: &mut Table<Block, BlockId>) {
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
            back_edges.entry_counts[jump.target()] += back_edges.entry_counts[block];
            back_edges.entry_counts[jump.target()] -= 1;
            skips_any = true;
        }
    }
}

/// Takes the blocks that are skipped out of the layout, and those that can join the one before.
fn drop_blocks(function: &mut Function, back_edges: &BackEdges, destinations: &Table<Block, BlockId>) {
    let Function { layout, blocks, insts, form, .. } = function;
    let (old_count, mut before) = (layout.len(), Function::ENTRY);
    layout.retain(|&block| {
        let (range, jump) = (blocks[block], blocks[before].terminator());
        let is_only_entry =
            (insts[jump].op == Op::Jump) & (insts[jump].target() == block) & (back_edges.entry_counts[block] == 1);
        if destinations[block] != block {
            insts[range.terminator()] = Inst::NOP;
        } else if is_only_entry && range.kind != BlockKind::LoopBody {
            // A frozen function's loops are known by that kind.
            (insts[jump], blocks[before].end) = (Inst::NOP, range.end);
        } else {
            before = block;
        }
        before == block
    });
    if layout.len() < old_count {
        form.note_changed_edges();
    }
}
