//! What an instruction may do, given what its operands are.

use super::Function;
use crate::ir::{Effect, Inst, Linkage, Module, Op, Type, eval, index};

impl Function {
    /// Whether `inst` is a division or a check that its constant operands do not show to be safe.
    #[inline]
    pub fn may_trap(&self, inst: Inst) -> bool {
        if inst.op.effect() != Effect::Traps || inst.ty.is_float() {
            return false;
        }
        if matches!(inst.op, Op::Div | Op::Rem) {
            // Of all dividends, only the minimum can overflow.
            let dividend = || self.constant(inst.left()).unwrap_or(inst.ty.min() as u64);
            return self
                .constant(inst.right())
                .is_none_or(|divisor| eval::division_traps(inst.ty, dividend(), divisor));
        }
        match (inst.op, self.constant(inst.checked()), self.constant(inst.length())) {
            (Op::CheckIndex, Some(index), Some(length)) => index >= length,
            (Op::CheckBound, Some(bound), Some(length)) => bound > length,
            (Op::CheckBound, Some(0), None) => false,
            _ => true,
        }
    }

    /// Whether `inst` may go when nothing uses its result.
    #[inline]
    pub fn is_removable(&self, inst: Inst) -> bool {
        match inst.op.effect() {
            Effect::Pure | Effect::Reads => true,
            Effect::Traps => !self.may_trap(inst),
            Effect::Writes | Effect::Calls | Effect::Terminates => false,
        }
    }

    /// Whether C may keep the address of an array in this function's frame, and read it during any later call.
    pub fn may_lend_own_array(&self, module: &Module) -> bool {
        if module.has_raw_pointers {
            return self.array_bytes > 0 || self.region.may_share_arrays || self.has_dynamic_stack;
        }
        let takes_lent = |call: &Inst| {
            let mut referents = module.parameters_of(call.callee()).iter().filter_map(|it| it.kind.referent());
            module.functions[call.callee()].linkage != Linkage::Runtime && referents.any(|shape| module.may_lend(shape))
        };
        let lends = |inst: &Inst| inst.op == Op::Call && self.may_pass_own_array(*inst) && takes_lent(inst);
        (self.region.may_share_arrays && module.lent_types != 0)
            || (self.array_bytes > 0 && self.insts.values().any(lends))
    }

    /// Whether an argument of `call` may point into this function's frame.
    pub fn may_pass_own_array(&self, call: Inst) -> bool {
        let is_elsewhere = |inst: Inst| match inst.op {
            Op::Param => index(inst.variable()) < self.parameter_count as usize || inst.ty != Type::Ptr,
            op => inst.ty != Type::Ptr || op.is_static_address(),
        };
        (self.array_bytes > 0 || self.region.may_share_arrays)
            && !self.arguments[call.run()].iter().all(|&argument| is_elsewhere(self.insts[argument]))
    }
}
