//! What an [`Op::Intrinsic`](super::Op::Intrinsic) can ask of the machine.

/// Each has one operand, mostly a `ptr`. None is removed, repeated or moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// Reads a value of the instruction's type at the address.
    LoadVolatile,
    /// Does nothing, but counts as reading and writing any memory, that at the address included.
    Barrier,
    /// A barrier that other processors respect too.
    Fence,
    /// The lowest address of the stack that calls leave alone. The operand is ignored.
    StackEnd,
    /// Makes the address, a multiple of [`Intrinsic::STACK_STEP`], the [`Intrinsic::StackEnd`]. That is never above where it started.
    SetStackEnd,
    /// Its operand is a vector; see [`Lanes`](super::Lanes).
    UpperHalf,
    /// No vector is live here. The operand is ignored.
    EndVectors,
}

impl Intrinsic {
    /// Once the end of the stack has been set, arguments on the stack may need this much alignment.
    pub const STACK_STEP: u32 = 64;

    pub(super) const ALL: [Intrinsic; 7] = {
        use Intrinsic::*;
        [LoadVolatile, Barrier, Fence, StackEnd, SetStackEnd, UpperHalf, EndVectors]
    };

    /// The spelling in IR text.
    pub fn name(self) -> &'static str {
        ["load_volatile", "barrier", "fence", "stack_end", "set_stack_end", "upper_half", "end_vectors"][self as usize]
    }
}
