//! Volatile loads, fences, and a stack that grows at run time.

use super::prologue::PAGE;
use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Intrinsic, Type};
use crate::target::x86::abi::STACK_WORD;
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::*;
use crate::target::x86::location::{Location, RAX, RCX, RSP};

impl<P: Allocator> Selector<'_, P> {
    #[inline(never)]
    pub(super) fn intrinsic(&mut self, inst: Inst, result: Location) {
        // The arguments of calls lie below what the program has taken.
        let outgoing = self.allocation.outgoing_bytes as i32;
        match inst.intrinsic() {
            Intrinsic::LoadVolatile => self.load_memory(inst, result),
            Intrinsic::EndVectors if self.is_v3() => self.encoder().zero_upper_halves(),
            Intrinsic::Barrier | Intrinsic::EndVectors => {}
            Intrinsic::UpperHalf => unreachable!("it has lanes"),
            // An exchange with memory is always locked, and is quicker than `mfence`.
            Intrinsic::Fence => self.encoder().op(XCHG, Width::WIDE, RAX, Rm::at(RSP, -(STACK_WORD as i32))),
            Intrinsic::StackEnd => {
                let work = self.work_register(Type::Ptr, result);
                self.encoder().op(LEA, Width::WIDE, work, Rm::at(RSP, outgoing));
                self.copy(Type::Ptr, result, work);
            }
            Intrinsic::SetStackEnd => {
                let end = self.in_register(inst.operand(), RAX);
                self.encoder().op(LEA, Width::WIDE, RAX, Rm::at(end, -outgoing));
                self.move_stack_pointer();
            }
        }
    }

    /// Moves `rsp` to `RAX`. It touches each page on the way down, so that it cannot step over the stack's guard.
    fn move_stack_pointer(&mut self) {
        self.check_stack_end();
        let (again, done) = (self.assembler.new_label(), self.assembler.new_label());
        self.assembler.bind(again);
        self.encoder().op(LEA, Width::WIDE, RCX, Rm::at(RSP, -(PAGE as i32)));
        self.encoder().op(CMP, Width::WIDE, RCX, RAX);
        self.assembler.jump_if(Condition::BELOW, done);
        self.encoder().op(MOV, Width::WIDE, RSP, RCX);
        self.encoder().op(MOV_STORE, Width::NARROW, RAX, Rm::at(RSP, 0));
        self.assembler.jump(again);
        self.assembler.bind(done);
        self.encoder().op(MOV, Width::WIDE, RSP, RAX);
        self.encoder().op(MOV, Width::NARROW, RAX, Rm::at(RSP, 0));
    }
}
