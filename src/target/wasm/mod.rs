//! The WebAssembly back end.
//!
//! For each function, `nesting` and `plan` recover structured control flow, and `body` walks the plan backwards,
//! writing bytes through `emitter`. The code has gaps for indices and addresses, which `link` fills for the module.

mod arithmetic;
mod body;
mod code;
mod emitter;
mod generator;
mod interface;
mod limits;
mod link;
mod locals;
mod memory;
mod nesting;
mod opcode;
mod plan;
mod switch;

use std::io::{self, Write};

use wasm_encoder::{ConstExpr, DataSection, Encode, NameMap, NameSection, Section, SectionId};

use crate::ir::FunctionId;
use crate::support::output::WriteError;
use crate::support::source::{Problem, Span};
use crate::target::Compiled;
use code::Bytes;
pub use generator::Generator;
use link::{Link, encoded};

/// Code goes to the sink in pieces of about this size.
const PIECE_BYTES: usize = 128 << 10;
/// Names are only for people, so a longer one is cut.
const LONGEST_DEBUG_NAME: usize = 1000;

pub fn write_module(compiled: &Compiled<Generator>, sink: &mut (dyn Write + Send)) -> Result<(), WriteError> {
    let link = Link::new(compiled);
    let mut buffer = interface::head(compiled, &link).map_err(WriteError::Limit)?;
    let sizes = body_sizes(compiled, &link).map_err(WriteError::Limit)?;
    let count = Bytes::unsigned(sizes.len() as u32);
    let code_bytes =
        count.size() + sizes.iter().map(|&size| Bytes::unsigned(size).size() + size as usize).sum::<usize>();
    let check_total = |bytes| limits::MODULE_BYTES.check(bytes, Span::default()).map_err(WriteError::Limit);
    check_total(code_bytes + link.data.len())?;
    let tail = tail(compiled, &link);
    buffer.push(SectionId::Code.into());
    code_bytes.encode(&mut buffer);
    check_total(buffer.len() + code_bytes + tail.len())?;

    count.append_to(&mut buffer);
    for (body, &size) in compiled.bodies.iter().zip(&sizes) {
        Bytes::unsigned(size).append_to(&mut buffer);
        link.append(encoded(compiled, body), &mut buffer);
        if buffer.len() >= PIECE_BYTES {
            sink.write_all(&buffer)?;
            buffer.clear();
        }
    }
    sink.write_all(&buffer)?;
    Ok(sink.write_all(&tail)?)
}

pub fn write_text(compiled: &Compiled<Generator>, sink: &mut (dyn Write + Send)) -> Result<(), WriteError> {
    let mut module = Vec::new();
    write_module(compiled, &mut module)?;
    let mut text = wasmprinter::PrintIoWrite(io::BufWriter::with_capacity(PIECE_BYTES, sink));
    let printed = wasmprinter::Config::new().print(&module, &mut text);
    printed.map_err(|error| error.downcast::<io::Error>().unwrap_or_else(|error| panic!("a bad module: {error}")))?;
    Ok(text.0.flush()?)
}

fn body_sizes(compiled: &Compiled<Generator>, link: &Link) -> Result<Vec<u32>, Problem> {
    let size_of = |body| {
        let size = link.size(encoded(compiled, body));
        let checked = limits::FUNCTION_BYTES.check(size, interface::blame(compiled.module, body.function));
        checked.map(|()| size as u32).map_err(|problem| problem.with_help("split it into smaller functions"))
    };
    compiled.bodies.iter().map(size_of).collect()
}

/// The sections after the code: the data, and the functions' names for stack traces.
fn tail(compiled: &Compiled<Generator>, link: &Link) -> Vec<u8> {
    let mut bytes = Vec::new();
    if !link.data.is_empty() {
        let mut data = DataSection::new();
        data.active(0, &ConstExpr::i32_const(link.data_start as i32), link.data.iter().copied());
        data.append_to(&mut bytes);
    }
    let mut names = NameMap::new();
    let imports = link.imports.iter().map(|import| (import.function, import.name));
    let name_of = |function: FunctionId| compiled.module.functions[function].name.text(compiled.sources);
    for (function, name) in imports.chain(compiled.bodies.iter().map(|body| (body.function, name_of(body.function)))) {
        names.append(link.indices[function], &name[..name.len().min(LONGEST_DEBUG_NAME)]);
    }
    let mut section = NameSection::new();
    section.functions(&names);
    section.append_to(&mut bytes);
    bytes
}
