//! Gives the busiest variables a register each, for the whole function.

use crate::ir::{Function, Variable};
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::*;

/// The caller-saved registers that a function with no calls gives to variables.
const LEAF_INTEGERS: u32 = R9.bit() | R10.bit() | R11.bit();
const LEAF_FLOATS: u32 = ALLOCATABLE_FLOATS & !(0b1111 * XMM0.bit());
/// A lighter variable does not repay the push and pop of a callee-saved register.
const WEIGHT_TO_SAVE: u32 = 5;

/// Variables that share an offset, and are all integers or all floats, share a home.
#[derive(Default)]
pub struct Ranking {
    /// For each four bytes of variables, the weight of the integers there, and of the floats.
    weights: Vec<[u32; 2]>,
    homes: Vec<[Location; 2]>,
    /// A weight in the upper half, and its word, inverted, in the lower.
    candidates: Vec<u64>,
}

impl Ranking {
    pub fn place_variables(&mut self, function: &Function, allocation: &mut Allocation) {
        let words = function.variable_bytes / 4;
        self.weights.clear();
        self.weights.resize(words as usize, [0; 2]);
        self.homes.clear();
        self.homes.extend((0..words).map(|word| [Location::slot(word * 4); 2]));
        let key = |variable: &Variable| (variable.offset as usize / 4, usize::from(variable.ty.is_float()));
        let mut classes = 0;
        for variable in function.variables.values() {
            let (word, class) = key(variable);
            self.weights[word][class] = self.weights[word][class].saturating_add(variable.weight);
            classes |= class;
        }
        allocation.used_registers =
            self.share_out(0, if allocation.has_calls { 0 } else { LEAF_INTEGERS }, CALLEE_SAVED);
        if classes != 0 && !allocation.has_calls {
            allocation.used_registers |= self.share_out(1, LEAF_FLOATS, 0);
        }
        let mut all_homes = 0;
        allocation.homes.extend(function.variables.values().map(|variable| {
            let (word, class) = key(variable);
            all_homes |= self.homes[word][class].0;
            self.homes[word][class]
        }));
        allocation.slot_bytes = if Location(all_homes).is_register() { 0 } else { function.variable_bytes.into() };
        let parameters = function.variables.iter().take(function.parameter_count as usize);
        let needed = parameters.filter(|(_, variable)| variable.weight > 0);
        allocation.parameters.extend(needed.map(|(variable, _)| (variable, allocation.homes[variable])));
    }

    /// Gives registers to the heaviest variables of a class, and returns those that it gave.
    #[inline(always)]
    fn share_out(&mut self, class: usize, mut unsaved: u32, mut saved: u32) -> u32 {
        let all = unsaved | saved;
        self.candidates.clear();
        let weights = (0u32..).zip(&self.weights);
        self.candidates.extend(weights.map(|(word, weights)| u64::from(weights[class]) << 32 | u64::from(!word)));
        // There are few registers, and a search for the heaviest takes no branch on the weights, as a sort would.
        while unsaved | saved != 0 {
            let heaviest = self.candidates.iter().fold(0, |most, &candidate| most.max(candidate));
            let (weight, word) = ((heaviest >> 32) as u32, !heaviest as u32 as usize);
            let (set, least) = if unsaved != 0 { (&mut unsaved, 1) } else { (&mut saved, WEIGHT_TO_SAVE) };
            if weight < least {
                break;
            }
            (self.homes[word][class], self.candidates[word]) = (Location::lowest(*set), 0);
            *set &= *set - 1;
        }
        all & !(unsaved | saved)
    }
}
