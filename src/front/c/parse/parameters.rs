//! Lists of parameters, in prototypes and in the old style.

use smallvec::SmallVec;

use super::attributes::Attributes;
use super::declarator::{Declarator, Derivation, Naming};
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, Token};
use crate::front::c::scopes::Denotes;
use crate::front::c::types::{FunctionType, Length, Parameter, Ty, TypeKind};

impl Parser<'_> {
    /// What follows the `(`, and any `attributes` after that.
    pub(super) fn parameter_list(&mut self, attributes: Attributes) -> Parsed<FunctionType> {
        let (first, scope, has_prototype) = (self.stacks.parameters.len(), self.scopes.open(), self.at_declaration());
        self.function.open_prototypes += 1;
        let is_variadic =
            self.nested(|parser| if has_prototype { parser.prototype(attributes) } else { parser.parameter_names() });
        self.function.open_prototypes -= 1;
        self.scopes.close(scope, self.pp.names);
        let is_variadic = is_variadic?;
        self.expect(Kind::RightParen)?;
        let start = self.types.parameters.len() as u32;
        self.types.parameters.extend(self.stacks.parameters.drain(first..));
        Ok(FunctionType {
            result: Ty::VOID,
            parameters: [start, self.types.parameters.len() as u32],
            is_variadic,
            has_prototype,
        })
    }

    /// Says whether it ends in `...`.
    fn prototype(&mut self, mut attributes: Attributes) -> Parsed<bool> {
        let first = self.stacks.parameters.len();
        loop {
            let Declarator { name, ty, .. } = self.parameter(std::mem::take(&mut attributes))?;
            if self.types.is_void(ty) {
                let is_alone =
                    self.stacks.parameters.len() == first && name.kind != Kind::Name && self.at(Kind::RightParen);
                return if is_alone { Ok(false) } else { Err(self.error(name.spot, "a parameter cannot be `void`")) };
            }
            self.add_parameter(name, ty)?;
            if !self.eat(Kind::Comma) {
                return Ok(false);
            } else if self.eat(Kind::Ellipsis) {
                return Ok(true);
            }
        }
    }

    fn parameter_specifiers(&mut self, attributes: Attributes) -> Parsed<super::specifiers::Specifiers> {
        let (spot, specifiers) = (self.token.spot, self.specifiers(attributes)?);
        match specifiers.storage {
            None | Some(Kind::Register) => Ok(specifiers),
            Some(storage) => Err(self.error(spot, format!("a parameter cannot be `{}`", storage.spelling()))),
        }
    }

    fn parameter(&mut self, attributes: Attributes) -> Parsed<Declarator> {
        let specifiers = self.parameter_specifiers(attributes)?;
        self.declarator(&specifiers, Naming::Parameter)
    }

    fn add_parameter(&mut self, name: Token, ty: Ty) -> Parsed {
        if name.kind == Kind::Name {
            self.declare(name, ty, Denotes::Unborn)?;
        }
        self.stacks.parameters.push(Parameter { ty, name });
        Ok(())
    }

    /// They are `int`s until they are declared.
    fn parameter_names(&mut self) -> Parsed<bool> {
        let mut has_more = !self.at(Kind::RightParen);
        while has_more {
            let name = if self.at(Kind::Name) { self.advance() } else { return Err(self.unexpected("a parameter")) };
            if !self.at(Kind::Comma) && !self.at(Kind::RightParen) {
                return Err(self.unknown_type(name.symbol(), name.spot));
            }
            self.add_parameter(name, Ty::INT)?;
            has_more = self.eat(Kind::Comma);
        }
        Ok(false)
    }

    /// The declarations between the names of an old-style definition and its body.
    pub(super) fn parameter_declarations(&mut self, function: FunctionType) -> Parsed {
        let (scope, first) = (self.scopes.open(), self.scopes.declared.len() as u32);
        for at in function.parameters[0]..function.parameters[1] {
            let Parameter { ty, name } = self.types.parameters[at as usize];
            self.scopes.bind(self.pp.names, name.symbol(), ty, Denotes::Unborn);
        }
        self.function.open_prototypes += 1;
        while !self.at(Kind::LeftBrace) {
            let (specifiers, mut has_more) = (self.parameter_specifiers(Attributes::default())?, true);
            while has_more {
                let Declarator { name, ty, .. } = self.declarator(&specifiers, Naming::Named)?;
                let (index, ty) = (self.lookup(name.symbol()), self.adjusted(ty));
                let at = index.checked_sub(first).and_then(|position| position.checked_add(function.parameters[0]));
                let Some(at) = at.filter(|&at| at < function.parameters[1]) else {
                    return Err(self.error(name.spot, format!("{} is not a parameter", self.quote(name.symbol()))));
                };
                (self.types.parameters[at as usize].ty, self.scopes.declared[index as usize].ty) = (ty, ty);
                has_more = self.eat(Kind::Comma);
            }
            self.expect(Kind::Semicolon)?;
        }
        self.function.open_prototypes -= 1;
        self.scopes.close(scope, self.pp.names);
        Ok(())
    }

    /// The type of a parameter within its function, with the lengths evaluated that its prototype has put off.
    pub(super) fn with_lengths(&mut self, Parameter { mut ty, name }: Parameter) -> Parsed<Ty> {
        let mut derivations = SmallVec::<[Derivation; 8]>::new();
        while self.types[ty].is_variably_modified {
            let (inner, derivation) = match self.types[ty].kind {
                TypeKind::Pointer(target) => (target, Derivation::Pointer(ty.qualifiers())),
                TypeKind::Array(element, Length::Deferred(run)) if run[0] < run[1] => {
                    self.replay_length(run);
                    (element.with(ty.qualifiers()), Derivation::Array(self.length()?, 0))
                }
                TypeKind::Array(element, length @ (Length::Known(_) | Length::Unknown)) => {
                    (element.with(ty.qualifiers()), Derivation::Array(length, 0))
                }
                _ => return Err(self.error(name.spot, "a definition must give the lengths in this parameter's type")),
            };
            derivations.push(derivation);
            ty = inner;
        }
        derivations.into_iter().rev().try_fold(ty, |ty, derivation| self.derive(ty, derivation, name.spot))
    }
}
