//! What a declaration begins with: its storage class, qualifiers and basic type.

use super::attributes::Attributes;
use super::declarator::Naming;
use super::{Parsed, Parser, Stop};
use crate::front::c::lex::{Kind, Spot};
use crate::front::c::scopes::{Flags, Refusal};
use crate::front::c::types::Ty;

#[derive(Clone, Copy)]
pub struct Specifiers {
    pub ty: Ty,
    /// The keyword, if there is one.
    pub storage: Option<Kind>,
    pub attributes: Attributes,
    /// Whether the initialiser is to give the type.
    pub is_inferred: bool,
    /// Whether they end in the members of a record that has no tag.
    pub is_untagged_record: bool,
}

impl Specifiers {
    #[inline]
    pub fn new(ty: Ty, attributes: Attributes) -> Specifiers {
        Specifiers { ty, storage: None, attributes, is_inferred: false, is_untagged_record: false }
    }
}

/// The keywords of a type, which may come in any order.
#[derive(Clone, Copy, Default)]
struct Words {
    base: Option<Ty>,
    /// Whether that is by a name or a tag, which nothing may modify.
    is_whole: bool,
    shorts: u8,
    longs: u8,
    is_signed: Option<bool>,
    is_complex: bool,
}

impl Words {
    fn is_empty(&self) -> bool {
        self.base.is_none() && self.shorts + self.longs == 0 && self.is_signed.is_none() && !self.is_complex
    }

    #[inline]
    fn ty(self) -> Option<Ty> {
        let integer = |size| Ty::integer(size, self.is_signed != Some(false));
        let base =
            self.base.unwrap_or(if self.is_complex && self.shorts + self.longs == 0 { Ty::DOUBLE } else { Ty::INT });
        let real = match (base, self.shorts, self.longs, self.is_signed) {
            (_, 0, 0, None) => base,
            _ if self.is_whole => return None,
            (Ty::CHAR | Ty::INT128, 0, 0, _) => integer(if base == Ty::CHAR { 1 } else { 16 }),
            (Ty::INT, 0, 0, _) => integer(4),
            (Ty::INT, 1, 0, _) => integer(2),
            (Ty::INT, 0, 1, _) => integer(8),
            (Ty::INT, 0, 2, Some(false)) => Ty::ULONG_LONG,
            (Ty::INT, 0, 2, _) => Ty::LONG_LONG,
            (Ty::DOUBLE, 0, 1, None) => Ty::LONG_DOUBLE,
            _ => return None,
        };
        Some(match real {
            _ if !self.is_complex => real,
            Ty::FLOAT | Ty::INT => Ty::COMPLEX_FLOAT,
            Ty::LONG_DOUBLE | Ty::FLOAT128 => Ty::COMPLEX_LONG_DOUBLE,
            _ => Ty::COMPLEX_DOUBLE,
        })
    }
}

pub fn qualifier(kind: Kind) -> Option<u32> {
    Some(match kind {
        Kind::Const => Ty::CONST,
        Kind::Volatile => Ty::VOLATILE,
        Kind::Restrict => Ty::RESTRICT,
        Kind::Atomic => Ty::ATOMIC,
        _ => return None,
    })
}

pub fn basic_type(kind: Kind) -> Option<Ty> {
    Some(match kind {
        Kind::Void => Ty::VOID,
        Kind::Bool => Ty::BOOL,
        Kind::Char => Ty::CHAR,
        Kind::Int => Ty::INT,
        Kind::Float => Ty::FLOAT,
        Kind::Double => Ty::DOUBLE,
        Kind::Extended => Ty::LONG_DOUBLE,
        Kind::Float128 => Ty::FLOAT128,
        Kind::Int128 => Ty::INT128,
        _ => return None,
    })
}

impl Parser<'_> {
    /// They add to the `attributes` that have been passed.
    pub(super) fn specifiers(&mut self, attributes: Attributes) -> Parsed<Specifiers> {
        let mut all = Specifiers::new(Ty::INT, attributes);
        let (mut words, mut qualifiers, start) = (Words::default(), 0, self.token.spot);
        loop {
            let token = self.token;
            let base = match token.kind {
                Kind::Name
                    if words.is_empty()
                        && let Some(ty) = self.typedef_named(token.symbol()) =>
                {
                    self.step();
                    ty
                }
                kind if !kind.begins_declaration() && kind != Kind::Extension => break,
                kind if let Some(ty) = basic_type(kind) => {
                    self.step();
                    ty
                }
                Kind::Struct | Kind::Union => self.nested(|parser| parser.record_specifier(&mut all))?,
                Kind::Enum => self.nested(Parser::enum_specifier)?,
                Kind::Typeof => self.nested(Parser::type_of)?,
                Kind::Atomic => {
                    self.step();
                    qualifiers |= Ty::ATOMIC;
                    if !self.eat(Kind::LeftParen) {
                        continue;
                    }
                    let ty = self.type_name()?;
                    self.expect(Kind::RightParen)?;
                    ty
                }
                kind => {
                    qualifiers |= qualifier(kind).unwrap_or(0);
                    self.modifier(&mut all, &mut words)?;
                    continue;
                }
            };
            if words.base.replace(base).is_some() {
                return Err(self.error_with_help(
                    token.spot,
                    "this declaration already has a type",
                    Some("a `;` may be missing".into()),
                ));
            }
            words.is_whole = basic_type(token.kind).is_none();
        }
        if words.is_empty() && !self.is_c89() {
            return Err(self.lacks_type());
        }
        all.ty = words.ty().ok_or_else(|| self.error(start, "these keywords make no type together"))?.with(qualifiers);
        Ok(all)
    }

    /// Takes a specifier that is no type by itself.
    fn modifier(&mut self, all: &mut Specifiers, words: &mut Words) -> Parsed {
        let (kind, spot) = (self.token.kind, self.token.spot);
        match kind {
            Kind::Attribute => return self.attributes(&mut all.attributes),
            Kind::Alignas => return self.align_as(&mut all.attributes),
            Kind::Typedef | Kind::Extern | Kind::Static | Kind::Auto | Kind::Register
                if all.storage.replace(kind).is_some() =>
            {
                return Err(self.error(spot, "this declaration already has a storage class"));
            }
            Kind::Signed | Kind::Unsigned if words.is_signed.replace(kind == Kind::Signed).is_some() => {
                return Err(self.error(spot, "this type is already `signed` or `unsigned`"));
            }
            Kind::ThreadLocal => all.attributes.refusal = Some(Refusal { spot, feature: "thread-local variables" }),
            Kind::Inline => all.attributes.flags.add(Flags::INLINE),
            Kind::AutoType => (all.is_inferred, words.base) = (true, Some(Ty::INT)),
            Kind::Short => words.shorts = (words.shorts + 1).min(3),
            Kind::Long => words.longs = (words.longs + 1).min(3),
            Kind::Complex => words.is_complex = true,
            _ => {}
        }
        self.step();
        Ok(())
    }

    #[cold]
    fn lacks_type(&mut self) -> Stop {
        if !self.at(Kind::Name) {
            return self.unexpected("a type");
        }
        let name = self.advance();
        self.unknown_type(name.symbol(), name.spot)
    }

    /// The `name` has been passed.
    #[cold]
    pub(super) fn unknown_type(&mut self, name: crate::front::c::lex::Symbol, spot: Spot) -> Stop {
        if !matches!(self.token.kind, Kind::Name | Kind::Star | Kind::RightParen | Kind::Comma)
            && !self.token.kind.begins_type()
        {
            return self.error(spot, format!("the declaration of {} has no type", self.quote(name)));
        }
        let tag = self.scopes.tag(name).map(|tag| format!("did you mean {}?", self.spell(tag.ty)));
        let help = tag.or_else(|| self.nearest_name(name));
        self.error_with_help(spot, format!("unknown type {}", self.quote(name)), help)
    }

    fn type_of(&mut self) -> Parsed<Ty> {
        self.step();
        self.expect(Kind::LeftParen)?;
        let ty = if self.at_type() {
            self.type_name()?
        } else {
            self.begin_dead();
            let operand = self.expression(super::expression::Purpose::Value)?;
            self.end_type_only(operand, self.types[operand.ty].is_variably_modified);
            operand.ty
        };
        self.expect(Kind::RightParen)?;
        Ok(ty)
    }

    pub(super) fn type_name(&mut self) -> Parsed<Ty> {
        self.nested(|parser| {
            let (spot, specifiers) = (parser.token.spot, parser.specifiers(Attributes::default())?);
            if specifiers.storage.is_some() {
                return Err(parser.error(spot, "a type has no storage class"));
            }
            let declarator = parser.declarator(&specifiers, Naming::Nameless)?;
            Ok(parser.as_typedef(declarator.ty, &declarator.attributes))
        })
    }

    /// `ty` with the attributes that a name for it keeps.
    pub(super) fn as_typedef(&mut self, ty: Ty, attributes: &Attributes) -> Ty {
        if let Some(union) = self.types.record_mut(ty).filter(|_| attributes.flags.has(Flags::TRANSPARENT)) {
            union.is_transparent = true;
        }
        if attributes.alignment > 0 && self.types[ty].is_complete {
            self.types.aligned(ty, attributes.alignment)
        } else {
            ty
        }
    }
}
