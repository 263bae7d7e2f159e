//! Declarators: the pointers, arrays and functions that lead from a name to the specifiers' type.

use super::attributes::Attributes;
use super::operand::{Form, Operand};
use super::specifiers::{Specifiers, qualifier};
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, Spot, Token};
use crate::front::c::operators::changes_operand;
use crate::front::c::types::{FunctionType, Length, Ty, Types};
use crate::ir::Op;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Named,
    Nameless,
    /// The name is optional, and an array is a pointer.
    Parameter,
}

#[derive(Clone, Copy)]
pub struct Declarator {
    /// Any other token, if it has none.
    pub name: Token,
    pub ty: Ty,
    /// With those of the specifiers.
    pub attributes: Attributes,
}

/// What has come before the name.
#[derive(Clone, Copy)]
pub enum Prefix {
    /// With its qualifiers.
    Pointer(u32),
    Parenthesis,
}

#[derive(Clone, Copy)]
pub enum Derivation {
    Pointer(u32),
    /// A variable holds its length, and not yet its size. It has the qualifiers that a parameter may have in the brackets.
    Array(Length, u32),
    /// It has no result yet.
    Function(FunctionType),
}

impl Parser<'_> {
    #[inline]
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<Declarator> {
        let mut declarator = Declarator { name: self.token, ty: specifiers.ty, attributes: specifiers.attributes };
        let is_name_first = naming != Naming::Nameless && self.eat(Kind::Name);
        let first = self.stacks.derivations.len();
        if !is_name_first || matches!(self.token.kind, Kind::LeftBracket | Kind::LeftParen | Kind::Attribute) {
            self.derivations(&mut declarator, naming, is_name_first)?;
        }
        declarator.ty = self.resized(declarator.ty, &declarator.attributes, declarator.name.spot)?;
        let mut qualifiers = 0;
        while self.stacks.derivations.len() > first {
            let derivation = self.stacks.derivations.pop().expect("there is one");
            qualifiers = if let Derivation::Array(_, qualifiers) = derivation { qualifiers } else { 0 };
            if qualifiers != 0 && self.function.open_prototypes == 0 {
                return Err(self.error(declarator.name.spot, "only a parameter may have a qualifier in its brackets"));
            }
            declarator.ty = self.derive(declarator.ty, derivation, declarator.name.spot)?;
        }
        if naming == Naming::Parameter && !self.types.is_scalar(declarator.ty) {
            if let Some((_, Length::Deferred([start, end]))) = self.types.element(declarator.ty)
                && let Some(token) =
                    self.types.lengths[start as usize..end as usize].iter().find(|it| changes_operand(it.kind))
            {
                return Err(self.unsupported(*token, "side effects in the length of an array parameter"));
            }
            declarator.ty = self.adjusted(declarator.ty).with(qualifiers);
        }
        Ok(declarator)
    }

    /// The type of a parameter that is declared as a `ty`.
    pub(super) fn adjusted(&mut self, ty: Ty) -> Ty {
        if self.types.element(ty).is_some() || self.types.function_type(ty).is_some() { self.decayed(ty) } else { ty }
    }

    /// Lists them from the name outwards.
    #[inline(never)]
    fn derivations(&mut self, declarator: &mut Declarator, naming: Naming, is_past_name: bool) -> Parsed {
        let first = self.stacks.prefixes.len();
        if !is_past_name {
            self.prefixes(declarator, naming)?;
        }
        loop {
            let derivation = match self.token.kind {
                Kind::LeftBracket => self.array_suffix()?,
                Kind::LeftParen => {
                    self.step();
                    Derivation::Function(self.parameter_list(Attributes::default())?)
                }
                Kind::Attribute => {
                    self.attributes(&mut declarator.attributes)?;
                    continue;
                }
                _ if self.stacks.prefixes.len() == first => return Ok(()),
                _ => match self.stacks.prefixes.pop() {
                    Some(Prefix::Pointer(qualifiers)) => Derivation::Pointer(qualifiers),
                    _ => {
                        self.expect(Kind::RightParen)?;
                        continue;
                    }
                },
            };
            self.stacks.derivations.push(derivation);
        }
    }

    /// Moves past the name, or to where it would be.
    fn prefixes(&mut self, declarator: &mut Declarator, naming: Naming) -> Parsed {
        loop {
            declarator.name = self.token;
            let prefix = match self.token.kind {
                Kind::Star => {
                    self.step();
                    Prefix::Pointer(self.qualifiers(&mut declarator.attributes)?)
                }
                Kind::LeftParen => {
                    self.step();
                    let mut attributes = declarator.attributes;
                    self.attributes(&mut attributes)?;
                    if naming != Naming::Named && (self.at(Kind::RightParen) || self.at_declaration()) {
                        let function = self.parameter_list(attributes)?;
                        self.stacks.derivations.push(Derivation::Function(function));
                        return Ok(());
                    }
                    declarator.attributes = attributes;
                    Prefix::Parenthesis
                }
                Kind::Attribute => {
                    self.attributes(&mut declarator.attributes)?;
                    continue;
                }
                Kind::Name if naming == Naming::Nameless => return Err(self.lacks(Kind::RightParen)),
                _ if naming == Naming::Named => return self.expect_name().map(drop),
                _ => {
                    self.eat(Kind::Name);
                    return Ok(());
                }
            };
            self.stacks.prefixes.push(prefix);
        }
    }

    fn qualifiers(&mut self, attributes: &mut Attributes) -> Parsed<u32> {
        let mut all = 0;
        loop {
            self.attributes(attributes)?;
            let Some(next) = qualifier(self.token.kind) else { return Ok(all) };
            all |= next;
            self.step();
        }
    }

    fn array_suffix(&mut self) -> Parsed<Derivation> {
        self.step();
        let (mut attributes, is_static) = (Attributes::default(), self.eat(Kind::Static));
        let qualifiers = self.qualifiers(&mut attributes)?;
        _ = is_static || self.eat(Kind::Static);
        let length = match self.token.kind {
            Kind::RightBracket => Length::Unknown,
            _ if self.function.open_prototypes > 0 => self.length_in_prototype()?,
            _ => self.length()?,
        };
        self.expect(Kind::RightBracket)?;
        Ok(Derivation::Array(length, qualifiers))
    }

    pub(super) fn length(&mut self) -> Parsed<Length> {
        let (spot, (length, needs_no_code)) = (self.token.spot, self.nested(Parser::constant_item)?);
        match length.form {
            _ if !length.ty.is_integer() => {
                Err(self.error(spot, format!("a length must be an integer, not {}", self.spell(length.ty))))
            }
            Form::Constant(bits) if length.ty.machine().number(bits) < 0 => {
                Err(self.error(spot, "a length cannot be negative"))
            }
            Form::Constant(bits) if needs_no_code => Ok(Length::Known(bits)),
            _ if !self.is_in_function() && self.stacks.dead.is_empty() => {
                Err(self.error(spot, "outside a function, a length must be a constant"))
            }
            _ => {
                let length = self.convert(length, Ty::ULONG);
                Ok(Length::AtRunTime(self.keep(length)))
            }
        }
    }

    /// Its tokens are kept, unless it is a constant.
    fn length_in_prototype(&mut self) -> Parsed<Length> {
        let start = self.types.lengths.len();
        self.skip_until(&[Kind::RightBracket], |parser, token| parser.types.lengths.push(token))?;
        let run = [start as u32, self.types.lengths.len() as u32];
        if let [Token { kind: Kind::Star, .. }] = self.types.lengths[start..] {
            return Ok(Length::Deferred([run[0]; 2]));
        }
        self.replay_length(run);
        self.begin_dead();
        let length = self.length()?;
        self.end_dead();
        if let Length::Known(_) = length {
            self.types.lengths.truncate(start);
            return Ok(length);
        }
        Ok(Length::Deferred(run))
    }

    pub(super) fn replay_length(&mut self, [start, end]: [u32; 2]) {
        self.pp.queue.put_back(self.types.lengths[start as usize..end as usize].iter().copied().chain([self.token]));
        self.step();
    }

    pub(super) fn derive(&mut self, ty: Ty, derivation: Derivation, spot: Spot) -> Parsed<Ty> {
        match derivation {
            Derivation::Pointer(qualifiers) => Ok(self.types.pointer(ty).with(qualifiers)),
            Derivation::Array(length, _) => self.array_of(ty, length, spot),
            Derivation::Function(_) if self.types.element(ty).is_some() || self.types.function_type(ty).is_some() => {
                Err(self.error(spot, "a function cannot return an array or a function"))
            }
            Derivation::Function(function) => Ok(self.types.function(FunctionType { result: ty, ..function })),
        }
    }

    pub(super) fn array_of(&mut self, element: Ty, length: Length, spot: Spot) -> Parsed<Ty> {
        if !self.types[element].is_complete {
            let what = if self.types.function_type(element).is_some() {
                "functions".into()
            } else {
                format!("the incomplete type {}", self.spell(element))
            };
            return Err(self.error(spot, format!("there cannot be an array of {what}")));
        }
        if !self.types[element].size.is_multiple_of(self.types[element].alignment.into()) {
            return Err(self.error(spot, "the elements of an array cannot be aligned to more than their size"));
        }
        let count = match length {
            Length::AtRunTime(count) => Some(Operand::held(count, Ty::ULONG)),
            Length::Known(count) if self.types[element].is_variable && self.function.open_prototypes == 0 => {
                Some(Operand::size(count))
            }
            _ => None,
        };
        let length = count.map_or(length, |count| {
            let step = self.size_of(element);
            let size = self.compute(Op::Mul, count, step);
            Length::AtRunTime(self.keep(size))
        });
        self.types.array(element, length).ok_or_else(|| self.error(spot, "this array is too large"))
    }

    /// Fails unless an object may have the type of `declarator`.
    #[inline]
    pub(super) fn require_object(&mut self, ty: Ty, name: Token) -> Parsed {
        let problem = match self.types[ty] {
            _ if ty.is_simple() => return Ok(()),
            info if !info.is_complete => format!("has the incomplete type {}", self.spell(ty)),
            info if info.size > Types::MAX_SIZE => format!("is too large: the limit is {} bytes", Types::MAX_SIZE),
            _ => return Ok(()),
        };
        let subject = if name.kind == Kind::Name { self.quote(name.symbol()) } else { "this".into() };
        Err(self.error(name.spot, format!("{subject} {problem}")))
    }
}
