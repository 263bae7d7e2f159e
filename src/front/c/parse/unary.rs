//! Prefix and postfix operators.

use super::expression::Role;
use super::operand::{Base, Form, Operand, Place};
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, Spot, Token};
use crate::front::c::operators::Precedence;
use crate::front::c::types::{Member, Ty, TypeKind};
use crate::ir::{Inst, Op};
use crate::support::source::excerpt;
use crate::support::suggestion::suggestion;

impl Parser<'_> {
    pub(super) fn prefix(&mut self, (kind, spot): (Kind, Spot), operand: Operand) -> Parsed<Operand> {
        match kind {
            Kind::Not => return self.not(operand, spot),
            Kind::And => return self.address_of(operand, spot),
            Kind::Increment | Kind::Decrement => return self.increment((kind, spot), operand, false),
            _ => {}
        }
        let operand = self.rvalue(operand);
        let ty = operand.ty.promoted();
        let op = match kind {
            Kind::Star if let Some(target) = self.types.target(ty) => {
                return Ok(Operand::lvalue(Form::Memory(self.pointed_to(operand)), target));
            }
            Kind::Plus if ty.is_arithmetic() => return Ok(self.convert(operand, ty)),
            Kind::Minus if ty.is_arithmetic() => Op::Negate,
            Kind::Tilde if ty.is_integer() => Op::Complement,
            Kind::Tilde | Kind::ComplexPart if kind != Kind::Tilde || ty > Ty::FLOAT128 && ty.is_arithmetic() => {
                self.refuse(spot, ty.missing_feature().unwrap_or("`_Complex`"));
                return Ok(operand);
            }
            Kind::Star => return Err(self.error(spot, format!("`*` needs a pointer, not {}", self.spell(ty)))),
            _ => return Err(self.error(spot, format!("`{}` cannot take {}", kind.spelling(), self.spell(operand.ty)))),
        };
        let operand = self.convert(operand, ty);
        Ok(self.compute_unary(op, operand, ty))
    }

    fn address_of(&mut self, operand: Operand, spot: Spot) -> Parsed<Operand> {
        let is_register = |at: u32| self.scopes.declared[at as usize].is_register;
        let place = match operand.form {
            _ if !operand.is_lvalue => return Err(self.error(spot, "`&` needs an lvalue")),
            Form::Memory(place) => place,
            Form::Element(base, index) => {
                Place::at(Base::Value(self.builder.add(Inst::element(base, index, self.types[operand.ty].size as u32))))
            }
            Form::Variable(_, declaration) if !is_register(declaration) => self.move_to_memory(declaration),
            Form::Variable(..) => return Err(self.error(spot, "a `register` variable has no address")),
            _ => return Err(self.error(spot, "a bit-field has no address")),
        };
        Ok(Parser::pointer_to(place, self.types.pointer(operand.ty)))
    }

    /// `sizeof` or `_Alignof`, of an operand that has been begun as dead code.
    pub(super) fn measure_operand(&mut self, operator: (Kind, Spot), operand: Operand) -> Parsed<Operand> {
        if let Form::Bits(..) = operand.form {
            return Err(self.error(operator.1, format!("`{}` cannot take a bit-field", operator.0.spelling())));
        }
        self.end_type_only(operand, self.types[operand.ty].is_variable && operator.0 == Kind::Sizeof);
        match self.last_object.filter(|&(ty, _)| ty == operand.ty && operator.0 == Kind::Alignof) {
            Some((_, alignment)) => Ok(Operand::size(alignment.into())),
            None => self.measure(operator, operand.ty),
        }
    }

    /// Ends the dead code of an operand of which only the type is wanted. It runs if the type `needs_code`.
    pub(super) fn end_type_only(&mut self, operand: Operand, needs_code: bool) {
        self.discard(operand);
        if needs_code { self.revive() } else { self.end_dead() }
    }

    pub(super) fn measure(&mut self, (kind, spot): (Kind, Spot), ty: Ty) -> Parsed<Operand> {
        let is_array = self.types.element(ty).is_some();
        if !self.types[ty].is_complete && self.types[ty].size != 1 && !(is_array && kind == Kind::Alignof) {
            return Err(
                self.error(spot, format!("`{}` cannot take the incomplete type {}", kind.spelling(), self.spell(ty)))
            );
        }
        Ok(if kind == Kind::Sizeof { self.size_of(ty) } else { Operand::size(self.types[ty].alignment.into()) })
    }

    /// Takes the postfix operator after `operand`, and gives the operand that is then current.
    #[inline(never)]
    pub(super) fn postfix(&mut self, operand: Operand) -> Parsed<Operand> {
        let operator = self.advance();
        self.spot = operator.spot;
        match operator.kind {
            Kind::LeftBracket => {
                let left = if self.types.element(operand.ty).is_some() { operand } else { self.rvalue(operand) };
                self.wait(left, operator, Precedence::BRACKET, Role::Subscript);
            }
            Kind::LeftParen => {
                let is_direct =
                    matches!(operand.form, Form::Builtin(_)) || self.types.function_type(operand.ty).is_some();
                let (callee, first) =
                    (if is_direct { operand } else { self.rvalue(operand) }, self.stacks.arguments.len());
                if self.eat(Kind::RightParen) {
                    return self.call(callee, first, operator.spot);
                }
                self.wait(callee, operator, Precedence::BRACKET, Role::Call(first as u32, self.token.spot));
            }
            Kind::Dot | Kind::Arrow => return self.member(operand, operator),
            kind => return self.increment((kind, operator.spot), operand, true),
        }
        self.operand()
    }

    /// `left` is an array or an rvalue.
    pub(super) fn subscript(&mut self, mut left: Operand, index: Operand, spot: Spot) -> Parsed<Operand> {
        self.spot = spot;
        let mut index = self.rvalue(index);
        if left.ty.is_integer() && self.types.target(index.ty).is_some() {
            (left, index) = (index, left);
        }
        let element = match self.types[left.ty].kind {
            TypeKind::Pointer(target) => target,
            TypeKind::Array(element, _) => element.with(left.ty.qualifiers()),
            _ => {
                return Err(
                    self.error(spot, format!("only an array or a pointer can be indexed, not {}", self.spell(left.ty)))
                );
            }
        };
        if !index.ty.is_integer() {
            return Err(self.error(spot, format!("an index must be an integer, not {}", self.spell(index.ty))));
        }
        if self.types.is_ordinary_scalar(element) {
            let place = if let Form::Memory(place) = left.form { place } else { self.pointed_to(left) };
            let form = match index.bits() {
                Some(count) => Form::Memory(self.displaced(place, count.wrapping_mul(self.types[element].size) as i64)),
                None => Form::Element(self.address(place), self.index_value(index)),
            };
            return Ok(Operand::lvalue(form, element));
        }
        let pointer = self.rvalue(left);
        let pointer = self.advanced(pointer, index, false, spot)?;
        Ok(Operand::lvalue(Form::Memory(self.pointed_to(pointer)), element))
    }

    fn member(&mut self, mut whole: Operand, operator: Token) -> Parsed<Operand> {
        if operator.kind == Kind::Arrow {
            let pointer = self.rvalue(whole);
            let Some(target) = self.types.target(pointer.ty) else {
                let help = self.types.record(pointer.ty).map(|_| "write `.`".into());
                return Err(self.error_with_help(
                    operator.spot,
                    format!("`->` needs a pointer, not {}", self.spell(pointer.ty)),
                    help,
                ));
            };
            whole = Operand::lvalue(Form::Memory(self.pointed_to(pointer)), target);
        }
        let (member, _) = self.find_member(whole.ty)?;
        let Form::Memory(place) = whole.form else { unreachable!("a record lies in memory") };
        let (place, ty) = (self.displaced(place, member.offset.into()), member.ty.with(whole.ty.qualifiers()));
        self.last_object = Some((ty, 1 << member.log_alignment));
        let form =
            if member.width > 0 { Form::Bits(member.first_bit, member.width, place) } else { Form::Memory(place) };
        Ok(Operand { form, ty, ..whole })
    }

    /// The member of a `ty` that the next token names, and its position.
    pub(super) fn find_member(&mut self, ty: Ty) -> Parsed<(Member, u32)> {
        let name = self.expect_name()?;
        let record = self.types.record(ty);
        if let Some(found) = record.and_then(|record| self.types.find_member(record, name.symbol())) {
            return Ok(found);
        }
        let (spelling, wanted) = (self.spell(ty.unqualified()), self.quote(name.symbol()));
        let (message, help) = match record {
            Some(_) if !self.types[ty].is_complete => {
                (format!("{spelling} is incomplete, and so has no member {wanted}"), None)
            }
            Some(record) => {
                let text = |name| excerpt(self.pp.names.text(name)).to_string();
                (
                    format!("{spelling} has no member {wanted}"),
                    suggestion(&text(name.symbol()), self.types.member_names(record).map(text)),
                )
            }
            None => {
                let help =
                    self.types.target(ty).and_then(|target| self.types.record(target)).map(|_| "write `->`".into());
                (format!("{spelling} is no struct or union, and so has no member {wanted}"), help)
            }
        };
        Err(self.error_with_help(name.spot, message, help))
    }
}
