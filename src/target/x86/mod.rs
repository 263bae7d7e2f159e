//! The x86-64 back end: register allocation, instruction selection and encoding.

pub mod abi;
mod allocation;
mod encode;
mod global;
mod location;
mod moves;
mod nasm;
pub mod output;
mod patterns;
mod quick;
mod registers;
mod select;

use self::allocation::Allocation;
use self::encode::assembler::Assembler;
use self::global::GlobalAllocator;
use self::quick::{Needs, QuickAllocator};
use self::select::{
    DEPTH_ABOVE_SHARED, Frame, FramedFunction, LEAST_SHARED_BYTES, StepBatch, select_lowered, select_scheduled,
    shared_size,
};
use crate::ir::{Function, FunctionId, Inst, Part, Referent};
use crate::link::code::{Code, FrameChange, Symbol};
use crate::link::image::{MAX_IMAGE_BYTES, image_too_large};
use crate::support::source::Problem;
use crate::support::timing::{Lap, Meter};
use crate::target::{Backend, Capabilities, CodeLimit, Context, InstructionSet};

/// The rows of `--time-passes`.
const ALLOCATE: &str = "allocate-registers";
const SELECT: &str = "select-and-encode";

/// Where time is spent on better code, each function starts on a multiple of this.
const FUNCTION_ALIGNMENT: u32 = 16;

/// Straight-line code can be as long as its source, and for a source of this size, growing the block costs noticeably.
const SMALL_SOURCE_BYTES: usize = 6 << 20;
const MOST_RESERVED_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Generator {
    pub code: Code,
    quick: QuickAllocator,
    global: GlobalAllocator,
    allocation: Allocation,
    assembler: Assembler,
    selection: select::Scratch,
    step_batch: StepBatch,
    /// Where in the bytes a later region has the size of its frame, after the number of its body.
    frame_sizes: Vec<(u32, usize)>,
}

impl Backend for Generator {
    const TAKES_REGIONS: bool = true;
    const CODE_LIMIT: Option<CodeLimit> = Some(CodeLimit { bytes: MAX_IMAGE_BYTES, error: image_too_large });

    fn capabilities(instruction_set: InstructionSet) -> Capabilities {
        let vectors = Some(select::vectors(instruction_set));
        Capabilities { has_scaled_index: true, has_wide_multiply: true, is_tiered: false, vectors }
    }

    fn clear(&mut self) {
        self.code.clear();
        self.frame_sizes.clear();
    }

    /// Code is seldom longer than half of a large source. An allocator can back one large block with huge pages, but
    /// wastes part of the last one if the block is far too large.
    fn expect_source(&mut self, bytes: usize) {
        self.code.bytes.reserve(bytes.min((bytes / 2).clamp(SMALL_SOURCE_BYTES, MOST_RESERVED_BYTES)));
    }

    fn compile(
        &mut self,
        context: &Context,
        id: FunctionId,
        function: &mut Function,
        meter: &mut Meter,
    ) -> Result<u32, Problem> {
        if context.thorough {
            function.form.leave_lowered();
        }
        let before = self.code.size();
        let lap = if function.form.is_lowered() {
            self.write_with_quick_allocator(context, id, function, meter)?
        } else {
            self.write_with_global_allocator(context, id, function, meter)?
        };
        let Generator { code, assembler, frame_sizes, .. } = self;
        if assembler.is_overfull() {
            assembler.abandon(code);
            return Err(too_large(context, id, "this function's code is too large: the limit is 2 GiB"));
        }
        assembler.finish(code, context.text);
        meter.end(lap, || code.size() - before);
        let body = code.extents.len() as u32 - 1;
        let is_unknown = |inst: &Inst| inst.op.has_arguments() && abi::is_indirect(context.module, inst.callee());
        let calls_unknown = || function.insts.values().any(is_unknown);
        code.with_loops.extend((context.module.is_loaded && (assembler.may_loop() || calls_unknown())).then_some(body));
        frame_sizes.extend(assembler.frame_sizes().map(|end| (body, before + end as usize - size_of::<u32>())));
        Ok(body)
    }

    fn set_shared_bytes(&mut self, body: u32, bytes: u32) {
        let (Generator { code, frame_sizes, .. }, added) = (self, shared_size(bytes) - LEAST_SHARED_BYTES);
        let later = &frame_sizes[frame_sizes.partition_point(|&(owner, _)| owner < body)..];
        for &(_, at) in later.iter().take_while(|&&(owner, _)| owner == body) {
            let field = code.bytes[at..].first_chunk_mut().expect("the field is in the code");
            *field = (u32::from_le_bytes(*field) + added).to_le_bytes();
        }
        for event in code.frame_events_mut(body) {
            if let FrameChange::Depth(depth) | FrameChange::DepthFromRax(depth) = &mut event.change {
                *depth += if *depth > DEPTH_ABOVE_SHARED { added } else { 0 };
            }
        }
    }

    fn size_of(&self, body: u32) -> usize {
        self.code.size_of(body)
    }

    fn for_each_reference(&self, body: u32, mut visit: impl FnMut(Referent)) {
        for relocation in self.code.relocations_of(body) {
            match relocation.symbol {
                Symbol::Function(function) | Symbol::Got(function) => visit(Referent::Function(function)),
                Symbol::Global(global) => visit(Referent::Global(global)),
                _ => {}
            }
        }
    }
}

/// Each of these leaves the function in the assembler, and returns the lap that finishing it is part of.
impl Generator {
    fn write_with_quick_allocator(
        &mut self,
        context: &Context,
        id: FunctionId,
        function: &Function,
        meter: &mut Meter,
    ) -> Result<Lap, Problem> {
        let Generator { code, quick, allocation, assembler, selection, step_batch, .. } = self;
        let mut needs = Needs::guess(function);
        loop {
            let lap = meter.begin(ALLOCATE, || function.size());
            let (allocation, temporaries) = quick.allocate(context.module, function, needs, allocation);
            meter.end(lap, || function.size());

            let lap = meter.begin(SELECT, || function.size());
            let framed = begin(context, id, function, allocation, assembler, code)?;
            let unmet = select_lowered(framed, temporaries, assembler, selection, step_batch);
            let Some(greater) = unmet.filter(|_| !assembler.is_overfull()) else { return Ok(lap) };
            assembler.abandon(code);
            meter.end(lap, || 0);
            needs = greater;
        }
    }

    fn write_with_global_allocator(
        &mut self,
        context: &Context,
        id: FunctionId,
        function: &mut Function,
        meter: &mut Meter,
    ) -> Result<Lap, Problem> {
        let Generator { code, global, allocation, assembler, selection, .. } = self;
        let lap = meter.begin(ALLOCATE, || function.size());
        global.allocate(context.module, function, allocation, meter);
        meter.end(lap, || function.size());

        let lap = meter.begin(SELECT, || function.size());
        let framed = begin(context, id, function, allocation, assembler, code)?;
        select_scheduled(framed, global.assignment(function), assembler, selection);
        Ok(lap)
    }
}

/// Lays out the frame, and starts the function in `assembler`.
#[inline(always)]
fn begin<'a>(
    context: &'a Context,
    id: FunctionId,
    function: &'a Function,
    allocation: &'a Allocation,
    assembler: &mut Assembler,
    code: &mut Code,
) -> Result<FramedFunction<'a>, Problem> {
    let frame = Frame::new(context, id, function, allocation)
        .ok_or_else(|| too_large(context, id, "this function's frame is too large: the limit is 2 GiB"))?;
    let is_aligned = context.thorough && function.region.part != Part::Later;
    assembler.begin(code, function.blocks.len(), if is_aligned { FUNCTION_ALIGNMENT } else { 1 });
    Ok(FramedFunction { context, id, function, allocation, frame })
}

#[cold]
fn too_large(context: &Context, id: FunctionId, message: &str) -> Problem {
    Problem::new(context.module.functions[id].name.span(), message).with_help("split it into several")
}
