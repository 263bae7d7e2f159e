//! Taking back code that turns out never to run, such as the operand of `sizeof`.

use super::Builder;
use crate::ir::{BlockId, Function, Op, id};

/// A point that [`Builder::rewind`] can go back to.
#[derive(Clone, Copy)]
pub struct RewindMark {
    insts: u32,
    layout: u32,
    arguments: u32,
    cases: u32,
    shared: u32,
    current: Option<BlockId>,
}

impl Builder {
    #[inline]
    pub fn rewind_mark(&self) -> RewindMark {
        let Function { insts, layout, arguments, cases, .. } = &self.function;
        RewindMark {
            insts: insts.len() as u32,
            layout: layout.len() as u32,
            arguments: arguments.len() as u32,
            cases: cases.len() as u32,
            shared: self.shared,
            current: self.current,
        }
    }

    /// Removes the instructions and blocks since `mark`. No earlier branch may lead into them, and none of them may have
    /// used or discarded an earlier value. Their variables stay, unused.
    pub fn rewind(&mut self, mark: RewindMark) {
        let Function { insts, layout, arguments, cases, positions, variables, form, .. } = &mut self.function;
        for inst in insts.drain(mark.insts as usize..) {
            match inst.op {
                Op::Load => variables[inst.variable()].loads -= 1,
                Op::Store => variables[inst.variable()].stores -= 1,
                _ => {}
            }
        }
        layout.truncate(mark.layout as usize);
        arguments.truncate(mark.arguments as usize);
        cases.truncate(mark.cases as usize);
        positions.truncate(mark.insts as usize);
        form.drop_fold_candidates_from(id(mark.insts));
        form.drop_unused_from(id(mark.insts));
        (self.shared, self.current) = (mark.shared, mark.current);
    }
}
