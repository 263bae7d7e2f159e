//! Integer arithmetic and comparisons.

use std::hint::select_unpredictable;

use super::Selector;
use super::control::Trap;
use crate::ir::{Inst, Op, Type, Value, by_opcode};
use crate::target::x86::encode::assembler::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::templates::Operation;
use crate::target::x86::location::{Location, RAX, RCX, RDX};

pub const ADD_IMM: [&Form; 2] = [ADD_IMM8, ADD_IMM32];
pub const SUB_IMM: [&Form; 2] = [SUB_IMM8, SUB_IMM32];
pub const CMP_IMM: [&Form; 2] = [CMP_IMM8, CMP_IMM32];

/// The operation of each opcode that has templates.
pub static OPERATIONS: [Option<Operation>; Op::ALL.len()] = by_opcode!(|op| match op {
    Op::Add => Some(Operation::Add),
    Op::Sub => Some(Operation::Sub),
    Op::Mul => Some(Operation::Mul),
    Op::And => Some(Operation::And),
    Op::Or => Some(Operation::Or),
    Op::Xor => Some(Operation::Xor),
    _ => None,
});

/// What holds after `cmp` if a comparison of integers of type `ty` is true.
#[inline(always)]
pub fn condition_of(comparison: Op, ty: Type) -> Condition {
    use Condition as C;
    const CONDITIONS: [[Condition; 6]; 2] = [
        [C::BELOW, C::BELOW_EQUAL, C::ABOVE, C::ABOVE_EQUAL, C::EQUAL, C::NOT_EQUAL],
        [C::LESS, C::LESS_EQUAL, C::GREATER, C::GREATER_EQUAL, C::EQUAL, C::NOT_EQUAL],
    ];
    CONDITIONS[usize::from(ty.is_signed())][comparison as usize - Op::Less as usize]
}

impl Selector<'_> {
    #[inline(never)]
    pub(super) fn arithmetic(&mut self, operation: Operation, inst: Inst, result: Location) {
        let (first, second) = (inst.value(0), inst.value(1));
        let swaps = (inst.op != Op::Sub) & ((self.location(second) == result) | !self.location(first).is_place());
        let (left, right) = (select_unpredictable(swaps, second, first), select_unpredictable(swaps, first, second));
        if self.context.thorough && self.clever_arithmetic(operation, inst, result, left, right) {
            return;
        }
        let mut work = select_unpredictable(result.is_register(), result, RAX);
        if let Some((from, other)) = self.fit_source(left).zip(self.fit_source(right)) {
            work = select_unpredictable((self.location(right) == work) & (self.location(left) != work), RAX, work);
            self.code().combine(operation, inst.ty.size() == 8, work, from, other);
        } else if let Some(immediate) = self.fit_source(right).filter(|_| self.location(right) == Location::LEAF) {
            self.assign(work, left);
            self.code().apply(operation, inst.ty.size() == 8, work, immediate);
        } else {
            let right = self.rm(right);
            work = select_unpredictable(right.mentions(work) & (self.location(left) != work), RAX, work);
            self.assign(work, left);
            self.code().op(operation.form_for_place(), Width::of(inst.ty), work, right);
        }
        self.deliver(inst.ty, result, work);
    }

    /// Uses `lea`, three operands or an update in memory, if one does the job in less.
    #[inline(always)]
    fn clever_arithmetic(
        &mut self,
        operation: Operation,
        inst: Inst,
        result: Location,
        left: Value,
        right: Value,
    ) -> bool {
        let (from, other, width) = (self.location(left), self.location(right), Width::of(inst.ty));
        // The instructions that can update memory differ only in three bits, of the opcode or of the digit.
        let (immediate, digit) = (self.immediate(right), operation.form_for_place().opcode / 8);
        if result.is_slot() && from == result && inst.op != Op::Mul && inst.ty != Type::U8 {
            if let Some(immediate) = immediate {
                let short = Form { digit: Some(digit), ..*ADD_IMM8 };
                self.code().op_immediate([&short, ADD_IMM32], width, RAX, result, immediate);
            } else {
                let right = self.in_register(right, RAX);
                self.code().op(&Form { opcode: ADD_STORE.opcode + 8 * digit, ..*ADD_STORE }, width, right, result);
            }
            return true;
        }
        let work = self.work_register(inst.ty, result);
        let address = match (inst.op, immediate) {
            _ if !from.is_register() => return false,
            (Op::Add, Some(offset)) if from != work => Rm::at(from, offset),
            (Op::Add, None) if from != work && other.is_register() => Rm::indexed(from, other, 1, 0),
            (Op::Mul, Some(factor @ (2 | 3 | 5 | 9))) => Rm::indexed(from, from, factor as u32 - 1, 0),
            (Op::Mul, Some(factor)) => {
                self.code().op_immediate([IMUL_IMM8, IMUL_IMM32], width, work, from, factor);
                self.deliver(inst.ty, result, work);
                return true;
            }
            (Op::And, Some(0xFF)) => {
                self.extend_byte(work, from);
                self.copy(inst.ty, result, work);
                return true;
            }
            _ => return false,
        };
        self.code().op(LEA, width, work, address);
        self.deliver(inst.ty, result, work);
        true
    }

    pub(super) fn divide(&mut self, inst: Inst, result: Location) {
        let (ty, width, (dividend, divisor)) = (inst.ty, Width::of(inst.ty), (inst.value(0), inst.value(1)));
        let constant = self.function.constant(divisor);
        let divisor = self.clear_of_rdx(divisor);
        self.assign(RAX, dividend);
        if constant.is_none_or(|bits| bits == 0) {
            self.code().op(TEST, width, divisor, divisor);
            self.trap_if(Condition::EQUAL, Trap::DivideByZero);
        }
        if ty.is_signed() {
            if constant.is_none_or(|bits| bits == u64::MAX) {
                let safe = self.assembler.new_label();
                self.code().op_immediate(CMP_IMM, width, RAX, divisor, -1);
                self.assembler.jump_if(Condition::NOT_EQUAL, safe);
                // Only the minimum overflows when it is decremented.
                self.code().op_immediate(CMP_IMM, width, RAX, RAX, 1);
                self.trap_if(Condition::OVERFLOW, Trap::DivideOverflow);
                self.assembler.bind(safe);
            }
            self.code().bare(CDQ, width, RAX);
            self.code().op(IDIV, width, RAX, divisor);
        } else {
            self.code().op(XOR, Width::NARROW, RDX, RDX);
            self.code().op(DIV, width, RAX, divisor);
        }
        self.copy(ty, result, if inst.op == Op::Div { RAX } else { RDX });
    }

    pub(super) fn multiply_high(&mut self, inst: Inst, result: Location) {
        let right = self.clear_of_rdx(inst.value(1));
        self.assign(RAX, inst.value(0));
        self.code().op(if inst.ty.is_signed() { IMUL_DOUBLE } else { MUL_DOUBLE }, Width::WIDE, RAX, right);
        self.copy(inst.ty, result, RDX);
    }

    fn clear_of_rdx(&mut self, value: Value) -> Location {
        let location = self.location(value);
        if location.is_register() && location != RDX {
            return location;
        }
        self.load(RCX, value);
        RCX
    }

    pub(super) fn shift(&mut self, inst: Inst, result: Location) {
        let (by_immediate, by_cl) = match inst.op {
            Op::ShiftLeft => (SHL_IMM, SHL_CL),
            Op::RotateLeft => (ROL_IMM, ROL_CL),
            _ if inst.ty.is_signed() => (SAR_IMM, SAR_CL),
            _ => (SHR_IMM, SHR_CL),
        };
        let (work, width, mask) = (self.work_register(inst.ty, result), Width::of(inst.ty), inst.ty.bits() as i32 - 1);
        if let Some(count) = self.function.constant(inst.value(1)) {
            self.assign(work, inst.value(0));
            self.code().op_with(by_immediate, width, work, work, count as i32 & mask, 1);
        } else {
            self.assign(RCX, inst.value(1));
            if inst.ty == Type::U8 {
                self.code().op_with(AND_IMM8, width, RCX, RCX, mask, 1);
            }
            self.assign(work, inst.value(0));
            self.code().op(by_cl, width, work, work);
        }
        self.deliver(inst.ty, result, work);
    }

    pub(super) fn integer_unary(&mut self, inst: Inst, result: Location) {
        let (operand, width) = (inst.value(0), Width::of(inst.ty));
        let work = if inst.op == Op::Abs { RAX } else { self.work_register(inst.ty, result) };
        self.assign(work, operand);
        match inst.op {
            Op::Not => self.code().op_with(XOR_IMM8, width, work, work, 1, 1),
            Op::Complement => self.code().op(NOT, width, work, work),
            _ => self.code().op(NEG, width, work, work),
        }
        if inst.op == Op::Abs {
            let operand = self.rm(operand);
            self.code().op_if(CMOV, Condition::SIGN.0, width, work, operand);
        }
        self.deliver(inst.ty, result, work);
    }

    /// `Min` and `Max`.
    pub(super) fn extreme(&mut self, inst: Inst, result: Location) {
        let op = if inst.op == Op::Min { Op::Less } else { Op::Greater };
        let condition = self.compare(Inst { op, ..inst });
        self.choose(condition, result, inst.value(0), inst.value(1));
    }

    /// Picks one of two values by the flags.
    pub(super) fn choose(
        &mut self,
        mut condition: Condition,
        result: Location,
        mut if_true: Value,
        mut if_false: Value,
    ) {
        let ty = self.inst(if_true).ty;
        let work = self.work_register(ty, result);
        if self.location(if_true) == work
            || (self.location(if_true) == Location::LEAF && self.location(if_false) != work)
        {
            (condition, if_true, if_false) = (condition.inverted(), if_false, if_true);
        }
        self.load(work, if_false);
        if ty.is_float() {
            let done = self.assembler.new_label();
            self.assembler.jump_if(condition.inverted(), done);
            self.load(work, if_true);
            self.assembler.bind(done);
        } else {
            let source = self.rm(if_true);
            self.code().op_if(CMOV, condition.0, Width::of(ty), work, source);
        }
        self.copy(ty, result, work);
    }

    pub(super) fn comparison(&mut self, inst: Inst, result: Location) {
        let (condition, work) = (self.compare(inst), self.work_register(Type::Bool, result));
        self.code().op_if(SET, condition.0, Width::NARROW, RAX, RAX);
        self.extend_byte(work, RAX);
        self.copy(Type::Bool, result, work);
    }

    /// Sets the flags from a bool, and returns the condition that holds if it is true.
    #[inline(always)]
    pub(super) fn test(&mut self, condition: Value) -> Condition {
        if self.location(condition) == Location::FLAGS {
            return self.compare(self.inst(condition));
        }
        let operand = self.rm(condition);
        self.compare_with(Width::NARROW, operand, 0);
        Condition::NOT_EQUAL
    }

    /// Makes a comparison, and returns the condition that holds if it is true.
    #[inline(always)]
    pub(super) fn compare(&mut self, inst: Inst) -> Condition {
        let ty = self.inst(inst.value(0)).ty;
        if ty.is_float() {
            return self.compare_floats(inst, ty);
        }
        self.compare_integers(condition_of(inst.op, ty), Width::of(ty), inst.value(0), inst.value(1))
    }

    #[inline(never)]
    pub(super) fn compare_integers(
        &mut self,
        mut condition: Condition,
        width: Width,
        mut left: Value,
        mut right: Value,
    ) -> Condition {
        let first = self.location(left);
        if first == Location::LEAF || (first == Location::FOLDED && self.location(right) != Location::LEAF) {
            (condition, left, right) = (condition.swapped(), right, left);
        }
        if let Some(immediate) = self.immediate(right) {
            let left = self.rm(left);
            self.compare_with(width, left, immediate);
        } else {
            let right = self.rm(right);
            let left = self.in_register(left, RAX);
            self.code().op(CMP, width, left, right);
        }
        condition
    }

    #[inline(always)]
    pub(super) fn compare_with(&mut self, width: Width, left: Rm, immediate: i32) {
        match left {
            Rm::Place(register) if immediate == 0 && register.is_register() => {
                self.code().op(TEST, width, register, register)
            }
            _ => self.code().op_immediate(CMP_IMM, width, RAX, left, immediate),
        }
    }
}
