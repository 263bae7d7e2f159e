//! Native output: executables, objects, archives, NASM text and the declarations that go with them.

use std::io::Write;

use crate::backend::{Compiled, WriteError};
use crate::ir::Module;
use crate::options::Options;
use crate::source::Sources;
use crate::x86::Generator;

type Written = Result<(), WriteError>;
type Sink<'a> = &'a mut (dyn Write + Send);

pub fn write_executable(_compiled: &Compiled<Generator>, _options: &Options, _sink: Sink) -> Written {
    unimplemented!()
}

pub fn write_object(_compiled: &Compiled<Generator>, _options: &Options, _sink: Sink) -> Written {
    unimplemented!()
}

pub fn write_archive(_compiled: &Compiled<Generator>, _options: &Options, _sink: Sink) -> Written {
    unimplemented!()
}

pub fn write_assembly(_compiled: &Compiled<Generator>, _options: &Options, _sink: Sink) -> Written {
    unimplemented!()
}

pub fn write_header(_module: &Module, _sources: &Sources, _sink: Sink) -> Written {
    unimplemented!()
}

pub fn write_rust_declarations(_module: &Module, _sources: &Sources, _sink: Sink) -> Written {
    unimplemented!()
}
