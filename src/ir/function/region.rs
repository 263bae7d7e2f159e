//! What ties a region to the rest of its function.
//!
//! A long function is cut into regions, each a [`Function`](super::Function) of its own that ends in `NextRegion`.
//! They share a part of the frame, where variables and arrays wait from one region to another.

use super::{Variable, VariableId};
use crate::ir::Table;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    /// The function is not cut.
    #[default]
    Whole,
    /// It takes the arguments, and sets up the frame.
    First,
    Later,
}

/// A variable that other regions can name.
#[derive(Clone, Copy, Debug)]
pub struct SharedVariable {
    /// It is the same in each region, and no other shared variable or array has it.
    pub number: u32,
    pub variable: VariableId,
    pub first_use: FirstUse,
}

impl SharedVariable {
    pub fn is_imported(&self) -> bool {
        self.first_use != FirstUse::Declaration
    }
}

/// What a region first does with a shared variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstUse {
    Declaration,
    /// This is always safe to say of an import.
    Load,
    /// A store that every later instruction comes after.
    Store,
    /// A store that control may go round.
    ConditionalStore,
}

/// An array that other regions can name.
#[derive(Clone, Copy, Debug)]
pub struct SharedArray {
    pub number: u32,
    /// As its `ArrayAddress` has them.
    pub offset: u32,
    pub size: u32,
    /// Whether a function of another object may keep its address.
    pub may_be_lent: bool,
}

impl SharedArray {
    /// Set in the offset of an `ArrayAddress` whose array lies in the shared part of the frame. Until it has a place
    /// there, the other bits are its number.
    pub const FLAG: u32 = 1 << 31;

    pub fn is_imported(&self) -> bool {
        self.offset & SharedArray::FLAG != 0
    }
}

/// Where a variable waits, as offsets in the shared part of the frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slots {
    /// Before a later region, if it is [live in](Variable::is_live_in).
    pub before: u32,
    /// After the region, if it is [live out](Variable::is_live_out).
    pub after: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Region {
    pub part: Part,
    /// Each region has the function's parameters as its first variables, and they come first here.
    pub variables: Vec<SharedVariable>,
    pub arrays: Vec<SharedArray>,
    /// It has no entries for the variables that passes add.
    pub slots: Table<Variable, Slots>,
    /// The room that this region and the later ones share. For the first, that is all of it.
    pub shared_bytes: u32,
    /// Whether any region exports an array, and whether any exports a variable that holds an address.
    pub may_share_arrays: bool,
    pub may_share_addresses: bool,
}

impl Region {
    pub(super) fn clear(&mut self) {
        self.variables.clear();
        self.arrays.clear();
        self.slots.clear();
        (self.part, self.shared_bytes) = (Part::Whole, 0);
        (self.may_share_arrays, self.may_share_addresses) = (false, false);
    }
}
