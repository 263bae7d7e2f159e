//! Conversions between integers and floats of any size.

use super::detour::Conversion;
use super::operand::{by_precision, needs_wrapping};
use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Op, Type, Value, id, index};
use crate::target::x86::encode::assembler::Label;
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width, is_wide};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RAX, RCX, XMM15};

const NARROW: Width = Width::NARROW;
const WIDE: Width = Width::WIDE;

impl<P: Allocator> Selector<'_, P> {
    pub(super) fn convert(&mut self, value: Value, inst: Inst, result: Location) {
        let (operand, to) = (inst.operand(), inst.ty);
        let (from, work) = (self.inst(operand).ty, self.work_register(to, result));
        match (from.is_float(), to.is_float()) {
            (false, false) if P::IS_GLOBAL && self.is_free(value, inst) => self.assign(work, operand),
            (false, false) => self.resize_integer(operand, from, to, work),
            (false, true) => self.integer_to_float(operand, from, to, work),
            (true, true) if from == to => self.load(work, operand),
            (true, true) => {
                let input = self.input_for(work, operand);
                self.sse(Instruction::new(by_precision(from, CVTSS2SD, CVTSD2SS), work).extra(input), input);
            }
            (true, false) if self.context.module.has_loose_conversions && matches!(to, Type::I32 | Type::I64) => {
                let input = self.in_register(operand, XMM15);
                self.sse(Instruction::new(by_precision(from, CVTTSS2SI, CVTTSD2SI), work).width(Width::of(to)), input);
            }
            (true, false) if to.is_signed() => self.float_to_signed(operand, from, to, work),
            (true, false) => self.float_to_unsigned(operand, from, to, work),
        }
        self.copy(to, result, work);
    }

    /// Whether `convert`, between integers, may leave its operand's register as it is.
    fn is_free(&self, value: Value, convert: Inst) -> bool {
        let (operand, to) = (convert.operand(), convert.ty);
        let (from, register) = (self.inst(operand).ty, self.location(operand));
        if !register.is_register() || !to.is_integer() || is_wide(to) {
            return false;
        }
        // A register keeps any 32 bits extended by zeros.
        let room = if needs_wrapping(to) { to.bits() - u32::from(to.is_signed()) } else { to.bits() };
        if self.significant_bits(operand) <= room {
            return true;
        }
        // The upper half is never seen if the next instruction overwrites it.
        let (next, is_plain) =
            (id(index(value) as u32 + 1), |it| self.location(it).is_place() || self.immediate(it).is_some());
        let user = self.inst(next);
        (is_wide(from) && !needs_wrapping(to) && self.location(value) == register && self.location(next) == register)
            && (user.ty == to && user.op.is_among(&[Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor]))
            && (user.operands().any(|it| it == value) && user.operands().all(is_plain))
    }

    /// How many bits of an integer's register may be ones, as far as its own instruction shows.
    fn significant_bits(&self, integer: Value) -> u32 {
        let (inst, unsigned_bits) = (self.inst(integer), |ty: Type| if ty.is_signed() { u64::BITS } else { ty.bits() });
        let constant = || self.function.constant(inst.right());
        let known = match inst.op {
            Op::And => constant().map(|mask| u64::BITS - mask.leading_zeros()),
            Op::ShiftRight if !inst.ty.is_signed() => {
                constant().map(|count| inst.ty.bits() - count as u32 % inst.ty.bits())
            }
            Op::Convert => Some(self.inst(inst.operand()).ty)
                .filter(|from| from.is_integer() && from.size() < inst.ty.size())
                .map(unsigned_bits),
            _ => None,
        };
        known.unwrap_or(u64::BITS).min(if inst.ty == Type::Bool { 1 } else { unsigned_bits(inst.ty) })
    }

    fn resize_integer(&mut self, operand: Value, from: Type, to: Type, work: Location) {
        if needs_wrapping(to) {
            let place =
                if self.location(operand).is_slot() { self.location(operand) } else { self.in_register(operand, work) };
            self.extend(to, work, place.into());
        } else if from.is_signed() && !is_wide(from) && is_wide(to) {
            let operand = self.rm(operand);
            self.encoder().op(MOVSXD, WIDE, work, operand);
        } else if from.size() > to.size() {
            let operand = self.rm(operand);
            self.encoder().op(MOV, NARROW, work, operand);
        } else {
            self.assign(work, operand);
        }
    }

    fn integer_to_float(&mut self, operand: Value, from: Type, to: Type, work: Location) {
        let (form, input) = (by_precision(to, CVTSI2SS, CVTSI2SD), self.in_register(operand, RAX));
        self.sse(Instruction::new(XORPS, work), work);
        self.sse(Instruction::new(form, work).width(if from.is_signed() { Width::of(from) } else { WIDE }), input);
        if from == Type::U64 {
            self.encoder().op(TEST, WIDE, input, input);
            self.detour_if(Condition::SIGN, Conversion { from, to, input, work });
        }
    }

    fn float_to_signed(&mut self, operand: Value, from: Type, to: Type, work: Location) {
        let (input, width) = (self.in_register(operand, XMM15), Width::of(to));
        self.sse(Instruction::new(by_precision(from, CVTTSS2SI, CVTTSD2SI), work).width(width), input);
        // The processor gives the minimum for all that does not fit, and only that overflows when it is decremented.
        self.encoder().op_immediate(CMP_IMM, width, RAX, work, 1);
        self.detour_if(Condition::OVERFLOW, Conversion { from, to, input, work });
        if needs_wrapping(to) {
            for (limit, is_beyond) in [(to.min(), Condition::LESS), (to.max(), Condition::GREATER)] {
                self.load_integer(RCX, to, limit as u64);
                self.encoder().op(CMP, NARROW, work, RCX);
                self.encoder().op_if(CMOV, is_beyond, NARROW, work, RCX);
            }
        }
    }

    fn float_to_unsigned(&mut self, operand: Value, from: Type, to: Type, work: Location) {
        self.load(XMM15, operand);
        if from == Type::F32 {
            self.sse(Instruction::new(CVTSS2SD, XMM15), XMM15);
        }
        // This also turns a NaN into zero.
        self.sse(Instruction::new(MAXSD, XMM15), double(0.0));
        if to != Type::U64 {
            self.sse(Instruction::new(MINSD, XMM15), double(to.max() as f64));
        }
        self.sse(Instruction::new(CVTTSD2SI, work).width(WIDE), XMM15);
        if to == Type::U64 {
            self.encoder().op(TEST, WIDE, work, work);
            self.detour_if(Condition::SIGN, Conversion { from: Type::F64, to, input: XMM15, work });
        }
    }

    /// Writes the rare case of a conversion. It goes on at `done`, or else at its own end.
    pub(super) fn mend(&mut self, Conversion { from, to, input, work }: Conversion, done: Label) {
        if from == Type::U64 {
            // A value with its top bit set is halved, keeping its lowest bit for the rounding, and then doubled.
            self.copy(from, RCX, input);
            self.copy(from, RAX, input);
            self.encoder().op_with(SHR_IMM, WIDE, RAX, RAX, 1, 1);
            self.encoder().op_with(AND_IMM8, NARROW, RCX, RCX, 1, 1);
            self.encoder().op(OR, WIDE, RAX, RCX);
            self.sse(Instruction::new(by_precision(to, CVTSI2SS, CVTSI2SD), work).width(WIDE), RAX);
            self.sse(Instruction::new(by_precision(to, ADDSS, ADDSD), work), work);
        } else if to == Type::U64 {
            // From 2^63 on, the first conversion gives just the top bit, and this one the rest or, from 2^64, its sign.
            self.sse(Instruction::new(SUBSD, input), double((1u64 << 63) as f64));
            self.sse(Instruction::new(CVTTSD2SI, RCX).width(WIDE), input);
            self.encoder().op(OR, WIDE, work, RCX);
            self.encoder().op_with(SAR_IMM, WIDE, RCX, RCX, i64::BITS as i32 - 1, 1);
            self.encoder().op(OR, WIDE, work, RCX);
        } else {
            // The minimum is right only below zero.
            self.sse(Instruction::new(by_precision(from, UCOMISS, UCOMISD), input), Rm::constant(0));
            self.load_integer(RCX, Type::U32, 0);
            self.encoder().op_if(CMOV, Condition::PARITY, Width::of(to), work, RCX);
            self.assembler.jump_if(Condition::BELOW, done);
            self.encoder().op(NOT, Width::of(to), work, work);
        }
    }
}

fn double(number: f64) -> Rm {
    Rm::constant(number.to_bits())
}
