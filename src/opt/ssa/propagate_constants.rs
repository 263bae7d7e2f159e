//! `propagate-constants`: sparse conditional constant propagation.
//!
//! A value is assumed constant until a path that can run shows otherwise. Uses are recorded only for values that are
//! constant when they are read, as only those can change.

use crate::ir::{Block, BlockId, Editor, Function, Inst, Op, PhiInput, Table, Value, eval, id, index};
use crate::opt::quick::simplify_branches::fold_terminators;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Once its block has been visited, any value but a phi varies if it is still in this state.
    Unvisited,
    /// It is a `Const`.
    Literal,
    Assumed,
    Varying,
}

impl State {
    fn is_constant(self) -> bool {
        matches!(self, State::Literal | State::Assumed)
    }
}

#[derive(Clone, Copy, Default)]
struct Assumption {
    bits: u64,
    /// The last entry of `uses` that depends on it.
    uses: u32,
}

#[derive(Default)]
pub struct Scratch {
    states: Table<Inst, State>,
    /// An entry means something only while its value is assumed constant.
    assumptions: Table<Inst, Assumption>,
    /// Every value that has been.
    assumed: Vec<Value>,
    /// A user, its block, and the entry for the use before.
    uses: Vec<(Value, BlockId, u32)>,
    is_reached: Table<Block, bool>,
    /// Whether every edge out of the block has been found to run.
    is_open: Table<Block, bool>,
    /// The last block to have taken an edge to each.
    entered_from: Table<Block, u32>,
    blocks: Vec<BlockId>,
    /// Lists of uses whose operand has stopped being constant.
    changed: Vec<u32>,
}

pub fn run(function: &mut Function, editor: &mut Editor, scratch: &mut Scratch, simplifies: bool) {
    editor.normalise(function);
    if simplifies && (function.phi_inputs.is_empty() || !has_hopeful_phi(function)) {
        return;
    }
    scratch.solve(function);
    for &value in scratch.assumed.iter().filter(|&&value| scratch.states[value] == State::Assumed) {
        // The commit moves it to the entry.
        function.insts[value] = Inst::constant(function.ty(value), scratch.assumptions[value].bits);
        function.form.leave_normal();
    }
    fold_terminators(function);
    editor.normalise(function);
}

/// Whether some phi may keep a constant that every forward edge gives it. What `simplify` cannot find begins with one.
fn has_hopeful_phi(function: &Function) -> bool {
    let is_hopeful = |block: BlockId, phi: Value| {
        let inputs = &function.phi_inputs[function.insts[phi].run()];
        let Some(first) = function.constant(inputs[0].value) else { return false };
        inputs[1..].iter().all(|&input| match input.from < block {
            true => function.constant(input.value) == Some(first),
            false => !counts_on(function, block, phi, first, input),
        })
    };
    function.layout.iter().any(|&block| function.phis(block).any(|phi| is_hopeful(block, phi)))
}

/// Whether `back` adds a step to a `phi` of `header` that holds `first`, and its edge's test lets the loop go on.
fn counts_on(function: &Function, header: BlockId, phi: Value, first: u64, back: PhiInput) -> bool {
    let Some((test, tested, limit)) = function.edge_test(back.from, header) else { return false };
    let next = function.insts[tested];
    if tested != back.value || next.op != Op::Add || next.left() != phi {
        return false;
    }
    let second = function.constant(next.right()).map_or(first, |step| next.ty.wrap(first.wrapping_add(step)));
    second != first
        && function.constant(limit).is_none_or(|limit| eval::binary(test, next.ty, second, limit) == Some(1))
}

impl Scratch {
    fn solve(&mut self, function: &Function) {
        let start = |inst: &Inst| if inst.op == Op::Const { State::Literal } else { State::Unvisited };
        self.states.clear();
        self.states.extend(function.all_insts().iter().map(start));
        let count = self.assumptions.len().max(function.insts.len());
        self.assumptions.resize(count, Assumption::default());
        self.assumed.clear();
        self.is_reached.reset(function.blocks.len(), false);
        self.is_open.reset(function.blocks.len(), false);
        self.entered_from.reset(function.blocks.len(), NONE);
        self.uses.clear();
        // The sweep takes blocks in order, so that most joins have all their inputs by the time they are read.
        self.is_reached[Function::ENTRY] = true;
        for &next in &function.layout {
            self.blocks.extend(self.is_reached[next].then_some(next));
            loop {
                if let Some(list) = self.changed.pop() {
                    self.revisit(function, list, next);
                } else if let Some(block) = self.blocks.pop() {
                    self.visit_block(function, block, next);
                } else {
                    break;
                }
            }
        }
    }

    /// Nothing is constant unless its first operand is, so the rest is passed over.
    fn visit_block(&mut self, function: &Function, block: BlockId, sweep: BlockId) {
        let range = function.blocks[block];
        let (mut at, last) = (range.start as usize, range.end - 1);
        let insts = &function.all_insts()[..last as usize];
        // A terminator is never constant, so it stands in for an operand that is absent.
        let is_hopeful = |states: &[State], inst: &Inst| states[inst.operand_pair(last).0 as usize].is_constant();
        while let Some(skipped) = insts[at..].iter().position(|inst| is_hopeful(&self.states, inst)) {
            self.visit(function, id((at + skipped) as u32), block, sweep, true);
            at += skipped + 1;
        }
        self.visit(function, id(last), block, sweep, true);
    }

    fn revisit(&mut self, function: &Function, mut list: u32, sweep: BlockId) {
        while let Some(&(user, block, earlier)) = self.uses.get(list as usize) {
            match function.insts[user].op {
                Op::Phi => self.meet(user, None),
                _ => self.visit(function, user, block, sweep, false),
            }
            list = earlier;
        }
    }

    #[inline]
    fn constant(&self, function: &Function, value: Value) -> Option<u64> {
        match self.states[value] {
            State::Literal => Some(function.insts[value].bits()),
            State::Assumed => Some(self.assumptions[value].bits),
            State::Unvisited | State::Varying => None,
        }
    }

    /// Has `user` visited again if `operand` stops being constant.
    fn watch(&mut self, operand: Value, user: Value, block: BlockId) {
        if self.states[operand] == State::Assumed {
            let earlier = std::mem::replace(&mut self.assumptions[operand].uses, self.uses.len() as u32);
            self.uses.push((user, block, earlier));
        }
    }

    /// Combines what was assumed of `value` with a new result, which is `None` if it varies.
    #[inline]
    fn meet(&mut self, value: Value, result: Option<u64>) {
        self.states[value] = match (self.states[value], result) {
            (State::Unvisited, Some(bits)) => {
                self.assumptions[value] = Assumption { bits, uses: NONE };
                self.assumed.push(value);
                State::Assumed
            }
            (State::Assumed, Some(bits)) if bits == self.assumptions[value].bits => return,
            (State::Assumed, _) => {
                self.changed.push(self.assumptions[value].uses);
                State::Varying
            }
            _ => State::Varying,
        };
    }

    #[inline]
    fn visit(&mut self, function: &Function, value: Value, block: BlockId, sweep: BlockId, is_first: bool) {
        let inst = function.insts[value];
        let bits_of = |operand| self.constant(function, operand);
        let result = match inst.op {
            op if op.is_binary() => bits_of(inst.left())
                .zip(bits_of(inst.right()))
                .and_then(|(a, b)| eval::binary(op, function.ty(inst.left()), a, b)),
            Op::Jump => return self.take_edge(function, block, inst.target(), sweep),
            Op::Branch | Op::Switch => return self.visit_test(function, value, block, sweep),
            op if op.is_unary() => {
                bits_of(inst.operand()).map(|bits| eval::unary(op, function.ty(inst.operand()), inst.ty, bits))
            }
            Op::Select => bits_of(inst.condition())
                .and_then(|bits| bits_of(if bits != 0 { inst.if_true() } else { inst.if_false() })),
            _ => None,
        };
        if result.is_some() && is_first {
            inst.operands().for_each(|operand| self.watch(operand, value, block));
        }
        self.meet(value, result);
    }

    fn visit_test(&mut self, function: &Function, test: Value, block: BlockId, sweep: BlockId) {
        let inst = function.insts[test];
        if let Some(bits) = self.constant(function, inst.condition()) {
            self.watch(inst.condition(), test, block);
            self.take_edge(function, block, function.target_for(inst, bits), sweep);
        } else if !std::mem::replace(&mut self.is_open[block], true) {
            function.for_each_successor(block, |target| self.take_edge(function, block, target, sweep));
        }
    }

    fn take_edge(&mut self, function: &Function, from: BlockId, to: BlockId, sweep: BlockId) {
        if std::mem::replace(&mut self.entered_from[to], index(from) as u32) == index(from) as u32 {
            return;
        }
        for phi in function.phis(to) {
            if self.states[phi] != State::Varying {
                let input = function.phi_input(phi, from);
                self.watch(input, phi, to);
                self.meet(phi, self.constant(function, input));
            }
        }
        if !std::mem::replace(&mut self.is_reached[to], true) && to <= sweep {
            self.blocks.push(to);
        }
    }
}
