//! Unary and binary operators, and casts.

use std::hint::select_unpredictable;

use super::context::Context;
use super::literal::magnitude;
use super::misfit::{Origin, misfit};
use super::operand::{Class, Operand};
use super::operands::Operands;
use super::types::{Scalar, Type};
use crate::front::name_table::Key;
use crate::front::si::syntax::{Kind, Node, Role};
use crate::ir::{self, Inst, Op, eval};

/// A set of scalar types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TypeSet(u16);

const _: () = assert!(Scalar::COUNT <= u16::BITS as usize);

impl TypeSet {
    const NONE: TypeSet = TypeSet(0);
    const BOOL: TypeSet = TypeSet::NONE.with(&[Scalar::Bool]);
    const INTEGERS: TypeSet = TypeSet::NONE.with(&[Scalar::Sbyte, Scalar::Short, Scalar::Int, Scalar::Long]).with(&[
        Scalar::Byte,
        Scalar::Ushort,
        Scalar::Uint,
        Scalar::Ulong,
    ]);
    const NUMBERS: TypeSet = TypeSet::INTEGERS.with(&[Scalar::Float, Scalar::Double]);
    const SCALARS: TypeSet = TypeSet::NUMBERS.with(&[Scalar::Bool]);

    const fn with(mut self, mut types: &[Scalar]) -> TypeSet {
        while let [ty, rest @ ..] = types {
            self.0 |= 1 << *ty as u16;
            types = rest;
        }
        self
    }

    #[inline(always)]
    pub const fn holds(self, ty: Scalar) -> bool {
        self.0 >> ty as u16 & 1 == 1
    }

    fn description(self) -> &'static str {
        match self {
            TypeSet::INTEGERS => "an integer",
            TypeSet::NUMBERS => "a number",
            _ => "a number or a bool",
        }
    }
}

/// Each binary operator's opcode and the types that its operands may share. A shift's need not share one.
pub static OPERATORS: [(Op, TypeSet); Kind::COUNT] = Kind::table(
    (Op::Nop, TypeSet::NONE),
    &[
        (&[Kind::Plus, Kind::PlusEqual], (Op::Add, TypeSet::NUMBERS)),
        (&[Kind::Minus, Kind::MinusEqual], (Op::Sub, TypeSet::NUMBERS)),
        (&[Kind::Star, Kind::StarEqual], (Op::Mul, TypeSet::NUMBERS)),
        (&[Kind::Slash, Kind::SlashEqual], (Op::Div, TypeSet::NUMBERS)),
        (&[Kind::Percent, Kind::PercentEqual], (Op::Rem, TypeSet::INTEGERS)),
        (&[Kind::Ampersand, Kind::AmpersandEqual], (Op::And, TypeSet::INTEGERS)),
        (&[Kind::Pipe, Kind::PipeEqual], (Op::Or, TypeSet::INTEGERS)),
        (&[Kind::Caret, Kind::CaretEqual], (Op::Xor, TypeSet::INTEGERS)),
        (&[Kind::ShiftLeft, Kind::ShiftLeftEqual], (Op::ShiftLeft, TypeSet::NONE)),
        (&[Kind::ShiftRight, Kind::ShiftRightEqual], (Op::ShiftRight, TypeSet::NONE)),
        (&[Kind::Less], (Op::Less, TypeSet::NUMBERS)),
        (&[Kind::LessEqual], (Op::LessEqual, TypeSet::NUMBERS)),
        (&[Kind::Greater], (Op::Greater, TypeSet::NUMBERS)),
        (&[Kind::GreaterEqual], (Op::GreaterEqual, TypeSet::NUMBERS)),
        (&[Kind::EqualEqual], (Op::Equal, TypeSet::SCALARS)),
        (&[Kind::BangEqual], (Op::NotEqual, TypeSet::SCALARS)),
    ],
);

/// The common case takes no branch on which operator this is, or on which operands are literals.
#[inline(never)]
pub(super) fn binary(cx: &mut Context, operands: &mut Operands, at: u32, operator: Kind) {
    let (op, types) = OPERATORS[operator as usize];
    let [left, right] = operands.pair_mut();
    let (Type::Scalar(ty), Type::Scalar(right_ty)) = (left.ty, right.ty) else {
        return mixed_binary(cx, operands, at, op, types);
    };
    if !((left.class.max(right.class) <= Class::SmallLiteral) & (ty == right_ty) & types.holds(ty)) {
        return mixed_binary(cx, operands, at, op, types);
    }
    let ty = select_unpredictable(op.is_comparison(), Scalar::Bool, ty);
    left.ty = Type::Scalar(ty);
    left.class = select_unpredictable(op.is_comparison(), Class::Typed, left.class.min(right.class));
    left.value = cx.builder.add_unlisted(Inst::binary(op, ty.machine(), left.value, right.value));
    left.node = at;
    cx.builder.list_for_folding(left.value);
    operands.pop();
}

#[inline(never)]
fn mixed_binary(cx: &mut Context, operands: &mut Operands, at: u32, op: Op, types: TypeSet) {
    if types == TypeSet::NONE {
        return shift(cx, operands, at, op);
    }
    if operands.pair_mut().iter().all(Operand::is_literal) && !op.is_comparison() {
        let (left, right) = operands.pop_unified(cx);
        let value = cx.builder.add(Inst::binary(op, ir::Type::I32, left.value, right.value));
        return operands.extend_literal(cx, at, left, value);
    }
    match operands.pop_pair(cx, at, types.description(), |ty| types.holds(ty)) {
        Some((left, right)) => operands.push_binary(cx, at, op, left, right),
        None => operands.push_error(at),
    }
}

fn shift(cx: &mut Context, operands: &mut Operands, at: u32, op: Op) {
    let count = operands.pop_required(cx, "an integer as the count of a shift", Scalar::is_integer);
    if operands.top().is_literal() {
        let left = operands.pop();
        let value = cx.builder.add(Inst::binary(op, ir::Type::I32, left.value, count.value));
        return operands.extend_literal(cx, at, left, value);
    }
    let left = operands.pop_required(cx, "an integer", Scalar::is_integer);
    operands.push_binary(cx, at, op, left, count);
}

/// The opcode of a prefix operator, and the types that it takes.
#[inline]
pub fn prefix(operator: Kind) -> (Op, TypeSet) {
    match operator {
        Kind::Minus => (Op::Negate, TypeSet::NUMBERS),
        Kind::Tilde => (Op::Complement, TypeSet::INTEGERS),
        _ => (Op::Not, TypeSet::BOOL),
    }
}

/// `-` or `~`.
pub(super) fn unary(cx: &mut Context, operands: &mut Operands, at: u32, operator: Kind) {
    let (op, types) = prefix(operator);
    if operands.top().is_literal() {
        let operand = operands.pop();
        let value = cx.builder.add(Inst::unary(op, ir::Type::I32, operand.value));
        return operands.extend_literal(cx, at, operand, value);
    }
    let operand = operands.pop_required(cx, types.description(), |ty| types.holds(ty));
    operands.push_unary(cx, at, op, operand);
}

pub(super) fn cast(cx: &mut Context, operands: &mut Operands, at: u32, node: Node) {
    let (top_level, operand) = (cx.outer.top_level, operands.pop());
    let to = Scalar::of_shape(top_level.shape_of_value(cx.file, node.token(), cx.problems)).unwrap_or(Scalar::Error);
    if !to.is_number() {
        if top_level.structs.names.get(Key::at(cx.file, node.token())).is_some() {
            let help = format!("write a literal, as in `{} {{ field: value }}`", cx.text(at));
            cx.error_with_help(at, "nothing converts to a struct", Some(help));
        } else if to == Scalar::Bool {
            let help = match operand.ty {
                Type::Scalar(Scalar::Bool) => Some("it is a `bool` already; leave out `as bool`"),
                Type::Scalar(ty) if ty.is_number() => Some("compare with zero, as in `x != 0`"),
                _ => None,
            };
            cx.error_with_help(at, "nothing converts to `bool`", help);
        }
        operands.abandon(operand);
        return operands.push_error(at);
    }
    let is_lone = node.role == Role::CastLiteral;
    let place = match operand.class {
        Class::FloatLiteral => (is_lone && to.is_float()).then_some(to),
        _ if is_lone => return cast_integer_literal(cx, operands, at, operand, to),
        _ => matches!(to, Scalar::Long | Scalar::Ulong).then_some(to),
    };
    let operand = operands.settle(cx, operand, place);
    if operand.is(Scalar::is_value) {
        let value = cx.builder.convert(operand.value, operand.ty.scalar().machine(), to.machine());
        return operands.push(at, Operand::scalar(to, value));
    }
    let help = operand.ty.record().map(|_| "convert one of its fields, as in `p.x as long`".to_owned());
    operands.reject(cx, operand, &format!("a number to convert to `{to}`"), help);
    operands.push_error(at);
}

/// A lone integer literal may be any `long` or `ulong`.
fn cast_integer_literal(cx: &mut Context, operands: &mut Operands, at: u32, literal: Operand, to: Scalar) {
    let node = cx.nodes[literal.node as usize];
    let (from, sign) = if node.role == Role::NegativeInteger { (Scalar::Long, -1) } else { (Scalar::Ulong, 1) };
    operands.forget_literal(literal);
    let number = magnitude(cx.file, node.token()).map(|magnitude| sign * magnitude);
    let Some(number) = number.filter(|number| from.range().contains(number)) else {
        cx.report(misfit(cx.file, node, from, Origin::Cast(to)));
        return operands.push_error(at);
    };
    cx.builder.set_constant(literal.value, to.machine(), eval::convert(from.machine(), to.machine(), number as u64));
    operands.push(at, Operand::scalar(to, literal.value));
}
