//! Addresses within arrays and records, and records that cross a call.

use super::Builder;
use crate::ir::{FunctionId, Inst, Leaf, Module, Op, Piece, ShapeId, Type, Value, id, index};

impl Builder {
    /// The address `bytes` past `base`.
    pub fn offset(&mut self, base: Value, bytes: u32) -> Value {
        if bytes == 0 {
            return base;
        }
        let (base, bytes) = self.fold_offset(base, bytes);
        let bytes = self.int(bytes);
        self.add(Inst::element(base, bytes, 1))
    }

    /// The address of the element `index` from `base`, of elements of `size` bytes.
    pub fn element(&mut self, base: Value, index: Value, size: u32) -> Value {
        let Some(bytes) = self.constant_offset(index, size) else { return self.add(Inst::element(base, index, size)) };
        self.share();
        self.offset(base, bytes)
    }

    /// The base and the index by which a load or a store best reaches the element `index` from `base`.
    #[inline]
    pub fn fold_index(&mut self, base: Value, index: Value, ty: Type) -> (Value, Value) {
        if self.function.insts[base].op == Op::Element
            && let Some(bytes) = self.constant_offset(index, ty.size())
        {
            self.share();
            return self.element_at(base, bytes, ty);
        }
        (base, index)
    }

    /// How far the element `index` lies from the first, if that is a constant `int`.
    fn constant_offset(&self, index: Value, size: u32) -> Option<u32> {
        i32::try_from(self.function.constant(index)?.checked_mul(size.into())?).ok().map(|bytes| bytes as u32)
    }

    /// Loads the `ty` that lies `offset` bytes past `base`. That is a multiple of its size.
    pub fn load_at(&mut self, base: Value, offset: u32, ty: Type) -> Value {
        let (base, index) = self.element_at(base, offset, ty);
        self.add(Inst::binary(Op::LoadElement, ty, base, index))
    }

    /// As [`Builder::load_at`], for a store.
    pub fn store_at(&mut self, base: Value, offset: u32, ty: Type, value: Value) {
        let (base, index) = self.element_at(base, offset, ty);
        self.add(Inst::ternary(Op::StoreElement, Type::Void, base, index, value));
    }

    /// The base and the index by which a load or a store reaches the `ty` that lies `offset` bytes past `base`.
    pub fn element_at(&mut self, base: Value, offset: u32, ty: Type) -> (Value, Value) {
        let size = ty.size().max(1);
        let folded = Some(self.fold_offset(base, offset)).filter(|(_, offset)| offset.is_multiple_of(size));
        let (base, offset) = folded.unwrap_or((base, offset));
        (base, self.int(offset / size))
    }

    /// Adds the constant offset that `base` may be to `bytes`, so that a chain of fields costs one displacement.
    fn fold_offset(&mut self, base: Value, bytes: u32) -> (Value, u32) {
        let outer = self.function.all_insts().get(index(base)).filter(|inst| inst.op == Op::Element);
        let folded = outer.and_then(|outer| {
            let sum = self.constant_offset(outer.index(), outer.element_size())?.checked_add(bytes)?;
            (sum <= i32::MAX as u32).then_some((outer.base(), sum))
        });
        folded.inspect(|_| self.share()).unwrap_or((base, bytes))
    }

    pub fn zero(&mut self, base: Value, bytes: u32) {
        let bytes = self.constant(Type::U64, bytes.into());
        self.add(Inst::binary(Op::Zero, Type::Void, base, bytes));
    }

    /// The value that carries `piece` of the `record` at `address`.
    pub fn load_piece(&mut self, module: &Module, address: Value, record: ShapeId, piece: Piece) -> Value {
        self.share();
        let leaves = leaves_in(module, record, piece);
        if let [only] = leaves {
            return self.load_at(address, only.offset, only.ty);
        }
        let mut word = None;
        for leaf in leaves {
            let value = self.load_at(address, leaf.offset, leaf.ty);
            let bits = self.reinterpret(value, leaf.ty, leaf.ty.unsigned());
            let bits = self.convert(bits, leaf.ty.unsigned(), Type::U64);
            let bits = self.shift_bytes(Op::ShiftLeft, bits, leaf.offset - leaves[0].offset);
            word = Some(word.map_or(bits, |word| self.add(Inst::binary(Op::Or, Type::U64, word, bits))));
        }
        self.reinterpret(word.expect("a piece has leaves"), Type::U64, piece.ty)
    }

    /// The reverse of [`Builder::load_piece`].
    pub fn store_piece(&mut self, module: &Module, address: Value, record: ShapeId, piece: Piece, value: Value) {
        self.share();
        let leaves = leaves_in(module, record, piece);
        if let [only] = leaves {
            return self.store_at(address, only.offset, only.ty, value);
        }
        let word = self.reinterpret(value, piece.ty, Type::U64);
        for leaf in leaves {
            let bits = self.shift_bytes(Op::ShiftRight, word, leaf.offset - leaves[0].offset);
            let bits = self.convert(bits, Type::U64, leaf.ty.unsigned());
            let value = self.reinterpret(bits, leaf.ty.unsigned(), leaf.ty);
            self.store_at(address, leaf.offset, leaf.ty, value);
        }
    }

    /// The `to` that has the bits of `value`, which is as wide.
    fn reinterpret(&mut self, value: Value, from: Type, to: Type) -> Value {
        if to == Type::Bool {
            let zero = self.constant(from, 0);
            self.add(Inst::binary(Op::NotEqual, to, value, zero))
        } else if from.is_float() != to.is_float() {
            self.add(Inst::unary(Op::FloatBits, to, value))
        } else {
            self.convert(value, from, to)
        }
    }

    fn shift_bytes(&mut self, op: Op, word: Value, bytes: u32) -> Value {
        if bytes == 0 {
            return word;
        }
        let count = self.int(bytes * u8::BITS);
        self.add(Inst::binary(op, Type::U64, word, count))
    }

    /// Stores at `address` what `call`, the newest instruction, has returned of its `record` in values.
    pub fn store_results(&mut self, module: &Module, call: Value, record: ShapeId, address: Value) {
        let pieces = module.result_pieces(self.function.insts[call].callee(), record);
        let second = pieces.get(1).map(|piece| self.add(Inst::bare(Op::SecondResult).with_type(piece.ty)));
        for (piece, value) in pieces.into_iter().zip([call].into_iter().chain(second)) {
            self.store_piece(module, address, record, piece, value);
        }
    }

    /// Reads the `record` at `address` as the result of `function`, and gives the terminator that returns it.
    pub fn record_return(&mut self, module: &Module, function: FunctionId, address: Value, record: ShapeId) -> Inst {
        self.share();
        let mut load = |piece| self.load_piece(module, address, record, piece);
        match module.result_pieces(function, record)[..] {
            [only] => Inst::unary(Op::Return, Type::Void, load(only)),
            [first, second] => Inst::binary(Op::ReturnPair, Type::Void, load(first), load(second)),
            _ => {
                let result = self.load(id(0), Type::Ptr);
                self.add(Inst::copy(result, address, record));
                let returns_address = self.function.result == Type::Ptr;
                if returns_address { Inst::unary(Op::Return, Type::Void, result) } else { Inst::bare(Op::ReturnVoid) }
            }
        }
    }
}

fn leaves_in(module: &Module, record: ShapeId, piece: Piece) -> &[Leaf] {
    &module.shapes[record].leaves().expect("a record in pieces is small")[piece.first.into()..piece.end.into()]
}
