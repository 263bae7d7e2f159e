//! What a region of a long function shares with the others: the locals that the [survey](super::survey) has found.

use super::Parser;
use super::lessons::Lesson;
use super::survey::{Shared, Survey};
use crate::front::c::lex::{NONE, Symbol};
use crate::front::c::scopes::{Declared, Denotes};
use crate::ir::FirstUse;

/// A region, by its number.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub survey: &'a Survey,
    pub number: usize,
}

impl Parser<'_> {
    /// Declares the local of an earlier region that has this name, if there is one.
    #[inline]
    pub(super) fn import_local(&mut self, name: Symbol) -> Option<u32> {
        self.function.region.and_then(|earlier| self.import_from(earlier, name))
    }

    #[inline(never)]
    fn import_from(&mut self, Earlier { survey, number }: Earlier, name: Symbol) -> Option<u32> {
        let (position, &Shared { ty, global }) = survey.locals.find(self.pp.names.key(name))?;
        (position < survey.starts[number].1 as usize).then_some(())?;
        let Some(ty) = self.types.import(&survey.types, ty, survey.top_level_types) else {
            self.function.has_failed = true;
            return None;
        };
        let number = survey.parameter_count + position as u32;
        let denotes = match global {
            Some(global) => Denotes::Static(global, self.types[ty].alignment),
            None if self.suits_variable(ty, NONE) => {
                Denotes::Imported(self.builder.import(number, self.types.plain(ty).machine(), FirstUse::Load), number)
            }
            None => Denotes::Memory(
                self.builder.import_array(number, self.types[ty].size.max(1) as u32, true),
                self.types[ty].alignment,
            ),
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
        let has_moved = |lesson: &Lesson| {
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
            let number = survey.parameter_count + position;
            match local.denotes {
                _ if survey.locals.key(position as usize) != self.pp.names.key(local.name) => return false,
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
