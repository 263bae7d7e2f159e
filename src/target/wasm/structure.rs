//! Turns a reducible flow graph into a flat list of directives: blocks of code, and the control flow around them.

use std::ops::Range;

use super::nesting::{Irreducible, NONE, Nesting};
use crate::ir::{Block, BlockId, Function, Inst, Op, Table, Value, index};

#[derive(Clone, Copy)]
pub enum Directive {
    /// A block's instructions, inside `depth` labels. A branch leaves its condition for the next directive.
    Code {
        block: BlockId,
        depth: u32,
    },
    /// Sets the phis of `to`.
    Moves {
        from: BlockId,
        to: BlockId,
    },
    Block,
    Loop,
    If {
        negated: bool,
    },
    Else,
    End,
    EndLoop {
        header: BlockId,
    },
    Br(u32),
    BrIf {
        label: u32,
        negated: bool,
    },
}

/// `next` is the block that control reaches by running off the end of the task's directives, or [`NONE`].
#[derive(Clone, Copy)]
enum Task {
    Tree { block: BlockId, next: BlockId },
    Edge { from: BlockId, to: BlockId, next: BlockId },
    Else,
    Close(Directive),
}

/// One input of one phi.
#[derive(Clone, Copy)]
pub struct Move {
    edge: (u32, u32),
    pub phi: Value,
    pub value: Value,
}

const NO_LABEL: u32 = 0;

/// A label is known by how many labels are open with it, itself included.
#[derive(Clone, Copy, Default)]
struct Labels {
    /// Of the `block` or `if` whose end this block follows.
    before: u32,
    of_loop: u32,
    /// Where the current switch goes to set this block's phis, or `NO_LABEL`.
    landing: u32,
    has_phis: bool,
}

#[derive(Default)]
pub struct Structure {
    pub directives: Vec<Directive>,
    /// The index of each block's `Code` in `directives`.
    pub positions: Table<Block, u32>,
    /// For each of the function's `cases`, the label to branch to.
    pub case_labels: Vec<u32>,
    /// In order of their edges.
    pub moves: Vec<Move>,
    /// How many `block`s, `loop`s and `if`s there are.
    pub label_count: usize,
    nesting: Nesting,
    labels: Table<Block, Labels>,
    tasks: Vec<Task>,
    depth: u32,
}

impl Structure {
    pub fn compute(&mut self, function: &Function) -> Result<(), Irreducible> {
        self.nesting.compute(function)?;
        self.directives.clear();
        self.label_count = 0;
        self.positions.reset(function.blocks.len(), 0);
        self.labels.reset(function.blocks.len(), Labels::default());
        self.case_labels.resize(function.cases.len(), 0);
        self.collect_moves(function);
        self.tasks.push(Task::Tree { block: Function::ENTRY, next: NONE });
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Tree { block, next } => self.tree(function, block, next),
                Task::Edge { from, to, next } => self.edge(from, to, next),
                Task::Else => self.directives.push(Directive::Else),
                Task::Close(directive) => {
                    self.directives.push(directive);
                    self.depth -= 1;
                }
            }
        }
        Ok(())
    }

    /// The run of `moves` for one edge.
    pub fn moves_on(&self, from: BlockId, to: BlockId) -> Range<usize> {
        let edge = (index(from) as u32, index(to) as u32);
        self.moves.partition_point(|one| one.edge < edge)..self.moves.partition_point(|one| one.edge <= edge)
    }

    fn collect_moves(&mut self, function: &Function) {
        self.moves.clear();
        if function.phi_inputs.is_empty() {
            return;
        }
        for &block in &self.nesting.cfg.order {
            for phi in function.phis(block) {
                self.labels[block].has_phis = true;
                for input in &function.phi_inputs[function.insts[phi].run()] {
                    self.moves.push(Move {
                        edge: (index(input.from) as u32, index(block) as u32),
                        phi,
                        value: input.value,
                    });
                }
            }
        }
        self.moves.sort_unstable_by_key(|one| (one.edge, index(one.phi)));
    }

    /// Adds the directives of `block` and all that it dominates.
    #[inline]
    fn tree(&mut self, function: &Function, block: BlockId, mut next: BlockId) {
        let placement = self.nesting.placements[block];
        if placement.is_loop_header {
            next = self.open_followers(placement.last_exit, next);
            self.labels[block].of_loop = self.open(Directive::Loop, Directive::EndLoop { header: block });
        }
        let terminator = function.terminator(block);
        let is_fork = terminator.op == Op::Branch && terminator.target() != terminator.other_target();
        if is_fork
            && placement.last_follower != NONE
            && self.nesting.placements[placement.last_follower].previous == NONE
        {
            self.code(block);
            return self.diamond(block, terminator, placement.last_follower, next);
        }
        next = self.open_followers(placement.last_follower, next);
        if terminator.op == Op::Switch {
            self.switch(function, block, terminator, next);
        }
        self.code(block);
        if is_fork {
            self.fork(block, terminator, next);
        } else if matches!(terminator.op, Op::Jump | Op::Branch) {
            self.edge(block, terminator.target(), next);
        }
    }

    #[inline]
    fn code(&mut self, block: BlockId) {
        self.positions[block] = self.directives.len() as u32;
        self.directives.push(Directive::Code { block, depth: self.depth });
    }

    /// Returns the new label.
    #[inline]
    fn open(&mut self, opening: Directive, closing: Directive) -> u32 {
        self.directives.push(opening);
        self.tasks.push(Task::Close(closing));
        self.label_count += 1;
        self.depth += 1;
        self.depth
    }

    /// Opens a `block` for each of a list, and returns what follows the innermost.
    #[inline]
    fn open_followers(&mut self, mut follower: BlockId, mut next: BlockId) -> BlockId {
        while follower != NONE {
            self.tasks.push(Task::Tree { block: follower, next });
            self.labels[follower].before = self.open(Directive::Block, Directive::End);
            (next, follower) = (follower, self.nesting.placements[follower].previous);
        }
        next
    }

    /// A branch with one follower needs no `block`: the `if` is the label.
    fn diamond(&mut self, from: BlockId, branch: Inst, join: BlockId, next: BlockId) {
        // An arm that only sets phis goes first, so that their inputs need no locals across the other.
        let negated = if self.labels[join].has_phis { branch.other_target() == join } else { branch.target() == join };
        let (first, second) = arms(branch, negated);
        self.tasks.push(Task::Tree { block: join, next });
        self.labels[join].before = self.open(Directive::If { negated }, Directive::End);
        if second != join {
            self.tasks.extend([Task::Edge { from, to: second, next: join }, Task::Else]);
        }
        self.edge(from, first, join);
    }

    fn fork(&mut self, from: BlockId, branch: Inst, next: BlockId) {
        let bare_label = |to: BlockId| self.label(from, to).filter(|_| !self.labels[to].has_phis);
        // As in a diamond, an edge that only sets phis goes first.
        let order = |to: BlockId| (self.label(from, to).is_none(), self.nesting.cfg.rank[to]);
        let (if_true, if_false) = (branch.target(), branch.other_target());
        // A bare `br_if` is best, and most of all one that leaves the other edge to fall through.
        let (label, negated) = match (bare_label(if_true), bare_label(if_false)) {
            (None, None) => (None, order(if_false) < order(if_true)),
            (Some(label), other) if other.is_none() || if_true != next => (Some(label), false),
            (_, label) => (label, true),
        };
        let (first, second) = arms(branch, negated);
        match label {
            Some(label) => {
                self.directives.push(Directive::BrIf { label: self.depth - label, negated });
                self.edge(from, second, next);
            }
            None => {
                self.tasks.push(Task::Edge { from, to: second, next });
                self.open(Directive::If { negated }, Directive::End);
                self.edge(from, first, NONE);
            }
        }
    }

    /// Labels each case, and opens a `block` for each target that has phis, after which they are set.
    fn switch(&mut self, function: &Function, from: BlockId, switch: Inst, mut next: BlockId) {
        let cases = &function.cases[switch.run()];
        for case in cases {
            if self.labels[case.target].has_phis && self.labels[case.target].landing == NO_LABEL {
                self.tasks.push(Task::Edge { from, to: case.target, next: std::mem::replace(&mut next, NONE) });
                self.labels[case.target].landing = self.open(Directive::Block, Directive::End);
            }
        }
        for (at, case) in switch.run().zip(cases) {
            let label = match self.labels[case.target].landing {
                NO_LABEL => self.label(from, case.target).expect("a switch's targets are followers"),
                landing => landing,
            };
            self.case_labels[at] = self.depth - label;
        }
        cases.iter().for_each(|case| self.labels[case.target].landing = NO_LABEL);
    }

    /// The label that the edge branches to. `None` if the code of `to` stands in place of the branch.
    #[inline]
    fn label(&self, from: BlockId, to: BlockId) -> Option<u32> {
        if self.nesting.cfg.rank[to] <= self.nesting.cfg.rank[from] {
            return Some(self.labels[to].of_loop);
        }
        self.nesting.placements[to].is_follower.then(|| self.labels[to].before)
    }

    #[inline]
    fn edge(&mut self, from: BlockId, to: BlockId, next: BlockId) {
        if self.labels[to].has_phis {
            self.directives.push(Directive::Moves { from, to });
        }
        match self.label(from, to) {
            None => self.tasks.push(Task::Tree { block: to, next }),
            Some(label) if to != next => self.directives.push(Directive::Br(self.depth - label)),
            Some(_) => {}
        }
    }
}

/// The target that a test takes, then the other.
fn arms(branch: Inst, negated: bool) -> (BlockId, BlockId) {
    if negated { (branch.other_target(), branch.target()) } else { (branch.target(), branch.other_target()) }
}
