//! Declarations of a program's exported functions, for the languages that call them.

mod c;
mod exports;
mod rust;

use std::io::{self, BufWriter, Write};

use crate::ir::Module;
use crate::support::source::Sources;

pub fn write_header(module: &Module, sources: &Sources, sink: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(sink);
    c::write(module, sources, &mut out)?;
    out.flush()
}

pub fn write_rust_declarations(module: &Module, sources: &Sources, sink: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(sink);
    rust::write(module, sources, &mut out)?;
    out.flush()
}
