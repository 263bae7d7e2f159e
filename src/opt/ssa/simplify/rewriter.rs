//! Finds or makes the values that a rewrite needs, at one point of the walk.

use super::numbering::ValueTable;
use crate::ir::{BlockId, Dominators, Editor, Function, Inst, Op, Type, Value, id};

pub struct Rewriter<'a> {
    pub function: &'a mut Function,
    pub editor: &'a mut Editor,
    pub dominators: &'a Dominators,
    pub table: &'a mut ValueTable,
    /// Whether `number-values` is on. Constants are numbered either way.
    pub numbers_values: bool,
    /// The instruction being rewritten, and its block.
    pub current: Value,
    pub block: BlockId,
}

impl Rewriter<'_> {
    /// An earlier value that is equal to `inst`. If there is none, `value` is remembered.
    ///
    /// An equal check or division that dominates this one has already trapped, if this one would.
    #[inline(always)]
    pub fn number(&mut self, inst: Inst, value: Value) -> Option<Value> {
        if !self.numbers_values || inst.op == Op::Nop {
            return None;
        }
        self.table.find_or_add(inst, value, self.block, self.dominators)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let (inst, next) = (Inst::constant(ty, ty.wrap(bits)), id(self.function.insts.len() as u32));
        let known = self.table.find_or_add(inst, next, Function::ENTRY, self.dominators);
        known.unwrap_or_else(|| self.function.new_constant(ty, bits))
    }

    /// A value for `inst`, which cannot trap, ahead of the current instruction.
    pub fn add(&mut self, inst: Inst) -> Value {
        let next = id(self.function.insts.len() as u32);
        self.number(inst, next).unwrap_or_else(|| self.editor.insert(self.function, self.current, inst))
    }
}
