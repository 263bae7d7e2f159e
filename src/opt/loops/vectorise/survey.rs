//! What a loop of one block does with its phis and with memory, and what must hold for its rounds to run side by side.

use smallvec::SmallVec;

use crate::ir::{Function, Inst, Lanes, Module, Op, Value, index};
use crate::opt::alias::may_share_memory;
use crate::opt::loops::induction::{Counter, SimpleLoop};
use crate::opt::loops::stride::Strides;
use crate::opt::place::{Place, is_access, stored_value};

const MOST_PHIS: usize = 8;
const MOST_ACCESSES: usize = 24;
/// The most pairs of accesses that are tested for overlap before the loop.
const MOST_TESTS: usize = 8;
/// A round may depend on an earlier one that is this many bytes back.
const NEAREST_DEPENDENCE: u64 = 4 * Lanes::MOST_BYTES as u64;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Each round adds this constant to it.
    Induction(i64),
    /// Each round combines it with other integers, which it does not affect, by this operator. So the order is free.
    Reduction(Op),
}

#[derive(Clone, Copy)]
pub struct Access {
    pub value: Value,
    pub place: Place,
    /// Whether it stays in one place, as only a load may. Any other moves by its size, in the loop's direction.
    pub is_fixed: bool,
}

/// Two accesses, by their numbers, of which one is a store.
pub type Pair = (usize, usize);

pub struct Survey {
    pub phis: SmallVec<[(Value, Role); MOST_PHIS]>,
    pub accesses: SmallVec<[Access; MOST_ACCESSES]>,
    /// Whether the accesses go down through memory.
    pub descends: bool,
    /// Those that may overlap, the earlier first, though their distance is not known.
    pub tests: SmallVec<[Pair; MOST_TESTS]>,
}

impl Survey {
    pub fn of(
        module: &Module,
        function: &Function,
        the_loop: &SimpleLoop,
        counter: Option<&Counter>,
    ) -> Option<Survey> {
        let never_wraps = |counter: &&Counter| counter.is_exact(function) && counter.test != Op::NotEqual;
        let strides =
            Strides { module, function, the_loop, counter: counter.filter(never_wraps).map(|counter| counter.phi) };
        let (phis, accesses, tests) = Default::default();
        let (mut survey, mut direction) = (Survey { phis, accesses, descends: false, tests }, None);
        for value in the_loop.values() {
            let inst = function.insts[value];
            if is_access(inst) {
                let (place, stride) = (Place::of(module, function, inst), strides.of_access(inst)?);
                let moves_on = stride.unsigned_abs() == u64::from(place.size)
                    && *direction.get_or_insert(stride < 0) == (stride < 0);
                let is_fixed = stride == 0 && stored_value(inst).is_none();
                ((moves_on || is_fixed) && survey.accesses.len() < MOST_ACCESSES).then_some(())?;
                survey.accesses.push(Access { value, place, is_fixed });
            } else if inst.op == Op::Phi && survey.phis.len() < MOST_PHIS {
                let role = strides.of_phi(value).map(Role::Induction);
                survey.phis.push((value, role.or_else(|| reduction(function, the_loop, value).map(Role::Reduction))?));
            } else if inst.op == Op::Phi || !(function.is_removable(inst) || inst.op == Op::Branch) {
                return None;
            }
        }
        survey.descends = direction?;
        for later in 0..survey.accesses.len() {
            (0..later).try_for_each(|earlier| survey.add_pair(module, function, (earlier, later)))?;
        }
        Some(survey)
    }

    /// Side by side, the earlier access of a later round comes before the later access of this one.
    fn add_pair(&mut self, module: &Module, function: &Function, pair: Pair) -> Option<()> {
        let [earlier, later] = [pair.0, pair.1].map(|number| self.accesses[number]);
        let [one, other] = [earlier, later].map(|access| function.insts[access.value]);
        if !may_share_memory(module, function, one, other) && !may_share_memory(module, function, other, one) {
            return Some(());
        }
        if let Some(distance) = earlier.place.distance_to(&later.place).filter(|_| self.move_together(pair)) {
            let ahead = if self.descends { -distance } else { distance };
            // A vector that spans two recent stores must also wait for them.
            let is_reloaded = ahead < 0 && other.op == Op::LoadElement;
            let is_near = ahead.unsigned_abs() < NEAREST_DEPENDENCE;
            (!is_near || (ahead <= 0 && !is_reloaded)).then_some(())?;
        } else if !self.tests.iter().any(|&test| self.is_same_test(test, pair)) {
            (self.tests.len() < MOST_TESTS).then(|| self.tests.push(pair))?;
        }
        Some(())
    }

    /// Whether the two keep their distance from round to round.
    pub fn move_together(&self, (one, other): Pair) -> bool {
        let [one, other] = [self.accesses[one], self.accesses[other]];
        !one.is_fixed && !other.is_fixed && one.place.size == other.place.size
    }

    fn is_same_test(&self, old: Pair, new: Pair) -> bool {
        let places = |(one, other): Pair| (self.accesses[one].place, self.accesses[other].place);
        places(old) == places(new) || (!self.move_together(new) && places(old) == places((new.1, new.0)))
    }
}

/// The operator, if the way from `phi` to its next value is a chain of that one, and the loop has no other use of it.
fn reduction(function: &Function, the_loop: &SimpleLoop, phi: Value) -> Option<Op> {
    let (next, mut link, mut operator) = (function.phi_input(phi, the_loop.latch), phi, None);
    let only_user = |value: Value| {
        let mut users = SmallVec::<[Value; 2]>::new();
        for user in the_loop.values() {
            function.for_each_operand(function.insts[user], |it| {
                users.extend((it == value && users.len() < 2).then_some(user))
            });
        }
        if let [user] = users[..] { Some(user) } else { None }
    };
    while link != next {
        let user = only_user(link).filter(|&user| index(user) > index(link))?;
        let op = match function.insts[user] {
            sum @ Inst { op: Op::Sub, .. } if sum.left() == link => Op::Add,
            Inst { op: op @ (Op::Add | Op::And | Op::Or | Op::Xor | Op::Min | Op::Max), .. } => op,
            _ => return None,
        };
        (*operator.get_or_insert(op) == op).then_some(())?;
        link = user;
    }
    operator.filter(|_| function.ty(phi).is_integer() && only_user(next) == Some(phi))
}
