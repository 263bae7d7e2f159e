//! The x86-64 back end: register allocation, instruction selection and encoding.

mod allocation;
mod encode;
mod global;
mod location;
mod moves;
mod nasm;
pub mod output;
mod quick;
mod select;

use self::allocation::Allocation;
use self::encode::assembler::Assembler;
use self::global::GlobalAllocator;
use self::quick::{Needs, QuickAllocator, Temporaries};
use crate::ir::{Function, FunctionId};
use crate::link::code::{Code, Symbol};
use crate::support::source::Problem;
use crate::support::timing::Meter;
use crate::target::{Backend, Capabilities, Context};

#[derive(Default)]
pub struct Generator {
    pub code: Code,
    quick: QuickAllocator,
    global: GlobalAllocator,
    allocation: Allocation,
    assembler: Assembler,
    selection: select::Scratch,
}

impl Backend for Generator {
    const CAPABILITIES: Capabilities =
        Capabilities { has_scaled_index: true, has_wide_multiply: true, is_tiered: false };

    fn clear(&mut self) {
        self.code.clear();
    }

    fn compile(
        &mut self,
        context: &Context,
        id: FunctionId,
        function: &mut Function,
        meter: &mut Meter,
    ) -> Result<u32, Problem> {
        let Generator { code, quick, global, allocation, assembler, selection } = self;
        let too_large =
            |what| Problem::new(context.module.functions[id].name.span(), what).with_help("split it into several");

        if context.thorough {
            function.form.leave_lowered();
        }
        let (mut needs, before) = (Needs::guess(function), code.size());
        let lap = loop {
            let lap = meter.begin("allocate-registers", || function.size());
            allocation.clear();
            let temporaries = if function.form.is_lowered() {
                quick.allocate(function, needs, allocation)
            } else {
                global.allocate(function, allocation);
                Temporaries::default()
            };
            meter.end(lap, || function.size());

            let lap = meter.begin("select-and-encode", || function.size());
            let frame = select::Frame::new(context, id, function, allocation)
                .ok_or_else(|| too_large("this function's frame is too large: the limit is 2 GiB"))?;
            assembler.begin(code, function.blocks.len(), if context.thorough { 16 } else { 1 });
            let job = select::Job { context, id, function, allocation, frame };
            let Some(greater) = select::select(job, temporaries, assembler, selection) else { break lap };
            assembler.abandon(code);
            meter.end(lap, || 0);
            needs = greater;
        };
        if assembler.size_bound() > i32::MAX as usize {
            assembler.abandon(code);
            return Err(too_large("this function's code is too large: the limit is 2 GiB"));
        }
        assembler.finish(code, context.text);
        meter.end(lap, || code.size() - before);
        Ok(code.extents.len() as u32 - 1)
    }

    fn for_each_reference(&self, body: u32, mut visit: impl FnMut(FunctionId)) {
        for relocation in self.code.relocations_of(body) {
            if let Symbol::Function(function) | Symbol::Got(function) = relocation.symbol {
                visit(function);
            }
        }
    }
}
