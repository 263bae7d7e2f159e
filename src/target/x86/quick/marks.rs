//! The one byte that says where a temporary is.

use crate::target::x86::location::Location;
use crate::target::x86::registers::RegisterSet;

/// A register, by its number as a [`Location`], or one of the constants below.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark(u8);

const _: () = assert!(Mark::COUNT <= u64::BITS, "a mark must fit in a byte, and in a `MarkSet`");

impl Mark {
    /// A constant, an address or a load, none of which is an instruction of its own.
    pub const LEAF: Mark = Mark::of(Location::LEAF);
    pub(super) const UNUSED: Mark = Mark::of(Location::NONE);
    /// A comparison that has been made for the branch after it.
    pub(super) const IN_FLAGS: Mark = Mark::of(Location(Location::RESERVED_END));
    /// It was computed right into the variable that the next instruction stores it to.
    pub const STORED: Mark = Mark(Mark::IN_FLAGS.0 + 1);
    pub(super) const SPILLED: Mark = Mark(Mark::STORED.0 + 1);
    pub(super) const COUNT: u32 = Mark::SPILLED.number() + 1;

    /// `location` is no slot.
    #[inline(always)]
    pub(super) const fn of(location: Location) -> Mark {
        Mark(location.0 as u8)
    }

    #[inline(always)]
    pub(super) const fn number(self) -> u32 {
        self.0 as u32
    }

    /// Of a register or a leaf.
    #[inline(always)]
    pub(super) const fn location(self) -> Location {
        Location(self.number())
    }

    #[inline(always)]
    pub const fn is_register(self) -> bool {
        self.location().is_register()
    }
}

/// A set of registers with room for the other marks, so that a mark can be added with no test of what it is.
#[derive(Clone, Copy)]
pub struct MarkSet(u64);

impl MarkSet {
    pub(super) const ALL: MarkSet = MarkSet(u64::MAX);

    /// Just `mark` if `condition` holds, and otherwise nothing.
    #[inline(always)]
    pub(super) const fn of_if(mark: Mark, condition: bool) -> MarkSet {
        MarkSet((condition as u64) << (mark.number() % u64::BITS))
    }

    #[inline(always)]
    pub(super) const fn add_all(&mut self, other: MarkSet) {
        self.0 |= other.0;
    }

    #[inline(always)]
    pub(super) const fn remove(&mut self, mark: Mark) {
        self.0 &= !MarkSet::of_if(mark, true).0;
    }

    #[inline(always)]
    pub(super) const fn registers(self) -> RegisterSet {
        RegisterSet::from_location_bits(self.0)
    }
}
