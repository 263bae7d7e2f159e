//! `propagate-constants`: sparse conditional constant propagation.
//!
//! A value is assumed constant until a path that can run shows otherwise. Uses are recorded only for values that are
//! constant when they are read, as only those can change.

use crate::ir::{Block, BlockId, Editor, Function, Inst, Op, Table, Value, eval, id, index};
use crate::opt::analyses::Analyses;
use crate::opt::quick::simplify_branches::fold_terminators;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unvisited,
    /// With the last entry of `uses` that depends on it.
    Constant {
        bits: u64,
        uses: u32,
    },
    Varying,
}

#[derive(Default)]
pub struct Scratch {
    states: Table<Inst, State>,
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

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses, scratch: &mut Scratch) {
    analyses.need_flow(editor, function);
    scratch.solve(function);
    for value in (0..function.insts.len() as u32).map(id) {
        if let State::Constant { bits, .. } = scratch.states[value]
            && function.insts[value].op != Op::Const
        {
            // The commit moves it to the entry.
            function.insts[value] = Inst::constant(function.ty(value), bits);
            function.form.leave_normal();
        }
    }
    fold_terminators(function);
    editor.normalise(function);
}

impl Scratch {
    fn solve(&mut self, function: &Function) {
        self.states.reset(function.insts.len(), State::Unvisited);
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
                    function.blocks[block].values().for_each(|value| self.visit(function, value, block, next, true));
                } else {
                    break;
                }
            }
        }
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
    fn constant(&self, value: Value) -> Option<u64> {
        if let State::Constant { bits, .. } = self.states[value] { Some(bits) } else { None }
    }

    /// Has `user` visited again if `operand` stops being constant.
    fn watch(&mut self, function: &Function, operand: Value, user: Value, block: BlockId) {
        if let State::Constant { uses, .. } = &mut self.states[operand]
            && function.insts[operand].op != Op::Const
        {
            self.uses.push((user, block, std::mem::replace(uses, self.uses.len() as u32)));
        }
    }

    /// Combines what was assumed of `value` with a new result, which is `None` if it varies.
    #[inline]
    fn meet(&mut self, value: Value, result: Option<u64>) {
        self.states[value] = match (self.states[value], result) {
            (State::Unvisited, Some(bits)) => State::Constant { bits, uses: NONE },
            (State::Constant { bits, .. }, Some(same)) if bits == same => return,
            (State::Constant { uses, .. }, _) => {
                self.changed.push(uses);
                State::Varying
            }
            _ => State::Varying,
        };
    }

    #[inline]
    fn visit(&mut self, function: &Function, value: Value, block: BlockId, sweep: BlockId, is_first: bool) {
        let inst = function.insts[value];
        let bits_of = |operand| self.constant(operand);
        let result = match inst.op {
            op if op.is_binary() => bits_of(inst.left())
                .zip(bits_of(inst.right()))
                .and_then(|(a, b)| eval::binary(op, function.ty(inst.left()), a, b)),
            Op::Const => Some(inst.bits()),
            Op::Phi => return,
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
            inst.operands().for_each(|operand| self.watch(function, operand, value, block));
        }
        self.meet(value, result);
    }

    fn visit_test(&mut self, function: &Function, test: Value, block: BlockId, sweep: BlockId) {
        let inst = function.insts[test];
        if let Some(bits) = self.constant(inst.condition()) {
            self.watch(function, inst.condition(), test, block);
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
                self.watch(function, input, phi, to);
                self.meet(phi, self.constant(input));
            }
        }
        if !std::mem::replace(&mut self.is_reached[to], true) && to <= sweep {
            self.blocks.push(to);
        }
    }
}
