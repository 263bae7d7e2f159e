//! Finds the branches in loops whose moves would otherwise cost each round a jump.

use std::cell::Cell;

use super::assign::Assigner;
use super::edges::edge_moves;
use super::schedule::Schedule;
use crate::ir::{BlockId, Function, Loop, Loops, Op, Value, index};
use crate::target::x86::encode::assembler::Label;
use crate::target::x86::location::Location;
use crate::target::x86::registers::RegisterSet;

/// The edge with moves that a branch's conditional jump should take.
#[derive(Clone, Copy)]
pub struct SideEdge {
    pub branch: Value,
    pub target: BlockId,
    pub kind: SideEdgeKind,
}

#[derive(Clone, Copy)]
pub enum SideEdgeKind {
    /// It goes back. Its moves may come before the branch, unless they write what the other edge keeps in these.
    Back(RegisterSet),
    /// It leaves the loop, and the other edge falls through. Its moves go out of line.
    Exit,
}

/// Selection's notes of the moves that it has yet to write out of line. An edge's start follows its moves.
#[derive(Clone, Copy)]
pub enum ExitNote {
    Move { value: Value, to: Location, from: Location },
    Start { label: Label, target: BlockId },
}

#[inline(never)]
pub fn find(
    function: &Function,
    loops: &Loops,
    schedule: &Schedule,
    assigner: &Assigner,
    locations: &[Cell<Location>],
    found: &mut Vec<SideEdge>,
) {
    for block in loops.all.iter().filter(|it| it.depth == 1).flat_map(Loop::blocks) {
        let (branch, exit) = (function.blocks[block].terminator(), function.terminator(block));
        if exit.op != Op::Branch || exit.target() == exit.other_target() {
            continue;
        }
        let has_moves = |to| edge_moves(function, locations, &assigner.splits, block, to).next().is_some();
        let (earlier, later) = (exit.target().min(exit.other_target()), exit.target().max(exit.other_target()));
        let end = loops.around(block).expect("the block is in a loop").end;
        if earlier <= block && later > block && has_moves(earlier) {
            let kept = assigner.taken_at(schedule.blocks[later].start);
            found.push(SideEdge { branch, target: earlier, kind: SideEdgeKind::Back(kept) });
        } else if index(earlier) == index(block) + 1
            && earlier < end
            && later >= end
            && has_moves(later)
            && !has_moves(earlier)
        {
            found.push(SideEdge { branch, target: later, kind: SideEdgeKind::Exit });
        }
    }
}
