//! How tightly each operator binds, and the opcode that computes it.

use super::lex::Kind;
use crate::ir::Op;

/// Of a token that follows an operand, or of an operator that waits for one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence(u8);

impl Precedence {
    /// Of an opening bracket, which only its partner ends.
    pub const BRACKET: Precedence = Precedence(0);
    /// Of a token that is no operator.
    pub const CLOSER: Precedence = Precedence(1);
    pub const COMMA: Precedence = Precedence(2);
    pub const ASSIGNMENT: Precedence = Precedence(3);
    pub const CONDITIONAL: Precedence = Precedence(4);
    const OR_ELSE: Precedence = Precedence(5);
    const FIRST_ARITHMETIC: Precedence = Precedence(7);
    pub const PREFIX: Precedence = Precedence(15);
    pub const POSTFIX: Precedence = Precedence(16);

    #[inline(always)]
    pub fn of(kind: Kind) -> Precedence {
        OPERATORS[kind as usize].0
    }

    /// Whether an operator with this takes its last operand before one with `next` takes its first.
    #[inline(always)]
    pub fn binds_before(self, next: Precedence) -> bool {
        self.0 >= next.0 + u8::from(next == Precedence::ASSIGNMENT || next == Precedence::CONDITIONAL)
    }

    /// From `||` to `*`.
    pub fn is_binary(self) -> bool {
        (Precedence::OR_ELSE..Precedence::PREFIX).contains(&self)
    }

    /// From `|` to `*`.
    #[inline(always)]
    pub fn is_arithmetic(self) -> bool {
        (Precedence::FIRST_ARITHMETIC..Precedence::PREFIX).contains(&self)
    }
}

static OPERATORS: [(Precedence, Option<Op>); 256] = {
    use Kind::*;
    const LEVELS: &[&[(Kind, Option<Op>)]] = &[
        &[(Comma, None)],
        &[
            (Assign, None),
            (StarAssign, Some(Op::Mul)),
            (SlashAssign, Some(Op::Div)),
            (PercentAssign, Some(Op::Rem)),
            (PlusAssign, Some(Op::Add)),
            (MinusAssign, Some(Op::Sub)),
            (ShiftLeftAssign, Some(Op::ShiftLeft)),
            (ShiftRightAssign, Some(Op::ShiftRight)),
            (AndAssign, Some(Op::And)),
            (XorAssign, Some(Op::Xor)),
            (OrAssign, Some(Op::Or)),
        ],
        &[(Question, None)],
        &[(OrOr, None)],
        &[(AndAnd, None)],
        &[(Or, Some(Op::Or))],
        &[(Xor, Some(Op::Xor))],
        &[(And, Some(Op::And))],
        &[(Equal, Some(Op::Equal)), (NotEqual, Some(Op::NotEqual))],
        &[
            (Less, Some(Op::Less)),
            (LessEqual, Some(Op::LessEqual)),
            (Greater, Some(Op::Greater)),
            (GreaterEqual, Some(Op::GreaterEqual)),
        ],
        &[(ShiftLeft, Some(Op::ShiftLeft)), (ShiftRight, Some(Op::ShiftRight))],
        &[(Plus, Some(Op::Add)), (Minus, Some(Op::Sub))],
        &[(Star, Some(Op::Mul)), (Slash, Some(Op::Div)), (Percent, Some(Op::Rem))],
        &[],
        &[
            (LeftParen, None),
            (LeftBracket, None),
            (Dot, None),
            (Arrow, None),
            // It stands for a token that may be any.
            (EndOfQueue, None),
            (Increment, Some(Op::Add)),
            (Decrement, Some(Op::Sub)),
        ],
    ];
    assert!(Precedence::COMMA.0 + LEVELS.len() as u8 - 1 == Precedence::POSTFIX.0);
    let (mut all, mut level) = ([(Precedence::CLOSER, None); _], 0);
    while level < LEVELS.len() {
        let mut operators = LEVELS[level];
        while let [(kind, op), rest @ ..] = operators {
            (all[*kind as usize], operators) = ((Precedence(Precedence::COMMA.0 + level as u8), *op), rest);
        }
        level += 1;
    }
    all
};

/// Of a binary operator, a compound assignment, `++` or `--`.
#[inline(always)]
pub fn opcode(kind: Kind) -> Option<Op> {
    OPERATORS[kind as usize].1
}

#[inline(always)]
pub fn takes_floats(op: Op) -> bool {
    use Op::*;
    op.is_among(&[Add, Sub, Mul, Div, Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual])
}

pub fn changes_operand(kind: Kind) -> bool {
    Precedence::of(kind) == Precedence::ASSIGNMENT || matches!(kind, Kind::Increment | Kind::Decrement)
}
