//! Classes and sets of registers.

use std::hint::select_unpredictable;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

use super::location::{Location, R15, RAX, RCX, REGISTER_COUNT, RSP, XMM0, XMM15};
use crate::ir::Type;

const INTEGER_REGISTERS: RegisterSet = RegisterSet::range(RAX, R15);
const SSE_REGISTERS: RegisterSet = RegisterSet::range(XMM0, XMM15);
/// The stack pointer, and the scratch registers, which selection may use within any one instruction.
const NEVER_ALLOCATED: RegisterSet = RegisterSet::from_list(&[RSP, RAX, RCX, XMM15]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RegisterClass {
    Integer,
    Sse,
}

impl RegisterClass {
    pub const COUNT: usize = RegisterClass::Sse as usize + 1;

    /// The class that holds values of `ty`.
    #[inline(always)]
    pub const fn of(ty: Type) -> RegisterClass {
        match ty {
            Type::Void
            | Type::Bool
            | Type::I8
            | Type::U8
            | Type::I16
            | Type::U16
            | Type::I32
            | Type::U32
            | Type::I64
            | Type::U64
            | Type::Ptr => RegisterClass::Integer,
            Type::F32 | Type::F64 | Type::Vector => RegisterClass::Sse,
        }
    }

    #[inline(always)]
    pub const fn of_register(register: Location) -> RegisterClass {
        if register.0 < XMM0.0 { RegisterClass::Integer } else { RegisterClass::Sse }
    }

    #[inline(always)]
    pub const fn allocatable(self) -> RegisterSet {
        match self {
            RegisterClass::Integer => INTEGER_REGISTERS.without(NEVER_ALLOCATED),
            RegisterClass::Sse => SSE_REGISTERS.without(NEVER_ALLOCATED),
        }
    }
}

#[inline(always)]
pub const fn is_sse(ty: Type) -> bool {
    matches!(RegisterClass::of(ty), RegisterClass::Sse)
}

/// The registers that an allocator may give to a value of `ty`.
#[inline(always)]
pub const fn allocatable(ty: Type) -> RegisterSet {
    const SETS: [RegisterSet; Type::ALL.len()] = {
        let (mut sets, mut at) = ([RegisterSet::EMPTY; _], 0);
        while at < Type::ALL.len() {
            sets[Type::ALL[at] as usize] = RegisterClass::of(Type::ALL[at]).allocatable();
            at += 1;
        }
        sets
    };
    SETS[ty as usize]
}

#[inline(always)]
pub const fn scratch_register(ty: Type) -> Location {
    match RegisterClass::of(ty) {
        RegisterClass::Integer => RAX,
        RegisterClass::Sse => XMM15,
    }
}

/// One bit for each register. `|`, `&` and `-` are union, intersection and difference.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct RegisterSet(u32);

const _: () = assert!(REGISTER_COUNT == u32::BITS, "a `RegisterSet` has exactly one bit for each register");

impl RegisterSet {
    pub const EMPTY: RegisterSet = RegisterSet(0);
    pub const ALL: RegisterSet = RegisterSet(u32::MAX);

    /// Just `location`, or nothing if that is no register.
    #[inline(always)]
    pub const fn of(location: Location) -> RegisterSet {
        RegisterSet((location.is_register() as u32) << (location.0 % REGISTER_COUNT))
    }

    /// The registers among `bits`, which has one for each location from the first.
    #[inline(always)]
    pub const fn from_location_bits(bits: u64) -> RegisterSet {
        RegisterSet(bits as u32)
    }

    pub const fn from_list(registers: &[Location]) -> RegisterSet {
        match registers {
            [] => RegisterSet::EMPTY,
            [first, rest @ ..] => RegisterSet::of(*first).with(RegisterSet::from_list(rest)),
        }
    }

    /// Both ends are included.
    pub const fn range(first: Location, last: Location) -> RegisterSet {
        RegisterSet::from_location_bits((2 << last.0) - (1 << first.0))
    }

    /// `|`, for constants.
    #[inline(always)]
    pub const fn with(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 | other.0)
    }

    /// `-`, for constants.
    #[inline(always)]
    pub const fn without(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 & !other.0)
    }

    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub const fn contains(self, location: Location) -> bool {
        self.0 & RegisterSet::of(location).0 != 0
    }

    /// This set, or `fallback` if this is empty. It takes no branch.
    #[inline(always)]
    pub fn or(self, fallback: RegisterSet) -> RegisterSet {
        select_unpredictable(self.is_empty(), fallback, self)
    }

    #[inline(always)]
    pub const fn lowest(self) -> Option<Location> {
        if self.is_empty() { None } else { Some(Location(self.0.trailing_zeros())) }
    }

    #[inline(always)]
    pub fn pop_lowest(&mut self) -> Option<Location> {
        let lowest = self.lowest()?;
        self.0 &= self.0 - 1;
        Some(lowest)
    }

    #[inline(always)]
    pub fn pop_highest(&mut self) -> Option<Location> {
        let highest = self.0.checked_ilog2()?;
        self.0 ^= 1 << highest;
        Some(Location(highest))
    }

    /// Lowest first.
    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = Location> {
        std::iter::from_fn(move || self.pop_lowest())
    }
}

impl BitOr for RegisterSet {
    type Output = RegisterSet;

    #[inline(always)]
    fn bitor(self, other: RegisterSet) -> RegisterSet {
        self.with(other)
    }
}

impl BitAnd for RegisterSet {
    type Output = RegisterSet;

    #[inline(always)]
    fn bitand(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 & other.0)
    }
}

impl Sub for RegisterSet {
    type Output = RegisterSet;

    #[inline(always)]
    fn sub(self, other: RegisterSet) -> RegisterSet {
        self.without(other)
    }
}

impl BitOrAssign for RegisterSet {
    #[inline(always)]
    fn bitor_assign(&mut self, other: RegisterSet) {
        *self = self.with(other);
    }
}

impl SubAssign for RegisterSet {
    #[inline(always)]
    fn sub_assign(&mut self, other: RegisterSet) {
        *self = self.without(other);
    }
}
