//! Native output: executables, objects and archives.

pub mod annex;
mod archive;
pub mod code;
pub mod constants;
pub mod contents;
mod elf;
pub mod imports;
pub mod layout;
mod stream;

use std::io::Write;

use crate::options::Options;
use crate::target::x86::Generator;
use crate::target::{Compiled, WriteError};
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
