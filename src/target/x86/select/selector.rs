//! The state of selection within one function.

use super::compare::InFlags;
use super::detour::Detour;
use super::frame::Frame;
use super::trap::{Site, Trap};
use crate::ir::{Block, BlockId, Function, FunctionId, Inst, Table, Type, Value, index};
use crate::target::x86::abi::Argument;
use crate::target::x86::allocation::{Allocation, Placement};
use crate::target::x86::encode::assembler::{Assembler, Label};
use crate::target::x86::encode::encoder::Encoder;
use crate::target::x86::global::Assignment;
use crate::target::x86::location::Location;
use crate::target::x86::moves::ParallelMove;
use crate::target::x86::quick::Temporaries;
use crate::target::{Context, InstructionSet};

/// Says which allocator a [`Placement`] is, so that selection for the quick one has no test for what it never meets.
pub trait Allocator: Placement {
    const IS_GLOBAL: bool;
}

impl Allocator for Temporaries<'_> {
    const IS_GLOBAL: bool = false;
}

impl Allocator for Assignment<'_> {
    const IS_GLOBAL: bool = true;
}

/// Memory that is kept between functions.
#[derive(Default)]
pub struct Scratch {
    pub(super) moves: ParallelMove,
    /// Moves from constants and addresses, which go after the others.
    pub(super) leaves: Vec<(Location, Value)>,
    /// Where each parameter arrives.
    pub(super) parameters: Vec<Argument>,
    /// The label that the current switch jumps to for each of its targets, and a list of those.
    pub(super) case_labels: Table<Block, Option<Label>>,
    pub(super) case_targets: Vec<BlockId>,
    /// The checks of a function that has positions.
    pub(super) sites: Vec<Site>,
    /// Empty between functions.
    pub(super) detours: Vec<Detour>,
}

/// A function whose frame is settled.
pub struct FramedFunction<'a> {
    pub context: &'a Context<'a>,
    pub id: FunctionId,
    pub function: &'a Function,
    pub allocation: &'a Allocation,
    pub frame: Frame,
}

pub struct Selector<'a, P> {
    pub context: &'a Context<'a>,
    pub function: &'a Function,
    pub insts: &'a [Inst],
    pub allocation: &'a Allocation,
    pub placement: P,
    pub frame: Frame,
    /// It is held by value, which spares each write an indirection.
    pub assembler: Assembler,
    pub scratch: &'a mut Scratch,
    /// The blocks that have code, and the place among them of the one being written.
    pub blocks: &'a [BlockId],
    pub block: usize,
    /// The position of the current step, if the function has positions.
    pub position: Option<u32>,
    /// The label of each kind of trap that the function has, or that this position has.
    pub traps: [Option<Label>; Trap::ALL.len()],
    /// Where loaded code jumps if the stack overflows.
    pub overflow: Option<Label>,
    /// The place that `XMM15` was copied to when the code had this length, within the current block.
    pub last_result: Location,
    pub last_result_end: usize,
    pub in_flags: Option<InFlags>,
    /// The set of types that the templates cannot move: vectors, and floats if those need a VEX prefix.
    pub types_without_templates: u32,
}

impl<'a, P: Allocator> Selector<'a, P> {
    /// Writes a whole function into `assembler`, with `walk` for the steps of `blocks`, and gives `placement` back.
    #[inline(always)]
    pub fn run(
        FramedFunction { context, id, function, allocation, frame }: FramedFunction<'a>,
        placement: P,
        blocks: &'a [BlockId],
        assembler: &mut Assembler,
        scratch: &'a mut Scratch,
        walk: impl FnOnce(&mut Self),
    ) -> P {
        scratch.case_labels.clear();
        scratch.sites.clear();
        let mut selector = Selector {
            context,
            function,
            insts: function.all_insts(),
            allocation,
            placement,
            frame,
            assembler: std::mem::take(assembler),
            scratch,
            blocks,
            block: 0,
            position: None,
            traps: [None; _],
            overflow: None,
            last_result: Location::NONE,
            last_result_end: 0,
            in_flags: None,
            types_without_templates: Type::Vector.bit(),
        };
        if selector.is_v3() {
            selector.types_without_templates |= Type::F32.bit() | Type::F64.bit();
        }
        // What belongs to no statement is put down to the function's name.
        let (has_lines, name) = (!function.positions.is_empty(), context.module.functions[id].name.span().start);
        if has_lines {
            selector.assembler.note_line(name);
        }
        if context.module.is_loaded {
            selector.check_stack(context.module.functions[id].linkage);
        }
        selector.prologue(id);
        walk(&mut selector);
        if P::IS_GLOBAL && !selector.scratch.detours.is_empty() {
            selector.write_detours();
        }
        if has_lines {
            selector.placed_trap_stubs(name)
        } else {
            selector.trap_stubs()
        }
        if let Some(overflow) = selector.overflow {
            selector.overflow_stub(overflow);
        }
        *assembler = selector.assembler;
        selector.placement
    }

    /// Has `write` take the steps, one at a time if their lines are to be noted.
    #[inline(always)]
    pub fn with_lines(&mut self, steps: &[Value], write: impl Fn(&mut Self, &[Value])) {
        if self.function.positions.is_empty() {
            return write(self, steps);
        }
        for &value in steps {
            let position = self.function.positions[index(value)];
            if self.position.replace(position) != Some(position) {
                self.assembler.note_line(position);
                self.traps = [None; _];
            }
            write(self, &[value]);
        }
    }

    #[inline(always)]
    pub fn location(&self, value: Value) -> Location {
        self.placement.location(value)
    }

    #[inline(always)]
    pub fn inst(&self, value: Value) -> Inst {
        self.insts[index(value)]
    }

    /// Whether to use x86-64-v3.
    #[inline(always)]
    pub fn is_v3(&self) -> bool {
        P::IS_GLOBAL && self.context.instruction_set == InstructionSet::V3
    }

    #[inline(always)]
    pub fn encoder(&mut self) -> &mut Encoder {
        &mut self.assembler.encoder
    }
}
