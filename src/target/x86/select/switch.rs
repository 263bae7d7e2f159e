//! A `switch` is a binary search, down to runs of cases that are dense enough for a table, few enough to try, or close
//! enough for a bit each in a word.

use super::selector::{Allocator, Selector};
use crate::ir::{BlockId, Case, Inst, Type};
use crate::target::x86::encode::assembler::{Label, TABLE_ENTRY_BYTES};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width, fits_i32, is_wide};
use crate::target::x86::encode::forms::*;
use crate::target::x86::location::{Location, RAX, RCX};

const MOST_TRIED_IN_TURN: usize = 3;
/// A table may have this many entries for each case.
const SPARSENESS: u64 = 6;

/// Each takes a test of its own word.
const MOST_TARGETS_BY_BITS: usize = 3;

#[derive(Clone, Copy)]
struct Search {
    register: Location,
    ty: Type,
    default: Label,
}

impl<P: Allocator> Selector<'_, P> {
    pub(super) fn switch(&mut self, inst: Inst) {
        let (default, cases) = self.function.cases[inst.run()].split_last().expect("a switch has a default");
        if self.scratch.case_labels.is_empty() {
            self.scratch.case_labels.reset(self.function.blocks.len(), None);
        }
        let (register, ty) = (self.in_register(inst.condition(), RAX), self.inst(inst.condition()).ty);
        for case in cases.iter().chain([default]) {
            if self.scratch.case_labels[case.target].is_none() {
                let label =
                    if self.has_moves(case.target) { self.assembler.new_label() } else { self.label_of(case.target) };
                self.scratch.case_labels[case.target] = Some(label);
                self.scratch.case_targets.push(case.target);
            }
        }
        let search = Search { register, ty, default: self.case_label(default.target) };
        let has_no_stub = |&target: &BlockId| self.case_label(target) == self.label_of(target);
        let may_fall_through =
            P::IS_GLOBAL && self.is_next(default.target) && self.scratch.case_targets.iter().all(has_no_stub);
        self.search(search, cases, may_fall_through);
        // An edge that has moves gets a stub of its own.
        while let Some(target) = self.scratch.case_targets.pop() {
            if let Some(label) = self.scratch.case_labels[target].take().filter(|&label| label != self.label_of(target))
            {
                self.assembler.bind(label);
                self.take_edge(target, false);
            }
        }
        self.next_block();
    }

    fn case_label(&self, target: BlockId) -> Label {
        self.scratch.case_labels[target].expect("every target has a label by now")
    }

    /// Each call halves `cases`, so the recursion is at most 32 deep.
    fn search(&mut self, search: Search, cases: &[Case], may_fall_through: bool) {
        if cases.len() <= MOST_TRIED_IN_TURN {
            for case in cases {
                self.with_constant(search, CMP_IMM, CMP, search.register, case.bits);
                self.assembler.jump_if(Condition::EQUAL, self.case_label(case.target));
            }
            return self.go_to_default(search, may_fall_through);
        }
        let span = cases[cases.len() - 1].bits.wrapping_sub(cases[0].bits);
        if P::IS_GLOBAL && span < u64::BITS.into() && self.try_bit_tests(search, cases, span) {
            return self.go_to_default(search, may_fall_through);
        }
        if span < (SPARSENESS * cases.len() as u64).min(i32::MAX as u64) {
            return self.jump_table(search, cases, span);
        }
        let ((lower, upper), upper_label) = (cases.split_at(cases.len() / 2), self.assembler.new_label());
        self.with_constant(search, CMP_IMM, CMP, search.register, upper[0].bits);
        let is_upper = if search.ty.is_signed() { Condition::GREATER_EQUAL } else { Condition::ABOVE_EQUAL };
        self.assembler.jump_if(is_upper, upper_label);
        self.search(search, lower, false);
        self.assembler.bind(upper_label);
        self.search(search, upper, may_fall_through);
    }

    fn go_to_default(&mut self, search: Search, may_fall_through: bool) {
        if !may_fall_through {
            self.assembler.jump(search.default);
        }
    }

    /// Declines if the cases have too many targets.
    fn try_bit_tests(&mut self, search: Search, cases: &[Case], span: u64) -> bool {
        // Small numbers need no subtraction.
        let is_small = cases[0].bits < u64::from(u64::BITS) - span;
        let (first, span) = if is_small { (0, cases[0].bits + span) } else { (cases[0].bits, span) };
        let mut words = [None::<(BlockId, u64)>; MOST_TARGETS_BY_BITS];
        for case in cases {
            let Some(word) = words.iter_mut().find(|word| word.is_none_or(|(target, _)| target == case.target)) else {
                return false;
            };
            word.get_or_insert((case.target, 0)).1 |= 1 << case.bits.wrapping_sub(first);
        }
        let entry = self.entry_within(search, first, span);
        for (target, bits) in words.into_iter().flatten() {
            self.load_integer(RCX, Type::U64, bits);
            self.encoder().op(BT, Width::WIDE, entry, RCX);
            self.assembler.jump_if(Condition::BELOW, self.case_label(target));
        }
        true
    }

    /// The register that says how far the number is past `first`. Beyond `span` it goes to the default.
    fn entry_within(&mut self, search: Search, first: u64, span: u64) -> Location {
        let mut entry = search.register;
        if first != 0 {
            self.copy(search.ty, RAX, entry);
            self.with_constant(search, SUB_IMM, SUB, RAX, first);
            entry = RAX;
        }
        self.with_constant(search, CMP_IMM, CMP, entry, span);
        self.assembler.jump_if(Condition::ABOVE, search.default);
        entry
    }

    fn jump_table(&mut self, search: Search, cases: &[Case], span: u64) {
        let (first, entry) = (cases[0].bits, self.entry_within(search, cases[0].bits, span));
        let (mut cases, case_labels) = (cases.iter().peekable(), &self.scratch.case_labels);
        self.assembler.load_table(
            RCX,
            (0..=span).map(|offset| {
                let case = cases.next_if(|case| case.bits.wrapping_sub(first) == offset);
                case.and_then(|case| case_labels[case.target]).unwrap_or(search.default)
            }),
        );
        self.encoder().op(MOVSXD, Width::WIDE, RAX, Rm::indexed(RCX, entry, TABLE_ENTRY_BYTES, 0));
        self.encoder().op(ADD, Width::WIDE, RAX, RCX);
        self.encoder().op(JMP_RM, Width::NARROW, RAX, RAX);
    }

    /// An operation on `register` and a constant, by one of its `immediate` forms if that can hold it.
    fn with_constant(&mut self, search: Search, immediate: [&Form; 2], general: &Form, register: Location, bits: u64) {
        if !is_wide(search.ty) || fits_i32(bits) {
            self.encoder().op_immediate(immediate, Width::of(search.ty), register, register, bits as i32);
        } else {
            self.load_integer(RCX, search.ty, bits);
            self.encoder().op(general, Width::WIDE, register, RCX);
        }
    }
}
