//! One walk that lists the *steps*, the instructions that become code, and gives each definition and use a position.
//!
//! A value lives from its definition's position up to, not including, that of its last use. A block's start has a
//! position of its own, for its phis. So has the middle of a call or division, where registers are overwritten.

use std::hint::select_unpredictable;

use super::far_uses::FarUses;
use super::folding::{HAS_FOLDED_OPERANDS, Uses, can_fold_load, count_uses, fold_values};
use super::frequency::{BASE_FREQUENCY, Estimator};
use super::hints::{ParameterHints, hint_arguments, hint_result};
use super::loop_nest::LoopNest;
use super::web::{LiveRange, NIL, Web, Webs, spare_value};
use crate::ir::{Block, BlockId, Cfg, Function, Inst, Loops, Module, Op, Part, Table, Value, by_opcode, index};
use crate::target::x86::abi::{is_marked, result_register, stack_bytes};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::encode::encoder::{is_subword, is_wide};
use crate::target::x86::location::Location;
use crate::target::x86::registers::{is_sse, scratch_register};

/// How an opcode becomes a step.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// It computes its result in the place of its first operand, and overwrites nothing else.
    Ordered,
    /// As `Ordered`, with either operand.
    Commutative,
    /// As `Ordered`, unless it is an alias.
    Conversion,
    Other,
}

static SHAPES: [Shape; Op::ALL.len()] = by_opcode!(|op| match op {
    Op::Div | Op::Rem | Op::MulHigh => Shape::Other,
    Op::Convert => Shape::Conversion,
    _ if is_commutative(op) => Shape::Commutative,
    _ if op.is_binary() || op.is_unary() => Shape::Ordered,
    _ => Shape::Other,
});

static KEEPS_SECOND: [bool; Op::ALL.len()] = by_opcode!(|op| matches!(op, Op::Sub | Op::Div));

pub const fn is_commutative(op: Op) -> bool {
    matches!(op.swapped(), Some(swapped) if swapped as u8 == op as u8)
}

#[derive(Clone, Copy, Default)]
pub struct ScheduledBlock {
    /// Its positions.
    pub start: u32,
    pub end: u32,
    pub step_count: u32,
    pub frequency: f32,
    /// If the block begins a loop, the block after the loop's last; otherwise zero.
    loop_end: u32,
    /// How many of its predecessors have given its phis their inputs.
    edges_read: u32,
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
    /// Of each value that has a web.
    pub block_of: Table<Inst, u32>,
    /// Those that are used.
    pub phis: Vec<Value>,
    pub far_uses: FarUses,
    pub calls: Vec<CallSite>,
    /// The positions at which a division or a wide multiplication overwrites `rdx`.
    pub rdx_clobbers: Vec<u32>,
    pub position_count: u32,
    pub has_loops: bool,
    pub nest: LoopNest,
    estimator: Estimator,
    uses: Table<Inst, Uses>,
}

/// The tables of values are slices here, which the hot loop reaches with one load less.
struct Walk<'a> {
    schedule: &'a mut Schedule,
    module: &'a Module,
    function: &'a Function,
    allocation: &'a mut Allocation,
    uses: &'a [Uses],
    webs: &'a mut [Web],
    ranges: &'a mut [LiveRange],
    joined: &'a mut Vec<Value>,
    locations: &'a mut [Location],
    block: BlockId,
    /// The block's first value. Any earlier one comes from another block.
    first_value: u32,
    frequency: f32,
    position: u32,
    previous: Previous,
}

/// What the next step may take into itself.
#[derive(Clone, Copy, PartialEq)]
enum Previous {
    Nothing,
    /// The last step reads a global or an element.
    Load,
}

impl Schedule {
    /// Lists the steps, and starts a web for each value that needs a register or a slot. Only those values are left
    /// as [`Location::NONE`].
    #[inline(never)]
    pub fn build(
        &mut self,
        module: &Module,
        function: &Function,
        (cfg, loops): (&Cfg, &Loops),
        webs: &mut Webs,
        locations: &mut Table<Inst, Location>,
        allocation: &mut Allocation,
    ) {
        let count = function.insts.len();
        webs.reset(spare_value(function));
        self.steps.clear();
        self.block_of.resize(count, 0);
        self.phis.clear();
        self.far_uses.reset(count);
        self.calls.clear();
        self.rdx_clobbers.clear();
        self.has_loops = !loops.all.is_empty();
        // Without loops or calls, little hangs on which arm is the commoner.
        let is_weighed = self.has_loops || function.form.contents().may_have(&[Op::Call]);
        let frequency = if is_weighed { 0.0 } else { BASE_FREQUENCY };
        self.blocks.reset(function.blocks.len(), ScheduledBlock { frequency, ..ScheduledBlock::default() });
        if is_weighed {
            self.estimator.run(function, cfg, loops, &mut self.blocks);
        }
        loops.all.iter().for_each(|found| self.blocks[found.header].loop_end = index(found.end) as u32);
        self.nest.clear();
        let mut uses = std::mem::take(&mut self.uses);
        count_uses(function, &mut uses);
        fold_values(function, loops, &uses, locations);

        let mut walk = Walk {
            schedule: self,
            module,
            function,
            allocation,
            uses: &uses,
            webs: &mut webs.webs,
            ranges: &mut webs.ranges,
            joined: &mut webs.joined,
            locations,
            block: Function::ENTRY,
            first_value: 0,
            frequency: BASE_FREQUENCY,
            position: 0,
            previous: Previous::Nothing,
        };
        function.layout.iter().for_each(|&block| walk.block(block));
        (self.position_count, self.uses) = (walk.position, uses);
        self.far_uses.link(&self.nest, &self.block_of);
    }
}

impl Walk<'_> {
    fn block(&mut self, block: BlockId) {
        let Schedule { blocks, nest, far_uses, block_of, steps, .. } = self.schedule;
        let (range, loop_end) = (self.function.blocks[block], blocks[block].loop_end);
        if nest.changes_at(block, loop_end) {
            far_uses.link(nest, block_of);
            nest.enter(block, range.kind, loop_end);
        }
        (self.block, self.first_value, self.frequency) = (block, range.start, blocks[block].frequency);
        let (start, first_step) = (self.position, steps.len());
        let mut parameters = ParameterHints::default();
        let insts = &self.function.all_insts()[range.start as usize..range.end as usize - 1];
        for (value, inst) in range.values().zip(insts) {
            if self.locations[index(value)] != Location::NONE {
                if self.locations[index(value)] == HAS_FOLDED_OPERANDS {
                    self.locations[index(value)] = Location::NONE;
                    self.other_step(value, inst);
                }
                continue;
            }
            match SHAPES[inst.op as usize] {
                Shape::Other if inst.op.is_among(&[Op::Phi, Op::Param]) => self.opening(value, start, &mut parameters),
                Shape::Conversion if self.try_alias(value, inst) => {}
                shape if (shape == Shape::Other) | (self.previous != Previous::Nothing) => self.other_step(value, inst),
                shape => self.computation(value, inst, shape == Shape::Commutative),
            }
        }
        self.terminator(range.terminator());
        self.position += 1;
        let (scheduled, step_count) =
            (&mut self.schedule.blocks[block], (self.schedule.steps.len() - first_step) as u32);
        *scheduled = ScheduledBlock { start, end: self.position, step_count, ..*scheduled };
        if !self.function.phi_inputs.is_empty() {
            self.function.for_each_successor(block, |successor| self.read_phi_inputs(successor));
        }
    }

    /// A phi or a parameter, which is there at the `start` of its block.
    fn opening(&mut self, value: Value, start: u32, parameters: &mut ParameterHints) {
        let is_used = self.uses[index(value)].count > 0;
        if self.function.insts[value].op == Op::Param {
            if self.function.region.part != Part::Later {
                parameters.hint(self.webs, self.function, value);
            }
            if is_used {
                self.define(value, start, BASE_FREQUENCY);
            }
        } else if is_used {
            // The coalescer weighs a phi, by its edges.
            self.define(value, start, 0.0);
            self.schedule.phis.push(value);
        }
    }

    /// The commonest step, whose operands are not folded. It takes no branch on what they are.
    #[inline(always)]
    fn computation(&mut self, value: Value, inst: &Inst, is_commutative: bool) {
        self.add_step(value);
        let (first, second) = inst.operand_pair(spare_value(self.function));
        let first = self.keep_until(first, self.position);
        // A result in the place of the second operand would have to go through a scratch register.
        let second = self.keep_until(second, self.position + u32::from(KEEPS_SECOND[inst.op as usize]));
        if self.define_result(value, inst, self.frequency) {
            hint_result(self.webs, value, [first, select_unpredictable(is_commutative, second, first)]);
        }
    }

    #[inline(always)]
    fn terminator(&mut self, value: Value) {
        let inst = &self.function.insts[value];
        if inst.op.is_among(&[Op::TailCall, Op::ReturnPair]) | (self.previous != Previous::Nothing) {
            return self.other_step(value, inst);
        }
        self.add_step(value);
        let (operand, _) = inst.operand_pair(spare_value(self.function));
        if self.locations[operand as usize] == Location::FLAGS {
            self.read_pair(&self.function.all_insts()[operand as usize]);
        } else {
            self.read(operand);
        }
        self.locations[index(value)] = scratch_register(inst.ty);
    }

    #[inline(never)]
    fn other_step(&mut self, value: Value, inst: &Inst) {
        let this =
            if inst.op.is_among(&[Op::LoadElement, Op::LoadGlobal]) { Previous::Load } else { Previous::Nothing };
        if std::mem::replace(&mut self.previous, this) == Previous::Load {
            self.fold_previous_load(*inst);
        }
        self.add_step(value);
        self.read_operands(inst);
        if KEEPS_SECOND[inst.op as usize] && self.locations[index(inst.right())] == Location::NONE {
            let second = self.webs[index(inst.right())].leader;
            self.ranges[second as usize].end += 1;
        }
        if inst.op.has_arguments() {
            self.call(value, *inst);
        } else if inst.op.is_among(&[Op::Div, Op::Rem, Op::MulHigh]) && !is_sse(inst.ty) {
            self.schedule.rdx_clobbers.push(self.position);
            self.position += 1;
        }
        // An address that gets no register is not stored, but made again at each use, so its first use gains nothing.
        if !self.define_result(value, inst, if inst.op.is_static_address() { -self.frequency } else { self.frequency })
        {
            return;
        }
        let operands = match inst.op {
            Op::Select => [inst.if_false(), inst.if_true()],
            Op::Call => return self.webs[index(value)].abi_hint = result_register(inst.ty),
            op if is_commutative(op) => [inst.left(), inst.right()],
            op if op.is_binary() || op.is_unary() => [inst.first_operand(); 2],
            _ => return,
        };
        let operands = operands.map(|operand| self.webs[index(operand)].leader);
        hint_result(self.webs, value, operands);
    }

    /// A conversion that changes no bit is an *alias*. It needs no step, and a use of it is a use of its operand.
    #[inline(never)]
    fn try_alias(&mut self, value: Value, inst: &Inst) -> bool {
        let source = &self.function.insts[inst.operand()];
        let keeps_bits =
            !is_sse(source.ty) && !is_sse(inst.ty) && !is_subword(inst.ty) && is_wide(source.ty) == is_wide(inst.ty);
        let has_web = self.locations[index(inst.operand())] == Location::NONE && !source.op.is_static_address();
        if keeps_bits && has_web {
            self.webs[index(value)].leader = self.webs[index(inst.operand())].leader;
            self.joined.push(value);
        }
        keeps_bits && has_web
    }

    #[inline(always)]
    fn add_step(&mut self, value: Value) {
        self.position += 1;
        self.schedule.steps.push(value);
    }

    fn call(&mut self, value: Value, inst: Inst) {
        hint_arguments(self.webs, self.function, inst);
        let on_stack = stack_bytes(self.module, inst);
        self.allocation.outgoing_bytes = self.allocation.outgoing_bytes.max(on_stack);
        // A tail call stays a call if it has stack arguments or is marked, and may if its result must be extended.
        let is_sure_to_jump = inst.op == Op::TailCall
            && on_stack == 0
            && !is_marked(self.module, inst)
            && !is_subword(self.function.result);
        self.allocation.has_calls |= !is_sure_to_jump;
        self.schedule.calls.push(CallSite { value, position: self.position, frequency: self.frequency });
        self.position += 1;
    }

    #[inline]
    fn fold_previous_load(&mut self, user: Inst) {
        let can_fold = |load: &mut Value| can_fold_load(self.function, self.uses, self.locations, *load, user);
        if let Some(load) = self.schedule.steps.pop_if(can_fold) {
            self.locations[index(load)] = Location::FOLDED;
            self.webs[index(load)].range_count = 0;
        }
    }

    /// Says whether anything uses the result of the current step.
    #[inline(always)]
    fn define_result(&mut self, value: Value, inst: &Inst, weight: f32) -> bool {
        let is_used = self.uses[index(value)].count > 0;
        if is_used {
            self.define(value, self.position, weight);
        } else {
            self.locations[index(value)] = scratch_register(inst.ty);
        }
        is_used
    }

    #[inline(always)]
    fn define(&mut self, value: Value, position: u32, weight: f32) {
        self.schedule.block_of[value] = index(self.block) as u32;
        self.ranges[index(value)] = LiveRange { start: position, end: position + 1, next: NIL };
        let web = &mut self.webs[index(value)];
        (web.range_count, web.weight) = (1, weight);
    }

    /// The deepest fold is a comparison of a masked, converted load from an element, so this goes at most five levels
    /// down.
    #[inline(always)]
    fn read(&mut self, operand: u32) {
        match self.locations[operand as usize] {
            Location::FLAGS | Location::FOLDED => self.read_operands(&self.function.all_insts()[operand as usize]),
            _ => _ = self.keep_until(operand, self.position),
        }
    }

    #[inline(never)]
    fn read_operands(&mut self, user: &Inst) {
        debug_assert!(user.op != Op::Select || !user.lanes.is_some(), "its mask would be folded into the flags");
        if user.op.has_more_operands() {
            return self.function.for_each_operand(*user, |operand| self.read(index(operand) as u32));
        }
        self.read_pair(user);
    }

    #[inline(always)]
    fn read_pair(&mut self, user: &Inst) {
        let (first, second) = user.operand_pair(spare_value(self.function));
        self.read(first);
        self.read(second);
    }

    /// A leaf has no web, so what is written of it here is never read. Liveness finds the true end of a far value.
    /// It returns `operand`, or what that is an alias of.
    #[inline(always)]
    fn keep_until(&mut self, operand: u32, position: u32) -> u32 {
        let value = self.webs[operand as usize].leader;
        self.webs[value as usize].weight += self.frequency;
        self.ranges[value as usize].end = position;
        let is_far = (value < self.first_value) & (self.locations[value as usize] != Location::LEAF);
        self.schedule.far_uses.add_if(is_far, value, self.block, position);
        value
    }

    /// The inputs of phis live to the end of the block that they come from.
    #[inline]
    fn read_phi_inputs(&mut self, successor: BlockId) {
        let (function, edge) = (self.function, self.schedule.blocks[successor].edges_read);
        for phi in function.phis(successor) {
            // Many cases of a switch may lead to one block.
            let input = function.phi_inputs[function.insts[phi].run()].get(edge as usize);
            let Some(input) = input.filter(|input| input.from == self.block) else { return };
            self.schedule.blocks[successor].edges_read = edge + 1;
            if self.uses[index(phi)].count > 0 {
                self.read(index(input.value) as u32);
            }
        }
    }
}
