//! Finds the values that need no place, because their users make them: leaves, comparisons, addresses, loads, and the
//! parts of [`compounds`].

mod compounds;

pub use self::compounds::HAS_FOLDED_OPERANDS;
use super::web::spare_value;
use crate::ir::{Function, Inst, Loops, Op, Table, Type, Value, by_opcode, index};
use crate::target::x86::encode::encoder::{fits_i32, is_wide};
use crate::target::x86::location::Location;
use crate::target::x86::registers::is_sse;

#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub count: u32,
    /// Those that can take it folded in: as the condition of a branch or select, or the base of a load or store.
    folding: u32,
}

/// What each opcode adds to the uses of its first operand.
static FIRST_USE: [Uses; Op::ALL.len()] = by_opcode!(|op| Uses {
    count: 1,
    folding: op.is_among(&[Op::Branch, Op::Select, Op::LoadElement, Op::StoreElement]) as u32
});

/// Where the value of each opcode starts: if some user cannot take it folded in, and if all can.
static FIRST_LOCATIONS: [[Location; 2]; Op::ALL.len()] = by_opcode!(|op| match op {
    Op::Nop | Op::Const | Op::ArrayAddress | Op::FunctionAddress => [Location::LEAF; 2],
    _ if op.is_comparison() => [Location::NONE, Location::FLAGS],
    _ => [Location::NONE; 2],
});

#[inline(never)]
pub fn count_uses(function: &Function, uses: &mut Table<Inst, Uses>) {
    let spare = spare_value(function);
    uses.reset(spare as usize + 1, Uses::default());
    let uses = uses.as_mut_slice();
    for inst in function.all_insts() {
        let (first, second) = inst.operand_pair(spare);
        let (first, added) = (&mut uses[first as usize], FIRST_USE[inst.op as usize]);
        *first = Uses { count: first.count + added.count, folding: first.folding + added.folding };
        uses[second as usize].count += 1;
        if inst.op.has_more_operands() | (inst.op == Op::Phi) {
            let mut in_pair = inst.op.value_count().min(2);
            function.for_each_operand(*inst, |operand| match in_pair {
                0 => uses[index(operand)].count += 1,
                _ => in_pair -= 1,
            });
        }
    }
}

/// Starts `locations` with the leaves, and the values that fold into all their users. Every other value is
/// [`Location::NONE`] or [`HAS_FOLDED_OPERANDS`].
pub fn fold_values(
    function: &Function,
    loops: &Loops,
    uses: &Table<Inst, Uses>,
    locations: &mut Table<Inst, Location>,
) {
    let all = || function.all_insts().iter().zip(uses.iter().map(|uses| uses.count == uses.folding));
    locations.clear();
    locations.extend(all().map(|(inst, can_fold)| FIRST_LOCATIONS[inst.op as usize][usize::from(can_fold)]));
    compounds::fold(function, loops, uses, locations);
    // That of the spare value.
    locations.push(Location::LEAF);
}

/// A narrower load must be extended first.
const LEAST_FOLDED_BITS: u32 = 32;

/// Whether `load`, the step just before `user`, has no other use and can be a memory operand of it.
#[inline]
pub fn can_fold_load(function: &Function, uses: &[Uses], locations: &[Location], load: Value, mut user: Inst) -> bool {
    let ty = function.ty(load);
    if uses[index(load)].count != 1 {
        return false;
    }
    if ty.bits() < LEAST_FOLDED_BITS {
        // Where the instruction cannot read a vector from memory, selection loads it into the scratch register.
        return ty == Type::Vector && user.lanes.is_some() && user.operands().any(|operand| operand == load);
    }
    if user.op == Op::Convert {
        return user.operand() == load && ty == Type::I32 && user.ty.is_integer() && is_wide(user.ty);
    }
    // The user may make a comparison for itself, and a number of that.
    let is_own = |value: Value| locations[index(value)] == Location::FLAGS && uses[index(value)].count == 1;
    if user.op.is_among(&[Op::Branch, Op::Select]) && is_own(user.condition()) {
        user = function.insts[user.condition()];
    } else if user.op.is_among(&[Op::Add, Op::Sub])
        && let Some(number) = user.operands().find(|&operand| is_own(operand))
    {
        user = function.insts[function.insts[number].operand()];
    }
    use Op::{Add, And, Mul, Or, Sub, Xor};
    let takes_memory = user.op.is_comparison()
        || user.op.is_among(&[Add, Sub, Mul, And, Or, Xor])
        || (user.op.is_binary() && user.ty.is_float());
    if !takes_memory || !(user.right() == load || (user.left() == load && user.op.swapped().is_some())) {
        return false;
    }
    // A 64-bit constant, or an address that is made where it is used, would need the register that the load's address may need.
    let other = user.other_operand(load);
    let needs_register = |bits| !fits_i32(bits) && is_wide(ty) && !is_sse(ty);
    let is_address = function.insts[other].op.is_among(&[
        Op::ArrayAddress,
        Op::FunctionAddress,
        Op::GlobalAddress,
        Op::StringAddress,
    ]);
    let is_folded = locations[index(other)] == Location::FOLDED;
    !is_address && !is_folded && !function.constant(other).is_some_and(needs_register)
}
