//! Chooses what goes into a link: every object, and the archives' members and shared libraries that are needed.
//!
//! A name comes from an object if one defines it, and otherwise from the first archive or library that does, wherever
//! it is used. So archives may refer to each other in any order.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::Request;
use crate::link::image::{Binding, Definition};
use crate::link::input::{Input, SharedLibrary};
use crate::link::linked::Exports;
use crate::link::part::{Object, Part};
use crate::link::{Image, glue};
use crate::support::output::WriteError;
use crate::support::source::{Problem, excerpt};

#[derive(Default)]
pub struct Selection<'a> {
    /// The image is the first.
    pub parts: Vec<Part<'a>>,
    pub exports: Exports<'a>,
    /// In the order of the inputs.
    pub libraries: Vec<&'a SharedLibrary<'a>>,
    /// The exports that a later part may define again.
    pub weak: HashSet<&'a [u8]>,
}

/// A name that something chosen refers to.
struct Need<'a> {
    name: &'a [u8],
    /// A weak reference takes nothing from an archive.
    is_weak: bool,
    /// The libraries that the referrer will load for itself.
    already_loaded: &'a [&'a [u8]],
}

/// Of a shared library.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    None,
    /// Only by libraries that load it for themselves.
    Indirect,
    Direct,
}

impl<'a> Selection<'a> {
    /// `last_resort` is searched after all the inputs.
    ///
    /// # Errors
    /// Two parts define one name.
    pub fn new(
        image: Option<&'a Image<'a>>,
        request: &Request<'a>,
        last_resort: &'a Object<'a>,
    ) -> Result<Self, WriteError> {
        let mut selection = Selection::default();
        let of_startup = [glue::MAIN, glue::START_MAIN].into_iter().filter(|_| request.is_executable);
        let mut needs: Vec<Need> = of_startup.map(|name| Need { name, is_weak: false, already_loaded: &[] }).collect();
        image.into_iter().try_for_each(|image| selection.add(Part::Image(image), &mut needs))?;

        // Each library and member is listed with its input's position.
        let (mut libraries, mut members) = (Vec::new(), HashMap::default());
        let mut offer = |position, object: &'a Object<'a>| {
            object
                .exports
                .iter()
                .for_each(|export| _ = members.entry(export.name.declared).or_insert((position, object)));
        };
        for (position, input) in request.inputs.iter().enumerate() {
            match input {
                Input::Shared(library) => {
                    let is_kept = request.kept_libraries.contains(&position);
                    libraries.push((position, &**library, if is_kept { Usage::Direct } else { Usage::None }));
                }
                Input::Archive(objects) if !request.whole_archives.contains(&position) => {
                    objects.iter().for_each(|object| offer(position, object));
                }
                _ => input.objects().iter().try_for_each(|object| selection.add(Part::Object(object), &mut needs))?,
            }
        }
        offer(usize::MAX, last_resort);

        while let Some(Need { name, is_weak, already_loaded }) = needs.pop() {
            if selection.exports.contains_key(name) {
                continue;
            }
            let member = members.get(name).filter(|_| !is_weak);
            let is_earlier = |position| member.is_none_or(|&(of_member, _)| position < of_member);
            let mut earlier = libraries.iter_mut().take_while(|(position, ..)| is_earlier(*position));
            match (earlier.find(|(_, library, _)| library.find(name).is_some()), member) {
                (Some((_, library, usage)), _) => {
                    if *usage == Usage::None {
                        let strong = library.imports().filter(|import| !import.is_weak);
                        needs.extend(strong.map(|it| Need {
                            name: it.name,
                            is_weak: false,
                            already_loaded: &library.needed,
                        }));
                    }
                    *usage = (*usage).max(if already_loaded.contains(&library.name) {
                        Usage::Indirect
                    } else {
                        Usage::Direct
                    });
                }
                (None, Some(&(_, object))) => selection.add(Part::Object(object), &mut needs)?,
                _ => {}
            }
        }
        selection.libraries = libraries
            .into_iter()
            .filter_map(|(_, library, usage)| (usage == Usage::Direct).then_some(library))
            .collect();
        Ok(selection)
    }

    fn add(&mut self, part: Part<'a>, needs: &mut Vec<Need<'a>>) -> Result<(), WriteError> {
        let (index, mut repeated) = (self.parts.len(), None);
        self.parts.push(part);
        if let Part::Image(image) = part {
            self.exports.reserve(image.exports().count());
        }
        part.for_each_export(|Definition { name, place, binding, .. }| match self.exports.entry(name.declared) {
            Entry::Vacant(entry) => {
                entry.insert((index, place));
                self.weak.extend(binding.is_weak().then_some(name.declared));
            }
            Entry::Occupied(_) if binding.is_weak() => {}
            Entry::Occupied(mut entry) if self.weak.remove(name.declared) => _ = entry.insert((index, place)),
            Entry::Occupied(entry) => _ = repeated.get_or_insert((name.declared, entry.get().0)),
        });
        if let (Some((name, earlier)), Part::Object(object)) = (repeated, part) {
            return Err(defined_twice(name, self.parts[earlier], object));
        }
        let used = part.imports().iter().filter(|import| import.binding != Binding::Sought);
        needs.extend(used.map(|import| Need {
            name: &import.name,
            is_weak: import.binding == Binding::Weak,
            already_loaded: &[],
        }));
        Ok(())
    }
}

fn defined_twice(name: &[u8], first: Part, second: &Object) -> WriteError {
    let shown = excerpt(name);
    match first {
        Part::Object(first) => WriteError::Link(format!("{} and {} both define `{shown}`", first.name, second.name)),
        Part::Image(image) => {
            let own = image.exports().filter(|export| export.name.declared == name);
            let problem =
                |export: Definition| Problem::new(export.name.span, format!("{} also defines `{shown}`", second.name));
            WriteError::Symbols(own.map(problem).collect())
        }
    }
}
