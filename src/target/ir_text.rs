//! Writes a whole program as IR text.

use std::io::{self, BufWriter, Write};

use crate::ir::text::{Constant, print_function, signature};
use crate::ir::{Function, FunctionId, GlobalId, Linkage, Module, Op};
use crate::support::output::WriteError;
use crate::support::source::{Problem, Sources};
use crate::support::timing::Meter;
use crate::target::{Backend, Capabilities, Compiled, Context};

const ELEMENTS_PER_LINE: usize = 16;

/// The back end whose code is IR text.
#[derive(Default)]
pub struct Generator {
    text: String,
    references: Vec<FunctionId>,
    /// Where each body ends in `text` and in `references`.
    ends: Vec<(usize, usize)>,
}

impl Generator {
    fn body(&self, number: u32) -> (&str, &[FunctionId]) {
        let start = number.checked_sub(1).map_or((0, 0), |previous| self.ends[previous as usize]);
        let end = self.ends[number as usize];
        (&self.text[start.0..end.0], &self.references[start.1..end.1])
    }
}

impl Backend for Generator {
    /// The text shows what native code is made from.
    const CAPABILITIES: Capabilities = super::x86::Generator::CAPABILITIES;

    fn clear(&mut self) {
        self.text.clear();
        self.references.clear();
        self.ends.clear();
    }

    fn compile(
        &mut self,
        context: &Context,
        id: FunctionId,
        function: &mut Function,
        meter: &mut Meter,
    ) -> Result<u32, Problem> {
        if context.module.functions[id].linkage != Linkage::Runtime {
            let (lap, before) = (meter.begin("print-ir", || function.size()), self.text.len());
            print_function(context.module, context.sources, id, function, &mut self.text);
            let calls = function.insts.values().filter(|inst| matches!(inst.op, Op::Call | Op::TailCall));
            self.references.extend(calls.map(|call| call.callee()));
            meter.end(lap, || self.text.len() - before);
        }
        self.ends.push((self.text.len(), self.references.len()));
        Ok(self.ends.len() as u32 - 1)
    }

    fn for_each_reference(&self, body: u32, visit: impl FnMut(FunctionId)) {
        self.body(body).1.iter().copied().for_each(visit);
    }
}

/// Writes the program's own declarations and functions, not the runtime's.
pub fn write_program(compiled: &Compiled<Generator>, sink: &mut (dyn Write + Send)) -> Result<(), WriteError> {
    let (module, sources, mut sink) = (compiled.module, compiled.sources, BufWriter::new(sink));
    let mut gap = "";
    for (id, _) in module.globals.iter().filter(|(_, global)| !global.in_runtime) {
        write_global(module, sources, id, &mut sink)?;
        gap = "\n";
    }
    for (id, _) in module.functions.iter().filter(|(_, function)| function.linkage == Linkage::Imported) {
        writeln!(sink, "{}", signature(module, sources, id))?;
        gap = "\n";
    }
    let bodies = compiled.bodies.iter().map(|body| compiled.backends[body.backend as usize].body(body.number).0);
    for text in bodies.filter(|text| !text.is_empty()) {
        write!(sink, "{}{text}", std::mem::replace(&mut gap, "\n"))?;
    }
    Ok(sink.flush()?)
}

fn write_global(module: &Module, sources: &Sources, id: GlobalId, sink: &mut impl Write) -> io::Result<()> {
    let global = &module.globals[id];
    let (ty, data) = (global.ty, module.data_of(id));
    let constant =
        |bytes: &[u8]| Constant(ty, ty.wrap(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))));
    write!(sink, "{} {}: ", if global.writable { "let" } else { "const" }, global.name.text(sources))?;
    match global.len {
        None if data.is_empty() => writeln!(sink, "{ty}"),
        None => writeln!(sink, "{ty} = {}", constant(data)),
        Some(len) if data.is_empty() => writeln!(sink, "[{ty}; {len}]"),
        Some(len) => {
            write!(sink, "[{ty}; {len}] = [")?;
            for (position, bytes) in data.chunks(ty.size() as usize).enumerate() {
                let separator = match position {
                    0 => "",
                    _ if position % ELEMENTS_PER_LINE == 0 => ",\n    ",
                    _ => ", ",
                };
                write!(sink, "{separator}{}", constant(bytes))?;
            }
            writeln!(sink, "]")
        }
    }
}
