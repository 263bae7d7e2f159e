//! The layout of the frame.
//!
//! From `rsp` up: outgoing arguments, slots, registers kept across a call, local arrays, callee-saved registers and
//! the return address. There is no frame pointer.

use crate::ir::{Function, FunctionId};
use crate::target::Context;
use crate::target::x86::abi::{CALLEE_SAVED, STACK_ALIGNMENT, STACK_WORD};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::{SLOT_BYTES, SLOT_OFFSET_LIMIT};
use crate::target::x86::registers::RegisterSet;

/// It leaves room for the caller's arguments within a 32-bit displacement.
const MAX_FRAME_BYTES: u64 = (1 << 31) - (1 << 28);
const _: () = assert!(MAX_FRAME_BYTES < SLOT_OFFSET_LIMIT, "a frame with a clamped slot must be refused");

#[derive(Clone, Copy)]
pub struct Frame {
    /// The callee-saved registers that it holds.
    pub pushed: RegisterSet,
    /// What it takes below those.
    pub bytes: u32,
    /// The offsets from `rsp` of the registers kept across a call, and of the local arrays.
    pub saves: u32,
    pub arrays: u32,
    /// How far the caller's stack pointer is above `rsp`.
    pub depth: u32,
    /// Whether `rsp` is aligned for a call.
    pub is_aligned: bool,
}

impl Frame {
    /// `None` if it is too large.
    pub fn new(context: &Context, id: FunctionId, function: &Function, allocation: &Allocation) -> Option<Frame> {
        let pushed = allocation.used_registers & CALLEE_SAVED;
        let saves = u64::from(allocation.outgoing_bytes) + allocation.slot_bytes.next_multiple_of(SLOT_BYTES.into());
        let arrays = saves + u64::from(SLOT_BYTES * allocation.most_saved);
        let mut bytes = u32::try_from(arrays + u64::from(function.array_bytes))
            .ok()
            .filter(|&it| u64::from(it) <= MAX_FRAME_BYTES)?;

        // The kernel enters a program with no return address on the stack.
        let is_entry = context.module.entry() == Some(id);
        let above = STACK_WORD * (1 + pushed.len());
        let is_aligned = (above + bytes).is_multiple_of(STACK_ALIGNMENT) != is_entry;
        bytes += if allocation.has_calls && !is_aligned { STACK_WORD } else { 0 };
        let (saves, arrays, is_aligned) = (saves as u32, arrays as u32, is_aligned || allocation.has_calls);
        Some(Frame { pushed, bytes, saves, arrays, depth: above + bytes, is_aligned })
    }
}
