//! One program's sources and declarations, and the front ends that made them.

use std::io;
use std::path::Path;

use super::libm;
use super::runtime::RuntimeLayer;
use crate::front::{self, Body, Declared, FrontEnd, Scratch, Summary};
use crate::ir::{Declaration, FunctionId, Module, Table, index};
use crate::opt::Classes;
use crate::options::Options;
use crate::support::crew::Crew;
use crate::support::source::{Loader, MAX_SOURCE_BYTES, Source, Sources, Span};

pub struct Unit {
    pub sources: Sources,
    /// How many of the sources are the program's own. The runtime's follow them.
    pub file_count: usize,
    pub summary: Summary,
    pub module: Module,
    /// The text of each function; empty for one that is defined elsewhere.
    pub bodies: Vec<Span>,
    /// How many of the functions are the program's own.
    pub function_count: usize,
    /// What each import reads, if it is pure. It may be shorter than the module.
    pub pure_imports: Table<Declaration, Option<Classes>>,
    /// Whether the root is so large that an empty file stands in for it.
    is_too_large: bool,
    /// All are kept, so that each keeps its memory.
    front_ends: Vec<Box<dyn FrontEnd>>,
    /// Which of them the program belongs to.
    language: usize,
    runtime: Box<dyn FrontEnd>,
}

impl Unit {
    pub fn new(options: &Options) -> Unit {
        Unit {
            sources: Sources::default(),
            file_count: 0,
            summary: Summary::default(),
            module: Module::default(),
            bodies: Vec::new(),
            function_count: 0,
            pure_imports: Table::default(),
            is_too_large: false,
            front_ends: front::all(options),
            language: 0,
            runtime: front::for_runtime(),
        }
    }

    /// Forgets the last program, and outlines this one and all that it imports.
    pub fn load(&mut self, root: Source, loader: &mut dyn Loader, crew: &mut Crew) {
        let language = self.front_ends.iter().position(|front_end| front_end.accepts(&root));
        self.language = language.expect("the last front end accepts any name");
        self.is_too_large = root.text().len() > MAX_SOURCE_BYTES;
        self.sources.truncate(0);
        self.sources.add(if self.is_too_large { Source::new(root.name(), "") } else { root });
        self.summary = self.front_ends[self.language].outline(&mut self.sources, 0, loader, crew);
        self.file_count = self.sources.all().len();
    }

    /// Declares the program's names, then those of the runtime for `layer`.
    pub fn declare(&mut self, layer: RuntimeLayer, scratch: &mut Scratch, crew: &mut Crew) -> Declared {
        let Unit { sources, module, bodies, runtime, .. } = self;
        sources.truncate(self.file_count);
        module.clear();
        bodies.clear();
        module.convention = layer.convention();
        module.is_loaded = layer == RuntimeLayer::Loaded;
        module.may_be_shared = matches!(layer, RuntimeLayer::Library | RuntimeLayer::Absent { may_be_shared: true });
        let mut declared = self.front_ends[self.language].declare(sources, module, bodies, scratch, crew);
        if self.is_too_large {
            declared = Declared { problems: vec![front::too_much_source(Span::default())], is_incomplete: true };
        }
        self.function_count = bodies.len();

        self.pure_imports.clear();
        // In Si a host may give such a name to a function of its own, and so it may when it loads code.
        if matches!(layer, RuntimeLayer::Hosted | RuntimeLayer::Absent { .. }) && !self.summary.keeps_libm_calls {
            libm::mark_pure(module, sources, &mut self.pure_imports);
        }
        module.find_lent_types();
        module.is_freestanding = layer.is_freestanding();
        layer.sources().into_iter().for_each(|source| _ = sources.add(source));
        runtime.outline(sources, self.file_count, &mut refuse_imports, crew);
        declared.problems.extend(runtime.declare(sources, module, bodies, scratch, crew).problems);
        declared
    }

    /// Says that the program's own functions are all lowered.
    pub fn release_names(&mut self) {
        self.front_ends[self.language].release_names();
    }

    pub fn front_end(&self) -> &dyn FrontEnd {
        &*self.front_ends[self.language]
    }

    pub fn front_end_of(&self, function: FunctionId) -> &dyn FrontEnd {
        if self.is_runtime(function) { &*self.runtime } else { self.front_end() }
    }

    pub fn is_runtime(&self, function: FunctionId) -> bool {
        index(function) >= self.function_count
    }

    pub fn has_body(&self, function: FunctionId) -> bool {
        self.bodies.get(index(function)).is_some_and(|body| body.len > 0)
    }

    /// The traps of loaded code always say where they were. The runtime has no line tables.
    pub fn body(&self, id: FunctionId, options: &Options) -> Body<'_> {
        Body {
            sources: &self.sources,
            module: &self.module,
            id,
            text: self.bodies[index(id)],
            with_positions: (options.debug_info || self.module.is_loaded) && !self.is_runtime(id),
            may_use_fast_path: options.direct_path,
        }
    }

    pub fn name_of(&self, function: FunctionId) -> &str {
        self.module.functions[function].name.text(&self.sources)
    }
}

/// The loader for a program that may import nothing.
pub fn refuse_imports(_: &Path, _: &Path) -> io::Result<Source> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "this compile has no loader for imports"))
}
