//! Which loads of an arm may run before its branch, because they are in bounds whichever way that goes.

use crate::ir::{BlockId, Function, FunctionId, Inst, Module, Op, ParameterKind, Value, id, index};
use crate::opt::analyses::Analyses;
use crate::opt::loops::ranges::Facts;
use crate::opt::place::{Place, index_scale, is_access};

/// How many instructions before the branch are searched for an access that vouches for the load.
const LOOK_BACK: usize = 16;
/// How many dimensions an array may have.
const DEEPEST: usize = 3;

pub struct SafeLoads<'a> {
    pub module: &'a Module,
    pub own_id: FunctionId,
    pub function: &'a Function,
    /// The block with the branch.
    pub head: BlockId,
    /// The facts have been brought as far as the head.
    pub ranges: Option<(&'a Facts, &'a Analyses)>,
}

impl SafeLoads<'_> {
    pub fn is_safe(&self, inst: Inst) -> bool {
        inst.op == Op::LoadGlobal
            || (inst.op == Op::LoadElement && (self.is_in_array(inst) || self.is_vouched_for(inst)))
    }

    /// Whether the indices keep the load within an array of known length.
    fn is_in_array(&self, load: Inst) -> bool {
        let (mut part, mut end) = (load, i128::from(load.ty.size()));
        for depth in 0..DEEPEST {
            let Some((0.., greatest)) = self.range(part.index()) else { return false };
            end += greatest * i128::from(index_scale(self.function, part));
            let base = self.function.insts[part.base()];
            let size = match base.op {
                Op::Element => {
                    part = base;
                    continue;
                }
                Op::GlobalAddress => self.module.globals[base.global()].size(),
                Op::ArrayAddress => base.array_size(),
                Op::Param => return depth == 0 && self.is_in_parameter(load, greatest),
                _ => return false,
            };
            return end <= size.into();
        }
        false
    }

    /// For a load of an element of a parameter, at an index from zero to `greatest`.
    fn is_in_parameter(&self, load: Inst, greatest: i128) -> bool {
        let function = self.function;
        let number = index(function.insts[load.base()].variable());
        let parameter = self
            .module
            .parameters_of(self.own_id)
            .get(number)
            .filter(|_| !function.is_region() && !self.module.has_raw_pointers);
        let Some(ParameterKind::Array { element, len, .. }) = parameter.map(|it| it.kind) else { return false };
        let is_length = |&value: &Value| index(function.insts[value].variable()) == number + 1;
        let is_below = |length| {
            let ask = |(facts, analyses): (&Facts, _)| {
                facts.ask(function, analyses, self.head).is_within(load.index(), length, -1)
            };
            self.ranges.is_some_and(ask)
        };
        let mut parameters = (0..).map(id).take(number + 2).take_while(|&value| function.insts[value].op == Op::Param);
        element.scalar() == Some(load.ty)
            && len.map_or_else(|| parameters.find(is_length).is_some_and(is_below), |len| greatest < len.into())
    }

    /// Whether the head reaches the same element or, in an array that starts at its base, a later one.
    fn is_vouched_for(&self, load: Inst) -> bool {
        let function = self.function;
        let place = Place::of(self.module, function, load);
        let is_from_start =
            !self.module.has_raw_pointers && function.constant(load.index()).is_some_and(|it| it as i64 >= 0);
        // A call may have freed it since.
        let recent = function.blocks[self.head].values().rev().take(LOOK_BACK).map(|value| function.insts[value]);
        recent.take_while(|inst| !inst.op.has_arguments()).filter(|&inst| is_access(inst)).any(|access| {
            let other = Place::of(self.module, function, access);
            let is_later = is_from_start && access.base() == load.base() && place.distance_to(&other) >= Some(0);
            other.size == place.size && (other == place || is_later)
        })
    }

    fn range(&self, value: Value) -> Option<(i128, i128)> {
        let function = self.function;
        match (function.constant(value), self.ranges) {
            (Some(bits), _) => Some((function.ty(value).number(bits), function.ty(value).number(bits))),
            (_, Some((facts, analyses))) => Some(facts.ask(function, analyses, self.head).range(value)),
            _ => None,
        }
    }
}
