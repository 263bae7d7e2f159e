//! The precedence of operators, which the parser and the direct path share.

use super::token::Kind;

/// How tightly an operator binds, loosest first. Those up to `Arm` are brackets, which no operator closes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Binding {
    /// The bottom of the stack, where nothing is open.
    Outermost,
    Parentheses,
    Arguments,
    Brackets,
    List,
    /// In the braces of a struct literal.
    Fields,
    /// Between a `?` and its `:`.
    Arm,
    Conditional,
    Or,
    And,
    Equality,
    Ordering,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Prefix,
    /// Tighter than any operator, for a token that completes none.
    Nothing,
}

/// For a token after an operand: it completes the waiting operators that bind at least this tightly. For a binary
/// operator that is its own precedence. `&&`, `||` and `?` are left out, since they also branch.
pub static CLOSES: [Binding; Kind::COUNT] = Kind::table(
    Binding::Nothing,
    &[
        (&[Kind::Semicolon, Kind::RightParen], Binding::Conditional),
        (&[Kind::EqualEqual, Kind::BangEqual], Binding::Equality),
        (&[Kind::Less, Kind::LessEqual, Kind::Greater, Kind::GreaterEqual], Binding::Ordering),
        (&[Kind::Pipe], Binding::BitOr),
        (&[Kind::Caret], Binding::BitXor),
        (&[Kind::Ampersand], Binding::BitAnd),
        (&[Kind::ShiftLeft, Kind::ShiftRight], Binding::Shift),
        (&[Kind::Plus, Kind::Minus], Binding::Sum),
        (&[Kind::Star, Kind::Slash, Kind::Percent], Binding::Product),
    ],
);
