//! Vectors. Only `vectorise` makes them, no pass follows that, and a target gets only those that it has asked for.
//!
//! An instruction that has [`Lanes`] does its work on each of them. They lie in order in the low bytes of a
//! [`Type::Vector`], whose other bytes mean nothing. An operand is read as the user's lanes, whatever its own were.
//!
//! | Opcode | On lanes |
//! |---|---|
//! | `LoadElement`, `StoreElement` | The elements from the index on, at any alignment |
//! | `And`, `Or`, `Xor` | The bits, of floats too |
//! | `ShiftLeft`, `ShiftRight` | By a scalar constant that is less than the width of a lane |
//! | A comparison | A *mask*: all ones in each lane where it is true, and zeros elsewhere |
//! | `Convert` of a scalar | That in every lane |
//! | `Convert` to a scalar | The first lane |
//! | [`Inst::convert_lanes`](super::Inst::convert_lanes) | As `Convert`, but never from a float to an integer |
//! | [`Intrinsic::UpperHalf`](super::Intrinsic::UpperHalf) | The later half of twice as many lanes |
//! | `Phi`, and other arithmetic | As on scalars |
//!
//! No vector is live across a call or an [`Intrinsic::EndVectors`](super::Intrinsic::EndVectors), which follows each
//! loop that uses them.

use std::fmt;

use super::Type;

/// Some numbers of one type. The count is a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Lanes {
    pub ty: Type,
    pub count: u8,
}

impl Lanes {
    /// Those of an instruction on scalars.
    pub const NONE: Lanes = Lanes { ty: Type::Void, count: 0 };
    /// Memory is never read or written in fewer.
    pub const FEWEST_BYTES: u32 = 4;
    /// The most that a vector holds on any target.
    pub const MOST_BYTES: u32 = 32;

    #[inline(always)]
    pub const fn is_some(self) -> bool {
        self.count != 0
    }

    pub const fn bytes(self) -> u32 {
        self.ty.size() * self.count as u32
    }

    /// As many of another type.
    pub const fn of(self, ty: Type) -> Lanes {
        Lanes { ty, ..self }
    }
}

impl fmt::Display for Lanes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}]", self.ty, self.count)
    }
}
