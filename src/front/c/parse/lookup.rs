//! From a name to its declaration, and to the operand that it stands for.

use super::operand::{Base, Form, Operand, Place};
use super::{Parsed, Parser, Stop};
use crate::front::c::first_value::Static;
use crate::front::c::lex::{Kind, NONE, Symbol, Token};
use crate::front::c::scopes::{Declared, Denotes, Entity};
use crate::front::c::types::Ty;
use crate::front::c::vocabulary::{Builtin, library_signature, missing_builtin};
use crate::ir::Type;
use crate::support::source::excerpt;
use crate::support::suggestion::suggestion;

impl Parser<'_> {
    /// The index of the declaration that is in scope, or [`NONE`].
    #[inline]
    pub(super) fn lookup(&mut self, name: Symbol) -> u32 {
        let mut index = self.pp.names[name].declaration;
        if index >= self.function.later_declarations.end && index != NONE {
            return index;
        } else if let Some(imported) = self.import_local(name) {
            return imported;
        }
        while self.function.later_declarations.contains(&index) {
            index = self.scopes.declared[index as usize].hidden;
        }
        index
    }

    #[inline]
    pub(super) fn typedef_named(&mut self, name: Symbol) -> Option<Ty> {
        let index = self.lookup(name);
        self.scopes.declared.get(index as usize).filter(|it| matches!(it.denotes, Denotes::Typedef)).map(|it| it.ty)
    }

    #[inline]
    pub(super) fn at_type(&mut self) -> bool {
        self.token.kind.begins_type() || (self.at(Kind::Name) && self.typedef_named(self.token.symbol()).is_some())
    }

    pub(super) fn at_declaration(&mut self) -> bool {
        self.token.kind.begins_declaration() || self.at_type()
    }

    /// `name` has been passed.
    #[inline(always)]
    pub(super) fn named(&mut self, name: Token) -> Parsed<Operand> {
        // A variable is always a local, and so hides anything else.
        let index = self.pp.names[name.symbol()].declaration;
        match self.scopes.declared.get(index as usize) {
            Some(&Declared { denotes: Denotes::Variable(variable) | Denotes::Imported(variable, _), ty, .. }) => {
                Ok(Operand::lvalue(Form::Variable(variable, index), ty))
            }
            _ => self.named_otherwise(name),
        }
    }

    #[inline(never)]
    fn named_otherwise(&mut self, name: Token) -> Parsed<Operand> {
        let index = self.lookup(name.symbol());
        let Some(&Declared { denotes, ty, .. }) = self.scopes.declared.get(index as usize) else {
            return self.undeclared(name);
        };
        self.spot = name.spot;
        let place = match denotes {
            Denotes::Variable(variable) | Denotes::Imported(variable, _) => {
                return Ok(Operand::lvalue(Form::Variable(variable, index), ty));
            }
            Denotes::Constant(bits) => return Ok(Operand::new(Form::Constant(bits), ty)),
            Denotes::Entity(number) => return Ok(self.entity_operand(number, ty)),
            Denotes::Static(global, alignment) => {
                self.last_object = Some((ty, alignment));
                Place::at(Base::Static(Static::Local(global)))
            }
            Denotes::Memory(array, alignment) => {
                self.last_object = Some((ty, alignment));
                self.local_place(array, alignment)
            }
            Denotes::Indirect(address) => Place::at(Base::Value(self.builder.load(address, Type::Ptr))),
            Denotes::Unborn => self.move_to_memory(index),
            Denotes::Typedef => {
                return Err(self.error(
                    name.spot,
                    format!("expected an expression, found the type {}", self.quote(name.symbol())),
                ));
            }
            Denotes::InnerStatements | Denotes::Invalid => return Err(Stop),
        };
        Ok(Operand::lvalue(Form::Memory(place), ty))
    }

    pub(super) fn entity_operand(&mut self, number: u32, ty: Ty) -> Operand {
        let Entity { refusal, alignment, .. } = self.scopes.entities[number as usize];
        self.last_object = Some((ty, alignment.max(self.types[ty].alignment)));
        if let Some(refusal) = refusal {
            self.refuse(self.spot, refusal.feature);
        }
        Operand::lvalue(Form::Memory(Place::at(Base::Static(Static::Entity(number)))), ty)
    }

    fn undeclared(&mut self, name: Token) -> Parsed<Operand> {
        let (text, is_called) = (self.pp.names.text(name.symbol()), self.token.kind == Kind::LeftParen);
        if let Some(builtin) = Builtin::named(text).filter(|_| is_called) {
            return self.builtin(builtin, name);
        } else if let (b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__", Some(function)) =
            (text, self.function.name)
        {
            self.strings.bytes.extend_from_slice(self.pp.names.text(function));
            return Ok(self.finish_string(Ty::CHAR.with(Ty::CONST), name.spot));
        } else if let Some(feature) = missing_builtin(text).filter(|_| is_called) {
            self.refuse(name.spot, feature);
            self.step();
            self.skip_until(&[Kind::RightParen], |_, _| {})?;
            self.step();
            return Ok(Operand::int(0));
        } else if is_called && library_signature(text).is_some() {
            // m2cgen, for one, leaves out `<math.h>`.
            return Ok(self.library_function(name));
        } else if is_called && self.is_c89() && self.is_in_function() {
            return Ok(self.implied_function(name));
        }
        let is_later = self.pp.names[name.symbol()].declaration != NONE;
        let help = if is_later { Some("it is declared further on".into()) } else { self.nearest_name(name.symbol()) };
        let help = help.or(is_called.then(|| "include the header that declares it".into()));
        let stop = self.error_with_help(name.spot, format!("{} is not declared", self.quote(name.symbol())), help);
        self.excuse(name.symbol());
        Err(stop)
    }

    #[cold]
    pub(super) fn nearest_name(&self, name: Symbol) -> Option<String> {
        let text = |name| excerpt(self.pp.names.text(name)).to_string();
        let known = self.scopes.declared.iter().filter(|it| it.end == NONE && !matches!(it.denotes, Denotes::Invalid));
        suggestion(&text(name), known.map(|it| text(it.name)))
    }

    /// Keeps the uses of `name` from being errors of their own, if it is not declared.
    pub(super) fn excuse(&mut self, name: Symbol) {
        if self.lookup(name) == NONE && !self.pp.names.text(name).starts_with(b"__") {
            self.scopes.bind(self.pp.names, name, Ty::INT, Denotes::Invalid);
        }
    }

    /// The name of the object that an lvalue is, if that is soon found.
    #[cold]
    pub(super) fn name_of(&self, operand: &Operand) -> Option<Symbol> {
        const MOST_SEARCHED: usize = 1024;
        let is_it = |declared: &&Declared| match (declared.denotes, operand.form) {
            (Denotes::Variable(own), Form::Variable(variable, _)) => own == variable,
            (denotes, Form::Memory(Place { base, offset: 0 })) if declared.ty == operand.ty => match denotes {
                Denotes::Entity(number) => base == Base::Static(Static::Entity(number)),
                Denotes::Static(global, _) => base == Base::Static(Static::Local(global)),
                Denotes::Memory(array, _) => base == Base::Local(array),
                _ => false,
            },
            _ => false,
        };
        self.scopes.declared.iter().rev().take(MOST_SEARCHED).find(is_it).map(|declared| declared.name)
    }
}
