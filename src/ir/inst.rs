//! Instructions: how each kind is made, and the names of its fields.

use std::ops::Range;

use la_arena::Idx;

use super::{
    BlockId, FunctionId, GlobalId, Intrinsic, Lanes, Op, ShapeId, SharedArray, StringId, Type, VariableId, by_opcode,
    id,
};
use crate::support::source::Span;

/// An instruction, and the temporary that holds its result.
pub type Value = Idx<Inst>;

/// Marks a `Nop`, in its last argument, as forwarding to the value in its first.
const FORWARDS: u32 = 1;

static OPERAND_MASKS: [[u32; 2]; Op::ALL.len()] = by_opcode!(|op| op.operand_masks());
/// For each of the last two arguments, all ones if it is a block and otherwise zero.
static TARGET_MASKS: [[u32; 2]; Op::ALL.len()] = by_opcode!(|op| match op {
    Op::Jump => [u32::MAX, 0],
    Op::Branch => [u32::MAX; 2],
    _ => [0; 2],
});

/// Arguments that an opcode does not use are zero, so equal instructions compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Inst {
    pub op: Op,
    /// The result's type; `Void` if there is none.
    pub ty: Type,
    /// What it works on, if that is vectors.
    pub lanes: Lanes,
    args: [u32; 3],
}

const _: () = assert!(size_of::<Inst>() == 16);

#[inline(always)]
const fn raw<T>(id: Idx<T>) -> u32 {
    id.into_raw().into_u32()
}

impl Inst {
    pub const NOP: Inst = Inst::bare(Op::Nop);

    /// An instruction with no arguments and no result.
    pub const fn bare(op: Op) -> Inst {
        Inst { op, ty: Type::Void, lanes: Lanes::NONE, args: [0; 3] }
    }

    #[inline(always)]
    pub const fn constant(ty: Type, bits: u64) -> Inst {
        Inst { op: Op::Const, ty, lanes: Lanes::NONE, args: [0, bits as u32, (bits >> 32) as u32] }
    }

    #[inline(always)]
    pub const fn unary(op: Op, ty: Type, operand: Value) -> Inst {
        Inst { op, ty, lanes: Lanes::NONE, args: [raw(operand), 0, 0] }
    }

    #[inline(always)]
    pub const fn binary(op: Op, ty: Type, left: Value, right: Value) -> Inst {
        Inst { op, ty, lanes: Lanes::NONE, args: [raw(left), raw(right), 0] }
    }

    #[inline(always)]
    pub const fn ternary(op: Op, ty: Type, first: Value, second: Value, third: Value) -> Inst {
        Inst { op, ty, lanes: Lanes::NONE, args: [raw(first), raw(second), raw(third)] }
    }

    /// A `Load`, `Param`, `LoadGlobal` or `GlobalAddress` of the variable or global `place`.
    #[inline(always)]
    pub const fn read<T>(op: Op, ty: Type, place: Idx<T>) -> Inst {
        Inst { op, ty, lanes: Lanes::NONE, args: [0, raw(place), 0] }
    }

    /// A `Store` or `StoreGlobal` to the variable or global `place`.
    #[inline(always)]
    pub const fn write<T>(op: Op, value: Value, place: Idx<T>) -> Inst {
        Inst { op, ty: Type::Void, lanes: Lanes::NONE, args: [raw(value), raw(place), 0] }
    }

    /// The address of the element `index` of an array of elements of `size` bytes.
    #[inline(always)]
    pub const fn element(base: Value, index: Value, size: u32) -> Inst {
        Inst { op: Op::Element, ty: Type::Ptr, lanes: Lanes::NONE, args: [raw(base), raw(index), size] }
    }

    #[inline(always)]
    pub const fn array_address(offset: u32, size: u32) -> Inst {
        Inst { op: Op::ArrayAddress, ty: Type::Ptr, lanes: Lanes::NONE, args: [0, offset, size] }
    }

    /// The same `ArrayAddress`, with the `number` that tells it from others at its offset.
    #[inline(always)]
    pub const fn with_array_number(self, number: u32) -> Inst {
        Inst { args: [number, self.args[1], self.args[2]], ..self }
    }

    #[inline(always)]
    pub const fn copy(base: Value, source: Value, record: ShapeId) -> Inst {
        Inst { op: Op::Copy, ty: Type::Void, lanes: Lanes::NONE, args: [raw(base), raw(source), record.0] }
    }

    #[inline(always)]
    pub const fn string_address(string: StringId) -> Inst {
        Inst { op: Op::StringAddress, ty: Type::Ptr, lanes: Lanes::NONE, args: [0, string.0.start, string.0.len] }
    }

    pub const fn new_intrinsic(which: Intrinsic, ty: Type, address: Value) -> Inst {
        Inst { op: Op::Intrinsic, ty, lanes: Lanes::NONE, args: [raw(address), which as u32, 0] }
    }

    #[inline(always)]
    pub const fn function_address(function: FunctionId) -> Inst {
        Inst { op: Op::FunctionAddress, ty: Type::U64, lanes: Lanes::NONE, args: [raw(function), 0, 0] }
    }

    #[inline(always)]
    pub const fn call(callee: FunctionId, result: Type, arguments: Range<usize>) -> Inst {
        Inst { op: Op::Call, ty: result, lanes: Lanes::NONE, args: [raw(callee), 0, 0] }.with_run(arguments)
    }

    /// A `Syscall` or a `CallAddress`.
    #[inline(always)]
    pub const fn raw_call(op: Op, arguments: Range<usize>) -> Inst {
        Inst::bare(op).with_type(Type::I64).with_run(arguments)
    }

    #[inline(always)]
    pub const fn phi(ty: Type, inputs: Range<usize>) -> Inst {
        Inst::bare(Op::Phi).with_type(ty).with_run(inputs)
    }

    #[inline(always)]
    pub const fn switch(selector: Value, cases: Range<usize>) -> Inst {
        Inst::unary(Op::Switch, Type::Void, selector).with_run(cases)
    }

    /// A `Nop` that stands for `replacement`, until a pass has pointed its users there.
    #[inline(always)]
    pub const fn forward(replacement: Value) -> Inst {
        Inst { args: [raw(replacement), 0, FORWARDS], ..Inst::NOP }
    }

    /// The same arguments under an opcode that takes the same ones.
    #[inline(always)]
    pub const fn with_op(self, op: Op) -> Inst {
        Inst { op, ..self }
    }

    #[inline(always)]
    pub const fn with_type(self, ty: Type) -> Inst {
        Inst { ty, ..self }
    }

    /// The same operation on each of `lanes`. A result is then a vector.
    pub const fn on_lanes(self, lanes: Lanes) -> Inst {
        Inst { lanes, ty: if matches!(self.ty, Type::Void) { Type::Void } else { Type::Vector }, ..self }
    }

    /// Converts each lane of `vector`, read as a `from`, to one of `lanes`.
    pub const fn convert_lanes(vector: Value, from: Type, lanes: Lanes) -> Inst {
        Inst { op: Op::Convert, ty: Type::Vector, lanes, args: [raw(vector), from as u32, 0] }
    }

    /// The same call, phi or switch, owning a run as long as its own from `start`.
    #[inline(always)]
    pub const fn with_run_at(self, start: usize) -> Inst {
        Inst { args: [self.args[0], start as u32, self.args[2]], ..self }
    }

    /// The same call, phi or switch, owning another run of its pool.
    #[inline(always)]
    pub const fn with_run(self, run: Range<usize>) -> Inst {
        Inst { args: [self.args[0], run.start as u32, (run.end - run.start) as u32], ..self }
    }

    /// A key for this load as of a `version` of memory, held in the argument that no load uses.
    #[inline(always)]
    pub const fn with_version(self, version: u32) -> Inst {
        Inst { args: [self.args[0], self.args[1], version], ..self }
    }

    #[inline(always)]
    pub const fn jump(target: BlockId) -> Inst {
        Inst { op: Op::Jump, ty: Type::Void, lanes: Lanes::NONE, args: [0, raw(target), 0] }
    }

    #[inline(always)]
    pub const fn branch(condition: Value, if_true: BlockId, if_false: BlockId) -> Inst {
        Inst { op: Op::Branch, ty: Type::Void, lanes: Lanes::NONE, args: [raw(condition), raw(if_true), raw(if_false)] }
    }

    /// Whether it has a result that needs a register or a slot while it is live. Constants and addresses can be made
    /// again wherever they are used.
    #[inline(always)]
    pub fn takes_place(&self) -> bool {
        (self.ty != Type::Void)
            & !self.op.is_among(&[Op::Const, Op::GlobalAddress, Op::StringAddress, Op::ArrayAddress])
    }
}

/// An accessor on any other opcode than those that it names gives a meaningless number, which code that avoids
/// branches may compute and then ignore.
impl Inst {
    /// For a walk over operands: the one at `position`, which is below the opcode's `value_count`.
    #[inline(always)]
    pub const fn value(&self, position: usize) -> Value {
        id(self.args[position])
    }

    /// The indices of the first two operands, with `absent` for each that the opcode lacks. It takes no branch.
    #[inline(always)]
    pub fn operand_pair(&self, absent: u32) -> (u32, u32) {
        let [first, second] = OPERAND_MASKS[self.op as usize];
        (absent ^ (absent ^ self.args[0]) & first, absent ^ (absent ^ self.args[1]) & second)
    }

    /// Replaces the first two operands, with no branch. For each that the opcode lacks, `map` is given the first value
    /// of the function, and its answer is ignored.
    #[inline(always)]
    pub fn map_operand_pair(&mut self, mut map: impl FnMut(Value) -> Value) {
        let [first, second] = OPERAND_MASKS[self.op as usize];
        self.args[0] ^= (self.args[0] ^ raw(map(id(self.args[0] & first)))) & first;
        self.args[1] ^= (self.args[1] ^ raw(map(id(self.args[1] & second)))) & second;
    }

    /// Replaces the operand of a `Select` or `StoreElement` that [`Inst::map_operand_pair`] leaves out.
    #[inline(always)]
    pub fn map_third_operand(&mut self, map: impl FnOnce(Value) -> Value) {
        self.args[2] = raw(map(id(self.args[2])));
    }

    /// Replaces the operands that are not in a pool.
    #[inline(always)]
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        self.args[..self.op.value_count()].iter_mut().for_each(|operand| *operand = raw(map(id(*operand))));
    }

    #[inline(always)]
    pub const fn set_value(&mut self, position: usize, value: Value) {
        self.args[position] = raw(value);
    }

    /// The operands that are not in a pool.
    #[inline(always)]
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.op.value_count()).map(move |position| self.value(position))
    }

    /// The arguments as plain numbers, to hash them or to index a table by them.
    #[inline(always)]
    pub const fn words(&self) -> [u32; 3] {
        self.args
    }

    /// The operand of a unary operation or a `Return`.
    #[inline(always)]
    pub const fn operand(&self) -> Value {
        id(self.args[0])
    }

    /// Of any opcode that has operands outside a pool.
    #[inline(always)]
    pub const fn first_operand(&self) -> Value {
        id(self.args[0])
    }

    /// Of a binary operation. For a shift, what is shifted.
    #[inline(always)]
    pub const fn left(&self) -> Value {
        id(self.args[0])
    }

    /// Of a binary operation. For a shift, the count.
    #[inline(always)]
    pub const fn right(&self) -> Value {
        id(self.args[1])
    }

    /// Of a binary operation: the right operand if `known` is the left one, and otherwise the left.
    #[inline(always)]
    pub fn other_operand(&self, known: Value) -> Value {
        if self.left() == known { self.right() } else { self.left() }
    }

    /// What a `Branch`, `Select` or `Switch` tests.
    #[inline(always)]
    pub const fn condition(&self) -> Value {
        id(self.args[0])
    }

    /// What a `Select` gives if its condition is true.
    #[inline(always)]
    pub const fn if_true(&self) -> Value {
        id(self.args[1])
    }

    /// What a `Select` gives if its condition is false.
    #[inline(always)]
    pub const fn if_false(&self) -> Value {
        id(self.args[2])
    }

    /// What a `Store` or `StoreGlobal` writes.
    #[inline(always)]
    pub const fn stored(&self) -> Value {
        id(self.args[0])
    }

    /// The address that an `Element`, `LoadElement`, `StoreElement` or `Zero` starts from, or that a `Copy` writes.
    #[inline(always)]
    pub const fn base(&self) -> Value {
        id(self.args[0])
    }

    /// Of an `Element`, `LoadElement` or `StoreElement`.
    #[inline(always)]
    pub const fn index(&self) -> Value {
        id(self.args[1])
    }

    /// What a `StoreElement` writes.
    #[inline(always)]
    pub const fn stored_element(&self) -> Value {
        id(self.args[2])
    }

    /// Of an `Element`, in bytes.
    #[inline(always)]
    pub const fn element_size(&self) -> u32 {
        self.args[2]
    }

    /// How many bytes a `Zero` clears.
    #[inline(always)]
    pub const fn byte_count(&self) -> Value {
        id(self.args[1])
    }

    /// The address that a `Copy` reads.
    #[inline(always)]
    pub const fn source(&self) -> Value {
        id(self.args[1])
    }

    /// Of the record that a `Copy` moves.
    #[inline(always)]
    pub const fn shape(&self) -> ShapeId {
        ShapeId(self.args[2])
    }

    /// The index or bound that a `CheckIndex` or `CheckBound` tests.
    #[inline(always)]
    pub const fn checked(&self) -> Value {
        id(self.args[0])
    }

    /// The length that a check tests against.
    #[inline(always)]
    pub const fn length(&self) -> Value {
        id(self.args[1])
    }

    /// Of an `ArrayAddress`.
    #[inline(always)]
    pub const fn array_number(&self) -> u32 {
        self.args[0]
    }

    /// Where the array of an `ArrayAddress` lies in the function's `array_bytes`.
    #[inline(always)]
    pub const fn array_offset(&self) -> u32 {
        self.args[1]
    }

    /// Where the array of an `ArrayAddress` lies in what regions share of the frame, if it lies there.
    #[inline(always)]
    pub const fn shared_array_offset(&self) -> Option<u32> {
        self.args[1].checked_sub(SharedArray::FLAG)
    }

    /// Of an `ArrayAddress`, in bytes.
    #[inline(always)]
    pub const fn array_size(&self) -> u32 {
        self.args[2]
    }

    /// The low half of a `Const`'s bits.
    #[inline(always)]
    pub const fn low_bits(&self) -> u32 {
        self.args[1]
    }

    /// What an [`Inst::forward`] stands for.
    #[inline(always)]
    pub const fn forwarded(&self) -> Option<Value> {
        if matches!(self.op, Op::Nop) && self.args[2] == FORWARDS { Some(id(self.args[0])) } else { None }
    }

    /// The bits of a `Const`.
    #[inline(always)]
    pub const fn bits(&self) -> u64 {
        self.args[1] as u64 | (self.args[2] as u64) << 32
    }

    /// Of a `Load`, `Store` or `Param`.
    #[inline(always)]
    pub const fn variable(&self) -> VariableId {
        id(self.args[1])
    }

    /// Of a `LoadGlobal`, `StoreGlobal` or `GlobalAddress`.
    #[inline(always)]
    pub const fn global(&self) -> GlobalId {
        id(self.args[1])
    }

    /// Of a `Call`, `TailCall` or `FunctionAddress`.
    #[inline(always)]
    pub const fn callee(&self) -> FunctionId {
        id(self.args[0])
    }

    /// Of an [`Inst::convert_lanes`].
    pub const fn source_lane(&self) -> Type {
        Type::ALL[self.args[1] as usize]
    }

    /// Of an `Intrinsic`.
    pub const fn intrinsic(&self) -> Intrinsic {
        Intrinsic::ALL[self.args[1] as usize]
    }

    /// The string of a `StringAddress`.
    #[inline(always)]
    pub const fn string(&self) -> StringId {
        StringId(Span { start: self.args[1], len: self.args[2] })
    }

    /// Where a `Jump` goes, or a `Branch` whose condition is true.
    #[inline(always)]
    pub const fn target(&self) -> BlockId {
        id(self.args[1])
    }

    /// Where a `Branch` goes when its condition is false.
    #[inline(always)]
    pub const fn other_target(&self) -> BlockId {
        id(self.args[2])
    }

    /// The targets of a `Jump` or `Branch`, with `absent` for each that the opcode lacks. It takes no branch.
    #[inline(always)]
    pub fn target_pair(&self, absent: BlockId) -> [BlockId; 2] {
        let masks = TARGET_MASKS[self.op as usize];
        [0, 1].map(|at| id(raw(absent) ^ (raw(absent) ^ self.args[at + 1]) & masks[at]))
    }

    /// Replaces the targets of a `Jump` or `Branch`, with no branch. For each that the opcode lacks, `map` is given the
    /// entry, and its answer is ignored.
    #[inline(always)]
    pub fn map_target_pair(&mut self, map: impl Fn(BlockId) -> BlockId) {
        for (target, mask) in self.args[1..].iter_mut().zip(TARGET_MASKS[self.op as usize]) {
            *target ^= (*target ^ raw(map(id(*target & mask)))) & mask;
        }
    }

    /// The targets of a `Branch` as plain numbers, for the builder to link unfinished ones through.
    #[inline(always)]
    pub(super) fn targets_mut(&mut self) -> &mut [u32] {
        &mut self.args[1..]
    }

    /// The run of its pool that a call, phi or switch owns.
    #[inline(always)]
    pub const fn run(&self) -> Range<usize> {
        self.args[1] as usize..self.args[1] as usize + self.args[2] as usize
    }
}
