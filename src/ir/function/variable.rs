//! The scalar variables of a function.

use la_arena::Idx;

use crate::ir::{Name, Type};

pub type VariableId = Idx<Variable>;

/// A slot that `Load` reads and `Store` writes. No address refers to one.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub struct Variable {
    /// Empty if the compiler made the variable up.
    pub name: Name,
    pub ty: Type,
    /// Its place in the function's `variable_bytes`, a multiple of [`Variable::ALIGNMENT`].
    /// Variables whose scopes do not meet may share an offset, and so a register.
    pub offset: u32,
    /// How busy it is: its loads and stores, weighted by the depth of their loops.
    pub weight: u32,
    /// In a lowered function, it has no more loads and stores than these. Otherwise they mean nothing.
    pub loads: u32,
    pub stores: u32,
    /// In a lowered function, a variable that is declared between statements and outside loops begins a *phase*, which
    /// lasts until the next does. No value, and no loop, spans two phases.
    pub begins_phase: bool,
    /// It is not accessed after this phase. They count from 0, which holds the parameters.
    pub last_phase: u32,
    /// In a region: its value on entry may be loaded, or be the one that it passes on.
    pub is_live_in: bool,
    /// In a region: it is written here, and a later region may read that.
    pub is_live_out: bool,
}

impl Variable {
    /// The least size and alignment of a variable.
    pub const ALIGNMENT: u32 = 4;
    /// The size and alignment that suit a variable of any type.
    pub const MAX_SIZE: u32 = 8;

    pub fn new(name: Name, ty: Type, offset: u32) -> Variable {
        let (begins_phase, is_live_in, is_live_out) = (false, false, false);
        Variable {
            name,
            ty,
            offset,
            weight: 0,
            loads: 0,
            stores: 0,
            begins_phase,
            last_phase: 0,
            is_live_in,
            is_live_out,
        }
    }

    /// The room that one of type `ty` takes, which is also its alignment.
    #[inline]
    pub fn size_for(ty: Type) -> u32 {
        ty.size().max(Variable::ALIGNMENT)
    }

    /// The first offset from `free` on that suits one of type `ty`.
    #[inline]
    pub fn aligned(ty: Type, free: u32) -> u32 {
        // Sizes are powers of two, so a mask replaces the division in `next_multiple_of`.
        let mask = Variable::size_for(ty) - 1;
        (free + mask) & !mask
    }
}

const _: () = assert!(size_of::<Variable>() == 32);

const _: () = {
    let mut at = 0;
    while at < Type::ALL.len() {
        assert!(Type::ALL[at].size() <= Variable::MAX_SIZE);
        at += 1;
    }
};
