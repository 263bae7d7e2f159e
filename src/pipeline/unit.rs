//! One program's files and declarations.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::runtime::{self, RuntimeLayer};
use crate::front::si::check::{self, Checker, NameSpace};
use crate::front::si::syntax::Token;
use crate::front::si::syntax::outline::Outline;
use crate::ir::text as sir;
use crate::ir::{FunctionId, Linkage, Module, index};
use crate::support::escape::unescape;
use crate::support::source::{Loader, MAX_PROBLEMS, MAX_SOURCE_BYTES, Problem, Source, Sources, Span};

/// Functions of libm, which print nothing. A name may also end in `f`.
const LIBM: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs \
    fdim floor fma fmax fmin fmod hypot ldexp lgamma log log10 log1p log2 logb nearbyint nextafter pow remainder \
    rint round sin sinh sqrt tan tanh tgamma trunc";

/// The signatures of more functions than this are dropped once declared, as they would add a tenth to the peak memory.
/// A second build of the same program reads them again.
const MOST_SIGNATURES_KEPT: usize = 10_000;

#[derive(Default)]
pub struct Unit {
    pub sources: Sources,
    /// How many of the sources are the program's own. The runtime's follow them.
    pub file_count: usize,
    pub module: Module,
    /// The text of each function; empty for an `extern`.
    pub bodies: Vec<Span>,
    /// How many of the functions are the program's own.
    pub function_count: usize,
    /// The top-level names, if the program is IR text.
    pub ir_names: Option<sir::Names>,
    /// What is wrong outside the bodies of functions.
    pub problems: Vec<Problem>,
    /// Whether declarations may be missing, so that only syntax errors are worth reporting.
    pub is_broken: bool,
    /// The names of the `extern` functions.
    externs: Vec<Span>,
    outline: Outline,
    is_outline_spent: bool,
    /// Whether the outline has a `main`.
    outlines_main: bool,
    runtime_outline: Outline,
    names: NameSpace,
    runtime_names: NameSpace,
}

impl Unit {
    /// Forgets the last program, and outlines this one and all that it imports.
    pub fn load(&mut self, root: Source, loader: &mut dyn Loader) {
        self.sources.truncate(0);
        self.outline.clear();
        self.externs.clear();
        self.problems.clear();
        (self.ir_names, self.is_outline_spent) = (None, false);
        if root.text().len() > MAX_SOURCE_BYTES {
            self.sources.add(Source::new(root.name(), ""));
            self.outline.problems.push(too_much_source(Span::default()));
        } else if root.name().extension().is_some_and(|ending| ending == "sir") {
            self.sources.add(root);
            self.declare_ir();
            let imported = self.module.functions.values().filter(|function| function.linkage == Linkage::Imported);
            self.externs.extend(imported.map(|function| function.name.span()));
        } else {
            self.sources.add(root);
            self.outline.add(self.sources.file(0));
            self.load_imports(loader);
            let items = self.outline.functions.iter().filter(|item| item.body.len == 0);
            self.externs.extend(items.map(|item| item.name.span(self.sources.file_at(item.name.start))));
        }
        self.file_count = self.sources.all().len();
        let is_main = |name: Token| name.len == 4 && name.is_word(self.sources.file_at(name.start), "main");
        self.outlines_main = self.outline.functions.iter().any(|item| is_main(item.name));
    }

    fn load_imports(&mut self, loader: &mut dyn Loader) {
        let mut seen = FxHashSet::<PathBuf>::default();
        let mut asked = FxHashSet::default();
        let mut next = 0;
        while let Some(&import) = self.outline.imports.get(next)
            && self.outline.problems.len() <= MAX_PROBLEMS
        {
            if next == 0 {
                seen.insert(self.sources.all()[0].identity().to_owned());
            }
            next += 1;
            if !asked.insert((self.sources.index_at(import.start), self.sources.slice(import).to_vec())) {
                continue;
            }
            match self.fetch(import, loader) {
                Ok(source) if !seen.insert(source.identity().to_owned()) => {}
                Ok(source) if self.sources.end() as usize + source.text().len() > MAX_SOURCE_BYTES => {
                    return self.outline.problems.push(too_much_source(import));
                }
                Ok(source) => {
                    let file = self.sources.add(source);
                    self.outline.add(self.sources.file(file));
                }
                Err(problem) => self.outline.problems.push(problem),
            }
        }
    }

    fn fetch(&self, import: Span, loader: &mut dyn Loader) -> Result<Source, Problem> {
        let mut bytes = Vec::new();
        unescape(self.sources.slice(import), &mut bytes)
            .map_err(|_| Problem::new(import, "unknown escape in this path").with_help("separate folders with `/`"))?;
        let path = String::from_utf8(bytes).map_err(|_| Problem::new(import, "this path is not valid UTF-8"))?;
        let importer = self.sources.all()[self.sources.index_at(import.start)].name();
        let refuse = |error: io::Error| {
            let problem = Problem::new(import, format!("cannot import `{}`: {error}", path.escape_debug()));
            let help = "the path is relative to this file, or to a folder given with `-I`";
            if error.kind() == io::ErrorKind::NotFound { problem.with_help(help) } else { problem }
        };
        loader.load(importer, Path::new(&path)).map_err(refuse)
    }

    pub fn externs(&self) -> &[Span] {
        &self.externs
    }

    pub fn calls_only_libm(&self) -> bool {
        self.externs.iter().map(|&name| self.sources.slice(name)).all(|name| {
            LIBM.split_ascii_whitespace()
                .any(|known| name == known.as_bytes() || name.strip_suffix(b"f") == Some(known.as_bytes()))
        })
    }

    pub fn has_main(&self) -> bool {
        if self.ir_names.is_some() { self.module.main.is_some() } else { self.outlines_main }
    }

    /// Declares the program's names, then those of the runtime for `layer`.
    pub fn declare(&mut self, layer: RuntimeLayer, checker: &mut Checker) {
        self.sources.truncate(self.file_count);
        self.problems.clear();
        if self.ir_names.is_some() {
            self.declare_ir();
            self.is_broken = !self.problems.is_empty();
        } else {
            self.declare_si(checker);
        }
        self.function_count = self.bodies.len();
        self.module.is_freestanding = layer.is_freestanding();

        self.runtime_outline.clear();
        for source in runtime::sources(layer) {
            let file = self.sources.add(source);
            self.runtime_outline.add(self.sources.file(file));
        }
        self.runtime_names.reset(true);
        let Unit { runtime_outline, sources, module, runtime_names, bodies, .. } = self;
        check::declare(checker, runtime_outline, sources, module, runtime_names, bodies);
        self.problems.extend(runtime_outline.problems.drain(..).chain(checker.take_problems()));
    }

    fn declare_si(&mut self, checker: &mut Checker) {
        self.module.clear();
        self.bodies.clear();
        self.names.reset(false);
        if std::mem::take(&mut self.is_outline_spent) {
            let mut again = Outline::default();
            (0..self.file_count).for_each(|file| again.add(self.sources.file(file)));
            (self.outline.functions, self.outline.parameters) = (again.functions, again.parameters);
        }
        check::declare(checker, &self.outline, &self.sources, &mut self.module, &mut self.names, &mut self.bodies);
        if self.outline.functions.len() > MOST_SIGNATURES_KEPT {
            (self.outline.functions, self.outline.parameters, self.is_outline_spent) = (Vec::new(), Vec::new(), true);
        }
        self.is_broken = self.outline.is_broken() || checker.has_syntax_errors();
        if self.is_broken {
            checker.keep_only_syntax_errors();
        }
        self.problems.extend(self.outline.problems.iter().cloned().chain(checker.take_problems()));
    }

    /// Frees a large program's names once its bodies are compiled, so that the writer can have their memory.
    pub fn release_names(&mut self) {
        if self.is_outline_spent {
            self.names = NameSpace::default();
        }
    }

    fn declare_ir(&mut self) {
        self.module.clear();
        self.bodies.clear();
        let names = sir::Reader::default().declare(self.sources.file(0), &mut self.module, &mut self.bodies);
        self.ir_names = Some(names.unwrap_or_else(|problem| {
            self.problems.push(problem);
            self.module.clear();
            self.bodies.clear();
            sir::Names::default()
        }));
    }

    pub fn is_runtime(&self, function: FunctionId) -> bool {
        index(function) >= self.function_count
    }

    /// What the body of `function` can refer to.
    pub fn scope_of(&self, function: FunctionId) -> check::Program<'_> {
        let names = if self.is_runtime(function) { &self.runtime_names } else { &self.names };
        check::Program { sources: &self.sources, module: &self.module, names }
    }

    pub fn name_of(&self, function: FunctionId) -> &str {
        self.module.functions[function].name.text(&self.sources)
    }
}

fn too_much_source(span: Span) -> Problem {
    Problem::new(span, "the program is too large: the limit is 2 GiB of source")
}
