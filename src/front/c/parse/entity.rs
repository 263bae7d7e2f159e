//! Functions and objects that outlast any call, and how their declarations add up.

use super::declarator::Declarator;
use super::specifiers::Specifiers;
use super::{Context, Parsed, Parser};
use crate::front::c::late::CallShapes;
use crate::front::c::lex::{Kind, Spot, Symbol, Token};
use crate::front::c::scopes::{Definition, Denotes, Entity, Flags};
use crate::front::c::types::Ty;
use crate::front::c::vocabulary::returns_twice;
use crate::ir::{Name, Referent, ShapeId, Type};
use crate::support::source::Span;

impl Parser<'_> {
    /// The one that has been declared with this name, in scope or not.
    pub(super) fn linked_entity(&self, name: Symbol) -> Option<u32> {
        let at = |index: u32| self.scopes.declared.get(index as usize);
        let mut all = std::iter::successors(at(self.pp.names[name].declaration), |declared| at(declared.hidden));
        all.find_map(|declared| if let Denotes::Entity(number) = declared.denotes { Some(number) } else { None })
    }

    /// `symbol` as the module knows it. It is `written` there, or is the end of that word.
    #[inline]
    pub(super) fn link_name(&self, symbol: Symbol, written: Token) -> Name {
        let (span, text) = (written.as_name(self.pp.names).span(), self.pp.names.text(symbol));
        if span.len == 0 {
            self.made_name(text, written.spot)
        } else {
            Name::borrowed(Span::new(span.end() - text.len() as u32, span.end()))
        }
    }

    pub(super) fn made_name(&self, text: &[u8], spot: Spot) -> Name {
        Name::borrowed(self.pp.sources().make(text, self.pp.span_at(spot.site)))
    }

    pub(super) fn new_entity(&self, symbol: Symbol, written: Token, ty: Ty) -> Entity {
        let flags = if returns_twice(self.pp.names.text(symbol)) { Flags::RETURNS_TWICE } else { Flags::default() };
        Entity { flags, ..Entity::new(self.link_name(symbol, written), written.spot, ty) }
    }

    /// Adds one that no declaration of the top level names, and returns its number.
    pub(super) fn add_undefined(&mut self, symbol: Symbol, mut entity: Entity) -> u32 {
        if let Context::Body(late) = self.context {
            let (import, shapes) =
                ((entity.name, entity.flags.has(Flags::WEAK)), CallShapes::from_elem(ShapeId::of(Type::Void), 1));
            entity.referent =
                Some(Referent::Function(late.function(self.module, self.pp.sources(), Some(import), shapes)));
        }
        entity.known = self.known_function(self.pp.names.text(symbol));
        self.scopes.entities.push(entity);
        self.scopes.entities.len() as u32 - 1
    }

    /// Takes any `asm("name")` after a declarator, and the attributes after that.
    #[inline]
    pub(super) fn assembly_name(&mut self, declarator: &mut Declarator) -> Parsed<Option<Name>> {
        if self.at(Kind::Asm) { self.read_assembly_name(declarator).map(Some) } else { Ok(None) }
    }

    fn read_assembly_name(&mut self, declarator: &mut Declarator) -> Parsed<Name> {
        self.step();
        self.expect(Kind::LeftParen)?;
        let (spot, string) = (self.token.spot, self.plain_string()?);
        self.expect(Kind::RightParen)?;
        self.attributes(&mut declarator.attributes)?;
        match str::from_utf8(self.strings.get(string)) {
            Ok(text) if !text.is_empty() && !text.contains(char::is_control) => {
                Ok(self.made_name(text.as_bytes(), declarator.name.spot))
            }
            _ => Err(self.error(spot, "this cannot be the name of a symbol")),
        }
    }

    /// The type that `number` has after a further declaration.
    pub(super) fn combined(&mut self, number: u32, &Declarator { name, ty, .. }: &Declarator) -> Parsed<Ty> {
        let Entity { ty: old, spot, .. } = self.scopes.entities[number as usize];
        if self.types.are_compatible(old, ty) {
            return Ok(self.types.composite(old, ty));
        }
        let (quoted, old, new) = (self.quote(name.symbol()), self.spell(old), self.spell(ty));
        Err(self.conflict(name.spot, format!("{quoted} is declared as {new} here, which conflicts with {old}"), spot))
    }

    /// One of the top level. It returns its number.
    pub(super) fn declare_entity(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        link_name: Option<Name>,
    ) -> Parsed<u32> {
        let &Declarator { name, mut ty, attributes } = declarator;
        let (is_static, is_function) =
            (specifiers.storage == Some(Kind::Static), self.types.function_type(ty).is_some());
        let earlier = self.pp.names[name.symbol()].declaration as usize;
        let number = match self.scopes.declared.get(earlier).map(|declared| declared.denotes) {
            Some(Denotes::Entity(number)) => {
                ty = self.combined(number, declarator)?;
                self.scopes.declared[earlier].ty = ty;
                let Entity { is_internal, spot, .. } = self.scopes.entities[number as usize];
                if is_static != is_internal && (is_static || (!is_function && specifiers.storage.is_none())) {
                    let message = format!("{} is declared both with and without `static`", self.quote(name.symbol()));
                    return Err(self.conflict(name.spot, message, spot));
                }
                number
            }
            _ => {
                // Neighbours often have one type, which a call then finds in the cache.
                let (number, previous) =
                    (self.scopes.entities.len() as u32, self.scopes.entities.last().map(|it| it.ty));
                ty = previous.filter(|&previous| self.types.are_same_prototype(previous, ty)).unwrap_or(ty);
                self.declare(name, ty, Denotes::Entity(number))?;
                self.scopes
                    .entities
                    .push(Entity { is_internal: is_static, ..self.new_entity(name.symbol(), name, ty) });
                number
            }
        };
        let entity = &mut self.scopes.entities[number as usize];
        entity.flags.add(attributes.flags);
        let is_external = !attributes.flags.has(Flags::INLINE) || specifiers.storage == Some(Kind::Extern);
        if is_external && !entity.flags.has(Flags::GNU_INLINE) {
            entity.flags.add(Flags::EXTERNAL_DEFINITION);
        }
        (entity.ty, entity.name) = (ty, link_name.unwrap_or(entity.name));
        (entity.alignment, entity.refusal) =
            (entity.alignment.max(attributes.alignment), entity.refusal.or(attributes.refusal));
        Ok(number)
    }

    /// Says that `name` defines the entity `number`.
    pub(super) fn define(&mut self, number: u32, name: Token, definition: Definition) -> Parsed {
        let is_hidden = self.pp.pragmas.is_hidden.unwrap_or(self.options.hides_symbols);
        let entity = &mut self.scopes.entities[number as usize];
        if is_hidden && !entity.flags.has(Flags::VISIBLE) {
            entity.flags.add(Flags::HIDDEN);
        }
        match (entity.definition, definition) {
            (Definition::Given(_), Definition::Given(_)) => {
                let earlier = entity.spot;
                return Err(self.conflict(
                    name.spot,
                    format!("{} is already defined", self.quote(name.symbol())),
                    earlier,
                ));
            }
            (Definition::Given(_), _) => {}
            _ => (entity.definition, entity.spot) = (definition, name.spot),
        }
        // Debuggers and errors then point to the definition.
        let written = name.as_name(self.pp.names);
        let entity = self.scopes.entities[number as usize];
        if written != entity.name && written.bytes(self.pp.sources()) == entity.name.bytes(self.pp.sources()) {
            self.scopes.entities[number as usize].name = written;
        }
        Ok(())
    }
}
