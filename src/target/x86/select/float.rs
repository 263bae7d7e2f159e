//! Floating-point arithmetic and comparisons.

use std::hint::select_unpredictable;

use super::Selector;
use super::operand::sized;
use crate::ir::{Inst, Op, Type};
use crate::link::code::Symbol;
use crate::target::x86::encode::assembler::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::templates::Operation;
use crate::target::x86::location::{Location, RAX, XMM15};

/// The immediates of `roundsd`, with no inexact exception, and of `cmpsd`.
const ROUND_DOWN: i32 = 9;
const ROUND_UP: i32 = 10;
const IS_EQUAL: i32 = 0;

impl Selector<'_> {
    /// The four operations on values that have places, which is most of a numerical model.
    #[inline(never)]
    pub(super) fn float_arithmetic(&mut self, inst: &Inst, result: Location) {
        let (first, second) = (self.location(inst.value(0)), self.location(inst.value(1)));
        if !first.is_place() || !second.is_place() {
            return self.float_binary(*inst, result);
        }
        let operations = [Operation::FloatAdd, Operation::FloatSub, Operation::FloatMul, Operation::FloatDiv];
        let swaps = matches!(inst.op, Op::Add | Op::Mul)
            & ((second == result) | (second == self.last_result) | (first.is_slot() & second.is_register()));
        let (left, right) = select_unpredictable(swaps, (second, first), (first, second));
        let work = select_unpredictable(result.is_register() & ((right != result) | (left == result)), result, XMM15);
        // What was just stored is still in the scratch register, and need not be waited for.
        let is_held = (left == self.last_result) & (self.code().len == self.last_result_end);
        let left = select_unpredictable(is_held, XMM15, left);
        let (is_wide, code) = (inst.ty == Type::F64, self.code());
        code.combine(
            operations[(inst.op as usize - Op::Add as usize) % 4],
            is_wide,
            work,
            code.source(left, 0),
            code.source(right, 0),
        );
        self.copy(inst.ty, result, work);
        (self.last_result, self.last_result_end) =
            (select_unpredictable(work == XMM15, result, Location::NONE), self.code().len);
    }

    pub(super) fn float_binary(&mut self, inst: Inst, result: Location) {
        let (mut left, mut right) = (inst.value(0), inst.value(1));
        let is_swap_better = self.location(right) == result || !self.location(left).is_place();
        if is_swap_better && matches!(inst.op, Op::Add | Op::Mul) {
            (left, right) = (right, left);
        }
        // `minsd` and `maxsd` give their second operand for a NaN or equal zeros, just as Si does.
        let form = match inst.op {
            Op::Add => ADDSD,
            Op::Sub => SUBSD,
            Op::Mul => MULSD,
            Op::Div => DIVSD,
            Op::Min => MINSD,
            _ => MAXSD,
        };
        let form = Form { opcode: form.opcode, prefix: sized(inst.ty, ADDSS, ADDSD).prefix, ..*ADDSD };
        let would_clobber = self.location(right) == result && self.location(left) != result;
        let work = if would_clobber { XMM15 } else { self.work_register(inst.ty, result) };
        self.load(work, left);
        let right = self.rm(right);
        self.code().op(&form, Width::NARROW, work, right);
        self.copy(inst.ty, result, work);
    }

    /// Each works in place: these instructions keep part of their target, and would wait for its old value.
    pub(super) fn float_unary(&mut self, inst: Inst, result: Location) {
        let (ty, work) = (inst.ty, self.work_register(inst.ty, result));
        let signs = [if ty == Type::F32 { 1 << 31 } else { 0 }, 1 << 31];
        let mask = |halves| Rm::Symbol(Symbol::Mask(halves), 0);
        self.load(work, inst.value(0));
        match inst.op {
            Op::Negate => self.code().op(XORPS, Width::NARROW, work, mask(signs)),
            Op::Abs => self.code().op(ANDPS, Width::NARROW, work, mask(signs.map(|half| !half))),
            Op::Sqrt => self.code().op(sized(ty, SQRTSS, SQRTSD), Width::NARROW, work, work),
            op => {
                let mode = if op == Op::Floor { ROUND_DOWN } else { ROUND_UP };
                self.code().op_with(sized(ty, ROUNDSS, ROUNDSD), Width::NARROW, work, work, mode, 1);
            }
        }
        self.copy(ty, result, work);
    }

    pub(super) fn float_bits(&mut self, inst: Inst, result: Location) {
        let from = self.in_register(inst.value(0), XMM15);
        self.code().op(MOVQ_FROM_XMM, Width::WIDE, from, result);
    }

    /// Only "above" and "above or equal" are false for a NaN, so the other orderings exchange their operands.
    #[inline(never)]
    pub(super) fn compare_floats(&mut self, inst: Inst, ty: Type) -> Condition {
        let (mut left, mut right) = (inst.value(0), inst.value(1));
        if matches!(inst.op, Op::Equal | Op::NotEqual) {
            self.load(XMM15, left);
            let right = self.rm(right);
            self.code().op_with(sized(ty, CMPSS, CMPSD), Width::NARROW, XMM15, right, IS_EQUAL, 1);
            self.code().op(MOVD_FROM_XMM, Width::NARROW, XMM15, RAX);
            self.code().op(TEST, Width::NARROW, RAX, RAX);
            return if inst.op == Op::Equal { Condition::NOT_EQUAL } else { Condition::EQUAL };
        }
        if matches!(inst.op, Op::Less | Op::LessEqual) {
            (left, right) = (right, left);
        }
        let left = self.in_register(left, XMM15);
        let right = self.rm(right);
        self.code().op(sized(ty, UCOMISS, UCOMISD), Width::NARROW, left, right);
        if matches!(inst.op, Op::Less | Op::Greater) { Condition::ABOVE } else { Condition::ABOVE_EQUAL }
    }
}
