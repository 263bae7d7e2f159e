//! What a conditional instruction tests in the flags.

/// A condition code, as it is encoded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Condition(u8);

impl Condition {
    pub const OVERFLOW: Condition = Condition(0);
    pub const BELOW: Condition = Condition(2);
    pub const ABOVE_EQUAL: Condition = Condition(3);
    pub const EQUAL: Condition = Condition(4);
    pub const NOT_EQUAL: Condition = Condition(5);
    pub const BELOW_EQUAL: Condition = Condition(6);
    pub const ABOVE: Condition = Condition(7);
    pub const SIGN: Condition = Condition(8);
    pub const PARITY: Condition = Condition(10);
    pub const LESS: Condition = Condition(12);
    pub const GREATER_EQUAL: Condition = Condition(13);
    pub const LESS_EQUAL: Condition = Condition(14);
    pub const GREATER: Condition = Condition(15);

    /// What an unconditional jump has.
    pub(super) const ALWAYS: Condition = Condition(16);

    #[inline(always)]
    pub(super) fn code(self) -> u8 {
        self.0
    }

    /// A condition and its opposite differ in the lowest bit.
    #[inline(always)]
    pub fn inverted(self) -> Condition {
        Condition(self.0 ^ 1)
    }

    /// What holds when the operands of the comparison are exchanged.
    pub fn swapped(self) -> Condition {
        match self {
            Condition::BELOW => Condition::ABOVE,
            Condition::BELOW_EQUAL => Condition::ABOVE_EQUAL,
            Condition::ABOVE => Condition::BELOW,
            Condition::ABOVE_EQUAL => Condition::BELOW_EQUAL,
            Condition::LESS => Condition::GREATER,
            Condition::LESS_EQUAL => Condition::GREATER_EQUAL,
            Condition::GREATER => Condition::LESS,
            Condition::GREATER_EQUAL => Condition::LESS_EQUAL,
            _ => self,
        }
    }
}
