//! The two results in which a small record is returned.
//!
//! The allocators place a `SecondResult` like any other value, so it waits from its call until then: in a scratch
//! register if nothing stands between the two, and otherwise in the red zone, which only another call would overwrite.

use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Op, Type, Value, index};
use crate::target::x86::abi::{STACK_WORD, result_register, second_result_register};
use crate::target::x86::encode::encoder::{Rm, Width, is_subword};
use crate::target::x86::encode::forms::*;
use crate::target::x86::location::{Location, RCX, RSP, XMM15};
use crate::target::x86::registers::is_sse;

/// The scratch register for `ty` that no result is returned in.
fn waiting_register(ty: Type) -> Location {
    if is_sse(ty) { XMM15 } else { RCX }
}

impl<P: Allocator> Selector<'_, P> {
    pub(super) fn return_pair(&mut self, inst: Inst) {
        let (first, second) = (self.inst(inst.left()).ty, self.inst(inst.right()).ty);
        let register = second_result_register(first, second);
        let work = if self.location(inst.left()) == register { waiting_register(second) } else { register };
        self.assign(work, inst.right());
        self.assign(result_register(first), inst.left());
        self.copy(second, register, work);
        self.leave();
    }

    /// Just after the call `value`, sets its second result aside and moves the first to `result`.
    #[inline(never)]
    pub(super) fn receive_pair(&mut self, value: Value, call: Inst, result: Location) {
        let second = self.context.module.functions[call.callee()].second_result;
        let (register, waiting) = (second_result_register(call.ty, second), waiting_register(second));
        if is_subword(second) {
            self.extend(second, waiting, register.into());
        } else {
            self.copy(second, waiting, register);
        }
        if self.insts[index(value) + 1].op != Op::SecondResult {
            self.access_red_zone(waiting, MOV_STORE, MOVSD_STORE);
        }
        // Only a result that is unused is placed there.
        if result != XMM15 {
            self.copy(call.ty, result, result_register(call.ty));
        }
    }

    pub(super) fn second_result(&mut self, value: Value, ty: Type, result: Location) {
        if self.insts[index(value) - 1].op != Op::Call {
            self.access_red_zone(waiting_register(ty), MOV, MOVSD);
        }
        self.copy(ty, result, waiting_register(ty));
    }

    fn access_red_zone(&mut self, register: Location, integer: &Form, sse: &Form) {
        let (form, width) = if register == XMM15 { (sse, Width::NARROW) } else { (integer, Width::WIDE) };
        self.encoder().op(form, width, register, Rm::at(RSP, -(STACK_WORD as i32)));
    }
}
