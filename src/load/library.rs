//! A loaded program, and how it is made.

use std::fmt;
use std::sync::Arc;

use super::function::{Export, Function, Loaded};
use super::pages::Pages;
use super::shortness::is_short;
use super::signature::Signature;
use super::turn::Turn;
use super::types::WantedTypes;
use super::{externs, streams};
use crate::ir::{Linkage, RuntimeFunction};
use crate::link::image::Import;
use crate::link::linked::Linked;
use crate::link::{Image, handler_registration};
use crate::support::crew::Crew;
use crate::support::output::WriteError;
use crate::target::Compiled;
use crate::target::x86::Generator;

/// A program in executable memory. It is unloaded when it, its clones and its functions have all been dropped.
#[derive(Clone)]
pub struct Library {
    loaded: Arc<Loaded>,
    /// The positions of the exports, by their names.
    by_name: Arc<[usize]>,
    uses_streams: bool,
}

impl Library {
    pub(crate) fn new(
        compiled: &Compiled<Generator>,
        image: &Image,
        symbols: &[(&str, *const ())],
        crew: &mut Crew,
    ) -> Result<Library, WriteError> {
        let is_c = compiled.module.has_raw_pointers;
        let registration = is_c.then(handler_registration);
        let linked =
            registration.as_ref().map_or_else(|| Linked::alone(image), |it| Linked::with_handlers(image, it))?;
        let pages = Pages::new(&linked, &externs::resolve(&linked.externals, symbols)?, crew);
        let pages = pages.map_err(|error| WriteError::Link(format!("cannot map the program's code: {error}")))?;

        let (&Compiled { module, sources, .. }, mut types) = (compiled, WantedTypes::default());
        let exported = module.functions.iter().filter(|(_, function)| function.linkage == Linkage::Exported);
        let exports = exported.map(|(id, function)| Export {
            name: function.name.text(sources).into(),
            offset: image.offset_of(id),
            signature: Signature::new(module, sources, id, &mut types),
            is_short: !pages.has_variables && is_short(compiled, id),
        });
        let exports: Vec<Export> = exports.collect();
        let mut by_name: Vec<usize> = (0..exports.len()).collect();
        by_name.sort_unstable_by_key(|&export| &exports[export].name);

        let mut of_runtime = image.imports().iter().filter_map(Import::runtime_function);
        let uses_streams =
            of_runtime.any(|function| matches!(function, RuntimeFunction::Print | RuntimeFunction::Read));
        let turn = pages.has_variables.then(Turn::new);
        let prints_through_libc = is_c && image.imports().iter().any(|import| streams::is_for_output(&import.name));
        let loaded = Loaded { pages, exports, types: types.into_table(module, sources), turn, prints_through_libc };
        loaded.construct().map_err(|error| WriteError::Link(format!("a constructor has failed: {error}")))?;
        Ok(Library {
            loaded: Arc::new(loaded),
            by_name: by_name.into(),
            uses_streams: uses_streams || prints_through_libc,
        })
    }

    /// The `pub` function of that name, or `main`. Of C, it is any function that other files could call.
    pub fn function(&self, name: &str) -> Option<Function> {
        let found = self.by_name.binary_search_by_key(&name, |&export| &self.loaded.exports[export].name);
        found.ok().map(|at| Function::new(&self.loaded, self.by_name[at]))
    }

    /// All of those, in source order.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = Function> {
        (0..self.loaded.exports.len()).map(|export| Function::new(&self.loaded, export))
    }

    /// Whether it may print or read, so that a host with buffers of its own should flush them first.
    #[doc(hidden)]
    pub fn uses_streams(&self) -> bool {
        self.uses_streams
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.functions()).finish()
    }
}
