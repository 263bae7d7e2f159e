//! Calls, by the System V convention.

use super::Selector;
use crate::ir::{Inst, Linkage, Op, Type, Value};
use crate::link::code::Symbol;
use crate::target::x86::allocation::stack_bytes;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::location::*;

impl Selector<'_> {
    /// The registers that the global allocator has kept values in across `call`.
    pub(super) fn saved_across(&mut self, call: Value) -> u32 {
        let saved = self.saves.first().filter(|(next, _)| *next == call).map_or(0, |&(_, set)| set);
        self.saves = &self.saves[usize::from(saved != 0)..];
        saved
    }

    pub(super) fn call(&mut self, inst: Inst, result: Location, saved: u32) {
        self.exchange_saved(saved, MOV_STORE, MOVSD_STORE);
        if inst.op == Op::Syscall {
            self.syscall(inst);
        } else {
            self.pass_arguments(inst);
            self.code().transfer(CALL, Symbol::Function(inst.callee()));
        }
        let ty = if inst.op == Op::TailCall { self.function.result } else { inst.ty };
        if ty.size() == 1 && self.is_foreign(inst) {
            self.extend_byte(RAX, RAX);
        }
        if ty != Type::Void {
            self.copy(ty, result, Location::result(ty));
        }
        self.exchange_saved(saved, MOV, MOVSD);
    }

    /// It is a jump unless it needs this frame, or C's result may have stray upper bits.
    pub(super) fn tail_call(&mut self, inst: Inst) {
        let result = self.function.result;
        if stack_bytes(self.function, inst) > 0 || (result.size() == 1 && self.is_foreign(inst)) {
            self.call(inst, Location::result(result), 0);
            return self.leave();
        }
        self.pass_arguments(inst);
        self.epilogue();
        self.code().transfer(JMP, Symbol::Function(inst.callee()));
        self.after_leaving();
    }

    fn is_foreign(&self, call: Inst) -> bool {
        call.op != Op::Syscall
            && matches!(
                self.context.module.functions[call.callee()].linkage,
                Linkage::Imported | Linkage::RuntimeImport
            )
    }

    fn pass_arguments(&mut self, call: Inst) {
        let mut places = Arguments::default();
        let mut in_rcx = None;
        for &argument in &self.function.arguments[call.run()] {
            let ty = self.inst(argument).ty;
            match places.next(ty) {
                Argument::Register(RCX) => in_rcx = Some(argument),
                Argument::Register(register) => self.plan_move(register, argument),
                Argument::Stack(offset) => self.store(Width::of(ty), Rm::at(RSP, offset as i32), argument, RAX),
            }
        }
        // No value lives in `RCX`, and no move to a register needs it.
        in_rcx.inspect(|&argument| self.assign(RCX, argument));
        self.move_all();
        if self.is_foreign(call) {
            // A variadic function is told how many SSE registers it is given.
            self.make_integer(RAX, Type::I32, places.floats.into());
        }
    }

    fn syscall(&mut self, inst: Inst) {
        let arguments = &self.function.arguments[inst.run()];
        self.assign(RCX, arguments[0]);
        for (&argument, register) in arguments.iter().zip(SYSCALL_ARGUMENTS).skip(1) {
            self.plan_move(register, argument);
        }
        self.move_all();
        self.copy(Type::I64, RAX, RCX);
        self.code().bare(SYSCALL, Width::NARROW, RAX);
    }

    /// Stores or loads the registers of `set`, which a call would overwrite.
    #[inline]
    fn exchange_saved(&mut self, set: u32, integer: &Form, float: &Form) {
        for (place, register) in (0..).zip(registers(set)) {
            let memory = Rm::at(RSP, (self.frame.saves + 8 * place) as i32);
            let (form, width) = if register.0 >= XMM0.0 { (float, Width::NARROW) } else { (integer, Width::WIDE) };
            self.code().op(form, width, register, memory);
        }
    }
}
