//! The x86-64 back end: register allocation, instruction selection and encoding.

pub mod code;
pub mod forms;

use crate::backend::{Backend, Context};
use crate::ir::{Function, FunctionId};
use crate::source::Problem;
use crate::timing::Meter;

#[derive(Default)]
pub struct Generator {
    pub code: code::Code,
}

impl Backend for Generator {
    fn clear(&mut self) {}

    fn compile(&mut self, _: &Context, _: FunctionId, _: &mut Function, _: &mut Meter) -> Result<u32, Problem> {
        unimplemented!()
    }

    fn for_each_reference(&self, _body: u32, _visit: impl FnMut(FunctionId)) {}
}
