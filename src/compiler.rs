//! The library's entry points.

use std::any::TypeId;
use std::collections::HashSet;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use crate::front::{Unprinted, View};
use crate::link::Image;
use crate::link::dynamic::{self, Request};
use crate::link::input::{Input, LibrarySearch, Makers};
use crate::pipeline::{Failure, Goal, Pipeline, Unit, refuse_imports};
use crate::support::crew::Crew;
use crate::support::diagnostic;
use crate::support::guard::guard;
use crate::support::helpers::Helpers;
use crate::support::output::WriteError;
use crate::support::source::{Problem, Role};
use crate::support::timing::Meter;
use crate::target::{Backend, Compiled};
use crate::target::{ir_text, wasm, x86};
use crate::{Emit, Error, Loader, Options, Source, Timings, bindings};

/// A compiler that keeps its memory from one program to the next.
pub struct Compiler {
    options: Options,
    unit: Unit,
    pipeline: Pipeline,
    backends: Backends,
}

/// One of each for every thread.
#[derive(Default)]
struct Backends {
    native: Vec<x86::Generator>,
    wasm: Vec<wasm::Generator>,
    ir: Vec<ir_text::Generator>,
}

/// A program whose files are all loaded. Each output that it writes shares the work of the one before.
pub struct Program<'c> {
    compiler: &'c mut Compiler,
    /// The last build that succeeded, and its back end.
    built: Option<(Goal, TypeId)>,
    has_foreign_code: bool,
    helpers: Helpers,
}

type Sink<'a> = &'a mut (dyn Write + Send);

impl Compiler {
    /// # Errors
    /// [`Error::Options`] for an unknown pass, or an order of passes that cannot work.
    pub fn new(options: Options) -> Result<Self, Error> {
        let pipeline = Pipeline::new(&options).map_err(Error::Options)?;
        Ok(Compiler { unit: Unit::new(&options), options, pipeline, backends: Backends::default() })
    }

    /// Changes [`Options::threads`].
    pub fn set_threads(&mut self, threads: usize) {
        self.options.threads = threads;
    }

    /// Compiles a program that imports nothing.
    ///
    /// # Errors
    /// As for [`Program::write`].
    pub fn compile(&mut self, source: Source, emit: Emit) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.open(source, &mut refuse_imports)?.write(emit, &mut bytes)?;
        Ok(bytes)
    }

    /// Loads `source` and what it imports. Errors in the program come from [`Program::check`] or [`Program::write`].
    ///
    /// # Errors
    /// Only [`Error::Internal`].
    pub fn open(&mut self, source: Source, loader: &mut dyn Loader) -> Result<Program<'_>, Error> {
        self.pipeline.dumps.clear();
        self.pipeline.meter().timings = self.options.timings.then(Timings::default);
        let mut program = Program { compiler: self, built: None, has_foreign_code: false, helpers: Helpers::default() };
        program.guarded(|program| {
            let Compiler { options, unit, pipeline, .. } = program.compiler;
            let (meter, start) = (pipeline.meter(), Instant::now());
            let lap = meter.begin("outline", || 0);
            unit.load(source, loader, &mut Crew { threads: options.threads, helpers: &mut program.helpers, meter });
            meter.end(lap.with_items_in(|| unit.sources.end() as usize), || unit.file_count);
            meter.add_event("outline", 0, start);
            Ok(())
        })?;
        Ok(program)
    }
}

impl Program<'_> {
    /// The names of the program's files: the root, then each import or header once.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files_among(&[Role::Own, Role::SystemHeader])
    }

    pub(crate) fn files_among(&self, roles: &'static [Role]) -> impl Iterator<Item = &Path> {
        let (sources, mut seen) = (&self.compiler.unit.sources, HashSet::new());
        let wanted = (0..).zip(self.own_sources()).filter(|&(index, _)| roles.contains(&sources.origin(index).role));
        wanted.map(|(_, source)| source.name()).filter(move |&name| seen.insert(name))
    }

    /// Whether the program declares an `extern` function or is C, so that only a linker can make an executable of it.
    pub fn has_externs(&self) -> bool {
        let summary = &self.compiler.unit.summary;
        summary.is_plain_c || !summary.externs.is_empty()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn has_main(&self) -> bool {
        self.compiler.unit.summary.has_main
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_c(&self) -> bool {
        self.compiler.unit.summary.is_plain_c
    }

    /// The size of its files, without the system's headers.
    #[cfg(feature = "cli")]
    pub(crate) fn own_bytes(&self) -> usize {
        let is_own = |&(index, _): &_| self.compiler.unit.sources.origin(index).role == Role::Own;
        self.own_sources().iter().enumerate().filter(is_own).map(|(_, source)| source.text().len()).sum()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn set_threads(&mut self, threads: usize) {
        self.compiler.set_threads(threads);
    }

    /// The names of the functions that the program defines, once it has been checked.
    #[cfg(feature = "cli")]
    pub(crate) fn function_names(&self) -> Option<impl Iterator<Item = &str>> {
        let Unit { module, sources, function_count, .. } = &self.compiler.unit;
        let defined = module.functions.values().take(*function_count).filter(|function| function.has_body());
        self.built.map(|_| defined.map(|function| function.name.text(sources)))
    }

    /// Says that the linker will be given more than this program, so an executable's output is not its own alone.
    #[doc(hidden)]
    pub fn expect_foreign_code(&mut self) {
        self.has_foreign_code = true;
    }

    /// Reports the program's errors without generating code. It need not have a `main`.
    ///
    /// # Errors
    /// [`Error::Program`] if the program is invalid.
    pub fn check(&mut self) -> Result<(), Error> {
        self.guarded(Self::ensure_checked)
    }

    /// Streams an output to `writer`, in large pieces. Nothing is written if the program is invalid.
    ///
    /// # Errors
    /// [`Error::Program`] if the program is invalid or cannot be that output, and [`Error::Io`] from the writer.
    pub fn write(&mut self, emit: Emit, writer: &mut (dyn Write + Send)) -> Result<(), Error> {
        self.guarded(|program| program.write_output(emit, writer))
    }

    /// Compiles the program into this process's memory. An `extern` function is looked up in `symbols`, then in the
    /// process, then in libm.
    ///
    /// # Errors
    /// [`Error::Program`] if the program is invalid or calls a function that is not found, and [`Error::Link`] if the
    /// system refuses the memory or a constructor of C traps. [`Error::Options`] if this processor lacks
    /// [`Options::processor`].
    ///
    /// # Safety
    /// Each `extern` function must take and return what the program declares, be safe to call as the program calls it,
    /// and outlive the library. It must not unwind, nor switch to a coroutine that also calls loaded code. IR text
    /// must be sound, which Si always is. So must C: in its constructors, which run now, in its destructors, and for
    /// the arguments of each call that will be made, since nothing checks how it uses a pointer.
    #[cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the caller vouches for the `extern` functions")]
    pub unsafe fn load(&mut self, symbols: &[(&str, *const ())]) -> Result<crate::load::Library, Error> {
        use crate::target::InstructionSet;
        if InstructionSet::of(self.compiler.options.processor, true) > InstructionSet::native() {
            return Err(Error::Options("this processor cannot run code for x86-64-v3".into()));
        }
        self.guarded(|program| {
            program.build_and_write(
                Goal::LOAD,
                |all| &mut all.native,
                |code, options, crew| {
                    crate::load::Library::new(code, &x86::output::link(code, options)?, symbols, crew)
                },
            )
        })
    }

    /// Writes a shared library, or an executable that calls them, if the compiled code `is_fit`. Says whether it was.
    #[cfg(feature = "cli")]
    pub(crate) fn link(
        &mut self,
        request: &Request,
        is_fit: impl Fn(&Image) -> bool,
        sink: Sink,
    ) -> Result<bool, Error> {
        self.guarded(|program| program.write_linked(request, is_fit, sink))
    }

    /// The IR that [`Options::dump_before`] and [`Options::dump_after`] have asked for so far.
    pub fn take_dumps(&mut self) -> String {
        std::mem::take(&mut self.compiler.pipeline.dumps)
    }

    /// The timings so far, if [`Options::timings`] is set.
    pub fn take_timings(&mut self) -> Option<Timings> {
        let mut timings = std::mem::take(self.compiler.pipeline.meter().timings.as_mut()?);
        for text in self.own_sources().iter().map(Source::text) {
            let has_open_line = text.last().is_some_and(|&last| last != b'\n');
            timings.lines += memchr::memchr_iter(b'\n', text).count() as u64 + u64::from(has_open_line);
            timings.bytes += text.len() as u64;
        }
        Some(timings)
    }

    fn own_sources(&self) -> &[Source] {
        &self.compiler.unit.sources.all()[..self.compiler.unit.file_count]
    }

    fn write_output(&mut self, emit: Emit, sink: Sink) -> Result<(), Error> {
        match emit {
            Emit::Tokens => return self.write_view(View::Tokens, sink),
            Emit::Ast => return self.write_view(View::Tree, sink),
            Emit::Preprocessed => return self.write_view(View::Preprocessed, sink),
            _ => {}
        }
        let is_executable = emit == Emit::Executable;
        if emit == Emit::SharedLibrary || (is_executable && self.compiler.unit.summary.is_plain_c) {
            let files = LibrarySearch::default().find_glibc();
            let inputs = files.iter().flatten().map(|file| Input::read(file, Makers::Sic).map_err(Error::Link));
            let inputs = &inputs.collect::<Result<Vec<_>, _>>()?;
            let request = Request { is_executable, inputs, ..Request::default() };
            return self.write_linked(&request, |_| true, sink).map(drop);
        }
        if let (Emit::Executable, Some(&name)) = (emit, self.compiler.unit.summary.externs.first()) {
            let problem = Problem::new(name, "only a linker can make an executable that has an `extern` function");
            return Err(self.invalid(vec![problem.with_help("emit an object, and link that")]));
        }
        let goal = Goal::of(emit, &self.compiler.unit, &self.compiler.options, self.has_foreign_code);
        let native: fn(&mut Backends) -> &mut _ = |backends| &mut backends.native;
        match emit {
            Emit::Header | Emit::RustDeclarations => {
                self.ensure_checked()?;
                let write =
                    if emit == Emit::Header { bindings::write_header } else { bindings::write_rust_declarations };
                write(&self.compiler.unit.module, &self.compiler.unit.sources, sink).map_err(Error::Io)
            }
            Emit::Executable => self.build_and_write(goal, native, |code, options, crew| {
                x86::output::write_executable(code, options, crew, sink)
            }),
            Emit::Object | Emit::ExecutableObject => self.build_and_write(goal, native, |code, options, crew| {
                x86::output::write_object(code, options, crew, sink)
            }),
            Emit::StaticLibrary => self.build_and_write(goal, native, |code, options, crew| {
                x86::output::write_archive(code, options, crew, sink)
            }),
            Emit::Wasm => self.build_and_write(goal, |all| &mut all.wasm, |code, _, _| wasm::write_module(code, sink)),
            Emit::Wat => self.build_and_write(goal, |all| &mut all.wasm, |code, _, _| wasm::write_text(code, sink)),
            Emit::Ir => self.build_and_write(goal, |all| &mut all.ir, |code, _, _| ir_text::write_program(code, sink)),
            _ => self.build_and_write(goal, native, |code, options, crew| {
                x86::output::write_assembly(code, options, crew, sink)
            }),
        }
    }

    fn write_linked(&mut self, request: &Request, is_fit: impl Fn(&Image) -> bool, sink: Sink) -> Result<bool, Error> {
        let emit = if request.is_executable { Emit::ExecutableObject } else { Emit::Object };
        let goal = Goal::of(emit, &self.compiler.unit, &self.compiler.options, self.has_foreign_code);
        self.build_and_write(
            goal,
            |all| &mut all.native,
            |code, options, crew| {
                let image = x86::output::link(code, options)?;
                if is_fit(&image) {
                    dynamic::write(Some(&image), request, crew, sink).map(|()| true)
                } else {
                    Ok(false)
                }
            },
        )
    }

    fn ensure_checked(&mut self) -> Result<(), Error> {
        if self.built.is_some() { Ok(()) } else { self.build(Goal::CHECK, |all| &mut all.native) }
    }

    fn build<B: Backend + 'static>(&mut self, goal: Goal, pick: fn(&mut Backends) -> &mut Vec<B>) -> Result<(), Error> {
        let wanted = Some((goal, TypeId::of::<B>()));
        if self.built.take() != wanted {
            let Compiler { options, unit, pipeline, backends } = self.compiler;
            pipeline.build(unit, options, goal, &mut self.helpers, pick(backends)).map_err(
                |failure| match failure {
                    Failure::Problems(problems) => self.invalid(problems),
                    Failure::Internal(place) => Error::Internal(place),
                },
            )?;
        }
        self.built = wanted;
        Ok(())
    }

    fn build_and_write<B: Backend + 'static, T>(
        &mut self,
        goal: Goal,
        pick: fn(&mut Backends) -> &mut Vec<B>,
        write: impl FnOnce(&Compiled<B>, &Options, &mut Crew) -> Result<T, WriteError>,
    ) -> Result<T, Error> {
        self.build(goal, pick)?;
        let Compiler { options, unit, pipeline, backends } = self.compiler;
        // The code borrows the pipeline, so its meter is lent out. One stays behind, for a panic to name the phase.
        let mut meter = std::mem::replace(pipeline.meter(), Meter { phase: "write", ..Meter::default() });
        let (lap, start) = (meter.begin("write", || 0), Instant::now());
        let compiled = pipeline.compiled(unit, pick(backends));
        let written = write(
            &compiled,
            options,
            &mut Crew { threads: options.threads, helpers: &mut self.helpers, meter: &mut meter },
        );
        meter.end(lap.with_items_in(|| compiled.bodies.len()), || compiled.bodies.len());
        meter.add_event("write", 0, start);
        *pipeline.meter() = meter;
        written.map_err(|error| self.unwritten(error))
    }

    fn write_view(&mut self, view: View, sink: Sink) -> Result<(), Error> {
        let Compiler { unit, pipeline, .. } = self.compiler;
        pipeline.meter().phase = "parse";
        unit.front_end().print(view, &unit.sources, sink).map_err(|failure| match failure {
            Unprinted::Unsupported(reason) => Error::Options(reason.into()),
            Unprinted::Invalid(problems) => self.invalid(problems),
            Unprinted::Io(error) => Error::Io(error),
        })
    }

    fn invalid(&self, problems: Vec<Problem>) -> Error {
        Error::Program(diagnostic::place(problems, &self.compiler.unit.sources))
    }

    pub(crate) fn unwritten(&self, error: WriteError) -> Error {
        match error {
            WriteError::Limit(problem) => self.invalid(vec![problem]),
            WriteError::Symbols(problems) => self.invalid(problems),
            WriteError::Link(reason) => Error::Link(reason),
            WriteError::Io(error) => Error::Io(error),
        }
    }

    /// Runs `work`, so that a panic becomes an error and leaves the compiler fit for use.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let result = guard(|| work(self)).unwrap_or_else(|reason| {
            Err(Error::Internal(format!("in `{}`: {reason}", self.compiler.pipeline.meter().phase)))
        });
        if let Err(Error::Internal(_)) = result {
            self.built = None;
            self.compiler.pipeline.recover();
            self.compiler.backends = Backends::default();
        }
        result
    }
}

impl Drop for Program<'_> {
    /// The sources may be maps of files, which should not outlive the program.
    fn drop(&mut self) {
        self.compiler.unit.sources.truncate(0);
    }
}
