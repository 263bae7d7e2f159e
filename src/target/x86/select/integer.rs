//! Integer arithmetic.

use std::hint::select_unpredictable;

use super::operand::needs_wrapping;
use super::selector::{Allocator, Selector};
use super::trap::Trap;
use crate::ir::{Inst, Op, RuntimeFunction, Type, Value, by_opcode};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width, is_wide};
use crate::target::x86::encode::fields::fits_i8;
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::templates::Operation;
use crate::target::x86::location::{Location, RAX, RCX, RDX};
use crate::target::x86::registers::RegisterClass::Integer;

/// The operation on integers of each opcode that has templates.
pub static INTEGER_OPERATIONS: [Option<Operation>; Op::ALL.len()] = by_opcode!(|op| match op {
    Op::Add => Some(Operation::Add),
    Op::Sub => Some(Operation::Sub),
    Op::Mul => Some(Operation::Mul),
    Op::And => Some(Operation::And),
    Op::Or => Some(Operation::Or),
    Op::Xor => Some(Operation::Xor),
    _ => None,
});

/// `add`, `or`, `and`, `sub` and `xor` differ only in a digit: in their forms with an immediate, and at this place in
/// the opcode of the others.
const DIGIT_SHIFT: u8 = 3;

impl<P: Allocator> Selector<'_, P> {
    #[inline(never)]
    pub(super) fn arithmetic(&mut self, operation: Operation, inst: Inst, result: Location) {
        let (first, second) = (inst.left(), inst.right());
        let is_folded = |operand| matches!(self.location(operand), Location::FLAGS | Location::FOLDED);
        if P::IS_GLOBAL && (is_folded(first) | is_folded(second)) && self.try_compound_arithmetic(inst, result) {
            return;
        }
        let swaps = (inst.op != Op::Sub) & ((self.location(second) == result) | !self.location(first).is_place());
        let (left, right) = (select_unpredictable(swaps, second, first), select_unpredictable(swaps, first, second));
        if P::IS_GLOBAL && self.context.thorough && self.try_shorter_arithmetic(inst, result, left, right) {
            return;
        }
        let mut work = select_unpredictable(result.is_register(), result, RAX);
        if let Some((from, other)) = self.template_operand(left).zip(self.template_operand(right)) {
            work = select_unpredictable((self.location(right) == work) & (self.location(left) != work), RAX, work);
            self.encoder().move_and_apply(Integer, operation, is_wide(inst.ty), work, from, other);
        } else if let Some(immediate) = self.template_operand(right).filter(|_| self.location(right) == Location::LEAF)
        {
            self.assign(work, left);
            self.encoder().apply(operation, is_wide(inst.ty), work, immediate);
        } else {
            let right = self.rm(right);
            work = select_unpredictable(right.mentions(work) & (self.location(left) != work), RAX, work);
            self.assign(work, left);
            self.encoder().op(operation.form_for_place(), Width::of(inst.ty), work, right);
        }
        self.write_result(inst.ty, result, work);
    }

    /// Uses `lea`, three operands or an update in memory, if one does the job in less.
    #[inline(always)]
    fn try_shorter_arithmetic(&mut self, inst: Inst, result: Location, left: Value, right: Value) -> bool {
        let (from, other, width) = (self.location(left), self.location(right), Width::of(inst.ty));
        let immediate = self.immediate(right);
        if result.is_slot() && from == result && inst.op != Op::Mul && !needs_wrapping(inst.ty) {
            self.update(inst.op, if is_wide(inst.ty) { Type::U64 } else { Type::U32 }, result.into(), right);
            return true;
        }
        let work = self.work_register(inst.ty, result);
        // A load that is folded in has changed places with the constant.
        let (left, immediate) = if other == Location::FOLDED && inst.op == Op::Mul {
            (right, self.immediate(left))
        } else {
            (left, immediate)
        };
        let address = match (inst.op, immediate) {
            (Op::Mul, Some(factor)) => {
                self.multiply(width, work, left, factor);
                self.write_result(inst.ty, result, work);
                return true;
            }
            _ if !from.is_register() => return false,
            (Op::Add, Some(offset)) if from != work => Rm::at(from, offset),
            (Op::Add, None) if from != work && other.is_register() => Rm::indexed(from, other, 1, 0),
            (Op::And, Some(mask @ (0xFF | 0xFFFF))) => {
                self.extend(if mask == 0xFF { Type::U8 } else { Type::U16 }, work, from.into());
                self.copy(inst.ty, result, work);
                return true;
            }
            _ => return false,
        };
        self.encoder().op(LEA, width, work, address);
        self.write_result(inst.ty, result, work);
        true
    }

    /// `imul` takes three cycles, and two simple instructions take two.
    #[inline(never)]
    fn multiply(&mut self, width: Width, work: Location, value: Value, factor: i32) {
        let (from, zeros) = (self.location(value), factor.trailing_zeros());
        let is_beside_power = |step: i32| factor.wrapping_sub(step).count_ones() == 1;
        if !from.is_register() || factor < 2 {
            let input = self.rm(value);
            self.encoder().op_immediate([IMUL_IMM8, IMUL_IMM32], width, work, input, factor);
        } else if let (2, _) | (_, 3 | 5 | 9) = (factor, factor >> zeros) {
            let zeros = if factor == 2 { 0 } else { zeros };
            self.encoder().op(LEA, width, work, Rm::indexed(from, from, (factor >> zeros) as u32 - 1, 0));
            if zeros > 0 {
                self.encoder().op_with(SHL_IMM, width, work, work, zeros as i32, 1);
            }
        } else if let Some(step) = [1, -1].into_iter().find(|&step| is_beside_power(step)) {
            let (original, count) = (if from == work { RAX } else { from }, factor.wrapping_sub(step).trailing_zeros());
            self.encoder().op(MOV, width, if from == work { RAX } else { work }, from);
            self.encoder().op_with(SHL_IMM, width, work, work, count as i32, 1);
            self.encoder().op(if step == 1 { ADD } else { SUB }, width, work, original);
        } else {
            self.encoder().op_immediate([IMUL_IMM8, IMUL_IMM32], width, work, from, factor);
        }
    }

    /// Applies `op` to the `ty` in `memory`, with the low bits of `value`.
    pub(super) fn update(&mut self, op: Op, ty: Type, memory: Rm, value: Value) {
        let operation = INTEGER_OPERATIONS[op as usize].expect("it is one of the five");
        let (digit, width) = (operation.form_for_place().opcode >> DIGIT_SHIFT, Width::of(ty));
        let with_digit = |form: &Form| Form { digit: Some(digit), ..*form };
        match (ty.size(), self.immediate(value)) {
            (1, Some(immediate)) => self.encoder().op_with(&with_digit(ADD_IMM_BYTE), width, RAX, memory, immediate, 1),
            (2, Some(immediate)) if fits_i8(immediate as i16 as u32) => {
                self.encoder().op_with(&with_digit(ADD_IMM8_WORD), width, RAX, memory, immediate, 1);
            }
            (4.., Some(immediate)) => {
                self.encoder().op_immediate([&with_digit(ADD_IMM8), ADD_IMM32], width, RAX, memory, immediate)
            }
            (size, _) => {
                let register = self.in_register(value, RAX);
                let (add, width) = match size {
                    1 => (ADD_STORE_BYTE, Width::byte_of(register)),
                    2 => (ADD_STORE_WORD, width),
                    _ => (ADD_STORE, width),
                };
                self.encoder().op(&Form { opcode: add.opcode | digit << DIGIT_SHIFT, ..*add }, width, register, memory);
            }
        }
    }

    pub(super) fn divide(&mut self, inst: Inst, result: Location) {
        let (ty, width, (dividend, divisor)) = (inst.ty, Width::of(inst.ty), (inst.left(), inst.right()));
        let constant = self.function.constant(divisor);
        let divisor = self.clear_of_rdx(divisor);
        self.assign(RAX, dividend);
        // With no runtime to report it, the processor's own fault will do.
        let is_checked = self.context.module.runtime(RuntimeFunction::TrapDivideByZero).is_some();
        if !is_checked && ty.is_signed() && constant == Some(u64::MAX) {
            // The minimum wraps, as gcc has it.
            self.encoder().op(XOR, Width::NARROW, RDX, RDX);
            self.encoder().op(SUB, width, RDX, RAX);
            self.encoder().op(XOR, Width::NARROW, RAX, RAX);
            return self.copy(ty, result, if inst.op == Op::Div { RDX } else { RAX });
        }
        if is_checked && constant.is_none_or(|bits| bits == 0) {
            self.encoder().op(TEST, width, divisor, divisor);
            self.trap_if(Condition::EQUAL, Trap::DivideByZero);
        }
        if ty.is_signed() {
            if is_checked && constant.is_none_or(|bits| bits == u64::MAX) {
                let safe = self.assembler.new_label();
                self.encoder().op_immediate(CMP_IMM, width, RAX, divisor, -1);
                self.assembler.jump_if(Condition::NOT_EQUAL, safe);
                // As an `int` or a `long`, only the minimum overflows when it is decremented.
                let (probe, overflows) =
                    if needs_wrapping(ty) { (ty.min() as i32, Condition::EQUAL) } else { (1, Condition::OVERFLOW) };
                self.encoder().op_immediate(CMP_IMM, width, RAX, RAX, probe);
                self.trap_if(overflows, Trap::DivideOverflow);
                self.assembler.bind(safe);
            }
            self.encoder().bare(CDQ, width, RAX);
            self.encoder().op(IDIV, width, RAX, divisor);
        } else {
            self.encoder().op(XOR, Width::NARROW, RDX, RDX);
            self.encoder().op(DIV, width, RAX, divisor);
        }
        self.copy(ty, result, if inst.op == Op::Div { RAX } else { RDX });
    }

    pub(super) fn multiply_high(&mut self, inst: Inst, result: Location) {
        let right = self.clear_of_rdx(inst.right());
        self.assign(RAX, inst.left());
        self.encoder().op(if inst.ty.is_signed() { IMUL_DOUBLE } else { MUL_DOUBLE }, Width::WIDE, RAX, right);
        self.copy(inst.ty, result, RDX);
    }

    /// The value in a register other than `RDX`.
    fn clear_of_rdx(&mut self, value: Value) -> Location {
        let location = self.location(value);
        if location.is_register() && location != RDX {
            return location;
        }
        self.load(RCX, value);
        RCX
    }

    pub(super) fn integer_unary(&mut self, inst: Inst, result: Location) {
        let (operand, width) = (inst.operand(), Width::of(inst.ty));
        let work = if inst.op == Op::Abs { RAX } else { self.work_register(inst.ty, result) };
        self.assign(work, operand);
        match inst.op {
            Op::Not => self.encoder().op_with(XOR_IMM8, width, work, work, 1, 1),
            Op::Complement => self.encoder().op(NOT, width, work, work),
            _ => self.encoder().op(NEG, width, work, work),
        }
        if inst.op == Op::Abs {
            let operand = self.rm(operand);
            self.encoder().op_if(CMOV, Condition::SIGN, width, work, operand);
        }
        self.write_result(inst.ty, result, work);
    }
}
