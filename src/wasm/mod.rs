//! The WebAssembly back end.

use std::io::Write;

use crate::backend::{Backend, Compiled, Context, WriteError};
use crate::ir::{Function, FunctionId};
use crate::source::Problem;
use crate::timing::Meter;

#[derive(Default)]
pub struct Generator {}

pub fn write_module(_compiled: &Compiled<Generator>, _sink: &mut (dyn Write + Send)) -> Result<(), WriteError> {
    unimplemented!()
}

pub fn write_text(_compiled: &Compiled<Generator>, _sink: &mut (dyn Write + Send)) -> Result<(), WriteError> {
    unimplemented!()
}

impl Backend for Generator {
    fn clear(&mut self) {}

    fn compile(&mut self, _: &Context, _: FunctionId, _: &mut Function, _: &mut Meter) -> Result<u32, Problem> {
        unimplemented!()
    }

    fn for_each_reference(&self, _body: u32, _visit: impl FnMut(FunctionId)) {}
}
