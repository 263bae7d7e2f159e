//! Translates a `switch`: a `br_table` for each dense run of cases, found by binary search.

use std::ops::Range;

use super::code::Bytes;
use super::emitter::Emitter;
use super::limits;
use super::opcode::{self, NumType};
use crate::ir::{Inst, Op, Type, Value};

/// Fewer cases are tested one by one.
const FEWEST_IN_TABLE: usize = 3;
const MOST_ENTRIES_PER_CASE: usize = 8;

#[derive(Clone, Copy)]
struct Dispatch {
    value: Value,
    ty: Type,
    /// The default's index in the function's `cases`.
    default: usize,
    /// How many `if`s of the search are open.
    depth: u32,
}

impl Emitter<'_> {
    pub fn switch(&mut self, inst: &Inst) {
        let (value, default) = (inst.condition(), inst.run().end - 1);
        self.search(Dispatch { value, ty: self.function.ty(value), default, depth: 0 }, inst.run().start..default);
    }

    /// Each call halves `cases`, so this recurses fewer than 32 deep.
    fn search(&mut self, dispatch: Dispatch, cases: Range<usize>) {
        let (Dispatch { value, ty, .. }, all) = (dispatch, &self.function.cases);
        if cases.len() < FEWEST_IN_TABLE {
            for case in cases {
                self.operand(value).op_with(Op::Equal, ty, all[case].bits).branch(opcode::BR_IF, dispatch, case);
            }
            return self.branch(opcode::BR, dispatch, dispatch.default);
        }
        let spread = all[cases.end - 1].bits.wrapping_sub(all[cases.start].bits);
        if spread < limits::TABLE_ENTRIES.min(cases.len() * MOST_ENTRIES_PER_CASE) as u64 {
            return self.table(dispatch, cases, spread);
        }
        let middle = cases.start.midpoint(cases.end);
        self.operand(value).op_with(Op::Less, ty, all[middle].bits).code(Bytes::new([opcode::IF, opcode::EMPTY]));
        self.search(Dispatch { depth: dispatch.depth + 1, ..dispatch }, cases.start..middle);
        self.byte(opcode::END).search(dispatch, middle..cases.end);
    }

    fn table(&mut self, dispatch: Dispatch, cases: Range<usize>, spread: u64) {
        let (Dispatch { value, ty, default, .. }, all) = (dispatch, &self.function.cases);
        let lowest = all[cases.start].bits;
        let entry = |this: &mut Self| {
            this.operand(value);
            if lowest != 0 {
                this.op_with(Op::Sub, ty, lowest);
            }
        };
        if NumType::of(ty) == NumType::I64 {
            entry(self);
            self.op_with(Op::Greater, Type::U64, spread).branch(opcode::BR_IF, dispatch, default);
        }
        entry(self);
        self.resize(ty, Type::U32).code(Bytes::indexed(opcode::BR_TABLE, spread as u32 + 1));
        let mut next = cases.start;
        for offset in 0..=spread {
            let is_case = all[next].bits.wrapping_sub(lowest) == offset;
            self.code(Bytes::unsigned(self.label(dispatch, if is_case { next } else { default })));
            next += usize::from(is_case);
        }
        self.code(Bytes::unsigned(self.label(dispatch, default)));
    }

    fn branch(&mut self, opcode: u8, dispatch: Dispatch, case: usize) {
        self.code(Bytes::indexed(opcode, self.label(dispatch, case)));
    }

    fn label(&self, dispatch: Dispatch, case: usize) -> u32 {
        self.structure.case_labels[case] + dispatch.depth
    }
}
