//! What a body shows only after the code that depends on it. The body is then lowered again.

use super::Parser;
use super::operand::{Base, Place};
use crate::ir::{Name, Type, VariableId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lesson {
    /// The address is taken of the variable with this declaration.
    InMemory(u32),
    /// A jump passes the declaration, so its variable must have a place and a value from the start.
    Hoisted(u32),
    /// The switch with this number has a range that is too long to list.
    HasLongRange(u32),
    GrowsStack,
    /// It jumps to the address of a label.
    Dispatches,
}

impl Lesson {
    pub fn declaration(self) -> Option<u32> {
        if let Lesson::InMemory(index) | Lesson::Hoisted(index) = self { Some(index) } else { None }
    }
}

#[derive(Default)]
pub struct Lessons {
    pub new: Vec<Lesson>,
    /// In order, with the variable that each [`Lesson::Hoisted`] has.
    known: Vec<(Lesson, Option<VariableId>)>,
}

impl Lessons {
    pub fn clear(&mut self) {
        self.new.clear();
        self.known.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    #[inline]
    fn find(&self, lesson: Lesson) -> Option<Option<VariableId>> {
        self.known.binary_search_by_key(&lesson, |(known, _)| *known).ok().map(|at| self.known[at].1)
    }

    #[inline]
    pub fn has(&self, lesson: Lesson) -> bool {
        self.find(lesson).is_some()
    }

    #[inline]
    pub fn hoisted(&self, declaration: u32) -> Option<VariableId> {
        self.find(Lesson::Hoisted(declaration))?
    }

    /// Says whether there was anything to learn.
    pub fn learn(&mut self) -> bool {
        let count = self.known.len();
        self.known.extend(self.new.drain(..).map(|lesson| (lesson, None)));
        self.known.sort_unstable_by_key(|(lesson, _)| *lesson);
        self.known.dedup_by_key(|(lesson, _)| *lesson);
        self.known.len() > count
    }

    pub fn hoisted_declarations(&self) -> impl Iterator<Item = u32> {
        self.known
            .iter()
            .filter_map(|&(lesson, _)| if let Lesson::Hoisted(index) = lesson { Some(index) } else { None })
    }
}

impl Parser<'_> {
    /// Gives a place that stands in for the variable until the next lowering.
    pub(super) fn move_to_memory(&mut self, declaration: u32) -> Place {
        self.stacks.lessons.new.push(Lesson::InMemory(declaration));
        Place::at(Base::Local(self.builder.temporary_array(Type::Ptr.size())))
    }

    /// Starts the hoisted variables as zeros.
    pub(super) fn hoist(&mut self) {
        let lessons = self.stacks.lessons.known.iter_mut().filter(|(lesson, _)| matches!(lesson, Lesson::Hoisted(_)));
        for ((_, slot), &(name, ty)) in lessons.zip(&self.stacks.hoisted) {
            let (zero, variable) = (self.builder.constant(ty, 0), self.builder.declare_among_others(name, ty));
            self.builder.store(zero, variable);
            *slot = Some(variable);
        }
    }

    /// Says whether the body must be lowered again.
    pub fn learn(&mut self) -> bool {
        if self.stacks.lessons.new.is_empty() || !self.stacks.lessons.learn() {
            return false;
        }
        self.stacks.hoisted.clear();
        for index in self.stacks.lessons.hoisted_declarations() {
            let declared = &self.scopes.declared[index as usize];
            let name =
                declared.denotes.variable().map_or(Name::default(), |it| self.builder.function().variables[it].name);
            self.stacks.hoisted.push((name, self.types.plain(declared.ty).machine()));
        }
        true
    }
}
