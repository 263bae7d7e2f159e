//! One thread's compiled bodies.

use std::ops::Range;

use super::body;
use super::code::{PlacedRelocation, Relocation};
use super::emitter::Scratch;
use super::limits;
use super::structure::Structure;
use crate::ir::{Function, FunctionId, Referent, RuntimeFunction};
use crate::support::source::Problem;
use crate::support::timing::Meter;
use crate::target::{Backend, Capabilities, CodeLimit, Compiled, Context, InstructionSet};

/// One body, as runs of the vectors in [`Generator`].
struct Extent {
    code: Range<usize>,
    relocations: Range<usize>,
    uses_stack: bool,
}

/// A function's code, with its locals' declarations and without its size.
#[derive(Clone, Copy)]
pub struct Encoded<'a> {
    pub code: &'a [u8],
    /// In order.
    pub relocations: &'a [PlacedRelocation],
    pub uses_stack: bool,
}

#[derive(Default)]
pub struct Generator {
    structure: Structure,
    scratch: Scratch,
    code: Vec<u8>,
    relocations: Vec<PlacedRelocation>,
    bodies: Vec<Extent>,
}

/// The code of each of the program's bodies.
pub fn encoded_bodies<'a>(compiled: &Compiled<'a, Generator>) -> impl Iterator<Item = (FunctionId, Encoded<'a>)> {
    let backends = compiled.backends;
    compiled.bodies.iter().map(move |body| (body.function, backends[body.backend as usize].body(body.number)))
}

impl Generator {
    fn body(&self, number: u32) -> Encoded<'_> {
        let Extent { code, relocations, uses_stack } = &self.bodies[number as usize];
        Encoded {
            code: &self.code[code.clone()],
            relocations: &self.relocations[relocations.clone()],
            uses_stack: *uses_stack,
        }
    }

    /// Leaves the body in the scratch, and says whether it uses the stack.
    fn encode(&mut self, context: &Context, id: FunctionId, function: &Function) -> bool {
        let Generator { structure, scratch, .. } = self;
        let write = |scratch: &mut Scratch| body::write(context.module, id, function, structure, scratch);
        scratch.locals.most = limits::locals_for(structure.label_count);
        scratch.locals.busiest.clear();
        let mut uses_stack = write(scratch);
        if scratch.locals.slot_count == 0 {
            return uses_stack;
        }
        if scratch.locals.busiest.choose(function, structure) {
            uses_stack = write(scratch);
        }
        // A slot takes more code than a local, and a module that needs much memory is better than none. At -O2 the
        // pipeline first tries the function again at -O1.
        if !context.thorough && may_be_too_large(scratch.code.bytes(), &scratch.code.relocations) {
            scratch.locals.most = limits::LOCALS;
            uses_stack = write(scratch);
        }
        uses_stack
    }

    /// Appends the body that the scratch holds, followed by the calls of its traps.
    fn store(&mut self, context: &Context, uses_stack: bool) {
        let Scratch { code, traps, .. } = &self.scratch;
        let (code_start, relocations_start) = (self.code.len(), self.relocations.len());
        let mut tail = (traps.len() * body::AFTER_TRAP.len()) as u32;
        self.code.extend_from_slice(code.bytes());
        self.relocations.extend(
            code.relocations
                .iter()
                .rev()
                .map(|&relocation| PlacedRelocation { from_end: relocation.from_end + tail, ..relocation }),
        );
        for &trap in traps {
            let trap = context.module.runtime(trap).expect("every layer has the traps");
            self.relocations.push(PlacedRelocation { from_end: tail, relocation: Relocation::Call(trap) });
            self.code.extend(body::AFTER_TRAP);
            tail -= body::AFTER_TRAP.len() as u32;
        }
        self.bodies.push(Extent {
            code: code_start..self.code.len(),
            relocations: relocations_start..self.relocations.len(),
            uses_stack,
        });
    }
}

impl Backend for Generator {
    const CODE_LIMIT: Option<CodeLimit> =
        Some(CodeLimit { bytes: limits::MODULE_BYTES.most as u64, error: |span| limits::MODULE_BYTES.passed(span) });

    fn capabilities(_: InstructionSet) -> Capabilities {
        Capabilities { has_scaled_index: false, has_wide_multiply: false, is_tiered: true, vectors: None }
    }

    fn clear(&mut self) {
        self.code.clear();
        self.relocations.clear();
        self.bodies.clear();
    }

    fn compile(
        &mut self,
        context: &Context,
        id: FunctionId,
        function: &mut Function,
        meter: &mut Meter,
    ) -> Result<u32, Problem> {
        let lap = meter.begin("structure", || function.layout.len());
        if self.structure.compute(function).is_err() {
            let message = "this function's control flow is irreducible, which WebAssembly cannot express";
            let problem = Problem::new(context.module.functions[id].name.span(), message);
            return Err(problem.with_help("enter each loop through one block only"));
        }
        meter.end(lap, || self.structure.directives.len());

        let lap = meter.begin("encode", || function.size());
        let uses_stack = self.encode(context, id, function);
        self.store(context, uses_stack);
        meter.end(lap, || self.scratch.code.bytes().len());
        Ok(self.bodies.len() as u32 - 1)
    }

    fn size_of(&self, body: u32) -> usize {
        self.body(body).code.len()
    }

    fn may_be_too_large(&self, body: u32) -> bool {
        let Encoded { code, relocations, .. } = self.body(body);
        may_be_too_large(code, relocations)
    }

    fn for_each_reference(&self, body: u32, mut visit: impl FnMut(Referent)) {
        for placed in self.body(body).relocations {
            if let Relocation::Call(callee) = placed.relocation {
                visit(Referent::Function(callee));
            }
        }
    }
}

fn may_be_too_large(code: &[u8], relocations: &[PlacedRelocation]) -> bool {
    let trap_calls = RuntimeFunction::ALL.len() * (body::AFTER_TRAP.len() + Relocation::MOST_BYTES);
    code.len() + relocations.len() * Relocation::MOST_BYTES + trap_calls > limits::FUNCTION_BYTES.most
}
