//! The rest of the direct path's expressions: other literals and names, calls, elements, casts and prefixes.

use super::expression::{Cursor, LITERAL, Plain, RULES, SUSPECT, Step, Waiting};
use crate::front::si::check::literal::number_bits;
use crate::front::si::check::lowering::Lowering;
use crate::front::si::check::names::Name;
use crate::front::si::check::operand::Class;
use crate::front::si::check::operator::OPERATORS;
use crate::front::si::check::top_level::Shape;
use crate::front::si::check::top_level::{INVALID, named_type};
use crate::front::si::syntax::{Binding, Kind, Token, literal};
use crate::ir::{Inst, Op, Type, Value};

impl Lowering<'_> {
    /// `token` is just behind the cursor, where an operand should begin.
    #[inline(never)]
    pub(super) fn rare_operand(&mut self, token: Token, cursor: &mut Cursor) -> Option<Step> {
        let next = cursor.peek();
        let (ty, bits, flags) = match token.kind {
            Kind::Name if next.kind == Kind::LeftParen => return self.open_call(token, cursor),
            Kind::Name => return self.other_name(token, cursor),
            Kind::Minus if next.kind == Kind::Integer => {
                let magnitude = literal::small_decimal(self.file.from(next.start), next.len.into())?.into();
                let value = self.state.builder.add(Inst::constant(Type::I32, u64::wrapping_neg(magnitude)));
                cursor.at += 1;
                return Some(Step::Operand(Plain::integer(value, magnitude)));
            }
            Kind::Minus if next.kind.is_integer_literal() => return None,
            Kind::Minus | Kind::Bang | Kind::Tilde => return Some(Step::Wait(Plain::NOTHING, Binding::Prefix)),
            Kind::Float => (Type::F64, number_bits(self.file, token, false, Type::F64)?, LITERAL),
            Kind::Integer | Kind::Hex | Kind::Character => match number_bits(self.file, token, false, Type::I32) {
                Some(bits) => (Type::I32, bits, LITERAL | SUSPECT),
                // It can go on only to a place that gives it a wider type.
                None => (INVALID, 0, LITERAL | SUSPECT),
            },
            Kind::True | Kind::False => (Type::Bool, (token.kind == Kind::True).into(), SUSPECT),
            _ => return None,
        };
        let value = self.state.builder.add(Inst::constant(ty, bits));
        Some(Step::Operand(Plain { flags, ..Plain::computed(value, ty) }))
    }

    /// A constant, a global, or an array that is indexed.
    fn other_name(&mut self, name: Token, cursor: &mut Cursor) -> Option<Step> {
        let operand = self.known_value(Name::at(self.file, name))?;
        let plain = Plain::computed(operand.value, operand.ty);
        if operand.class == Class::Typed {
            return Some(Step::Operand(Plain { flags: SUSPECT, ..plain }));
        }
        cursor.expect(Kind::LeftBracket).filter(|_| operand.is_sequence())?;
        Some(Step::Wait(plain, Binding::Brackets))
    }

    fn open_call(&mut self, name: Token, cursor: &mut Cursor) -> Option<Step> {
        let &callee = self.program.names.functions.get_token(self.file, name)?;
        cursor.stack.calls.push((callee, cursor.stack.arguments.len()));
        cursor.at += 1;
        if cursor.peek().kind != Kind::RightParen {
            return Some(Step::Wait(Plain::NOTHING, Binding::Arguments));
        }
        cursor.at += 1;
        self.close_call(cursor)
    }

    fn close_call(&mut self, cursor: &mut Cursor) -> Option<Step> {
        let (callee, first) = cursor.stack.calls.pop()?;
        let (given, builder) = (cursor.stack.arguments.drain(first..), &mut self.state.builder);
        (given.len() == callee.parameters(self.program.names).len()).then_some(())?;
        let run = builder.function.arguments.len()..builder.function.arguments.len() + given.len();
        builder.function.arguments.extend(given);
        let value = builder.add(Inst::call(callee.function, callee.result, run));
        Some(Step::Operand(Plain::computed(value, callee.result)))
    }

    /// Takes a cast, or else the token that ends `operand` directly inside `bracket`, which is then no longer open.
    #[inline(never)]
    pub(super) fn after_operand(&mut self, bracket: Waiting, operand: Plain, cursor: &mut Cursor) -> Option<Step> {
        let token = cursor.peek();
        match (bracket.binding, token.kind) {
            (Binding::Arguments, Kind::Comma | Kind::RightParen) => {
                let &(callee, first) = cursor.stack.calls.last()?;
                let parameter = callee.parameters(self.program.names).get(cursor.stack.arguments.len() - first)?;
                (parameter.shape == Shape::Scalar).then_some(())?;
                let value = self.plain_as(operand, parameter.ty, cursor)?;
                cursor.stack.arguments.push(value);
                cursor.at += 1;
                match token.kind {
                    Kind::Comma => Some(Step::Wait(Plain::NOTHING, Binding::Arguments)),
                    _ => self.close_call(cursor),
                }
            }
            (Binding::Brackets, Kind::RightBracket) if operand.ty.is_integer() => {
                let Plain { value: array, ty, .. } = bracket.left;
                self.check_index(array, operand.value);
                let value = self.state.builder.add(Inst::binary(Op::LoadElement, ty, array, operand.value));
                cursor.at += 1;
                Some(Step::Operand(Plain::computed(value, ty)))
            }
            (_, Kind::Name) if token.is_word(self.file, "as") && operand.flags & LITERAL == 0 => {
                cursor.at += 1;
                let to = named_type(self.file, cursor.take()).filter(|to| to.is_number() && operand.ty.is_number())?;
                let value = self.state.builder.convert(operand.value, operand.ty, to);
                Some(Step::Operand(Plain { value, ty: to, ..operand }))
            }
            _ => None,
        }
    }

    pub(super) fn plain_unary(&mut self, operator: Kind, operand: Plain) -> Option<Plain> {
        let op = match operator {
            Kind::Minus if operand.ty.is_number() => Op::Negate,
            Kind::Tilde if operand.ty.is_integer() => Op::Complement,
            Kind::Bang if operand.ty == Type::Bool => Op::Not,
            _ => return None,
        };
        let value = self.state.builder.add(Inst::unary(op, operand.ty, operand.value));
        let flags = if operand.flags == 0 { 0 } else { operand.flags | SUSPECT };
        Some(Plain { flags, ..Plain::computed(value, operand.ty) })
    }

    /// The binary operator at the token `operator`, whose right operand is just behind the cursor.
    pub(super) fn rare_binary(
        &mut self,
        mut left: Plain,
        operator: usize,
        mut right: Plain,
        cursor: &Cursor,
    ) -> Option<Plain> {
        let kind = cursor.tokens[operator].kind;
        if let (op @ (Op::ShiftLeft | Op::ShiftRight), _) = OPERATORS[kind as usize] {
            (left.flags & LITERAL == 0 && left.ty.is_integer() && right.ty.is_integer()).then_some(())?;
            let value = self.state.builder.add(Inst::binary(op, left.ty, left.value, right.value));
            return Some(Plain { flags: SUSPECT, ..Plain::computed(value, left.ty) });
        }
        // Of two literals, the integer follows the float.
        let leads = |operand: Plain| operand.flags & LITERAL == 0 || operand.ty == Type::F64;
        if right.flags & LITERAL != 0 && leads(left) {
            self.plain_as(right, left.ty, cursor)?;
            right.ty = left.ty;
        } else if left.ty != right.ty && leads(right) {
            self.retype_literal(left, right.ty, cursor.tokens[operator - 1])?;
            left.ty = right.ty;
        }
        RULES[kind as usize].apply(&mut self.state.builder, left, right)
    }

    /// The operand that is just behind the cursor, if it is a `ty` or can become one.
    #[inline(always)]
    pub(super) fn plain_as(&mut self, operand: Plain, ty: Type, cursor: &Cursor) -> Option<Value> {
        if operand.ty != ty {
            self.retype_literal(operand, ty, cursor.tokens[cursor.at - 1])?;
        }
        Some(operand.value)
    }

    /// Gives `operand` the type `ty`, if it is the one literal `last` and fits.
    #[inline(never)]
    fn retype_literal(&mut self, operand: Plain, ty: Type, last: Token) -> Option<()> {
        let inst = &mut self.state.builder.function.insts[operand.value];
        let is_lone = inst.op == Op::Const && (last.kind == Kind::Float || last.kind.is_integer_literal());
        (is_lone && operand.flags & LITERAL != 0).then_some(())?;
        let is_negative = inst.ty == Type::I32 && (inst.bits() as i64) < 0;
        *inst = Inst::constant(ty, number_bits(self.file, last, is_negative, ty)?);
        Some(())
    }
}
