//! Decides which instructions become code, gives each a position, and records every definition and use.
//!
//! A value lives from its definition's position up to, not including, that of its last use. A block's start has a
//! position of its own, for its phis. So has the middle of a call or division, where registers are overwritten.

use std::hint::select_unpredictable;

use super::web::{NONE, Range, Webs};
use crate::ir::{Block, BlockId, BlockKind, Function, Inst, Loops, Op, Table, Value, id, index};
use crate::target::x86::allocation::{Allocation, displacement, stack_bytes};
use crate::target::x86::location::{Argument, Arguments, Location};

/// The body of a loop is taken to run two to this power times more often, down to `DEEPEST_WEIGHED` loops.
const LOOP_FACTOR_BITS: usize = 3;
const DEEPEST_WEIGHED: usize = 8;
const DOOMED_FREQUENCY: f32 = 1.0 / 64.0;

#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub step_count: u32,
    pub frequency: f32,
    /// If the block begins a loop, the block after the loop's last; otherwise zero.
    pub loop_end: u32,
}

/// A use outside the defining block.
#[derive(Clone, Copy)]
pub struct FarUse {
    pub block: BlockId,
    pub position: u32,
    /// The value's use before this one.
    pub earlier: u32,
}

/// A value that is used outside its block.
#[derive(Clone, Copy)]
pub struct FarValue {
    pub value: Value,
    pub last_use: u32,
    /// No later block can hold it, whatever loops it is used in.
    pub last_block: u32,
}

#[derive(Clone, Copy)]
pub struct Call {
    pub value: Value,
    pub position: u32,
    pub frequency: f32,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: u32,
    /// Those that are the condition of a branch or select, or the array of a load or store.
    fusing: u32,
}

#[derive(Default)]
pub struct Schedule {
    pub spans: Table<Block, Span>,
    pub block_of: Table<Inst, u32>,
    pub far_values: Vec<FarValue>,
    pub far_uses: Vec<FarUse>,
    pub calls: Vec<Call>,
    /// The positions at which `rdx` is overwritten.
    pub divisions: Vec<u32>,
    pub position_count: u32,
    uses: Table<Inst, Uses>,
    /// Each value's place in `far_values`.
    far_index: Table<Inst, u32>,
    /// The first blocks of the loops around the current block, outermost first.
    open_loops: Vec<BlockId>,
}

struct Walk<'a> {
    schedule: &'a mut Schedule,
    function: &'a Function,
    webs: &'a mut Webs,
    allocation: &'a mut Allocation,
    block: BlockId,
    frequency: f32,
    position: u32,
}

impl Schedule {
    pub fn build(&mut self, function: &Function, loops: &Loops, webs: &mut Webs, allocation: &mut Allocation) {
        let count = function.insts.len();
        webs.reset(count);
        self.block_of.reset(count, 0);
        self.far_index.reset(count, NONE);
        self.far_values.clear();
        self.far_uses.clear();
        self.calls.clear();
        self.divisions.clear();
        allocation.steps.clear();
        self.spans.reset(function.blocks.len(), Span::default());
        loops.all.iter().for_each(|found| self.spans[found.header].loop_end = index(found.end) as u32);
        self.open_loops.clear();
        self.classify(function, allocation);

        let mut walk =
            Walk { schedule: self, function, webs, allocation, block: Function::ENTRY, frequency: 1.0, position: 0 };
        function.layout.iter().for_each(|&block| walk.block(block));
        self.position_count = walk.position;
    }

    /// Finds the leaves, and the comparisons that only ever set flags.
    fn classify(&mut self, function: &Function, allocation: &mut Allocation) {
        self.uses.reset(function.insts.len(), Uses::default());
        for (value, inst) in function.insts.iter() {
            if inst.op.has_more_operands() | (inst.op == Op::Phi) {
                function.for_each_operand(*inst, |operand| self.uses[operand].count += 1);
            } else {
                let (first, second) = inst.operand_pair(index(value) as u32);
                self.uses[id(first)].count += u32::from(first as usize != index(value));
                self.uses[id(second)].count += u32::from(second as usize != index(value));
            }
            let is_fusing = inst.op.is_among(&[Op::Branch, Op::Select, Op::LoadElement, Op::StoreElement]);
            self.uses[select_unpredictable(is_fusing, inst.value(0), value)].fusing += u32::from(is_fusing);
        }
        let has_variables = function.has_any(&[Op::Load, Op::Store]);
        allocation.locations.extend(function.insts.iter().map(|(value, inst)| {
            let is_leaf = inst.op.is_among(&[Op::Nop, Op::Const, Op::ArrayAddress, Op::FunctionAddress]);
            let can_fuse = self.uses[value].count == self.uses[value].fusing;
            if inst.op == Op::Element && can_fuse && displacement(function, *inst).is_some() {
                return Location::FOLDED;
            }
            let fused = select_unpredictable(inst.op.is_comparison() & can_fuse, Location::FLAGS, Location::NONE);
            select_unpredictable(is_leaf, Location::LEAF, fused)
        }));
        if has_variables {
            allocation.slot_bytes = function.variable_bytes.into();
            allocation.homes.extend(function.variables.values().map(|variable| Location::slot(variable.offset)));
            let parameters = (0..function.parameter_count).map(id);
            allocation.parameters.extend(parameters.map(|variable| (variable, allocation.homes[variable])));
        }
    }
}

impl Walk<'_> {
    fn block(&mut self, block: BlockId) {
        let Schedule { open_loops, spans, .. } = self.schedule;
        while open_loops.pop_if(|header| spans[*header].loop_end as usize <= index(block)).is_some() {}
        if spans[block].loop_end != 0 {
            // Only innermost loops are worth aligning.
            self.allocation.hot_loops.pop_if(|last| open_loops.last() == Some(last));
            self.allocation.hot_loops.push(block);
            open_loops.push(block);
        }
        self.frequency = (1 << (LOOP_FACTOR_BITS * open_loops.len().min(DEEPEST_WEIGHED))) as f32;
        if self.function.blocks[block].kind == BlockKind::Doomed {
            self.allocation.hot_loops.pop_if(|last| *last == block);
            self.frequency = DOOMED_FREQUENCY;
        }
        self.block = block;
        let (start, first_step) = (self.position, self.allocation.steps.len());
        let mut parameters = (Arguments::default(), 0);
        for value in self.function.blocks[block].values() {
            let inst = self.function.insts[value];
            if self.allocation.locations[value] != Location::NONE {
                continue;
            } else if inst.op.is_among(&[Op::Phi, Op::Param]) {
                if self.schedule.uses[value].count > 0 {
                    self.define(value, start, if inst.op == Op::Param { 1.0 } else { 0.0 });
                }
                if inst.op == Op::Param {
                    self.suggest_arrival(value, &mut parameters);
                }
            } else {
                self.position += 1;
                self.step(value, inst);
            }
        }
        self.position += 1;
        let step_count = (self.allocation.steps.len() - first_step) as u32;
        let span = &mut self.schedule.spans[block];
        *span = Span { start, end: self.position, step_count, frequency: self.frequency, ..*span };
        self.feed_phis();
    }

    /// `placed` is how far the parameters have been placed, which suffices when they come in order.
    fn suggest_arrival(&mut self, parameter: Value, (places, placed): &mut (Arguments, u32)) {
        while *placed as usize <= index(self.function.insts[parameter].variable()) {
            let place = places.next(self.function.variables[id(*placed)].ty);
            self.webs.webs[parameter].suggestion =
                if let Argument::Register(register) = place { register } else { Location::NONE };
            *placed += 1;
        }
    }

    #[inline]
    fn step(&mut self, value: Value, inst: Inst) {
        self.fold_load(inst);
        self.allocation.steps.push(value);
        if inst.op.is_binary() {
            self.read(inst.value(0));
            self.read(inst.value(1));
        } else {
            self.read_through(value);
        }
        if inst.op.has_arguments() {
            self.call(value, inst);
        } else if inst.op.is_among(&[Op::Div, Op::Rem, Op::MulHigh]) && !inst.ty.is_float() {
            self.schedule.divisions.push(self.position);
            self.position += 1;
        }
        if self.schedule.uses[value].count == 0 {
            self.allocation.locations[value] = Location::scratch(inst.ty);
            return;
        }
        // An address that gets no register is not stored, but made again at each use.
        self.define(value, self.position, if inst.op.is_static_address() { -self.frequency } else { self.frequency });
        if inst.op.is_binary() | inst.op.is_unary() | (inst.op == Op::Select) {
            let first = inst.value(if inst.op == Op::Select { 2 } else { 0 });
            let is_second_better = (inst.op == Op::Select || inst.op.swapped() == Some(inst.op))
                && self.schedule.uses[first].count > 1
                && self.schedule.uses[inst.value(1)].count == 1
                && self.allocation.locations[inst.value(1)] == Location::NONE;
            let source = if is_second_better { inst.value(1) } else { first };
            self.webs.webs[value].source = index(source) as u32;
            self.webs.webs[source].user = index(value) as u32;
        } else if inst.op == Op::Call {
            self.webs.webs[value].suggestion = Location::result(inst.ty);
        }
    }

    fn call(&mut self, value: Value, inst: Inst) {
        let mut places = Arguments::default();
        for &argument in &self.function.arguments[inst.run()] {
            if let Argument::Register(register) = places.next(self.function.ty(argument)) {
                self.webs.webs[argument].suggestion = register;
            }
        }
        let on_stack = stack_bytes(self.function, inst);
        self.allocation.outgoing_bytes = self.allocation.outgoing_bytes.max(on_stack);
        let is_jump = inst.op == Op::TailCall && on_stack == 0 && self.function.result.size() != 1;
        self.allocation.has_calls |= !is_jump;
        self.schedule.calls.push(Call { value, position: self.position, frequency: self.frequency });
        self.position += 1;
    }

    /// Makes the step before `user` a memory operand of it, if that is a load with no other use.
    #[inline]
    fn fold_load(&mut self, mut user: Inst) {
        let Some(&load) = self.allocation.steps.last() else { return };
        let loaded = self.function.insts[load];
        if !loaded.op.is_among(&[Op::LoadElement, Op::LoadGlobal])
            || loaded.ty.size() < 4
            || self.schedule.uses[load].count != 1
        {
            return;
        }
        if user.op == Op::Branch
            && self.allocation.locations[user.value(0)] == Location::FLAGS
            && self.schedule.uses[user.value(0)].count == 1
        {
            user = self.function.insts[user.value(0)];
        }
        use Op::{Add, And, Mul, Or, Sub, Xor};
        let takes_memory = user.op.is_comparison()
            || user.op.is_among(&[Add, Sub, Mul, And, Or, Xor])
            || (user.op.is_binary() && user.ty.is_float());
        if !takes_memory || !(user.value(1) == load || (user.value(0) == load && user.op.swapped().is_some())) {
            return;
        }
        // A 64-bit constant would need the register that the address may need.
        let other = user.value(usize::from(user.value(0) == load));
        let is_wide = |bits| bits != bits as i32 as u64 && loaded.ty.size() == 8 && !loaded.ty.is_float();
        if !self.function.constant(other).is_some_and(is_wide) {
            self.allocation.steps.pop();
            self.allocation.locations[load] = Location::FOLDED;
            self.webs.webs[load].range_count = 0;
        }
    }

    #[inline]
    fn define(&mut self, value: Value, position: u32, weight: f32) {
        self.schedule.block_of[value] = index(self.block) as u32;
        self.webs.ranges[index(value)] = Range { start: position, end: position + 1, next: NONE };
        let web = &mut self.webs.webs[value];
        (web.range_count, web.weight) = (1, weight);
    }

    /// A comparison's operand may be a load, whose array may be folded too, so this goes at most three levels down.
    #[inline(always)]
    fn read(&mut self, operand: Value) {
        match self.allocation.locations[operand] {
            Location::LEAF => {}
            Location::FLAGS | Location::FOLDED => self.read_through(operand),
            _ => self.keep_until_here(operand),
        }
    }

    #[inline(never)]
    fn read_through(&mut self, fused: Value) {
        self.function.for_each_operand(self.function.insts[fused], |operand| self.read(operand));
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
        let Schedule { block_of, far_index, far_values, far_uses, open_loops, spans, .. } = self.schedule;
        let (home, block) = (block_of[value], self.block);
        if far_index[value] == NONE {
            far_index[value] = far_values.len() as u32;
            far_values.push(FarValue { value, last_use: NONE, last_block: 0 });
        }
        let far = &mut far_values[far_index[value] as usize];
        if let Some(same) = far_uses.get_mut(far.last_use as usize).filter(|last| last.block == block) {
            same.position = self.position;
            return;
        }
        far_uses.push(FarUse { block, position: self.position, earlier: far.last_use });
        far.last_use = far_uses.len() as u32 - 1;
        let outermost = open_loops.get(open_loops.partition_point(|&header| index(header) <= home as usize));
        far.last_block =
            far.last_block.max(outermost.map_or(index(block) as u32, |&header| spans[header].loop_end - 1));
    }

    /// The inputs of phis live to the end of the block that they come from.
    fn feed_phis(&mut self) {
        let (function, block) = (self.function, self.block);
        let mut last = None;
        function.for_each_successor(block, |successor| {
            if last.replace(successor) == Some(successor) {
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
