//! Writes a run of new instructions at one place.

use crate::ir::fold::{Folded, fold};
use crate::ir::{Editor, Function, Inst, Op, Type, Value};

pub struct Emitter<'a> {
    pub editor: &'a mut Editor,
    pub function: &'a mut Function,
    /// They go just before this instruction.
    pub anchor: Value,
}

impl Emitter<'_> {
    /// It folds constants, and identities such as `x + 0`, so that a pass can see which of its results are known.
    #[inline]
    pub fn add(&mut self, inst: Inst) -> Value {
        match fold(self.function, inst) {
            Folded::Constant(bits) => self.constant(inst.ty, bits),
            Folded::Operand(same) => same,
            Folded::Nothing => self.add_as_is(inst),
        }
    }

    #[inline(always)]
    pub fn add_as_is(&mut self, inst: Inst) -> Value {
        self.editor.insert(self.function, self.anchor, inst)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.new_constant(ty, bits)
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        let ty = if op.is_comparison() { Type::Bool } else { self.function.ty(left) };
        self.add(Inst::binary(op, ty, left, right))
    }

    /// The right operand is a constant of the left's type.
    pub fn with_constant(&mut self, op: Op, left: Value, bits: u64) -> Value {
        let right = self.constant(self.function.ty(left), bits);
        self.binary(op, left, right)
    }

    /// The address `index` elements of `size` bytes after `base`.
    pub fn element(&mut self, base: Value, index: Value, size: u32) -> Value {
        if self.function.constant(index) == Some(0) { base } else { self.add(Inst::element(base, index, size)) }
    }

    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        if self.function.ty(value) == to { value } else { self.add(Inst::unary(Op::Convert, to, value)) }
    }
}
