//! Takes the elements of a table from tokens straight to bytes, if they hold only numbers and names of constants.
//!
//! It reports nothing. Whatever it declines goes to the parser and the checker, which define the meaning.

use std::ops::Range;

use crate::front::name_table::Key;
use crate::front::si::check::literal::{is_named_float, number_bits};
use crate::front::si::check::{Meaning, Outer, Scalar};
use crate::front::si::syntax::lexer::LOOKAHEAD;
use crate::front::si::syntax::{Kind, Token, literal};
use crate::ir::{Field, ShapeId, ShapeKind};
use crate::support::source::{File, Span};

/// A longer element is not remembered.
const MOST_GAPS: usize = 64;

/// An open list or struct literal.
#[derive(Clone, Copy)]
enum Open<'a> {
    List {
        element: ShapeId,
        size: u32,
        /// The offsets of the next element, and of the array's end.
        next: u32,
        end: u32,
    },
    Literal {
        record: ShapeId,
        fields: &'a [Field],
        offset: u32,
        /// A bit for each of the first 64 fields that has been named.
        named: u64,
        /// Any others must come in order, from this place on.
        next: u32,
    },
}

/// The text of an element from one scalar to the next, or to its end.
#[derive(Clone, Copy)]
struct Gap<'a> {
    text: &'a [u8],
    tokens: usize,
    /// The type and the offset of the scalar after it.
    then: Option<(Scalar, u32)>,
}

pub struct Plain<'a> {
    outer: Outer<'a>,
    file: File<'a>,
    tokens: &'a [Token],
    /// Those around the innermost.
    open: Vec<Open<'a>>,
    /// Those of the last element. The next one often differs only in its scalars.
    gaps: Vec<Gap<'a>>,
}

impl<'a> Plain<'a> {
    pub fn new(outer: Outer<'a>, file: File<'a>, tokens: &'a [Token]) -> Self {
        Plain { outer, file, tokens, open: Vec::new(), gaps: Vec::new() }
    }

    /// The bits of the `ty` at the token `at`, and the index of the token after it.
    #[inline(always)]
    pub fn scalar(&self, at: usize, ty: Scalar) -> Option<(u64, usize)> {
        let negative = self.tokens[at].kind == Kind::Minus;
        let at = at + usize::from(negative);
        let token = self.tokens[at];
        let bits = match token.kind {
            Kind::Integer
                if ty.is_integer()
                    && let Some(magnitude) = literal::short_decimal(self.file.from(token.start), token.len.into()) =>
            {
                let bits = if negative { magnitude.wrapping_neg() } else { magnitude };
                (ty.machine().wrap(bits) == bits && (ty.is_signed() || !negative)).then_some(bits)?
            }
            Kind::Float | Kind::Integer | Kind::Hex | Kind::Character => number_bits(self.file, token, negative, ty)?,
            _ => self.word(token, negative, ty)?,
        };
        Some((bits, at + 1))
    }

    #[inline(never)]
    fn word(&self, token: Token, negative: bool, ty: Scalar) -> Option<u64> {
        if token.kind != Kind::Name {
            let is_bool = matches!(token.kind, Kind::True | Kind::False) && ty == Scalar::Bool && !negative;
            return is_bool.then_some((token.kind == Kind::True).into());
        }
        match self.outer.top_level.values.get_token(self.file, token) {
            Some(&Meaning::Constant { ty: found, bits }) if found == ty && !negative => Some(bits),
            None if is_named_float(self.file, token) => number_bits(self.file, token, negative, ty),
            _ => None,
        }
    }

    /// Writes the array or struct of this `shape` at the token `at` to `bytes`, which are zeros. It returns the index of
    /// the token after it. The shape is the same at each call, and none follows one that fails.
    #[inline]
    pub fn aggregate(&mut self, at: usize, shape: ShapeId, bytes: &mut [u8]) -> Option<usize> {
        if self.gaps.last().is_some_and(|last| last.then.is_none()) {
            if let Some(end) = self.like_last(at, bytes) {
                return Some(end);
            }
            bytes.fill(0);
        }
        self.part_by_part(at, shape, bytes)
    }

    /// Equal text makes equal tokens, since each gap ends in a bracket, a comma or a colon.
    #[inline]
    fn like_last(&self, mut at: usize, bytes: &mut [u8]) -> Option<usize> {
        for gap in &self.gaps {
            let has_tokens = at + gap.tokens + LOOKAHEAD <= self.tokens.len();
            (has_tokens && self.file.from(self.tokens[at].start).starts_with(gap.text)).then_some(())?;
            at += gap.tokens;
            if let Some((ty, offset)) = gap.then {
                let bits;
                (bits, at) = self.scalar(at, ty)?;
                write(&mut bytes[offset as usize..], ty, bits);
            }
        }
        Some(at)
    }

    #[inline(always)]
    fn note_gap(&mut self, tokens: Range<usize>, then: Option<(Scalar, u32)>) {
        if self.gaps.len() < MOST_GAPS {
            let text =
                self.file.slice(Span::new(self.tokens[tokens.start].start, self.tokens[tokens.end - 1].start + 1));
            self.gaps.push(Gap { text, tokens: tokens.len(), then });
        }
    }

    #[inline(never)]
    fn part_by_part(&mut self, mut at: usize, shape: ShapeId, bytes: &mut [u8]) -> Option<usize> {
        self.open.clear();
        self.gaps.clear();
        let mut gap_start = at;
        let mut innermost = self.opening(&mut at, shape, 0)?;
        loop {
            if innermost.is_closed_by(self.tokens[at].kind) {
                at += 1;
                let Some(around) = self.open.pop() else {
                    self.note_gap(gap_start..at, None);
                    return Some(at);
                };
                innermost = around;
            } else {
                let (shape, offset) = self.next_part(&mut at, &mut innermost)?;
                let Some(ty) = Scalar::of_shape(shape) else {
                    let inner = self.opening(&mut at, shape, offset)?;
                    self.open.push(std::mem::replace(&mut innermost, inner));
                    continue;
                };
                self.note_gap(gap_start..at, Some((ty, offset)));
                let (bits, end) = self.scalar(at, ty)?;
                write(&mut bytes[offset as usize..], ty, bits);
                (at, gap_start) = (end, end);
            }
            match self.tokens[at].kind {
                Kind::Comma => at += 1,
                Kind::RightBrace | Kind::RightBracket => {}
                _ => return None,
            }
        }
    }

    /// Takes the `[` or the `Name {` that opens a `shape`, which lies at `offset`.
    #[inline(always)]
    fn opening(&self, at: &mut usize, shape: ShapeId, offset: u32) -> Option<Open<'a>> {
        let (shapes, token) = (&self.outer.module.shapes, self.tokens[*at]);
        let whole = &shapes[shape];
        if let ShapeKind::Array { element, .. } = whole.kind {
            *at += 1;
            let list = Open::List { element, size: shapes.size(element), next: offset, end: offset + whole.size };
            return (token.kind == Kind::LeftBracket).then_some(list);
        }
        *at += 2;
        let is_literal = token.kind == Kind::Name
            && self.tokens[*at - 1].kind == Kind::LeftBrace
            && *self.outer.top_level.structs.names.get_token(self.file, token)? == shape;
        is_literal.then_some(Open::Literal { record: shape, fields: whole.fields(), offset, named: 0, next: 0 })
    }

    /// The shape and the offset of the part that comes next. It takes a field's `name :`.
    #[inline(always)]
    fn next_part(&self, at: &mut usize, innermost: &mut Open) -> Option<(ShapeId, u32)> {
        match innermost {
            Open::List { element, size, next, end } => {
                *next += *size;
                (next <= end).then_some((*element, *next - *size))
            }
            Open::Literal { record, fields, offset, named, next } => {
                let name = self.tokens[*at];
                (name.kind == Kind::Name && self.tokens[*at + 1].kind == Kind::Colon).then_some(())?;
                let place = self.outer.top_level.structs.field(*record, Key::at(self.file, name))?;
                match 1u64.checked_shl(place) {
                    Some(bit) if *named & bit == 0 => *named |= bit,
                    None if place >= *next => *next = place + 1,
                    _ => return None,
                }
                *at += 2;
                Some((fields[place as usize].shape, *offset + fields[place as usize].offset))
            }
        }
    }
}

impl Open<'_> {
    #[inline(always)]
    fn is_closed_by(&self, kind: Kind) -> bool {
        match self {
            Open::List { next, end, .. } => kind == Kind::RightBracket && next == end,
            Open::Literal { .. } => kind == Kind::RightBrace,
        }
    }
}

/// Each copy has a fixed size, and so needs no call.
#[inline]
fn write(bytes: &mut [u8], ty: Scalar, bits: u64) {
    let source = bits.to_le_bytes();
    match ty.size() {
        8 => bytes[..8].copy_from_slice(&source),
        4 => bytes[..4].copy_from_slice(&source[..4]),
        2 => bytes[..2].copy_from_slice(&source[..2]),
        _ => bytes[0] = source[0],
    }
}
