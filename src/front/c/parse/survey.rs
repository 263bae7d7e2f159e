//! Cuts a long body into regions, and finds the locals that they declare outside every block.
//!
//! Each region checks that it declares just the ones that were found. Nothing here reports an error: it gives up, and the
//! function is then lowered whole.

use super::attributes::Attributes;
use super::declarator::Naming;
use super::function::Job;
use super::memory::{FRAME_ALIGNMENT, MOST_FRAME_BYTES};
use super::specifiers::{Specifiers, basic_type};
use super::{Parsed, Parser, Stop};
use crate::front::c::lex::{Boundaries, Boundary, Kind, Lexer, NONE, Token};
use crate::front::c::scopes::{Declared, Denotes};
use crate::front::c::types::{Ty, Types, TypesMark};
use crate::front::name_table::{Key, NameTable};
use crate::ir::GlobalId;

#[derive(Clone, Copy)]
pub struct Shared {
    /// Of the survey's types.
    pub ty: Ty,
    /// That of a static.
    pub global: Option<GlobalId>,
}

#[derive(Default)]
pub struct Survey {
    /// In order. Their numbers in the IR follow those of the parameters.
    pub(super) locals: NameTable<Shared>,
    pub(super) parameter_count: u32,
    pub(super) types: Types,
    pub(super) top_level_types: TypesMark,
    /// Where each region starts, and how many locals come before it.
    pub starts: Vec<(u32, u32)>,
    pub has_initialisers: bool,
    pub array_bytes: u64,
}

/// A survey that is being made.
struct Surveyor<'a> {
    survey: Survey,
    /// The locals that come after those in its table. They are added together, so that their misses in the cache overlap.
    newest: Vec<(Key<'a>, Ty)>,
    /// How many of all the locals the parser has declared. Most declarations need none.
    declared: usize,
    /// Those of a declaration whose initialiser is being passed.
    open: Option<Specifiers>,
    /// The position up to which all has been read.
    read: u32,
    /// The marks after which the next region may start.
    due: u32,
    size: u32,
}

impl Surveyor<'_> {
    fn add(&mut self, key: Key, local: Shared) -> Parsed {
        self.survey.locals.get(key).map_or(Ok(()), |_| Err(Stop))?;
        self.survey.locals.push(key, local);
        Ok(())
    }

    fn add_newest(&mut self) -> Parsed {
        self.survey.locals.warm(self.newest.iter().map(|(key, _)| *key));
        (0..self.newest.len())
            .try_for_each(|at| self.add(self.newest[at].0, Shared { ty: self.newest[at].1, global: None }))?;
        self.newest.clear();
        Ok(())
    }

    fn cut(&mut self, position: u32, marks: u32) {
        self.survey.starts.push((position, (self.survey.locals.len() + self.newest.len()) as u32));
        self.due = marks.saturating_add(self.size);
    }
}

impl<'a> Parser<'a> {
    /// Cuts the body after each `size` marks. `None` unless that makes `least` regions.
    pub fn survey(&mut self, job: &Job<'a>, size: u32, least: usize) -> Option<Survey> {
        let (top_level_types, parameter_count) =
            (self.types.mark(), self.module.parameters_of(job.body.id).len() as u32);
        let survey =
            Survey { parameter_count, top_level_types, starts: vec![(job.text.start, 0)], ..Survey::default() };
        let mut surveyor = Surveyor { survey, newest: Vec::new(), declared: 0, open: None, read: 0, due: size, size };
        self.stacks.begin_function();
        self.builder.begin();
        (self.pp.reads_ahead, self.function.id) = (false, Some(job.body.id));
        self.open_text(job);
        self.scopes.open();
        // A parameter may hide a name that a declaration mentions.
        for at in self.types.function_type(job.written.ty).into_iter().flat_map(|it| it.parameters[0]..it.parameters[1])
        {
            let parameter = self.types.parameters[at as usize];
            if parameter.name.kind == Kind::Name {
                self.scopes.bind(self.pp.names, parameter.name.symbol(), parameter.ty, Denotes::Unborn);
            }
        }
        let outcome = self.survey_statements(&mut surveyor, self.pp.lexer);
        let is_sound =
            outcome.is_ok() && self.pp.problems.is_empty() && self.refusal.is_none() && !self.scopes.has_inner_tags();
        self.scopes.close_all(self.pp.names);
        self.pp.drop_pending();
        let mut survey = surveyor.survey;
        (is_sound && survey.starts.len() >= least && survey.array_bytes <= MOST_FRAME_BYTES).then_some(())?;
        if self.types.mark() != top_level_types {
            survey.types.copy_from(self.types);
        }
        Some(survey)
    }

    /// `body` is just inside its braces.
    fn survey_statements(&mut self, surveyor: &mut Surveyor<'a>, body: Lexer<'a>) -> Parsed {
        let (mut boundaries, mut batch) = (Boundaries::new(body), vec![Boundary { at: body.at, marks: 0 }]);
        while !batch.is_empty() {
            for &Boundary { at, marks } in &batch {
                let text = Lexer { at, ..body };
                match (body.text[at - 1], surveyor.open) {
                    _ if text.position() <= surveyor.read => {}
                    (b',', Some(specifiers)) => {
                        self.begin_declaration(surveyor, text)?;
                        self.survey_declarators(surveyor, specifiers)?;
                    }
                    (b',', None) | (b'}', Some(_)) => {}
                    _ => self.survey_statement(surveyor, text, marks)?,
                }
            }
            surveyor.add_newest()?;
            boundaries.next_batch(&mut batch, surveyor.due);
        }
        Ok(())
    }

    #[inline]
    fn survey_statement(&mut self, surveyor: &mut Surveyor<'a>, text: Lexer<'a>, marks: u32) -> Parsed {
        let (mut rest, is_due) = (text, marks >= surveyor.due);
        surveyor.open = None;
        if !is_due && text.is_at_assignment() {
            return Ok(());
        }
        let (Token { kind, .. }, may_be_macro) = rest.next(self.pp.names);
        if !is_due && !may_be_macro {
            if let Some(ty) = basic_type(kind).filter(|ty| ty.is_simple())
                && let Some((key, has_initialiser)) = rest.lone_declarator()
                && self.pp.names.find_key(key).is_none_or(|name| self.pp.names[name].is_plain())
            {
                surveyor.newest.push((key, ty));
                surveyor.open = has_initialiser.then(|| Specifiers::new(ty, Attributes::default()));
                surveyor.survey.has_initialisers |= has_initialiser;
                return Ok(());
            } else if kind != Kind::Name && !kind.begins_declaration() {
                return Ok(());
            }
        }
        self.pp.restart(&[], text);
        self.step();
        let is_declaration = self.at_declaration();
        if is_due
            && (is_declaration
                || matches!(self.token.kind, Kind::Name | Kind::If | Kind::For | Kind::Switch | Kind::Star))
        {
            surveyor.cut(text.position(), marks);
            return self.survey_statement(surveyor, text, marks);
        } else if !is_declaration {
            // A jump to a label might cross a cut.
            return if self.eat(Kind::Name) && self.at(Kind::Colon) { Err(Stop) } else { Ok(()) };
        }
        self.begin_declaration(surveyor, text)?;
        let specifiers = self.specifiers(Attributes::default())?;
        self.survey_declarators(surveyor, specifiers)
    }

    /// Declares all the locals so far, and moves to `text`.
    fn begin_declaration(&mut self, surveyor: &mut Surveyor, text: Lexer<'a>) -> Parsed {
        surveyor.add_newest()?;
        for position in surveyor.declared..surveyor.survey.locals.len() {
            let name = self.pp.names.intern_short(surveyor.survey.locals.key(position));
            self.scopes.bind(self.pp.names, name, surveyor.survey.locals.value(position).ty, Denotes::Unborn);
        }
        self.pp.restart(&[], text);
        self.step();
        Ok(())
    }

    /// Goes up to the end of a declaration, or to an initialiser.
    fn survey_declarators(&mut self, surveyor: &mut Surveyor, specifiers: Specifiers) -> Parsed {
        let mut has_more = true;
        while has_more {
            let (declarator, index) = (self.declarator(&specifiers, Naming::Named)?, self.scopes.declared.len());
            let info = self.types[declarator.ty];
            match specifiers.storage {
                _ if info.is_variably_modified || specifiers.is_inferred => return Err(Stop),
                _ if info.alignment.max(declarator.attributes.alignment) > FRAME_ALIGNMENT => return Err(Stop),
                Some(Kind::Static) => self.static_local(&declarator)?,
                None | Some(Kind::Register) if info.is_complete => {
                    _ = self.declare(declarator.name, declarator.ty, Denotes::Unborn)?
                }
                _ => return Err(Stop),
            }
            let Declared { name, ty, denotes, .. } = self.scopes.declared[index];
            let global = if let Denotes::Static(global, _) = denotes { Some(global) } else { None };
            surveyor.add(self.pp.names.key(name), Shared { ty, global })?;
            surveyor.survey.array_bytes +=
                if global.is_some() || self.suits_variable(ty, NONE) { 0 } else { info.size.max(1) };
            has_more = self.eat(Kind::Comma);
        }
        (surveyor.open, surveyor.read) = (self.at(Kind::Assign).then_some(specifiers), self.token.spot.site);
        surveyor.declared = surveyor.survey.locals.len();
        surveyor.survey.has_initialisers |= surveyor.open.is_some();
        Ok(())
    }
}
