//! Translates the operations on numbers. A `byte` or a `bool` is an `i32` with its upper bits clear.

use super::code::Bytes;
use super::emitter::{Emitter, Item};
use super::opcode::{self, NumType};
use crate::ir::{Inst, Op, RuntimeFunction, Type, Value};

impl Emitter<'_> {
    #[inline]
    pub fn compare(&mut self, inst: &Inst) {
        let (left, right, mut op) = (inst.left(), inst.right(), inst.op);
        let ty = self.function.ty(left);
        let can_invert = !ty.is_float() || matches!(op, Op::Equal | Op::NotEqual);
        if let Some(inverted) = op.inverted().filter(|_| can_invert && self.take_not()) {
            op = inverted;
        }
        if op == Op::Equal && !ty.is_float() && self.function.constant(right) == Some(0) {
            self.operand(left).test_zero(ty);
        } else {
            self.out.code.prepend_byte(opcode::of(op, ty));
            self.operand(left).operand(right);
        }
    }

    fn test_zero(&mut self, ty: Type) -> &mut Self {
        self.byte(if NumType::of(ty) == NumType::I64 { opcode::I64_EQZ } else { opcode::I32_EQZ })
    }

    /// The checks are explicit, because the engine's own trap prints no message and lets `MIN % -1` pass.
    pub fn divide(&mut self, inst: &Inst) {
        let (left, right, ty) = (inst.left(), inst.right(), inst.ty);
        self.out.code.prepend_byte(opcode::of(inst.op, ty));
        self.operand(left).operand(right);
        if !self.function.may_trap(*inst) {
            return;
        }
        self.operand(right).test_zero(ty).trap_if(RuntimeFunction::TrapDivideByZero);
        if ty.is_signed() && self.function.constant(left).is_none_or(|bits| bits == ty.min() as u64) {
            self.operand(right).op_with(Op::Equal, ty, u64::MAX).code(Bytes::new([opcode::IF, opcode::EMPTY]));
            self.depth += 1;
            self.operand(left).op_with(Op::Equal, ty, ty.min() as u64).trap_if(RuntimeFunction::TrapDivideOverflow);
            self.depth -= 1;
            self.byte(opcode::END);
        }
    }

    pub fn unary(&mut self, inst: &Inst) {
        let (op, ty, value) = (inst.op, inst.ty, inst.operand());
        match op {
            Op::Negate | Op::Abs | Op::Sqrt | Op::Floor | Op::Ceil if ty.is_float() => self.operand(value).op(op, ty),
            Op::Negate => self.negate(value, ty).wrap(ty),
            Op::Abs => {
                self.negate(value, ty).operand(value).operand(value).op_with(Op::Less, ty, 0).byte(opcode::SELECT)
            }
            Op::Not => self.operand(value).push(Item::Not),
            Op::Complement => self.operand(value).op_with(Op::Xor, ty, ty.wrap(u64::MAX)),
            Op::Convert => self.converted(value, ty),
            Op::FloatBits => self.operand(value).byte(opcode::I64_REINTERPRET_F64),
            _ => unreachable!("`{}` is not a unary operation on a `{ty}`", op.name()),
        };
    }

    pub fn binary(&mut self, inst: &Inst) {
        let (op, ty, left, right) = (inst.op, inst.ty, inst.left(), inst.right());
        match op {
            Op::Add | Op::Sub | Op::Mul => self.operand(left).operand(right).op(op, ty).wrap(ty),
            Op::And | Op::Or | Op::Xor => self.operand(left).operand(right).op(op, ty),
            Op::ShiftLeft => self.operand(left).shift_count(right, ty).op(op, ty).wrap(ty),
            Op::ShiftRight | Op::RotateLeft => self.operand(left).shift_count(right, ty).op(op, ty),
            // WebAssembly's own `min` and `max` treat NaN and zeros differently.
            Op::Min | Op::Max => {
                self.operand(left).operand(right).operand(left).operand(right);
                self.op(if op == Op::Min { Op::Less } else { Op::Greater }, ty).byte(opcode::SELECT)
            }
            Op::MulHigh => self.multiply_high(left, right, ty),
            _ => unreachable!("`{}` is not a binary operation on a `{ty}`", op.name()),
        };
    }

    pub fn select(&mut self, inst: &Inst) {
        self.operand(inst.if_true()).operand(inst.if_false()).operand(inst.condition()).byte(opcode::SELECT);
    }

    fn wrap(&mut self, ty: Type) -> &mut Self {
        if ty == Type::U8 { self.op_with(Op::And, ty, u8::MAX.into()) } else { self }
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
        match (NumType::of(from), NumType::of(to)) {
            (NumType::I64, NumType::I32) => self.byte(opcode::I32_WRAP_I64),
            (NumType::I32, NumType::I64) if from.is_signed() => self.byte(opcode::I64_EXTEND_I32_S),
            (NumType::I32, NumType::I64) => self.byte(opcode::I64_EXTEND_I32_U),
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
        match (from, to) {
            _ if from == to => self,
            (Type::F32, Type::F64) => self.byte(opcode::F64_PROMOTE_F32),
            (Type::F64, Type::F32) => self.byte(opcode::F32_DEMOTE_F64),
            (Type::F32 | Type::F64, _) => {
                self.code(Bytes::new(opcode::float_to_integer(from, to)));
                if to == Type::U8 { self.saturate_to_byte() } else { self }
            }
            (_, Type::F32 | Type::F64) => self.byte(opcode::integer_to_float(from, to)),
            _ => self.resize(from, to).wrap(to),
        }
    }

    fn saturate_to_byte(&mut self) -> &mut Self {
        let spare = self.out.locals.spare(NumType::I32);
        self.code(Bytes::indexed(opcode::LOCAL_TEE, spare)).code(Bytes::int(u8::MAX.into()));
        self.code(Bytes::indexed(opcode::LOCAL_GET, spare))
            .op_with(Op::Less, Type::U32, u8::MAX.into())
            .byte(opcode::SELECT)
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
        // A negative factor, read as unsigned, made the upper half too large by the other factor.
        if ty.is_signed() {
            let sign_bit = u64::from(ty.bits() - 1);
            for (one, other) in [(left, right), (right, left)] {
                self.operand(one).op_with(Op::ShiftRight, ty, sign_bit).operand(other).op(Op::And, ty).op(Op::Sub, ty);
            }
        }
        self
    }
}
