//! Calls, by the System V convention.

use super::bulk::Start;
use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Linkage, Op, Type, Value};
use crate::link::code::Symbol;
use crate::target::x86::abi::{
    Argument, Arguments, CALLEE_ADDRESS, SYSCALL_ARGUMENTS, is_indirect, is_marked, result_register, stack_bytes,
};
use crate::target::x86::encode::encoder::{Rm, Width, is_subword};
use crate::target::x86::encode::forms::*;
use crate::target::x86::location::{Location, RAX, RCX, RSP, SLOT_BYTES};
use crate::target::x86::registers::{RegisterClass, RegisterSet};

impl<P: Allocator> Selector<'_, P> {
    #[inline(always)]
    pub(super) fn call(&mut self, value: Value, inst: Inst, result: Location) {
        let saved = self.placement.saved_across(value, result);
        self.call_saving(value, inst, result, saved);
    }

    fn call_saving(&mut self, value: Value, inst: Inst, result: Location, saved: RegisterSet) {
        self.save_or_restore(saved, MOV_STORE, MOVSD_STORE);
        if matches!(inst.op, Op::Syscall | Op::CallAddress) {
            self.raw_call(inst);
        } else {
            self.pass_arguments(inst);
            if is_marked(self.context.module, inst) {
                self.marked_call(inst);
            } else {
                self.transfer(inst, CALL, CALL_RM);
            }
        }
        let ty = if inst.op == Op::TailCall { self.function.result } else { inst.ty };
        if is_subword(ty) && self.is_foreign(inst) {
            self.extend(ty, RAX, RAX.into());
        }
        if inst.op == Op::Call && self.context.module.functions[inst.callee()].second_result != Type::Void {
            self.receive_pair(value, inst, result);
        } else if ty != Type::Void {
            self.copy(ty, result, result_register(ty));
        }
        self.save_or_restore(saved, MOV, MOVSD);
    }

    /// It is a jump unless it needs this frame or is marked, or a foreign callee may leave stray bits above its result.
    pub(super) fn tail_call(&mut self, value: Value, inst: Inst) {
        let (module, result) = (self.context.module, self.function.result);
        if stack_bytes(module, inst) > 0 || is_marked(module, inst) || (is_subword(result) && self.is_foreign(inst)) {
            self.call_saving(value, inst, result_register(result), RegisterSet::EMPTY);
            return self.leave();
        }
        self.pass_arguments(inst);
        self.epilogue();
        self.transfer(inst, JMP, JMP_RM);
        self.after_leaving();
    }

    /// Calls or jumps to the callee of `call`, whose arguments have been passed.
    #[inline(always)]
    pub(super) fn transfer(&mut self, call: Inst, direct: &Form, indirect: &Form) {
        if is_indirect(self.context.module, call.callee()) {
            self.encoder().op(indirect, Width::NARROW, RAX, CALLEE_ADDRESS);
        } else {
            self.encoder().transfer(direct, Symbol::Function(call.callee()));
        }
    }

    fn is_foreign(&self, call: Inst) -> bool {
        matches!(call.op, Op::Call | Op::TailCall)
            && matches!(
                self.context.module.functions[call.callee()].linkage,
                Linkage::Imported | Linkage::Indirect | Linkage::RuntimeImport
            )
    }

    fn pass_arguments(&mut self, call: Inst) {
        let mut places = Arguments::of(self.context.module, call.callee());
        let (mut in_rcx, mut arguments) = (None, &self.function.arguments[call.run()]);
        if is_indirect(self.context.module, call.callee()) {
            let address = arguments.split_off_last().expect("an indirect call has an address");
            self.queue_move(CALLEE_ADDRESS, *address);
        }
        for &argument in arguments {
            let ty = self.inst(argument).ty;
            match places.next(ty) {
                Argument::Register(RCX) => in_rcx = Some(argument),
                Argument::Register(register) => self.queue_move(register, argument),
                Argument::Stack(offset) => self.store(Width::of(ty), Rm::at(RSP, offset as i32), argument, RAX),
                Argument::Record { offset, size } => {
                    self.copy_bytes(Start { base: RSP, offset: offset as i32 }, argument, size);
                }
            }
        }
        // No value lives in `RCX`, and no move to a register needs it.
        in_rcx.inspect(|&argument| self.assign(RCX, argument));
        self.flush_moves();
        if self.is_foreign(call) {
            // A variadic function is told how many SSE registers it is given.
            self.load_integer(RAX, Type::I32, places.sse_count.into());
        }
    }

    /// The kernel takes its first three arguments where a C function does.
    fn raw_call(&mut self, inst: Inst) {
        let arguments = &self.function.arguments[inst.run()];
        // The number or address waits in `RCX`, as the other moves may need `RAX`.
        self.assign(RCX, arguments[0]);
        for (&argument, register) in arguments.iter().zip(SYSCALL_ARGUMENTS).skip(1) {
            self.queue_move(register, argument);
        }
        self.flush_moves();
        self.copy(Type::I64, RAX, RCX);
        if inst.op == Op::Syscall {
            self.encoder().bare(SYSCALL, Width::NARROW, RAX);
        } else {
            self.encoder().op(CALL_RM, Width::NARROW, RAX, RAX);
        }
    }

    /// Stores or loads the registers of `set`, which a call would overwrite.
    #[inline]
    fn save_or_restore(&mut self, set: RegisterSet, integer: &Form, sse: &Form) {
        for (place, register) in (0..).zip(set.iter()) {
            let memory = Rm::at(self.frame.base, (self.frame.saves + SLOT_BYTES * place) as i32);
            let (form, width) = match RegisterClass::of_register(register) {
                RegisterClass::Integer => (integer, Width::WIDE),
                RegisterClass::Sse => (sse, Width::NARROW),
            };
            self.encoder().op(form, width, register, memory);
        }
    }
}
