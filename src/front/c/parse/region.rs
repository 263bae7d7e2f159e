//! What the regions of a long function share: the locals that they declare outside every block.
//!
//! The survey finds those from the text of the outermost statements. Each region checks that it declares just the ones
//! that were found. Nothing here reports an error: it gives up, and the function is then lowered whole.

use super::attributes::Attributes;
use super::declarator::Naming;
use super::function::Job;
use super::specifiers::Specifiers;
use super::{Parsed, Parser, Stop};
use crate::front::c::lex::{Boundaries, Boundary, Kind, Lexer, NONE, Symbol};
use crate::front::c::scopes::{Declared, Denotes};
use crate::front::c::types::{Ty, Types, TypesMark};
use crate::front::name_table::NameTable;
use crate::ir::FirstUse;

/// The frame aligns its arrays to this.
const GREATEST_ALIGNMENT: u32 = 8;
const MOST_ARRAY_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy)]
struct Shared {
    /// Of the survey's types.
    ty: Ty,
    /// It is `Unborn` unless it is a static.
    denotes: Denotes,
}

/// All that the survey finds.
#[derive(Default)]
pub struct Survey {
    /// In order. Their numbers in the IR follow those of the parameters.
    locals: NameTable<Shared>,
    parameter_count: u32,
    types: Types,
    top_level_types: TypesMark,
    /// Where each region starts, and how many locals come before it.
    pub starts: Vec<(u32, u32)>,
    pub has_initialisers: bool,
    pub has_arrays: bool,
}

/// A region, by its number.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub survey: &'a Survey,
    pub number: usize,
}

impl<'a> Parser<'a> {
    /// Cuts the body after each `size` marks. `None` unless that makes `least` regions.
    pub fn survey(&mut self, job: &Job<'a>, size: u32, least: usize) -> Option<Survey> {
        let (top_level_types, parameter_count) =
            (self.types.mark(), self.module.parameters_of(job.body.id).len() as u32);
        let mut survey =
            Survey { parameter_count, top_level_types, starts: vec![(job.text.start, 0)], ..Survey::default() };
        self.stacks.begin_function();
        self.builder.begin();
        self.pp.reads_ahead = false;
        self.open_text(job);
        self.scopes.open();
        let outcome = self.survey_statements(&mut survey, size, self.pp.lexer);
        let is_sound =
            outcome.is_ok() && self.pp.problems.is_empty() && self.refusal.is_none() && !self.scopes.has_inner_tags();
        self.scopes.close_all(self.pp.names);
        self.pp.drop_pending();
        (is_sound && survey.starts.len() >= least).then_some(())?;

        let locals = &self.scopes.declared[job.top_level_declarations as usize..];
        let (key, mut array_bytes) = (|local: &Declared| self.pp.names.key(local.name), 0);
        survey.locals.warm(locals.iter().map(key));
        for local @ &Declared { ty, denotes, .. } in locals {
            survey.locals.push(key(local), Shared { ty, denotes });
            array_bytes += if matches!(denotes, Denotes::Unborn) && !self.suits_variable(ty, NONE) {
                self.types[ty].size.max(1)
            } else {
                0
            };
        }
        if locals.iter().any(|local| !Types::is_older(local.ty, top_level_types)) {
            survey.types.copy_from(self.types);
        }
        survey.has_arrays = array_bytes > 0;
        (array_bytes <= MOST_ARRAY_BYTES).then_some(survey)
    }

    /// `body` is just inside its braces.
    fn survey_statements(&mut self, survey: &mut Survey, size: u32, body: Lexer<'a>) -> Parsed {
        let (first_local, mut boundaries, mut due) = (self.scopes.declared.len(), Boundaries::new(body), size);
        let mut batch = vec![Boundary { at: body.at, marks: 0 }];
        // Those of a declaration whose initialiser is being passed, and the position up to which all has been read.
        let (mut open, mut read) = (None, 0);
        while !batch.is_empty() {
            for &Boundary { at, marks } in &batch {
                let (text, is_comma) = (Lexer { at, ..body }, body.text[at - 1] == b',');
                if text.position() <= read || (is_comma && open.is_none()) {
                    continue;
                }
                open = open.filter(|_| body.text[at - 1] != b';');
                if !is_comma && (open.is_some() || (marks < due && text.is_at_assignment())) {
                    continue;
                }
                self.pp.restart(&[], text);
                self.step();
                let is_declaration = is_comma || self.at_declaration();
                let may_begin =
                    matches!(self.token.kind, Kind::Name | Kind::If | Kind::For | Kind::Switch | Kind::Star);
                if marks >= due && !is_comma && (is_declaration || may_begin) {
                    survey.starts.push((text.position(), (self.scopes.declared.len() - first_local) as u32));
                    due = marks.saturating_add(size);
                }
                if is_declaration {
                    let specifiers = open.map_or_else(|| self.specifiers(Attributes::default()), Ok)?;
                    self.survey_declarators(&specifiers)?;
                    (open, read) = (self.at(Kind::Assign).then_some(specifiers), self.token.spot.site);
                    survey.has_initialisers |= open.is_some();
                } else if self.eat(Kind::Name) && self.at(Kind::Colon) {
                    return Err(Stop);
                }
            }
            boundaries.next_batch(&mut batch, due);
        }
        Ok(())
    }

    /// Goes up to the end of a declaration, or to an initialiser.
    fn survey_declarators(&mut self, specifiers: &Specifiers) -> Parsed {
        loop {
            let declarator = self.declarator(specifiers, Naming::Named)?;
            let info = self.types[declarator.ty];
            match specifiers.storage {
                _ if info.is_variably_modified || specifiers.is_inferred => return Err(Stop),
                Some(Kind::Static) => self.static_local(&declarator)?,
                None | Some(Kind::Register)
                    if info.is_complete
                        && info.alignment.max(declarator.attributes.alignment) <= GREATEST_ALIGNMENT =>
                {
                    self.declare(declarator.name, declarator.ty, Denotes::Unborn)?;
                }
                _ => return Err(Stop),
            }
            if !self.eat(Kind::Comma) {
                return Ok(());
            }
        }
    }

    /// Declares the local of an earlier region that has this name, if there is one.
    #[inline]
    pub(super) fn import_local(&mut self, name: Symbol) -> Option<u32> {
        self.function.region.and_then(|earlier| self.import_from(earlier, name))
    }

    #[inline(never)]
    fn import_from(&mut self, Earlier { survey, number }: Earlier, name: Symbol) -> Option<u32> {
        let (position, &Shared { ty, denotes }) = survey.locals.find(self.pp.names.key(name))?;
        (position < survey.starts[number].1 as usize).then_some(())?;
        let Some(ty) = self.types.import(&survey.types, ty, survey.top_level_types) else {
            self.function.has_failed = true;
            return None;
        };
        let number = survey.parameter_count + position as u32;
        let denotes = match denotes {
            Denotes::Unborn if self.suits_variable(ty, NONE) => {
                Denotes::Imported(self.builder.import(number, self.types.plain(ty).machine(), FirstUse::Load), number)
            }
            Denotes::Unborn => Denotes::Memory(
                self.builder.import_array(number, self.types[ty].size.max(1) as u32, true),
                self.types[ty].alignment,
            ),
            _ => denotes,
        };
        let index = self.scopes.bind_outermost(self.pp.names, name, ty, denotes);
        self.scopes.declared[index as usize].end = index;
        self.stacks.unscoped.push(index);
        Some(index)
    }

    /// Comes when the scopes are closed.
    pub(super) fn forget_imports(&mut self) {
        for index in self.stacks.unscoped.drain(..).rev() {
            let Declared { name, hidden, .. } = self.scopes.declared[index as usize];
            self.pp.names[name].declaration = hidden;
        }
    }

    #[inline(always)]
    pub(super) fn note_store_in_region(&mut self, declaration: u32) {
        if let Denotes::Imported(_, number) = self.scopes.declared[declaration as usize].denotes {
            let is_certain = self.scopes.depth == 1 && self.stacks.pending.len() <= 1;
            self.builder
                .note_store_to_import(number, if is_certain { FirstUse::Store } else { FirstUse::ConditionalStore });
        }
    }

    /// Says whether the region can stand among the others.
    pub(super) fn export_locals(&mut self, is_last: bool) -> bool {
        let (Earlier { survey, number }, function) =
            (self.function.region.expect("it is a region"), self.builder.function());
        let is_apart = self.stacks.labels.is_empty() && !function.has_dynamic_stack && !function.may_return_twice;
        let has_moved = |lesson: &super::lessons::Lesson| {
            lesson.declaration().is_some_and(|it| {
                self.scopes.declared[it as usize].end == NONE || self.stacks.unscoped.binary_search(&it).is_ok()
            })
        };
        if !is_apart || self.stacks.lessons.new.iter().any(has_moved) || self.scopes.depth != 1 {
            return false;
        } else if is_last {
            return true;
        }
        let (first, end) = (survey.starts[number].1, survey.starts[number + 1].1);
        let mut locals = self.scopes.open_declarations();
        for position in (first..end).rev() {
            let Some(local) = locals.next() else { return false };
            let (found, number) =
                (survey.locals.find(self.pp.names.key(local.name)), survey.parameter_count + position);
            match local.denotes {
                _ if found.is_none_or(|(found, _)| found != position as usize) => return false,
                Denotes::Variable(variable) => self.builder.export(number, variable),
                Denotes::Memory(array, _) => self.builder.export_array(number, array, true),
                _ => {}
            }
        }
        let parameters = self.module.parameters_of(self.function.id.expect("it has been begun"));
        let named = parameters.iter().filter(|it| it.kind.begins_source_parameter()).count();
        locals.count() == named && !self.function.has_outermost_literal && !self.scopes.has_inner_tags()
    }
}
