//! The register allocator of -O0 and -O1, for functions as they were lowered.
//!
//! The busiest variables live in registers. A load is no instruction: its value is where its variable is. One
//! backward walk then gives each temporary a register at its last use, and takes it back at its definition.

use std::collections::VecDeque;
use std::hint::select_unpredictable;

use smallvec::SmallVec;

use super::allocation::Allocation;
use super::location::*;
use crate::ir::{Function, Inst, Op, Value, by_opcode, id, index};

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
    /// `NONE`, `LEAF`, then the home of each variable.
    places: Vec<Location>,
    temporaries: u32,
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
        self.temporaries = TEMPORARIES & !allocation.used_registers;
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
        self.place_leaves(function, allocation, &mut steps);
        let (temporaries, own_slots) = (self.temporaries, Location::slot(function.variable_bytes));
        let mut walk = Walk { end: steps.len(), first_kept: steps.len(), free: temporaries, temporaries, own_slots };
        while let Some(value) = walk.run(function.all_insts(), &mut steps, &mut allocation.locations, &allocation.homes)
        {
            self.place_rare(function, allocation, value, &mut walk.free);
        }
        steps.drain(..walk.first_kept);
        allocation.steps = steps;
        allocation.saves.reverse();
    }

    /// Locates every constant, address and load, and lists the other instructions. It takes no branch on their kinds.
    fn place_leaves(&mut self, function: &Function, allocation: &mut Allocation, steps: &mut Vec<Value>) {
        const LEAVES: &[Op] = &[Op::Nop, Op::Const, Op::GlobalAddress, Op::ArrayAddress, Op::StringAddress];
        /// Its place is at the first number in `places`, plus the bits of its variable that the second lets through.
        static RULES: [[u32; 2]; Op::ALL.len()] =
            by_opcode!(|op| if matches!(op, Op::Load) { [2, u32::MAX] } else { [op.is_among(LEAVES) as u32, 0] });

        self.places.clear();
        self.places.extend([Location::NONE, Location::LEAF]);
        self.places.extend_from_slice(&allocation.homes);
        let insts = function.all_insts();
        steps.resize(insts.len(), id(0));
        allocation.locations.resize(insts.len(), Location::NONE);
        let (places, locations, list, mut count) =
            (&self.places[..], &mut allocation.locations.as_mut_slice()[..insts.len()], &mut steps[..], 0);
        for at in 0..insts.len() {
            let [base, mask] = RULES[insts[at].op as usize];
            locations[at] = places[(base + (insts[at].args[1] & mask)) as usize];
            list[count] = id(at as u32);
            count += usize::from(base == 0);
        }
        steps.truncate(count);
    }

    /// For any step that the walk leaves.
    #[inline(never)]
    fn place_rare(&mut self, function: &Function, allocation: &mut Allocation, value: Value, free: &mut u32) {
        let (inst, result) = (function.insts[value], allocation.locations[value]);
        *free |= result.bit() & self.temporaries;
        if result == Location::NONE {
            allocation.locations[value] = Location::scratch(inst.ty);
        } else if result.0 >= Location::slot(function.variable_bytes).0 {
            self.free_slots.push_back((result, index(value) as u32));
        }
        if inst.op.has_arguments() {
            allocation.reserve_arguments(function, inst);
            allocation.saves.extend(Some((value, self.temporaries & !*free)).filter(|&(_, set)| set != 0));
        }
        let mut arguments = Arguments::default();
        function.for_each_operand(inst, |operand| {
            let ty = function.ty(operand);
            let wanted = if let Argument::Register(register) = arguments.next(ty) { register.bit() & *free } else { 0 };
            if allocation.locations[operand] == Location::NONE {
                let register = Location::lowest(if wanted != 0 { wanted } else { *free & allocatable(ty) });
                *free &= !register.bit();
                allocation.locations[operand] =
                    if register.is_register() { register } else { self.slot(allocation, value) };
            }
        });
    }

    /// A slot that nothing else has from here to `last_use`.
    #[cold]
    fn slot(&mut self, allocation: &mut Allocation, last_use: Value) -> Location {
        let reusable = self.free_slots.pop_front_if(|(_, defined)| *defined as usize >= index(last_use));
        reusable.map_or_else(|| allocation.new_slot(), |(slot, _)| slot)
    }
}

/// The backward walk over the steps, which it compacts toward their end.
#[derive(Clone, Copy)]
struct Walk {
    end: usize,
    first_kept: usize,
    free: u32,
    temporaries: u32,
    /// The first slot that is no variable's.
    own_slots: Location,
}

impl Walk {
    /// Places the operands of the commonest steps, and stops at any other.
    #[inline(never)]
    fn run(
        &mut self,
        insts: &[Inst],
        steps: &mut [Value],
        locations: &mut [Location],
        homes: &[Location],
    ) -> Option<Value> {
        let Walk { mut end, mut first_kept, mut free, temporaries, own_slots } = *self;
        let locations = &mut locations[..insts.len()];
        let rare = loop {
            let Some(&value) = steps.get(end.wrapping_sub(1)) else { break None };
            (end, first_kept) = (end - 1, first_kept - 1);
            steps[first_kept] = value;
            let (at, inst) = (index(value), &insts[index(value)]);
            let (first, second) = (inst.args[0] as usize, inst.args[1] as usize);
            if inst.op.is_binary() {
                let (result, left, right) = (locations[at], locations[first], locations[second]);
                let result_bit = result.bit() & temporaries;
                let choices = (free | result_bit) & allocatable(insts[first].ty);
                // Most instructions overwrite their first operand, so the second keeps clear of the result.
                let can_swap = inst.op.is_among(&[Op::Add, Op::Mul]) & (left != Location::NONE);
                let others = select_unpredictable(can_swap, choices, choices & choices.wrapping_sub(1) & !result_bit);
                let (for_left, for_right) = (lowest(choices), lowest(others));
                if for_right == 0 || result == Location::NONE || result.0 >= own_slots.0 || first == second {
                    break Some(value);
                }
                free = (free | result_bit)
                    ^ give(&mut locations[first], left, for_left)
                    ^ give(&mut locations[second], right, for_right);
                first_kept += usize::from(result == Location::FLAGS);
            } else if inst.op.is_among(&[Op::Store, Op::Branch, Op::Return]) {
                // The instruction just before may leave its result right where this one wants it.
                let (source, is_leaf) = (&insts[first], locations[first] != Location::NONE);
                let (wanted, can) = match inst.op {
                    Op::Store => (homes[second], true),
                    Op::Branch => (Location::FLAGS, source.op.is_comparison()),
                    _ => (RAX, !source.ty.is_float()),
                };
                if !is_leaf {
                    if !can || first + 1 != at {
                        break Some(value);
                    }
                    locations[first] = wanted;
                    first_kept += usize::from(inst.op == Op::Store);
                }
            } else if inst.op != Op::Jump {
                break Some(value);
            }
        };
        (self.end, self.first_kept, self.free) = (end, first_kept, free);
        rare
    }
}

/// The set of just the lowest register of `set`.
#[inline(always)]
fn lowest(set: u32) -> u32 {
    set & set.wrapping_neg()
}

/// Gives the one register of `set` to a value whose location is not `known` yet. Returns the set that it took.
#[inline(always)]
fn give(location: &mut Location, known: Location, set: u32) -> u32 {
    *location = select_unpredictable(known == Location::NONE, Location::lowest(set), known);
    select_unpredictable(known == Location::NONE, set, 0)
}
