//! Floating-point arithmetic.

use std::hint::select_unpredictable;

use super::operand::by_precision;
use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Op, Type, Value, by_opcode};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::templates::Operation;
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RAX, RCX, XMM15};
use crate::target::x86::registers::RegisterClass::Sse;

/// The immediates of `roundsd`, with no inexact exception.
pub const ROUND_DOWN: u8 = 9;
pub const ROUND_UP: u8 = 10;
pub const ROUND_TO_ZERO: u8 = 11;

static FLOAT_OPERATIONS: [Option<Operation>; Op::ALL.len()] = by_opcode!(|op| match op {
    Op::Add => Some(Operation::FloatAdd),
    Op::Sub => Some(Operation::FloatSub),
    Op::Mul => Some(Operation::FloatMul),
    Op::Div => Some(Operation::FloatDiv),
    _ => None,
});

impl<P: Allocator> Selector<'_, P> {
    /// The four operations on values that have places, which is most of a numerical model.
    #[inline(never)]
    pub(super) fn float_arithmetic(&mut self, inst: &Inst, result: Location) {
        let (first, second) = (self.location(inst.left()), self.location(inst.right()));
        if !first.is_place() || !second.is_place() || self.is_v3() {
            return self.float_binary(*inst, result);
        }
        let operation = FLOAT_OPERATIONS[inst.op as usize].expect("it is one of the four");
        let swaps = matches!(inst.op, Op::Add | Op::Mul)
            & ((second == result) | (second == self.last_result) | (first.is_slot() & second.is_register()));
        let (left, right) = select_unpredictable(swaps, (second, first), (first, second));
        let work = select_unpredictable(result.is_register() & ((right != result) | (left == result)), result, XMM15);
        // What was just stored is still in the scratch register, and need not be waited for.
        let is_held = (left == self.last_result) & (self.encoder().len == self.last_result_end);
        let left = select_unpredictable(is_held, XMM15, left);
        let (is_double, encoder) = (inst.ty == Type::F64, self.encoder());
        encoder.move_and_apply(Sse, operation, is_double, work, encoder.operand(left, 0), encoder.operand(right, 0));
        self.copy(inst.ty, result, work);
        (self.last_result, self.last_result_end) =
            (select_unpredictable(work == XMM15, result, Location::NONE), self.encoder().len);
    }

    pub(super) fn float_binary(&mut self, inst: Inst, result: Location) {
        let (mut left, mut right) = (inst.left(), inst.right());
        let is_swap_better = match self.is_v3() {
            true => !self.location(left).is_register() && self.location(right).is_register(),
            false => self.location(right) == result,
        } || !self.location(left).is_place();
        if is_swap_better && matches!(inst.op, Op::Add | Op::Mul) {
            (left, right) = (right, left);
        }
        // `minsd` and `maxsd` give their second operand for a NaN or equal zeros, just as `Min` and `Max` do.
        let form = match inst.op {
            Op::Add => ADDSD,
            Op::Sub => SUBSD,
            Op::Mul => MULSD,
            Op::Div => DIVSD,
            Op::Min => MINSD,
            Op::Max => MAXSD,
            op => unreachable!("`{}` is not a binary operation on floats", op.name()),
        };
        let form = Form { opcode: form.opcode, prefix: by_precision(inst.ty, ADDSS, ADDSD).prefix, ..*ADDSD };
        if self.is_v3() {
            let (left, work) = (self.in_register(left, XMM15), self.work_register(inst.ty, result));
            let right = self.rm(right);
            self.sse(Instruction::new(&form, work).extra(left), right);
            return self.copy(inst.ty, result, work);
        }
        let would_clobber = self.location(right) == result && self.location(left) != result;
        let work = if would_clobber { XMM15 } else { self.work_register(inst.ty, result) };
        self.load(work, left);
        let right = self.rm(right);
        self.sse(Instruction::new(&form, work), right);
        self.copy(inst.ty, result, work);
    }

    /// The register from which an instruction that writes `work` is to read `value`. Only with a VEX prefix can the two
    /// differ.
    #[inline(always)]
    pub(super) fn input_for(&mut self, work: Location, value: Value) -> Location {
        if self.is_v3() {
            return self.in_register(value, work);
        }
        self.load(work, value);
        work
    }

    /// These instructions keep part of a register. That is their input, so as not to wait for any other.
    pub(super) fn float_unary(&mut self, inst: Inst, result: Location) {
        let (ty, work) = (inst.ty, self.work_register(inst.ty, result));
        let sign = 1 << (ty.bits() - 1);
        let input = self.input_for(work, inst.operand());
        let on_input = |form| Instruction::new(form, work).extra(input);
        match inst.op {
            Op::Negate => self.sse(on_input(XORPS), Rm::repeated(sign)),
            Op::Abs => self.sse(on_input(ANDPS), Rm::repeated(!sign)),
            Op::Sqrt => self.sse(on_input(by_precision(ty, SQRTSS, SQRTSD)), input),
            Op::Floor | Op::Ceil | Op::Trunc => {
                let mode = match inst.op {
                    Op::Floor => ROUND_DOWN,
                    Op::Ceil => ROUND_UP,
                    _ => ROUND_TO_ZERO,
                };
                self.sse(on_input(by_precision(ty, ROUNDSS, ROUNDSD)).immediate(mode), input);
            }
            op => unreachable!("`{}` is not a unary operation on floats", op.name()),
        }
        self.copy(ty, result, work);
    }

    /// It works on the bits, as there is only one SSE scratch register.
    pub(super) fn copy_sign(&mut self, inst: Inst, result: Location) {
        let (ty, width, top) = (inst.ty, Width::of(inst.ty), inst.ty.bits() as i32 - 1);
        // This goes first, since it may be a folded load, which needs the integer scratch registers.
        let sign = self.in_register(inst.right(), XMM15);
        self.move_bits(MOVD_FROM_XMM, ty, sign, RAX);
        self.encoder().op(XOR, Width::NARROW, RCX, RCX);
        self.sse(Instruction::new(by_precision(ty, UCOMISS, UCOMISD), sign), sign);
        self.encoder().op_if(CMOV, Condition::PARITY, width, RAX, RCX);
        self.encoder().op_with(SHR_IMM, width, RAX, RAX, top, 1);

        let magnitude = self.in_register(inst.left(), XMM15);
        self.move_bits(MOVD_FROM_XMM, ty, magnitude, RCX);
        // The old sign drops off the top, and the new one comes round from the bottom.
        self.encoder().op(LEA, width, RAX, Rm::indexed(RAX, RCX, 2, 0));
        self.encoder().op_with(ROL_IMM, width, RAX, RAX, top, 1);
        let work = self.work_register(ty, result);
        self.move_bits(MOVD_TO_XMM, ty, work, RAX);
        self.copy(ty, result, work);
    }

    pub(super) fn float_bits(&mut self, inst: Inst, result: Location) {
        if inst.ty.is_float() {
            let (bits, work) = (self.in_register(inst.operand(), RAX), self.work_register(inst.ty, result));
            self.move_bits(MOVD_TO_XMM, inst.ty, work, bits);
            self.copy(inst.ty, result, work);
        } else {
            let float = self.in_register(inst.operand(), XMM15);
            self.move_bits(MOVD_FROM_XMM, inst.ty, float, result);
        }
    }

    /// Moves as many bits as `ty` has, in the direction of `movd`. Under REX.W, that form is `movq`.
    pub(super) fn move_bits(&mut self, movd: &Form, ty: Type, sse: Location, integer: Location) {
        self.sse(Instruction::new(movd, sse).width(Width::of(ty)), integer);
    }
}
