//! `make-switches`: turns a chain of branches, each on whether the same expression equals a constant, into a switch.
//!
//! The later tests are left as they are, for any other way that leads to them.

use std::hint::select_unpredictable;

use super::copy_block::Copyable;
use super::expressions::is_same_expression;
use crate::ir::{Block, BlockId, Case, Editor, Effect, Function, Inst, Op, Table, Value, Variable, id, index};

/// Fewer are as quick one after another.
const FEWEST_CASES: usize = 5;
/// The most instructions, removed ones included, from the first of a tested expression to its branch.
const LONGEST_TEST: usize = 16;

#[derive(Default)]
pub struct Scratch {
    is_chained: Table<Block, bool>,
    /// Each with its place in the chain.
    cases: Vec<(Case, u32)>,
    loads: Table<Variable, u32>,
    /// Whether a block starts with a load, and every edge to it comes straight from a store of that variable.
    is_handed_value: Table<Block, bool>,
}

/// A block that goes on to `otherwise` unless `tested` has the number of `case`.
#[derive(Clone, Copy)]
struct Link {
    tested: Value,
    case: Case,
    otherwise: BlockId,
}

pub fn run(function: &mut Function, editor: &mut Editor, copyable: &mut Copyable, scratch: &mut Scratch) {
    if count_equality_tests(function) < FEWEST_CASES || function.is_in_ssa() {
        return;
    }
    scratch.is_chained.clear();
    copyable.begin();
    let mut has_changed = false;
    for at in 0..function.layout.len() {
        let head = function.layout[at];
        let Some(first) = link(function, head) else { continue };
        if scratch.is_chained.get(index(head)) == Some(&true) {
            continue;
        }
        let default = scratch.follow(function, copyable, head, first);
        if scratch.cases.len() < FEWEST_CASES {
            continue;
        }
        let (ty, start) = (function.ty(first.tested), function.cases.len());
        scratch.cases.sort_unstable_by_key(|&(case, place)| (ty.number(case.bits), place));
        scratch.cases.dedup_by_key(|(case, _)| case.bits);
        function.cases.extend(scratch.cases.iter().map(|&(case, _)| case).chain([Case { bits: 0, target: default }]));
        function.insts[function.blocks[head].terminator()] = Inst::switch(first.tested, start..function.cases.len());
        has_changed = true;
    }
    if has_changed {
        scratch.skip_copies(function, copyable);
        editor.commit(function);
    }
}

impl Scratch {
    /// In a chain of `?:`, each join only passes its result on to the one around it. Each arm now stores the outermost
    /// result itself, so that all meet in one block.
    fn skip_copies(&mut self, function: &mut Function, copyable: &mut Copyable) {
        self.loads.reset(function.variables.len(), 0);
        function.insts.values().filter(|inst| inst.op == Op::Load).for_each(|load| self.loads[load.variable()] += 1);
        self.is_handed_value.reset(function.blocks.len(), true);
        for &block in &function.layout {
            let range = function.blocks[block];
            let last = range.values().nth_back(1).map(|value| function.insts[value]).filter(|it| it.op == Op::Store);
            function.for_each_successor(block, |next| {
                let first = function.insts[id(function.blocks[next].start)];
                self.is_handed_value[next] &=
                    first.op == Op::Load && last.is_some_and(|it| it.variable() == first.variable());
            });
        }
        for at in (0..function.layout.len()).rev() {
            let arm = function.blocks[function.layout[at]];
            let &[.., store, jump] = &function.all_insts()[arm.start as usize..arm.end as usize] else { continue };
            if (store.op, jump.op) != (Op::Store, Op::Jump) || function.blocks[jump.target()].start <= arm.start {
                continue;
            }
            let (join, inner) = (function.blocks[jump.target()], store.variable());
            if let &[_, copy, onward] = &function.all_insts()[join.start as usize..join.end as usize]
                && self.is_handed_value[jump.target()]
                && onward.op == Op::Jump
                && copy == Inst::write(Op::Store, id(join.start), copy.variable())
                && self.loads[inner] == 1
                && !function.variables[inner].is_live_out
                && copyable.can_copy(function, jump.target())
            {
                function.insts[id(arm.end - 2)] = Inst::write(Op::Store, store.stored(), copy.variable());
                function.insts[arm.terminator()] = onward;
            }
        }
    }

    /// Lists the cases of the chain that starts at `head`, and returns the block that follows it.
    fn follow(&mut self, function: &Function, copyable: &mut Copyable, head: BlockId, first: Link) -> BlockId {
        self.cases.clear();
        self.cases.push((first.case, 0));
        let (mut last, mut block) = (head, first.otherwise);
        while let Some(next) = link(function, block)
            && function.blocks[block].start > function.blocks[last].start
            && self.is_chained.get(index(block)) != Some(&true)
            && repeats(function, (head, first.tested), (block, next.tested))
            && copyable.can_copy(function, block)
        {
            self.is_chained.resize(function.blocks.len(), false);
            self.is_chained[block] = true;
            self.cases.push((next.case, self.cases.len() as u32));
            (last, block) = (block, next.otherwise);
        }
        block
    }
}

/// Most functions have too few, and this shows it with no branch.
fn count_equality_tests(function: &Function) -> usize {
    let is_test = |block: &&Block| {
        let (end, exit) = (block.terminator(), &function.insts[block.terminator()]);
        let condition = select_unpredictable(exit.op == Op::Branch, exit.first_operand(), end);
        function.insts[condition].op.is_among(&[Op::Equal, Op::NotEqual])
    };
    function.layout.iter().map(|&block| &function.blocks[block]).filter(is_test).count()
}

#[inline]
fn link(function: &Function, block: BlockId) -> Option<Link> {
    let branch = Some(function.terminator(block)).filter(|exit| exit.op == Op::Branch)?;
    let test = Some(function.insts[branch.condition()]).filter(|it| it.op.is_among(&[Op::Equal, Op::NotEqual]))?;
    let (target, otherwise) = match test.op {
        Op::Equal => (branch.target(), branch.other_target()),
        _ => (branch.other_target(), branch.target()),
    };
    let (tested, bits) = match function.constant(test.left()) {
        Some(bits) => (test.right(), bits),
        None => (test.left(), function.constant(test.right())?),
    };
    function.ty(tested).is_integer().then_some(Link { tested, case: Case { bits, target }, otherwise })
}

/// Whether `block` does nothing but work out `again`, which is what the end of `head` has just worked out as `tested`.
fn repeats(function: &Function, (head, tested): (BlockId, Value), (block, again): (BlockId, Value)) -> bool {
    let values = function.blocks[head].values().rev().take(LONGEST_TEST).skip(1);
    let is_quiet = |&value: &Value| !matches!(function.insts[value].op.effect(), Effect::Writes | Effect::Calls);
    let recent = values.take_while(is_quiet);
    let Some(earliest) = recent.clone().last() else { return false };
    let is_same = |old, new| is_same_expression(function, earliest, old, new);
    // A check that `head` has passed is passed again.
    let is_needless =
        |value: Value| function.is_removable(function.insts[value]) || recent.clone().any(|old| is_same(old, value));
    let rest = function.blocks[block].values().rev().skip(1);
    rest.len() < LONGEST_TEST && is_same(tested, again) && rest.into_iter().all(is_needless)
}
