//! Gives each temporary a register at its definition, and takes it back at its last use.

use std::hint::select_unpredictable;

use super::marks::{Mark, MarkSet};
use super::needs::Needs;
use super::spills::Spills;
use crate::ir::{Function, Inst, Module, Op, Type, Value, id, index};
use crate::target::x86::abi::{CALLEE_SAVED, stack_bytes};
use crate::target::x86::allocation::{Allocation, Placement};
use crate::target::x86::encode::condition::Condition;
use crate::target::x86::encode::templates::RegMemImm;
use crate::target::x86::location::{Location, RAX, RDX};
use crate::target::x86::registers::{RegisterClass, RegisterSet, allocatable, is_sse, scratch_register};

/// What temporaries may have, unless a variable has it. `RDX` is left to division.
const TEMPORARY_REGISTERS: RegisterSet = RegisterClass::Integer
    .allocatable()
    .with(RegisterClass::Sse.allocatable())
    .without(CALLEE_SAVED.with(RegisterSet::of(RDX)));

/// The memory of [`Temporaries`], kept between functions.
#[derive(Default)]
pub struct Buffers {
    marks: Vec<Mark>,
    last_uses: Vec<u32>,
    operands: Vec<RegMemImm>,
    spills: Spills,
}

impl Buffers {
    /// Marks every value as a leaf. For a tree it then marks those that are unused, and otherwise finds each last use.
    fn find_last_uses(&mut self, function: &Function) {
        let insts = function.all_insts();
        self.marks.clear();
        self.marks.resize(insts.len(), Mark::LEAF);
        self.last_uses.clear();
        if is_tree_without_dead_arithmetic(function) {
            return function.form.unused().iter().for_each(|&value| self.marks[index(value)] = Mark::UNUSED);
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

    fn list_operands(&mut self, allocation: &Allocation) {
        if self.operands.is_empty() {
            self.operands.extend((0..Mark::COUNT).map(Location).map(|mark| {
                if mark.is_register() || mark == Location::LEAF { RegMemImm::new(mark, 0, 0) } else { RegMemImm::UNFIT }
            }));
        }
        let slot_bias = allocation.slot_bias();
        self.operands.truncate(Mark::COUNT as usize);
        self.operands.extend(allocation.homes.iter().map(|&home| RegMemImm::new(home, 0, slot_bias)));
    }
}

/// Each temporary then dies at its first use, and the fast path need not test whether a result is used.
fn is_tree_without_dead_arithmetic(function: &Function) -> bool {
    let is_arithmetic = |op: Op| op.is_binary() && !matches!(op, Op::Div | Op::Rem);
    function.form.is_tree()
        && !function.form.unused().iter().any(|&value| is_arithmetic(function.all_insts()[index(value)].op))
}

/// The methods that take `IS_TREE` must be given what [`Temporaries::is_tree`] says.
pub struct Temporaries<'a> {
    module: &'a Module,
    function: &'a Function,
    insts: &'a [Inst],
    homes: &'a [Location],
    /// For each value that has been computed, where it is.
    marks: &'a mut [Mark],
    /// Zero for a value that is unused. It is empty for a tree.
    last_uses: &'a [u32],
    /// Each mark, and then the home of each variable, as the templates take it.
    operands: &'a [RegMemImm],
    spills: &'a mut Spills,
    /// The registers that temporaries may have.
    registers: RegisterSet,
    /// Those of them that hold none. Its other members mean nothing.
    free: MarkSet,
    /// What holds if the comparison that is in the flags is true.
    flags: Condition,
    /// What the frame has room for, and what the function has been found to need if that is more.
    provided: Needs,
    needs: Needs,
}

impl Placement for Temporaries<'_> {
    #[inline(always)]
    fn location(&self, value: Value) -> Location {
        let (inst, mark) = (&self.insts[index(value)], self.mark(value));
        if mark == Mark::SPILLED {
            return self.spills.slot_of(value);
        }
        if inst.op == Op::Load { self.homes[index(inst.variable())] } else { mark.location() }
    }

    /// It also notes what the call needs of the frame.
    #[inline]
    fn saved_across(&mut self, call: Value, result: Location) -> RegisterSet {
        let (live, needs) = (self.registers - self.free.registers() - RegisterSet::of(result), &mut self.needs);
        needs.has_calls = true;
        needs.outgoing_bytes = needs.outgoing_bytes.max(stack_bytes(self.module, self.insts[index(call)]));
        if !live.is_empty() {
            needs.most_saved = needs.most_saved.max(live.len());
        }
        live
    }
}

impl<'a> Temporaries<'a> {
    #[inline]
    pub(super) fn new(
        buffers: &'a mut Buffers,
        module: &'a Module,
        function: &'a Function,
        allocation: &'a Allocation,
        first_slot: u64,
        needs: Needs,
    ) -> Self {
        buffers.find_last_uses(function);
        buffers.list_operands(allocation);
        buffers.spills.reset(first_slot);
        let Buffers { marks, last_uses, operands, spills } = buffers;
        Temporaries {
            module,
            function,
            insts: function.all_insts(),
            homes: &allocation.homes,
            marks,
            last_uses,
            operands,
            spills,
            registers: TEMPORARY_REGISTERS - allocation.used_registers,
            free: MarkSet::ALL,
            flags: Condition::EQUAL,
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

    /// Releases the operands that die at `user`. It returns the registers that the first and the second give up or, if
    /// `inst` is no binary operation, all of them as the first.
    #[inline(always)]
    pub fn retire_operands<const IS_TREE: bool>(&mut self, user: Value, inst: &Inst) -> [RegisterSet; 2] {
        if inst.op.is_binary() {
            return [self.retire::<IS_TREE>(inst.left(), user), self.retire::<IS_TREE>(inst.right(), user)];
        }
        let mut vacated = RegisterSet::EMPTY;
        self.function.for_each_operand(*inst, |operand| vacated |= self.retire::<IS_TREE>(operand, user));
        [vacated, RegisterSet::EMPTY]
    }

    #[inline(always)]
    fn retire<const IS_TREE: bool>(&mut self, operand: Value, user: Value) -> RegisterSet {
        let mark = self.mark(operand);
        if mark == Mark::SPILLED && self.dies::<IS_TREE>(operand, user) {
            self.spills.release(operand);
        }
        self.release::<IS_TREE>(operand, mark, user);
        self.vacated::<IS_TREE>(operand, mark, user).registers()
    }

    /// Places a result, given what [`Temporaries::retire_operands`] returned.
    #[inline(always)]
    pub fn place_result<const IS_TREE: bool>(
        &mut self,
        value: Value,
        ty: Type,
        [first, second]: [RegisterSet; 2],
    ) -> Location {
        if ty == Type::Void || self.is_unused::<IS_TREE>(value) {
            return scratch_register(ty);
        }
        if let Some(store) = self.next_if_user::<IS_TREE>(value, Op::Store) {
            self.set_stored(value);
            return self.homes[index(store.variable())];
        }
        if !is_sse(ty) && self.next_if_user::<IS_TREE>(value, Op::Return).is_some() {
            self.set_mark(value, Mark::of(RAX));
            return RAX;
        }
        // Most instructions overwrite their first operand, so the result keeps clear of the second.
        let free = self.free.registers() & self.registers & allocatable(ty);
        let Some(register) = (free & first).or((free - second).or(free)).lowest() else { return self.spill(value) };
        self.take(value, register);
        register
    }

    #[cold]
    fn spill(&mut self, value: Value) -> Location {
        self.set_mark(value, Mark::SPILLED);
        let slot = self.spills.add(value);
        self.needs.slots = self.needs.slots.max(self.spills.slot_count());
        slot
    }

    #[inline(always)]
    pub fn mark(&self, value: Value) -> Mark {
        self.marks[index(value)]
    }

    #[inline(always)]
    fn set_mark(&mut self, value: Value, mark: Mark) {
        self.marks[index(value)] = mark;
    }

    #[inline(always)]
    pub fn set_stored(&mut self, value: Value) {
        self.set_mark(value, Mark::STORED);
    }

    /// `comparison` has just been made, and is true if `condition` holds.
    #[inline(always)]
    pub fn set_in_flags(&mut self, comparison: Value, condition: Condition) {
        self.set_mark(comparison, Mark::IN_FLAGS);
        self.flags = condition;
    }

    /// What holds if `value` is true, if it is in the flags.
    #[inline(always)]
    pub fn in_flags(&self, value: Value) -> Option<Condition> {
        (self.mark(value) == Mark::IN_FLAGS).then_some(self.flags)
    }

    /// The instruction after `value`, if that is an `op` that has it as its one operand, and is its last user.
    #[inline(always)]
    pub fn next_if_user<const IS_TREE: bool>(&self, value: Value, op: Op) -> Option<&'a Inst> {
        let is_user = |next: &&Inst| next.op == op && next.first_operand() == value;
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
        if IS_TREE { self.mark(value) == Mark::UNUSED } else { self.last_uses[index(value)] == 0 }
    }

    /// What `operand`, which has `mark`, gives up at `user`.
    #[inline(always)]
    fn vacated<const IS_TREE: bool>(&self, operand: Value, mark: Mark, user: Value) -> MarkSet {
        MarkSet::of_if(mark, self.dies::<IS_TREE>(operand, user))
    }

    /// Frees the register of `operand`, which has `mark`, if it has one and dies at `user`. It takes no branch.
    #[inline(always)]
    pub fn release<const IS_TREE: bool>(&mut self, operand: Value, mark: Mark, user: Value) {
        self.free.add_all(self.vacated::<IS_TREE>(operand, mark, user));
    }

    #[inline(always)]
    pub fn take(&mut self, value: Value, register: Location) {
        self.free.remove(Mark::of(register));
        self.set_mark(value, Mark::of(register));
    }
}

/// What only selection's fast path asks. None of these branches on where a value is.
impl Temporaries<'_> {
    /// `value` as the templates take it, and its mark. Any leaf but a load comes as an immediate of its low 32 bits, and
    /// a value that is in no register or variable is unfit.
    #[inline(always)]
    pub fn operand(&self, value: Value) -> (RegMemImm, Mark) {
        let (inst, mark) = (&self.insts[index(value)], self.mark(value));
        let variable_entry = (index(inst.variable()) as u32).wrapping_add(Mark::COUNT);
        let entry = select_unpredictable(inst.op == Op::Load, variable_entry, mark.number());
        (self.operands[entry as usize].with_immediate(inst.low_bits()), mark)
    }

    /// The home of the variable that `store` writes.
    #[inline(always)]
    pub fn home_operand(&self, store: &Inst) -> RegMemImm {
        self.operands[index(store.variable()) + Mark::COUNT as usize]
    }

    /// An integer register for `user`, which overwrites `operand`: the operand's own if it dies there, or else a free one.
    #[inline(always)]
    pub fn register_over<const IS_TREE: bool>(&self, operand: Value, mark: Mark, user: Value) -> Option<Location> {
        let free = self.free.registers() & self.registers & RegisterClass::Integer.allocatable();
        self.vacated::<IS_TREE>(operand, mark, user).registers().or(free).lowest()
    }
}
