//! Declarations within a function.

use super::attributes::Attributes;
use super::declarator::{Declarator, Naming};
use super::expression::Purpose;
use super::lane::Exit;
use super::lessons::Lesson;
use super::operand::{Form, Operand, Place};
use super::specifiers::{Specifiers, basic_type};
use super::{Context, Parsed, Parser, Stop};
use crate::front::c::lex::{Kind, Spot, Token};
use crate::front::c::scopes::{Definition, Denotes, Entity, Flags};
use crate::front::c::types::Ty;
use crate::ir::{GlobalId, LocalArray, Name, Value, VariableId};

impl Parser<'_> {
    /// Binds a name that its scope must not have yet, and returns the index of the declaration.
    #[inline]
    pub(super) fn declare(&mut self, name: Token, ty: Ty, denotes: Denotes) -> Parsed<u32> {
        let earlier = self.pp.names[name.symbol()].declaration;
        if self.scopes.is_innermost(earlier) && !self.may_repeat(earlier, ty, denotes) {
            return Err(self.repeated(name));
        }
        Ok(self.scopes.bind(self.pp.names, name.symbol(), ty, denotes))
    }

    #[cold]
    fn may_repeat(&self, earlier: u32, ty: Ty, denotes: Denotes) -> bool {
        let earlier = &self.scopes.declared[earlier as usize];
        match (earlier.denotes, denotes) {
            (Denotes::Typedef, Denotes::Typedef) => self.types.are_compatible(earlier.ty, ty),
            (earlier, _) => {
                matches!((earlier, denotes), (Denotes::Invalid, _) | (Denotes::Entity(_), Denotes::Entity(_)))
            }
        }
    }

    #[cold]
    fn repeated(&mut self, name: Token) -> Stop {
        self.error(name.spot, format!("{} is already declared in this scope", self.quote(name.symbol())))
    }

    /// Puts a scalar rvalue in a variable that has no name, and lasts to the end of the scope.
    pub(super) fn keep(&mut self, operand: Operand) -> VariableId {
        let (value, variable) =
            (self.value(operand), self.builder.declare_among_others(Name::default(), operand.ty.machine()));
        self.builder.store(value, variable);
        variable
    }

    pub(super) fn declare_typedef(&mut self, Declarator { name, ty, attributes }: Declarator) -> Parsed {
        if self.at(Kind::Assign) {
            return Err(self.error(self.token.spot, "a typedef cannot have an initialiser"));
        } else if let Some(refusal) = attributes.refusal {
            return Err(self.report(self.problem_of(refusal)));
        }
        let ty = self.as_typedef(ty, &attributes);
        self.declare(name, ty, Denotes::Typedef).map(drop)
    }

    /// Takes a declaration that starts as `int x =` does, if one is next.
    #[inline(never)]
    pub(super) fn plain_declaration(&mut self) -> Option<Parsed> {
        let [name @ Token { kind: Kind::Name, .. }, Token { kind: Kind::Assign, .. }, first] =
            *self.pp.queue.tokens[self.pp.queue.next..].first_chunk()?
        else {
            return None;
        };
        let (ty, earlier) = (basic_type(self.token.kind)?, self.pp.names[name.symbol()].declaration);
        (ty.is_promoted() && self.stacks.lessons.is_empty() && !self.scopes.is_innermost(earlier)).then_some(())?;
        (!matches!(first.kind, Kind::LeftBrace | Kind::EndOfQueue)).then_some(())?;
        let index = self.scopes.bind(self.pp.names, name.symbol(), ty, Denotes::Unborn);
        Some(match self.whole_value(3, ty, Kind::Semicolon) {
            Ok(value) => {
                self.new_variable(index, name, value);
                self.expect(Kind::Semicolon)
            }
            Err(exit) => self.finish_plain_declaration(index, name, exit, first.spot),
        })
    }

    #[inline(never)]
    fn finish_plain_declaration(&mut self, index: u32, name: Token, exit: Exit, spot: Spot) -> Parsed {
        let (ty, first) = (self.scopes.declared[index as usize].ty, self.expression_after(exit, Purpose::Item)?);
        let first = self.assigned(first, ty, spot, "the initialiser")?;
        let value = self.value(first);
        self.new_variable(index, name, value);
        let has_more = self.eat(Kind::Comma);
        self.local_declarators(&Specifiers::new(ty, Attributes::default()), has_more)
    }

    /// It takes the `;` too.
    pub(super) fn local_declaration(&mut self, attributes: Attributes) -> Parsed {
        let specifiers = self.specifiers(attributes)?;
        self.local_declarators(&specifiers, !self.at(Kind::Semicolon))
    }

    pub(super) fn local_declarators(&mut self, specifiers: &Specifiers, mut has_more: bool) -> Parsed {
        while has_more {
            let mut declarator = self.declarator(specifiers, Naming::Named)?;
            let link_name = self.assembly_name(&mut declarator)?;
            match specifiers.storage {
                Some(Kind::Typedef) => self.declare_typedef(declarator)?,
                storage if storage == Some(Kind::Extern) || self.types.function_type(declarator.ty).is_some() => {
                    self.inner_entity(specifiers, &declarator, link_name)?;
                }
                Some(Kind::Static) => self.static_local(&declarator)?,
                _ => self.automatic(specifiers, &declarator)?,
            }
            self.mark_position(declarator.name.spot);
            has_more = self.eat(Kind::Comma);
        }
        self.expect(Kind::Semicolon)
    }

    fn inner_entity(&mut self, specifiers: &Specifiers, declarator: &Declarator, link_name: Option<Name>) -> Parsed {
        let &Declarator { name, mut ty, attributes } = declarator;
        if self.at(Kind::LeftBrace) || specifiers.storage == Some(Kind::Auto) {
            self.refuse(name.spot, "nested functions");
        }
        match specifiers.storage {
            _ if self.at(Kind::LeftBrace) => return Err(self.lacks(Kind::Semicolon)),
            _ if self.at(Kind::Assign) => {
                return Err(self.error(self.token.spot, "an `extern` in a function cannot have an initialiser"));
            }
            None | Some(Kind::Extern) => {}
            Some(storage) => {
                return Err(
                    self.error(name.spot, format!("a function cannot be declared `{}` here", storage.spelling()))
                );
            }
        }
        if self.types[ty].is_variably_modified {
            return Err(self.error(name.spot, "an `extern` cannot have a variable length"));
        }
        let known = self.stacks.linked.get(&name.symbol()).copied().or_else(|| self.linked_entity(name.symbol()));
        let says_more = link_name.is_some() || attributes.flags.has(Flags::WEAK);
        let number = match known
            .filter(|&it| !says_more || self.scopes.entities[it as usize].definition != Definition::Absent)
        {
            Some(number) => {
                // The entity's own type lets a call go straight to it.
                let (combined, own) = (self.combined(number, declarator)?, self.scopes.entities[number as usize].ty);
                ty = if self.types.composite(combined, own) == own { own } else { combined };
                number
            }
            None => {
                let mut entity = self.new_entity(name.symbol(), name, ty);
                entity.flags.add(attributes.flags);
                self.add_undefined(
                    name.symbol(),
                    Entity { name: link_name.unwrap_or(entity.name), refusal: attributes.refusal, ..entity },
                )
            }
        };
        self.stacks.linked.insert(name.symbol(), number);
        self.declare(name, ty, Denotes::Entity(number)).map(drop)
    }

    pub(super) fn static_local(&mut self, &Declarator { name, mut ty, attributes }: &Declarator) -> Parsed {
        if self.types[ty].is_variable {
            return Err(self.error(name.spot, "a `static` array cannot have a variable length"));
        }
        self.refusal = self.refusal.or(attributes.refusal);
        let (global, alignment) = (self.reserve_global(name.spot), attributes.alignment.max(self.types[ty].alignment));
        let index = self.declare(name, ty, Denotes::Static(global, alignment))?;
        let value = if self.eat(Kind::Assign) {
            self.first_value(&mut ty, name)
        } else {
            self.require_object(ty, name).map(|()| Default::default())
        };
        self.scopes.declared[index as usize].ty = ty;
        self.define_global(global, self.link_name(name.symbol(), name), (ty, alignment), &value?);
        Ok(())
    }

    pub(super) fn reserve_global(&mut self, spot: Spot) -> GlobalId {
        let Context::Body(late) = self.context else { unreachable!("the top level has entities instead") };
        let count = self.stacks.statics.entry(spot.site).or_default();
        *count += 1;
        late.global(self.module, (self.function.id.expect("it has been begun"), spot.site, *count))
    }

    /// Whether a local of that type, with the declaration `index`, is a variable of the IR.
    #[inline]
    pub(super) fn suits_variable(&self, ty: Ty, index: u32) -> bool {
        self.types.is_ordinary_scalar(ty) && !self.stacks.lessons.has(Lesson::InMemory(index))
    }

    fn automatic(&mut self, specifiers: &Specifiers, &Declarator { name, mut ty, attributes }: &Declarator) -> Parsed {
        self.refusal = self.refusal.or(attributes.refusal);
        let has_initialiser = self.eat(Kind::Assign);
        let mut given = None;
        if specifiers.is_inferred {
            let operand = if has_initialiser { self.item()? } else { return Err(self.lacks(Kind::Assign)) };
            let operand = self.rvalue(operand);
            (ty, given) = (operand.ty.with(ty.qualifiers()), Some(operand));
        }
        if self.types[ty].is_variable {
            if has_initialiser {
                return Err(self.error(name.spot, "an array of a variable length cannot have an initialiser"));
            }
            let address = self.grow_array(ty, attributes.alignment.max(self.types[ty].alignment));
            return self.declare(name, ty, Denotes::Indirect(address)).map(drop);
        }
        let index = self.declare(name, ty, Denotes::Unborn)?;
        self.scopes.declared[index as usize].is_register = specifiers.storage == Some(Kind::Register);
        if self.suits_variable(ty, index) {
            let first = if has_initialiser && given.is_none() { Some(self.scalar_initialiser(ty)?) } else { given };
            let value = self.value(first.unwrap_or(Operand::constant(0, self.types.plain(ty))));
            self.new_variable(index, name, value);
            return Ok(());
        }
        let alignment = attributes.alignment.max(self.types[ty].alignment);
        if let Some(operand) = given {
            self.require_object(ty, name)?;
            let place = self.local_in_memory(index, alignment);
            self.put(Operand::lvalue(Form::Memory(place), ty), operand);
        } else if has_initialiser {
            self.initialised_local(Some(index), ty, alignment, name)?;
        } else {
            self.require_object(ty, name)?;
            self.place_local(index, alignment);
        }
        Ok(())
    }

    /// Makes the declaration `index` a variable, which starts as `value`.
    #[inline]
    fn new_variable(&mut self, index: u32, name: Token, value: Value) {
        let (ty, hoisted) =
            (self.types.plain(self.scopes.declared[index as usize].ty), self.stacks.lessons.hoisted(index));
        let variable = match hoisted {
            Some(variable) => variable,
            None if self.stacks.pending.is_empty() => self.builder.declare(name.as_name(self.pp.names), ty.machine()),
            None => self.builder.declare_among_others(name.as_name(self.pp.names), ty.machine()),
        };
        self.builder.store(value, variable);
        self.scopes.declared[index as usize].denotes = Denotes::Variable(variable);
    }

    /// Comes before an array of the frame is declared.
    pub(super) fn avoid_earlier_arrays(&mut self) {
        if self.function.has_labels {
            self.builder.pass_earlier_arrays();
        }
    }

    /// Room for a `ty` to the end of the scope.
    pub(super) fn frame_array(&mut self, ty: Ty, alignment: u32) -> LocalArray {
        let room = self.frame_room(self.types[ty].size, alignment);
        self.avoid_earlier_arrays();
        self.builder.declare_array(room)
    }

    /// Gives the declaration `index` a place in the frame.
    pub(super) fn place_local(&mut self, index: u32, alignment: u32) -> LocalArray {
        let array = self.frame_array(self.scopes.declared[index as usize].ty, alignment);
        self.scopes.declared[index as usize].denotes = Denotes::Memory(array, alignment);
        array
    }

    pub(super) fn local_in_memory(&mut self, index: u32, alignment: u32) -> Place {
        let array = self.place_local(index, alignment);
        self.local_place(array, alignment)
    }
}
