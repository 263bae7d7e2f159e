//! `struct`, `union` and `enum`.

use super::attributes::Attributes;
use super::declarator::{Declarator, Naming};
use super::specifiers::Specifiers;
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, Token};
use crate::front::c::scopes::{Denotes, Flags};
use crate::front::c::types::{ANONYMOUS, Field, Layout, Length, Ty, TypeKind, Types};

impl Parser<'_> {
    /// Moves past the keyword and any tag, and gives the type. It is incomplete if a brace is next.
    fn tagged(&mut self, attributes: &mut Attributes) -> Parsed<Ty> {
        let keyword = self.advance().kind;
        self.attributes(attributes)?;
        let name = self.at(Kind::Name).then(|| self.advance());
        let is_defined_here = self.at(Kind::LeftBrace);
        let is_own = is_defined_here || self.at(Kind::Semicolon);
        let known = name
            .and_then(|name| self.scopes.tag(name.symbol()))
            .filter(|tag| !is_own || tag.depth == self.scopes.depth);
        let (Some(name), Some(known)) = (name, known) else {
            if name.is_none() && !is_defined_here {
                return Err(self.unexpected("a tag or `{`"));
            }
            let tag = name.map(Token::symbol);
            let ty = if keyword == Kind::Enum {
                self.types.add_enum()
            } else {
                self.types.add_record(tag, keyword == Kind::Union)
            };
            tag.into_iter().for_each(|tag| self.scopes.bind_tag(tag, ty));
            return Ok(ty);
        };
        let record = self.types.record(known.ty);
        let kind = record.map_or(Kind::Enum, |record| if record.is_union { Kind::Union } else { Kind::Struct });
        if kind != keyword {
            return Err(self.error(
                name.spot,
                format!("{} is already the tag of a different kind: `{}`", self.quote(name.symbol()), kind.spelling()),
            ));
        } else if is_defined_here && (self.types[known.ty].is_complete || record.is_some_and(|record| record.is_open)) {
            return Err(self.error(name.spot, format!("the tag {} is already defined", self.quote(name.symbol()))));
        }
        Ok(known.ty)
    }

    pub(super) fn open_brace(&mut self) {
        self.open_braces += 1;
        self.step();
    }

    pub(super) fn close_brace(&mut self) -> Parsed {
        self.expect(Kind::RightBrace)?;
        self.open_braces -= 1;
        Ok(())
    }

    pub(super) fn record_specifier(&mut self, specifiers: &mut Specifiers) -> Parsed<Ty> {
        let (spot, mut attributes) = (self.token.spot, Attributes::default());
        let ty = self.tagged(&mut attributes)?;
        if !self.at(Kind::LeftBrace) {
            return Ok(ty);
        }
        let record = self.types.record_mut(ty).expect("it is a record");
        (record.is_open, specifiers.is_untagged_record) = (true, record.tag.is_none());
        let first = self.stacks.fields.len();
        self.open_brace();
        while !self.at(Kind::RightBrace) {
            self.member_declaration()?;
        }
        let packing = self.pp.pragmas.packing;
        self.close_brace()?;
        self.attributes(&mut attributes)?;
        let (fields, is_union) = (&self.stacks.fields[first..], self.types.record(ty).is_some_and(|it| it.is_union));
        if let Some(at) = fields
            .iter()
            .position(|field| !self.types[field.ty].is_complete)
            .filter(|at| is_union || *at == 0 || at + 1 < fields.len())
        {
            return Err(self
                .error(fields[at].spot, "a flexible array must be the last member of a struct, and not its only one"));
        } else if let Some(refusal) = attributes.refusal {
            return Err(self.report(self.problem_of(refusal)));
        }
        let layout =
            Layout { is_packed: attributes.flags.has(Flags::PACKED), alignment: attributes.alignment, packing };
        match self.types.complete(ty, fields, layout) {
            Ok(()) => self.stacks.fields.truncate(first),
            Err(None) => {
                return Err(self.error(spot, format!("this type is too large: the limit is {} bytes", Types::MAX_SIZE)));
            }
            Err(Some(name)) => {
                let spot = fields
                    .iter()
                    .rfind(|field| field.name == name || field.name == ANONYMOUS)
                    .map_or(spot, |it| it.spot);
                return Err(self.error(spot, format!("there is already a member {}", self.quote(name))));
            }
        }
        Ok(self.as_typedef(ty, &Attributes::with_flags(attributes.flags)))
    }

    fn member_declaration(&mut self) -> Parsed {
        while self.eat(Kind::Extension) {}
        if self.at(Kind::StaticAssert) {
            return self.static_assertion();
        } else if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        let (start, specifiers) = (self.token, self.specifiers(Attributes::default())?);
        let nameless = |name: Token| Declarator {
            name: Token { kind: Kind::Colon, ..name },
            ty: specifiers.ty,
            attributes: specifiers.attributes,
        };
        if let Some(storage) = specifiers.storage {
            return Err(self.error(start.spot, format!("a member cannot be `{}`", storage.spelling())));
        } else if self.at(Kind::Semicolon) && specifiers.is_untagged_record {
            self.add_field(nameless(start))?;
        }
        let mut has_more = !self.at(Kind::Semicolon);
        while has_more {
            let declarator =
                if self.at(Kind::Colon) { nameless(self.token) } else { self.declarator(&specifiers, Naming::Named)? };
            self.add_field(declarator)?;
            has_more = self.eat(Kind::Comma);
        }
        self.expect(Kind::Semicolon)
    }

    fn add_field(&mut self, Declarator { name, ty, mut attributes }: Declarator) -> Parsed {
        let width = if self.eat(Kind::Colon) { Some(self.width(name, ty)?) } else { None };
        self.attributes(&mut attributes)?;
        match self.types[ty].kind {
            _ if self.types[ty].is_variably_modified => {
                return Err(self.error(name.spot, "a member cannot have a variable length"));
            }
            TypeKind::Function(_) => return Err(self.error(name.spot, "a member cannot be a function")),
            TypeKind::Array(_, Length::Unknown) => {}
            _ => self.require_object(ty, name)?,
        }
        let symbol = if name.kind == Kind::Name { name.symbol() } else { ANONYMOUS };
        let (alignment, is_packed) = (attributes.alignment, attributes.flags.has(Flags::PACKED));
        self.stacks.fields.push(Field { name: symbol, spot: name.spot, ty, width, alignment, is_packed });
        Ok(())
    }

    fn width(&mut self, name: Token, ty: Ty) -> Parsed<u8> {
        let (spot, (width, _), plain) =
            (self.token.spot, self.integer_constant("the width of a bit-field")?, self.types.plain(ty));
        let (least, most) =
            (i128::from(name.kind == Kind::Name), if plain == Ty::BOOL { 1 } else { plain.machine().bits().into() });
        if !plain.is_integer() {
            return Err(self.error(name.spot, format!("a bit-field must be an integer, not {}", self.spell(ty))));
        } else if !(least..=most).contains(&width) {
            return Err(self.error(spot, format!("the width of this bit-field must be from {least} to {most}")));
        }
        Ok(width as u8)
    }

    pub(super) fn enum_specifier(&mut self) -> Parsed<Ty> {
        let mut attributes = Attributes::default();
        let ty = self.tagged(&mut attributes)?;
        if !self.at(Kind::LeftBrace) {
            return Ok(ty);
        }
        self.open_brace();
        let (first, mut next, mut least, mut most) = (self.scopes.declared.len(), 0, 0, 0);
        loop {
            let name = self.expect_name()?;
            self.attributes(&mut Attributes::default())?;
            let number =
                if self.eat(Kind::Assign) { self.integer_constant("the value of an enumerator")?.0 } else { next };
            (next, least, most) = (number + 1, number.min(least), number.max(most));
            let own = holder(number, number, &[Ty::INT, Ty::UINT, Ty::LONG, Ty::ULONG])
                .filter(|_| holder(least, most, &[Ty::LONG, Ty::ULONG]).is_some());
            let own = own.ok_or_else(|| self.error(name.spot, "no integer type holds all the values of this enum"))?;
            self.declare(name, own, Denotes::Constant(number as u64))?;
            if !self.eat(Kind::Comma) || self.at(Kind::RightBrace) {
                break;
            }
        }
        self.close_brace()?;
        self.attributes(&mut attributes)?;
        let all = [Ty::UCHAR, Ty::SCHAR, Ty::USHORT, Ty::SHORT, Ty::UINT, Ty::INT, Ty::ULONG, Ty::LONG];
        let underlying = holder(least, most, &all[if attributes.flags.has(Flags::PACKED) { 0 } else { 4 }..])
            .expect("one holds them");
        let underlying = self.resized(underlying, &attributes, self.token.spot)?;
        self.types.complete_enum(ty, underlying);
        let wide = self.scopes.declared[first..]
            .iter_mut()
            .filter(|it| matches!(it.denotes, Denotes::Constant(_)) && it.ty != Ty::INT);
        wide.for_each(|enumerator| enumerator.ty = underlying);
        Ok(ty)
    }

    pub(super) fn static_assertion(&mut self) -> Parsed {
        let spot = self.advance().spot;
        self.expect(Kind::LeftParen)?;
        let holds = self.integer_constant("a static assertion")?.0 != 0;
        let reason = if self.eat(Kind::Comma) { Some(self.plain_string()?) } else { None };
        self.expect(Kind::RightParen)?;
        if !holds {
            let reason = reason.map(|it| format!(": {}", String::from_utf8_lossy(self.strings.get(it)).escape_debug()));
            return Err(self.error(spot, format!("this static assertion fails{}", reason.unwrap_or_default())));
        }
        self.expect(Kind::Semicolon)
    }
}

/// The first of `types` that holds both numbers.
fn holder(least: i128, most: i128, types: &[Ty]) -> Option<Ty> {
    types
        .iter()
        .copied()
        .find(|ty| [least, most].iter().all(|&number| ty.machine().number(ty.machine().wrap(number as u64)) == number))
}
