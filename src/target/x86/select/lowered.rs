//! The walk over a function as it was lowered, which places each temporary just as it writes its code.
//!
//! Integer arithmetic, stores and branches are most of any program, and go straight to the templates.

use std::hint::select_unpredictable;

use super::Selector;
use super::integer::{OPERATIONS, condition_of};
use crate::ir::{Inst, Op, Type, Value, by_opcode, id, index};
use crate::target::x86::encode::assembler::{Condition, Label};
use crate::target::x86::encode::templates::Operation;
use crate::target::x86::location::{ALLOCATABLE_INTEGERS, Location, RAX};
use crate::target::x86::quick::STORED;

/// How many instructions are sifted at a time. They stay in cache until their code is written.
const BATCH: usize = 512;

/// One for an opcode that becomes code. Constants, addresses and loads are taken up by their users.
static IS_STEP: [u8; Op::ALL.len()] = by_opcode!(|op| {
    !op.is_among(&[Op::Nop, Op::Const, Op::Load, Op::GlobalAddress, Op::ArrayAddress, Op::StringAddress]) as u8
});

/// Lists the steps among `insts`, the first of which is the value `first`. It takes no branch on their kinds.
#[inline(never)]
fn sift<'a>(insts: &[Inst], first: u32, list: &'a mut [Value; BATCH]) -> &'a [Value] {
    let mut count = 0;
    for (inst, at) in insts.iter().zip(first..first + insts.len() as u32) {
        list[count % BATCH] = id(at);
        count += usize::from(IS_STEP[inst.op as usize]);
    }
    &list[..count]
}

/// Whether the 32-bit integer templates serve for `ty`.
#[inline(always)]
fn is_narrow(ty: Type) -> bool {
    matches!(ty, Type::Bool | Type::U8 | Type::I32 | Type::U32)
}

impl Selector<'_> {
    pub(super) fn walk_lowered(&mut self) {
        let mut list = std::mem::take(&mut self.scratch.sifted);
        list.resize(BATCH, id(0));
        for (first, insts) in (0..).step_by(BATCH).zip(self.insts.chunks(BATCH)) {
            let steps = sift(insts, first, list.first_chunk_mut().expect("it has just been sized"));
            if self.temporaries.is_tree() {
                self.with_lines(steps, Self::lowered_steps::<true>);
            } else {
                self.with_lines(steps, Self::lowered_steps::<false>);
            }
        }
        self.scratch.sifted = list;
    }

    #[inline(never)]
    fn lowered_steps<const IS_TREE: bool>(&mut self, steps: &[Value]) {
        for &value in steps {
            let inst = &self.insts[index(value)];
            let is_done = if let Some(operation) = OPERATIONS[inst.op as usize] {
                match inst.ty {
                    Type::I32 | Type::U32 => self.quick_arithmetic::<IS_TREE>(operation, false, value, inst),
                    Type::I64 | Type::U64 => {
                        self.are_immediates_short(inst)
                            && self.quick_arithmetic::<IS_TREE>(operation, true, value, inst)
                    }
                    _ => false,
                }
            } else if inst.op == Op::Store {
                self.quick_store::<IS_TREE>(value, inst)
            } else if inst.op.is_comparison() {
                self.quick_comparison::<IS_TREE>(value, inst)
            } else {
                self.quick_terminator::<IS_TREE>(value, inst)
            };
            if !is_done {
                self.any_step::<IS_TREE>(value, inst);
            }
        }
    }

    /// Whether each operand of 64 bits that is a constant fits an immediate.
    #[inline(always)]
    fn are_immediates_short(&self, inst: &Inst) -> bool {
        let fits = |operand| (self.inst(operand).op != Op::Const) | self.immediate(operand).is_some();
        fits(inst.value(0)) & fits(inst.value(1))
    }

    /// Like the other quick steps, it says whether it could do the job, and changes nothing if not.
    #[inline(always)]
    fn quick_arithmetic<const IS_TREE: bool>(
        &mut self,
        operation: Operation,
        is_wide: bool,
        value: Value,
        inst: &Inst,
    ) -> bool {
        let (first, second) = (inst.value(0), inst.value(1));
        if self.updates_variable::<IS_TREE>(value, first) {
            return self.quick_update::<IS_TREE>(operation, is_wide, value, inst);
        }
        let temporaries = &mut self.temporaries;
        // The result overwrites the left operand, which is best a temporary.
        let swaps = (operation != Operation::Sub) & temporaries.mark(second).is_register();
        let (first, second) = (select_unpredictable(swaps, second, first), select_unpredictable(swaps, first, second));
        let ((left, left_mark), (right, right_mark)) = (temporaries.source(first), temporaries.source(second));
        let choices =
            temporaries.choices(ALLOCATABLE_INTEGERS, temporaries.vacated::<IS_TREE>(first, left_mark, value));
        if choices == 0 || left.is_unfit() || right.is_unfit() || (!IS_TREE && temporaries.is_unused::<IS_TREE>(value))
        {
            return false;
        }
        let work = Location::lowest(choices);
        temporaries.release(temporaries.vacated::<IS_TREE>(second, right_mark, value));
        temporaries.take(value, work);
        self.code().combine(operation, is_wide, work, left, right);
        true
    }

    /// Whether `value` is about to be stored to the variable that `operand` loads, and that is in a register.
    #[inline(always)]
    fn updates_variable<const IS_TREE: bool>(&self, value: Value, operand: Value) -> bool {
        let (load, next) = (&self.insts[index(operand)], &self.insts[index(value) + 1]);
        // This is rarely so, which makes it the one branch to predict.
        let key = |inst: &Inst| u64::from(inst.args[1]) << 8 | inst.op as u64;
        key(load) + (Op::Store as u64 - Op::Load as u64) == key(next)
            && self.temporaries.next_if_user::<IS_TREE>(value, Op::Store).is_some()
            && self.temporaries.destination(next).register().is_some()
    }

    #[inline(always)]
    fn quick_update<const IS_TREE: bool>(
        &mut self,
        operation: Operation,
        is_wide: bool,
        value: Value,
        inst: &Inst,
    ) -> bool {
        let temporaries = &mut self.temporaries;
        let ((left, _), (right, mark)) = (temporaries.source(inst.value(0)), temporaries.source(inst.value(1)));
        let Some(home) = left.register().filter(|_| !right.is_unfit()) else { return false };
        temporaries.release(temporaries.vacated::<IS_TREE>(inst.value(1), mark, value));
        temporaries.set_mark(value, STORED);
        self.code().apply(operation, is_wide, home, right);
        true
    }

    #[inline(always)]
    fn quick_store<const IS_TREE: bool>(&mut self, value: Value, inst: &Inst) -> bool {
        let (temporaries, stored) = (&mut self.temporaries, &self.insts[index(inst.value(0))]);
        let ((from, mark), to) = (temporaries.source(inst.value(0)), temporaries.destination(inst));
        if from.is_unfit() {
            return mark == STORED;
        }
        let is_wide = !is_narrow(stored.ty);
        if is_wide && (stored.ty.is_float() || (mark == Location::LEAF && stored.op != Op::Load)) {
            return false;
        }
        temporaries.release(temporaries.vacated::<IS_TREE>(inst.value(0), mark, value));
        self.code().combine(Operation::Store, is_wide, from.register_or(to.register_or(RAX)), from, to);
        true
    }

    /// A comparison of integers that leaves the flags for the branch after it.
    #[inline(always)]
    fn quick_comparison<const IS_TREE: bool>(&mut self, value: Value, inst: &Inst) -> bool {
        let (first, second) = (inst.value(0), inst.value(1));
        let ty = self.inst(first).ty;
        let is_wide = !is_narrow(ty);
        if is_wide && !(ty.is_integer() && self.are_immediates_short(inst)) {
            return false;
        }
        let temporaries = &mut self.temporaries;
        let ((left, left_mark), (right, right_mark)) = (temporaries.source(first), temporaries.source(second));
        if left.is_unfit() || right.is_unfit() || temporaries.next_if_user::<IS_TREE>(value, Op::Branch).is_none() {
            return false;
        }
        temporaries.release(temporaries.vacated::<IS_TREE>(first, left_mark, value));
        temporaries.release(temporaries.vacated::<IS_TREE>(second, right_mark, value));
        temporaries.set_mark(value, Location::FLAGS);
        self.code().combine(Operation::Compare, is_wide, left.register_or(RAX), left, right);
        self.flags = condition_of(inst.op, ty);
        true
    }

    #[inline(always)]
    fn quick_terminator<const IS_TREE: bool>(&mut self, value: Value, inst: &Inst) -> bool {
        match inst.op {
            Op::Jump => self.end_block(None, inst),
            Op::Branch if self.temporaries.mark(inst.value(0)) == Location::FLAGS => {
                self.end_block(Some(self.flags), inst)
            }
            Op::Return if is_narrow(self.function.result) => {
                let (result, mark) = self.temporaries.source(inst.value(0));
                // Only in a tree is this sure to be the last use.
                if result.is_unfit() || (mark.is_register() && !IS_TREE) {
                    return false;
                }
                self.temporaries.release(self.temporaries.vacated::<IS_TREE>(inst.value(0), mark, value));
                self.code().apply(Operation::Move, false, RAX, result);
                self.leave();
            }
            _ => return false,
        }
        true
    }

    /// A jump, or a branch on `condition`. No edge has moves, and no block is skipped.
    #[inline(always)]
    fn end_block(&mut self, condition: Option<Condition>, inst: &Inst) {
        self.block += 1;
        self.last_result = Location::NONE;
        let (next, label) = (self.blocks.get(self.block).copied(), |block| Label(index(block) as u32));
        let mut last = inst.target();
        if let Some(condition) = condition {
            let (stays, other) = (Some(last) == next, inst.other_target());
            let condition = select_unpredictable(stays, condition.inverted(), condition);
            self.assembler.jump_if(condition, label(select_unpredictable(stays, other, last)));
            last = select_unpredictable(stays, last, other);
        }
        if Some(last) != next {
            self.assembler.jump(label(last));
        }
        if let Some(next) = next {
            self.assembler.bind(label(next));
        }
    }

    /// Places the result of any step, and selects its instructions as for any locations.
    #[inline(never)]
    fn any_step<const IS_TREE: bool>(&mut self, value: Value, inst: &Inst) {
        let (temporaries, mut vacated) = (&mut self.temporaries, [0; 2]);
        if inst.op.is_binary() {
            vacated = [0, 1].map(|position| temporaries.retire::<IS_TREE>(inst.value(position), value));
        } else {
            self.function
                .for_each_operand(*inst, |operand| vacated[0] |= temporaries.retire::<IS_TREE>(operand, value));
        }
        if inst.op.has_arguments() {
            let saved = temporaries.prepare_call(self.function, *inst);
            let result = self.place_result::<IS_TREE>(value, inst.ty, vacated);
            return self.call(*inst, result, saved);
        }
        if inst.op.is_comparison() && temporaries.next_if_user::<IS_TREE>(value, Op::Branch).is_some() {
            temporaries.set_mark(value, Location::FLAGS);
            self.flags = self.compare(*inst);
            return;
        }
        let result = self.place_result::<IS_TREE>(value, inst.ty, vacated);
        self.step(value, inst, result);
    }

    /// `vacated` has the registers that the first and second operands have given up.
    #[inline(always)]
    fn place_result<const IS_TREE: bool>(&mut self, value: Value, ty: Type, vacated: [u32; 2]) -> Location {
        let temporaries = &mut self.temporaries;
        if ty == Type::Void || temporaries.is_unused::<IS_TREE>(value) {
            Location::scratch(ty)
        } else if let Some(store) = temporaries.next_if_user::<IS_TREE>(value, Op::Store) {
            temporaries.set_mark(value, STORED);
            self.allocation.homes[store.variable()]
        } else if !ty.is_float() && temporaries.next_if_user::<IS_TREE>(value, Op::Return).is_some() {
            temporaries.set_mark(value, RAX);
            RAX
        } else {
            // Most instructions overwrite their first operand, so the result keeps clear of the second.
            temporaries.place(value, ty, vacated[0], vacated[1])
        }
    }
}
