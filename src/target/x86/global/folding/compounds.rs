//! Finds the *compounds*: a few instructions of the IR that one of the machine can do. All but the last fold into it.
//!
//! | Compound | Becomes |
//! |---|---|
//! | `x + y * 4 + 3`, and its parts | `lea` |
//! | `x + (a < b)`, `x - (a < b)` | `adc`, `sbb` |
//! | `x & ~y` | `andn` |
//! | `x & y` compared with zero | `test` |
//! | Bytes or words in memory compared with a constant | `cmp`, `test` |
//! | `a[i] += x` | `add` to memory |
//! | A store of a narrowed integer | A narrow `mov` |
//! | A field of an element | One address |

use std::ops::Range;

use super::Uses;
use crate::ir::{Effect, Function, Inst, Loops, Op, Type, Value, by_opcode, id, index};
use crate::target::x86::allocation::{displacement, near_offset};
use crate::target::x86::encode::encoder::{LARGEST_SCALE, fits_i32, is_subword, is_wide};
use crate::target::x86::encode::fields::fits_i8;
use crate::target::x86::location::{Location, RSP};
use crate::target::x86::patterns::{is_carried, multiple_of};

/// Stands for [`Location::NONE`] at a step whose operands must be looked into. No value is ever in this register.
pub const HAS_FOLDED_OPERANDS: Location = RSP;

/// The most instructions that a part may lie before the step that it folds into. Its operands live that much longer.
const REACH: usize = 24;

struct Folder<'a> {
    function: &'a Function,
    insts: &'a [Inst],
    uses: &'a [Uses],
    locations: &'a mut [Location],
    /// The step that is being looked at.
    step: usize,
}

/// A function of no more instructions may well be called in a loop.
const SMALL_FUNCTION: usize = 32;
/// Shorter blocks are no walk without branches.
const LONG_BLOCK: usize = 16;

/// Which compounds to look for. In code that runs once, most would not repay the search.
#[derive(Clone, Copy)]
enum Search {
    All,
    /// All but those of arithmetic alone.
    Memory,
    /// Only a comparison that is added at once, which is the step of a tree walk that has no branch.
    Carries,
}

/// For each [`Search`], the opcodes that it stops at.
static STOPS: [[bool; Op::ALL.len()]; 3] = {
    use Op::*;
    const ON_MEMORY: &[Op] = &[Select, Branch, Element, LoadElement, StoreElement, StoreGlobal];
    [
        by_opcode!(|op| op.is_among(ON_MEMORY) || op.is_among(&[Add, Sub, And]) || op.is_comparison()),
        by_opcode!(|op| op.is_among(ON_MEMORY) || op.is_among(&[Convert])),
        by_opcode!(|op| op.is_among(&[Convert])),
    ]
};

/// It goes backwards, so that the largest compound is found first.
#[inline(never)]
pub fn fold(function: &Function, loops: &Loops, uses: &[Uses], locations: &mut [Location]) {
    let (insts, contents) = (function.all_insts(), function.form.contents());
    let outside_loops = if insts.len() <= SMALL_FUNCTION {
        Some(Search::All)
    } else if contents.may_have(&[Op::Element, Op::StoreElement]) {
        Some(Search::Memory)
    } else {
        let has_long_blocks = insts.len() >= LONG_BLOCK * function.blocks.len();
        (has_long_blocks && contents.may_have(&[Op::LoadElement])).then_some(Search::Carries)
    };
    let (mut folder, mut end) = (Folder { function, insts, uses, locations, step: 0 }, insts.len());
    for outermost in loops.all.iter().rev().filter(|found| found.depth == 1) {
        let inside = outermost.insts(function);
        outside_loops.inspect(|&search| folder.search(search, inside.end..end));
        end = inside.start;
        folder.search(Search::All, inside);
    }
    outside_loops.inspect(|&search| folder.search(search, 0..end));
}

impl Folder<'_> {
    #[inline(never)]
    fn search(&mut self, search: Search, range: Range<usize>) {
        let (start, mut rest) = (range.start, &self.insts[range]);
        while let Some(at) = rest.iter().rposition(|inst| STOPS[search as usize][inst.op as usize]) {
            self.step = start + at;
            self.visit(&rest[at]);
            rest = &rest[..at];
        }
    }

    #[inline(always)]
    fn visit(&mut self, inst: &Inst) {
        let has_folded = match inst.op {
            Op::Add | Op::Sub | Op::And if inst.ty.is_float() => false,
            Op::Add | Op::Sub | Op::And => {
                let is_part = |value| {
                    self.inst(value).op.is_among(&[Op::Add, Op::Mul, Op::ShiftLeft, Op::Convert, Op::Complement])
                };
                (is_part(inst.left()) | is_part(inst.right())) && self.is_step(inst) && self.arithmetic(inst)
            }
            Op::Convert => {
                let number = id(self.step as u32);
                self.step += 1;
                let sum = &self.insts[self.step];
                let is_term = (sum.op == Op::Add && sum.left() == number)
                    || (sum.op.is_among(&[Op::Add, Op::Sub]) && sum.right() == number);
                is_term && inst.ty.is_integer() && self.is_step(sum) && self.carry(number)
            }
            Op::Branch | Op::Select => return self.condition(inst.condition()),
            Op::Element => return self.element(inst),
            Op::LoadElement => return self.access(inst),
            Op::StoreElement => {
                self.access(inst);
                return self.store(inst, inst.stored_element());
            }
            Op::StoreGlobal => return self.store(inst, inst.stored()),
            _ => self.is_step(inst) && self.comparison(inst),
        };
        if has_folded {
            self.locations[self.step] = HAS_FOLDED_OPERANDS;
        }
    }

    #[inline(always)]
    fn inst(&self, value: Value) -> &Inst {
        &self.insts[index(value)]
    }

    #[inline(always)]
    fn is_step(&self, inst: &Inst) -> bool {
        self.locations[self.step] == Location::NONE && !inst.lanes.is_some()
    }

    /// Whether `value` is close before the step, with nothing between for which `stops` holds.
    #[inline(always)]
    fn is_near(&self, value: Value, stops: impl Fn(Op) -> bool) -> bool {
        self.step - index(value) <= REACH && !self.insts[index(value)..self.step].iter().any(|inst| stops(inst.op))
    }

    /// Whether nothing else uses `value`, a scalar, and its work may wait until the step. A phi may begin a loop.
    #[inline(always)]
    fn can_wait(&self, value: Value) -> bool {
        self.uses[index(value)].count == 1
            && !self.inst(value).lanes.is_some()
            && self.is_near(value, |op| op.is_among(&[Op::Phi, Op::Call]))
    }

    /// As [`Folder::can_wait`], if `value` is a load.
    fn is_waiting_load(&self, value: Value) -> bool {
        self.inst(value).op.is_among(&[Op::LoadElement, Op::LoadGlobal])
            && self.can_wait(value)
            && self.is_near(value, |op| matches!(op.effect(), Effect::Writes | Effect::Calls | Effect::Terminates))
    }

    /// What `value` is made from, if it is a conversion between integers that can wait; otherwise `value`.
    fn unconverted(&self, value: Value) -> Value {
        let inst = self.inst(value);
        let is_resized = inst.op == Op::Convert && inst.ty.is_integer() && self.inst(inst.operand()).ty.is_integer();
        if is_resized && self.can_wait(value) { inst.operand() } else { value }
    }

    fn take<const N: usize>(&mut self, parts: [Value; N], location: Location) -> bool {
        parts.into_iter().for_each(|part| self.locations[index(part)] = location);
        true
    }

    fn immediate(&self, value: Value) -> Option<u64> {
        self.function.constant(value).filter(|&bits| !is_wide(self.inst(value).ty) || fits_i32(bits))
    }

    #[inline(never)]
    fn arithmetic(&mut self, inst: &Inst) -> bool {
        let (left, right) = (inst.left(), inst.right());
        match inst.op {
            Op::And => self.complement(right, left) || self.complement(left, right),
            Op::Sub => self.carry(right),
            _ if self.immediate(right).is_some() => self.carry(left) || self.displaced(left),
            _ => self.carry(right) || self.carry(left) || (self.inst(left).op != Op::Const && self.scaled(inst)),
        }
    }

    fn complement(&mut self, value: Value, other: Value) -> bool {
        self.inst(value).op == Op::Complement
            && self.inst(other).op != Op::Const
            && self.can_wait(value)
            && self.take([value], Location::FOLDED)
    }

    #[inline(always)]
    fn carry(&mut self, number: Value) -> bool {
        let comparison = self.inst(number).operand();
        self.inst(number).op == Op::Convert
            && is_carried(self.function, self.inst(comparison))
            && self.can_wait(number)
            && self.can_wait(comparison)
            && self.take([number, comparison], Location::FLAGS)
    }

    /// Folds `value`, to which a constant is added, if an address can make it from two registers.
    #[inline(always)]
    fn displaced(&mut self, value: Value) -> bool {
        let inst = *self.inst(value);
        let is_sum = inst.op == Op::Add
            && inst.operands().all(|term| !self.inst(term).op.is_among(&[Op::Const, Op::Convert, Op::LoadElement]));
        let fits = is_sum || matches!(multiple_of(self.function, &inst), Some(2 | 3 | 5 | 9));
        if !fits || !self.can_wait(value) {
            return false;
        }
        if is_sum {
            self.scaled(&inst);
        }
        self.take([value], Location::FOLDED)
    }

    /// Folds a term of `sum` that an address can make by its scale.
    #[inline(always)]
    fn scaled(&mut self, sum: &Inst) -> bool {
        let is_scaled = |&term: &Value| {
            matches!(multiple_of(self.function, self.inst(term)), Some(2 | 4 | 8)) && self.can_wait(term)
        };
        [sum.right(), sum.left()].into_iter().find(is_scaled).is_some_and(|term| self.take([term], Location::FOLDED))
    }

    #[inline(always)]
    fn condition(&mut self, condition: Value) {
        let inst = &self.insts[index(condition)];
        if !inst.op.is_comparison() {
            _ = self.is_waiting_load(condition) && self.take([condition], Location::FOLDED);
        } else if self.uses[index(condition)].count == 1 {
            self.comparison(inst);
        }
    }

    #[inline(always)]
    fn comparison(&mut self, inst: &Inst) -> bool {
        let left = self.inst(inst.left());
        let may_fold =
            left.op.is_among(&[Op::And, Op::Convert, Op::LoadElement, Op::LoadGlobal]) && left.ty.is_integer();
        may_fold
            && self.function.constant(inst.right()).is_some_and(|bits| self.compared_with(inst.op, inst.left(), bits))
    }

    #[inline(never)]
    fn compared_with(&mut self, op: Op, value: Value, bits: u64) -> bool {
        let inst = *self.inst(value);
        if inst.op == Op::And {
            if bits != 0 || !op.is_among(&[Op::Equal, Op::NotEqual]) || !self.can_wait(value) {
                return false;
            }
            let (tested, load) = (inst.left(), self.unconverted(inst.left()));
            let is_whole = load == tested && !is_subword(inst.ty);
            if self.immediate(inst.right()).is_some_and(|mask| is_whole || mask <= u8::MAX.into())
                && self.is_waiting_load(load)
            {
                self.take([tested, load], Location::FOLDED);
            }
            return self.take([value], Location::FOLDED);
        }
        let (load, ty) = (self.unconverted(value), self.inst(self.unconverted(value)).ty);
        let keeps_order = load == value || (ty.size() < inst.ty.size() && (inst.ty.is_signed() || !ty.is_signed()));
        // An immediate of two bytes is slow to decode.
        let fits = is_subword(ty) && ty.wrap(bits) == bits && (ty.size() == 1 || fits_i8(bits as i16 as u32));
        keeps_order && fits && self.is_waiting_load(load) && self.take([value, load], Location::FOLDED)
    }

    #[inline(always)]
    fn store(&mut self, store: &Inst, stored: Value) {
        let (ty, value) = (self.inst(stored).ty, self.unconverted(stored));
        if ty.is_integer() && ty.size() <= self.inst(value).ty.size() {
            if value != stored {
                self.take([stored], Location::FOLDED);
            }
            self.update(store, ty, value);
        }
    }

    /// Folds `value`, whose low bits `store` writes as a `ty`, if it is an operation on what was there.
    #[inline(never)]
    fn update(&mut self, store: &Inst, ty: Type, value: Value) {
        let inst = *self.inst(value);
        if !inst.op.is_among(&[Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor]) || !self.can_wait(value) {
            return;
        }
        let is_same_place = |load: &Inst| match (load.op, store.op) {
            (Op::LoadElement, Op::StoreElement) => (load.base(), load.index()) == (store.base(), store.index()),
            (Op::LoadGlobal, Op::StoreGlobal) => load.global() == store.global(),
            _ => false,
        };
        let is_old = |&(_, load): &(Value, Value)| {
            is_same_place(self.inst(load)) && self.inst(load).ty.size() == ty.size() && self.is_waiting_load(load)
        };
        let operands = inst.operands().take(if inst.op == Op::Sub { 1 } else { 2 });
        if let Some((old, load)) = operands.map(|old| (old, self.unconverted(old))).find(is_old) {
            self.take([value, old, load], Location::FOLDED);
        }
    }

    /// An element with a variable index folds only if each access is close by, and adds no index of its own. This marks
    /// one that cannot.
    #[inline(always)]
    fn access(&mut self, inst: &Inst) {
        let base = inst.base();
        if self.inst(base).op == Op::Element {
            let is_field = self.function.constant(inst.index()).and_then(|at| near_offset(at, LARGEST_SCALE)).is_some();
            if !is_field || !self.is_near(base, |op| op.is_among(&[Op::Phi, Op::Call])) {
                self.locations[index(base)] = HAS_FOLDED_OPERANDS;
            }
        }
    }

    fn element(&mut self, inst: &Inst) {
        let (Uses { count, folding }, size) = (self.uses[self.step], inst.element_size());
        let is_cheap = count == 1 || (size.is_power_of_two() && size <= LARGEST_SCALE);
        if count == folding && ((is_cheap && self.is_step(inst)) || displacement(self.function, *inst).is_some()) {
            self.take([id(self.step as u32)], Location::FOLDED);
        }
    }
}
