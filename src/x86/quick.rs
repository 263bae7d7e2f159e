//! The register allocator of -O0 and -O1, for functions as they were lowered.
//!
//! The busiest variables live in registers. A load is no instruction: its value is where its variable is. One
//! backward walk then gives each temporary a register at its last use, and takes it back at its definition.

use std::collections::VecDeque;
use std::hint::select_unpredictable;

use smallvec::SmallVec;

use super::allocation::Allocation;
use super::location::*;
use crate::ir::{Function, Inst, Op, Value, id, index};

/// `RDX` is left to division.
const TEMPORARIES: u32 = (ALLOCATABLE_INTEGERS & !CALLEE_SAVED & !RDX.bit()) | ALLOCATABLE_FLOATS;
/// The caller-saved registers that a function with no calls gives to variables.
const LEAF_INTEGERS: u32 = R9.bit() | R10.bit() | R11.bit();
const LEAF_FLOATS: u32 = ALLOCATABLE_FLOATS & !(0b1111 * XMM0.bit());
/// A lighter variable does not repay the push and pop of a callee-saved register.
const WEIGHT_TO_SAVE: u32 = 5;

#[derive(Default)]
pub struct QuickAllocator {
    /// For each four bytes of variables, the weight of the integers there, and of the floats.
    weights: Vec<[u32; 2]>,
    homes: Vec<[Location; 2]>,
    free: u32,
    temporaries: u32,
    /// The value in each register, and its last use. The extra entry takes the writes that mean nothing.
    owners: Vec<(u32, u32)>,
    /// Slots, oldest first, each with the definition of the value that had it.
    free_slots: VecDeque<(Location, u32)>,
}

impl QuickAllocator {
    pub fn allocate(&mut self, function: &Function, allocation: &mut Allocation) {
        allocation.has_calls =
            !function.arguments.is_empty() || function.insts.values().any(|inst| inst.op == Op::Call);
        allocation.slot_bytes = function.variable_bytes.into();
        allocation.blocks.extend(&function.layout);
        self.place_variables(function, allocation);
        place_leaves(function, allocation);
        self.temporaries = TEMPORARIES & !allocation.used_registers;
        self.free = self.temporaries;
        self.owners.resize(33, (0, 0));
        self.free_slots.clear();
        self.place_temporaries(function, allocation);
    }

    fn place_variables(&mut self, function: &Function, allocation: &mut Allocation) {
        let words = function.variable_bytes / 4;
        self.weights.clear();
        self.weights.resize(words as usize, [0; 2]);
        self.homes.clear();
        self.homes.extend((0..words).map(|word| [Location::slot(word * 4); 2]));
        let mut has_floats = false;
        for variable in function.variables.values() {
            let weight = &mut self.weights[variable.offset as usize / 4][usize::from(variable.ty.is_float())];
            *weight = weight.saturating_add(variable.weight);
            has_floats |= variable.ty.is_float();
        }
        allocation.used_registers =
            self.share_out(0, if allocation.has_calls { 0 } else { LEAF_INTEGERS }, CALLEE_SAVED);
        if has_floats && !allocation.has_calls {
            allocation.used_registers |= self.share_out(1, LEAF_FLOATS, 0);
        }
        let variables = function.variables.values();
        allocation.homes.extend(variables.map(|it| self.homes[it.offset as usize / 4][usize::from(it.ty.is_float())]));
        let parameters = function.variables.iter().take(function.parameter_count as usize);
        let needed = parameters.filter(|(_, variable)| variable.weight > 0);
        allocation.parameters.extend(needed.map(|(variable, _)| (variable, allocation.homes[variable])));
    }

    /// Gives registers to the heaviest variables of a class, and returns those that it gave.
    #[inline]
    fn share_out(&mut self, class: usize, mut unsaved: u32, mut saved: u32) -> u32 {
        let (all, mut lightest) = (unsaved | saved, 0);
        let mut heaviest = SmallVec::<[(u32, u32); 16]>::new();
        for (word, weights) in (0..).zip(&self.weights) {
            if weights[class] > lightest {
                heaviest
                    .insert(heaviest.partition_point(|&(weight, _)| weight >= weights[class]), (weights[class], word));
                if heaviest.len() > all.count_ones() as usize {
                    lightest = heaviest.pop().map_or(0, |(weight, _)| weight);
                }
            }
        }
        for (weight, word) in heaviest {
            let set = if unsaved != 0 {
                &mut unsaved
            } else if weight >= WEIGHT_TO_SAVE {
                &mut saved
            } else {
                break;
            };
            self.homes[word as usize][class] = Location::lowest(*set);
            *set &= *set - 1;
        }
        all & !(unsaved | saved)
    }

    fn place_temporaries(&mut self, function: &Function, allocation: &mut Allocation) {
        let mut steps = std::mem::take(&mut allocation.steps);
        let mut first_kept = steps.len();
        for at in (0..steps.len()).rev() {
            let (value, previous) = (steps[at], steps[at.saturating_sub(1)]);
            first_kept -= 1;
            steps[first_kept] = value;
            let inst = &function.insts[value];
            let result = allocation.locations[value];
            self.free |= result.bit() & self.temporaries;
            if inst.op.has_more_operands() | (result.0 >= Location::slot(function.variable_bytes).0) {
                self.place_rare(function, allocation, value);
                continue;
            }
            let (first, second) = inst.operand_pair(index(value) as u32);
            let direct = direct_location(function, allocation, inst, previous);
            let is_direct = (first == index(previous) as u32) & (allocation.locations[previous] == Location::NONE);
            allocation.locations[previous] = select_unpredictable(is_direct, direct, allocation.locations[previous]);
            first_kept += usize::from((is_direct & (inst.op == Op::Store)) | (result == Location::FLAGS));
            allocation.locations[value] =
                select_unpredictable(result == Location::NONE, Location::scratch(inst.ty), result);

            // Most instructions overwrite their first operand, so the second keeps clear of the result.
            let kept_clear = select_unpredictable(inst.op.is_among(&[Op::Add, Op::Mul]), 0, result.bit());
            self.place(function, allocation, id(first), value, 0);
            self.place(function, allocation, id(second), value, kept_clear);
        }
        steps.drain(..first_kept);
        allocation.steps = steps;
    }

    /// Gives `operand` a location, unless a later use has.
    #[inline(always)]
    fn place(&mut self, function: &Function, allocation: &mut Allocation, operand: Value, user: Value, avoid: u32) {
        let known = allocation.locations[operand];
        let is_new = known == Location::NONE;
        let register = Location::lowest(self.free & allocatable(function.ty(operand)) & !avoid);
        if is_new & !register.is_register() {
            allocation.locations[operand] = self.slot(allocation, index(user) as u32);
            return;
        }
        allocation.locations[operand] = select_unpredictable(is_new, register, known);
        self.owners[register.0 as usize] = (index(operand) as u32, index(user) as u32);
        self.free &= !(u32::from(is_new) << (register.0 & 31));
    }

    /// For a call, an instruction with three operands, or one whose result is in a slot of its own.
    #[inline(never)]
    fn place_rare(&mut self, function: &Function, allocation: &mut Allocation, value: Value) {
        let (inst, result) = (function.insts[value], allocation.locations[value]);
        if result == Location::NONE {
            allocation.locations[value] = Location::scratch(inst.ty);
        } else if result.0 >= Location::slot(function.variable_bytes).0 {
            self.free_slots.push_back((result, index(value) as u32));
        }
        if inst.op.has_arguments() {
            allocation.reserve_arguments(function, inst);
            for register in registers(self.temporaries & !self.free) {
                let (owner, last_use) = self.owners[register.0 as usize];
                allocation.locations[id(owner)] = self.slot(allocation, last_use);
            }
            self.free = self.temporaries;
        }
        function.for_each_operand(inst, |operand| self.place(function, allocation, operand, value, 0));
    }

    /// A slot that nothing else has from here to `last_use`.
    #[cold]
    fn slot(&mut self, allocation: &mut Allocation, last_use: u32) -> Location {
        let reusable = self.free_slots.pop_front_if(|(_, defined)| *defined >= last_use);
        reusable.map_or_else(|| allocation.new_slot(), |(slot, _)| slot)
    }
}

/// Locates every constant, address and load, and lists the other instructions. It takes no branch on their kinds.
fn place_leaves(function: &Function, allocation: &mut Allocation) {
    let Allocation { locations, steps, homes, .. } = allocation;
    steps.resize(function.insts.len(), id(0));
    homes.push(Location::NONE);
    let (no_home, mut count) = (homes.len() - 1, 0);
    let (homes, list) = (homes.as_slice(), steps.as_mut_slice());
    locations.extend(function.insts.iter().map(|(value, inst)| {
        let is_leaf = inst.op.is_among(&[Op::Nop, Op::Const, Op::GlobalAddress, Op::ArrayAddress, Op::StringAddress]);
        let is_load = inst.op == Op::Load;
        list[count] = value;
        count += usize::from(!is_leaf & !is_load);
        select_unpredictable(
            is_leaf,
            Location::LEAF,
            homes[select_unpredictable(is_load, inst.args[1] as usize, no_home)],
        )
    }));
    steps.truncate(count);
}

/// Where `user` would have the step before it leave its result, if that is its first operand and has no later use.
#[inline(always)]
fn direct_location(function: &Function, allocation: &Allocation, user: &Inst, previous: Value) -> Location {
    let previous = &function.insts[previous];
    let no_home = allocation.homes.len() as u32 - 1;
    let home = allocation.homes[id(select_unpredictable(user.op == Op::Store, user.args[1], no_home))];
    let flags = select_unpredictable((user.op == Op::Branch) & previous.op.is_comparison(), Location::FLAGS, home);
    select_unpredictable((user.op == Op::Return) & !previous.ty.is_float(), RAX, flags)
}
