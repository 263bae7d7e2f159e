//! Literal expressions. One is lowered before its place is known, and its instructions get their type afterwards.

use super::Operands;
use crate::front::si::check::context::Context;
use crate::front::si::check::literal::number_bits;
use crate::front::si::check::misfit::{Origin, misfit};
use crate::front::si::check::operand::{Class, Operand};
use crate::front::si::check::types::{Scalar, Type};
use crate::front::si::syntax::{Kind, Node, Role, literal};
use crate::ir::{self, Op, Value, id, index};

/// An instruction of a literal expression that has no type yet, and the node that made it.
#[derive(Clone, Copy)]
pub struct Untyped {
    value: Value,
    node: u32,
}

impl Operands {
    #[inline(always)]
    pub fn push_integer(&mut self, cx: &mut Context, at: u32, node: Node, is_negative: bool) {
        if node.kind == Kind::Integer
            && let Some(number) = literal::small_decimal(cx.file.from(node.start), node.len.into()).map(u64::from)
        {
            let value = cx.builder.constant(ir::Type::I32, if is_negative { number.wrapping_neg() } else { number });
            self.push(at, Operand::scalar(Scalar::Int, value).with_class(Class::SmallLiteral));
        } else {
            self.push_literal(cx, at, Class::IntegerLiteral);
        }
    }

    /// Pushes a literal whose text is read once it has a type.
    #[inline(never)]
    pub fn push_literal(&mut self, cx: &mut Context, at: u32, class: Class) {
        let value = cx.builder.int(0);
        self.push(at, Operand::scalar(Scalar::Int, value).with_class(class));
        self.untyped.push(Untyped { value, node: at });
    }

    /// Pushes the literal expression `value`, which was made of `first` and any literal operands after it.
    pub fn extend_literal(&mut self, cx: &Context, at: u32, first: Operand, value: Value) {
        let first = self.list_untyped(cx, first);
        self.untyped.push(Untyped { value, node: at });
        self.stack.push(Operand { value, node: at, ..first });
    }

    /// Lists the instructions of a small literal, as those of any other literal expression are.
    fn list_untyped(&mut self, cx: &Context, operand: Operand) -> Operand {
        if operand.class != Class::SmallLiteral {
            return operand;
        }
        let (mut count, mut missing_operands) = (0, 1);
        while missing_operands > 0 {
            missing_operands += if cx.nodes[(operand.node - count) as usize].role == Role::Binary { 1 } else { -1 };
            count += 1;
        }
        let entry = |back| Untyped { value: id(index(operand.value) as u32 - back), node: operand.node - back };
        self.untyped.extend((0..count).rev().map(entry));
        operand.with_class(Class::IntegerLiteral)
    }

    /// Pops two operands, and gives a literal expression among them the other's type. If both are literal, they stay
    /// untyped, and each takes the class of the two together.
    #[inline]
    pub fn pop_unified(&mut self, cx: &mut Context) -> (Operand, Operand) {
        let (right, left) = (self.pop(), self.pop());
        match (left.is_literal(), right.is_literal()) {
            (true, true) => {
                let (left, right) = (self.list_untyped(cx, left), self.list_untyped(cx, right));
                let class = left.class.max(right.class);
                (left.with_class(class), right.with_class(class))
            }
            (true, false) => (self.settle_like(cx, left, right.ty), right),
            (false, true) => (left, self.settle_like(cx, right, left.ty)),
            (false, false) => (left, right),
        }
    }

    #[inline]
    fn settle_like(&mut self, cx: &mut Context, literal: Operand, other: Type) -> Operand {
        match other {
            Type::ERROR => self.abandon(literal),
            Type::Scalar(scalar) => self.settle(cx, literal, Some(scalar)),
            _ => self.settle(cx, literal, None),
        }
    }

    /// If the operand that was popped last is a literal expression, gives it the number type of its place, or else
    /// its default.
    #[inline(always)]
    pub fn settle(&mut self, cx: &mut Context, operand: Operand, place: Option<Scalar>) -> Operand {
        if !operand.is_literal() {
            return operand;
        }
        let default = if operand.class == Class::FloatLiteral { Scalar::Double } else { Scalar::Int };
        let ty = place.filter(|ty| ty.is_number()).unwrap_or(default);
        let is_valid =
            (operand.class == Class::SmallLiteral && ty == Scalar::Int) || self.retype(cx, operand, ty, place);
        self.forget_literal(operand);
        if is_valid { Operand { class: Class::Typed, ty: Type::Scalar(ty), ..operand } } else { self.abandon(operand) }
    }

    /// Says that the literal expression that was popped last has been given a type.
    #[inline(always)]
    pub fn forget_literal(&mut self, operand: Operand) {
        self.untyped.truncate(operand.first_untyped as usize);
    }

    /// Says whether the expression can be a `ty`, and reports it if not.
    fn retype(&mut self, cx: &mut Context, operand: Operand, ty: Scalar, place: Option<Scalar>) -> bool {
        self.list_untyped(cx, operand);
        for &Untyped { value, node: at } in &self.untyped[operand.first_untyped as usize..] {
            let node = cx.nodes[at as usize];
            match cx.builder.function().insts[value].op {
                Op::Const => match number_bits(cx.file, node.token(), node.role == Role::NegativeInteger, ty) {
                    Some(bits) => cx.builder.set_constant(value, ty.machine(), bits),
                    None => {
                        let origin = if place == Some(ty) { Origin::Place } else { Origin::Default };
                        cx.report(misfit(cx.file, node, ty, origin));
                        return false;
                    }
                },
                // The load is of the result of a `?:`.
                op if !ty.is_float() || matches!(op, Op::Load | Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Negate) => {
                    cx.builder.retype(value, ty.machine());
                }
                _ => {
                    cx.error(at, format!("`{}` takes integers, but this expression is a `{ty}`", cx.text(at)));
                    return false;
                }
            }
        }
        true
    }
}
