//! The files that native code can be written as.

use std::io::Write;

use super::{Generator, nasm};
use crate::link::archive;
use crate::link::elf::ElfFile;
use crate::link::layout::Layout;
use crate::link::stream::Stream;
use crate::options::Options;
use crate::support::output::WriteError;
use crate::target::Compiled;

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
