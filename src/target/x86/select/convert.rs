//! Conversions between integers and floats of any size.

use super::operand::{by_precision, needs_wrapping};
use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Type, Value};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width, is_wide};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RAX, RCX, XMM15};

const NARROW: Width = Width::NARROW;
const WIDE: Width = Width::WIDE;

impl<P: Allocator> Selector<'_, P> {
    pub(super) fn convert(&mut self, inst: Inst, result: Location) {
        let (operand, to) = (inst.operand(), inst.ty);
        let (from, mut work) = (self.inst(operand).ty, self.work_register(to, result));
        match (from.is_float(), to.is_float()) {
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
            (true, false) => {
                work = RAX;
                if to.is_signed() {
                    self.float_to_signed(operand, from, to)
                } else {
                    self.float_to_unsigned(operand, from, to)
                }
            }
        }
        self.copy(to, result, work);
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
            // A value with its top bit set is halved, keeping its lowest bit for the rounding, and then doubled.
            let done = self.assembler.new_label();
            self.encoder().op(TEST, WIDE, input, input);
            self.assembler.jump_if(Condition::SIGN.inverted(), done);
            self.copy(from, RCX, input);
            self.copy(from, RAX, input);
            self.encoder().op_with(SHR_IMM, WIDE, RAX, RAX, 1, 1);
            self.encoder().op_with(AND_IMM8, NARROW, RCX, RCX, 1, 1);
            self.encoder().op(OR, WIDE, RAX, RCX);
            self.sse(Instruction::new(form, work).width(WIDE), RAX);
            self.sse(Instruction::new(by_precision(to, ADDSS, ADDSD), work), work);
            self.assembler.bind(done);
        }
    }

    /// The processor gives the minimum for all that does not fit, which is right only below zero.
    fn float_to_signed(&mut self, operand: Value, from: Type, to: Type) {
        let (input, width, done) = (self.in_register(operand, XMM15), Width::of(to), self.assembler.new_label());
        let is_nan = self.assembler.new_label();
        self.sse(Instruction::new(by_precision(from, CVTTSS2SI, CVTTSD2SI), RAX).width(width), input);
        // Only the minimum overflows when it is decremented.
        self.encoder().op_immediate(CMP_IMM, width, RAX, RAX, 1);
        self.assembler.jump_if(Condition::OVERFLOW.inverted(), done);
        self.sse(Instruction::new(by_precision(from, UCOMISS, UCOMISD), input), Rm::constant(0));
        self.assembler.jump_if(Condition::PARITY, is_nan);
        self.assembler.jump_if(Condition::BELOW, done);
        self.encoder().op(NOT, width, RAX, RAX);
        self.assembler.jump(done);
        self.assembler.bind(is_nan);
        self.encoder().op(XOR, NARROW, RAX, RAX);
        self.assembler.bind(done);
        if needs_wrapping(to) {
            for (limit, is_beyond) in [(to.min(), Condition::LESS), (to.max(), Condition::GREATER)] {
                self.load_integer(RCX, to, limit as u64);
                self.encoder().op(CMP, NARROW, RAX, RCX);
                self.encoder().op_if(CMOV, is_beyond, NARROW, RAX, RCX);
            }
        }
    }

    fn float_to_unsigned(&mut self, operand: Value, from: Type, to: Type) {
        let constant = |number: f64| Rm::constant(number.to_bits());
        self.load(XMM15, operand);
        if from == Type::F32 {
            self.sse(Instruction::new(CVTSS2SD, XMM15), XMM15);
        }
        // This also turns a NaN into zero.
        self.sse(Instruction::new(MAXSD, XMM15), constant(0.0));
        if to != Type::U64 {
            self.sse(Instruction::new(MINSD, XMM15), constant(to.max() as f64));
            return self.sse(Instruction::new(CVTTSD2SI, RAX).width(WIDE), XMM15);
        }
        // From 2^63 on, the first conversion gives just the top bit, and the second the rest or, from 2^64, its sign.
        let done = self.assembler.new_label();
        self.sse(Instruction::new(CVTTSD2SI, RAX).width(WIDE), XMM15);
        self.encoder().op(TEST, WIDE, RAX, RAX);
        self.assembler.jump_if(Condition::SIGN.inverted(), done);
        self.sse(Instruction::new(SUBSD, XMM15), constant((1u64 << 63) as f64));
        self.sse(Instruction::new(CVTTSD2SI, RCX).width(WIDE), XMM15);
        self.encoder().op(OR, WIDE, RAX, RCX);
        self.encoder().op_with(SAR_IMM, WIDE, RCX, RCX, i64::BITS as i32 - 1, 1);
        self.encoder().op(OR, WIDE, RAX, RCX);
        self.assembler.bind(done);
    }
}
