//! Sends each step to the code that selects its instructions.

use super::integer::INTEGER_OPERATIONS;
use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Op, Value};
use crate::target::x86::abi::result_register;
use crate::target::x86::location::Location;

impl<P: Allocator> Selector<'_, P> {
    /// Writes the code of `value`, which is `inst`, leaving it in `result`.
    #[inline(always)]
    pub(super) fn step(&mut self, value: Value, inst: &Inst, result: Location) {
        match INTEGER_OPERATIONS[inst.op as usize] {
            _ if P::IS_GLOBAL && inst.lanes.is_some() => self.vector_step(*inst, result),
            Some(operation) if !inst.ty.is_float() => self.arithmetic(operation, *inst, result),
            Some(_) => self.float_arithmetic(inst, result),
            None if inst.op == Op::Branch => self.branch(*inst),
            None if inst.op == Op::Jump => self.jump(*inst),
            None => self.other_step(value, *inst, result),
        }
    }

    #[inline(never)]
    fn other_step(&mut self, value: Value, inst: Inst, result: Location) {
        match inst.op {
            Op::Store => self.assign(self.allocation.homes[inst.variable()], inst.stored()),
            Op::Return => {
                self.assign(result_register(self.function.result), inst.operand());
                self.leave();
            }
            Op::ReturnVoid => self.leave(),
            Op::ReturnPair => self.return_pair(inst),
            Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual | Op::Equal | Op::NotEqual => {
                self.comparison(inst, result);
            }
            Op::Div if inst.ty.is_float() => self.float_arithmetic(&inst, result),
            Op::CopySign => self.copy_sign(inst, result),
            op if op.is_binary() && inst.ty.is_float() => self.float_binary(inst, result),
            Op::Convert => self.convert(value, inst, result),
            Op::FloatBits => self.float_bits(inst, result),
            op if op.is_unary() && inst.ty.is_float() => self.float_unary(inst, result),
            Op::Div | Op::Rem => self.divide(inst, result),
            Op::MulHigh => self.multiply_high(inst, result),
            Op::Min | Op::Max => self.min_or_max(inst, result),
            Op::ShiftLeft | Op::ShiftRight | Op::RotateLeft => self.shift(inst, result),
            Op::Negate | Op::Not | Op::Complement | Op::Abs => self.integer_unary(inst, result),
            Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => self.count_bits(inst, result),
            Op::SwapBytes => self.swap_bytes(inst, result),
            Op::Select if inst.ty.is_float() => self.select_float(inst, result),
            Op::Select => self.select(inst, result),
            Op::Load => self.copy(inst.ty, result, self.allocation.homes[inst.variable()]),
            Op::CheckIndex | Op::CheckBound => self.check_bounds(inst),
            Op::Element => self.element(inst, result),
            Op::LoadElement | Op::LoadGlobal => self.load_memory(inst, result),
            Op::StoreElement | Op::StoreGlobal => self.store_memory(inst),
            Op::Intrinsic => self.intrinsic(inst, result),
            Op::Zero => self.zero(inst),
            Op::Copy => self.copy_record(inst),
            Op::Const | Op::GlobalAddress | Op::ArrayAddress | Op::StringAddress | Op::FunctionAddress => {
                let work = self.work_register(inst.ty, result);
                self.materialise(work, inst);
                self.copy(inst.ty, result, work);
            }
            Op::Call | Op::Syscall | Op::CallAddress => self.call(value, inst, result),
            Op::SecondResult => self.second_result(value, inst.ty, result),
            Op::TailCall => self.tail_call(value, inst),
            Op::Switch => self.switch(inst),
            Op::NextRegion => self.next_region(),
            Op::Unreachable => self.unreachable(),
            op => unreachable!("`{}` is no step", op.name()),
        }
    }
}
