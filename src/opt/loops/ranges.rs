//! What is known of integers at one point of a walk through the layout: from how they are made, from the branches and
//! checks that dominate the point, and from the counters of loops. A question takes a bounded number of steps.

use super::induction::SimpleLoop;
use crate::ir::{BlockId, Function, Inst, Op, PhiInput, Table, Type, Value, index};
use crate::opt::analyses::Analyses;

const NONE: u32 = u32::MAX;
/// The work that one question may take, and how many definitions or facts it may follow in a row.
const STEPS: u32 = 160;
const DEPTH: u32 = 6;
/// How many of a value's latest facts a question looks at.
const FACTS_SEEN: usize = 8;
/// How many that do not hold there it looks past.
const FACTS_PASSED: usize = 64;
/// The most inputs of a phi whose range is worked out from theirs.
const MOST_INPUTS: usize = 4;

/// The least and the greatest that a value may be.
pub type Range = (i128, i128);

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Low,
    High,
    Both,
}

/// In `block` and those it dominates, a value is bounded on one side by `other`, or by zero if there is none.
#[derive(Clone, Copy)]
struct Fact {
    side: Side,
    other: Option<Value>,
    is_strict: bool,
    block: BlockId,
    /// The last fact before it about the same value that holds wherever this one does.
    earlier: u32,
}

#[derive(Default)]
pub struct Facts {
    latest: Table<Inst, u32>,
    all: Vec<Fact>,
}

impl Facts {
    pub fn begin(&mut self, function: &Function) {
        self.latest.reset(function.insts.len(), NONE);
        self.all.clear();
    }

    /// Records what holds in `block` because of the branch to it, or because it heads a counted loop.
    pub fn enter(&mut self, function: &Function, analyses: &Analyses, block: BlockId) {
        if let &[from] = analyses.cfg.predecessors(block) {
            function.edge_test(from, block).inspect(|&test| self.note(function, analyses, block, test));
        } else if let Some(headed) = analyses.loops.headed_by(block)
            && let Some(counter) =
                SimpleLoop::new(function, analyses, headed).and_then(|it| it.counter(function, analyses))
            && counter.is_guarded
        {
            if counter.stays_in_range(self.ask(function, analyses, block).range(counter.limit)) {
                let from_first = if counter.step > 0 { Op::GreaterEqual } else { Op::LessEqual };
                self.note(function, analyses, block, (from_first, counter.phi, counter.first));
            }
            self.note(function, analyses, block, (counter.test, counter.phi, counter.limit));
        }
    }

    pub fn note_not_negative(&mut self, function: &Function, analyses: &Analyses, block: BlockId, value: Value) {
        if self.ask(function, analyses, block).facts_about(value, Side::Low).all(|fact| fact.other.is_some()) {
            let fact = Fact { side: Side::Low, other: None, is_strict: false, block, earlier: NONE };
            self.add(function, analyses, value, fact);
        }
    }

    /// Records that `left` and `right` pass `test`.
    pub fn note(
        &mut self,
        function: &Function,
        analyses: &Analyses,
        block: BlockId,
        (test, left, right): (Op, Value, Value),
    ) {
        let is_strict = matches!(test, Op::Less | Op::Greater);
        let mut note_order = |low, high| {
            self.add(
                function,
                analyses,
                low,
                Fact { side: Side::High, other: Some(high), is_strict, block, earlier: NONE },
            );
            self.add(
                function,
                analyses,
                high,
                Fact { side: Side::Low, other: Some(low), is_strict, block, earlier: NONE },
            );
        };
        if matches!(test, Op::Less | Op::LessEqual | Op::Equal) {
            note_order(left, right);
        }
        if matches!(test, Op::Greater | Op::GreaterEqual | Op::Equal) {
            note_order(right, left);
        }
    }

    /// It forgets the value's facts from arms that have been left, which would crowd out those that hold.
    fn add(&mut self, function: &Function, analyses: &Analyses, value: Value, mut fact: Fact) {
        let Some(latest) = self.latest.get_mut(index(value)).filter(|_| function.constant(value).is_none()) else {
            return;
        };
        fact.earlier = std::mem::replace(latest, self.all.len() as u32);
        while let Some(old) = self.all.get(fact.earlier as usize)
            && !analyses.dominators.dominates(old.block, fact.block)
        {
            fact.earlier = old.earlier;
        }
        self.all.push(fact);
    }

    /// Whether anything has been noted of `value`, or of what it adds a constant to.
    pub fn mentions(&self, function: &Function, value: Value) -> bool {
        let (inst, is_noted) = (function.insts[value], |it| self.latest.get(index(it)).is_some_and(|&it| it != NONE));
        is_noted(value) || (inst.op == Op::Add && function.constant(inst.right()).is_some() && is_noted(inst.left()))
    }

    pub fn ask<'a>(&'a self, function: &'a Function, analyses: &'a Analyses, block: BlockId) -> Question<'a> {
        Question { facts: self, function, analyses, block, steps: STEPS }
    }
}

pub struct Question<'a> {
    facts: &'a Facts,
    function: &'a Function,
    analyses: &'a Analyses,
    block: BlockId,
    steps: u32,
}

impl<'a> Question<'a> {
    pub fn range(&mut self, value: Value) -> Range {
        self.range_of(value, Side::Both, DEPTH)
    }

    pub fn is_not_negative(&mut self, value: Value) -> bool {
        let inst = self.function.insts[value];
        self.low(value) >= 0
            || (inst.op == Op::Sub && self.low(inst.right()) >= 0 && self.is_within(inst.right(), inst.left(), 0))
    }

    /// The result of a comparison of integers, if it is known.
    pub fn decide(&mut self, test: Inst) -> Option<bool> {
        let (left, right) = (test.left(), test.right());
        let mut is_within = |left, right, slack| {
            self.steps = STEPS;
            self.is_within(left, right, slack)
        };
        let (low, high, slack) = match test.op {
            Op::Less => (left, right, -1),
            Op::LessEqual => (left, right, 0),
            Op::Greater => (right, left, -1),
            Op::GreaterEqual => (right, left, 0),
            op => return (is_within(left, right, -1) || is_within(right, left, -1)).then_some(op == Op::NotEqual),
        };
        if is_within(low, high, slack) { Some(true) } else { is_within(high, low, -1 - slack).then_some(false) }
    }

    /// Whether `left - right <= slack`, as plain numbers.
    pub fn is_within(&mut self, left: Value, right: Value, slack: i128) -> bool {
        self.follows(left, right, slack, DEPTH) || self.range_of(left, Side::High, DEPTH).1 - self.low(right) <= slack
    }

    fn low(&mut self, value: Value) -> i128 {
        self.range_of(value, Side::Low, DEPTH).0
    }

    /// Takes a step, and gives the depth that is left.
    fn descend(&mut self, depth: u32) -> Option<u32> {
        self.steps = self.steps.checked_sub(1)?;
        depth.checked_sub(1)
    }

    fn facts_about(&self, value: Value, side: Side) -> impl Iterator<Item = &'a Fact> + use<'a> {
        let Question { facts, analyses, block, .. } = *self;
        let latest = facts.latest.get(index(value)).and_then(|&latest| facts.all.get(latest as usize));
        let all = std::iter::successors(latest, |fact| facts.all.get(fact.earlier as usize)).take(FACTS_PASSED);
        let holding = all.skip_while(move |fact| !analyses.dominators.dominates(fact.block, block)).take(FACTS_SEEN);
        holding.filter(move |fact| side == fact.side || side == Side::Both)
    }

    /// As [`Question::is_within`], by a chain of values from `left` up to `right`.
    fn follows(&mut self, left: Value, right: Value, slack: i128, depth: u32) -> bool {
        let (inst, bound) = (self.function.insts[left], self.function.insts[right]);
        if left == right || inst.op == Op::Const {
            return left == right && slack >= 0;
        }
        let Some(depth) = self.descend(depth) else { return false };
        let mut bounds = self.facts_about(left, Side::High);
        let is_bounded = |fact: &Fact| {
            fact.other.is_some_and(|other| self.follows(other, right, slack + i128::from(fact.is_strict), depth))
        };
        if bounds.any(is_bounded) {
            return true;
        }
        let (first, second) = (inst.left(), inst.right());
        let by_definition = match inst.op {
            // A sum that wraps at the top only gets smaller.
            Op::Add | Op::Sub => {
                let (least, greatest) = self.range_of(second, Side::Both, depth);
                let (least, greatest) = if inst.op == Op::Add { (least, greatest) } else { (-greatest, -least) };
                self.follows(first, right, slack - greatest, depth)
                    && (least >= 0 || self.range_of(first, Side::Low, depth).0 + least >= inst.ty.min())
            }
            Op::Rem => self.follows(second, right, slack + 1, depth) && self.low(second) >= 0,
            Op::And => self.follows(second, right, slack, depth) && self.low(second) >= 0,
            Op::Min => self.follows(first, right, slack, depth) || self.follows(second, right, slack, depth),
            Op::Convert => self.follows(inst.operand(), right, slack, depth) && self.keeps_value(inst, depth),
            _ => false,
        };
        by_definition
            || (bound.op == Op::Add
                && self.function.constant(bound.right()).map(|bits| bound.ty.number(bits)).is_some_and(|added| {
                    self.follows(left, bound.left(), slack + added, depth)
                        && self.range_of(bound.left(), Side::High, depth).1 + added <= bound.ty.max()
                }))
    }

    fn keeps_value(&mut self, conversion: Inst, depth: u32) -> bool {
        self.function.ty(conversion.operand()).is_integer()
            && fits(conversion.ty, self.range_of(conversion.operand(), Side::Both, depth))
    }

    /// Only the `side` that is asked for need be tight.
    fn range_of(&mut self, value: Value, side: Side, depth: u32) -> Range {
        let inst = self.function.insts[value];
        let whole = (inst.ty.min(), inst.ty.max());
        if inst.op == Op::Const {
            return (inst.ty.number(inst.bits()), inst.ty.number(inst.bits()));
        }
        let Some(depth) = self.descend(depth) else { return whole };
        let (mut low, mut high) = whole;
        for fact in self.facts_about(value, side) {
            let (least, greatest) = fact.other.map_or((0, 0), |other| self.range_of(other, fact.side, depth));
            match fact.side {
                Side::Low => low = low.max(least + i128::from(fact.is_strict)),
                _ => high = high.min(greatest - i128::from(fact.is_strict)),
            }
        }
        let (least, greatest) = self.by_definition(value, depth).filter(|&range| fits(inst.ty, range)).unwrap_or(whole);
        (low.max(least), high.min(greatest))
    }

    /// The range of an input of `phi`, given the branch that leads there, as when a value is clamped.
    fn range_on_edge(&mut self, phi: Value, PhiInput { from, value }: PhiInput, depth: u32) -> Range {
        let (function, (low, high)) = (self.function, self.range_of(value, Side::Both, depth));
        let exit = function.terminator(from);
        let holds_phi = |&block: &BlockId| {
            (function.blocks[block].start..function.blocks[block].end).contains(&(index(phi) as u32))
        };
        let test = match (exit.op, self.analyses.cfg.predecessors(from)) {
            // A later phi may be about to become a select, and run whether or not its branches do.
            _ if index(phi) >= function.blocks[self.block].end as usize => None,
            (Op::Branch, _) => {
                exit.target_pair(from).into_iter().find(holds_phi).and_then(|to| function.edge_test(from, to))
            }
            (Op::Jump, &[above]) => function.edge_test(above, from),
            _ => None,
        };
        let Some((test, _, bound)) = test.filter(|&(_, tested, _)| tested == value) else { return (low, high) };
        let (least, greatest) = self.range_of(bound, Side::Both, depth);
        match test {
            Op::Less | Op::LessEqual => (low, high.min(greatest - i128::from(test == Op::Less))),
            Op::Greater | Op::GreaterEqual => (low.max(least + i128::from(test == Op::Greater)), high),
            _ => (low, high),
        }
    }

    /// The range of the result before it wraps.
    fn by_definition(&mut self, value: Value, depth: u32) -> Option<Range> {
        let function = self.function;
        let inst = function.insts[value];
        let mut of = |operand| self.range_of(operand, Side::Both, depth);
        let join = |one: Range, other: Range| (one.0.min(other.0), one.1.max(other.1));
        match inst.op {
            Op::Convert if function.ty(inst.operand()) == Type::Bool => Some((0, 1)),
            Op::Convert => function.ty(inst.operand()).is_integer().then(|| of(inst.operand())),
            Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => {
                Some((0, function.ty(inst.operand()).bits().into()))
            }
            Op::Select => Some(join(of(inst.if_true()), of(inst.if_false()))),
            Op::Phi => {
                let inputs = &function.phi_inputs[inst.run()];
                let is_choice = inputs.len() <= MOST_INPUTS
                    && inputs.iter().all(|input| function.blocks[input.from].end as usize <= index(value));
                inputs.iter().filter(|_| is_choice).map(|&input| self.range_on_edge(value, input, depth)).reduce(join)
            }
            op if op.is_binary() => {
                let right = of(inst.right());
                binary_range(op, inst.ty, of(inst.left()), right)
            }
            _ => None,
        }
    }
}

fn fits(ty: Type, (least, greatest): Range) -> bool {
    ty.min() <= least && greatest <= ty.max()
}

fn binary_range(op: Op, ty: Type, (a, b): Range, (c, d): Range) -> Option<Range> {
    let corners = |combine: fn(i128, i128) -> i128| {
        let all = [combine(a, c), combine(a, d), combine(b, c), combine(b, d)];
        all.into_iter().min().zip(all.into_iter().max())
    };
    let counts = 0..i128::from(ty.bits());
    let is_plain_count = counts.contains(&c) && counts.contains(&d);
    match op {
        Op::Add => Some((a + c, b + d)),
        Op::Sub => Some((a - d, b - c)),
        Op::Mul => corners(i128::saturating_mul),
        Op::Div if c > 0 && d > 0 => corners(|x, y| x / y),
        Op::Rem if c >= 0 => Some((a.min(0).max(1 - d), b.max(0).min(d - 1))),
        Op::And if a >= 0 && c >= 0 => Some((0, b.min(d))),
        Op::And if a >= 0 || c >= 0 => Some((0, if a >= 0 { b } else { d })),
        Op::Or | Op::Xor if a >= 0 && c >= 0 => {
            Some((0, (b.max(d).max(0) as u128 + 1).next_power_of_two() as i128 - 1))
        }
        Op::Min => Some((a.min(c), b.min(d))),
        Op::Max => Some((a.max(c), b.max(d))),
        Op::ShiftLeft if is_plain_count => corners(|x, count| x.saturating_mul(1 << count)),
        Op::ShiftRight if is_plain_count => corners(|x, count| x >> count),
        _ => None,
    }
}
