//! Where a value is.

use crate::ir::Variable;

/// A register, a slot of the frame, or the reason why a value has neither. The integer registers come first, as they
/// are encoded, and then the SSE registers.
///
/// A value of fewer than 32 bits is extended to that many, by its sign if it has one. Any of 32 bits is extended by zeros
/// in a register, and takes four bytes in a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location(pub u32);

pub const RAX: Location = Location(0);
pub const RCX: Location = Location(1);
pub const RDX: Location = Location(2);
pub const RBX: Location = Location(3);
pub const RSP: Location = Location(4);
pub const RBP: Location = Location(5);
pub const RSI: Location = Location(6);
pub const RDI: Location = Location(7);
pub const R8: Location = Location(8);
pub const R9: Location = Location(9);
pub const R10: Location = Location(10);
pub const R11: Location = Location(11);
pub const R12: Location = Location(12);
pub const R15: Location = Location(15);
pub const XMM0: Location = Location::xmm(0);
pub const XMM1: Location = Location::xmm(1);
pub const XMM15: Location = Location::xmm(15);

pub const REGISTERS_PER_CLASS: u32 = 16;
pub const REGISTER_COUNT: u32 = XMM15.0 + 1;

/// The room for one spilled value or saved register, whatever its type.
pub const SLOT_BYTES: u32 = 8;
/// Variables are packed more tightly than that: the offset of any slot is a multiple of this.
pub const SLOT_ALIGNMENT: u32 = Variable::ALIGNMENT;
/// An offset that no accepted frame reaches.
pub const SLOT_OFFSET_LIMIT: u64 = 1 << 31;

const _: () = assert!(Variable::MAX_SIZE <= SLOT_BYTES, "widen the slots, and the moves that fill them");
const _: () = assert!(Location::RESERVED_END <= Location::FIRST_SLOT);

impl Location {
    /// A constant or an address, which is materialised at each use.
    pub const LEAF: Location = Location(REGISTER_COUNT);
    /// A comparison that each user makes for itself, in the flags.
    pub const FLAGS: Location = Location(REGISTER_COUNT + 1);
    /// A load that is a memory operand of its user, or an `Element` that is a displacement in its users.
    pub const FOLDED: Location = Location(REGISTER_COUNT + 2);
    /// A value that is unused, or has yet to be placed.
    pub const NONE: Location = Location(REGISTER_COUNT + 3);
    /// The first number after the registers and the constants above.
    pub const RESERVED_END: u32 = Location::NONE.0 + 1;
    pub const FIRST_SLOT: u32 = 64;
    const FIRST_SHARED: u32 = Location::FIRST_SLOT + SLOT_OFFSET_LIMIT as u32 + 1;

    #[inline(always)]
    pub const fn xmm(number: u32) -> Location {
        Location(REGISTERS_PER_CLASS + number)
    }

    /// The slot at `offset` among the function's slots.
    #[inline(always)]
    pub const fn slot(offset: u32) -> Location {
        Location(Location::FIRST_SLOT + offset)
    }

    /// As [`Location::slot`], at any offset. Past the limit it means nothing, and the frame is refused.
    pub fn clamped_slot(offset: u64) -> Location {
        Location::slot(offset.min(SLOT_OFFSET_LIMIT) as u32)
    }

    /// Stands for the slot at `offset` in the shared part of the frame, until the size of the rest is known.
    pub fn shared(offset: u32) -> Location {
        Location(Location::FIRST_SHARED.saturating_add(offset))
    }

    /// Of what [`Location::shared`] gave.
    #[inline]
    pub fn shared_offset(self) -> Option<u32> {
        self.0.checked_sub(Location::FIRST_SHARED)
    }

    /// Of a slot.
    #[inline(always)]
    pub const fn slot_offset(self) -> u32 {
        self.0 - Location::FIRST_SLOT
    }

    #[inline(always)]
    pub const fn is_register(self) -> bool {
        self.0 < REGISTER_COUNT
    }

    #[inline(always)]
    pub const fn is_slot(self) -> bool {
        self.0 >= Location::FIRST_SLOT
    }

    /// Whether this is a register or a slot. It is one comparison.
    #[inline(always)]
    pub const fn is_place(self) -> bool {
        self.0.wrapping_sub(REGISTER_COUNT) >= Location::FIRST_SLOT - REGISTER_COUNT
    }
}
