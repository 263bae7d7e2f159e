//! `__attribute__` and `_Alignas`.

use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, Spot, Token};
use crate::front::c::scopes::{Flags, Refusal};
use crate::front::c::types::Ty;
use crate::front::c::vocabulary::{bare, refused_attribute};

/// What `aligned` gives with no argument.
const USUAL_GREATEST_ALIGNMENT: u32 = 16;
const GREATEST_ALIGNMENT: u32 = 4096;

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub flags: Flags,
    /// Each of these three is zero unless it is given.
    pub alignment: u32,
    integer_size: u8,
    vector_size: u16,
    floating: Option<Ty>,
    pub refusal: Option<Refusal>,
}

impl Attributes {
    pub fn with_flags(flags: Flags) -> Attributes {
        Attributes { flags, ..Attributes::default() }
    }
}

impl Parser<'_> {
    /// Adds any that come next.
    #[inline(always)]
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Parsed {
        if self.at(Kind::Attribute) { self.attribute_lists(attributes) } else { Ok(()) }
    }

    #[inline(never)]
    fn attribute_lists(&mut self, attributes: &mut Attributes) -> Parsed {
        while self.eat(Kind::Attribute) {
            self.expect(Kind::LeftParen)?;
            self.expect(Kind::LeftParen)?;
            loop {
                if self.token.kind.is_word() {
                    let (name, has_arguments) = (self.advance(), self.eat(Kind::LeftParen));
                    self.attribute(name, has_arguments && !self.at(Kind::RightParen), attributes)?;
                    if has_arguments {
                        self.skip_until(&[Kind::RightParen], |_, _| {})?;
                        self.step();
                    }
                }
                if !self.eat(Kind::Comma) {
                    break;
                }
            }
            self.expect(Kind::RightParen)?;
            self.expect(Kind::RightParen)?;
        }
        Ok(())
    }

    /// It need not move past the arguments.
    fn attribute(&mut self, name: Token, has_arguments: bool, attributes: &mut Attributes) -> Parsed {
        let mut refuse = |feature| attributes.refusal = Some(Refusal { spot: name.spot, feature });
        match (bare(self.pp.names.text(name.symbol())), has_arguments) {
            (b"aligned", true) => attributes.alignment = attributes.alignment.max(self.alignment()?),
            (b"aligned", false) => attributes.alignment = attributes.alignment.max(USUAL_GREATEST_ALIGNMENT),
            (b"vector_size", true) => attributes.vector_size = self.alignment()?.max(1) as u16,
            (b"mode", true) if self.at(Kind::Name) => match bare(self.pp.text(self.token)) {
                b"QI" | b"byte" => attributes.integer_size = 1,
                b"HI" => attributes.integer_size = 2,
                b"SI" => attributes.integer_size = 4,
                b"DI" | b"word" | b"pointer" | b"unwind_word" => attributes.integer_size = 8,
                b"TI" => attributes.integer_size = 16,
                b"SF" => attributes.floating = Some(Ty::FLOAT),
                b"DF" => attributes.floating = Some(Ty::DOUBLE),
                b"XF" => attributes.floating = Some(Ty::LONG_DOUBLE),
                b"TF" => attributes.floating = Some(Ty::FLOAT128),
                b"SC" => attributes.floating = Some(Ty::COMPLEX_FLOAT),
                b"DC" => attributes.floating = Some(Ty::COMPLEX_DOUBLE),
                b"XC" | b"TC" => attributes.floating = Some(Ty::COMPLEX_LONG_DOUBLE),
                _ => refuse("this `mode`"),
            },
            (b"visibility", true) => {
                let kind = self.plain_string()?;
                let is_hidden = matches!(self.strings.get(kind), b"hidden" | b"internal");
                attributes.flags.add(if is_hidden { Flags::HIDDEN } else { Flags::VISIBLE });
            }
            (b"constructor" | b"destructor", true) => {
                refuse("the priority of a `constructor` or a `destructor`");
                attributes.flags.add(Flags::ACTS_UNUSED);
            }
            (b"constructor", false) => attributes.flags.add(Flags::CONSTRUCTOR),
            (b"destructor", false) => attributes.flags.add(Flags::DESTRUCTOR),
            (b"packed", _) => attributes.flags.add(Flags::PACKED),
            (b"transparent_union", _) => attributes.flags.add(Flags::TRANSPARENT),
            (b"weak", _) => attributes.flags.add(Flags::WEAK),
            (b"noinline" | b"noipa", _) => attributes.flags.add(Flags::NEVER_INLINED),
            (b"always_inline", _) => attributes.flags.add(Flags::ALWAYS_INLINED),
            (b"gnu_inline", _) => attributes.flags.add(Flags::GNU_INLINE),
            (b"returns_twice", _) => attributes.flags.add(Flags::RETURNS_TWICE),
            (other, _) => {
                if matches!(other, b"alias" | b"ifunc" | b"section") {
                    attributes.flags.add(Flags::ACTS_UNUSED);
                }
                refused_attribute(other).into_iter().for_each(refuse);
            }
        }
        Ok(())
    }

    fn alignment(&mut self) -> Parsed<u32> {
        let (spot, (number, _)) = (self.token.spot, self.integer_constant("an alignment")?);
        match u32::try_from(number) {
            Ok(alignment) if alignment == 0 || (alignment.is_power_of_two() && alignment <= GREATEST_ALIGNMENT) => {
                Ok(alignment)
            }
            _ => Err(self.error(spot, format!("this must be a power of two, up to {GREATEST_ALIGNMENT}"))),
        }
    }

    pub(super) fn align_as(&mut self, attributes: &mut Attributes) -> Parsed {
        self.step();
        self.expect(Kind::LeftParen)?;
        let alignment =
            if self.at_type() { self.type_name().map(|ty| self.types[ty].alignment)? } else { self.alignment()? };
        attributes.alignment = attributes.alignment.max(alignment);
        self.expect(Kind::RightParen)
    }

    /// The type that the specifiers' `ty` becomes by `mode` or `vector_size`.
    #[inline]
    pub(super) fn resized(&mut self, ty: Ty, attributes: &Attributes, spot: Spot) -> Parsed<Ty> {
        let resized = match (attributes.integer_size, attributes.vector_size) {
            (0, 0) => attributes.floating.unwrap_or(ty),
            (size, 0) if self.types.plain(ty).is_integer() => {
                Ty::integer(size.into(), self.types.plain(ty).machine().is_signed())
            }
            (_, 0) => return Err(self.error(spot, format!("this `mode` does not suit {}", self.spell(ty)))),
            (_, size) => self.types.vector(size.into()),
        };
        Ok(resized.with(ty.qualifiers()))
    }
}
