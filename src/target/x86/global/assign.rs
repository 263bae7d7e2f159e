//! Gives each web a register if one is free for its whole life, and worth having.

use super::loop_nest::BASE_FREQUENCY;
use super::occupancy::Occupancy;
use super::priority::Priorities;
use super::schedule::Schedule;
use super::shared;
use super::spill::Spiller;
use super::web::{LiveRange, Webs};
use crate::ir::{Function, Inst, Op, Table, Value, id, index};
use crate::target::x86::abi::{CALLEE_SAVED, CALLER_SAVED};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::{Location, RBP, RDX};
use crate::target::x86::registers::{RegisterSet, allocatable};

/// A store and a load: once for a callee-saved register, and at each call for a caller-saved one.
const COST_OF_SAVING: f32 = 2.0;

/// The order of preference for a web that can follow none of its hints. `rdx`, which division overwrites, is
/// the last of the caller-saved registers, and a callee-saved one is best left to a web that crosses calls.
const PREFERENCE: [RegisterSet; 2] = [CALLER_SAVED.without(RegisterSet::of(RDX)), CALLER_SAVED];

#[derive(Default)]
pub struct Assigner {
    /// The calls that must save caller-saved registers, in order, each with those.
    pub saves: Vec<(Value, RegisterSet)>,
    priorities: Priorities,
    occupancy: Occupancy,
    call_frequencies: CallFrequencies,
    spiller: Spiller,
    access_counts: Vec<u32>,
}

impl Assigner {
    #[inline(never)]
    pub fn run(
        &mut self,
        function: &Function,
        schedule: &Schedule,
        webs: &mut Webs,
        locations: &mut Table<Inst, Location>,
        allocation: &mut Allocation,
    ) {
        self.occupancy.reset(schedule.position_count);
        for &position in &schedule.rdx_clobbers {
            self.occupancy.occupy(position, position + 1, RDX);
        }
        if function.has_dynamic_stack {
            self.occupancy.occupy(0, schedule.position_count, RBP);
        }
        self.call_frequencies.compute(schedule);
        self.priorities.sort(webs);
        allocation.used_registers = self.give_registers(function, webs, locations, allocation.used_registers);
        if function.is_region() {
            shared::place(function, webs, locations, &mut self.access_counts);
        }
        self.spiller.run(function, webs, self.priorities.leaders(), locations, allocation);
        for &value in &webs.joined {
            locations[value] = locations[id(webs.webs[value].leader)];
        }
        if schedule.has_loops {
            self.avoid_moves(function, schedule, webs, locations);
        }
        self.list_saves(function, schedule);
        allocation.most_saved = self.saves.iter().map(|(_, saved)| saved.len()).max().unwrap_or(0);
    }

    /// Adds the registers that it gives to `used`, and returns that.
    #[inline(never)]
    fn give_registers(
        &mut self,
        function: &Function,
        webs: &Webs,
        locations: &mut [Location],
        mut used: RegisterSet,
    ) -> RegisterSet {
        for at in 0..self.priorities.densest_first.len() {
            let leader = self.priorities.densest_first[at];
            if let Some(register) = self.choose(function, webs, locations, used, leader) {
                webs.for_each_range(leader, |range| self.occupancy.occupy(range.start, range.end, register));
                locations[index(leader)] = register;
                used |= RegisterSet::of(register);
            }
        }
        used
    }

    /// `used` has the registers that other webs have taken, anywhere in the function.
    #[inline(always)]
    fn choose(
        &self,
        function: &Function,
        webs: &Webs,
        locations: &[Location],
        used: RegisterSet,
        leader: Value,
    ) -> Option<Location> {
        let (web, mut free, mut calls) = (&webs.webs[leader], allocatable(function.ty(leader)), 0.0);
        if web.weight <= 0.0 && function.insts[leader].op.is_static_address() {
            return None;
        }
        webs.for_each_range(leader, |range| {
            free -= self.occupancy.within(range.start, range.end);
            calls += self.call_frequencies.within(range);
        });
        let register_of = |value: u32| RegisterSet::of(locations[webs.webs[id(value)].leader as usize]);
        let hints = [register_of(web.input_hint), register_of(web.user_hint), RegisterSet::of(web.abi_hint)];

        let (caller_saved, callee_saved) = (free & CALLER_SAVED, free & CALLEE_SAVED);
        let already_pushed = callee_saved & used;
        let choices = if calls == 0.0 {
            (caller_saved | already_pushed).or(free)
        } else if !already_pushed.is_empty() {
            already_pushed
        } else if !callee_saved.is_empty() && web.weight >= COST_OF_SAVING {
            callee_saved
        } else if COST_OF_SAVING * (calls as f32) < web.weight {
            caller_saved
        } else {
            RegisterSet::EMPTY
        };
        let prefer = |rest: RegisterSet, set: &RegisterSet| (*set & choices).or(rest);
        hints.iter().rfold(PREFERENCE.iter().rfold(choices, prefer), prefer).lowest()
    }

    /// Temporaries choose before the webs that they flow into. In loops, each now takes its user's register if it can.
    fn avoid_moves(
        &mut self,
        function: &Function,
        schedule: &Schedule,
        webs: &Webs,
        locations: &mut Table<Inst, Location>,
    ) {
        for value in self.priorities.leaders().rev() {
            let block = &schedule.blocks[id(schedule.block_of[value])];
            if block.frequency == BASE_FREQUENCY {
                continue;
            }
            let (web, range, own) = (&webs.webs[value], webs.ranges[index(value)], locations[value]);
            let is_temporary = (web.range_count == 1) & (range.end < block.end) & (function.insts[value].op != Op::Phi);
            let wanted = locations[id(web.user_hint)];
            if !(is_temporary & own.is_register() & wanted.is_register() & (wanted != own)) {
                continue;
            }
            let free = allocatable(function.ty(value)) - self.occupancy.within(range.start, range.end);
            if free.contains(wanted) && self.call_frequencies.within(range) == 0.0 {
                self.occupancy.vacate(range.start, range.end, own);
                self.occupancy.occupy(range.start, range.end, wanted);
                locations[value] = wanted;
            }
        }
    }

    fn list_saves(&mut self, function: &Function, schedule: &Schedule) {
        // Nothing outlives a tail call, though an inexact range may span one.
        let returning = schedule.calls.iter().filter(|call| function.insts[call.value].op != Op::TailCall);
        let saves = returning.map(|call| (call.value, self.occupancy.at(call.position) & CALLER_SAVED));
        self.saves.clear();
        self.saves.extend(saves.filter(|(_, saved)| !saved.is_empty()));
    }
}

/// The summed frequencies of the calls before each position, up to the one after the last call.
#[derive(Default)]
struct CallFrequencies {
    before: Vec<f64>,
}

impl CallFrequencies {
    fn compute(&mut self, schedule: &Schedule) {
        self.before.clear();
        let mut total = 0.0;
        for call in &schedule.calls {
            self.before.resize(call.position as usize + 1, total);
            total += f64::from(call.frequency);
        }
        self.before.push(total);
    }

    #[inline]
    fn within(&self, range: LiveRange) -> f64 {
        let before = |position: u32| self.before[(position as usize).min(self.before.len() - 1)];
        before(range.end) - before(range.start)
    }
}
