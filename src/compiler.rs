//! The library's entry points.

use std::io::Write;
use std::path::Path;

use crate::{Emit, Error, Loader, Options, Source, Timings};

/// A compiler that keeps its memory from one program to the next.
pub struct Compiler {
    options: Options,
}

/// A program whose files are all loaded. Each output that it writes shares the work of the one before.
pub struct Program<'c> {
    compiler: &'c mut Compiler,
}

impl Compiler {
    /// # Errors
    /// [`Error::Options`] for an unknown pass, or an order of passes that cannot work.
    pub fn new(options: Options) -> Result<Self, Error> {
        Ok(Compiler { options })
    }

    /// Changes [`Options::threads`].
    pub fn set_threads(&mut self, threads: usize) {
        self.options.threads = threads;
    }

    /// Compiles a program that imports nothing.
    pub fn compile(&mut self, _source: Source, _emit: Emit) -> Result<Vec<u8>, Error> {
        unimplemented!()
    }

    /// Loads `source` and what it imports. Errors in the program come from [`Program::check`] or [`Program::write`].
    pub fn open(&mut self, _source: Source, _loader: &mut dyn Loader) -> Result<Program<'_>, Error> {
        Ok(Program { compiler: self })
    }
}

impl Program<'_> {
    /// The names of the program's files: the root, then each import once.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        std::iter::empty()
    }

    /// Whether the program declares an `extern` function, so that only a linker can make an executable of it.
    pub fn has_externs(&self) -> bool {
        unimplemented!()
    }

    /// Says that the linker will be given more than this program, so an executable's output is not its own alone.
    #[doc(hidden)]
    pub fn expect_foreign_code(&mut self) {}

    /// Reports the program's errors without generating code. It need not have a `main`.
    pub fn check(&mut self) -> Result<(), Error> {
        unimplemented!()
    }

    /// Streams an output to `writer`, in large pieces. Nothing is written if the program is invalid.
    pub fn write(&mut self, _emit: Emit, _writer: &mut (dyn Write + Send)) -> Result<(), Error> {
        unimplemented!()
    }

    /// The IR that [`Options::dump_before`] and [`Options::dump_after`] have asked for so far.
    pub fn take_dumps(&mut self) -> String {
        unimplemented!()
    }

    /// The timings so far, if [`Options::timings`] is set.
    pub fn take_timings(&mut self) -> Option<Timings> {
        unimplemented!()
    }
}
