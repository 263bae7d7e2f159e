//! Notes which register would save a move for each value.

use super::web::Web;
use crate::ir::{Function, Inst, Value, id, index};
use crate::target::x86::abi::{Argument, Arguments};
use crate::target::x86::location::Location;

/// A result is best in the register of one of the `operands` that it may overwrite. Of the users of an operand, the last
/// is the one where it dies.
#[inline(always)]
pub fn hint_result(webs: &mut [Web], value: Value, operands: [u32; 2]) {
    webs[index(value)].input_hints = operands;
    operands.into_iter().for_each(|operand| webs[operand as usize].user_hint = index(value) as u32);
}

#[inline]
pub fn hint_arguments(webs: &mut [Web], function: &Function, call: Inst) {
    let mut places = Arguments::default();
    for &argument in &function.arguments[call.run()] {
        if let Argument::Register(register) = places.next(function.ty(argument)) {
            webs[webs[index(argument)].leader as usize].abi_hint = register;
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
