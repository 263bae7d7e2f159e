//! Translates the operations on numbers. A narrow integer is an `i32` of the same value, and a `bool` is 0 or 1.

use super::code::Bytes;
use super::emitter::{Emitter, Item};
use super::opcode::{self, NumType};
use crate::ir::{Inst, Op, RuntimeFunction, Type, Value};

/// The code that makes a narrow integer or a `bool` of the low bits of an `i32`.
pub fn wrapping(ty: Type) -> Bytes {
    match ty {
        Type::I8 => Bytes::new([opcode::I32_EXTEND8_S]),
        Type::I16 => Bytes::new([opcode::I32_EXTEND16_S]),
        _ => Bytes::int(ty.wrap(u64::MAX) as u32).then(Bytes::new([opcode::of(Op::And, ty)])),
    }
}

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
            Op::Negate | Op::Abs | Op::Sqrt | Op::Floor | Op::Ceil | Op::Trunc if ty.is_float() => {
                self.operand(value).op(op, ty)
            }
            Op::Negate => self.negate(value, ty),
            Op::Abs => {
                self.negate(value, ty).operand(value).operand(value).op_with(Op::Less, ty, 0).byte(opcode::SELECT)
            }
            Op::Not => self.operand(value).push(Item::Not),
            Op::Complement => self.operand(value).op_with(Op::Xor, ty, ty.wrap(u64::MAX)),
            Op::Convert => self.converted(value, ty),
            Op::FloatBits => {
                let from = self.function.ty(value);
                self.operand(value).op(op, from)
            }
            Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => self.count_bits(op, value),
            Op::SwapBytes => self.swap_bytes(value, ty),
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
            Op::CopySign => self.copy_sign(left, right, ty),
            Op::MulHigh => self.multiply_high(left, right, ty),
            _ => unreachable!("`{}` is not a binary operation on a `{ty}`", op.name()),
        };
    }

    pub fn select(&mut self, inst: &Inst) {
        self.operand(inst.if_true()).operand(inst.if_false()).operand(inst.condition()).byte(opcode::SELECT);
    }

    fn swap_bytes(&mut self, value: Value, ty: Type) -> &mut Self {
        for from in (0..u64::from(ty.bits())).step_by(u8::BITS as usize) {
            let to = u64::from(ty.bits() - u8::BITS) - from;
            self.operand(value).op_with(Op::ShiftRight, ty, from).op_with(Op::And, ty, u8::MAX.into());
            self.op_with(Op::ShiftLeft, ty, to);
            if from > 0 {
                self.op(Op::Or, ty);
            }
        }
        self
    }

    fn wrap(&mut self, ty: Type) -> &mut Self {
        if opcode::is_narrow(ty) { self.code(wrapping(ty)) } else { self }
    }

    fn negate(&mut self, value: Value, ty: Type) -> &mut Self {
        self.push(Item::Constant(ty, 0)).operand(value).op(Op::Sub, ty).wrap(ty)
    }

    fn shift_count(&mut self, count: Value, ty: Type) -> &mut Self {
        let mask = u64::from(ty.bits() - 1);
        if let Some(bits) = self.function.constant(count) {
            return self.push(Item::Constant(ty, bits & mask));
        }
        self.resized(count, ty);
        if opcode::is_narrow(ty) { self.op_with(Op::And, ty, mask) } else { self }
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
                if opcode::is_narrow(to) { self.saturate(to) } else { self }
            }
            (_, Type::F32 | Type::F64) => self.byte(opcode::integer_to_float(from, to)),
            _ => self.resize(from, to).wrap(to),
        }
    }

    /// Clamps the `int` or `uint` on the stack to a narrow type of the same signedness.
    fn saturate(&mut self, to: Type) -> &mut Self {
        let spare = self.out.locals.spare(NumType::I32);
        let bounds = [(Op::Less, to.max() as u64), (Op::Greater, to.min() as u64)];
        for &(within, bound) in &bounds[..1 + usize::from(to.is_signed())] {
            self.code(Bytes::indexed(opcode::LOCAL_TEE, spare)).push(Item::Constant(to, bound));
            self.code(Bytes::indexed(opcode::LOCAL_GET, spare)).op_with(within, to, bound).byte(opcode::SELECT);
        }
        self
    }

    fn count_bits(&mut self, op: Op, value: Value) -> &mut Self {
        let ty = self.function.ty(value);
        self.operand(value);
        if !opcode::is_narrow(ty) {
            return self.op(op, ty).resize(ty, Type::I32);
        }
        if op == Op::TrailingZeros {
            // The count stops at this bit if the value is zero.
            return self.op_with(Op::Or, ty, 1 << ty.bits()).op(op, ty);
        }
        if ty.is_signed() {
            self.wrap(ty.unsigned());
        }
        self.op(op, ty);
        if op == Op::LeadingZeros { self.op_with(Op::Sub, ty, (u32::BITS - ty.bits()).into()) } else { self }
    }

    /// WebAssembly's own `copysign` would take the sign of a NaN.
    fn copy_sign(&mut self, magnitude: Value, sign: Value, ty: Type) -> &mut Self {
        self.operand(magnitude).operand(sign).push(Item::Constant(ty, 0));
        self.operand(sign).operand(sign).op(Op::Equal, ty).byte(opcode::SELECT).op(Op::CopySign, ty)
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
