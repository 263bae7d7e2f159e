//! Notes which register would save a move for each value.

use std::hint::select_unpredictable;

use super::folding::Uses;
use super::web::Web;
use crate::ir::{Function, Inst, Value, id, index};
use crate::target::x86::abi::{Argument, Arguments};
use crate::target::x86::location::Location;

/// A result is best in the register of the operand that it overwrites: `first`, unless the two can change places and
/// only `second` dies here.
#[inline(always)]
pub fn hint_result(
    webs: &mut [Web],
    uses: &[Uses],
    locations: &[Location],
    value: Value,
    operands: (u32, u32),
    can_swap: bool,
) {
    let (first, second) = operands;
    let is_second_better = can_swap
        & (uses[first as usize].count > 1)
        & (uses[second as usize].count == 1)
        & (locations[second as usize] == Location::NONE);
    let overwritten = select_unpredictable(is_second_better, second, first);
    webs[index(value)].input_hint = overwritten;
    webs[overwritten as usize].user_hint = index(value) as u32;
}

#[inline]
pub fn hint_arguments(webs: &mut [Web], function: &Function, call: Inst) {
    let mut places = Arguments::default();
    for &argument in &function.arguments[call.run()] {
        if let Argument::Register(register) = places.next(function.ty(argument)) {
            webs[index(argument)].abi_hint = register;
        }
    }
}

/// Follows where the parameters arrive. A `Param` that comes out of order gets no hint.
#[derive(Default)]
pub struct ParameterHints {
    places: Arguments<'static>,
    placed_count: u32,
}

impl ParameterHints {
    pub fn hint(&mut self, webs: &mut [Web], function: &Function, parameter: Value) {
        while self.placed_count as usize <= index(function.insts[parameter].variable()) {
            webs[index(parameter)].abi_hint = match self.places.next(function.variables[id(self.placed_count)].ty) {
                Argument::Register(register) => register,
                Argument::Stack(_) | Argument::Record { .. } => Location::NONE,
            };
            self.placed_count += 1;
        }
    }
}
