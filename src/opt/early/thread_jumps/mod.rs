//! `thread-jumps`: sends an edge straight to where it would end up, past empty blocks and past tests of variables that
//! were just given constants. What it passes is copied. A loop keeps its one entry and the block before it, unless the
//! test is a switch on a state: each state then jumps to the next.

mod empty_blocks;
mod paths;

use self::paths::{Path, Paths};
use super::back_edges::BackEdges;
use super::copy_block::{Copyable, copy_over};
use crate::ir::{Block, BlockId, Editor, Function, Inst, Op, Table, id};
use crate::target::Capabilities;

#[derive(Default)]
pub struct Scratch {
    /// Where an edge to each block ends up, past empty blocks.
    destinations: Table<Block, BlockId>,
    paths: Paths,
    /// The first block of each path's copy.
    copies: Vec<BlockId>,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    back_edges: &mut BackEdges,
    copyable: &mut Copyable,
    scratch: &mut Scratch,
    capabilities: Capabilities,
) {
    if function.is_in_ssa() {
        return;
    }
    let Scratch { destinations, paths, copies } = scratch;
    back_edges.find(function, editor);
    empty_blocks::remove(function, back_edges, destinations);
    copyable.begin();
    paths.find(function, back_edges, copyable, !capabilities.is_tiered);
    if paths.found.is_empty() {
        return;
    }
    // One path may pass the block that another starts from, so no edge moves until all are copied.
    copies.clear();
    copies.extend(paths.found.iter().map(|path| copy_path(function, editor, path)));
    for (path, &copy) in paths.found.iter().zip(&*copies) {
        if function.terminator(path.from).op == Op::Jump {
            editor.merge(copy);
        }
        let (first, _) = path.blocks[0];
        function.redirect(function.blocks[path.from].terminator(), |to| if to == first { copy } else { to });
    }
    editor.commit(function);
}

/// Returns the first block of the copy.
fn copy_path(function: &mut Function, editor: &mut Editor, path: &Path) -> BlockId {
    let add_block = |function: &mut Function, editor: &mut Editor| {
        let start = function.insts.len();
        function.append(function.blocks[path.from].terminator(), Inst::jump(path.destination));
        (editor.add_block(function, start, path.from), id(start as u32))
    };
    let (first, mut exit) = add_block(function, editor);
    for (at, &(block, keeps_branch)) in path.blocks.iter().enumerate() {
        copy_over(editor, function, exit, block);
        if keeps_branch {
            let ((next, _), (rest, jump)) = (path.blocks[at + 1], add_block(function, editor));
            function.redirect(std::mem::replace(&mut exit, jump), |to| if to == next { rest } else { to });
        }
    }
    function.insts[exit] = Inst::jump(path.destination);
    first
}
