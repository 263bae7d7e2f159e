//! Finds the paths to copy: each leads from an edge to a test that is decided on that edge.

use smallvec::SmallVec;

use crate::ir::{Block, BlockId, Function, Op, Table, Variable};
use crate::opt::early::back_edges::BackEdges;
use crate::opt::early::copy_block::Copyable;
use crate::opt::early::decide::{Known, tested_variable};

const MOST_BLOCKS: usize = 6;
/// The most instructions that a path copies: for the sake of a branch, and of a switch on a state.
const LONGEST_TO_BRANCH: usize = 24;
const LONGEST_TO_SWITCH: usize = 64;
/// Each state of a threaded switch may need a phi for every variable.
const MOST_STATES: usize = 128;
/// How many branches that it cannot decide a path to a switch may pass, such as its loop's test.
const MOST_OPEN_BRANCHES: u32 = 2;

/// The edges from `from` to the first of `blocks` may take a copy of those instead, and go on to `destination`.
#[derive(Clone)]
pub struct Path {
    pub from: BlockId,
    /// Each with whether its copy keeps its branch.
    pub blocks: SmallVec<[(BlockId, bool); MOST_BLOCKS]>,
    pub destination: BlockId,
    size: usize,
}

/// The last edge seen to lead to a block, and the number of its case if it has one.
#[derive(Clone, Copy)]
struct Entry {
    from: BlockId,
    case: Option<u64>,
}

#[derive(Default)]
pub struct Paths {
    pub found: Vec<Path>,
    /// Whether a switch tests each variable. These two are empty unless one does, in a function with a loop.
    is_state: Table<Variable, bool>,
    entries: Table<Block, Entry>,
}

struct Search<'a> {
    function: &'a Function,
    back_edges: &'a BackEdges,
    copyable: &'a mut Copyable,
}

impl Paths {
    /// Only if it `may_enter_loops` does a path pass a loop's header, which leaves a loop with many entries.
    pub fn find(
        &mut self,
        function: &Function,
        back_edges: &BackEdges,
        copyable: &mut Copyable,
        may_enter_loops: bool,
    ) {
        self.found.clear();
        self.entries.clear();
        // A decision tree has no join.
        if back_edges.entry_counts.iter().skip(1).copied().max() < Some(2) {
            return;
        }
        if may_enter_loops && !function.cases.is_empty() && !back_edges.sources.is_empty() {
            self.find_states(function);
        }
        let (mut search, mut budget) =
            (Search { function, back_edges, copyable }, function.insts.len() + LONGEST_TO_SWITCH);
        for &from in &function.layout {
            let exit = function.terminator(from);
            let state = if self.entries.is_empty() { None } else { self.state_after(function, back_edges, from) };
            let [one, other] = exit.target_pair(Function::ENTRY);
            for first in [one, if other == one { Function::ENTRY } else { other }] {
                // Nothing jumps to the entry, and a block with one way in is decided later, with no copy.
                if first == Function::ENTRY || back_edges.entry_counts[first] < 2 {
                    continue;
                }
                let start = || Path { from, blocks: SmallVec::new(), destination: first, size: 0 };
                let to_switch = state.clone().and_then(|known| search.reach_switch(start(), known, MOST_OPEN_BRANCHES));
                let Some(path) =
                    to_switch.or_else(|| search.may_be_decided(first).then(|| search.reach_branch(start()))?)
                else {
                    continue;
                };
                let Some(rest) = budget.checked_sub(path.size) else { return };
                budget = rest;
                self.found.push(path);
            }
        }
    }

    fn find_states(&mut self, function: &Function) {
        self.is_state.reset(function.variables.len(), false);
        let is_small_switch = |block: &&BlockId| {
            let exit = function.terminator(**block);
            exit.op == Op::Switch && exit.run().len() <= MOST_STATES
        };
        let states = function.layout.iter().filter(is_small_switch).filter_map(|&it| tested_variable(function, it));
        if states.map(|state| self.is_state[state] = true).count() == 0 {
            return;
        }
        self.entries.reset(function.blocks.len(), Entry { from: Function::ENTRY, case: None });
        for &from in &function.layout {
            function.for_each_successor(from, |to| self.entries[to] = Entry { from, case: None });
            let exit = function.terminator(from);
            let mut last_loads = function.blocks[from].values().rev().skip(1);
            // The variable must still hold what the switch tests.
            if exit.op == Op::Switch && last_loads.next() == Some(exit.condition()) {
                let cases = &function.cases[exit.run()];
                cases[..cases.len() - 1].iter().for_each(|case| self.entries[case.target].case = Some(case.bits));
            }
        }
    }

    /// What is known at the end of `block`, if that includes a state. It looks back as far as there is only one way.
    fn state_after(&self, function: &Function, back_edges: &BackEdges, mut block: BlockId) -> Option<Known> {
        let mut known = Known::default();
        for _ in 0..MOST_BLOCKS {
            if !known.look_back(function, block) || block == Function::ENTRY || back_edges.entry_counts[block] != 1 {
                break;
            }
            let Entry { from, case } = self.entries[block];
            if let Some(bits) = case {
                let tested = function.insts[function.terminator(from).condition()];
                (tested.op == Op::Load).then(|| known.add_earlier(tested.variable(), Some(bits)));
                break;
            }
            block = from;
        }
        known.constants().any(|variable| self.is_state[variable]).then(|| known.clone())
    }
}

impl Search<'_> {
    /// A quick test that most edges fail: whether `block`, or the one that it jumps to, is short and tests a variable.
    #[inline]
    fn may_be_decided(&self, block: BlockId) -> bool {
        let (function, exit) = (self.function, self.function.terminator(block));
        function.blocks[block].values().len() <= LONGEST_TO_BRANCH
            && tested_variable(function, if exit.op == Op::Jump { exit.target() } else { block }).is_some()
    }

    /// Goes on as far as the way is known, and returns the path up to the last test.
    fn reach_branch(&mut self, mut path: Path) -> Option<Path> {
        let (mut known, mut best) = (Known::at_end_of(self.function, path.from), None);
        known.constants().next()?;
        while !self.back_edges.is_header(path.destination) {
            let block = path.destination;
            let Some(next) = known.pass(self.function, block) else { break };
            let is_test = self.function.terminator(block).op != Op::Jump;
            // A block that decides its own test needs no copy.
            if (is_test && Known::default().pass(self.function, block).is_some())
                || self.extend(&mut path, next, false, LONGEST_TO_BRANCH).is_none()
            {
                break;
            } else if is_test {
                best = Some(path.clone());
            }
        }
        best
    }

    /// It tries both sides of a branch that it cannot decide, so it recurses at most `open_branches` deep.
    fn reach_switch(&mut self, mut path: Path, mut known: Known, open_branches: u32) -> Option<Path> {
        loop {
            let exit = self.function.terminator(path.destination);
            let Some(next) = known.pass(self.function, path.destination) else {
                let open_branches = open_branches.checked_sub(1).filter(|_| exit.op == Op::Branch)?;
                return [exit.target(), exit.other_target()].into_iter().find_map(|next| {
                    let mut path = path.clone();
                    self.extend(&mut path, next, true, LONGEST_TO_SWITCH)?;
                    self.reach_switch(path, known.clone(), open_branches)
                });
            };
            self.extend(&mut path, next, false, LONGEST_TO_SWITCH)?;
            if exit.op == Op::Switch {
                return Some(path);
            }
        }
    }

    /// Adds the path's destination to its blocks, if they then have at most `longest` instructions.
    fn extend(&mut self, path: &mut Path, next: BlockId, keeps_branch: bool, longest: usize) -> Option<()> {
        let block = std::mem::replace(&mut path.destination, next);
        path.size += self.function.blocks[block].values().len();
        let fits =
            path.size <= longest && path.blocks.len() < MOST_BLOCKS && self.copyable.can_copy(self.function, block);
        fits.then(|| path.blocks.push((block, keeps_branch)))
    }
}
