//! Writes a run of new instructions at one place.

use crate::ir::{Editor, Function, Inst, Op, Type, Value, eval};

pub struct Emitter<'a> {
    pub editor: &'a mut Editor,
    pub function: &'a mut Function,
    /// They go just before this instruction.
    pub anchor: Value,
}

impl Emitter<'_> {
    /// It folds constants, so that a pass can see which of its results are known.
    pub fn add(&mut self, inst: Inst) -> Value {
        let function = &*self.function;
        let known = match inst.op {
            op if op.is_binary() => {
                let operands = function.constant(inst.left()).zip(function.constant(inst.right()));
                operands.and_then(|(left, right)| eval::binary(op, function.ty(inst.left()), left, right))
            }
            Op::Convert => {
                function.constant(inst.operand()).map(|bits| eval::convert(function.ty(inst.operand()), inst.ty, bits))
            }
            _ => None,
        };
        if let Some(bits) = known {
            return self.constant(inst.ty, bits);
        }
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

    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        if self.function.ty(value) == to { value } else { self.add(Inst::unary(Op::Convert, to, value)) }
    }
}
