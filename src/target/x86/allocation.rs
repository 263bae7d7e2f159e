//! All that instruction selection needs from a register allocator: an [`Allocation`] before it starts, and a
//! [`Placement`] to ask as it goes.

use super::abi::{STACK_ALIGNMENT, STACK_WORD};
use super::location::{Location, RBP, SLOT_BYTES};
use super::registers::RegisterSet;
use crate::ir::{BlockId, Function, Inst, Intrinsic, Lanes, Table, Type, Value, Variable, VariableId};

/// Where the variables are, and what the frame must hold.
#[derive(Default)]
pub struct Allocation {
    pub homes: Table<Variable, Location>,
    /// Where each parameter, or import, that is needed goes on entry.
    pub parameters: Vec<(VariableId, Location)>,
    /// The most registers that are saved across one call.
    pub most_saved: u32,
    pub slot_bytes: u64,
    /// The most that one call passes on the stack.
    pub outgoing_bytes: u32,
    pub used_registers: RegisterSet,
    pub has_calls: bool,
    /// In a region: the offset from `rsp` of the shared part of the frame.
    shared_start: u64,
}

impl Allocation {
    pub fn clear(&mut self) {
        self.homes.clear();
        self.parameters.clear();
        (self.most_saved, self.slot_bytes, self.outgoing_bytes) = (0, 0, 0);
        (self.used_registers, self.has_calls) = (RegisterSet::EMPTY, false);
    }

    /// Sets the frame pointer aside, and makes the end of the outgoing arguments a place where the stack may grow.
    pub fn prepare_dynamic_stack(&mut self) {
        self.used_registers |= RegisterSet::of(RBP);
        (self.outgoing_bytes, self.has_calls) = (self.outgoing_bytes.next_multiple_of(Intrinsic::STACK_STEP), true);
    }

    /// What to add to a slot's number to have its offset from `rsp`.
    pub fn slot_bias(&self) -> u32 {
        self.outgoing_bytes.wrapping_sub(Location::FIRST_SLOT)
    }

    /// The offsets from `rsp` of the registers kept across a call, of the local arrays, and of the end of those.
    #[inline]
    pub fn areas(&self, function: &Function) -> [u64; 3] {
        let saves = u64::from(self.outgoing_bytes) + self.slot_bytes.next_multiple_of(SLOT_BYTES.into());
        let arrays = saves + u64::from(SLOT_BYTES * self.most_saved);
        [saves, arrays, arrays + u64::from(function.array_bytes)]
    }

    /// Once a region has all its slots, puts the shared part above its own. `rsp` is a word short of aligned at a cut,
    /// and aligned within a region.
    pub fn place_shared(&mut self, function: &Function) {
        let [.., end] = self.areas(function);
        self.shared_start = end.next_multiple_of(STACK_ALIGNMENT.into()) + u64::from(STACK_WORD);
        for at in 0..self.homes.len() {
            self.homes.as_mut_slice()[at] = self.settled(self.homes.as_slice()[at]);
        }
        let live_in = function.region.variables.iter().filter(|shared| function.variables[shared.variable].is_live_in);
        self.parameters.extend(live_in.map(|shared| (shared.variable, self.homes[shared.variable])));
    }

    /// What `location` stands for, if it is [`Location::shared`].
    #[inline]
    pub fn settled(&self, location: Location) -> Location {
        location.shared_offset().map_or(location, |offset| self.shared_slot(offset))
    }

    pub fn shared_start(&self) -> u64 {
        self.shared_start
    }

    pub fn shared_slot(&self, offset: u32) -> Location {
        Location::clamped_slot(self.shared_start - u64::from(self.outgoing_bytes) + u64::from(offset))
    }

    pub fn add_slot_for(&mut self, ty: Type) -> Location {
        Location::clamped_slot(self.add_slots(if ty == Type::Vector { Lanes::MOST_BYTES / SLOT_BYTES } else { 1 }))
    }

    /// Adds `count` slots, each for a scalar of any type, and returns the offset of the first.
    pub fn add_slots(&mut self, count: u32) -> u64 {
        let first = self.slot_bytes.next_multiple_of(SLOT_BYTES.into());
        self.slot_bytes = first + u64::from(SLOT_BYTES) * u64::from(count);
        first
    }
}

/// Where the values are. Selection is compiled once for each implementation, so asking costs no dispatch.
///
/// The methods with bodies suit an allocator that takes no phis and leaves the blocks as they are.
pub trait Placement {
    /// Where `value` is at the current step. A result may share its location with an operand that dies there.
    fn location(&self, value: Value) -> Location;

    /// The caller-saved registers that hold values across `call`, whose own value goes to `result`. It is asked once
    /// for each call that returns, in order.
    fn saved_across(&mut self, call: Value, result: Location) -> RegisterSet;

    /// If not, no edge has moves.
    fn has_phis(&self) -> bool {
        false
    }

    /// The moves that the phis of `_to` put on the edge from `_from`: each a place, and the value that goes there.
    fn edge_moves(&self, _from: BlockId, _to: BlockId) -> impl Iterator<Item = (Location, Value)> + use<Self> {
        std::iter::empty()
    }

    /// Where a jump to `block` should go: another block, if that one has been left out.
    fn destination(&self, block: BlockId) -> BlockId {
        block
    }

    /// Whether `_block` starts a loop that is worth aligning. It is asked once for each block after the entry, in order.
    fn should_align(&mut self, _block: BlockId) -> bool {
        false
    }
}

/// The bytes that an `Element` adds to its base, if that is a constant small enough to join any other displacement.
/// Such an `Element` may be [`Location::FOLDED`] into all its users.
pub fn displacement(function: &Function, element: Inst) -> Option<i32> {
    near_offset(function.constant(element.index())?, element.element_size())
}

/// The offset of the element that has the constant `index`, if two such and an offset into the frame fit a displacement.
#[inline(always)]
pub fn near_offset(index: u64, size: u32) -> Option<i32> {
    const LIMIT: u64 = 1 << 27;
    let bytes = index.wrapping_mul(size.into()) as i64;
    (bytes.unsigned_abs() < LIMIT).then_some(bytes as i32)
}
