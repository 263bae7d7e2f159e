//! Gives each web a register, densest first, and a slot to each that gets none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::occupancy::Occupancy;
use super::schedule::Schedule;
use super::web::{NONE, Range, Webs};
use crate::ir::{Function, Op, Value, id, index};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::{CALLEE_SAVED, Location, RDX, allocatable};

/// A push and a pop.
const COST_OF_SAVING: f32 = 2.0;
/// Webs are sorted only into classes, four for each doubling of their density.
const CLASSES: usize = 256;

#[derive(Default)]
pub struct Assigner {
    occupancy: Occupancy,
    /// The summed frequencies of the calls before each position.
    calls_before: Vec<f64>,
    /// Each leader and its class, in the order of their definitions.
    leaders: Vec<(Value, u8)>,
    queue: Vec<Value>,
    /// The slots in use, each with the position at which it is free again.
    slots: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Assigner {
    pub fn run(&mut self, function: &Function, schedule: &Schedule, webs: &mut Webs, allocation: &mut Allocation) {
        self.prepare(schedule);
        self.sort(webs);
        for at in 0..self.queue.len() {
            self.choose(function, webs, allocation, self.queue[at]);
        }
        self.slots.clear();
        for at in 0..self.leaders.len() {
            self.spill(function, webs, allocation, self.leaders[at].0);
        }
        // A leader comes before the rest of its web.
        for (value, web) in (0..).map(id).zip(webs.webs.iter()) {
            allocation.locations[value] = allocation.locations[id(web.leader)];
        }
        if schedule.spans.iter().any(|span| span.loop_end != 0) {
            self.avoid_moves(function, schedule, webs, allocation);
        }
        // Nothing outlives a tail call, though an inexact range may span one.
        let returning = schedule.calls.iter().filter(|call| function.insts[call.value].op != Op::TailCall);
        let kept = returning.map(|call| (call.value, self.occupancy.at(call.position) & !CALLEE_SAVED));
        allocation.saves.extend(kept.filter(|&(_, set)| set != 0));
        allocation.most_saved = allocation.saves.iter().map(|(_, set)| set.count_ones()).max().unwrap_or(0);
        for (value, inst) in function.insts.iter().take_while(|(_, inst)| matches!(inst.op, Op::Param | Op::Nop)) {
            if allocation.locations[value].is_place() {
                allocation.parameters.push((inst.variable(), allocation.locations[value]));
            }
        }
    }

    fn prepare(&mut self, schedule: &Schedule) {
        self.occupancy.reset(schedule.position_count);
        schedule.divisions.iter().for_each(|&position| self.occupancy.mark(position, position + 1, RDX.bit()));
        self.calls_before.clear();
        let mut total = 0.0;
        for call in &schedule.calls {
            self.calls_before.resize(call.position as usize + 1, total);
            total += f64::from(call.frequency);
        }
        self.calls_before.push(total);
    }

    /// The summed frequencies of the calls in `range`.
    #[inline]
    fn calls_within(&self, range: Range) -> f64 {
        let before = |position: u32| self.calls_before[(position as usize).min(self.calls_before.len() - 1)];
        before(range.end) - before(range.start)
    }

    /// The density of a web is its weight over the root of its length. A busy loop's values then beat both those
    /// that only pass through and those that are merely short.
    fn sort(&mut self, webs: &Webs) {
        let mut starts = [0u32; CLASSES + 1];
        self.leaders.clear();
        for (value, web) in
            (0..).zip(webs.webs.iter()).filter(|(value, web)| web.range_count > 0 && web.leader == *value)
        {
            let length: u32 = webs.ranges_of(id(value)).map(|range| range.end - range.start).sum();
            let squared = web.weight * web.weight / length as f32;
            let class = (squared.to_bits() >> 22).saturating_sub(2 * (127 - 40)).min(CLASSES as u32 - 1) as u8;
            starts[usize::from(!class) + 1] += 1;
            self.leaders.push((id(value), !class));
        }
        self.queue.clear();
        self.queue.resize(self.leaders.len(), id(0));
        for class in 1..CLASSES {
            starts[class] += starts[class - 1];
        }
        for &(value, class) in &self.leaders {
            self.queue[starts[usize::from(class)] as usize] = value;
            starts[usize::from(class)] += 1;
        }
    }

    #[inline]
    fn choose(&mut self, function: &Function, webs: &mut Webs, allocation: &mut Allocation, leader: Value) {
        let (web, mut free, mut calls) = (webs.webs[leader], allocatable(function.ty(leader)), 0.0);
        if web.weight <= 0.0 && function.insts[leader].op.is_static_address() {
            return;
        }
        for range in webs.ranges_of(leader) {
            free &= !self.occupancy.within(range.start, range.end);
            calls += self.calls_within(range);
        }
        let mut register_of =
            |value: u32| if value == NONE { 0 } else { allocation.locations[webs.leader(id(value))].bit() };
        let hints = [register_of(web.source), register_of(web.user), web.suggestion.bit()];

        let (caller_saved, paid_for) = (free & !CALLEE_SAVED, free & CALLEE_SAVED & allocation.used_registers);
        let cost_across_calls = 2.0 * calls as f32;
        let choices = if calls == 0.0 {
            if caller_saved | paid_for != 0 { caller_saved | paid_for } else { free }
        } else if paid_for != 0 {
            paid_for
        } else if free & CALLEE_SAVED != 0 && web.weight >= COST_OF_SAVING {
            free & CALLEE_SAVED
        } else if cost_across_calls < web.weight {
            caller_saved
        } else {
            0
        };
        let preferences = [hints[0], hints[1], hints[2], !CALLEE_SAVED & !RDX.bit(), !CALLEE_SAVED, !0];
        let Some(set) = preferences.into_iter().map(|set| set & choices).find(|&set| set != 0) else { return };
        let register = Location::lowest(set);
        webs.ranges_of(leader).for_each(|range| self.occupancy.mark(range.start, range.end, register.bit()));
        allocation.locations[leader] = register;
        allocation.used_registers |= register.bit();
    }

    #[inline]
    fn spill(&mut self, function: &Function, webs: &Webs, allocation: &mut Allocation, leader: Value) {
        if allocation.locations[leader] != Location::NONE {
            return;
        }
        if function.insts[leader].op.is_static_address() {
            allocation.locations[leader] = Location::LEAF;
            return;
        }
        let (start, end) =
            (webs.ranges[index(leader)].start, webs.ranges_of(leader).last().map_or(0, |range| range.end));
        let slot = match self.slots.peek_mut().filter(|soonest| soonest.0.0 <= start) {
            Some(soonest) => Location(std::collections::binary_heap::PeekMut::pop(soonest).0.1),
            None => allocation.new_slot(),
        };
        self.slots.push(Reverse((end, slot.0)));
        allocation.locations[leader] = slot;
    }

    /// Temporaries choose before the webs that they flow into. In loops, each now takes its user's register if it can.
    fn avoid_moves(&mut self, function: &Function, schedule: &Schedule, webs: &Webs, allocation: &mut Allocation) {
        for &(value, _) in self.leaders.iter().rev() {
            let (web, range, own) = (webs.webs[value], webs.ranges[index(value)], allocation.locations[value]);
            let span = schedule.spans[id(schedule.block_of[value])];
            let is_temporary = web.range_count == 1 && range.end < span.end && function.insts[value].op != Op::Phi;
            if !is_temporary || span.frequency == 1.0 || web.user == NONE || !own.is_register() {
                continue;
            }
            let wanted = allocation.locations[id(web.user)];
            if wanted.bit() & allocatable(function.ty(value)) & !self.occupancy.within(range.start, range.end) != 0
                && self.calls_within(range) == 0.0
            {
                self.occupancy.unmark(range.start, range.end, own.bit());
                self.occupancy.mark(range.start, range.end, wanted.bit());
                allocation.locations[value] = wanted;
            }
        }
    }
}
