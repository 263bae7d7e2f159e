//! `unreachable-blocks`: removes what a worklist from the entry does not reach.

use bitvec::vec::BitVec;

use super::optimizer::{self, Job};
use crate::ir::{BlockId, Function, Inst, Op, index, reset_bits};

#[derive(Default)]
pub struct Scratch {
    reached: BitVec,
    worklist: Vec<BlockId>,
}

pub fn run(scratch: &mut optimizer::Scratch, _: &Job, function: &mut Function) {
    if function.is_in_ssa() {
        return scratch.editor.commit(function);
    }
    let Scratch { reached, worklist } = &mut scratch.unreachable;
    reset_bits(reached, function.blocks.len());
    // Whole words spare each test the arithmetic of a bit pointer.
    let words = reached.as_raw_mut_slice();
    let place = |block| (index(block) / usize::BITS as usize, 1 << (index(block) % usize::BITS as usize));
    words[0] = 1;
    worklist.push(Function::ENTRY);
    let mut reached_count = 0;
    while let Some(block) = worklist.pop() {
        reached_count += 1;
        function.for_each_successor(block, |successor| {
            let (word, bit) = place(successor);
            if words[word] & bit == 0 {
                words[word] |= bit;
                worklist.push(successor);
            }
        });
    }
    if reached_count == function.layout.len() {
        return;
    }
    function.is_normal = false;
    let Function { layout, blocks, insts, .. } = function;
    layout.retain(|&block| {
        let is_reached = reached[index(block)];
        if !is_reached {
            insts.as_mut()[blocks[block].start as usize..blocks[block].end as usize].fill(Inst::bare(Op::Nop));
        }
        is_reached
    });
}
