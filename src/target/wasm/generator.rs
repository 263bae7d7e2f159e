//! One thread's compiled bodies.

use std::ops::Range;

use super::body;
use super::code::{Gap, PlacedGap};
use super::emitter::Scratch;
use super::limits;
use super::plan::Plan;
use crate::ir::{Function, FunctionId};
use crate::support::source::Problem;
use crate::support::timing::Meter;
use crate::target::{Backend, Capabilities, Context};

struct Stored {
    code: Range<usize>,
    gaps: Range<usize>,
    uses_stack: bool,
}

/// A function's code, with its locals' declarations and without its size.
#[derive(Clone, Copy)]
pub struct Encoded<'a> {
    pub code: &'a [u8],
    /// In order.
    pub gaps: &'a [PlacedGap],
    pub uses_stack: bool,
}

#[derive(Default)]
pub struct Generator {
    plan: Plan,
    scratch: Scratch,
    code: Vec<u8>,
    gaps: Vec<PlacedGap>,
    bodies: Vec<Stored>,
}

impl Generator {
    pub(super) fn body(&self, number: u32) -> Encoded<'_> {
        let Stored { code, gaps, uses_stack } = &self.bodies[number as usize];
        Encoded { code: &self.code[code.clone()], gaps: &self.gaps[gaps.clone()], uses_stack: *uses_stack }
    }

    /// Keeps the code in the scratch, adding the calls of its traps.
    fn store(&mut self, context: &Context, uses_stack: bool) {
        let Scratch { code, traps, .. } = &self.scratch;
        let (code_start, gaps_start) = (self.code.len(), self.gaps.len());
        let mut tail = (traps.len() * body::AFTER_TRAP.len()) as u32;
        self.code.extend_from_slice(code.bytes());
        self.gaps.extend(code.gaps.iter().rev().map(|&gap| PlacedGap { from_end: gap.from_end + tail, ..gap }));
        for &trap in traps {
            let trap = context.module.runtime(trap).expect("every layer has the traps");
            self.gaps.push(PlacedGap { from_end: tail, gap: Gap::Call(trap) });
            self.code.extend(body::AFTER_TRAP);
            tail -= body::AFTER_TRAP.len() as u32;
        }
        self.bodies.push(Stored { code: code_start..self.code.len(), gaps: gaps_start..self.gaps.len(), uses_stack });
    }
}

impl Backend for Generator {
    const CAPABILITIES: Capabilities =
        Capabilities { has_scaled_index: false, has_wide_multiply: false, is_tiered: true };

    fn clear(&mut self) {
        self.code.clear();
        self.gaps.clear();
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
        if self.plan.compute(function).is_err() {
            let message = "this function's control flow is irreducible, which WebAssembly cannot express";
            let problem = Problem::new(context.module.functions[id].name.span(), message);
            return Err(problem.with_help("enter each loop through one block only"));
        }
        meter.end(lap, || self.plan.steps.len());

        let lap = meter.begin("encode", || function.size());
        let uses_stack = body::write(context.module, id, function, &self.plan, &mut self.scratch);
        self.store(context, uses_stack);
        meter.end(lap, || self.scratch.code.bytes().len());
        Ok(self.bodies.len() as u32 - 1)
    }

    fn may_be_too_large(&self, body: u32) -> bool {
        // An opcode and a 32-bit number.
        const LONGEST_GAP: usize = 6;
        let Encoded { code, gaps, .. } = self.body(body);
        code.len() + gaps.len() * LONGEST_GAP > limits::FUNCTION_BYTES.most
    }

    fn for_each_reference(&self, body: u32, mut visit: impl FnMut(FunctionId)) {
        for placed in self.body(body).gaps {
            if let Gap::Call(callee) = placed.gap {
                visit(callee);
            }
        }
    }
}
