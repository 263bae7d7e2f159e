//! The files that native code can be written as.

use std::io::Write;

use super::{Generator, nasm};
use crate::link::code::CompiledFunction;
use crate::link::elf::ElfFile;
use crate::link::image::Input;
use crate::link::stream::Stream;
use crate::link::{Image, archive};
use crate::options::Options;
use crate::support::output::WriteError;
use crate::target::{CodeLocation, Compiled};

type Written = Result<(), WriteError>;
type Sink<'a> = &'a mut (dyn Write + Send);

pub fn write_executable(compiled: &Compiled<Generator>, options: &Options, sink: Sink) -> Written {
    write_file(&ElfFile::executable(&link(compiled, options)?).map_err(WriteError::Limit)?, sink)
}

pub fn write_object(compiled: &Compiled<Generator>, options: &Options, sink: Sink) -> Written {
    write_file(&ElfFile::object(&link(compiled, options)?), sink)
}

pub fn write_archive(compiled: &Compiled<Generator>, options: &Options, sink: Sink) -> Written {
    let image = link(compiled, options)?;
    let object = ElfFile::object(&image);
    let mut stream = Stream::new(sink, object.size());
    archive::write(&image, &object, &mut stream);
    Ok(stream.finish()?)
}

pub fn write_assembly(compiled: &Compiled<Generator>, options: &Options, sink: Sink) -> Written {
    nasm::write(&link(compiled, options)?, options.threads, sink)
}

fn link<'a>(compiled: &Compiled<'a, Generator>, options: &'a Options) -> Result<Image<'a>, WriteError> {
    let &Compiled { module, sources, backends, bodies } = compiled;
    let locate = |&CodeLocation { function, backend, number }| CompiledFunction {
        id: function,
        code: &backends[backend as usize].code,
        number,
    };
    let input = Input {
        module,
        sources,
        functions: bodies.iter().map(locate).collect(),
        debug_info: options.debug_info,
        file_prefix_map: &options.file_prefix_map,
    };
    Image::new(input).map_err(WriteError::Limit)
}

fn write_file(file: &ElfFile, sink: Sink) -> Written {
    let mut stream = Stream::new(sink, file.size());
    file.write(&mut stream);
    Ok(stream.finish()?)
}
