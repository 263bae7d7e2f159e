//! Instruction selection. It exists once, for every level: each instruction copes with any locations.

mod call;
mod control;
mod convert;
mod float;
mod frame;
mod integer;
mod lowered;
mod memory;
mod operand;
mod switch;

pub use frame::Frame;

use self::integer::OPERATIONS;
use super::allocation::Allocation;
use super::encode::assembler::{Assembler, Condition, Label};
use super::encode::encoder::Encoder;
use super::location::{Argument, Location};
use super::moves::ParallelMove;
use super::quick::{Needs, Temporaries};
use crate::ir::{Block, BlockId, Function, FunctionId, Inst, Op, Table, Value, index};
use crate::target::Context;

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
    /// The steps among a batch of lowered instructions.
    sifted: Vec<Value>,
}

/// A function whose frame is settled.
pub struct Job<'a> {
    pub context: &'a Context<'a>,
    pub id: FunctionId,
    pub function: &'a Function,
    pub allocation: &'a Allocation,
    pub frame: Frame,
}

struct Selector<'a> {
    context: &'a Context<'a>,
    function: &'a Function,
    allocation: &'a Allocation,
    insts: &'a [Inst],
    /// One of these two is empty, by which allocator places the values.
    locations: &'a [Location],
    temporaries: Temporaries<'a>,
    frame: Frame,
    assembler: Assembler,
    scratch: &'a mut Scratch,
    /// The blocks that have code, and the place among them of the one being written.
    blocks: &'a [BlockId],
    block: usize,
    hot_loops: &'a [BlockId],
    saves: &'a [(Value, u32)],
    /// The label of each kind of trap that the function has.
    traps: [Option<Label>; 3],
    /// The place that `XMM15` was copied to when the code had this length, within the current block.
    last_result: Location,
    last_result_end: usize,
    /// In a function as it was lowered, what holds if the comparison that was just made is true.
    flags: Condition,
}

/// Writes the code of a function into `assembler`, in which a block's label is its id. If `temporaries` find the frame
/// too small, the code is of no use, and it returns what they need.
#[inline]
pub fn select<'a>(
    Job { context, id, function, allocation, frame }: Job<'a>,
    temporaries: Temporaries<'a>,
    assembler: &mut Assembler,
    scratch: &'a mut Scratch,
) -> Option<Needs> {
    scratch.detours.clear();
    let mut selector = Selector {
        context,
        function,
        allocation,
        insts: function.all_insts(),
        locations: &allocation.locations,
        temporaries,
        frame,
        assembler: std::mem::take(assembler),
        scratch,
        blocks: if function.form.is_lowered() { &function.layout } else { &allocation.blocks },
        block: 0,
        hot_loops: &allocation.hot_loops,
        saves: &allocation.saves,
        traps: [None; 3],
        last_result: Location::NONE,
        last_result_end: 0,
        flags: Condition::EQUAL,
    };
    selector.run(id);
    *assembler = selector.assembler;
    selector.temporaries.unmet_needs()
}

impl Selector<'_> {
    fn run(&mut self, id: FunctionId) {
        let positions = &self.function.positions;
        let name = self.context.module.functions[id].name.span().start;
        if !positions.is_empty() {
            self.assembler.note_line(name);
        }
        self.prologue(id);
        if self.function.form.is_lowered() {
            self.walk_lowered();
        } else {
            self.with_lines(&self.allocation.steps, Self::steps);
        }
        if !positions.is_empty() && self.traps.iter().any(Option::is_some) {
            self.assembler.note_line(name);
        }
        self.trap_stubs();
    }

    /// Has `write` take the steps, one at a time if their lines are to be noted.
    #[inline(always)]
    fn with_lines(&mut self, steps: &[Value], write: impl Fn(&mut Self, &[Value])) {
        if self.function.positions.is_empty() {
            return write(self, steps);
        }
        for &value in steps {
            self.assembler.note_line(self.function.positions[index(value)]);
            write(self, &[value]);
        }
    }

    #[inline(never)]
    fn steps(&mut self, steps: &[Value]) {
        for &value in steps {
            self.step(value, &self.insts[index(value)], self.locations[index(value)]);
        }
    }

    #[inline(always)]
    fn step(&mut self, value: Value, inst: &Inst, result: Location) {
        match OPERATIONS[inst.op as usize] {
            Some(operation) if !inst.ty.is_float() => self.arithmetic(operation, *inst, result),
            Some(_) => self.float_arithmetic(inst, result),
            None if inst.op == Op::Branch => self.branch(*inst),
            None if inst.op == Op::Jump => self.jump(*inst),
            None => self.other_step(value, *inst, result),
        }
    }

    #[inline(never)]
    fn other_step(&mut self, value: Value, inst: Inst, result: Location) {
        match inst.op {
            Op::Store => self.assign(self.allocation.homes[inst.variable()], inst.value(0)),
            Op::Return => {
                self.assign(Location::result(self.function.result), inst.value(0));
                self.leave();
            }
            Op::ReturnVoid => self.leave(),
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
            Op::Call | Op::Syscall => {
                let saved = self.saved_across(value);
                self.call(inst, result, saved);
            }
            Op::TailCall => self.tail_call(inst),
            Op::Switch => self.switch(inst),
            Op::Unreachable => self.unreachable(),
            op => unreachable!("`{}` is no step", op.name()),
        }
    }

    #[inline(always)]
    fn location(&self, value: Value) -> Location {
        match self.locations.get(index(value)) {
            Some(&location) => location,
            None => self.temporaries.location(value, &self.allocation.homes),
        }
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
