//! Scalars on the direct path, and the binary operators between them.

use std::hint::select_unpredictable;

use crate::front::si::check::Scalar;
use crate::front::si::check::operator::OPERATORS;
use crate::front::si::syntax::{Binding, CLOSES, Kind};
use crate::ir::{Builder, Inst, Op, Value, VariableId, id, index};

/// A scalar operand, with flags that say whether an operator that uses it may fold.
///
/// It is one word, so that it stays in a register. A struct would be stored by fields and loaded whole, which stalls.
/// From the low end it holds the value, the type, the flags and 16 bits of identity.
#[derive(Clone, Copy)]
pub struct Term(u64);

const TYPE_SHIFT: u32 = 32;
const FLAGS_SHIFT: u32 = 40;
const IDENTITY_SHIFT: u32 = 48;

/// By number, with room for any four bits.
const TYPES: [Scalar; 16] = {
    let (mut types, mut named) = ([Scalar::Error; _], Scalar::NAMED.as_slice());
    while let &[ty, ref rest @ ..] = named {
        (types[ty as usize], named) = (ty, rest);
    }
    types
};

/// It is made of literals, so its place may yet change its type.
pub const LITERAL: u8 = 1;
/// It may be zero, or `constant-fold` may change it, so any operator that takes it may fold.
pub const MAY_FOLD: u8 = 2;
/// It is the literal 1.
const ONE: u8 = 4;

impl Term {
    pub const NOTHING: Term = Term((Scalar::Void as u64) << TYPE_SHIFT);

    /// `identity` is equal for two loads of one variable, and seldom otherwise, so that `x - x` is found.
    #[inline(always)]
    fn new(value: Value, ty: Scalar, flags: u8, identity: u16) -> Term {
        let facts = (ty as u64) << TYPE_SHIFT | u64::from(flags) << FLAGS_SHIFT;
        Term(index(value) as u64 | facts | u64::from(identity) << IDENTITY_SHIFT)
    }

    #[inline(always)]
    pub fn variable(value: Value, variable: VariableId, ty: Scalar) -> Term {
        Term::new(value, ty, 0, index(variable) as u16)
    }

    #[inline(always)]
    pub fn computed(value: Value, ty: Scalar) -> Term {
        Term::new(value, ty, 0, !(index(value) as u16))
    }

    #[inline(always)]
    pub fn integer(value: Value, magnitude: u64) -> Term {
        /// For 0, for 1, and for any larger magnitude.
        const FLAGS: &[u8; 3] = &[LITERAL | MAY_FOLD, LITERAL | ONE, LITERAL];
        Term::new(value, Scalar::Int, FLAGS[magnitude.min(2) as usize], 0)
    }

    /// Adds `flags` to those that it has.
    #[inline(always)]
    pub fn with_flags(self, flags: u8) -> Term {
        Term(self.0 | u64::from(flags) << FLAGS_SHIFT)
    }

    /// This term after a conversion, which folds if the term does.
    pub fn converted(self, value: Value, ty: Scalar) -> Term {
        Term::new(value, ty, self.flags(), self.identity())
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        id(self.0 as u32)
    }

    #[inline(always)]
    pub fn ty(self) -> Scalar {
        TYPES[usize::from(self.type_number()) % TYPES.len()]
    }

    #[inline(always)]
    pub fn has_type(self, ty: Scalar) -> bool {
        self.type_number() == ty as u8
    }

    #[inline(always)]
    pub fn flags(self) -> u8 {
        (self.0 >> FLAGS_SHIFT) as u8
    }

    #[inline(always)]
    pub fn is_literal(self) -> bool {
        self.flags() & LITERAL != 0
    }

    #[inline(always)]
    fn type_number(self) -> u8 {
        (self.0 >> TYPE_SHIFT) as u8
    }

    #[inline(always)]
    fn identity(self) -> u16 {
        (self.0 >> IDENTITY_SHIFT) as u16
    }
}

/// What the direct path needs to know of a token that follows an operand.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Rule {
    /// By the type of the operands, from `Bool` on; `Void` if it takes no such.
    results: [Scalar; Scalar::NAMED.len() - 1],
    op: Op,
    /// The loosest operators that it closes.
    pub binding: Binding,
    /// It may fold if either operand has one of these flags.
    folds_with: u8,
    /// One if it may fold when its operands are equal.
    folds_if_equal: u8,
    /// The flags that its result keeps, if both operands have them.
    keeps: u8,
}

const _: () = assert!(size_of::<Rule>() == 16, "a rule has room for 11 scalar types");

pub static RULES: [Rule; Kind::COUNT] = {
    let (mut rules, mut kind) = ([Rule::of(0); _], 0);
    while kind < Kind::COUNT {
        rules[kind] = Rule::of(kind);
        kind += 1;
    }
    rules[Kind::Comma as usize].binding = Binding::Conditional;
    rules[Kind::RightBracket as usize].binding = Binding::Conditional;
    // The only name that may follow an operand is `as`.
    rules[Kind::Name as usize].binding = Binding::Prefix;
    rules
};

impl Rule {
    const fn of(kind: usize) -> Rule {
        let (op, types) = OPERATORS[kind];
        let (mut results, mut named) = ([Scalar::Void; _], Scalar::NAMED.as_slice());
        while let &[ty, ref rest @ ..] = named {
            if types.holds(ty) {
                results[ty as usize - Scalar::Bool as usize] = if op.is_comparison() { Scalar::Bool } else { ty };
            }
            named = rest;
        }
        Rule {
            results,
            op,
            binding: CLOSES[kind],
            folds_with: if matches!(op, Op::Mul | Op::Div) { MAY_FOLD | ONE } else { MAY_FOLD },
            folds_if_equal: matches!(op, Op::Sub) as u8,
            keeps: if op.is_comparison() { 0 } else { LITERAL },
        }
    }

    /// Adds the instruction, if the operands share a type that it takes.
    #[inline(always)]
    pub fn apply(&self, builder: &mut Builder, left: Term, right: Term) -> Option<Term> {
        let ty = *self.results.get(usize::from(right.type_number()).wrapping_sub(Scalar::Bool as usize))?;
        if left.type_number() != right.type_number() || ty == Scalar::Void {
            return None;
        }
        let value = builder.add_unlisted(Inst::binary(self.op, ty.machine(), left.value(), right.value()));
        let both_literal = left.flags() & right.flags() & LITERAL;
        let cancel = select_unpredictable(left.identity() == right.identity(), self.folds_if_equal, 0);
        let result = Term::computed(value, ty);
        if (left.flags() | right.flags()) & self.folds_with | both_literal | cancel != 0 {
            builder.list_for_folding(value);
            return Some(result.with_flags(MAY_FOLD | both_literal & self.keeps));
        }
        Some(result)
    }
}
