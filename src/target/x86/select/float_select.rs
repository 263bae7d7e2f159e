//! A `Select` of floats, with no branch. It blends the two by a mask in `XMM15`.

use super::operand::by_precision;
use super::selector::{Allocator, Selector};
use super::vector_forms::float_immediate;
use crate::ir::{Inst, Op, Type, Value};
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RAX, RCX, XMM15};

/// In the immediate of `cmpsd`, this gives the opposite result, for a NaN too.
const OPPOSITE: u8 = 4;

impl<P: Allocator> Selector<'_, P> {
    #[inline(never)]
    pub(super) fn select_float(&mut self, inst: Inst, result: Location) {
        let is_zero = |value| self.function.constant(value) == Some(0);
        // The first passes through `result`. The second is read in full, as no slot can be.
        let can_be_second = |value| !self.location(value).is_slot() && self.location(value) != result;
        let inverts = !is_zero(inst.if_false()) && (is_zero(inst.if_true()) || !can_be_second(inst.if_false()));
        let (first, second) =
            if inverts { (inst.if_false(), inst.if_true()) } else { (inst.if_true(), inst.if_false()) };
        if !result.is_register() || result == XMM15 || !can_be_second(second) {
            return self.select_bits(inst, result);
        }
        let other = match self.location(second) {
            _ if is_zero(second) => None,
            register if register.is_register() => Some(register.into()),
            _ => Some(Rm::repeated(self.inst(second).bits())),
        };
        // `vblendvps` takes its last operand where the mask is set.
        let blends = self.is_v3() && other.is_some();
        self.make_mask(inst.condition(), inverts != blends, inst.ty);
        let first = self.input_for(result, first);
        if let Some(other) = other.filter(|_| blends) {
            return self.sse(Instruction::new(VBLENDVPS, result).extra(first).last_register(XMM15), other);
        }
        self.sse(Instruction::new(ANDPS, result).extra(first), XMM15);
        if let Some(other) = other {
            self.sse(Instruction::new(ANDNPS, XMM15), other);
            self.sse(Instruction::new(ORPS, result), XMM15);
        }
    }

    /// Sets as many bits of `XMM15` as `ty` has if the bool is true, or with `inverts` if it is false. Else it clears them.
    fn make_mask(&mut self, condition: Value, inverts: bool, ty: Type) {
        let comparison = self.inst(condition);
        if self.location(condition) != Location::FLAGS || !self.inst(comparison.left()).ty.is_float() {
            let holds = self.test(condition);
            self.encoder().op_if(SET, if inverts { holds.inverted() } else { holds }, Width::NARROW, RAX, RAX);
            self.extend(Type::Bool, RAX, RAX.into());
            self.encoder().op(NEG, Width::of(ty), RAX, RAX);
            return self.move_bits(MOVD_TO_XMM, ty, XMM15, RAX);
        }
        let (op, left, right) = match comparison.op {
            Op::Greater => (Op::Less, comparison.right(), comparison.left()),
            Op::GreaterEqual => (Op::LessEqual, comparison.right(), comparison.left()),
            op => (op, comparison.left(), comparison.right()),
        };
        let predicate = float_immediate(op).map(|predicate| if inverts { predicate ^ OPPOSITE } else { predicate });
        let (compared, left, right) = (self.inst(left).ty, self.input_for(XMM15, left), self.rm(right));
        self.sse(Instruction::new(by_precision(compared, CMPSS, CMPSD), XMM15).extra(left).immediate(predicate), right);
        if compared.size() < ty.size() {
            self.sse(Instruction::new(PSHUFD, XMM15).immediate(0), XMM15);
        }
    }

    /// With too few SSE registers, it picks one of the two as an integer.
    fn select_bits(&mut self, inst: Inst, result: Location) {
        let (ty, condition) = (inst.ty, self.test(inst.condition()));
        self.load_bits(RAX, inst.if_false());
        self.load_bits(RCX, inst.if_true());
        self.encoder().op_if(CMOV, condition, Width::of(ty), RAX, RCX);
        if result.is_register() {
            self.move_bits(MOVD_TO_XMM, ty, result, RAX)
        } else {
            self.copy(ty.unsigned(), result, RAX)
        }
    }

    /// It keeps the flags.
    fn load_bits(&mut self, register: Location, float: Value) {
        let inst = self.inst(float);
        match self.location(float) {
            from if from.is_register() => self.move_bits(MOVD_FROM_XMM, inst.ty, from, register),
            from if from.is_slot() => self.copy(inst.ty.unsigned(), register, from),
            _ => self.load_integer(register, inst.ty, inst.bits()),
        }
    }
}
