//! Where a value is, and what the System V convention says about each register.

use crate::ir::Type;

/// A register, a slot of the frame, or one of a few marks. Integer registers are 0 to 15, as they are encoded, and
/// SSE registers 16 to 31.
///
/// A value of 32 bits or fewer is extended by zeros in a register, and takes four bytes in a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location(pub u32);

/// `RAX`, `RCX` and `XMM15` are never allocated: selection may use them within any one instruction.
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
pub const XMM0: Location = Location(16);
pub const XMM15: Location = Location(31);

/// Sets of registers have one bit for each.
pub const CALLEE_SAVED: u32 = RBX.bit() | RBP.bit() | 0xF000;
pub const ALLOCATABLE_INTEGERS: u32 = 0xFFFF & !(RAX.bit() | RCX.bit() | RSP.bit());
pub const ALLOCATABLE_FLOATS: u32 = 0xFFFF_0000 & !XMM15.bit();

const INTEGER_ARGUMENTS: [Location; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const FLOAT_ARGUMENTS: u32 = 8;
pub const SYSCALL_ARGUMENTS: [Location; 7] = [RAX, RDI, RSI, RDX, R10, R8, R9];

impl Location {
    /// A constant or an address, which is made anew at each use.
    pub const LEAF: Location = Location(32);
    /// A comparison that its user makes or, in a function as it was lowered, finds in the flags.
    pub const FLAGS: Location = Location(33);
    /// A load that its user makes, or an `Element` that is a displacement in its users.
    pub const FOLDED: Location = Location(34);
    pub const NONE: Location = Location(35);
    pub const FIRST_SLOT: u32 = 64;

    /// The slot at `offset` among the function's slots.
    #[inline(always)]
    pub const fn slot(offset: u32) -> Location {
        Location(Location::FIRST_SLOT + offset)
    }

    /// As [`Location::slot`], at any offset. Past the limit on frames it means nothing, and the frame is refused.
    pub fn clamped_slot(offset: u64) -> Location {
        Location::slot(offset.min(1 << 31) as u32)
    }

    /// The lowest register of a set, or `LEAF` if it is empty.
    #[inline(always)]
    pub const fn lowest(set: u32) -> Location {
        Location(set.trailing_zeros())
    }

    #[inline(always)]
    pub const fn scratch(ty: Type) -> Location {
        if ty.is_float() { XMM15 } else { RAX }
    }

    /// Where a function leaves its result.
    #[inline(always)]
    pub const fn result(ty: Type) -> Location {
        if ty.is_float() { XMM0 } else { RAX }
    }

    #[inline(always)]
    pub const fn is_register(self) -> bool {
        self.0 < 32
    }

    #[inline(always)]
    pub const fn is_slot(self) -> bool {
        self.0 >= Location::FIRST_SLOT
    }

    /// Whether this is a register or a slot.
    #[inline(always)]
    pub const fn is_place(self) -> bool {
        self.0.wrapping_sub(32) >= 32
    }

    /// The set of just this register; empty for anything else.
    #[inline(always)]
    pub const fn bit(self) -> u32 {
        (self.is_register() as u32) << (self.0 & 31)
    }
}

/// The registers of a set, lowest first.
pub fn registers(mut set: u32) -> impl Iterator<Item = Location> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| Location::lowest(set));
        set &= set.wrapping_sub(1);
        lowest
    })
}

#[inline(always)]
pub const fn allocatable(ty: Type) -> u32 {
    const SETS: [u32; Type::ALL.len()] = {
        let mut sets = [ALLOCATABLE_INTEGERS; Type::ALL.len()];
        (sets[Type::F32 as usize], sets[Type::F64 as usize]) = (ALLOCATABLE_FLOATS, ALLOCATABLE_FLOATS);
        sets
    };
    SETS[ty as usize]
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
    integers: usize,
    pub floats: u32,
    pub stack_bytes: u32,
}

impl Arguments {
    #[inline]
    pub fn next(&mut self, ty: Type) -> Argument {
        if ty.is_float() && self.floats < FLOAT_ARGUMENTS {
            self.floats += 1;
            Argument::Register(Location(XMM0.0 + self.floats - 1))
        } else if !ty.is_float() && self.integers < INTEGER_ARGUMENTS.len() {
            self.integers += 1;
            Argument::Register(INTEGER_ARGUMENTS[self.integers - 1])
        } else {
            self.stack_bytes += 8;
            Argument::Stack(self.stack_bytes - 8)
        }
    }
}
