//! What can begin an operand: literals, brackets and prefixes.

use smallvec::SmallVec;

use super::expression::Role;
use super::operand::{Base, Form, Operand, Place};
use super::{Parsed, Parser};
use crate::front::c::first_value::{FirstValue, Static};
use crate::front::c::lex::{Kind, Spot, Token};
use crate::front::c::literal;
use crate::front::c::operators::Precedence;
use crate::front::c::types::{Length, Ty};

impl Parser<'_> {
    #[inline(never)]
    pub(super) fn primary(&mut self) -> Parsed<Operand> {
        loop {
            let token = self.token;
            let constant = match token.kind {
                Kind::Name => {
                    self.step();
                    return self.named(token);
                }
                Kind::Integer => Ok((token.data.into(), Ty::INT)),
                Kind::Number => literal::number(self.pp.text(token)).map(|number| (number.bits, number.ty)),
                Kind::Character => literal::character(self.pp.text(token)),
                _ => match self.prefix_or_primary(token)? {
                    Some(operand) => return Ok(operand),
                    None => continue,
                },
            };
            let (bits, ty) = constant.map_err(|message| self.error(token.spot, message))?;
            self.step();
            return Ok(Operand::new(Form::Constant(bits), ty));
        }
    }

    /// `None` after a prefix.
    fn prefix_or_primary(&mut self, token: Token) -> Parsed<Option<Operand>> {
        use Kind::*;
        match token.kind {
            String => return self.string().map(Some),
            Generic => return self.nested(Parser::generic).map(Some),
            AndAnd => return self.label_address().map(Some),
            Extension => self.step(),
            Minus | Plus | Tilde | Not | Star | And | Increment | Decrement | ComplexPart => {
                self.step();
                self.wait(Operand::VOID, token, Precedence::PREFIX, Role::Prefix);
            }
            LeftParen => {
                self.step();
                return self.after_parenthesis(token);
            }
            Sizeof | Alignof => return self.begin_measure(),
            _ => return Err(self.unexpected("an expression")),
        }
        Ok(None)
    }

    fn after_parenthesis(&mut self, opening: Token) -> Parsed<Option<Operand>> {
        if self.at(Kind::LeftBrace) {
            return self.nested(Parser::statement_expression).map(Some);
        } else if !self.at_type() {
            self.wait(Operand::VOID, opening, Precedence::BRACKET, Role::Group);
            return Ok(None);
        }
        let ty = self.type_name()?;
        self.expect(Kind::RightParen)?;
        if self.at(Kind::LeftBrace) {
            return self.compound_literal(ty).map(Some);
        }
        self.wait(Operand::new(Form::Void, ty), opening, Precedence::PREFIX, Role::Cast);
        Ok(None)
    }

    fn begin_measure(&mut self) -> Parsed<Option<Operand>> {
        let operator = self.advance();
        let opening = self.at(Kind::LeftParen).then(|| self.advance());
        let mut literal = None;
        if opening.is_some() && self.at_type() {
            // Only a size needs the lengths in a type.
            self.begin_dead();
            let ty = self.type_name()?;
            self.end_type_only(Operand::VOID, self.types[ty].is_variable && operator.kind == Kind::Sizeof);
            self.expect(Kind::RightParen)?;
            if !self.at(Kind::LeftBrace) {
                return self.measure((operator.kind, operator.spot), ty).map(Some);
            }
            literal = Some(ty);
        }
        self.begin_dead();
        self.last_object = None;
        self.wait(Operand::VOID, operator, Precedence::PREFIX, Role::Measure);
        match (literal, opening) {
            (Some(ty), _) => self.compound_literal(ty).map(Some),
            (None, Some(opening)) => self.after_parenthesis(opening),
            (None, None) => Ok(None),
        }
    }

    /// Joins the literals that come next into a string with no zero at its end, and gives the type of its elements.
    pub(super) fn read_string(&mut self) -> Parsed<Ty> {
        let (mut parts, mut element) = (SmallVec::<[Token; 32]>::new(), Ty::CHAR);
        while parts.is_empty() || self.at(Kind::String) {
            let own = if self.at(Kind::String) {
                literal::element_type(self.pp.text(self.token))
            } else {
                return Err(self.unexpected("a string"));
            };
            if own != Ty::CHAR && element != Ty::CHAR && own != element {
                return Err(self.error(self.token.spot, "strings with different prefixes cannot be joined"));
            }
            element = if own == Ty::CHAR { element } else { own };
            parts.push(self.advance());
        }
        for part in parts {
            let decoded =
                literal::decode(self.pp.text(part), self.types[element].size as usize, &mut self.strings.bytes);
            decoded.map_err(|message| self.error(part.spot, message))?;
        }
        Ok(element)
    }

    /// As [`Parser::read_string`], for one that is no operand. It gives its number.
    pub(super) fn plain_string(&mut self) -> Parsed<u32> {
        self.read_string()?;
        Ok(self.strings.finish())
    }

    fn string(&mut self) -> Parsed<Operand> {
        let (spot, element) = (self.token.spot, self.read_string()?);
        Ok(self.finish_string(element, spot))
    }

    pub(super) fn finish_string(&mut self, element: Ty, spot: Spot) -> Operand {
        let size = self.types[element].size;
        self.strings.bytes.extend((0..size).map(|_| 0));
        let number = self.strings.finish();
        let length = Length::Known(self.strings.get(number).len() as u64 / size);
        let ty = self.types.array(element.unqualified(), length).expect("a string fits").with(element.qualifiers());
        // The module's strings are not aligned.
        let target = match size {
            1 => Static::String(number),
            _ => self.nameless_static(
                ty,
                FirstValue { bytes: self.strings.get(number).into(), ..FirstValue::default() },
                spot,
            ),
        };
        Operand::lvalue(Form::Memory(Place::at(Base::Static(target))), ty)
    }

    /// The type that an operand has as a value, found without any code.
    pub(super) fn decayed(&mut self, ty: Ty) -> Ty {
        match (self.types.element(ty), self.types.function_type(ty)) {
            (Some((element, _)), _) => self.types.pointer(element),
            (_, Some(_)) => self.types.pointer(ty),
            _ => ty.unqualified(),
        }
    }

    /// An item that is evaluated only if it `is_chosen`. Jumps do not outlast it.
    pub(super) fn item_if(&mut self, is_chosen: bool) -> Parsed<Option<Operand>> {
        if !is_chosen {
            return self.unevaluated_item().map(|_| None);
        }
        let operand = self.item()?;
        Ok(Some(if matches!(operand.form, Form::Jumps) { self.rvalue(operand) } else { operand }))
    }

    fn generic(&mut self) -> Parsed<Operand> {
        /// Each is compared with all before it.
        const MOST_TYPES: usize = 256;
        let spot = self.advance().spot;
        self.expect(Kind::LeftParen)?;
        let control = self.unevaluated_item()?.ty;
        let (control, mut types) = (self.decayed(control), SmallVec::<[Ty; 16]>::new());
        let (mut chosen, mut default) = (None, SmallVec::<[Token; 16]>::new());
        while self.eat(Kind::Comma) {
            let spot = self.token.spot;
            if default.is_empty() && self.eat(Kind::Default) {
                self.expect(Kind::Colon)?;
                // It is not known yet whether it is evaluated.
                self.skip_until(&[Kind::RightParen, Kind::Comma], |_, token| default.push(token))?;
                continue;
            }
            // `_Float32` and its like are only other names here, but glibc lists them beside the usual ones.
            let is_other_name = self.token.kind.is_word() && self.pp.text(self.token).starts_with(b"_Float");
            let ty = self.type_name()?;
            if types.len() == MOST_TYPES {
                return Err(self.error(spot, format!("`_Generic` has too many types: the limit is {MOST_TYPES}")));
            } else if !is_other_name && types.iter().any(|&earlier| self.types.are_compatible(earlier, ty)) {
                return Err(self.error(spot, format!("`_Generic` already has a case for {}", self.spell(ty))));
            }
            types.push(ty);
            self.expect(Kind::Colon)?;
            chosen = self.item_if(chosen.is_none() && self.types.are_compatible(control, ty))?.or(chosen);
        }
        if !default.is_empty() && self.at(Kind::RightParen) {
            self.replay(default.into_iter());
            chosen = self.item_if(chosen.is_none())?.or(chosen);
        }
        self.expect(Kind::RightParen)?;
        chosen.ok_or_else(|| self.error(spot, format!("`_Generic` has no case for {}", self.spell(control))))
    }
}
