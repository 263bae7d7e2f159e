//! Values that change by a fixed step in each iteration, and how often a loop runs.

use std::ops::Range;

use crate::ir::{Block, BlockId, BlockKind, Editor, Function, Inst, Loop, Op, Type, Value, eval, id, index};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;

/// How deep an expression may be and still be seen as affine.
const DEEPEST_AFFINE: u32 = 4;
/// A product by a constant up to this, or by a power of two, costs no more than a sum.
const LARGEST_CHEAP_FACTOR: u64 = 5;

/// How far up the dominators a loop's first test may be. `simplify` removes one that an earlier test has decided.
const GUARDS_SEEN: usize = 16;

/// A loop with one way in and one way back.
pub struct SimpleLoop {
    pub whole: Loop,
    pub preheader: BlockId,
    pub latch: BlockId,
    pub insts: Range<usize>,
}

impl SimpleLoop {
    pub fn new(function: &Function, analyses: &Analyses, whole: &Loop) -> Option<SimpleLoop> {
        let (preheader, latch) = whole.preheader.zip(whole.latch)?;
        let is_natural = analyses.dominators.dominates(whole.header, latch);
        is_natural.then(|| SimpleLoop { whole: *whole, preheader, latch, insts: whole.insts(function) })
    }

    /// As [`SimpleLoop::new`], if the loop holds no other.
    pub fn innermost(function: &Function, analyses: &Analyses, whole: &Loop) -> Option<SimpleLoop> {
        whole.is_innermost.then(|| SimpleLoop::new(function, analyses, whole))?
    }

    /// Whether a value that the loop uses is made before it.
    pub fn is_invariant(&self, function: &Function, value: Value) -> bool {
        index(value) < self.insts.start || function.insts[value].op == Op::Const
    }

    pub fn is_header_phi(&self, function: &Function, value: Value) -> bool {
        let header = function.blocks[self.whole.header];
        function.insts[value].op == Op::Phi && (header.start..header.end).contains(&(index(value) as u32))
    }

    /// Whether `block` runs in every iteration that goes on to another.
    pub fn always_runs(&self, analyses: &Analyses, block: BlockId) -> bool {
        analyses.dominators.dominates(self.whole.header, block) && analyses.dominators.dominates(block, self.latch)
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (self.insts.start as u32..self.insts.end as u32).map(id)
    }

    /// Where code that runs once, before the loop, goes.
    pub fn entrance(&self, function: &Function) -> Value {
        function.blocks[self.preheader].terminator()
    }

    /// Sets what a phi of the header holds on entry. In normal form the preheader's input comes first.
    pub fn set_first_value(&self, function: &mut Function, phi: Value, value: Value) {
        function.phi_inputs[function.insts[phi].run().start].value = value;
    }

    /// Makes the latch always leave the loop.
    pub fn remove_back_edge(&self, function: &mut Function) {
        function.insts[function.blocks[self.latch].terminator()] = Inst::jump(self.exit(function));
        function.form.note_changed_edges();
    }

    /// Whether the loop is left only by a branch at its latch, and holds only jumps and branches.
    pub fn is_closed(&self, function: &Function, analyses: &Analyses) -> bool {
        let inside = self.whole.header..self.whole.end;
        self.whole.blocks().all(|block| {
            let mut exits = 0;
            function.for_each_successor(block, |target| exits += u32::from(!inside.contains(&target)));
            matches!(function.terminator(block).op, Op::Jump | Op::Branch)
                && exits == u32::from(block == self.latch)
                && analyses.dominators.dominates(inside.start, block)
                && analyses.cfg.predecessors(block).iter().all(|&from| from < inside.end)
        })
    }

    /// Appends a copy of a closed loop, to follow what has been placed after its preheader, and returns what to add to the
    /// index of a value or a block to have its copy. The copy's phis have the first inputs of the loop's, and its latch
    /// leaves for the next block that is added.
    pub fn add_copy(&self, editor: &mut Editor, function: &mut Function, kind: Option<BlockKind>) -> Shift {
        let inside = self.whole.header..self.whole.end;
        let shift = Shift {
            values: (function.insts.len() - self.insts.start) as u32,
            blocks: (function.blocks.len() - index(inside.start)) as u32,
        };
        for value in self.values() {
            let copy = function.append_copy(value);
            function.map_operands(copy, |_, it| if self.insts.contains(&index(it)) { shift.value(it) } else { it });
            function.redirect(copy, |target| shift.block(if inside.contains(&target) { target } else { inside.end }));
            if function.insts[copy].op == Op::Phi {
                let inputs = function.phi_inputs[function.insts[copy].run()].iter_mut();
                inputs
                    .filter(|input| inside.contains(&input.from))
                    .for_each(|input| input.from = shift.block(input.from));
            }
        }
        for block in self.whole.blocks() {
            let Block { start, end, kind: own_kind, .. } = function.blocks[block];
            let copy = Block::new(start + shift.values, end + shift.values, kind.unwrap_or(own_kind));
            editor.place(function.blocks[self.preheader].end, function.blocks.alloc(copy));
        }
        shift
    }

    /// Adds a block that only jumps on, on the edge by which the latch leaves. Loops that are given one must be taken last
    /// first, which keeps the inputs of a later phi in order.
    pub fn add_exit(&self, editor: &mut Editor, function: &mut Function) -> BlockId {
        let (branch, exit, start) =
            (function.blocks[self.latch].terminator(), self.exit(function), function.insts.len());
        function.append(branch, Inst::jump(exit));
        let new = editor.add_block(function, start, self.latch);
        function.redirect(branch, |target| if target == exit { new } else { target });
        for value in function.blocks[exit].opening() {
            match function.insts[value].op {
                Op::Phi => function.phi_input_mut(value, self.latch).from = new,
                op if op != Op::Nop => break,
                _ => {}
            }
        }
        new
    }

    fn exit(&self, function: &Function) -> BlockId {
        let branch = function.terminator(self.latch);
        if branch.target() == self.whole.header { branch.other_target() } else { branch.target() }
    }

    /// The invariant that each iteration adds to `phi`.
    fn step_of(&self, function: &Function, phi: Value) -> Option<Value> {
        let next = function.insts[self.is_header_phi(function, phi).then(|| function.phi_input(phi, self.latch))?];
        let step = (next.op == Op::Add).then(|| next.other_operand(phi))?;
        ((next.left() == phi || next.right() == phi) && self.is_invariant(function, step)).then_some(step)
    }

    /// If the integer `value` changes by the same amount in each iteration, how many multiplications it takes.
    pub fn affine_cost(&self, function: &Function, value: Value) -> Option<u32> {
        function.ty(value).is_integer().then(|| self.cost_within(function, value, DEEPEST_AFFINE))?
    }

    fn cost_within(&self, function: &Function, value: Value, depth: u32) -> Option<u32> {
        if self.is_invariant(function, value) || self.step_of(function, value).is_some() {
            return Some(0);
        }
        let inst = function.insts[value];
        let cost = |operand| self.cost_within(function, operand, depth.checked_sub(1)?);
        let is_invariant = |operand| self.is_invariant(function, operand);
        let (left, right) = (inst.left(), inst.right());
        match inst.op {
            Op::Add | Op::Sub => Some(cost(left)? + cost(right)?),
            Op::Mul if is_invariant(left) || is_invariant(right) => {
                let is_cheap =
                    function.constant(right).is_some_and(|it| it <= LARGEST_CHEAP_FACTOR || it.is_power_of_two());
                Some(cost(left)? + cost(right)? + u32::from(!is_cheap))
            }
            Op::ShiftLeft if is_invariant(right) => cost(left),
            _ => None,
        }
    }

    /// Emits the first value of one that has an [`SimpleLoop::affine_cost`], and what each iteration adds to it.
    pub fn emit_affine(&self, out: &mut Emitter, value: Value) -> (Value, Value) {
        let inst = out.function.insts[value];
        if self.is_invariant(out.function, value) {
            return (value, out.constant(inst.ty, 0));
        } else if let Some(step) = self.step_of(out.function, value) {
            return (out.function.phi_input(value, self.preheader), step);
        }
        let [(left, left_step), (right, right_step)] =
            [inst.left(), inst.right()].map(|operand| self.emit_affine(out, operand));
        let step = match inst.op {
            Op::Add | Op::Sub => out.binary(inst.op, left_step, right_step),
            _ if self.is_invariant(out.function, inst.right()) => out.binary(inst.op, left_step, right),
            _ => out.binary(Op::Mul, right_step, left),
        };
        (out.binary(inst.op, left, right), step)
    }

    /// The phi that decides at the latch whether the loop goes on.
    pub fn counter(&self, function: &Function, analyses: &Analyses) -> Option<Counter> {
        let (test, mut next, mut limit) = function.edge_test(self.latch, self.whole.header)?;
        let is_swapped = self.is_invariant(function, next);
        let test = if is_swapped { test.swapped()? } else { test };
        if is_swapped {
            (next, limit) = (limit, next);
        }
        let (sum, ty) = (function.insts[next], function.ty(next));
        let phi = (sum.op == Op::Add && self.is_invariant(function, limit)).then(|| sum.left())?;
        let step = ty.signed_number(function.constant(self.step_of(function, phi)?)?);
        let counts = match test {
            Op::Less | Op::LessEqual => step > 0,
            Op::Greater | Op::GreaterEqual => step < 0,
            _ => test == Op::NotEqual && step.unsigned_abs() == 1,
        };
        if !counts || function.phi_input(phi, self.latch) != next {
            return None;
        }
        let first = function.phi_input(phi, self.preheader);
        let guards = [(test, first, limit), (test.swapped()?, limit, first)];
        let mut edges = analyses.dominating_edges(self.preheader, GUARDS_SEEN);
        let is_guarded = match function.constant(first).zip(function.constant(limit)) {
            Some((first, limit)) => eval::binary(test, ty, first, limit) == Some(1),
            None => edges.any(|(from, to)| function.edge_test(from, to).is_some_and(|it| guards.contains(&it))),
        };
        Some(Counter { phi, ty, first, step, test, limit, is_guarded })
    }
}

#[derive(Clone, Copy)]
pub struct Shift {
    values: u32,
    blocks: u32,
}

impl Shift {
    pub fn value(self, value: Value) -> Value {
        id(index(value) as u32 + self.values)
    }

    pub fn block(self, block: BlockId) -> BlockId {
        id(index(block) as u32 + self.blocks)
    }
}

/// The loop goes on while `phi + step` and `limit` pass `test`.
pub struct Counter {
    pub phi: Value,
    pub ty: Type,
    pub first: Value,
    pub step: i64,
    pub test: Op,
    pub limit: Value,
    /// Whether `first` is known to pass the test too, and so every value of the phi.
    pub is_guarded: bool,
}

impl Counter {
    fn is_strict(&self) -> bool {
        !matches!(self.test, Op::LessEqual | Op::GreaterEqual)
    }

    /// Whether no step wraps, given the least and the greatest that the limit may be.
    pub fn stays_in_range(&self, (least, greatest): (i128, i128)) -> bool {
        let overshoot = i128::from(self.step.unsigned_abs()) - i128::from(self.is_strict());
        let has_room =
            if self.step > 0 { greatest + overshoot <= self.ty.max() } else { least - overshoot >= self.ty.min() };
        self.is_guarded && self.test != Op::NotEqual && has_room
    }

    /// Whether the latch goes back just [`Counter::emit_repeats`] times.
    pub fn is_exact(&self, function: &Function) -> bool {
        let limit = function.constant(self.limit).map(|bits| self.ty.number(bits));
        self.test == Op::NotEqual
            || self.stays_in_range((limit.unwrap_or(self.ty.min()), limit.unwrap_or(self.ty.max())))
    }

    /// How often the body runs, if that is a constant.
    pub fn iterations(&self, function: &Function) -> Option<u64> {
        let (first, limit) = function.constant(self.first).zip(function.constant(self.limit))?;
        let distance = if self.step > 0 { limit.wrapping_sub(first) } else { first.wrapping_sub(limit) };
        let repeats =
            self.ty.unsigned().wrap(distance.wrapping_sub(self.is_strict().into())) / self.step.unsigned_abs();
        self.is_exact(function).then(|| repeats.checked_add(1))?
    }

    /// Emits, as a `ulong`, how often the latch goes back before the counter fails the test or, unless the test is
    /// `NotEqual`, wraps.
    pub fn emit_repeats(&self, out: &mut Emitter) -> Value {
        let (high, low) = if self.step > 0 { (self.limit, self.first) } else { (self.first, self.limit) };
        let mut distance = out.binary(Op::Sub, high, low);
        distance = out.with_constant(Op::Sub, distance, self.is_strict().into());
        if !self.is_guarded && self.test != Op::NotEqual {
            let (passes, zero) = (out.binary(self.test, self.first, self.limit), out.constant(self.ty, 0));
            distance = out.add(Inst::ternary(Op::Select, self.ty, passes, distance, zero));
        }
        let unsigned = out.convert(distance, self.ty.unsigned());
        let wide = out.convert(unsigned, Type::U64);
        out.with_constant(Op::Div, wide, self.step.unsigned_abs())
    }
}
