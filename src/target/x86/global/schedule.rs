//! One walk that lists the *steps*, the instructions that become code, and gives each definition and use a position.
//!
//! A value lives from its definition's position up to, not including, that of its last use. A block's start has a
//! position of its own, for its phis. So has the middle of a call or division, where registers are overwritten.

use super::far_uses::FarUses;
use super::folding::{Uses, can_fold_load, count_uses, fold_values};
use super::hints::{ParameterHints, hint_arguments, hint_result};
use super::loop_nest::{BASE_FREQUENCY, LoopNest};
use super::web::{LiveRange, NIL, Webs};
use crate::ir::{Block, BlockId, Function, Inst, Loops, Op, Part, Table, Value, index};
use crate::target::x86::abi::stack_bytes;
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::Location;
use crate::target::x86::registers::scratch_register;

#[derive(Clone, Copy, Default)]
pub struct ScheduledBlock {
    /// Its positions.
    pub start: u32,
    pub end: u32,
    pub step_count: u32,
    pub frequency: f32,
    /// If the block begins a loop, the block after the loop's last; otherwise zero.
    loop_end: u32,
}

#[derive(Clone, Copy)]
pub struct CallSite {
    pub value: Value,
    pub position: u32,
    pub frequency: f32,
}

#[derive(Default)]
pub struct Schedule {
    pub steps: Vec<Value>,
    pub blocks: Table<Block, ScheduledBlock>,
    pub block_of: Table<Inst, u32>,
    pub far_uses: FarUses,
    pub calls: Vec<CallSite>,
    /// The positions at which a division or a wide multiplication overwrites `rdx`.
    pub rdx_clobbers: Vec<u32>,
    pub position_count: u32,
    pub has_loops: bool,
    pub nest: LoopNest,
    uses: Table<Inst, Uses>,
    /// The last block whose inputs to each block's phis have been read.
    phis_read_from: Table<Block, Option<BlockId>>,
}

struct Walk<'a> {
    schedule: &'a mut Schedule,
    function: &'a Function,
    webs: &'a mut Webs,
    locations: &'a mut Table<Inst, Location>,
    allocation: &'a mut Allocation,
    block: BlockId,
    frequency: f32,
    position: u32,
}

impl Schedule {
    /// Lists the steps, and starts a web for each value that needs a register or a slot. Only those values are left
    /// as [`Location::NONE`].
    #[inline(never)]
    pub fn build(
        &mut self,
        function: &Function,
        loops: &Loops,
        webs: &mut Webs,
        locations: &mut Table<Inst, Location>,
        allocation: &mut Allocation,
    ) {
        let count = function.insts.len();
        webs.reset(count);
        self.steps.clear();
        self.block_of.reset(count, 0);
        self.far_uses.reset(count);
        self.calls.clear();
        self.rdx_clobbers.clear();
        self.blocks.reset(function.blocks.len(), ScheduledBlock::default());
        self.phis_read_from.reset(function.blocks.len(), None);
        loops.all.iter().for_each(|found| self.blocks[found.header].loop_end = index(found.end) as u32);
        self.has_loops = !loops.all.is_empty();
        self.nest.clear();
        count_uses(function, &mut self.uses);
        fold_values(function, &self.uses, locations);

        let (block, frequency) = (Function::ENTRY, BASE_FREQUENCY);
        let mut walk = Walk { schedule: self, function, webs, locations, allocation, block, frequency, position: 0 };
        function.layout.iter().for_each(|&block| walk.block(block));
        self.position_count = walk.position;
    }
}

impl Walk<'_> {
    fn block(&mut self, block: BlockId) {
        let loop_end = self.schedule.blocks[block].loop_end;
        self.frequency = self.schedule.nest.enter(block, self.function.blocks[block].kind, loop_end);
        self.block = block;
        let (start, first_step) = (self.position, self.schedule.steps.len());
        let mut parameters = ParameterHints::default();
        for value in self.function.blocks[block].values() {
            let inst = self.function.insts[value];
            if self.locations[value] != Location::NONE {
                continue;
            } else if inst.op.is_among(&[Op::Phi, Op::Param]) {
                if self.schedule.uses[value].count > 0 {
                    // The coalescer weighs a phi, by its edges.
                    self.define(value, start, if inst.op == Op::Param { BASE_FREQUENCY } else { 0.0 });
                }
                if inst.op == Op::Param && self.function.region.part != Part::Later {
                    parameters.hint(self.webs, self.function, value);
                }
            } else {
                self.position += 1;
                self.step(value, inst);
            }
        }
        self.position += 1;
        let step_count = (self.schedule.steps.len() - first_step) as u32;
        self.schedule.blocks[block] =
            ScheduledBlock { start, end: self.position, step_count, frequency: self.frequency, loop_end };
        self.read_phi_inputs();
    }

    #[inline]
    fn step(&mut self, value: Value, inst: Inst) {
        self.fold_previous_load(inst);
        self.schedule.steps.push(value);
        if inst.op.is_binary() {
            self.read(inst.left());
            self.read(inst.right());
        } else {
            self.read_operands(value);
        }
        if inst.op.has_arguments() {
            self.call(value, inst);
        } else if inst.op.is_among(&[Op::Div, Op::Rem, Op::MulHigh]) && !inst.ty.is_float() {
            self.schedule.rdx_clobbers.push(self.position);
            self.position += 1;
        }
        if self.schedule.uses[value].count == 0 {
            self.locations[value] = scratch_register(inst.ty);
            return;
        }
        // An address that gets no register is not stored, but made again at each use, so its first use gains nothing.
        self.define(value, self.position, if inst.op.is_static_address() { -self.frequency } else { self.frequency });
        hint_result(self.webs, &self.schedule.uses, self.locations, value, inst);
    }

    fn call(&mut self, value: Value, inst: Inst) {
        hint_arguments(self.webs, self.function, inst);
        let on_stack = stack_bytes(self.function, inst);
        self.allocation.outgoing_bytes = self.allocation.outgoing_bytes.max(on_stack);
        // A tail call stays a call if it has stack arguments, and may if its result is one byte and must be extended.
        let is_sure_to_jump = inst.op == Op::TailCall && on_stack == 0 && self.function.result.size() != 1;
        self.allocation.has_calls |= !is_sure_to_jump;
        self.schedule.calls.push(CallSite { value, position: self.position, frequency: self.frequency });
        self.position += 1;
    }

    #[inline]
    fn fold_previous_load(&mut self, user: Inst) {
        let Schedule { steps, uses, .. } = self.schedule;
        if let Some(load) = steps.pop_if(|load| can_fold_load(self.function, uses, self.locations, *load, user)) {
            self.locations[load] = Location::FOLDED;
            self.webs.webs[load].range_count = 0;
        }
    }

    #[inline]
    fn define(&mut self, value: Value, position: u32, weight: f32) {
        self.schedule.block_of[value] = index(self.block) as u32;
        self.webs.ranges[index(value)] = LiveRange { start: position, end: position + 1, next: NIL };
        let web = &mut self.webs.webs[value];
        (web.range_count, web.weight) = (1, weight);
    }

    /// A comparison's operand may be a load, whose base may be folded too, so this goes at most three levels down.
    #[inline(always)]
    fn read(&mut self, operand: Value) {
        match self.locations[operand] {
            Location::LEAF => {}
            Location::FLAGS | Location::FOLDED => self.read_operands(operand),
            _ => self.keep_until_here(operand),
        }
    }

    #[inline(never)]
    fn read_operands(&mut self, user: Value) {
        self.function.for_each_operand(self.function.insts[user], |operand| self.read(operand));
    }

    #[inline(always)]
    fn keep_until_here(&mut self, value: Value) {
        self.webs.webs[value].weight += self.frequency;
        if self.schedule.block_of[value] as usize == index(self.block) {
            self.webs.ranges[index(value)].end = self.position;
        } else {
            self.note_far_use(value);
        }
    }

    #[inline(never)]
    fn note_far_use(&mut self, value: Value) {
        let Schedule { block_of, far_uses, nest, .. } = self.schedule;
        let last_block = || nest.last_block_of_loop_after(block_of[value]).unwrap_or(index(self.block) as u32);
        far_uses.add(value, self.block, self.position, last_block);
    }

    /// The inputs of phis live to the end of the block that they come from.
    fn read_phi_inputs(&mut self) {
        let (function, block) = (self.function, self.block);
        function.for_each_successor(block, |successor| {
            // Many cases of a switch may lead to one block.
            let read_from = &mut self.schedule.phis_read_from[successor];
            if read_from.replace(block) == Some(block) {
                return;
            }
            for phi in function.phis(successor) {
                if self.schedule.uses[phi].count > 0 {
                    self.read(function.phi_input(phi, block));
                }
            }
        });
    }
}
