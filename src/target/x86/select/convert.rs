//! Si's `as`.

use super::Selector;
use super::integer::CMP_IMM;
use super::operand::sized;
use crate::ir::{Inst, Type, Value};
use crate::target::x86::encode::assembler::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::location::{Location, RAX, RCX, XMM15};

const NARROW: Width = Width::NARROW;
const WIDE: Width = Width::WIDE;

impl Selector<'_> {
    pub(super) fn convert(&mut self, inst: Inst, result: Location) {
        let (operand, to) = (inst.value(0), inst.ty);
        let (from, mut work) = (self.inst(operand).ty, self.work_register(to, result));
        match (from.is_float(), to.is_float()) {
            (false, false) => self.resize_integer(operand, from, to, work),
            (false, true) => self.integer_to_float(operand, from, to, work),
            (true, true) => {
                self.load(work, operand);
                if from != to {
                    self.code().op(sized(from, CVTSS2SD, CVTSD2SS), NARROW, work, work);
                }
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
        if to == Type::U8 {
            let place =
                if self.location(operand).is_slot() { self.location(operand) } else { self.in_register(operand, work) };
            self.extend_byte(work, place);
        } else if from == Type::I32 && to.size() == 8 {
            let operand = self.rm(operand);
            self.code().op(MOVSXD, WIDE, work, operand);
        } else if from.size() > to.size() {
            let operand = self.rm(operand);
            self.code().op(MOV, NARROW, work, operand);
        } else {
            self.assign(work, operand);
        }
    }

    fn integer_to_float(&mut self, operand: Value, from: Type, to: Type, work: Location) {
        let (form, source) = (sized(to, CVTSI2SS, CVTSI2SD), self.in_register(operand, RAX));
        self.code().op(XORPS, NARROW, work, work);
        self.code().op(form, if from == Type::I32 { NARROW } else { WIDE }, work, source);
        if from == Type::U64 {
            // A value with its top bit set is halved, keeping its lowest bit for the rounding, and then doubled.
            let done = self.assembler.new_label();
            self.code().op(TEST, WIDE, source, source);
            self.assembler.jump_if(Condition::SIGN.inverted(), done);
            self.copy(from, RCX, source);
            self.copy(from, RAX, source);
            self.code().op_with(SHR_IMM, WIDE, RAX, RAX, 1, 1);
            self.code().op_with(AND_IMM8, NARROW, RCX, RCX, 1, 1);
            self.code().op(OR, WIDE, RAX, RCX);
            self.code().op(form, WIDE, work, RAX);
            self.code().op(sized(to, ADDSS, ADDSD), NARROW, work, work);
            self.assembler.bind(done);
        }
    }

    /// The processor gives the minimum for all that does not fit, which is right only below zero.
    fn float_to_signed(&mut self, operand: Value, from: Type, to: Type) {
        let (source, width, done) = (self.in_register(operand, XMM15), Width::of(to), self.assembler.new_label());
        let is_nan = self.assembler.new_label();
        self.code().op(sized(from, CVTTSS2SI, CVTTSD2SI), width, RAX, source);
        self.code().op_immediate(CMP_IMM, width, RAX, RAX, 1);
        self.assembler.jump_if(Condition::OVERFLOW.inverted(), done);
        self.code().op(sized(from, UCOMISS, UCOMISD), NARROW, source, Rm::constant(0));
        self.assembler.jump_if(Condition::PARITY, is_nan);
        self.assembler.jump_if(Condition::BELOW, done);
        self.code().op(NOT, width, RAX, RAX);
        self.assembler.jump(done);
        self.assembler.bind(is_nan);
        self.code().op(XOR, NARROW, RAX, RAX);
        self.assembler.bind(done);
    }

    fn float_to_unsigned(&mut self, operand: Value, from: Type, to: Type) {
        let constant = |number: f64| Rm::constant(number.to_bits());
        self.load(XMM15, operand);
        if from == Type::F32 {
            self.code().op(CVTSS2SD, NARROW, XMM15, XMM15);
        }
        // This also turns a NaN into zero.
        self.code().op(MAXSD, NARROW, XMM15, constant(0.0));
        if to != Type::U64 {
            self.code().op(MINSD, NARROW, XMM15, constant(to.max() as f64));
            return self.code().op(CVTTSD2SI, WIDE, RAX, XMM15);
        }
        // From 2^63 on, the first conversion gives just the top bit, and the second the rest or, from 2^64, its sign.
        let done = self.assembler.new_label();
        self.code().op(CVTTSD2SI, WIDE, RAX, XMM15);
        self.code().op(TEST, WIDE, RAX, RAX);
        self.assembler.jump_if(Condition::SIGN.inverted(), done);
        self.code().op(SUBSD, NARROW, XMM15, constant((1u64 << 63) as f64));
        self.code().op(CVTTSD2SI, WIDE, RCX, XMM15);
        self.code().op(OR, WIDE, RAX, RCX);
        self.code().op_with(SAR_IMM, WIDE, RCX, RCX, 63, 1);
        self.code().op(OR, WIDE, RAX, RCX);
        self.assembler.bind(done);
    }
}
