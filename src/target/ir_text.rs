//! Writes a whole program as IR text.

use std::io::{self, BufWriter, Write};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::text::{Constant, print_function, quoted, signature, struct_declaration};
use crate::ir::{Function, FunctionId, GlobalId, Linkage, Module, Op, Pointer, Referent, ShapeId, StringId};
use crate::support::output::WriteError;
use crate::support::source::{Problem, Sources};
use crate::support::timing::Meter;
use crate::target::{Backend, Capabilities, CodeLimit, Compiled, Context, InstructionSet};

const ELEMENTS_PER_LINE: usize = 16;
/// A long string is declared once, with this name and a number.
const STRING_NAME: &str = "text";

/// The back end whose code is IR text.
#[derive(Default)]
pub struct Generator {
    text: String,
    referents: Vec<Referent>,
    /// Each use of a long string, and the offset in its body's text where its name belongs.
    strings: Vec<(usize, StringId)>,
    /// What each `copy` moves.
    copied: Vec<ShapeId>,
    /// Where each body ends in those four.
    ends: Vec<[usize; 4]>,
}

struct Body<'a> {
    text: &'a str,
    referents: &'a [Referent],
    strings: &'a [(usize, StringId)],
    copied: &'a [ShapeId],
}

impl Generator {
    fn body(&self, number: u32) -> Body<'_> {
        let start = number.checked_sub(1).map_or([0; 4], |previous| self.ends[previous as usize]);
        let [text, referents, strings, copied] =
            std::array::from_fn(|part| start[part]..self.ends[number as usize][part]);
        Body {
            text: &self.text[text],
            referents: &self.referents[referents],
            strings: &self.strings[strings],
            copied: &self.copied[copied],
        }
    }
}

impl Backend for Generator {
    const MAKES_CODE: bool = false;
    const CODE_LIMIT: Option<CodeLimit> = None;

    /// The text shows what native code is made from, but has no way to read vectors back.
    fn capabilities(instruction_set: InstructionSet) -> Capabilities {
        Capabilities { vectors: None, ..super::x86::Generator::capabilities(instruction_set) }
    }

    fn clear(&mut self) {
        self.text.clear();
        self.referents.clear();
        self.strings.clear();
        self.copied.clear();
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
            let refer = &mut |string, text: &mut String| self.strings.push((text.len() - before, string));
            print_function(context.module, context.sources, id, function, &mut self.text, refer);
            self.referents.extend(function.insts.values().filter_map(|inst| match inst.op {
                Op::Call | Op::TailCall | Op::FunctionAddress => Some(Referent::Function(inst.callee())),
                Op::GlobalAddress => Some(Referent::Global(inst.global())),
                _ => None,
            }));
            self.copied.extend(function.insts.values().filter(|inst| inst.op == Op::Copy).map(|copy| copy.shape()));
            meter.end(lap, || self.text.len() - before);
        }
        self.ends.push([self.text.len(), self.referents.len(), self.strings.len(), self.copied.len()]);
        Ok(self.ends.len() as u32 - 1)
    }

    fn size_of(&self, body: u32) -> usize {
        self.body(body).text.len()
    }

    fn for_each_reference(&self, body: u32, visit: impl FnMut(Referent)) {
        self.body(body).referents.iter().copied().for_each(visit);
    }
}

/// Writes the program's own declarations and functions, not the runtime's.
pub fn write_program(compiled: &Compiled<Generator>, sink: &mut (dyn Write + Send)) -> Result<(), WriteError> {
    let (module, sources, mut sink) = (compiled.module, compiled.sources, BufWriter::new(sink));
    let bodies = || compiled.bodies.iter().map(|body| compiled.backends[body.backend as usize].body(body.number));
    let linkage = |id: FunctionId| module.functions[id].linkage;
    let (functions, globals) = declarations(module, bodies().flat_map(|body| body.referents).copied());
    let imports = || functions.iter().copied().filter(|&id| linkage(id) == Linkage::Imported);
    let defined = compiled.bodies.iter().map(|body| body.function).filter(|&id| linkage(id) != Linkage::Runtime);
    let in_signatures = imports().chain(defined).flat_map(|id| module.shapes_named_by(id));
    let mut gap = "";
    for record in module.shapes.records_within(in_signatures.chain(bodies().flat_map(|body| body.copied).copied())) {
        if !module.shapes[record].fields().is_empty() {
            writeln!(sink, "{}", struct_declaration(module, sources, record))?;
            gap = "\n";
        }
    }
    for id in globals.into_iter().filter(|&id| !module.globals[id].in_runtime) {
        write_global(module, sources, id, &mut sink)?;
        write_pointers(module, sources, id, &mut sink)?;
        gap = "\n";
    }
    let (strings, mut numbers) = (module.strings.read(sources), FxHashMap::default());
    for &(_, string) in bodies().flat_map(|body| body.strings) {
        let number = numbers.len();
        if *numbers.entry(string).or_insert(number) == number {
            writeln!(sink, "string {STRING_NAME}{number} = {}", quoted(strings.bytes(string)))?;
            gap = "\n";
        }
    }
    for id in imports() {
        writeln!(sink, "{}", signature(module, sources, id))?;
        gap = "\n";
    }
    for Body { text, strings, .. } in bodies().filter(|body| !body.text.is_empty()) {
        write!(sink, "{}", std::mem::replace(&mut gap, "\n"))?;
        let mut written = 0;
        for &(offset, string) in strings {
            write!(sink, "{}{STRING_NAME}{}", &text[written..offset], numbers[&string])?;
            written = offset;
        }
        write!(sink, "{}", &text[written..])?;
    }
    Ok(sink.flush()?)
}

/// The functions and globals to list. C's headers declare far more functions than a program has `used`, and its bodies
/// add some of each. Those come in the order of their first use, since their ids depend on the threads.
fn declarations(module: &Module, used: impl Iterator<Item = Referent>) -> (Vec<FunctionId>, Vec<GlobalId>) {
    let mut globals: Vec<GlobalId> = module.globals.iter().map(|(id, _)| id).collect();
    if !module.has_raw_pointers {
        return (module.functions.iter().map(|(id, _)| id).collect(), globals);
    }
    let (mut functions, mut seen, mut next) = (Vec::new(), FxHashSet::default(), 0);
    let mut note = |referent, globals: &mut Vec<GlobalId>| match referent {
        Referent::Function(id) if seen.insert(referent) => functions.push(id),
        Referent::Global(id) if module.globals.is_late(id) && seen.insert(referent) => globals.push(id),
        _ => {}
    };
    used.for_each(|referent| note(referent, &mut globals));
    while let Some(&global) = globals.get(next) {
        module.pointers_of(global).iter().for_each(|pointer| note(pointer.referent, &mut globals));
        next += 1;
    }
    (functions, globals)
}

fn write_pointers(module: &Module, sources: &Sources, id: GlobalId, sink: &mut impl Write) -> io::Result<()> {
    for &Pointer { offset, referent, addend } in module.pointers_of(id) {
        write!(sink, "    at {offset}: ")?;
        match referent {
            Referent::Function(function) => write!(sink, "{}", module.functions[function].name.text(sources))?,
            Referent::Global(global) => write!(sink, "{}", module.globals[global].name.text(sources))?,
            Referent::String(string) => write!(sink, "{}", quoted(module.strings.read(sources).bytes(string)))?,
        }
        if addend == 0 { writeln!(sink)? } else { writeln!(sink, " {addend:+}")? }
    }
    Ok(())
}

fn write_global(module: &Module, sources: &Sources, id: GlobalId, sink: &mut impl Write) -> io::Result<()> {
    let global = &module.globals[id];
    let (ty, data) = (global.ty, module.data_of(id));
    let constant =
        |bytes: &[u8]| Constant(ty, ty.wrap(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))));
    let (prefix, keyword) =
        (if global.is_exported { "pub " } else { "" }, if global.writable { "let" } else { "const" });
    write!(sink, "{prefix}{keyword} {}: ", global.name.text(sources))?;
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
