//! Finds the values that need no place, because their users make them: leaves, comparisons, addresses and loads.

use std::hint::select_unpredictable;

use crate::ir::{Function, Inst, Op, Table, Value, id, index};
use crate::target::x86::allocation::displacement;
use crate::target::x86::encode::encoder::{fits_i32, is_wide};
use crate::target::x86::location::Location;
use crate::target::x86::registers::is_sse;

#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub count: u32,
    /// Those that can take it folded in: as the condition of a branch or select, or the base of a load or store.
    folding: u32,
}

#[inline(never)]
pub fn count_uses(function: &Function, uses: &mut Table<Inst, Uses>) {
    uses.reset(function.insts.len(), Uses::default());
    for (value, inst) in function.insts.iter() {
        if inst.op.has_more_operands() | (inst.op == Op::Phi) {
            function.for_each_operand(*inst, |operand| uses[operand].count += 1);
        } else {
            // To take no branch, an operand that is absent adds zero to the instruction's own count.
            let (first, second) = inst.operand_pair(index(value) as u32);
            uses[id(first)].count += u32::from(first as usize != index(value));
            uses[id(second)].count += u32::from(second as usize != index(value));
        }
        let folds = inst.op.is_among(&[Op::Branch, Op::Select, Op::LoadElement, Op::StoreElement]);
        let condition_or_base = inst.first_operand();
        uses[select_unpredictable(folds, condition_or_base, value)].folding += u32::from(folds);
    }
}

/// Starts `locations` with the leaves, and the comparisons and addresses that fold into all their users. Every other
/// value is [`Location::NONE`].
pub fn fold_values(function: &Function, uses: &Table<Inst, Uses>, locations: &mut Table<Inst, Location>) {
    locations.clear();
    locations.extend(function.insts.iter().map(|(value, inst)| {
        let is_leaf = inst.op.is_among(&[Op::Nop, Op::Const, Op::ArrayAddress, Op::FunctionAddress]);
        let can_fold = uses[value].count == uses[value].folding;
        if inst.op == Op::Element && can_fold && displacement(function, *inst).is_some() {
            return Location::FOLDED;
        }
        let other = select_unpredictable(inst.op.is_comparison() & can_fold, Location::FLAGS, Location::NONE);
        select_unpredictable(is_leaf, Location::LEAF, other)
    }));
}

/// A narrower load must be extended first.
const LEAST_FOLDED_BITS: u32 = 32;

/// Whether `load`, the step just before `user`, is a load with no other use that can be a memory operand of it.
#[inline(always)]
pub fn can_fold_load(
    function: &Function,
    uses: &Table<Inst, Uses>,
    locations: &Table<Inst, Location>,
    load: Value,
    mut user: Inst,
) -> bool {
    let Inst { op, ty, .. } = function.insts[load];
    if !op.is_among(&[Op::LoadElement, Op::LoadGlobal]) || ty.bits() < LEAST_FOLDED_BITS || uses[load].count != 1 {
        return false;
    }
    if user.op == Op::Branch && locations[user.condition()] == Location::FLAGS && uses[user.condition()].count == 1 {
        user = function.insts[user.condition()];
    }
    use Op::{Add, And, Mul, Or, Sub, Xor};
    let takes_memory = user.op.is_comparison()
        || user.op.is_among(&[Add, Sub, Mul, And, Or, Xor])
        || (user.op.is_binary() && user.ty.is_float());
    if !takes_memory || !(user.right() == load || (user.left() == load && user.op.swapped().is_some())) {
        return false;
    }
    // A 64-bit constant would need the register that the address may need.
    let needs_register = |bits| !fits_i32(bits) && is_wide(ty) && !is_sse(ty);
    !function.constant(user.other_operand(load)).is_some_and(needs_register)
}
