//! Places the floats of a crowded [stretch](super::stretch) in one sweep, evicting the one whose next use is furthest.
//!
//! It takes only those that live within the stretch and meet no phi. One that is ever evicted is stored just after its
//! definition, so its *home* is good on every path, and neither an eviction nor an edge needs code.

use super::change::{Change, ChangeKind};
use super::reads::for_each_read;
use super::schedule::{Schedule, is_commutative};
use super::spill::{NearSlots, Spiller};
use super::stretch::Stretch;
use super::web::{LiveRange, NIL, Webs, spare_value};
use crate::ir::{Cfg, Function, Inst, Op, Part, Table, Type, Value, by_opcode, id, index};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::{Location, REGISTERS_PER_CLASS, XMM15};
use crate::target::x86::registers::{RegisterSet, allocatable};

/// A value is loaded from its home if it is read again within this many instructions. Otherwise the home is an operand.
const SOON: u32 = 40;
/// An operand that is not read again within this many is overwritten, as it would soon be evicted.
const LATE: u32 = 64;

static CAN_SWAP: [bool; Op::ALL.len()] = by_opcode!(|op| is_commutative(op));

const NEVER: u32 = u32::MAX;
const REGISTERS: usize = REGISTERS_PER_CLASS as usize;

/// What the sweep knows of a value. Times are the indices of instructions.
#[derive(Clone, Copy)]
struct Track {
    next_use: u32,
    /// The number of its register, or [`Track::NO_REGISTER`].
    register: u8,
    meets_phi: bool,
    needs_home: bool,
    /// How often its home is read.
    home_reads: u8,
}

impl Track {
    const NO_REGISTER: u8 = number_of(XMM15) as u8;
}

const fn number_of(register: Location) -> usize {
    register.0 as usize % REGISTERS
}

/// The commonest step. It has exactly two [`Read`]s.
#[inline(always)]
fn is_arithmetic(inst: &Inst) -> bool {
    inst.op.is_among(&[Op::Add, Op::Sub, Op::Mul, Op::Div]) & inst.ty.is_float()
}

/// Orders registers by the next uses of their values, and tells which each is. It is signed, as SSE2 compares those.
#[inline(always)]
fn due(next_use: u32, number: usize) -> i32 {
    (next_use.min(i32::MAX as u32 / REGISTERS as u32) as usize * REGISTERS + number) as i32
}

/// A use of a float, and the time of the one after it.
#[derive(Clone, Copy)]
struct Read {
    value: u32,
    next_use: u32,
}

#[derive(Default)]
pub struct Sweeper {
    /// Its place is [`Location::NONE`] where a change means the value's home, until [`Sweeper::finish`].
    pub changes: Vec<Change>,
    /// The registers that the swept values take, between one call and the next.
    pub taken: Vec<(LiveRange, RegisterSet)>,
    tracks: Table<Inst, Track>,
    /// Those of the current stretch from the last to the first.
    reads: Vec<Read>,
}

struct Sweep<'a> {
    function: &'a Function,
    webs: &'a mut Webs,
    locations: &'a mut [Location],
    tracks: &'a mut [Track],
    reads: &'a [Read],
    changes: &'a mut Vec<Change>,
    /// The position at which the stretch ends.
    end: u32,
    block: u32,
    next_call: u32,
    free: RegisterSet,
    taken: RegisterSet,
    /// For each register that is not free: its value, and the block in which that was loaded from its home, or zero.
    holders: [u32; REGISTERS],
    loaded_in: [u32; REGISTERS],
    /// The [`due`] of each register, or zero if it has no value.
    dues: [i32; REGISTERS],
}

impl Sweeper {
    /// Takes the values that it places out of `webs`. Those that need a home are left as [`Location::NONE`].
    pub fn run(
        &mut self,
        function: &Function,
        cfg: &Cfg,
        schedule: &Schedule,
        stretches: &[Stretch],
        webs: &mut Webs,
        locations: &mut [Location],
    ) {
        self.changes.clear();
        self.taken.clear();
        if stretches.is_empty() {
            return;
        }
        let unseen =
            Track { next_use: NEVER, register: Track::NO_REGISTER, meets_phi: false, needs_home: false, home_reads: 0 };
        self.tracks.reset(spare_value(function) as usize + 1, unseen);
        function.phi_inputs.iter().for_each(|input| self.tracks[input.value].meets_phi = true);
        for stretch in stretches {
            self.list_reads(function, &schedule.steps[stretch.steps.clone()], locations);
            let Sweeper { changes, taken, tracks, reads } = self;
            let sweep = Sweep {
                function,
                webs,
                locations,
                tracks,
                reads,
                changes,
                end: stretch.positions.end,
                block: 0,
                next_call: NEVER,
                free: allocatable(Type::F64),
                taken: RegisterSet::EMPTY,
                holders: [0; _],
                loaded_in: [0; _],
                dues: [0; _],
            };
            sweep.stretch(cfg, schedule, stretch, taken);
        }
    }

    /// It leaves each float with the time of its first use.
    #[inline(never)]
    fn list_reads(&mut self, function: &Function, steps: &[Value], locations: &[Location]) {
        let (Sweeper { tracks, reads, .. }, insts) = (self, function.all_insts());
        let tracks = tracks.as_mut_slice();
        reads.clear();
        for &step in steps.iter().rev() {
            let inst = &insts[index(step)];
            let mut read = |value: u32| Read {
                value,
                next_use: std::mem::replace(&mut tracks[value as usize].next_use, index(step) as u32),
            };
            if is_arithmetic(inst) {
                let is_folded = |it: Value| matches!(locations[index(it)], Location::FLAGS | Location::FOLDED);
                let is_load = |it: Value| insts[index(it)].op.is_among(&[Op::LoadElement, Op::LoadGlobal]);
                debug_assert!(inst.operands().all(|it| is_load(it) || !is_folded(it)), "it may hide a read of a float");
                reads.extend([inst.left(), inst.right()].map(|operand| read(index(operand) as u32)));
                continue;
            }
            for_each_read(function, |value| locations[value as usize], inst, &mut |value| {
                if insts[value as usize].ty.is_float() {
                    reads.push(read(value));
                }
            });
        }
    }

    /// Gives a slot to each value that still needs a home, and drops the stores of the others.
    #[inline(never)]
    pub fn give_homes(
        &mut self,
        webs: &Webs,
        spiller: &mut Spiller,
        locations: &mut [Location],
        allocation: &mut Allocation,
    ) {
        if self.changes.is_empty() {
            return;
        }
        let (changes, tracks, mut count) = (&mut self.changes[..], self.tracks.as_slice(), 0);
        for at in 0..changes.len() {
            changes[count] = changes[at];
            count += usize::from(tracks[index(changes[at].value)].needs_home);
        }
        self.changes.truncate(count);
        spiller.clear();
        // Each home has two changes or more.
        let mut near = NearSlots::new(count / 2, allocation);
        for &Change { value, .. } in self.changes.iter().filter(|change| change.kind == ChangeKind::Store) {
            if locations[index(value)] == Location::NONE {
                let (life, accesses) = (webs.extent(value), 1 + u32::from(self.tracks[value].home_reads));
                let offered = near.offer(life.clone(), accesses);
                locations[index(value)] = offered.unwrap_or_else(|| spiller.slot_for(Type::F64, life, allocation));
            }
        }
    }

    /// Once the homes in `locations` are settled, moves them to the changes. Each value then starts in its register.
    pub fn finish(&mut self, locations: &mut [Location]) {
        // A value's store is the first of its changes, and holds that register.
        for change in self.changes.iter_mut().rev() {
            let location = &mut locations[index(change.value)];
            match change.kind {
                ChangeKind::Store => std::mem::swap(&mut change.place, location),
                ChangeKind::Relocate => change.place = *location,
                ChangeKind::Load => {}
            }
        }
    }
}

impl Sweep<'_> {
    #[inline(never)]
    fn stretch(mut self, cfg: &Cfg, schedule: &Schedule, stretch: &Stretch, taken: &mut Vec<(LiveRange, RegisterSet)>) {
        if stretch.blocks.start == 0 && self.function.region.part == Part::Later {
            self.leave_imports_at_home();
        }
        let mut calls =
            &schedule.calls[schedule.calls.partition_point(|call| call.position < stretch.positions.start)..];
        let (mut steps, mut start) = (&schedule.steps[stretch.steps.clone()], stretch.positions.start);
        self.next_call = calls.first().map_or(NEVER, |call| index(call.value) as u32);
        for block in stretch.blocks.clone() {
            self.enter(block, cfg);
            let own;
            (own, steps) = steps.split_at(schedule.blocks[id(block)].step_count as usize);
            for &step in own {
                let (now, inst) = (index(step) as u32, &self.function.all_insts()[index(step)]);
                if is_arithmetic(inst) {
                    self.arithmetic(step, inst);
                    continue;
                }
                self.read_operands(now);
                if now == self.next_call {
                    let end = calls.split_off_first().expect("this is the next call").position;
                    (allocatable(Type::F64) - self.free).iter().for_each(|register| self.evict(register, now + 1));
                    taken.push((LiveRange { start, end, next: NIL }, std::mem::take(&mut self.taken)));
                    (start, self.next_call) = (end + 1, calls.first().map_or(NEVER, |call| index(call.value) as u32));
                }
                if inst.ty.is_float() && self.takes(step) {
                    let (first, second) = inst.operand_pair(spare_value(self.function));
                    let overwrites = inst.op.is_binary() || inst.op.is_unary();
                    let register = if overwrites {
                        self.register_for(inst.op, first, second, now)
                    } else {
                        self.any_of(self.free)
                    };
                    self.define(step, register);
                }
            }
        }
        taken.push((LiveRange { start, end: self.end, next: NIL }, self.taken));
    }

    #[inline(always)]
    fn takes(&self, float: Value) -> bool {
        let (range_count, first) = (self.webs.webs[float].range_count, self.webs.ranges[index(float)]);
        let end = if range_count > 1 { self.webs.extent(float).end } else { first.end };
        (range_count > 0) & (end <= self.end) & !self.tracks[index(float)].meets_phi
    }

    fn leave_imports_at_home(&mut self) {
        for (value, inst) in self.function.insts.entries().take_while(|(_, it)| matches!(it.op, Op::Param | Op::Nop)) {
            if inst.ty.is_float() && self.takes(value) {
                self.locations[index(value)] = Location::shared(self.function.region.slots[inst.variable()].before);
                (self.tracks[index(value)].needs_home, self.webs.webs[value].range_count) = (true, 0);
            }
        }
    }

    /// A load counts only until some edge passes over it.
    fn enter(&mut self, block: u32, cfg: &Cfg) {
        self.block = block;
        let Some(&earliest) = cfg.predecessors(id(block)).first() else { return };
        for register in (allocatable(Type::F64) - self.free).iter() {
            if self.loaded_in[number_of(register)] > index(earliest) as u32 {
                self.evict(register, self.function.blocks[id(block)].start);
            }
        }
    }

    #[inline(always)]
    fn arithmetic(&mut self, step: Value, inst: &Inst) {
        let (rest, &[first, second]) = self.reads.split_last_chunk().expect("each operand has a read");
        let now = index(step) as u32;
        self.reads = rest;
        let dying = self.read(second, now) | self.read(first, now);
        self.free |= dying;
        if self.takes(step) {
            self.define(step, self.register_for(inst.op, first.value, second.value, now));
        }
    }

    fn read_operands(&mut self, now: u32) {
        let mut dying = RegisterSet::EMPTY;
        while let Some((&read, rest)) = self.reads.split_last()
            && self.tracks[read.value as usize].next_use == now
        {
            self.reads = rest;
            dying |= self.read(read, now);
        }
        self.free |= dying;
    }

    /// Returns the value's register if it dies here. That is not yet free for loading another operand.
    #[inline(always)]
    fn read(&mut self, Read { value, next_use }: Read, now: u32) -> RegisterSet {
        let track = &mut self.tracks[value as usize];
        track.next_use = next_use;
        if track.register == Track::NO_REGISTER {
            track.home_reads = track.home_reads.saturating_add(1);
            if track.needs_home & (next_use <= self.next_call.min(now + SOON)) {
                self.load(value, next_use, now);
            }
            return RegisterSet::EMPTY;
        }
        let (number, dies) = (usize::from(track.register) % REGISTERS, next_use == NEVER);
        self.dues[number] = if dies { 0 } else { due(next_use, number) };
        if dies { RegisterSet::of(Location::xmm(number as u32)) } else { RegisterSet::EMPTY }
    }

    #[inline(never)]
    fn load(&mut self, value: u32, next_use: u32, now: u32) {
        let register = self.any_of(self.free);
        if !self.free.contains(register) {
            if self.dues[number_of(register)] <= due(next_use, number_of(register)) {
                return;
            }
            self.evict(register, now);
        }
        self.hold(register, value, self.block);
        self.changes.push(Change { before: now, kind: ChangeKind::Load, value: id(value), place: register });
    }

    #[inline(always)]
    fn define(&mut self, value: Value, register: Location) {
        let now = index(value) as u32;
        if !self.free.contains(register) {
            self.evict(register, now + 1);
        }
        self.hold(register, now, 0);
        (self.locations[index(value)], self.webs.webs[value].range_count) = (register, 0);
        self.changes.push(Change { before: now + 1, kind: ChangeKind::Store, value, place: register });
    }

    /// It is best the register of an operand that dies here, or would soon be evicted anyway.
    #[inline(always)]
    fn register_for(&self, op: Op, first: u32, second: u32, now: u32) -> Location {
        let (first, second, can_swap) =
            (self.tracks[first as usize], self.tracks[second as usize], CAN_SWAP[op as usize]);
        let idle_until = |track: Track| if track.register == Track::NO_REGISTER { 0 } else { track.next_use };
        let best = if can_swap & (idle_until(second) > idle_until(first)) { second } else { first };
        if idle_until(best) > self.next_call.min(now + LATE) {
            return Location::xmm(best.register.into());
        }
        self.any_of(self.free - RegisterSet::of(Location::xmm(second.register.into())))
    }

    /// One of `free`, or else the register whose value is used last.
    #[inline(always)]
    fn any_of(&self, free: RegisterSet) -> Location {
        free.lowest()
            .unwrap_or_else(|| Location::xmm(self.dues.into_iter().fold(0, i32::max) as u32 % REGISTERS as u32))
    }

    #[inline(always)]
    fn hold(&mut self, register: Location, value: u32, loaded_in: u32) {
        let (number, track) = (number_of(register), &mut self.tracks[value as usize]);
        track.register = number as u8;
        (self.holders[number], self.dues[number], self.loaded_in[number]) =
            (value, due(track.next_use, number), loaded_in);
        self.free -= RegisterSet::of(register);
        self.taken |= RegisterSet::of(register);
    }

    /// From the instruction `before` on, the register's value is read from its home.
    #[inline]
    fn evict(&mut self, register: Location, before: u32) {
        let value = self.holders[number_of(register)];
        let track = &mut self.tracks[value as usize];
        if !std::mem::replace(&mut track.needs_home, true) {
            self.locations[value as usize] = Location::NONE;
        }
        (track.register, self.dues[number_of(register)]) = (Track::NO_REGISTER, 0);
        self.free |= RegisterSet::of(register);
        self.changes.push(Change { before, kind: ChangeKind::Relocate, value: id(value), place: Location::NONE });
    }
}
