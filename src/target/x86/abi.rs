//! The System V calling convention.

use super::location::{Location, R8, R9, R10, R12, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI, XMM0};
use super::registers::{RegisterClass, RegisterSet};
use crate::ir::{Function, Inst, Type};

pub const CALLEE_SAVED: RegisterSet = RegisterSet::from_list(&[RBX, RBP]).with(RegisterSet::range(R12, R15));
pub const CALLER_SAVED: RegisterSet = RegisterSet::ALL.without(CALLEE_SAVED);

/// What a push, a return address or an argument takes on the stack.
pub const STACK_WORD: u32 = 8;
/// `rsp` is a multiple of this at a call.
pub const STACK_ALIGNMENT: u32 = 16;

const INTEGER_ARGUMENTS: [Location; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const SSE_ARGUMENT_COUNT: u32 = 8;
/// The number of a Linux system call, and then its arguments.
pub const SYSCALL_ARGUMENTS: [Location; 7] = [RAX, RDI, RSI, RDX, R10, R8, R9];

/// Where a function leaves its result.
#[inline(always)]
pub const fn result_register(ty: Type) -> Location {
    match RegisterClass::of(ty) {
        RegisterClass::Integer => RAX,
        RegisterClass::Sse => XMM0,
    }
}

#[derive(Clone, Copy)]
pub enum Argument {
    Register(Location),
    /// At this offset from the caller's stack pointer.
    Stack(u32),
}

/// Places a call's arguments, in order.
#[derive(Default)]
pub struct Arguments {
    integer_count: usize,
    pub sse_count: u32,
    pub stack_bytes: u32,
}

impl Arguments {
    #[inline]
    pub fn next(&mut self, ty: Type) -> Argument {
        match RegisterClass::of(ty) {
            RegisterClass::Integer if self.integer_count < INTEGER_ARGUMENTS.len() => {
                self.integer_count += 1;
                Argument::Register(INTEGER_ARGUMENTS[self.integer_count - 1])
            }
            RegisterClass::Sse if self.sse_count < SSE_ARGUMENT_COUNT => {
                self.sse_count += 1;
                Argument::Register(Location::xmm(self.sse_count - 1))
            }
            RegisterClass::Integer | RegisterClass::Sse => {
                self.stack_bytes += STACK_WORD;
                Argument::Stack(self.stack_bytes - STACK_WORD)
            }
        }
    }
}

/// How much `call` passes on the stack.
#[inline]
pub fn stack_bytes(function: &Function, call: Inst) -> u32 {
    let mut arguments = Arguments::default();
    if call.run().len() > INTEGER_ARGUMENTS.len().min(SSE_ARGUMENT_COUNT as usize) {
        function.arguments[call.run()].iter().for_each(|&argument| _ = arguments.next(function.ty(argument)));
    }
    arguments.stack_bytes
}
