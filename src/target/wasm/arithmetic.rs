//! Spells the operations on numbers. A `byte` or a `bool` is an `i32` with its upper bits clear.

use super::code::Bytes;
use super::emitter::{Emitter, Item};
use super::opcode::{self, Class};
use crate::ir::{Inst, Op, RuntimeFunction, Type, Value};

impl Emitter<'_> {
    #[inline]
    pub fn compare(&mut self, inst: &Inst) {
        let (left, right, mut op) = (inst.value(0), inst.value(1), inst.op);
        let ty = self.function.ty(left);
        let can_invert = !ty.is_float() || matches!(op, Op::Equal | Op::NotEqual);
        if let Some(inverted) = op.inverted().filter(|_| can_invert && self.take_not()) {
            op = inverted;
        }
        if op == Op::Equal && !ty.is_float() && self.function.constant(right) == Some(0) {
            self.operand(left).is_zero(ty);
        } else {
            self.out.code.prepend_byte(opcode::of(op, ty));
            self.operand(left).operand(right);
        }
    }

    fn is_zero(&mut self, ty: Type) -> &mut Self {
        self.byte(if Class::of(ty) == Class::I64 { opcode::I64_EQZ } else { opcode::I32_EQZ })
    }

    /// The engine would trap too, but with no line, and not for the remainder of the minimum by -1.
    pub fn divide(&mut self, inst: &Inst) {
        let (left, right, ty) = (inst.value(0), inst.value(1), inst.ty);
        self.out.code.prepend_byte(opcode::of(inst.op, ty));
        self.operand(left).operand(right);
        if !self.function.may_trap(*inst) {
            return;
        }
        self.operand(right).is_zero(ty).trap_if(RuntimeFunction::TrapDivideByZero);
        if ty.is_signed() && self.function.constant(left).is_none_or(|bits| bits == ty.min() as u64) {
            self.operand(right).op_with(Op::Equal, ty, u64::MAX).code(Bytes::new([opcode::IF, opcode::EMPTY]));
            self.depth += 1;
            self.operand(left).op_with(Op::Equal, ty, ty.min() as u64).trap_if(RuntimeFunction::TrapDivideOverflow);
            self.depth -= 1;
            self.byte(opcode::END);
        }
    }

    pub fn arithmetic(&mut self, inst: &Inst) {
        let (op, ty, first, second) = (inst.op, inst.ty, inst.value(0), inst.value(1));
        match op {
            Op::Add | Op::Sub | Op::Mul => self.operand(first).operand(second).op(op, ty).wrap(ty),
            Op::And | Op::Or | Op::Xor => self.operand(first).operand(second).op(op, ty),
            Op::ShiftLeft => self.operand(first).shift_count(second, ty).op(op, ty).wrap(ty),
            Op::ShiftRight | Op::RotateLeft => self.operand(first).shift_count(second, ty).op(op, ty),
            // WebAssembly's own `min` and `max` treat NaN and zeros differently.
            Op::Min | Op::Max => {
                self.operand(first).operand(second).operand(first).operand(second);
                self.op(if op == Op::Min { Op::Less } else { Op::Greater }, ty).byte(opcode::SELECT)
            }
            Op::MulHigh => self.multiply_high(first, second, ty),
            Op::Negate | Op::Abs | Op::Sqrt | Op::Floor | Op::Ceil if ty.is_float() => self.operand(first).op(op, ty),
            Op::Negate => self.negate(first, ty).wrap(ty),
            Op::Abs => {
                self.negate(first, ty).operand(first).operand(first).op_with(Op::Less, ty, 0).byte(opcode::SELECT)
            }
            Op::Not => self.operand(first).push(Item::Not),
            Op::Complement => self.operand(first).op_with(Op::Xor, ty, ty.wrap(u64::MAX)),
            Op::Convert => self.converted(first, ty),
            Op::FloatBits => self.operand(first).byte(opcode::I64_REINTERPRET_F64),
            Op::Select => self.operand(second).operand(inst.value(2)).operand(first).byte(opcode::SELECT),
            _ => unreachable!("`{}` is not arithmetic on a `{ty}`", op.name()),
        };
    }

    fn wrap(&mut self, ty: Type) -> &mut Self {
        if ty == Type::U8 { self.op_with(Op::And, ty, 0xFF) } else { self }
    }

    fn negate(&mut self, value: Value, ty: Type) -> &mut Self {
        self.push(Item::Constant(ty, 0)).operand(value).op(Op::Sub, ty)
    }

    fn shift_count(&mut self, count: Value, ty: Type) -> &mut Self {
        let mask = u64::from(ty.bits() - 1);
        if let Some(bits) = self.function.constant(count) {
            return self.push(Item::Constant(ty, bits & mask));
        }
        self.resized(count, ty);
        if ty == Type::U8 { self.op_with(Op::And, ty, mask) } else { self }
    }

    /// Moves an integer between `i32` and `i64`.
    pub fn resize(&mut self, from: Type, to: Type) -> &mut Self {
        match (Class::of(from), Class::of(to)) {
            (Class::I64, Class::I32) => self.byte(opcode::I32_WRAP_I64),
            (Class::I32, Class::I64) if from.is_signed() => self.byte(opcode::I64_EXTEND_I32_S),
            (Class::I32, Class::I64) => self.byte(opcode::I64_EXTEND_I32_U),
            _ => self,
        }
    }

    pub fn resized(&mut self, value: Value, to: Type) -> &mut Self {
        let from = self.function.ty(value);
        self.operand(value).resize(from, to)
    }

    fn converted(&mut self, value: Value, to: Type) -> &mut Self {
        let from = self.function.ty(value);
        self.operand(value);
        // Each family of conversions is ordered by the integer's width, the float's, then signed before unsigned.
        let is_wide = |ty: Type| u8::from(ty.size() == 8);
        match (from, to) {
            _ if from == to => self,
            (Type::F32, Type::F64) => self.byte(opcode::F64_PROMOTE_F32),
            (Type::F64, Type::F32) => self.byte(opcode::F32_DEMOTE_F64),
            (Type::F32 | Type::F64, _) => {
                let variant = 4 * is_wide(to) + 2 * is_wide(from) + u8::from(!to.is_signed());
                self.code(Bytes::new([opcode::EXTENDED, variant]));
                if to == Type::U8 { self.saturate_to_byte() } else { self }
            }
            (_, Type::F32 | Type::F64) => {
                let family = if to == Type::F32 { opcode::F32_CONVERT_I32_S } else { opcode::F64_CONVERT_I32_S };
                self.byte(family + 2 * is_wide(from) + u8::from(!from.is_signed()))
            }
            _ => self.resize(from, to).wrap(to),
        }
    }

    fn saturate_to_byte(&mut self) -> &mut Self {
        let scratch = self.out.locals.scratch(Class::I32);
        self.code(Bytes::indexed(opcode::LOCAL_TEE, scratch)).code(Bytes::int(0xFF));
        self.code(Bytes::indexed(opcode::LOCAL_GET, scratch)).op_with(Op::Less, Type::U32, 0xFF).byte(opcode::SELECT)
    }

    /// Long multiplication in halves of 32 bits.
    fn multiply_high(&mut self, left: Value, right: Value, ty: Type) -> &mut Self {
        const LOW: (Op, u64) = (Op::And, u32::MAX as u64);
        const HIGH: (Op, u64) = (Op::ShiftRight, 32);
        let half = |this: &mut Self, (op, bits)| _ = this.op_with(op, Type::U64, bits);
        let product = |this: &mut Self, of_left, of_right| {
            half(this.operand(left), of_left);
            half(this.operand(right), of_right);
            this.op(Op::Mul, ty);
        };
        let middle = |this: &mut Self, part| {
            product(this, HIGH, LOW);
            product(this, LOW, LOW);
            half(this, HIGH);
            half(this.op(Op::Add, ty), part);
            this.op(Op::Add, ty);
        };
        product(self, HIGH, HIGH);
        middle(self, HIGH);
        product(self, LOW, HIGH);
        middle(self, LOW);
        half(self, HIGH);
        self.op(Op::Add, ty);
        if ty.is_signed() {
            for (one, other) in [(left, right), (right, left)] {
                self.operand(one).op_with(Op::ShiftRight, ty, 63).operand(other).op(Op::And, ty).op(Op::Sub, ty);
            }
        }
        self
    }
}
