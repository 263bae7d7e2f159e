//! `unreachable-blocks`: removes what a worklist from the entry does not reach.

use bitvec::vec::BitVec;

use crate::ir::{BlockId, Editor, Function, Inst, Op, index, reset_bits};

#[derive(Default)]
pub struct Scratch {
    reached: BitVec,
    worklist: Vec<BlockId>,
}

pub fn run(function: &mut Function, editor: &mut Editor, scratch: &mut Scratch) {
    if function.form.is_connected() {
        return;
    } else if function.is_in_ssa() {
        return editor.commit(function);
    }
    if mark_reached(function, scratch) < function.layout.len() {
        remove_unreached(function, &scratch.reached);
    }
}

/// Returns how many blocks the entry reaches.
fn mark_reached(function: &Function, Scratch { reached, worklist }: &mut Scratch) -> usize {
    reset_bits(reached, function.blocks.len());
    // Whole words spare each test the arithmetic of a bit pointer.
    let words = reached.as_raw_mut_slice();
    let place = |block| (index(block) / usize::BITS as usize, 1 << (index(block) % usize::BITS as usize));
    let (word, bit) = place(Function::ENTRY);
    words[word] = bit;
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
    reached_count
}

fn remove_unreached(function: &mut Function, reached: &BitVec) {
    function.form.note_changed_edges();
    let Function { layout, blocks, insts, variables, form, .. } = function;
    layout.retain(|&block| {
        let is_reached = reached[index(block)];
        if !is_reached {
            for inst in &mut insts.as_mut_slice()[blocks[block].start as usize..blocks[block].end as usize] {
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
