//! The outline: every declaration outside functions. Their bodies are only found.

use super::attributes::Attributes;
use super::declarator::{Declarator, Naming};
use super::specifiers::Specifiers;
use super::{Context, Parsed, Parser, assembly};
use crate::front::c::lex::{Kind, Token};
use crate::front::c::scopes::{Definition, Denotes, Flags, Refusal};
use crate::front::c::tables::{Definitions, FunctionBody};
use crate::front::c::types::{FunctionType, Length, Ty};
use crate::ir::Name;
use crate::support::source::Span;

/// About how many bytes of text a token stands for.
const TOKEN_BYTES: usize = 3;

impl Parser<'_> {
    fn definitions(&mut self) -> &mut Definitions {
        let Context::TopLevel(definitions) = &mut self.context else { unreachable!("only the outline defines") };
        definitions
    }

    pub fn outline(&mut self) {
        self.stacks.begin_function();
        let list = self.types.array(Ty::VA_LIST_ELEMENT, Length::Known(1)).expect("it is small");
        for (name, ty) in [("__builtin_va_list", list), ("__int128_t", Ty::INT128), ("__uint128_t", Ty::UINT128)] {
            let name = self.pp.names.intern(name.as_bytes());
            self.scopes.bind(self.pp.names, name, ty, Denotes::Typedef);
        }
        self.step();
        while !self.at(Kind::End) {
            // Constants need no code, but what is not evaluated makes some.
            self.builder.begin();
            self.refusal = None;
            if self.external_declaration().is_err() {
                self.recover();
            }
        }
        if self.pp.problems.is_empty() {
            (0..self.scopes.entities.len()).for_each(|number| self.finish_entity(number));
        }
    }

    fn recover(&mut self) {
        self.scopes.close_all(self.pp.names);
        self.skip_rest();
        self.stacks.dead.clear();
        self.function.open_prototypes = 0;
        if self.at(Kind::LeftBrace) {
            _ = self.skip_block(|_, _| {});
        }
        self.step();
    }

    fn external_declaration(&mut self) -> Parsed {
        while self.eat(Kind::Extension) {}
        match self.token.kind {
            Kind::Semicolon => return self.expect(Kind::Semicolon),
            Kind::StaticAssert => return self.static_assertion(),
            Kind::Asm => return self.outermost_assembly(),
            kind if kind != Kind::Name && !kind.begins_declaration() && !self.is_c89() => {
                return Err(self.unexpected("a declaration"));
            }
            _ => {}
        }
        let specifiers = self.specifiers(Attributes::default())?;
        let (mut has_more, mut is_first) = (!self.at(Kind::Semicolon), true);
        while has_more {
            let mut declarator = self.declarator(&specifiers, Naming::Named)?;
            let link_name = self.assembly_name(&mut declarator)?;
            let function = self.types.function_type(declarator.ty);
            let is_old_style = function.is_some_and(|it| !it.has_prototype && it.parameters[0] < it.parameters[1]);
            match (specifiers.storage, function) {
                (Some(Kind::Typedef), _) => self.declare_typedef(declarator)?,
                (Some(Kind::Register), None) if link_name.is_some() => {
                    return Err(self.unsupported(declarator.name, "variables in named registers"));
                }
                (Some(storage @ (Kind::Auto | Kind::Register)), _) => {
                    return Err(self.error(
                        declarator.name.spot,
                        format!("`{}` has no meaning outside a function", storage.spelling()),
                    ));
                }
                (_, Some(function))
                    if is_first && (self.at(Kind::LeftBrace) || (is_old_style && self.at_declaration())) =>
                {
                    return self.function_definition(&specifiers, &declarator, link_name, function);
                }
                _ if is_old_style => {
                    let first = function.map_or(declarator.name, |it| self.types.parameters_of(it)[0].name);
                    return Err(self.error(first.spot, format!("unknown type {}", self.quote(first.symbol()))));
                }
                _ => self.object_or_prototype(&specifiers, &declarator, link_name)?,
            }
            (has_more, is_first) = (self.eat(Kind::Comma), false);
        }
        self.expect(Kind::Semicolon)
    }

    #[cold]
    pub(super) fn unsupported(&mut self, token: Token, feature: &'static str) -> super::Stop {
        self.report(self.problem_of(Refusal { spot: token.spot, feature }))
    }

    fn outermost_assembly(&mut self) -> Parsed {
        let keyword = self.token;
        if !self.begin_assembly()? {
            self.unsupported(keyword, assembly::FEATURE);
        }
        self.expect(Kind::RightParen)?;
        self.expect(Kind::Semicolon)
    }

    fn object_or_prototype(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        link_name: Option<Name>,
    ) -> Parsed {
        let (name, number) = (declarator.name, self.declare_entity(specifiers, declarator, link_name)?);
        let mut ty = self.scopes.entities[number as usize].ty;
        if self.types.function_type(ty).is_some() {
            return Ok(());
        } else if specifiers.is_inferred {
            return Err(self.unsupported(name, "`__auto_type` outside a function"));
        } else if !self.eat(Kind::Assign) {
            return if specifiers.storage == Some(Kind::Extern) {
                Ok(())
            } else {
                self.define(number, name, Definition::Tentative)
            };
        }
        let (index, outer) = (self.pp.names[name.symbol()].declaration as usize, self.refusal.take());
        let value = self.first_value(&mut ty, name)?;
        let entity = &mut self.scopes.entities[number as usize];
        (entity.ty, entity.size, entity.refusal) = (ty, value.bytes.len() as u64, entity.refusal.or(self.refusal));
        (self.scopes.declared[index].ty, self.refusal) = (ty, outer);
        let values = &mut self.definitions().values;
        values.push(value);
        let definition = Definition::Given(values.len() as u32 - 1);
        self.define(number, name, definition)
    }

    fn function_definition(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        link_name: Option<Name>,
        function: FunctionType,
    ) -> Parsed {
        let Declarator { name, ty, attributes } = *declarator;
        if !self.at(Kind::LeftBrace) {
            self.parameter_declarations(function)?;
        }
        let number = self.declare_entity(specifiers, declarator, link_name)?;
        let (declared, count) = (self.scopes.entities[number as usize], |it| self.types.parameters_of(it).len());
        if self.types.function_type(declared.ty).map(count) != Some(count(function)) {
            let message =
                format!("the definition of {} lacks the parameters of its prototype", self.quote(name.symbol()));
            return Err(self.conflict(name.spot, message, declared.spot));
        }
        for at in function.parameters[0]..function.parameters[1] {
            let parameter = self.types.parameters[at as usize];
            self.require_object(parameter.ty, parameter.name)?;
        }
        if !self.types.is_void(function.result) && !self.types[function.result].is_complete {
            return Err(
                self.error(name.spot, format!("the result has the incomplete type {}", self.spell(function.result)))
            );
        }
        let (is_c89, definition) = (self.is_c89(), Definition::Given(self.definitions().bodies.len() as u32));
        let entity = &mut self.scopes.entities[number as usize];
        // By GNU's older rule, `extern inline` gives a body that is only a copy, and which a real one may follow.
        if entity.flags.has(Flags::GNU_INLINE) || (is_c89 && attributes.flags.has(Flags::INLINE)) {
            if !entity.flags.has(Flags::EXTERNAL_DEFINITION) {
                entity.definition = Definition::Absent;
            }
            entity.flags.add(Flags::GNU_INLINE);
            let is_copy = attributes.flags.has(Flags::INLINE) && specifiers.storage == Some(Kind::Extern);
            entity.flags.set(Flags::EXTERNAL_DEFINITION, !is_copy);
        }
        self.define(number, name, definition)?;
        let (macro_count, pragmas, first) =
            (self.pp.macros.all.len() as u32, self.pp.pragmas, self.definitions().tokens.len());
        let found = self.pp.skip_body(self.token).map_or_else(|| self.store_body().map(|text| (text, 0)), Ok);
        let (text, marks) = found.as_ref().copied().unwrap_or_default();
        let (declared_count, stored) = (self.scopes.declared.len() as u32, first..self.definitions().tokens.len());
        let body = FunctionBody { entity: number, name, ty, text, marks, stored, macro_count, declared_count, pragmas };
        self.definitions().bodies.push(body);
        found.map(|_| self.step())
    }

    /// Keeps the tokens of the body that comes next, and moves to its `}`.
    fn store_body(&mut self) -> Parsed<Span> {
        let (brace, mut packing, first) = (self.token, self.pp.pragmas.packing, self.definitions().tokens.len());
        self.skip_block(|parser, token| {
            let now = parser.pp.pragmas.packing;
            let change =
                (std::mem::replace(&mut packing, now) != now).then(|| Token::new(Kind::Packing, now, token.spot.site));
            parser.definitions().tokens.extend(change.into_iter().chain([token]));
        })?;
        let len = (self.definitions().tokens.len() - first) * TOKEN_BYTES;
        Ok(Span {
            start: brace.spot.site,
            len: (len as u32).min(self.pp.sources().file_at(brace.spot.site).end() - brace.spot.site),
        })
    }

    /// Shows `visit` the tokens from the `{` that is next to its `}`, and moves to that.
    fn skip_block(&mut self, mut visit: impl FnMut(&mut Self, Token)) -> Parsed {
        let (brace, mut depth) = (self.token.spot, 0);
        loop {
            match self.token.kind {
                Kind::LeftBrace => depth += 1,
                Kind::RightBrace => depth -= 1,
                Kind::End | Kind::Stray => {
                    let stop = if self.at(Kind::End) {
                        self.error(brace, "this `{` has no `}`")
                    } else {
                        self.lacks(Kind::RightBrace)
                    };
                    self.pp.stop();
                    return Err(stop);
                }
                _ => {}
            }
            visit(self, self.token);
            if depth == 0 {
                return Ok(());
            }
            self.step();
        }
    }

    /// Settles what only the whole program tells.
    fn finish_entity(&mut self, number: usize) {
        let mut entity = self.scopes.entities[number];
        let is_function = self.types.function_type(entity.ty).is_some();
        match entity.definition {
            Definition::Absent if is_function => {
                entity.known = self.known_function(entity.name.bytes(self.pp.sources()))
            }
            Definition::Tentative if let Some((element, Length::Unknown)) = self.types.element(entity.ty) => {
                entity.size = self.types[element].size;
            }
            Definition::Tentative => {
                let name = self.pp.names.find(entity.name.bytes(self.pp.sources()));
                let name = name.map_or(Token::new(Kind::End, 0, 0), |name| Token::new(Kind::Name, name.0, 0));
                _ = self.require_object(entity.ty, Token { spot: entity.spot, ..name });
            }
            _ => {}
        }
        let is_written = entity.definition != Definition::Absent && !entity.is_internal && !is_function;
        if let Some(refusal) = entity.refusal.filter(|_| is_written || entity.flags.has(Flags::ACTS_UNUSED)) {
            self.report(self.problem_of(refusal));
        }
        self.scopes.entities[number] = entity;
    }
}
