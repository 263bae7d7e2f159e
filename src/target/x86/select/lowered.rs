//! The walk over a function in the lowered form, which places each temporary just as it writes its code.
//!
//! It offers the commonest steps to [`fast_path`](super::fast_path) first, which on purpose restates part of general
//! selection. All else goes to general selection, and this file writes no instruction itself.

use super::integer::INTEGER_OPERATIONS;
use super::selector::{FramedFunction, Scratch, Selector};
use crate::ir::{Inst, Op, Value, by_opcode, id, index};
use crate::target::x86::encode::assembler::Assembler;
use crate::target::x86::quick::{Mark, Needs, Temporaries};

/// How many instructions are searched for steps at a time. They stay in cache until their code is written.
const BATCH: usize = 512;

/// Whether an opcode becomes code. Constants, addresses and loads are taken up by their users.
static IS_STEP: [bool; Op::ALL.len()] = by_opcode!(|op| {
    !op.is_among(&[Op::Nop, Op::Const, Op::Load, Op::GlobalAddress, Op::ArrayAddress, Op::StringAddress])
});

/// Room for the steps of one batch.
pub struct StepBatch([Value; BATCH]);

impl Default for StepBatch {
    fn default() -> StepBatch {
        StepBatch([id(0); BATCH])
    }
}

impl StepBatch {
    /// Lists the steps among `insts`, the first of which is the value `first`. It takes no branch on their kinds.
    #[inline(never)]
    fn list_steps(&mut self, insts: &[Inst], first: u32) -> &[Value] {
        let mut count = 0;
        for (inst, at) in insts.iter().zip(first..first + insts.len() as u32) {
            self.0[count % BATCH] = id(at);
            count += usize::from(IS_STEP[inst.op as usize]);
        }
        &self.0[..count]
    }
}

/// If `temporaries` find the frame too small, the code is of no use, and it returns what they need.
#[inline]
pub fn select_lowered<'a>(
    function: FramedFunction<'a>,
    temporaries: Temporaries<'a>,
    assembler: &mut Assembler,
    scratch: &'a mut Scratch,
    batch: &mut StepBatch,
) -> Option<Needs> {
    let blocks = &function.function.layout;
    Selector::run(function, temporaries, blocks, assembler, scratch, |selector| selector.walk(batch)).unmet_needs()
}

impl Selector<'_, Temporaries<'_>> {
    fn walk(&mut self, batch: &mut StepBatch) {
        for (first, insts) in (0..).step_by(BATCH).zip(self.insts.chunks(BATCH)) {
            if self.assembler.is_overfull() {
                return;
            }
            let steps = batch.list_steps(insts, first);
            if self.placement.is_tree() {
                self.with_lines(steps, Self::lowered_steps::<true>);
            } else {
                self.with_lines(steps, Self::lowered_steps::<false>);
            }
        }
    }

    #[inline(never)]
    fn lowered_steps<const IS_TREE: bool>(&mut self, steps: &[Value]) {
        for &value in steps {
            let inst = &self.insts[index(value)];
            let is_done = if let Some(operation) = INTEGER_OPERATIONS[inst.op as usize] {
                self.try_fast_arithmetic::<IS_TREE>(operation, value, inst)
            } else if inst.op == Op::Store {
                self.try_fast_store::<IS_TREE>(value, inst) || self.placement.mark(inst.stored()) == Mark::STORED
            } else if inst.op.is_comparison() {
                self.try_fast_comparison::<IS_TREE>(value, inst)
            } else {
                self.try_terminator::<IS_TREE>(value, inst)
            };
            if !is_done {
                self.place_and_select::<IS_TREE>(value, inst);
            }
        }
    }

    /// A jump, and a branch on a comparison that is in the flags, have nothing to place or release.
    #[inline(always)]
    fn try_terminator<const IS_TREE: bool>(&mut self, value: Value, inst: &Inst) -> bool {
        match inst.op {
            Op::Jump => self.jump(*inst),
            Op::Branch => match self.placement.in_flags(inst.condition()) {
                Some(condition) => self.branch_on(condition, *inst),
                None => return false,
            },
            Op::Return => return self.try_fast_return::<IS_TREE>(value, inst),
            _ => return false,
        }
        true
    }

    #[inline(never)]
    fn place_and_select<const IS_TREE: bool>(&mut self, value: Value, inst: &Inst) {
        let vacated = self.placement.retire_operands::<IS_TREE>(value, inst);
        if inst.op.is_comparison() && self.placement.next_if_user::<IS_TREE>(value, Op::Branch).is_some() {
            let condition = self.compare(*inst);
            return self.placement.set_in_flags(value, condition);
        }
        let result = self.placement.place_result::<IS_TREE>(value, inst.ty, vacated);
        // Calls are common enough here to skip the dispatch.
        if inst.op == Op::Call { self.call(value, *inst, result) } else { self.step(value, inst, result) }
    }
}
