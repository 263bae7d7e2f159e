//! `unreachable-blocks`: removes what a worklist from the entry does not reach.

use bitvec::vec::BitVec;

use crate::ir::{BlockId, Function, Inst, Op, index, reset_bits};
use crate::opt::optimizer::{self, PassContext};

#[derive(Default)]
pub struct Scratch {
    reached: BitVec,
    worklist: Vec<BlockId>,
}

pub fn run(scratch: &mut optimizer::Scratch, _: &PassContext, function: &mut Function) {
    if function.form.is_connected() {
        return;
    } else if function.is_in_ssa() {
        return scratch.editor.commit(function);
    }
    let Scratch { reached, worklist } = &mut scratch.unreachable;
    reset_bits(reached, function.blocks.len());
    // Whole words spare each test the arithmetic of a bit pointer.
    let words = reached.as_raw_mut_slice();
    let place = |block| (index(block) / usize::BITS as usize, 1 << (index(block) % usize::BITS as usize));
    words[0] = 1;
    // Taking blocks in order keeps a large function's memory streaming. Only an edge back to a block that was passed
    // over needs the list.
    let mut reached_count = 0;
    for &next in &function.layout {
        let (word, bit) = place(next);
        let (sweep, mut current) = (function.blocks[next].start, Some(next).filter(|_| words[word] & bit != 0));
        while let Some(block) = current {
            reached_count += 1;
            function.for_each_successor(block, |successor| {
                let (word, bit) = place(successor);
                if (words[word] & bit == 0) & (function.blocks[successor].start < sweep) {
                    worklist.push(successor);
                }
                words[word] |= bit;
            });
            current = worklist.pop();
        }
    }
    if reached_count == function.layout.len() {
        return;
    }
    function.form.note_changed_edges();
    let Function { layout, blocks, insts, variables, form, .. } = function;
    layout.retain(|&block| {
        let is_reached = reached[index(block)];
        if !is_reached {
            for inst in &mut insts.as_mut()[blocks[block].start as usize..blocks[block].end as usize] {
                if form.is_lowered() && inst.op.is_among(&[Op::Load, Op::Store]) {
                    let variable = &mut variables[inst.variable()];
                    *if inst.op == Op::Load { &mut variable.loads } else { &mut variable.stores } -= 1;
                }
                *inst = Inst::NOP;
            }
        }
        is_reached
    });
}
