//! Notes which register would save a move for each value.

use super::folding::Uses;
use super::web::Webs;
use crate::ir::{Function, Inst, Op, Table, Value, id, index};
use crate::target::x86::abi::{Argument, Arguments, result_register};
use crate::target::x86::location::Location;

/// A result is best in the register of the operand that it overwrites, or where a call leaves it.
#[inline(always)]
pub fn hint_result(
    webs: &mut Webs,
    uses: &Table<Inst, Uses>,
    locations: &Table<Inst, Location>,
    value: Value,
    inst: Inst,
) {
    let is_select = inst.op == Op::Select;
    if inst.op.is_binary() | inst.op.is_unary() | is_select {
        // A unary operation is not commutative, so its `second` is never used.
        let (first, second) =
            if is_select { (inst.if_false(), inst.if_true()) } else { (inst.first_operand(), inst.right()) };
        let is_second_better = (is_select || inst.op.swapped() == Some(inst.op))
            && uses[first].count > 1
            && uses[second].count == 1
            && locations[second] == Location::NONE;
        let overwritten = if is_second_better { second } else { first };
        webs.webs[value].input_hint = index(overwritten) as u32;
        webs.webs[overwritten].user_hint = index(value) as u32;
    } else if inst.op == Op::Call {
        webs.webs[value].abi_hint = result_register(inst.ty);
    }
}

#[inline]
pub fn hint_arguments(webs: &mut Webs, function: &Function, call: Inst) {
    let mut places = Arguments::default();
    for &argument in &function.arguments[call.run()] {
        if let Argument::Register(register) = places.next(function.ty(argument)) {
            webs.webs[argument].abi_hint = register;
        }
    }
}

/// Follows where the parameters arrive. A `Param` that comes out of order gets no hint.
#[derive(Default)]
pub struct ParameterHints {
    places: Arguments,
    placed_count: u32,
}

impl ParameterHints {
    pub fn hint(&mut self, webs: &mut Webs, function: &Function, parameter: Value) {
        while self.placed_count as usize <= index(function.insts[parameter].variable()) {
            webs.webs[parameter].abi_hint = match self.places.next(function.variables[id(self.placed_count)].ty) {
                Argument::Register(register) => register,
                Argument::Stack(_) => Location::NONE,
            };
            self.placed_count += 1;
        }
    }
}
