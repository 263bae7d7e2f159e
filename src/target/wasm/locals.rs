//! Gives variables and temporaries their locals, and slots in memory once those run out.
//!
//! Code is written last instruction first, so a temporary takes a home at its last use and gives it back at its
//! definition.

use std::collections::VecDeque;

use super::busiest::{Busiest, Owner};
use super::code::Bytes;
use super::limits;
use super::opcode::NumType;
use crate::ir::{Function, Inst, Table, Value, Variable, VariableId};

const LOCALS_FOR_LOOPS: usize = 8;

/// The index of a local, or from `FIRST_SLOT` on a slot in the frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Home(pub u32);

impl Home {
    pub const NONE: Home = Home(u32::MAX);
    const FIRST_SLOT: u32 = 1 << 30;

    #[inline(always)]
    pub fn slot(self) -> Option<u32> {
        self.0.checked_sub(Home::FIRST_SLOT)
    }
}

const _: () = assert!(NumType::COUNT <= Variable::ALIGNMENT as usize, "`Locals::key` adds a `NumType` to an offset");
const _: () = assert!(limits::LOCALS + limits::PARAMETERS.most < Home::FIRST_SLOT as usize);

#[derive(Default)]
pub struct Locals {
    /// How many homes may be locals, besides the parameters.
    pub most: usize,
    pub busiest: Busiest,
    /// Of every local, the parameters included.
    num_types: Vec<NumType>,
    parameter_count: usize,
    pub slot_count: u32,
    /// By [`Locals::key`].
    variables: Vec<Home>,
    temporaries: Table<Inst, Home>,
    /// By number type, the locals and then the slots. Each list is oldest first, with the `clock` at which each was given
    /// back.
    free: [[VecDeque<(Home, u32)>; 2]; NumType::COUNT],
    /// How many homes have been given back.
    pub clock: u32,
    spare: [Option<u32>; NumType::COUNT],
    staging: [Vec<Home>; NumType::COUNT],
}

impl Locals {
    pub fn begin(&mut self, function: &Function) {
        self.num_types.clear();
        self.parameter_count = limits::PARAMETERS.most.min(function.parameter_count as usize);
        (self.slot_count, self.clock, self.spare) = (0, 0, [None; NumType::COUNT]);
        self.free.iter_mut().flatten().for_each(VecDeque::clear);
        self.staging.iter_mut().for_each(Vec::clear);
        self.temporaries.reset(function.insts.len(), Home::NONE);
        self.variables.clear();
        self.variables.resize(function.variable_bytes as usize, Home::NONE);
        for (parameter, _) in function.variables.iter().take(self.parameter_count) {
            self.variable(function, parameter);
        }
        let busiest = std::mem::take(&mut self.busiest);
        for owner in busiest.chosen() {
            match owner {
                Owner::Variable(variable) => self.variable(function, variable),
                Owner::Temporary(value) => self.assign(value, NumType::of(function.ty(value)), None),
            };
        }
        self.busiest = busiest;
    }

    /// Variables of one number type at one offset share a home.
    #[inline(always)]
    fn key(function: &Function, id: VariableId) -> usize {
        let variable = &function.variables[id];
        variable.offset as usize + NumType::of(variable.ty) as usize
    }

    #[inline(always)]
    pub fn variable(&mut self, function: &Function, variable: VariableId) -> Home {
        let key = Locals::key(function, variable);
        if self.variables[key] == Home::NONE {
            self.variables[key] = self.new_home(NumType::of(function.variables[variable].ty));
        }
        self.variables[key]
    }

    /// [`Home::NONE`] if no use of it has been seen.
    #[inline(always)]
    pub fn temporary(&self, value: Value) -> Home {
        self.temporaries[value]
    }

    /// Gives `value` a free home. With `free_since`, one that has been free ever since the clock showed that.
    pub fn assign(&mut self, value: Value, num_type: NumType, free_since: Option<u32>) -> Home {
        let reused = self.free[num_type as usize].iter_mut().find_map(|free| match free_since {
            Some(time) => free.pop_front_if(|&mut (_, given_back)| given_back < time),
            None => free.pop_back(),
        });
        self.temporaries[value] = reused.map_or_else(|| self.new_home(num_type), |(home, _)| home);
        self.temporaries[value]
    }

    /// Makes sure of a free local for a short-lived value in a loop, by passing the limit a little if need be.
    pub fn provide_local(&mut self, num_type: NumType) {
        let [locals, _] = &self.free[num_type as usize];
        if locals.is_empty() && self.num_types.len() < self.parameter_count + self.most + LOCALS_FOR_LOOPS {
            let local = Home(self.new_local(num_type));
            self.release(local, num_type);
        }
    }

    /// The `nth` of the homes that values pass through on their way to phis. They are used for nothing else.
    pub fn staging(&mut self, num_type: NumType, nth: usize) -> Home {
        while self.staging[num_type as usize].len() <= nth {
            let home = self.new_home(num_type);
            self.staging[num_type as usize].push(home);
        }
        self.staging[num_type as usize][nth]
    }

    pub fn release(&mut self, home: Home, num_type: NumType) {
        self.free[num_type as usize][usize::from(home.slot().is_some())].push_back((home, self.clock));
        self.clock += 1;
    }

    /// A local to hold a value for a few instructions that use no other spare local.
    pub fn spare(&mut self, num_type: NumType) -> u32 {
        let local = self.spare[num_type as usize].unwrap_or_else(|| self.new_local(num_type));
        self.spare[num_type as usize] = Some(local);
        local
    }

    pub fn new_local(&mut self, num_type: NumType) -> u32 {
        self.num_types.push(num_type);
        self.num_types.len() as u32 - 1
    }

    fn new_home(&mut self, num_type: NumType) -> Home {
        if self.num_types.len() < self.parameter_count + self.most {
            return Home(self.new_local(num_type));
        }
        self.slot_count += 1;
        Home(Home::FIRST_SLOT + self.slot_count - 1)
    }

    /// The declarations that open a function's body, last first.
    pub fn declare(&self, mut prepend: impl FnMut(Bytes)) {
        let mut count = 0;
        for run in self.num_types[self.parameter_count..].chunk_by(PartialEq::eq).rev() {
            prepend(Bytes::unsigned(run.len() as u32).then(Bytes::new([run[0].byte()])));
            count += 1;
        }
        prepend(Bytes::unsigned(count));
    }
}
