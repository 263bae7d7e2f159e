//! IR text: a debugging aid that prints and parses back.

use std::io::Write;

use crate::backend::{Backend, Compiled, Context, WriteError};
use crate::ir::{Function, FunctionId, Module};
use crate::source::{File, Problem, Sources, Span};
use crate::timing::Meter;

/// Appends the text of one function.
pub fn print_function(_module: &Module, _sources: &Sources, _id: FunctionId, _function: &Function, _text: &mut String) {
    unimplemented!()
}

/// One thread's reader of IR text.
#[derive(Default)]
pub struct Reader {}

impl Reader {
    /// Adds the declarations of `file` to `module`, and the text of each function to `bodies`: empty for an `extern`.
    pub fn declare(&mut self, _file: File, _module: &mut Module, _bodies: &mut Vec<Span>) -> Result<Names, Problem> {
        unimplemented!()
    }

    /// Parses and verifies one body. The runtime is declared by now.
    pub fn function(
        &mut self,
        _context: &Context,
        _names: &Names,
        _id: FunctionId,
        _body: Span,
    ) -> Result<&mut Function, Problem> {
        unimplemented!()
    }
}

/// The top-level names of a file of IR text.
#[derive(Default)]
pub struct Names {}

/// The back end whose code is IR text.
#[derive(Default)]
pub struct Generator {}

/// Writes the program's own declarations and functions, not the runtime's.
pub fn write_program(_compiled: &Compiled<Generator>, _sink: &mut (dyn Write + Send)) -> Result<(), WriteError> {
    unimplemented!()
}

impl Backend for Generator {
    fn clear(&mut self) {}

    fn compile(&mut self, _: &Context, _: FunctionId, _: &mut Function, _: &mut Meter) -> Result<u32, Problem> {
        unimplemented!()
    }

    fn for_each_reference(&self, _body: u32, _visit: impl FnMut(FunctionId)) {}
}
