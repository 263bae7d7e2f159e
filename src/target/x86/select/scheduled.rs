//! The walk over a function that the global allocator has scheduled and placed.

use super::selector::{FramedFunction, Scratch, Selector};
use crate::ir::{Value, index};
use crate::target::x86::encode::assembler::Assembler;
use crate::target::x86::global::Assignment;

/// How many steps are written between two looks at the size of the code.
const BATCH: usize = 4096;

#[inline]
pub fn select_scheduled<'a>(
    function: FramedFunction<'a>,
    assignment: Assignment<'a>,
    assembler: &mut Assembler,
    scratch: &'a mut Scratch,
) {
    let Assignment { steps, blocks, .. } = assignment;
    Selector::run(function, assignment, blocks, assembler, scratch, |selector| {
        for batch in steps.chunks(BATCH) {
            if selector.assembler.is_overfull() {
                return;
            }
            selector.with_lines(batch, Selector::scheduled_steps);
        }
    });
}

impl Selector<'_, Assignment<'_>> {
    #[inline(never)]
    fn scheduled_steps(&mut self, steps: &[Value]) {
        for &value in steps {
            self.step(value, &self.insts[index(value)], self.location(value));
        }
    }
}
