//! The layout of the frame.
//!
//! From `rsp` up: outgoing arguments, slots, registers kept across a call, local arrays, callee-saved registers and
//! the return address. There is no frame pointer, unless the stack grows at run time: `rbp` then keeps what `rsp` was
//! after the prologue.
//!
//! A function that is cut into regions saves every callee-saved register. The part that its regions share lies just
//! below those, and each region adds its own part while it runs.

use std::sync::atomic::Ordering::Relaxed;

use crate::ir::{Function, FunctionId, Inst, Part};
use crate::target::Context;
use crate::target::x86::abi::{CALLEE_SAVED, STACK_ALIGNMENT, STACK_WORD, incoming_bytes};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::{Location, RBP, RSP, SLOT_OFFSET_LIMIT};
use crate::target::x86::registers::RegisterSet;

/// It leaves room for the caller's arguments within a 32-bit displacement.
const MAX_FRAME_BYTES: u64 = (1 << 31) - (1 << 28);
const _: () = assert!(MAX_FRAME_BYTES < SLOT_OFFSET_LIMIT, "a frame with a clamped slot must be refused");

/// The shared part is a multiple of this. A later region is written as if it were no more.
pub const LEAST_SHARED_BYTES: u32 = STACK_ALIGNMENT;
/// How far the caller's stack pointer is above the end of the shared part.
pub const DEPTH_ABOVE_SHARED: u32 = STACK_WORD * (1 + CALLEE_SAVED.len());
const _: () = assert!(DEPTH_ABOVE_SHARED % STACK_ALIGNMENT == STACK_WORD);

/// The size of a shared part that holds `bytes`.
pub fn shared_size(bytes: u32) -> u32 {
    bytes.max(1).next_multiple_of(LEAST_SHARED_BYTES)
}

#[derive(Clone, Copy)]
pub struct Frame {
    /// What all but the outgoing arguments are reached from.
    pub base: Location,
    /// The callee-saved registers that it holds.
    pub pushed: RegisterSet,
    /// What it takes below those.
    pub bytes: u32,
    /// How much of that lies below the shared part.
    pub own_bytes: u32,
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
        let frame = if function.is_region() {
            Frame::of_region(function, allocation)?
        } else {
            Frame::of_whole(context, id, function, allocation)?
        };
        // Only records can pass the room that is left for the caller's arguments.
        let receives_records = context.module.has_stack_records.load(Relaxed) && function.region.part != Part::Later;
        let incoming = if receives_records { incoming_bytes(context.module, id) } else { 0 };
        (frame.depth.saturating_add(incoming) <= i32::MAX as u32).then_some(frame)
    }

    #[inline(always)]
    fn of_whole(context: &Context, id: FunctionId, function: &Function, allocation: &Allocation) -> Option<Frame> {
        let (pushed, [saves, arrays, end]) = (allocation.used_registers & CALLEE_SAVED, allocation.areas(function));
        let mut bytes = (end <= MAX_FRAME_BYTES).then_some(end as u32)?;

        // The kernel enters a program with no return address on the stack.
        let is_entry = context.module.entry() == Some(id);
        let above = STACK_WORD * (1 + pushed.len());
        let is_aligned = (above + bytes).is_multiple_of(STACK_ALIGNMENT) != is_entry;
        bytes += if allocation.has_calls && !is_aligned { STACK_WORD } else { 0 };
        let (saves, arrays, is_aligned) = (saves as u32, arrays as u32, is_aligned || allocation.has_calls);
        let base = if function.has_dynamic_stack { RBP } else { RSP };
        Some(Frame { base, pushed, bytes, own_bytes: bytes, saves, arrays, depth: above + bytes, is_aligned })
    }

    fn of_region(function: &Function, allocation: &Allocation) -> Option<Frame> {
        let ([saves, arrays, _], region) = (allocation.areas(function), &function.region);
        // No region knows the size of another's own part, so each part may have only half.
        (allocation.shared_start().max(region.shared_bytes.into()) <= MAX_FRAME_BYTES / 2).then_some(())?;
        let (own_bytes, saves, arrays) = (allocation.shared_start() as u32, saves as u32, arrays as u32);
        let bytes = own_bytes + shared_size(if region.part == Part::First { region.shared_bytes } else { 0 });
        let depth = DEPTH_ABOVE_SHARED + bytes;
        Some(Frame { base: RSP, pushed: CALLEE_SAVED, bytes, own_bytes, saves, arrays, depth, is_aligned: true })
    }

    /// The offset from `rsp` of the array of an `ArrayAddress`.
    #[inline]
    pub fn array_offset(&self, address: Inst) -> u32 {
        address
            .shared_array_offset()
            .map_or_else(|| self.arrays + address.array_offset(), |offset| self.own_bytes + offset)
    }
}
