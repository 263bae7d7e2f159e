//! The binary operators from `|` to `*`, on numbers and on pointers.

use super::operand::{Base, Form, Operand, Place};
use super::{Parsed, Parser, Stop};
use crate::front::c::lex::{Kind, Spot};
use crate::front::c::operators::takes_floats;
use crate::front::c::types::{Length, Ty};
use crate::ir::{Inst, Op, Shape, Type, Value, eval};

impl Parser<'_> {
    /// Applies `op` to scalar rvalues of one type, or shifts one by any integer.
    #[inline(never)]
    pub(super) fn compute(&mut self, op: Op, left: Operand, right: Operand) -> Operand {
        self.compute_in_line(op, left, right)
    }

    #[inline(always)]
    fn compute_in_line(&mut self, op: Op, left: Operand, right: Operand) -> Operand {
        let (machine, is_test) = (left.ty.machine(), op.is_comparison());
        if let (Form::Constant(first), Form::Constant(second)) = (left.form, right.form)
            && let Some(bits) = fold(op, machine, first, second)
        {
            return Operand::new(Form::Constant(bits), if is_test { Ty::INT } else { left.ty });
        }
        let (first, second) = (self.value(left), self.value(right));
        let value =
            self.builder.add_binary(Inst::binary(op, if is_test { Type::Bool } else { machine }, first, second));
        if is_test { Operand::new(Form::Test(value, false), Ty::INT) } else { Operand::value(value, left.ty) }
    }

    /// Applies a unary `op` to a scalar rvalue, giving a `ty`.
    pub(super) fn compute_unary(&mut self, op: Op, operand: Operand, ty: Ty) -> Operand {
        if let Form::Constant(bits) = operand.form {
            return Operand::new(Form::Constant(eval::unary(op, operand.ty.machine(), ty.machine(), bits)), ty);
        }
        let value = self.value(operand);
        Operand::value(self.builder.add(Inst::unary(op, ty.machine(), value)), ty)
    }

    /// `left` is an rvalue. An error names the `operator`.
    #[inline(always)]
    pub(super) fn binary(&mut self, op: Op, operator: (Kind, Spot), left: Operand, right: Operand) -> Parsed<Operand> {
        let is_plain = left.ty.is_promoted() & ((left.ty < Ty::FLOAT) | takes_floats(op));
        if (left.ty == right.ty) & is_plain & right.is_at_hand() {
            return Ok(self.compute_in_line(op, left, right));
        }
        self.mixed_binary(op, operator, left, right)
    }

    #[inline(never)]
    fn mixed_binary(&mut self, op: Op, operator: (Kind, Spot), left: Operand, right: Operand) -> Parsed<Operand> {
        self.spot = operator.1;
        let right = self.rvalue(right);
        if !left.ty.is_arithmetic() || !right.ty.is_arithmetic() {
            return self.on_pointers(op, operator, left, right);
        } else if !takes_floats(op)
            && (left.ty.is_floating() || right.ty.is_floating())
            && left.ty.max(right.ty) != Ty::VECTOR
        {
            return Err(self.misfit(operator, left, right));
        }
        let is_shift = matches!(op, Op::ShiftLeft | Op::ShiftRight);
        let ty = if is_shift { left.ty.promoted() } else { left.ty.common(right.ty) };
        if let Some(feature) = ty.missing_feature().or(right.ty.missing_feature()) {
            self.refuse(operator.1, feature);
            self.builder.share();
            return Ok(Operand::constant(1, if op.is_comparison() { Ty::INT } else { ty }));
        }
        let (left, right) = (self.convert(left, ty), if is_shift { right } else { self.convert(right, ty) });
        // An address stays one as a number, for the first value of a static.
        Ok(match (op, left.form, right.form) {
            (Op::Add, Form::Address(place), Form::Constant(bytes))
            | (Op::Add, Form::Constant(bytes), Form::Address(place)) => {
                Operand::new(Form::Address(self.displaced(place, bytes as i64)), ty)
            }
            (Op::Sub, Form::Address(place), Form::Constant(bytes)) => {
                Operand::new(Form::Address(self.displaced(place, bytes.wrapping_neg() as i64)), ty)
            }
            _ => self.compute(op, left, right),
        })
    }

    #[cold]
    fn misfit(&mut self, (kind, spot): (Kind, Spot), left: Operand, right: Operand) -> Stop {
        self.error(
            spot,
            format!("`{}` cannot take {} and {}", kind.spelling(), self.spell(left.ty), self.spell(right.ty)),
        )
    }

    fn on_pointers(&mut self, op: Op, operator: (Kind, Spot), left: Operand, right: Operand) -> Parsed<Operand> {
        match (op, self.types.target(left.ty), self.types.target(right.ty)) {
            (Op::Add | Op::Sub, Some(_), None) if right.ty.is_integer() => {
                self.advanced(left, right, op == Op::Sub, operator.1)
            }
            (Op::Add, None, Some(_)) if left.ty.is_integer() => self.advanced(right, left, false, operator.1),
            (Op::Sub, Some(one), Some(other)) if self.types.are_compatible_unqualified(one, other) => {
                self.distance(left, right, one, operator.1)
            }
            (_, first, second)
                if op.is_comparison()
                    && (first.is_some() || left.ty.is_integer())
                    && (second.is_some() || right.ty.is_integer()) =>
            {
                let (left, right) = (self.convert(left, Ty::VOID_POINTER), self.convert(right, Ty::VOID_POINTER));
                Ok(match (op, left.bits(), right.bits()) {
                    (Op::Equal | Op::NotEqual, Some(0), _) | (Op::Equal | Op::NotEqual, _, Some(0)) => {
                        let is_set = self.truth(if right.bits() == Some(0) { left } else { right });
                        if op == Op::Equal { Parser::opposite(is_set) } else { is_set }
                    }
                    _ if let Some(bytes) = known_distance(&left, &right) => {
                        self.compute(op, bytes, Operand::constant(0, Ty::LONG))
                    }
                    _ => self.compute(op, left, right),
                })
            }
            _ => Err(self.misfit(operator, left, right)),
        }
    }

    /// The size of a `ty`, as a `size_t`.
    pub(super) fn size_of(&mut self, ty: Ty) -> Operand {
        match self.types.element(ty) {
            Some((_, Length::AtRunTime(size))) => Operand::held(size, Ty::ULONG),
            // In a prototype, where no code is kept.
            _ if self.types[ty].is_variable => Operand::value(self.builder.constant(Type::U64, 0), Ty::ULONG),
            _ => Operand::size(self.types[ty].size),
        }
    }

    /// How far apart two objects of type `target` are. As in gcc, `void` and a function count as a byte.
    #[inline]
    fn stride(&mut self, target: Ty, spot: Spot) -> Parsed<Operand> {
        if !self.types[target].is_complete && self.types[target].size == 0 {
            return Err(
                self.error(spot, format!("cannot count in objects of the incomplete type {}", self.spell(target)))
            );
        }
        Ok(self.size_of(target))
    }

    /// An integer rvalue, as the index of an `Element`.
    #[inline]
    pub(super) fn index_value(&mut self, index: Operand) -> Value {
        let index = if index.ty.machine().is_signed() { self.convert(index, Ty::LONG) } else { index };
        self.value(index)
    }

    /// `pointer + count`, or else `pointer - count`.
    pub(super) fn advanced(
        &mut self,
        pointer: Operand,
        mut count: Operand,
        is_back: bool,
        spot: Spot,
    ) -> Parsed<Operand> {
        let mut size = self.stride(self.types.target(pointer.ty).expect("it is a pointer"), spot)?;
        if is_back {
            count = self.convert(count, Ty::LONG);
            count = self.compute_unary(Op::Negate, count, Ty::LONG);
        }
        if count.bits().is_some() || size.bits().is_none_or(|size| !(1..=Shape::MAX_SIZE.into()).contains(&size)) {
            count = self.convert(count, Ty::ULONG);
            (count, size) = (self.compute(Op::Mul, count, size), Operand::size(1));
        }
        Ok(match (pointer.form, count.form) {
            (Form::Constant(address), Form::Constant(bytes)) => {
                Operand::constant(address.wrapping_add(bytes), pointer.ty)
            }
            (_, Form::Constant(bytes)) => {
                let place = self.pointed_to(pointer);
                Parser::pointer_to(self.displaced(place, bytes as i64), pointer.ty)
            }
            _ => {
                let (base, index) = (self.value(pointer), self.index_value(count));
                let size = size.bits().expect("any other size has gone into the count") as u32;
                Operand::value(self.builder.add(Inst::element(base, index, size)), pointer.ty)
            }
        })
    }

    fn distance(&mut self, left: Operand, right: Operand, target: Ty, spot: Spot) -> Parsed<Operand> {
        let size = self.stride(target, spot)?;
        let bytes = known_distance(&left, &right).unwrap_or_else(|| {
            let (left, right) = (self.convert(left, Ty::LONG), self.convert(right, Ty::LONG));
            self.compute(Op::Sub, left, right)
        });
        let size = self.convert(size, Ty::LONG);
        Ok(match size.bits() {
            Some(0 | 1) => bytes,
            // It divides exactly.
            Some(size) if size.is_power_of_two() => {
                self.compute(Op::ShiftRight, bytes, Operand::int(size.ilog2() as i32))
            }
            _ => self.compute(Op::Div, bytes, size),
        })
    }
}

/// It is kept out of the loop over expressions, most of which have a variable.
#[inline(never)]
fn fold(op: Op, ty: Type, left: u64, right: u64) -> Option<u64> {
    eval::binary(op, ty, left, right)
}

/// In bytes, if both are addresses within one named object.
fn known_distance(left: &Operand, right: &Operand) -> Option<Operand> {
    match (left.form, right.form) {
        (Form::Address(Place { base, offset }), Form::Address(other))
            if base == other.base && !matches!(base, Base::Value(_)) =>
        {
            Some(Operand::constant((i64::from(offset) - i64::from(other.offset)) as u64, Ty::LONG))
        }
        _ => None,
    }
}
