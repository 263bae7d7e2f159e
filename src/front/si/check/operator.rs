//! Unary and binary operators, and casts.

use std::hint::select_unpredictable;

use super::literal::{magnitude, misfit};
use super::lowering::Lowering;
use super::operand::{Class, Operand};
use super::top_level::{INVALID, value_type};
use crate::front::si::syntax::{Kind, Node, Role};
use crate::ir::{Inst, Op, Type, eval};

/// A set of scalar types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Types(u16);

impl Types {
    const NONE: Types = Types(0);
    const INTEGERS: Types = Types::NONE.with(&[Type::U8, Type::I32, Type::U32, Type::I64, Type::U64]);
    const NUMBERS: Types = Types::INTEGERS.with(&[Type::F32, Type::F64]);
    const SCALARS: Types = Types::NUMBERS.with(&[Type::Bool]);

    const fn with(mut self, mut types: &[Type]) -> Types {
        while let [ty, rest @ ..] = types {
            self.0 |= 1 << *ty as u16;
            types = rest;
        }
        self
    }

    #[inline(always)]
    pub const fn holds(self, ty: Type) -> bool {
        self.0 >> ty as u16 & 1 == 1
    }

    fn description(self) -> &'static str {
        match self {
            Types::INTEGERS => "an integer",
            Types::NUMBERS => "a number",
            _ => "a number or a bool",
        }
    }
}

/// Each binary operator's opcode and the types that its operands may share. A shift's need not share one.
pub static OPERATORS: [(Op, Types); Kind::COUNT] = Kind::table(
    (Op::Nop, Types::NONE),
    &[
        (&[Kind::Plus, Kind::PlusEqual], (Op::Add, Types::NUMBERS)),
        (&[Kind::Minus, Kind::MinusEqual], (Op::Sub, Types::NUMBERS)),
        (&[Kind::Star, Kind::StarEqual], (Op::Mul, Types::NUMBERS)),
        (&[Kind::Slash, Kind::SlashEqual], (Op::Div, Types::NUMBERS)),
        (&[Kind::Percent, Kind::PercentEqual], (Op::Rem, Types::INTEGERS)),
        (&[Kind::Ampersand, Kind::AmpersandEqual], (Op::And, Types::INTEGERS)),
        (&[Kind::Pipe, Kind::PipeEqual], (Op::Or, Types::INTEGERS)),
        (&[Kind::Caret, Kind::CaretEqual], (Op::Xor, Types::INTEGERS)),
        (&[Kind::ShiftLeft, Kind::ShiftLeftEqual], (Op::ShiftLeft, Types::NONE)),
        (&[Kind::ShiftRight, Kind::ShiftRightEqual], (Op::ShiftRight, Types::NONE)),
        (&[Kind::Less], (Op::Less, Types::NUMBERS)),
        (&[Kind::LessEqual], (Op::LessEqual, Types::NUMBERS)),
        (&[Kind::Greater], (Op::Greater, Types::NUMBERS)),
        (&[Kind::GreaterEqual], (Op::GreaterEqual, Types::NUMBERS)),
        (&[Kind::EqualEqual], (Op::Equal, Types::SCALARS)),
        (&[Kind::BangEqual], (Op::NotEqual, Types::SCALARS)),
    ],
);

impl Lowering<'_> {
    /// The common case takes no branch on which operator this is, or on which operands are literals.
    #[inline(never)]
    pub fn binary(&mut self, at: u32, node: Node) {
        let (op, types) = OPERATORS[node.kind as usize];
        let state = &mut *self.state;
        let [.., left, right] = &mut state.operands[..] else { unreachable!("the parser puts operands first") };
        let are_plain = (left.class as u8 | right.class as u8) <= Class::SmallLiteral as u8;
        if !(are_plain & (left.ty == right.ty) & types.holds(left.ty)) {
            return self.mixed_binary(at, op, types);
        }
        left.ty = select_unpredictable(op.is_comparison(), Type::Bool, left.ty);
        left.class = select_unpredictable(op.is_comparison(), Class::Typed, left.class.min(right.class));
        left.value = state.builder.add(Inst::binary(op, left.ty, left.value, right.value));
        left.node = at;
        state.operands.pop();
    }

    #[inline(never)]
    fn mixed_binary(&mut self, at: u32, op: Op, types: Types) {
        if types == Types::NONE {
            return self.shift(at, op);
        }
        if let [.., left, right] = self.state.operands[..]
            && left.is_literal()
            && right.is_literal()
            && !op.is_comparison()
        {
            self.state.operands.truncate(self.state.operands.len() - 2);
            let (left, right) = self.unify(left, right);
            return self.extend_literal(at, left, Inst::binary(op, Type::I32, left.value, right.value));
        }
        match self.pop_pair(at, types.description(), |ty| types.holds(ty)) {
            Some((left, right)) => {
                let ty = if op.is_comparison() { Type::Bool } else { left.ty };
                self.push_result(at, Inst::binary(op, ty, left.value, right.value));
            }
            None => self.push_invalid(at),
        }
    }

    fn shift(&mut self, at: u32, op: Op) {
        let count = self.pop();
        let count = self.require(count, "an integer as the count of a shift", Type::is_integer);
        let left = self.pop();
        if left.is_literal() {
            return self.extend_literal(at, left, Inst::binary(op, Type::I32, left.value, count.value));
        }
        let left = self.require(left, "an integer", Type::is_integer);
        self.push_result(at, Inst::binary(op, left.ty, left.value, count.value));
    }

    /// Adds `inst`, and pushes its scalar result.
    #[inline]
    pub fn push_result(&mut self, at: u32, inst: Inst) {
        let value = self.state.builder.add(inst);
        self.push(at, if inst.ty == INVALID { Class::Invalid } else { Class::Typed }, inst.ty, value);
    }

    pub fn unary(&mut self, at: u32, node: Node) {
        let (op, types) = match node.kind {
            Kind::Minus => (Op::Negate, Types::NUMBERS),
            Kind::Tilde => (Op::Complement, Types::INTEGERS),
            _ => return self.not(at),
        };
        let operand = self.pop();
        if operand.is_literal() {
            return self.extend_literal(at, operand, Inst::unary(op, Type::I32, operand.value));
        }
        let operand = self.require(operand, types.description(), |ty| types.holds(ty));
        self.push_result(at, Inst::unary(op, operand.ty, operand.value));
    }

    pub fn cast(&mut self, at: u32, node: Node) {
        let to = value_type(self.file, node.token(), &mut self.state.problems);
        let operand = self.pop();
        if !to.is_number() {
            if to == Type::Bool {
                self.error_with_help(at, "nothing converts to `bool`", Some("compare with zero, as in `x != 0`"));
            }
            self.abandon(operand);
            return self.push_invalid(at);
        }
        let is_lone = node.role == Role::CastLiteral;
        let place = match operand.class {
            Class::FloatLiteral => (is_lone && to.is_float()).then_some(to),
            _ if is_lone => return self.cast_integer_literal(at, operand, to),
            _ => matches!(to, Type::I64 | Type::U64).then_some(to),
        };
        let operand = self.settle(operand, place);
        if operand.is(|from| from.is_number() || (from == Type::Bool && to.is_integer())) {
            let value = self.state.builder.convert(operand.value, operand.ty, to);
            return self.push(at, Class::Typed, to, value);
        }
        let help = operand.is(|from| from == Type::Bool).then(|| format!("go through an integer: `as int as {to}`"));
        self.reject(operand, &format!("a number to convert to `{to}`"), help);
        self.push_invalid(at);
    }

    /// A lone integer literal may be any `long` or `ulong`.
    fn cast_integer_literal(&mut self, at: u32, literal: Operand, to: Type) {
        let node = self.nodes[literal.node as usize];
        let (from, sign) = if node.role == Role::NegativeInteger { (Type::I64, -1) } else { (Type::U64, 1) };
        self.state.untyped.truncate(literal.untyped as usize);
        let number = magnitude(self.file, node.token()).map(|magnitude| sign * magnitude);
        let Some(number) = number.filter(|number| (from.min()..=from.max()).contains(number)) else {
            self.report(misfit(self.file, node, from));
            return self.push_invalid(at);
        };
        self.state.builder.function.insts[literal.value] = Inst::constant(to, eval::convert(from, to, number as u64));
        self.push(at, Class::Typed, to, literal.value);
    }
}
