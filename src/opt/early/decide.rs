//! Decides a branch or a switch ahead of its block, from the constants that were stored on the way there.

use smallvec::SmallVec;

use super::copy_block::LARGEST_BLOCK;
use crate::ir::{BlockId, Function, Op, Value, VariableId, eval, index};

/// How many variables are followed.
const MOST_VARIABLES: usize = 8;
/// How many instructions at the end of a block are searched for stores.
const LOOK_BACK: usize = 24;

/// What some variables hold at one point of one path. Of any other, nothing is known.
#[derive(Clone, Default)]
pub struct Known(SmallVec<[(VariableId, Option<u64>); MOST_VARIABLES]>);

impl Known {
    pub fn at_end_of(function: &Function, block: BlockId) -> Known {
        let mut known = Known::default();
        known.look_back(function, block);
        known
    }

    /// Adds the stores of a block that runs before all those seen so far, and says whether that is all of its stores.
    pub fn look_back(&mut self, function: &Function, block: BlockId) -> bool {
        let values = function.blocks[block].values();
        for store in values.clone().rev().take(LOOK_BACK).map(|it| &function.insts[it]).filter(|it| it.op == Op::Store)
        {
            self.add_earlier(store.variable(), function.constant(store.stored()));
        }
        values.len() <= LOOK_BACK
    }

    /// As [`Known::look_back`], for one store.
    pub fn add_earlier(&mut self, variable: VariableId, bits: Option<u64>) {
        if self.0.len() < MOST_VARIABLES && self.0.iter().all(|&(held, _)| held != variable) {
            self.0.push((variable, bits));
        }
    }

    pub fn constants(&self) -> impl Iterator<Item = VariableId> {
        self.0.iter().filter(|(_, bits)| bits.is_some()).map(|&(variable, _)| variable)
    }

    /// Moves on to the end of `block`, and gives the block that follows, if that is known. Nothing is, after a large one.
    pub fn pass(&mut self, function: &Function, block: BlockId) -> Option<BlockId> {
        let (range, mut values) = (function.blocks[block], [None; LARGEST_BLOCK as usize]);
        if range.values().len() > values.len() {
            self.0.clear();
            return None;
        }
        let known = |values: &[Option<u64>], value: Value| {
            let own = index(value).checked_sub(range.start as usize).and_then(|at| *values.get(at)?);
            own.or(function.constant(value))
        };
        for (at, value) in range.values().enumerate() {
            let inst = function.insts[value];
            let bits_of = |operand| known(&values, operand);
            values[at] = match inst.op {
                Op::Load => self.0.iter().find(|(held, _)| *held == inst.variable()).and_then(|&(_, bits)| bits),
                Op::Store => {
                    self.0.retain(|(held, bits)| *held != inst.variable() && bits.is_some());
                    self.add_earlier(inst.variable(), bits_of(inst.stored()));
                    None
                }
                op if op.is_unary() => {
                    bits_of(inst.operand()).map(|bits| eval::unary(op, function.ty(inst.operand()), inst.ty, bits))
                }
                op if op.is_binary() => bits_of(inst.left())
                    .zip(bits_of(inst.right()))
                    .and_then(|(a, b)| eval::binary(op, function.ty(inst.left()), a, b)),
                _ => None,
            };
        }
        match function.terminator(block) {
            jump if jump.op == Op::Jump => Some(jump.target()),
            test if test.op.is_among(&[Op::Branch, Op::Switch]) => {
                Some(function.target_for(test, known(&values, test.condition())?))
            }
            _ => None,
        }
    }
}

/// The variable that `block` ends by testing, alone or against a constant.
#[inline]
pub fn tested_variable(function: &Function, block: BlockId) -> Option<VariableId> {
    /// A test of C's converts and compares more than once.
    const DEEPEST: usize = 5;
    let test = Some(function.terminator(block)).filter(|test| test.op.is_among(&[Op::Branch, Op::Switch]))?;
    let mut inst = function.insts[test.condition()];
    for _ in 0..DEEPEST {
        if inst.op == Op::Load {
            return Some(inst.variable());
        } else if !(inst.op.is_unary() || (inst.op.is_comparison() && function.constant(inst.right()).is_some())) {
            break;
        }
        inst = function.insts[inst.first_operand()];
    }
    None
}
