//! Gives each temporary a register at its definition, and takes it back at its last use.

use std::hint::select_unpredictable;

use super::{Needs, is_tree};
use crate::ir::{Function, Inst, Op, Type, Value, id, index};
use crate::target::x86::allocation::{Allocation, stack_bytes};
use crate::target::x86::encode::templates::Source;
use crate::target::x86::location::*;

/// `RDX` is left to division.
const REGISTERS: u32 = (ALLOCATABLE_INTEGERS & !CALLEE_SAVED & !RDX.bit()) | ALLOCATABLE_FLOATS;

/// The mark of a value that was computed right into the variable that the next instruction stores it to.
/// Nothing is folded here, so that mark is free.
pub const STORED: Location = Location::FOLDED;
/// The mark of a value that is among the [`Spill`]s.
const SPILLED: Location = Location(Location::NONE.0 + 1);
/// The entries of `sources` that come before the variables': one for each mark.
const MARKS: u32 = SPILLED.0 + 1;

#[derive(Clone, Copy)]
struct Spill {
    value: Value,
    slot: Location,
    is_live: bool,
}

#[derive(Default)]
pub struct Records {
    marks: Vec<u8>,
    last_uses: Vec<u32>,
    sources: Vec<Source>,
    spills: Spills,
}

#[derive(Default)]
struct Spills {
    /// In order of their values.
    all: Vec<Spill>,
    free_slots: Vec<Location>,
    first_slot: u64,
    slot_count: u32,
}

impl Records {
    /// Marks every value as a leaf, or as unused.
    pub fn find_last_uses(&mut self, function: &Function) {
        let insts = function.all_insts();
        self.marks.clear();
        self.marks.resize(insts.len(), Location::LEAF.0 as u8);
        self.last_uses.clear();
        if is_tree(function) {
            return function.form.unused().iter().for_each(|&value| self.marks[index(value)] = Location::NONE.0 as u8);
        }
        // The extra entry takes the operands that an instruction lacks.
        self.last_uses.resize(insts.len() + 1, 0);
        let last_uses = &mut self.last_uses[..];
        for (at, inst) in (0..).zip(insts) {
            let (first, second) = inst.operand_pair(insts.len() as u32);
            (last_uses[first as usize], last_uses[second as usize]) = (at, at);
            if inst.op.has_more_operands() {
                function.for_each_operand(*inst, |operand| last_uses[index(operand)] = at);
            }
        }
    }
}

/// The methods that take `IS_TREE` must be given what [`Temporaries::is_tree`] says.
#[derive(Default)]
pub struct Temporaries<'a> {
    insts: &'a [Inst],
    /// For each value that has been computed, its register or a mark. A load is marked as a leaf.
    marks: &'a mut [u8],
    /// Zero for a value that is unused. It is empty for a tree.
    last_uses: &'a [u32],
    /// Each mark, and then the home of each variable, as the templates take it.
    sources: &'a [Source],
    spills: Option<&'a mut Spills>,
    /// The registers that temporaries may have.
    registers: u32,
    /// Those of them that hold none. The other bits mean nothing, so that any mark can be released with no test.
    free: u64,
    /// What the frame has room for, and what the function has been found to need if that is more.
    provided: Needs,
    needs: Needs,
}

impl<'a> Temporaries<'a> {
    #[inline]
    pub fn new(
        records: &'a mut Records,
        function: &'a Function,
        allocation: &Allocation,
        first_slot: u64,
        needs: Needs,
    ) -> Self {
        let Records { marks, last_uses, sources, spills } = records;
        let slot_bias = allocation.slot_bias();
        if sources.is_empty() {
            sources.extend((0..MARKS).map(|mark| Source::new(Location(mark.min(STORED.0)), 0, 0)));
        }
        sources.truncate(MARKS as usize);
        sources.extend(allocation.homes.iter().map(|&home| Source::new(home, 0, slot_bias)));
        spills.all.clear();
        spills.free_slots.clear();
        (spills.first_slot, spills.slot_count) = (first_slot, 0);
        Temporaries {
            insts: function.all_insts(),
            marks,
            last_uses,
            sources,
            spills: Some(spills),
            registers: REGISTERS & !allocation.used_registers,
            free: u64::MAX,
            provided: needs,
            needs,
        }
    }

    pub fn is_tree(&self) -> bool {
        self.last_uses.is_empty()
    }

    /// What the function needs, if its frame has proved too small.
    pub fn unmet_needs(&self) -> Option<Needs> {
        Some(self.needs).filter(|&needs| needs != self.provided)
    }

    #[inline(always)]
    pub fn mark(&self, value: Value) -> Location {
        Location(self.marks[index(value)].into())
    }

    #[inline(always)]
    pub fn set_mark(&mut self, value: Value, mark: Location) {
        self.marks[index(value)] = mark.0 as u8;
    }

    #[inline(always)]
    pub fn location(&self, value: Value, homes: &[Location]) -> Location {
        let (inst, mark) = (&self.insts[index(value)], self.mark(value));
        if mark == SPILLED {
            return self.slot_of(value);
        }
        if inst.op == Op::Load { homes[index(inst.variable())] } else { mark }
    }

    /// A value that is in a register or a variable, or a constant that fits an immediate, and its mark. For any other
    /// it is unfit.
    #[inline(always)]
    pub fn source(&self, value: Value) -> (Source, Location) {
        let (inst, mark) = (&self.insts[index(value)], self.mark(value));
        let entry = select_unpredictable(inst.op == Op::Load, inst.args[1].wrapping_add(MARKS), mark.0);
        (self.sources[entry as usize].or_immediate(inst.args[1]), mark)
    }

    /// The variable that `store` writes.
    #[inline(always)]
    pub fn destination(&self, store: &Inst) -> Source {
        self.sources[index(store.variable()) + MARKS as usize]
    }

    /// The instruction after `value`, if that is its only user and has it as its first operand.
    #[inline(always)]
    pub fn next_if_user<const IS_TREE: bool>(&self, value: Value, op: Op) -> Option<&'a Inst> {
        let is_user = |next: &&Inst| next.op == op && next.value(0) == value;
        self.insts
            .get(index(value) + 1)
            .filter(is_user)
            .filter(|_| self.dies::<IS_TREE>(value, id(index(value) as u32 + 1)))
    }

    #[inline(always)]
    fn dies<const IS_TREE: bool>(&self, operand: Value, user: Value) -> bool {
        IS_TREE || self.last_uses[index(operand)] as usize == index(user)
    }

    #[inline(always)]
    pub fn is_unused<const IS_TREE: bool>(&self, value: Value) -> bool {
        if IS_TREE { self.mark(value) == Location::NONE } else { self.last_uses[index(value)] == 0 }
    }

    /// The set of the register that `operand`, which has `mark`, gives up at `user`. It may have bits that mean nothing.
    #[inline(always)]
    pub fn vacated<const IS_TREE: bool>(&self, operand: Value, mark: Location, user: Value) -> u64 {
        u64::from(self.dies::<IS_TREE>(operand, user)) << (mark.0 % 64)
    }

    #[inline(always)]
    pub fn release(&mut self, vacated: u64) {
        self.free |= vacated;
    }

    /// The registers of `class` that would suit the result of an instruction that overwrites its first operand, given
    /// what that vacates.
    #[inline(always)]
    pub fn choices(&self, class: u32, vacated: u64) -> u32 {
        select_unpredictable(vacated as u32 != 0, vacated as u32, self.free as u32 & self.registers & class)
    }

    #[inline(always)]
    pub fn take(&mut self, value: Value, register: Location) {
        self.free &= !(1 << (register.0 % 64));
        self.set_mark(value, register);
    }

    /// Releases `operand` if `user` is its last, and returns the set of its register if so.
    #[inline(always)]
    pub fn retire<const IS_TREE: bool>(&mut self, operand: Value, user: Value) -> u32 {
        let mark = self.mark(operand);
        if mark == SPILLED && self.dies::<IS_TREE>(operand, user) {
            self.release_slot(operand);
        }
        let vacated = self.vacated::<IS_TREE>(operand, mark, user);
        self.release(vacated);
        vacated as u32
    }

    /// Places a result whose operands have been retired, in one of the `preferred` registers if it can, and else not in
    /// one of the `avoided`.
    #[inline(always)]
    pub fn place(&mut self, value: Value, ty: Type, preferred: u32, avoided: u32) -> Location {
        let free = self.free as u32 & self.registers & allocatable(ty);
        let others = select_unpredictable(free & !avoided != 0, free & !avoided, free);
        let choices = select_unpredictable(free & preferred != 0, free & preferred, others);
        if choices == 0 {
            return self.spill(value);
        }
        self.take(value, Location::lowest(choices));
        Location::lowest(choices)
    }

    /// Notes what `call` needs, once its operands have been retired, and returns the registers to keep across it.
    pub fn prepare_call(&mut self, function: &Function, call: Inst) -> u32 {
        let (live, needs) = (self.registers & !self.free as u32, &mut self.needs);
        needs.has_calls = true;
        needs.outgoing_bytes = needs.outgoing_bytes.max(stack_bytes(function, call));
        if live != 0 {
            needs.saves = needs.saves.max(live.count_ones());
        }
        live
    }

    #[cold]
    fn spill(&mut self, value: Value) -> Location {
        self.set_mark(value, SPILLED);
        let spills = self.spills.as_mut().expect("the function is as it was lowered");
        let slot = spills.free_slots.pop().unwrap_or_else(|| {
            spills.slot_count += 1;
            Location::clamped_slot(spills.first_slot + 8 * u64::from(spills.slot_count - 1))
        });
        spills.all.push(Spill { value, slot, is_live: true });
        self.needs.slots = self.needs.slots.max(spills.slot_count);
        slot
    }

    #[cold]
    fn slot_of(&self, value: Value) -> Location {
        let spills = self.spills.as_ref().expect("a value has been spilled");
        spills.all[spills.position(value)].slot
    }

    #[cold]
    fn release_slot(&mut self, value: Value) {
        let spills = self.spills.as_mut().expect("a value has been spilled");
        let at = spills.position(value);
        // One instruction may use a value twice.
        if std::mem::take(&mut spills.all[at].is_live) {
            spills.free_slots.push(spills.all[at].slot);
        }
    }
}

impl Spills {
    fn position(&self, value: Value) -> usize {
        self.all.partition_point(|spill| spill.value < value)
    }
}
