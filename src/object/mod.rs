//! Native output: executables, objects, archives, NASM text and the declarations that go with them.

mod annex;
mod archive;
mod constants;
mod contents;
mod elf;
mod imports;
mod interface;
mod layout;
mod nasm;
mod stream;

use std::io::{BufWriter, Write};

use crate::backend::{Compiled, WriteError};
use crate::ir::Module;
use crate::options::Options;
use crate::source::Sources;
use crate::x86::Generator;
use elf::ElfFile;
use layout::Layout;
use stream::Stream;

type Written = Result<(), WriteError>;
type Sink<'a> = &'a mut (dyn Write + Send);

pub fn write_executable(compiled: &Compiled<Generator>, options: &Options, sink: Sink) -> Written {
    write_file(&ElfFile::executable(&Layout::new(compiled)?, options)?, sink)
}

pub fn write_object(compiled: &Compiled<Generator>, options: &Options, sink: Sink) -> Written {
    write_file(&ElfFile::object(&Layout::new(compiled)?, options)?, sink)
}

fn write_file(file: &ElfFile, sink: Sink) -> Written {
    let mut stream = Stream::new(sink, file.size());
    file.write(&mut stream);
    Ok(stream.finish()?)
}

pub fn write_archive(compiled: &Compiled<Generator>, options: &Options, sink: Sink) -> Written {
    let layout = Layout::new(compiled)?;
    let object = ElfFile::object(&layout, options)?;
    let mut stream = Stream::new(sink, object.size());
    archive::write(&layout, &object, &mut stream);
    Ok(stream.finish()?)
}

pub fn write_assembly(compiled: &Compiled<Generator>, options: &Options, sink: Sink) -> Written {
    nasm::write(&Layout::new(compiled)?, options, sink)
}

pub fn write_header(module: &Module, sources: &Sources, sink: Sink) -> Written {
    let mut out = BufWriter::new(sink);
    interface::c::write(module, sources, &mut out)?;
    Ok(out.flush()?)
}

pub fn write_rust_declarations(module: &Module, sources: &Sources, sink: Sink) -> Written {
    let mut out = BufWriter::new(sink);
    interface::rust::write(module, sources, &mut out)?;
    Ok(out.flush()?)
}
