//! Gives the busiest variables a register each, for the whole function.

use std::cmp::Reverse;

use crate::ir::{Function, Variable, id};
use crate::target::x86::abi::CALLEE_SAVED;
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::{Location, R9, R11, SLOT_ALIGNMENT};
use crate::target::x86::registers::{RegisterClass, RegisterSet};

/// The caller-saved registers that a function with no calls gives to variables. The rest are left to temporaries.
const CALLER_SAVED_INTEGER_HOMES: RegisterSet = RegisterSet::range(R9, R11);
const CALLER_SAVED_SSE_HOMES: RegisterSet = RegisterSet::range(Location::xmm(4), Location::xmm(14));
/// A lighter variable does not repay the push and pop of a callee-saved register.
const WEIGHT_TO_SAVE: u32 = 5;
/// Of more cells than this, the heaviest few are picked out first.
const MOST_SEARCHED: usize = 64;

/// Variables that share an offset and a register class share a home. A *cell* is an offset, in units of
/// [`SLOT_ALIGNMENT`].
#[derive(Default)]
pub struct Ranking {
    /// By cell, and then by class.
    weights: Vec<[u32; RegisterClass::COUNT]>,
    homes: Vec<[Location; RegisterClass::COUNT]>,
    candidates: Vec<Candidate>,
}

/// A weight and a cell in one number, which is greatest for the first of the heaviest cells.
#[derive(Clone, Copy)]
struct Candidate(u64);

impl Candidate {
    const WEIGHTLESS: Candidate = Candidate(0);

    fn new(weight: u32, cell: u32) -> Candidate {
        Candidate(u64::from(weight) << u32::BITS | u64::from(!cell))
    }

    fn weight(self) -> u32 {
        (self.0 >> u32::BITS) as u32
    }

    fn cell(self) -> usize {
        !(self.0 as u32) as usize
    }
}

impl Ranking {
    pub fn place_variables(&mut self, function: &Function, allocation: &mut Allocation) {
        let own_cells = function.variable_bytes / SLOT_ALIGNMENT;
        let cells = own_cells + function.region.variables.len() as u32;
        self.weights.clear();
        self.weights.resize(cells as usize, [0; _]);
        self.homes.clear();
        self.homes.extend((0..own_cells).map(|cell| [Location::slot(cell * SLOT_ALIGNMENT); _]));
        let shared_offsets =
            (0..function.region.slots.len() as u32).filter_map(|variable| function.shared_offset(id(variable)));
        self.homes.extend(shared_offsets.map(|offset| [Location::shared(offset); _]));
        let mut has_sse = false;
        for (variable, cell, class) in cells_of(function) {
            let weight = &mut self.weights[cell][class as usize];
            *weight = weight.saturating_add(variable.weight);
            has_sse |= class == RegisterClass::Sse;
        }
        let caller_saved = if allocation.has_calls { RegisterSet::EMPTY } else { CALLER_SAVED_INTEGER_HOMES };
        allocation.used_registers = self.give_registers(RegisterClass::Integer, caller_saved, CALLEE_SAVED);
        if has_sse && !allocation.has_calls {
            allocation.used_registers |=
                self.give_registers(RegisterClass::Sse, CALLER_SAVED_SSE_HOMES, RegisterSet::EMPTY);
        }
        let mut has_slots = false;
        allocation.homes.extend(cells_of(function).map(|(_, cell, class)| {
            let home = self.homes[cell][class as usize];
            has_slots |= home.is_slot();
            home
        }));
        allocation.slot_bytes = if has_slots { function.variable_bytes.into() } else { 0 };
        if function.is_region() {
            return;
        }
        let parameters = function.variables.iter().take(function.parameter_count as usize);
        let needed = parameters.filter(|(_, variable)| variable.weight > 0);
        allocation.parameters.extend(needed.map(|(variable, _)| (variable, allocation.homes[variable])));
    }

    /// Gives registers to the heaviest cells of a class, caller-saved ones first, and returns those that it gave.
    #[inline(always)]
    fn give_registers(
        &mut self,
        class: RegisterClass,
        mut caller_saved: RegisterSet,
        mut callee_saved: RegisterSet,
    ) -> RegisterSet {
        let all = caller_saved | callee_saved;
        self.candidates.clear();
        let weights = (0..).zip(&self.weights);
        self.candidates.extend(weights.map(|(cell, weights)| Candidate::new(weights[class as usize], cell)));
        let are_picked = self.candidates.len() > MOST_SEARCHED;
        if are_picked {
            self.candidates.retain(|candidate| candidate.weight() > 0);
            if self.candidates.len() > all.len() as usize {
                self.candidates.select_nth_unstable_by_key(all.len() as usize, |candidate| Reverse(candidate.0));
                self.candidates.truncate(all.len() as usize);
            }
        }
        // There are few registers, and a search for the heaviest takes no branch on the weights, as a sort would.
        while !(caller_saved | callee_saved).is_empty() {
            let heaviest = Candidate(self.candidates.iter().fold(0, |most, candidate| most.max(candidate.0)));
            let (set, least_weight) =
                if caller_saved.is_empty() { (&mut callee_saved, WEIGHT_TO_SAVE) } else { (&mut caller_saved, 1) };
            if heaviest.weight() < least_weight {
                break;
            }
            self.homes[heaviest.cell()][class as usize] = set.pop_lowest().expect("one of the sets is not empty");
            let place = if are_picked { self.candidates.iter().position(|it| it.0 == heaviest.0) } else { None };
            self.candidates[place.unwrap_or(heaviest.cell())] = Candidate::WEIGHTLESS;
        }
        all - caller_saved - callee_saved
    }
}

/// Each variable with its cell and class. Those that regions share have a cell each, after the others.
#[inline(always)]
fn cells_of(function: &Function) -> impl Iterator<Item = (&Variable, usize, RegisterClass)> {
    function.variables.values().scan(function.variable_bytes / SLOT_ALIGNMENT, |next_shared, variable| {
        let is_shared = function.is_shared(variable);
        let cell = if is_shared { *next_shared } else { variable.offset / SLOT_ALIGNMENT };
        *next_shared += u32::from(is_shared);
        Some((variable, cell as usize, RegisterClass::of(variable.ty)))
    })
}
