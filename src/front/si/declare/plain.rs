//! Takes the elements of a table from tokens straight to bytes, if they hold only numbers and names of constants.
//!
//! It reports nothing. Whatever it declines goes to the parser and the checker, which define the meaning.

use crate::front::si::check::literal::{is_named_float, number_bits};
use crate::front::si::check::name_table::Key;
use crate::front::si::check::{Meaning, Outer, Scalar};
use crate::front::si::syntax::{Kind, Token};
use crate::ir::{Field, Shape, ShapeId, ShapeKind};
use crate::support::source::File;

/// An open list or struct literal.
#[derive(Clone, Copy)]
pub struct Open {
    shape: ShapeId,
    offset: usize,
    /// How many elements have been listed, or the place after that of the latest field so far.
    next: u32,
    /// A bit for each of the first fields that has been named. Any others must come in order.
    named: u64,
}

pub struct Plain<'a> {
    pub outer: Outer<'a>,
    pub file: File<'a>,
    pub tokens: &'a [Token],
}

impl Plain<'_> {
    /// The bits of the `ty` at the token `at`, and the index of the token after it.
    #[inline]
    pub fn scalar(&self, at: usize, ty: Scalar) -> Option<(u64, usize)> {
        let negative = self.tokens[at].kind == Kind::Minus;
        let at = at + usize::from(negative);
        let token = self.tokens[at];
        let bits = match token.kind {
            Kind::Float | Kind::Integer | Kind::Hex | Kind::Character => number_bits(self.file, token, negative, ty)?,
            Kind::True | Kind::False if ty == Scalar::Bool && !negative => (token.kind == Kind::True).into(),
            Kind::Name => match self.outer.top_level.values.get_token(self.file, token) {
                Some(&Meaning::Constant { ty: found, bits }) if found == ty && !negative => bits,
                None if is_named_float(self.file, token) => number_bits(self.file, token, negative, ty)?,
                _ => return None,
            },
            _ => return None,
        };
        Some((bits, at + 1))
    }

    /// Writes the `shape` at the token `at` to `bytes`, which are zeros, and returns the index of the token after it.
    pub fn value(&self, mut at: usize, mut shape: ShapeId, bytes: &mut [u8], open: &mut Vec<Open>) -> Option<usize> {
        let (shapes, mut offset) = (&self.outer.module.shapes, 0);
        open.clear();
        loop {
            let is_scalar = if let Some(ty) = Scalar::of_shape(shape) {
                let bits;
                (bits, at) = self.scalar(at, ty)?;
                write(&mut bytes[offset..], ty, bits);
                true
            } else {
                at = self.opening(at, shape)?;
                open.push(Open { shape, offset, next: 0, named: 0 });
                false
            };
            // Closes what ends here, and finds the next part.
            let mut follows_part = is_scalar;
            (shape, offset) = loop {
                let Some(innermost) = open.last_mut() else { return Some(at) };
                let has_comma = follows_part && self.tokens[at].kind == Kind::Comma;
                at += usize::from(has_comma);
                let whole = &shapes[innermost.shape];
                match (self.tokens[at].kind, &whole.kind) {
                    (Kind::RightBrace, ShapeKind::Record { .. }) => {}
                    (Kind::RightBracket, &ShapeKind::Array { len, .. }) if innermost.next == len => {}
                    _ if follows_part && !has_comma => return None,
                    (_, &ShapeKind::Array { element, len }) if innermost.next < len => {
                        innermost.next += 1;
                        break (element, innermost.offset + ((innermost.next - 1) * shapes.size(element)) as usize);
                    }
                    _ => {
                        let field = self.field(at, whole, innermost)?;
                        at += 2;
                        break (field.shape, innermost.offset + field.offset as usize);
                    }
                }
                open.pop();
                (at, follows_part) = (at + 1, true);
            };
        }
    }

    /// The index of the token after the `[` or the `Name {` that opens a `shape`.
    #[inline]
    fn opening(&self, at: usize, shape: ShapeId) -> Option<usize> {
        let token = self.tokens[at];
        if let ShapeKind::Array { .. } = self.outer.module.shapes[shape].kind {
            return (token.kind == Kind::LeftBracket).then_some(at + 1);
        }
        let is_literal = token.kind == Kind::Name && self.tokens[at + 1].kind == Kind::LeftBrace;
        (is_literal && *self.outer.top_level.structs.names.get_token(self.file, token)? == shape).then_some(at + 2)
    }

    /// The field of `record` that the `name :` at the token `at` stands for, if `literal` has not had it.
    #[inline]
    fn field(&self, at: usize, record: &Shape, literal: &mut Open) -> Option<Field> {
        let name = self.tokens[at];
        (name.kind == Kind::Name && self.tokens[at + 1].kind == Kind::Colon).then_some(())?;
        let place = self.outer.top_level.structs.field(literal.shape, Key::at(self.file, name))?;
        let bit = 1u64.checked_shl(place);
        bit.map_or(place >= literal.next, |bit| literal.named & bit == 0).then_some(())?;
        (literal.next, literal.named) = (literal.next.max(place + 1), literal.named | bit.unwrap_or(0));
        Some(record.fields()[place as usize])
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
