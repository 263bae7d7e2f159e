//! Finds the branches that are worth turning into selects.

use smallvec::SmallVec;

use super::choice::min_or_max;
use super::safe_loads::SafeLoads;
use crate::ir::{Block, BlockId, Cfg, Effect, Function, Inst, Op, Type, Value, id, index};

/// Instructions in the arms, and selects: for one branch, and for each further one. Beyond this, a well-predicted branch
/// wins by more than a bad one loses.
const MOST_WORK: usize = 5;
const WORK_PER_BRANCH: usize = 3;
const MOST_BRANCHES: usize = 4;
/// A select of floats takes a mask and a blend.
const FLOAT_SELECT_WORK: usize = 2;
const MOST_BLOCKS: usize = 2 * MOST_BRANCHES + 1;
const MOST_TWINS: usize = 4;
/// The most instructions in the arms, removed ones included.
const LONGEST: u32 = 64;

/// An instruction of the first arm that cannot run early, and its like in the second.
pub type Twins = SmallVec<[(Value, Value); MOST_TWINS]>;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Join(BlockId),
    /// Each way returns a value.
    Return,
}

/// A run of blocks that is entered only at the first, goes only forward, and has one end.
pub struct Shape {
    pub head: BlockId,
    pub last: BlockId,
    pub end: End,
    pub twins: Twins,
    /// The checks of either arm that have no twin.
    pub lone_checks: SmallVec<[Value; 2 * MOST_TWINS]>,
}

impl Shape {
    /// The shortest that starts with the branch of `loads.head`. Unless it `is_hot`, that is a lone choice of integers.
    pub fn at(function: &Function, cfg: &Cfg, loads: &SafeLoads, is_hot: bool) -> Option<Shape> {
        let (mut shape, branches) = Shape::outline(function, cfg, loads.head, if is_hot { MOST_BRANCHES } else { 1 })?;
        let (mut work, mut held) = (0, SmallVec::<[Value; 2 * MOST_TWINS]>::new());
        let most_work = MOST_WORK + WORK_PER_BRANCH * (branches - 1);
        for value in (function.blocks[shape.head].end..function.blocks[shape.last].end).map(id) {
            let inst = function.insts[value];
            if inst.op.is_terminator()
                || inst.op.is_among(&[Op::Nop, Op::Const, Op::Phi])
                || inst.op.is_static_address()
            {
                continue;
            } else if is_cheap(function, inst) {
                work += 1;
            } else if is_hot && held.len() < held.inline_size() {
                held.push(value);
            } else {
                return None;
            }
            if work > most_work {
                return None;
            }
        }
        let is_safe = |&value: &Value| loads.is_safe(function.insts[value]);
        work += if held.iter().all(is_safe) { held.len() } else { shape.pair_twins(function, &held, is_safe)? };
        let joins = shape.arms().chain(if let End::Join(join) = shape.end { Some(join) } else { None });
        let phis = joins.flat_map(|join| function.phis(join).map(move |phi| Some((join, phi))));
        for phi in phis.chain((shape.end == End::Return).then_some(None)) {
            let is_float = phi.map_or(function.result, |(_, phi)| function.ty(phi)).is_float();
            let selects = shape.decision(function, phi).choices.len();
            work += selects * if is_float { FLOAT_SELECT_WORK } else { 1 };
            if work > most_work || (is_float && selects > 0 && !is_hot && !shape.is_min_or_max(function, phi)) {
                return None;
            }
        }
        (work <= most_work && (is_hot || shape.end != End::Return)).then_some(shape)
    }

    /// The shape with no regard to its instructions, and how many branches it has.
    fn outline(function: &Function, cfg: &Cfg, head: BlockId, most_branches: usize) -> Option<(Shape, usize)> {
        let (mut ahead, mut branches, mut returns) = (SmallVec::<[BlockId; MOST_BLOCKS]>::new(), 0, false);
        for last in (index(head) as u32..).take(MOST_BLOCKS).map(id::<Block>) {
            let is_entered = |ahead: &[BlockId]| {
                let entries = cfg.predecessors(last);
                ahead.contains(&last) && entries[0] >= head && entries[entries.len() - 1] < last
            };
            if last != head && !(is_entered(&ahead) && function.blocks[last].end - function.blocks[head].end <= LONGEST)
            {
                return None;
            }
            let exit = function.terminator(last);
            (branches, returns) = (branches + usize::from(exit.op == Op::Branch), returns | (exit.op == Op::Return));
            if !exit.op.is_among(&[Op::Jump, Op::Branch, Op::Return]) || branches > most_branches {
                return None;
            }
            ahead.retain(|block| *block != last);
            function.for_each_successor(last, |next| ahead.extend((!ahead.contains(&next)).then_some(next)));
            let end = match ahead[..] {
                [] => End::Return,
                [join] if !returns && join > last => End::Join(join),
                _ => continue,
            };
            return (last != head)
                .then(|| (Shape { head, last, end, twins: Twins::new(), lone_checks: SmallVec::new() }, branches));
        }
        None
    }

    /// The blocks after the head.
    pub fn arms(&self) -> impl Iterator<Item = BlockId> + use<> {
        (index(self.head) as u32 + 1..=index(self.last) as u32).map(id)
    }

    /// If there are just two arms, and they load, store and check alike: the work of running them as one.
    fn pair_twins(&mut self, function: &Function, held: &[Value], is_safe: impl Fn(&Value) -> bool) -> Option<usize> {
        let (branch, second_arm) = (function.terminator(self.head), function.blocks[self.last]);
        let is_diamond = self.arms().count() == 2
            && self.arms().all(|arm| [branch.target(), branch.other_target()].contains(&arm))
            && self.arms().all(|arm| function.terminator(arm).op != Op::Branch && function.phis(arm).next().is_none())
            && function.terminator(id(index(self.last) as u32 - 1)) != Inst::jump(self.last);
        let (firsts, seconds) = held.split_at(held.partition_point(|&value| index(value) < second_arm.start as usize));
        let is_check = |value: &&Value| function.insts[**value].op == Op::CheckIndex;
        let (mut firsts, mut seconds, mut work) = (firsts.iter().peekable(), seconds.iter().peekable(), 0);
        while is_diamond && firsts.peek().or(seconds.peek()).is_some() {
            if let Some((&&first, &&second)) = firsts.peek().zip(seconds.peek())
                && are_alike(function, first, second)
            {
                let operands = function.insts[first].operands().zip(function.insts[second].operands());
                work += operands.filter(|&pair| pair.0 != pair.1 && !self.twins.contains(&pair)).count();
                self.twins.extend(firsts.next().copied().zip(seconds.next().copied()));
            } else if let Some(&check) = firsts.next_if(is_check).or_else(|| seconds.next_if(is_check)) {
                self.lone_checks.push(check);
                work += Op::CheckIndex.value_count();
            } else {
                firsts.next_if(|it| is_safe(it)).or_else(|| seconds.next_if(|it| is_safe(it)))?;
                work += 1;
            }
        }
        is_diamond.then_some(work)
    }

    fn is_min_or_max(&self, function: &Function, phi: Option<(BlockId, Value)>) -> bool {
        let [(condition, Source::Value(one), Source::Value(other))] = self.decision(function, phi).choices[..] else {
            return false;
        };
        min_or_max(function, [condition, one, other]).is_some()
    }

    /// How the branches settle a phi of one of the arms or of the join, or else the returned value.
    pub fn decision(&self, function: &Function, phi: Option<(BlockId, Value)>) -> Decision {
        let end = phi.map_or(usize::MAX, |(join, _)| index(join)).min(index(self.last) + 1);
        let (mut sources, mut choices) = ([None; MOST_BLOCKS], SmallVec::new());
        for block in (index(self.head) as u32..end as u32).rev().map(id) {
            let along = |next: BlockId| match phi {
                Some((join, phi)) if next == join => Some(Source::Value(function.phi_input(phi, block))),
                _ => *sources.get(index(next) - index(self.head))?,
            };
            let exit = function.terminator(block);
            sources[index(block) - index(self.head)] = match exit.op {
                Op::Return => phi.is_none().then_some(Source::Value(exit.operand())),
                Op::Jump => along(exit.target()),
                _ => match (along(exit.target()), along(exit.other_target())) {
                    (Some(if_true), Some(if_false)) if if_true != if_false => {
                        choices.push((exit.condition(), if_true, if_false));
                        Some(Source::Choice(choices.len() - 1))
                    }
                    // A way that never gets there may have any value.
                    (one, other) => one.or(other),
                },
            };
        }
        Decision { choices, result: sources[0].expect("the head leads to each block of its shape") }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Value(Value),
    /// The result of an earlier one of [`Decision::choices`].
    Choice(usize),
}

pub struct Decision {
    /// A condition, and what to take if it is true and if it is false.
    choices: SmallVec<[(Value, Source, Source); MOST_BRANCHES]>,
    result: Source,
}

impl Decision {
    /// Has `choose` make each choice, and gives the result.
    pub fn make(&self, mut choose: impl FnMut(Value, Value, Value) -> Value) -> Value {
        let mut made = SmallVec::<[Value; MOST_BRANCHES]>::new();
        let value_of = |made: &[Value], source| match source {
            Source::Value(value) => value,
            Source::Choice(number) => made[number],
        };
        for &(condition, if_true, if_false) in &self.choices {
            made.push(choose(condition, value_of(&made, if_true), value_of(&made, if_false)));
        }
        value_of(&made, self.result)
    }
}

fn are_alike(function: &Function, first: Value, second: Value) -> bool {
    let (one, other) = (function.insts[first], function.insts[second]);
    (one.op, one.ty) == (other.op, other.ty)
        && one.operands().zip(other.operands()).all(|(a, b)| function.ty(a) == function.ty(b))
        && match one.op {
            // A trap names its line.
            Op::CheckIndex => function.positions.get(index(first)) == function.positions.get(index(second)),
            Op::StoreGlobal => one.global() == other.global(),
            op => op.is_among(&[Op::LoadElement, Op::StoreElement]),
        }
}

/// Whether `inst` is harmless and quick, whatever its operands are.
fn is_cheap(function: &Function, inst: Inst) -> bool {
    let is_slow_conversion = || {
        let from = function.ty(inst.operand());
        (from.is_float() && !inst.ty.is_float()) || (from == Type::U64 && inst.ty.is_float())
    };
    inst.op.effect() == Effect::Pure && inst.op != Op::Sqrt && !(inst.op == Op::Convert && is_slow_conversion())
}
