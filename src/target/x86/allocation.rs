//! What a register allocator tells instruction selection.

use super::location::{Arguments, Location};
use crate::ir::{Block, BlockId, Function, Inst, Table, Value, Variable, VariableId};

/// Each value has one location for its whole life. A result may share its location with an operand that dies there.
///
/// The quick allocator fills in only what concerns variables and the frame.
#[derive(Default)]
pub struct Allocation {
    pub locations: Table<Inst, Location>,
    pub homes: Table<Variable, Location>,
    /// The instructions that become code, in order. Each terminator ends the next block of `blocks`.
    pub steps: Vec<Value>,
    pub blocks: Vec<BlockId>,
    /// Where control goes on from each block that has no code; the block itself for any other. It may be empty.
    pub destinations: Table<Block, BlockId>,
    /// The blocks to align, in order.
    pub hot_loops: Vec<BlockId>,
    /// Where each parameter that is needed goes on entry.
    pub parameters: Vec<(VariableId, Location)>,
    /// The calls that must keep caller-saved registers, in order, each with that set.
    pub saves: Vec<(Value, u32)>,
    /// The most registers that one call keeps.
    pub most_saved: u32,
    pub slot_bytes: u64,
    /// The most that one call passes on the stack.
    pub outgoing_bytes: u32,
    pub used_registers: u32,
    pub has_calls: bool,
}

impl Allocation {
    pub fn clear(&mut self) {
        self.locations.clear();
        self.homes.clear();
        self.steps.clear();
        self.blocks.clear();
        self.destinations.clear();
        self.hot_loops.clear();
        self.parameters.clear();
        self.saves.clear();
        self.most_saved = 0;
        (self.slot_bytes, self.outgoing_bytes, self.used_registers, self.has_calls) = (0, 0, 0, false);
    }

    /// What to add to a slot's number to have its offset from `rsp`.
    pub fn slot_bias(&self) -> u32 {
        self.outgoing_bytes.wrapping_sub(Location::FIRST_SLOT)
    }

    /// A new slot for a value of any type.
    pub fn new_slot(&mut self) -> Location {
        self.slot_bytes = self.slot_bytes.next_multiple_of(8) + 8;
        Location::clamped_slot(self.slot_bytes - 8)
    }
}

#[inline]
pub fn stack_bytes(function: &Function, call: Inst) -> u32 {
    let mut arguments = Arguments::default();
    if call.run().len() > 6 {
        function.arguments[call.run()].iter().for_each(|&argument| _ = arguments.next(function.ty(argument)));
    }
    arguments.stack_bytes
}

/// The bytes that an `Element` adds to its base, if that is a constant small enough to join any other displacement.
pub fn displacement(function: &Function, element: Inst) -> Option<i32> {
    let index = i16::try_from(function.constant(element.value(1))? as i64).ok()?;
    Some(i32::from(index) * element.args[2] as i32)
}
