//! Instruction selection. It exists once, for every level: each instruction copes with any locations.

mod call;
mod control;
mod convert;
mod float;
mod frame;
mod integer;
mod memory;
mod operand;
mod switch;

pub use frame::Frame;

use self::integer::OPERATIONS;
use super::allocation::Allocation;
use super::assembler::{Assembler, Label};
use super::encoder::Encoder;
use super::location::{Argument, Location};
use super::moves::ParallelMove;
use crate::backend::Context;
use crate::ir::{Block, BlockId, Function, FunctionId, Inst, Op, Table, Type, Value, index};

#[derive(Default)]
pub struct Scratch {
    moves: ParallelMove,
    /// Moves from constants and addresses, which go after the others.
    leaves: Vec<(Location, Value)>,
    /// Where each parameter arrives.
    parameters: Vec<Argument>,
    /// The label that the current switch uses for a block, if the edge to it has moves.
    detours: Table<Block, Option<Label>>,
    detoured: Vec<BlockId>,
}

struct Selector<'a> {
    context: &'a Context<'a>,
    function: &'a Function,
    allocation: &'a Allocation,
    insts: &'a [Inst],
    locations: &'a [Location],
    /// Whether the quick allocator placed the values, so that no load is folded and no edge has moves.
    is_plain: bool,
    frame: Frame,
    assembler: Assembler,
    scratch: &'a mut Scratch,
    /// The place in `allocation.blocks` of the block being written.
    block: usize,
    hot_loops: &'a [BlockId],
    saves: &'a [(Value, u32)],
    /// The label of each kind of trap that the function has.
    traps: [Option<Label>; 3],
    /// The place that `XMM15` was copied to when the code had this length, within the current block.
    last_result: Location,
    last_result_end: usize,
}

/// Writes the code of `function` into `assembler`. A block's label is its id.
pub fn select(
    context: &Context,
    id: FunctionId,
    function: &Function,
    allocation: &Allocation,
    frame: Frame,
    assembler: &mut Assembler,
    scratch: &mut Scratch,
) {
    assembler.begin(function.blocks.len(), if context.thorough { 16 } else { 1 });
    scratch.detours.clear();
    let mut selector = Selector {
        context,
        function,
        allocation,
        insts: function.all_insts(),
        locations: &allocation.locations,
        is_plain: function.as_lowered,
        frame,
        assembler: std::mem::take(assembler),
        scratch,
        block: 0,
        hot_loops: &allocation.hot_loops,
        saves: &allocation.saves,
        traps: [None; 3],
        last_result: Location::NONE,
        last_result_end: 0,
    };
    selector.run(id);
    *assembler = selector.assembler;
}

impl Selector<'_> {
    fn run(&mut self, id: FunctionId) {
        let positions = &self.function.positions;
        let name = self.context.module.functions[id].name.start;
        if !positions.is_empty() {
            self.assembler.note_line(name);
        }
        self.prologue(id);
        if positions.is_empty() {
            self.steps(&self.allocation.steps);
        } else {
            for &value in &self.allocation.steps {
                self.assembler.note_line(positions[index(value)]);
                self.steps(&[value]);
            }
        }
        if !positions.is_empty() && self.traps.iter().any(Option::is_some) {
            self.assembler.note_line(name);
        }
        self.trap_stubs();
    }

    #[inline(never)]
    fn steps(&mut self, steps: &[Value]) {
        for &value in steps {
            let (inst, result) = (&self.insts[index(value)], self.location(value));
            match OPERATIONS[inst.op as usize] {
                Some(operation) if self.is_plain && matches!(inst.ty, Type::Int | Type::Uint) => {
                    self.plain_arithmetic(operation, inst, result)
                }
                Some(operation) if !inst.ty.is_float() => self.arithmetic(operation, *inst, result),
                Some(_) => self.float_arithmetic(inst, result),
                None if inst.op == Op::Branch => self.branch(*inst),
                None if inst.op == Op::Jump => self.jump(*inst),
                None => self.other_step(value, *inst, result),
            }
        }
    }

    #[inline(never)]
    fn other_step(&mut self, value: Value, inst: Inst, result: Location) {
        match inst.op {
            Op::Store => self.assign(self.allocation.homes[inst.variable()], inst.value(0)),
            Op::Return | Op::ReturnVoid => self.leave(inst),
            Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual | Op::Equal | Op::NotEqual => {
                self.comparison(inst, result);
            }
            Op::Div if inst.ty.is_float() => self.float_arithmetic(&inst, result),
            op if op.is_binary() && inst.ty.is_float() => self.float_binary(inst, result),
            Op::Convert => self.convert(inst, result),
            op if op.is_unary() && inst.ty.is_float() => self.float_unary(inst, result),
            Op::Div | Op::Rem => self.divide(inst, result),
            Op::MulHigh => self.multiply_high(inst, result),
            Op::Min | Op::Max => self.extreme(inst, result),
            Op::ShiftLeft | Op::ShiftRight | Op::RotateLeft => self.shift(inst, result),
            Op::Negate | Op::Not | Op::Complement | Op::Abs => self.integer_unary(inst, result),
            Op::FloatBits => self.float_bits(inst, result),
            Op::Select => {
                let condition = self.test(inst.value(0));
                self.choose(condition, result, inst.value(1), inst.value(2));
            }
            Op::Load => self.copy(inst.ty, result, self.allocation.homes[inst.variable()]),
            Op::CheckIndex | Op::CheckBound => self.check_bounds(inst),
            Op::Element => self.element(inst, result),
            Op::LoadElement | Op::LoadGlobal => self.load_memory(inst, result),
            Op::StoreElement | Op::StoreGlobal => self.store_memory(inst),
            Op::Zero => self.zero(inst),
            Op::Const | Op::GlobalAddress | Op::ArrayAddress | Op::StringAddress | Op::FunctionAddress => {
                let work = self.work_register(inst.ty, result);
                self.make(work, inst);
                self.copy(inst.ty, result, work);
            }
            Op::Call | Op::Syscall => self.call(value, inst, result),
            Op::TailCall => self.tail_call(value, inst),
            Op::Switch => self.switch(inst),
            Op::Unreachable => self.unreachable(),
            op => unreachable!("`{}` is no step", op.name()),
        }
    }

    #[inline(always)]
    fn location(&self, value: Value) -> Location {
        self.locations[index(value)]
    }

    #[inline(always)]
    fn inst(&self, value: Value) -> Inst {
        self.insts[index(value)]
    }

    #[inline(always)]
    fn code(&mut self) -> &mut Encoder {
        &mut self.assembler.encoder
    }
}
