//! `fold-indices`: in a loop, moves the constant part of an index into the address, and in an innermost loop the part
//! that does not change. What is left is mostly the counter, with no sum or extension to work out for each access.
//!
//! An `int` index in bounds that adds an offset to a number of at least zero is their sum without wrapping.

use smallvec::SmallVec;

use super::induction::SimpleLoop;
use super::ranges::{Facts, Range};
use crate::ir::{Editor, Function, Module, Op, Type, Value};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;
use crate::opt::place::{index_scale, narrowest_index};
use crate::target::Capabilities;

/// Each address with an offset takes a register for the whole loop.
const MOST_ADDRESSES: usize = 8;
/// How many sums deep an index is taken apart.
const DEEPEST: usize = 3;
/// A constant that fits a displacement, whatever the elements.
const LARGEST_CONSTANT: u64 = 1 << 16;

/// The new form of one access.
#[derive(Clone)]
struct Split {
    access: Value,
    /// What stays as its index.
    rest: Value,
    /// What else the index added, each with whether it was subtracted.
    terms: SmallVec<[(Value, bool); DEEPEST]>,
    constant: i64,
    /// Whether the rest and the constant may make no number of at least zero. The constant then counts among any terms.
    may_wrap: bool,
    /// Where the loop's preheader ends, if there are terms.
    entrance: Value,
}

#[derive(Default)]
pub struct Scratch {
    splits: Vec<Split>,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    facts: &mut Facts,
    scratch: &mut Scratch,
    module: &Module,
    capabilities: Capabilities,
) -> Outcome {
    let has_accesses = function.form.contents().may_have(&[Op::LoadElement, Op::StoreElement]);
    if !has_accesses || !capabilities.has_scaled_index || !analyses.need_loops(editor, function) {
        return Outcome::Done;
    }
    facts.begin(function);
    scratch.splits.clear();
    // The loop that the last terms were found in, and its distinct addresses.
    let (mut current, mut addresses) = (None, SmallVec::<[usize; MOST_ADDRESSES]>::new());
    for &block in &function.layout {
        facts.enter(function, analyses, block);
        let Some(whole) = analyses.loops.around(block) else { continue };
        if current.replace(whole.number) != Some(whole.number) {
            addresses.clear();
        }
        // A block that only leaves the loop may also be entered from outside it.
        let the_loop = SimpleLoop::innermost(function, analyses, whole)
            .filter(|_| analyses.dominators.dominates(whole.header, block));
        let mut last_checked = None;
        for value in function.blocks[block].values() {
            let inst = function.insts[value];
            if inst.op == Op::CheckIndex {
                facts.note_not_negative(function, analyses, block, inst.checked());
                last_checked = Some(inst.checked());
            } else if inst.op.is_among(&[Op::Element, Op::LoadElement, Op::StoreElement])
                && last_checked != Some(inst.index())
            {
                let range = |it| facts.ask(function, analyses, block).range(it);
                let hoists = |the_loop: &&SimpleLoop| the_loop.is_invariant(function, inst.base());
                let mut split = Split::of(function, module, value, the_loop.as_ref().filter(hoists), range);
                if let Some(new) = split.as_ref().filter(|it| !it.terms.is_empty())
                    && !addresses.iter().any(|&old| scratch.splits[old].shares_address(function, new))
                {
                    if addresses.len() < MOST_ADDRESSES {
                        addresses.push(scratch.splits.len());
                    } else {
                        split = Split::of(function, module, value, None, range);
                    }
                }
                scratch.splits.extend(split);
            }
        }
    }
    if scratch.splits.is_empty() {
        return Outcome::Done;
    }
    scratch.splits.iter().for_each(|split| split.apply(editor, function));
    editor.commit_instructions(function);
    // The tidying passes merge the equal addresses.
    Outcome::Leftovers(DEEPEST * MOST_ADDRESSES * scratch.splits.len())
}

impl Split {
    /// Only with a loop does it take out terms that are not constants.
    fn of(
        function: &Function,
        module: &Module,
        access: Value,
        the_loop: Option<&SimpleLoop>,
        range: impl Fn(Value) -> Range,
    ) -> Option<Split> {
        let index = function.insts[access].index();
        let (rest, entrance) = (narrowest_index(function, index), the_loop.map_or(access, |it| it.entrance(function)));
        let (ty, is_extended) = (function.ty(rest), rest != index);
        let mut split = Split { access, rest, terms: SmallVec::new(), constant: 0, may_wrap: false, entrance };
        // An index of C's that is extended may be below zero, so a large offset could hide a wrap.
        let takes_terms = !(is_extended && module.has_raw_pointers);
        let is_term = |value| takes_terms && the_loop.is_some_and(|it| it.is_invariant(function, value));
        let mut best = (is_extended && range(rest).0 >= 0).then(|| split.clone());
        let is_small = |&bits: &u64| ty.signed_number(bits).unsigned_abs() < LARGEST_CONSTANT;
        for _ in 0..if ty == Type::I32 || ty.size() == 8 { DEEPEST } else { 0 } {
            let sum = function.insts[split.rest];
            if !sum.op.is_among(&[Op::Add, Op::Sub]) || is_term(split.rest) {
                break;
            }
            match (sum.op, function.constant(sum.right()).filter(is_small)) {
                (Op::Add, Some(bits)) => {
                    (split.rest, split.constant) = (sum.left(), split.constant + ty.signed_number(bits))
                }
                (Op::Add | Op::Sub, _) if is_term(sum.right()) => {
                    split.terms.push((sum.right(), sum.op == Op::Sub));
                    split.rest = sum.left();
                }
                (Op::Add, _) if is_term(sum.left()) => {
                    split.terms.push((sum.left(), false));
                    split.rest = sum.right();
                }
                _ => break,
            }
            let (least, greatest) = if ty == Type::I32 { range(split.rest) } else { (0, 0) };
            if least >= 0 {
                let constant = i128::from(split.constant);
                split.may_wrap = ty == Type::I32 && (least + constant < 0 || greatest + constant > ty.max());
                best = Some(split.clone());
            }
        }
        best
    }

    fn shares_address(&self, function: &Function, other: &Split) -> bool {
        function.insts[self.access].base() == function.insts[other.access].base()
            && (&self.terms, self.constants().0) == (&other.terms, other.constants().0)
    }

    /// The part of the constant that is added to the terms, and the part that is a displacement.
    fn constants(&self) -> (i64, i64) {
        if self.may_wrap && !self.terms.is_empty() { (self.constant, 0) } else { (0, self.constant) }
    }

    fn apply(&self, editor: &mut Editor, function: &mut Function) {
        let access = function.insts[self.access];
        let (mut base, size) = (access.base(), index_scale(function, access));
        let (with_terms, displacement) = self.constants();
        let out = &mut Emitter { editor, function, anchor: self.entrance };
        if !self.terms.is_empty() {
            let start = out.constant(out.function.ty(self.rest), with_terms as u64);
            let add =
                |sum, &(term, is_subtracted)| out.binary(if is_subtracted { Op::Sub } else { Op::Add }, sum, term);
            let offset = self.terms.iter().fold(start, add);
            let offset = out.convert(offset, Type::I64);
            base = out.element(base, offset, size);
        }
        out.anchor = self.access;
        let constant = out.constant(Type::I64, displacement as u64);
        base = out.element(base, constant, size);
        function.insts[self.access].set_value(0, base);
        function.insts[self.access].set_value(1, self.rest);
    }
}
