//! Gives each web a register if one is free for its whole life, and worth having.

use super::call_frequencies::CallFrequencies;
use super::frequency::BASE_FREQUENCY;
use super::occupancy::Occupancy;
use super::priority::Priorities;
use super::schedule::Schedule;
use super::shared;
use super::spill::Spiller;
use super::split::{Placed, Splitter};
use super::splits::Splits;
use super::sweep::Sweeper;
use super::web::Webs;
use crate::ir::{Function, Inst, Loops, Op, Table, Value, id, index};
use crate::target::x86::abi::{CALLEE_SAVED, CALLER_SAVED};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::{Location, RBP, RDX};
use crate::target::x86::registers::{RegisterSet, allocatable};

/// A store and a load: once for a callee-saved register, and at each call for a caller-saved one.
pub const COST_OF_SAVING: f32 = 2.0;
/// A web of up to this many positions may change its register to save a move.
const LONGEST_TEMPORARY: u32 = 32;

/// The order of preference for a web that can follow none of its hints. `rdx`, which division overwrites, is
/// the last of the caller-saved registers, and a callee-saved one is best left to a web that crosses calls.
const PREFERENCE: [RegisterSet; 2] = [CALLER_SAVED.without(RegisterSet::of(RDX)), CALLER_SAVED];

#[derive(Default)]
pub struct Assigner {
    /// The calls that must save caller-saved registers, in order, each with those.
    pub saves: Vec<(Value, RegisterSet)>,
    pub splits: Splits,
    priorities: Priorities,
    occupancy: Occupancy,
    call_frequencies: CallFrequencies,
    spiller: Spiller,
    splitter: Splitter,
    access_counts: Vec<u32>,
}

impl Assigner {
    #[inline(never)]
    pub fn run(
        &mut self,
        function: &Function,
        (schedule, loops): (&Schedule, &Loops),
        sweeper: &mut Sweeper,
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
        for &(range, taken) in sweeper.taken.iter().filter(|(_, taken)| !taken.is_empty()) {
            self.occupancy.occupy_all(range.start, range.end, taken);
        }
        self.call_frequencies.compute(schedule);
        self.priorities.sort(webs);
        allocation.used_registers = self.give_registers(function, webs, locations, allocation.used_registers);
        if schedule.has_loops {
            self.avoid_moves(function, schedule, webs, locations);
        }
        if function.is_region() {
            shared::place(function, webs, locations, &mut self.access_counts);
        }
        sweeper.give_homes(webs, &mut self.spiller, locations, allocation);
        self.spiller.run(function, webs, self.priorities.leaders(), locations, allocation);
        for &value in &webs.joined {
            locations[value] = locations[id(webs.webs[value].leader)];
        }
        self.splits.clear();
        let leaders = || self.priorities.leaders();
        if schedule.has_loops && leaders().any(|leader| !locations[leader].is_register()) {
            let (calls, occupancy) = (&self.call_frequencies, &mut self.occupancy);
            let placed = Placed { function, schedule, webs, locations, calls, occupancy, allocation };
            self.splitter.run(placed, loops, leaders(), &mut self.splits);
        }
        self.list_saves(function, schedule);
        allocation.most_saved = self.saves.iter().map(|(_, saved)| saved.len()).max().unwrap_or(0);
    }

    pub fn taken_at(&self, position: u32) -> RegisterSet {
        self.occupancy.at(position)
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
        let hints = [
            register_of(web.input_hints[0]) | register_of(web.input_hints[1]),
            register_of(web.user_hint),
            RegisterSet::of(web.abi_hint),
        ];

        let (caller_saved, callee_saved) = (free & CALLER_SAVED, free & CALLEE_SAVED);
        let already_pushed = callee_saved & used;
        let choices = if calls == 0.0 {
            (caller_saved | already_pushed).or(free)
        } else if !already_pushed.is_empty() {
            already_pushed
        } else if (calls as f32) < BASE_FREQUENCY
            && !caller_saved.is_empty()
            && COST_OF_SAVING * (calls as f32) < web.weight
        {
            // Saving it at calls that are seldom made costs less than a push in every run.
            caller_saved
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

    /// Temporaries choose before the longer webs that they flow from and into. In loops, each now takes the register of one
    /// if it can.
    #[inline(never)]
    fn avoid_moves(&mut self, function: &Function, schedule: &Schedule, webs: &Webs, locations: &mut [Location]) {
        for value in self.priorities.leaders().rev() {
            if schedule.blocks[id(schedule.block_of[value])].frequency <= BASE_FREQUENCY {
                continue;
            }
            let (web, own) = (&webs.webs[value], RegisterSet::of(locations[index(value)]));
            let register_of = |value: u32| RegisterSet::of(locations[webs.webs[id(value)].leader as usize]);
            let user = register_of(web.user_hint) | RegisterSet::of(web.abi_hint);
            let wanted = user | register_of(web.input_hints[0]) | register_of(web.input_hints[1]);
            let range = webs.ranges[index(value)];
            let is_temporary = (web.range_count == 1) & (range.end - range.start <= LONGEST_TEMPORARY);
            if !is_temporary | own.is_empty() | !(own & user.or(wanted)).is_empty() | wanted.is_empty() {
                continue;
            }
            let free = allocatable(function.ty(value)) - self.occupancy.within(range.start, range.end);
            let better = (free & user).or(if (own & wanted).is_empty() { free & wanted } else { RegisterSet::EMPTY });
            if let Some(register) = better.lowest().filter(|_| self.call_frequencies.within(range) == 0.0) {
                self.occupancy.vacate(range.start, range.end, locations[index(value)]);
                self.occupancy.occupy(range.start, range.end, register);
                locations[index(value)] = register;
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
