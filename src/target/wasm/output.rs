//! Writes a module, as bytes or as text.

use std::io::{self, Write};

use foldhash::HashMap;
use wasm_encoder::{ConstExpr, DataSection, Encode, NameMap, NameSection, Section, SectionId};

use super::code::Bytes;
use super::entries::Entries;
use super::generator::{Generator, encoded_bodies};
use super::layout::Layout;
use super::{interface, limits};
use crate::ir::{FunctionId, Linkage};
use crate::support::output::WriteError;
use crate::support::source::{Problem, Span};
use crate::target::Compiled;

/// Code goes to the sink in pieces of about this size.
const PIECE_BYTES: usize = 128 << 10;
/// Names are only for people, so a longer one is cut.
const LONGEST_DEBUG_NAME: usize = 1000;

pub fn write_module(compiled: &Compiled<Generator>, sink: &mut (dyn Write + Send)) -> Result<(), WriteError> {
    let layout = Layout::new(compiled);
    let entries = Entries::new(compiled.module, &layout);
    let mut buffer = interface::head(compiled, &layout, &entries).map_err(WriteError::Limit)?;
    let sizes = body_sizes(compiled, &layout).map_err(WriteError::Limit)?;
    let count = Bytes::unsigned((sizes.len() + entries.exports.len()) as u32);
    let entry_code = entries.code(compiled.module, &layout);
    let body_bytes: usize = sizes.iter().map(|&size| Bytes::unsigned(size).size() + size as usize).sum();
    let code_bytes = count.size() + body_bytes + entry_code.len();
    let check_total = |bytes| limits::MODULE_BYTES.check(bytes, Span::default()).map_err(WriteError::Limit);
    check_total(code_bytes + layout.memory.data.len())?;
    let tail = tail(compiled, &layout);
    buffer.push(SectionId::Code.into());
    code_bytes.encode(&mut buffer);
    check_total(buffer.len() + code_bytes + tail.len())?;

    count.append_to(&mut buffer);
    for ((_, body), &size) in encoded_bodies(compiled).zip(&sizes) {
        Bytes::unsigned(size).append_to(&mut buffer);
        layout.append(body, &mut buffer);
        if buffer.len() >= PIECE_BYTES {
            sink.write_all(&buffer)?;
            buffer.clear();
        }
    }
    buffer.extend(entry_code);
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

fn body_sizes(compiled: &Compiled<Generator>, layout: &Layout) -> Result<Vec<u32>, Problem> {
    let size_of = |(function, body)| {
        let size = layout.size(body);
        let checked = limits::FUNCTION_BYTES.check(size, interface::error_span(compiled.module, function));
        checked.map(|()| size as u32).map_err(|problem| problem.with_help("split it into smaller functions"))
    };
    encoded_bodies(compiled).map(size_of).collect()
}

/// The sections after the code: the data, and the functions' names for stack traces.
fn tail(compiled: &Compiled<Generator>, layout: &Layout) -> Vec<u8> {
    let mut bytes = Vec::new();
    if !layout.memory.data.is_empty() {
        let mut data = DataSection::new();
        data.active(0, &ConstExpr::i32_const(layout.memory.data_start as i32), layout.memory.data.iter().copied());
        data.append_to(&mut bytes);
    }
    let mut names = NameMap::new();
    let imports = layout.imports.iter().map(|import| (import.function, import.name));
    let name_of = |function: FunctionId| compiled.module.functions[function].name.text(compiled.sources);
    let functions = imports.chain(compiled.bodies.iter().map(|body| (body.function, name_of(body.function))));
    let is_runtime = |function: FunctionId| {
        matches!(compiled.module.functions[function].linkage, Linkage::Runtime | Linkage::RuntimeImport)
    };
    // The text form needs the names to differ. The program's own do, and none of them has a dot.
    let mut is_taken: HashMap<&str, bool> =
        functions.clone().filter(|&(function, _)| is_runtime(function)).map(|(_, name)| (name, false)).collect();
    for (_, name) in functions.clone().filter(|&(function, _)| !is_runtime(function)) {
        if let Some(is_taken) = is_taken.get_mut(name) {
            *is_taken = true;
        }
    }
    for (function, name) in functions {
        let index = layout.indices[function];
        if name.len() > LONGEST_DEBUG_NAME {
            names.append(index, &format!("{}.{index}", &name[..LONGEST_DEBUG_NAME]));
        } else if is_runtime(function) && is_taken[name] {
            names.append(index, &format!("sic.{name}"));
        } else {
            names.append(index, name);
        }
    }
    let mut section = NameSection::new();
    section.functions(&names);
    section.append_to(&mut bytes);
    bytes
}
