//! Splits webs at innermost loops. One that got no register, and is busy in such a loop, gets one for just that loop:
//! a free one, or that of a web that is idler there, which waits in memory meanwhile.
//!
//! Nothing else moves, so each exchange is a gain by itself. The edges into and out of the loop make the copies.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::assign::COST_OF_SAVING;
use super::call_frequencies::CallFrequencies;
use super::frequency::ROUNDS;
use super::loop_uses::LoopUses;
use super::occupancy::Occupancy;
use super::range_index::RangeIndex;
use super::schedule::{Schedule, ScheduledBlock};
use super::splits::{Split, Splits};
use super::web::{LiveRange, NIL, Webs};
use crate::ir::{BlockKind, Function, Loop, Loops, Value, id, index};
use crate::target::x86::abi::{CALLEE_SAVED, CALLER_SAVED};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::{Location, REGISTER_COUNT};
use crate::target::x86::registers::{RegisterSet, allocatable};

/// Many loops end sooner than their frequencies say, and their edges then cost more.
const CAUTIOUS_ROUNDS: f32 = 0.75 * ROUNDS;
/// How many webs may ask one loop for a register.
const MOST_ASKING: usize = REGISTER_COUNT as usize;

/// The web that has each register as a loop begins.
type Holders = [Option<Value>; REGISTER_COUNT as usize];

#[derive(Default)]
pub struct Splitter {
    uses: LoopUses,
    /// The innermost loops, each with the position of its start.
    innermost: Vec<(u32, Loop, Holders)>,
    /// The bits of each web's gain, which order as the numbers do.
    asking: Vec<(Reverse<u32>, Value)>,
    /// The slot of each web that has had to wait in one.
    slots: FxHashMap<Value, Location>,
}

/// An allocation in which every web has its location.
pub struct Placed<'a> {
    pub function: &'a Function,
    pub schedule: &'a Schedule,
    pub webs: &'a Webs,
    pub locations: &'a [Location],
    pub calls: &'a CallFrequencies,
    pub occupancy: &'a mut Occupancy,
    pub allocation: &'a mut Allocation,
}

/// The loop that is being split.
struct Visit<'a> {
    positions: Range<u32>,
    /// How often it is entered.
    entries: f32,
    holders: &'a mut Holders,
    uses: &'a LoopUses,
}

impl Splitter {
    #[inline(never)]
    pub fn run(
        &mut self,
        mut placed: Placed,
        loops: &Loops,
        leaders: impl Iterator<Item = Value>,
        splits: &mut Splits,
    ) {
        let Placed { function, schedule, webs, locations, .. } = placed;
        self.find_holders(&placed, loops, leaders);
        self.uses.reset(function);
        self.slots.clear();
        splits.ranges.reset(webs);
        let Splitter { uses, innermost, asking, slots } = self;
        let (mut next_block, mut steps) = (0, 0..0);
        for (start, found, holders) in innermost {
            let step_count = |blocks: &[ScheduledBlock]| blocks.iter().map(|it| it.step_count as usize).sum::<usize>();
            let (header, end) = (index(found.header), index(found.end));
            steps.start = steps.end + step_count(&schedule.blocks.as_slice()[next_block..header]);
            (steps.end, next_block) = (steps.start + step_count(&schedule.blocks.as_slice()[header..end]), end);
            uses.count(function, schedule, webs, locations, found, steps.clone());

            let positions = *start..schedule.blocks[id(end as u32 - 1)].end;
            let mut visit =
                Visit { positions, entries: schedule.blocks[found.header].frequency / CAUTIOUS_ROUNDS, holders, uses };
            placed.list_asking(&visit, &mut splits.ranges, asking);
            let first = splits.all.len();
            for &(Reverse(gain), leader) in asking.iter() {
                let gain = f32::from_bits(gain);
                let mut register = placed.free_register(&visit, &mut splits.ranges, leader, gain);
                if register.is_none()
                    && let Some(holder) = placed.evict(&mut visit, &mut splits.ranges, leader, gain)
                {
                    let inst = &function.insts[holder];
                    let is_address = inst.op.is_static_address();
                    let new_place =
                        || if is_address { Location::LEAF } else { placed.allocation.add_slot_for(inst.ty) };
                    let place = *slots.entry(holder).or_insert_with(new_place);
                    splits.all.push(Split { leader: holder, place, is_written: true });
                    register = Some(locations[index(holder)]);
                }
                let Some(register) = register else { continue };
                for range in splits.ranges.within(webs, leader, &visit.positions) {
                    placed.occupancy.occupy(range.start, range.end, register);
                }
                placed.allocation.used_registers |= RegisterSet::of(register);
                splits.all.push(Split { leader, place: register, is_written: uses.of(leader).is_written });
            }
            if splits.all.len() > first {
                splits.all[first..].iter().for_each(|split| _ = uses.list(split.leader));
                splits.add_loop(function, webs, found, first, &uses.values);
            }
        }
    }

    fn find_holders(&mut self, placed: &Placed, loops: &Loops, leaders: impl Iterator<Item = Value>) {
        let is_worthy = |it: &&Loop| it.is_innermost && placed.function.blocks[it.header].kind != BlockKind::Doomed;
        let entry = |found: &Loop| (placed.schedule.blocks[found.header].start, *found, [None; _]);
        self.innermost.clear();
        self.innermost.extend(loops.all.iter().filter(is_worthy).map(entry));
        // Leaders come in the order of their starts, and most end before the next loop.
        let mut next = 0;
        for leader in leaders {
            let range = placed.webs.ranges[index(leader)];
            while self.innermost.get(next).is_some_and(|&(start, ..)| start < range.start) {
                next += 1;
            }
            let Some(&(start, ..)) = self.innermost.get(next) else { return };
            if (range.end <= start) & (range.next == NIL) || !placed.locations[index(leader)].is_register() {
                continue;
            }
            placed.webs.for_each_range(leader, |range| {
                let first = self.innermost.partition_point(|&(start, ..)| start < range.start);
                for (_, _, holders) in self.innermost[first..].iter_mut().take_while(|(start, ..)| *start < range.end) {
                    holders[placed.locations[index(leader)].0 as usize] = Some(leader);
                }
            });
        }
    }
}

impl Placed<'_> {
    /// Lists the webs that would gain most from a register in the loop, best first.
    fn list_asking(&self, visit: &Visit, ranges: &mut RangeIndex, asking: &mut Vec<(Reverse<u32>, Value)>) {
        asking.clear();
        for &value in &visit.uses.values {
            let (usage, location) = (visit.uses.of(value), self.locations[index(value)]);
            // The step that would make an address is gone.
            if usage.weight == 0.0 || location.is_register() || (location == Location::LEAF && usage.is_written) {
                continue;
            }
            let extent_start = self.webs.ranges[index(value)].start;
            let enters = extent_start < visit.positions.start;
            let leaves = usage.is_written
                && (enters || ranges.within(self.webs, value, &(visit.positions.end..u32::MAX)).next().is_some());
            let gain = usage.weight - visit.entries * f32::from(u8::from(enters) + u8::from(leaves));
            asking.extend((gain > 0.0).then_some((Reverse(gain.to_bits()), value)));
        }
        asking.sort_unstable();
        asking.truncate(MOST_ASKING);
    }

    /// The registers that are free for `ranges`, and the frequency of the calls there.
    fn survey(&self, leader: Value, ranges: impl Iterator<Item = LiveRange>) -> (RegisterSet, f32) {
        ranges.fold((allocatable(self.function.ty(leader)), 0.0), |(free, calls), range| {
            (free - self.occupancy.within(range.start, range.end), calls + self.calls.within(range) as f32)
        })
    }

    /// One that costs less than `gain`.
    fn free_register(&self, visit: &Visit, ranges: &mut RangeIndex, leader: Value, gain: f32) -> Option<Location> {
        let (free, calls) = self.survey(leader, ranges.within(self.webs, leader, &visit.positions));
        let offers = [
            (free & CALLER_SAVED, COST_OF_SAVING * calls),
            (free & CALLEE_SAVED & self.allocation.used_registers, 0.0),
            (free & CALLEE_SAVED, COST_OF_SAVING),
        ];
        let affordable = offers.into_iter().filter(|&(registers, cost)| !registers.is_empty() && cost < gain);
        affordable.min_by(|one, other| one.1.total_cmp(&other.1))?.0.lowest()
    }

    /// Frees a register for the web from the holder that loses least, if that is less than `gain`, and returns that.
    fn evict(&mut self, visit: &mut Visit, ranges: &mut RangeIndex, leader: Value, gain: f32) -> Option<Value> {
        loop {
            let class = allocatable(self.function.ty(leader)).iter();
            let held = class.filter_map(|register| Some((register, visit.holders[register.0 as usize]?)));
            let loss = |holder: Value| visit.uses.of(holder).weight + COST_OF_SAVING * visit.entries;
            let (register, holder) = held.min_by(|one, other| loss(one.1).total_cmp(&loss(other.1)))?;
            if loss(holder) >= gain {
                return None;
            }
            // Each is tried once, which keeps this linear.
            visit.holders[register.0 as usize] = None;
            for range in ranges.within(self.webs, holder, &visit.positions) {
                self.occupancy.vacate(range.start, range.end, register);
            }
            self.occupancy.refresh(visit.positions.start, visit.positions.end);
            if self.survey(leader, ranges.within(self.webs, leader, &visit.positions)).0.contains(register) {
                return Some(holder);
            }
            for range in ranges.within(self.webs, holder, &visit.positions) {
                self.occupancy.occupy(range.start, range.end, register);
            }
        }
    }
}
