//! What loaded code does so that its caller can survive a stack overflow with no signal handler.
//!
//! The caller keeps the lowest address that the stack may reach in a word of the thread's control block. Zero means no
//! limit. The word is one higher during each call of an `extern` function, so a trap can tell whether foreign frames
//! lie between it and that caller.

use super::prologue::PAGE;
use super::selector::{Allocator, Selector};
use crate::ir::{Inst, Linkage, Part, RuntimeFunction};
use crate::target::x86::abi::STACK_LIMIT_OFFSET;
use crate::target::x86::encode::assembler::Label;
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::encoder::{Rm, Width};
use crate::target::x86::encode::forms::{CALL, CALL_RM, LEA};
use crate::target::x86::location::{RAX, RSP};

// Loaded code is never written as text, so these need no forms. Each takes `qword [fs:DISPLACEMENT]`.
const CMP_RSP: [u8; 5] = [0x64, 0x48, 0x3B, 0x24, 0x25];
const CMP_RAX: [u8; 5] = [0x64, 0x48, 0x3B, 0x04, 0x25];
const INC: [u8; 5] = [0x64, 0x48, 0xFF, 0x04, 0x25];
const DEC: [u8; 5] = [0x64, 0x48, 0xFF, 0x0C, 0x25];
/// `and rsp, -16`
const ALIGN_RSP: [u8; 4] = [0x48, 0x83, 0xE4, 0xF0];

impl<P: Allocator> Selector<'_, P> {
    /// Goes before the prologue. The limit leaves room for a few frames
    /// of less than a page, so such a frame is checked only if it may be part of a recursion.
    #[inline(never)]
    pub(super) fn check_stack(&mut self, linkage: Linkage) {
        let (bytes, may_recurse) = match self.function.region.part {
            Part::Later => (self.frame.own_bytes, false),
            _ => (self.frame.depth, self.allocation.has_calls || self.function.is_region()),
        };
        if bytes >= PAGE {
            self.encoder().op(LEA, Width::WIDE, RAX, Rm::at(RSP, -(bytes as i32)));
            self.with_stack_limit(CMP_RAX);
        } else if may_recurse && linkage != Linkage::Runtime {
            self.with_stack_limit(CMP_RSP);
        } else {
            return;
        }
        self.jump_on_overflow();
    }

    /// Goes before `rsp` moves to `RAX`.
    pub(super) fn check_stack_end(&mut self) {
        if self.context.module.is_loaded {
            self.with_stack_limit(CMP_RAX);
            self.jump_on_overflow();
        }
    }

    fn jump_on_overflow(&mut self) {
        let overflow = *self.overflow.get_or_insert_with(|| self.assembler.new_label());
        // A frame that is larger than the stack's address makes `rax` negative.
        self.assembler.jump_if(Condition::LESS, overflow);
    }

    #[inline(never)]
    pub(super) fn overflow_stub(&mut self, overflow: Label) {
        self.assembler.bind(overflow);
        self.put_bytes(&ALIGN_RSP);
        self.call_handler_when_aligned(RuntimeFunction::TrapStackOverflow);
    }

    #[inline(never)]
    pub(super) fn marked_call(&mut self, call: Inst) {
        self.with_stack_limit(INC);
        self.transfer(call, CALL, CALL_RM);
        self.with_stack_limit(DEC);
    }

    fn with_stack_limit(&mut self, opening: [u8; 5]) {
        self.put_bytes(&opening);
        self.put_bytes(&STACK_LIMIT_OFFSET.to_le_bytes());
    }

    fn put_bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.encoder().put(byte.into(), 1));
    }
}
