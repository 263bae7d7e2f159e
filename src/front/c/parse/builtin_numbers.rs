//! The built-ins that count bits, find overflow and classify floats. They are made of plain operations, and so they fold.

use super::operand::{Base, Form, Operand, Place};
use super::{Parsed, Parser};
use crate::front::c::first_value::Static;
use crate::front::c::lex::Spot;
use crate::front::c::types::Ty;
use crate::front::c::vocabulary::{Builtin, Property};
use crate::ir::{Op, eval};

/// A number of 128 bits, in two `unsigned long`s.
#[derive(Clone, Copy)]
struct Wide {
    low: Operand,
    high: Operand,
}

impl Parser<'_> {
    pub(super) fn on_numbers(&mut self, builtin: Builtin, first: usize, spot: Spot) -> Parsed<Operand> {
        use Builtin::*;
        if !matches!(builtin, Count(..)) {
            self.builder.share();
        }
        match builtin {
            Count(_, ty) | FirstSet(ty) | Parity(ty) | RedundantSigns(ty) | SwapBytes(ty) => {
                let [number] = self.take_arguments(first, spot)?;
                let number = self.assigned(number, ty, spot, "this argument")?;
                Ok(self.on_bits(builtin, number))
            }
            Overflow(op, ty) => self.overflow(op, ty, first, spot),
            Infinity(ty) => Ok(Operand::constant(eval::float_bits(ty.machine(), f64::INFINITY), ty)),
            NotANumber(ty) => {
                let [text] = self.take_arguments(first, spot)?;
                if !matches!(text.form, Form::Address(Place { base: Base::Static(Static::String(it)), .. }) if matches!(self.strings.get(it), b"\0" | b"0\0"))
                {
                    self.refuse(spot, "a NaN with a payload");
                }
                Ok(Operand::constant(if ty == Ty::FLOAT { f32::NAN.to_bits().into() } else { f64::NAN.to_bits() }, ty))
            }
            Classify(property) => self.classify(property, first, spot),
            Compare(op) => {
                let [left, right] = self.take_arguments(first, spot)?;
                let ty = if left.ty.is_arithmetic() && right.ty.is_arithmetic() {
                    left.ty.common(right.ty)
                } else {
                    Ty::DOUBLE
                };
                let [left, right] =
                    [self.assigned(left, ty, spot, "this argument")?, self.assigned(right, ty, spot, "this argument")?];
                self.require_support(ty);
                let [one, other] = match op {
                    None => [left, right].map(|it| self.compute(Op::NotEqual, it, it)),
                    Some(Op::NotEqual) => [Op::Less, Op::Greater].map(|op| self.compute(op, left, right)),
                    Some(op) => return Ok(self.compute(op, left, right)),
                };
                Ok(self.compute(Op::Or, one, other))
            }
            _ => unreachable!("it is not one on numbers"),
        }
    }

    /// Applies `op` to `left` and a constant of its type.
    fn with(&mut self, op: Op, left: Operand, right: u64) -> Operand {
        self.compute(op, left, Operand::constant(right, left.ty))
    }

    fn on_bits(&mut self, builtin: Builtin, number: Operand) -> Operand {
        let width = u64::from(number.ty.machine().bits());
        match builtin {
            Builtin::Count(op, _) => self.compute_unary(op, number, Ty::INT),
            Builtin::FirstSet(_) => {
                let (zeros, is_set) = (self.compute_unary(Op::TrailingZeros, number, Ty::INT), self.truth(number));
                let position = self.with(Op::Add, zeros, 1);
                self.compute(Op::Mul, position, is_set)
            }
            Builtin::Parity(_) => {
                let ones = self.compute_unary(Op::CountOnes, number, Ty::INT);
                self.with(Op::And, ones, 1)
            }
            Builtin::RedundantSigns(_) => {
                let signs = self.with(Op::ShiftRight, number, width - 1);
                let changed = self.compute(Op::Xor, number, signs);
                let zeros = self.compute_unary(Op::LeadingZeros, changed, Ty::INT);
                self.with(Op::Sub, zeros, 1)
            }
            _ => {
                let whole = self.convert(number, number.ty.max(Ty::UINT));
                let swapped = self.compute_unary(Op::SwapBytes, whole, whole.ty);
                let swapped = self.with(Op::ShiftRight, swapped, u64::from(whole.ty.machine().bits()) - width);
                self.convert(swapped, number.ty)
            }
        }
    }

    fn widened(&mut self, number: Operand) -> Wide {
        let (low, mut high) = (self.convert(number, Ty::ULONG), Operand::size(0));
        if number.ty.machine().is_signed() {
            let signed = self.convert(number, Ty::LONG);
            high = self.with(Op::ShiftRight, signed, 63);
        }
        Wide { low, high: self.convert(high, Ty::ULONG) }
    }

    fn compute_wide(&mut self, op: Op, left: Wide, right: Wide) -> Wide {
        let low = self.compute(op, left.low, right.low);
        if op == Op::Mul {
            let parts = [(Op::MulHigh, left.low, right.low), (op, left.low, right.high), (op, left.high, right.low)];
            let [carried, one, other] = parts.map(|(op, left, right)| self.compute(op, left, right));
            let crossed = self.compute(Op::Add, one, other);
            return Wide { low, high: self.compute(Op::Add, carried, crossed) };
        }
        let carry = if op == Op::Add {
            self.compute(Op::Less, low, left.low)
        } else {
            self.compute(Op::Less, left.low, right.low)
        };
        let (high, carry) = (self.compute(op, left.high, right.high), self.convert(carry, Ty::ULONG));
        Wide { low, high: self.compute(op, high, carry) }
    }

    fn overflow(&mut self, op: Op, given: Option<Ty>, first: usize, spot: Spot) -> Parsed<Operand> {
        let [mut left, mut right, pointer] = self.take_arguments(first, spot)?;
        if let Some(ty) = given {
            (left, right) =
                (self.assigned(left, ty, spot, "this argument")?, self.assigned(right, ty, spot, "this argument")?);
        }
        let target = self.types.target(pointer.ty).map(|target| given.unwrap_or(self.types.plain(target)));
        let Some(ty) = target.filter(|ty| ty.is_integer() && left.ty.is_integer() && right.ty.is_integer()) else {
            return Err(self.error(spot, "this takes two integers, and a pointer to a third"));
        };
        let is_narrow = [left.ty, right.ty, ty].iter().all(|ty| ty.machine().size() <= 4);
        let (left, right) = (self.widened(left), self.widened(right));
        let exact = self.compute_wide(op, left, right);
        let (result, place) = (self.convert(exact.low, ty), self.pointed_to(pointer));
        self.put(Operand::lvalue(Form::Memory(place), ty), result);
        let kept = self.widened(result);
        let low_differs = self.compute(Op::NotEqual, kept.low, exact.low);
        if is_narrow {
            return Ok(self.convert(low_differs, Ty::BOOL));
        }
        let high_differs = self.compute(Op::NotEqual, kept.high, exact.high);
        let differs = self.compute(Op::Or, low_differs, high_differs);
        Ok(self.convert(differs, Ty::BOOL))
    }

    fn classify(&mut self, property: Property, first: usize, spot: Spot) -> Parsed<Operand> {
        let (classes, number) = match property {
            Property::Class => self.take_arguments::<6>(first, spot).map(|[classes @ .., number]| (classes, number))?,
            _ => self.take_arguments(first, spot).map(|[number]| ([Operand::VOID; 5], number))?,
        };
        self.require_support(number.ty);
        let (ty, word) = if number.ty == Ty::FLOAT { (Ty::FLOAT, Ty::UINT) } else { (Ty::DOUBLE, Ty::ULONG) };
        let number = self.assigned(number, ty, spot, "this argument")?;
        let (bits, top) = (self.compute_unary(Op::FloatBits, number, word), u64::from(word.machine().bits() - 1));
        let (sign, size) = (self.with(Op::ShiftRight, bits, top), self.with(Op::And, bits, (1 << top) - 1));
        let (sign, infinity) = (self.convert(sign, Ty::INT), eval::float_bits(ty.machine(), f64::INFINITY));
        let least_normal = 1 << infinity.trailing_zeros();
        let mut is_between = |least: u64, most: u64| {
            let above = self.with(Op::Sub, size, least);
            self.with(Op::LessEqual, above, most - least)
        };
        let ranges = [
            (infinity + 1, (1 << top) - 1),
            (infinity, infinity),
            (least_normal, infinity - 1),
            (1, least_normal - 1),
            (0, 0),
        ];
        let is_finite = is_between(0, infinity - 1);
        let tests @ [is_nan, is_infinite, is_normal, ..] = ranges.map(|(least, most)| is_between(least, most));
        Ok(match property {
            Property::IsNan => is_nan,
            Property::IsFinite => is_finite,
            Property::IsNormal => is_normal,
            Property::SignBit => sign,
            Property::IsInfinite => {
                let negative = self.compute_unary(Op::Negate, sign, Ty::INT);
                let direction = self.with(Op::Or, negative, 1);
                self.compute(Op::Mul, direction, is_infinite)
            }
            Property::Class => classes.into_iter().zip(tests).try_fold(Operand::int(0), |sum, (class, test)| {
                let class = self.assigned(class, Ty::INT, spot, "this argument")?;
                let part = self.compute(Op::Mul, class, test);
                Ok(self.compute(Op::Add, sum, part))
            })?,
        })
    }
}
