//! Instructions, and the one table that describes each opcode.

use std::ops::Range;

use la_arena::Idx;

use super::{BlockId, FunctionId, GlobalId, Type, VariableId, id};
use crate::support::source::Span;

/// An instruction, and the temporary that holds its result.
pub type Value = Idx<Inst>;

/// What an instruction does besides giving a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing: the result depends on the operands alone.
    Pure,
    /// Its result depends on where it stands, but it may go if unused.
    Reads,
    /// It may end the program; see [`Function::may_trap`](super::Function::may_trap).
    Traps,
    Writes,
    /// It may read, write, print and trap.
    Calls,
    /// It ends its block.
    Terminates,
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $op:ident = $name:literal, $values:literal, $effect:ident;)*) => {
        /// The arguments are listed in order. Those that are values always come first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Op { $($(#[$doc])* $op,)* }

        impl Op {
            pub const ALL: [Op; [$($name),*].len()] = [$(Op::$op),*];

            /// The spelling in IR text.
            pub const fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// How many of the leading arguments are values. Calls and phis have more in a pool.
            #[inline(always)]
            pub const fn value_count(self) -> usize {
                const COUNTS: [u8; Op::ALL.len()] = [$($values),*];
                COUNTS[self as usize] as usize
            }

            #[inline(always)]
            pub const fn effect(self) -> Effect {
                const EFFECTS: [Effect; Op::ALL.len()] = [$(Effect::$effect),*];
                EFFECTS[self as usize]
            }
        }
    };
}

opcodes! {
    /// What a removed instruction leaves behind. It is never printed.
    Nop = "nop", 0, Pure;
    /// `_, low, high`: the halves of the constant's bits; see [`Type`].
    Const = "const", 0, Pure;
    /// `_, variable`
    Load = "load", 0, Reads;
    /// `value, variable`
    Store = "store", 1, Writes;

    /// `left, right`, of the result's type, as for all down to `Max`. Integers wrap; floats round to nearest.
    Add = "add", 2, Pure;
    Sub = "sub", 2, Pure;
    Mul = "mul", 2, Pure;
    /// Integers round toward zero, and trap on a zero divisor and on the signed minimum by -1. Floats never trap.
    Div = "div", 2, Traps;
    /// Integers only. It has the dividend's sign, and traps where `Div` does.
    Rem = "rem", 2, Traps;
    /// Integers or bools, as for `Or` and `Xor`.
    And = "and", 2, Pure;
    Or = "or", 2, Pure;
    Xor = "xor", 2, Pure;
    /// The upper half of the double-width product of `long`s or `ulong`s.
    MulHigh = "mul_high", 2, Pure;
    /// `left < right ? left : right`, also for NaN and zeros.
    Min = "min", 2, Pure;
    /// `left > right ? left : right`, also for NaN and zeros.
    Max = "max", 2, Pure;
    /// `value, count`. The count has any integer type, and is taken modulo the value's width.
    ShiftLeft = "shift_left", 2, Pure;
    /// As `ShiftLeft`; arithmetic on signed types.
    ShiftRight = "shift_right", 2, Pure;
    /// As `ShiftLeft`, for 32-bit and 64-bit types.
    RotateLeft = "rotate_left", 2, Pure;
    /// `left, right` of one number type, giving a bool, as for all down to `GreaterEqual`. False with a NaN.
    Less = "less", 2, Pure;
    LessEqual = "less_equal", 2, Pure;
    Greater = "greater", 2, Pure;
    GreaterEqual = "greater_equal", 2, Pure;
    /// Numbers or bools. False with a NaN.
    Equal = "equal", 2, Pure;
    /// Numbers or bools. True with a NaN.
    NotEqual = "not_equal", 2, Pure;

    /// `number`. Integers wrap; floats flip their sign.
    Negate = "negate", 1, Pure;
    /// `bool`
    Not = "not", 1, Pure;
    /// `integer`: flips every bit.
    Complement = "complement", 1, Pure;
    /// `float or signed integer`. The minimum stays as it is.
    Abs = "abs", 1, Pure;
    /// `float`, as for `Floor` and `Ceil`.
    Sqrt = "sqrt", 1, Pure;
    Floor = "floor", 1, Pure;
    Ceil = "ceil", 1, Pure;
    /// `value`: Si's `as`, and from `ptr` to `ulong`.
    Convert = "convert", 1, Pure;
    /// `double`: its encoding, as a `ulong`.
    FloatBits = "float_bits", 1, Pure;
    /// `condition, if_true, if_false`
    Select = "select", 3, Pure;

    /// `index, length`: traps unless `0 <= index < length`. The index has any integer type; the length is an `int`
    /// that is not negative.
    CheckIndex = "check_index", 2, Traps;
    /// `bound, length`: as `CheckIndex`, but the two may be equal.
    CheckBound = "check_bound", 2, Traps;
    /// `base, index, element size`: the element's address. The index has any integer type and is known to be in
    /// bounds wherever the address is used, as for `LoadElement` and `StoreElement`.
    Element = "element", 2, Pure;
    /// `base, index`. The result's type is the element's.
    LoadElement = "load_element", 2, Reads;
    /// `base, index, value`
    StoreElement = "store_element", 3, Writes;
    /// `base, bytes`: clears a `ulong` count of bytes.
    Zero = "zero", 2, Writes;
    /// `_, global`, which is a scalar. No address refers to one.
    LoadGlobal = "load_global", 0, Reads;
    /// `value, global`
    StoreGlobal = "store_global", 1, Writes;
    /// `_, global`, which is an array.
    GlobalAddress = "global_address", 0, Pure;
    /// `_, offset, bytes`: a local array, in the function's `array_bytes`. Arrays whose scopes do not meet may
    /// share an offset.
    ArrayAddress = "array_address", 0, Pure;
    /// `_, start, length`: the bytes of the string literal, quotes included, at that span of the sources.
    StringAddress = "string_address", 0, Pure;
    /// `function`, as a `ulong`; zero for a C function that the runtime asks for and the link lacks. Runtime only.
    FunctionAddress = "function_address", 0, Pure;

    /// `_, variable`: what that parameter held on entry. These open the entry block.
    Param = "param", 0, Reads;
    /// `_, start, count` in `phi_inputs`: one input for each distinct predecessor. These open their block.
    Phi = "phi", 0, Reads;
    /// `function, start, count` in `arguments`. A slice is two arguments, a `ptr` and an `int`.
    Call = "call", 0, Calls;
    /// `_, start, count` in `arguments`: a Linux system call's number and up to six `long`s. Runtime only.
    Syscall = "syscall", 0, Calls;

    /// `_, block`
    Jump = "jump", 0, Terminates;
    /// `condition, block if true, block if false`
    Branch = "branch", 1, Terminates;
    /// `integer, start, count` in `cases`, ascending by number. The last entry is the default, with no number.
    Switch = "switch", 1, Terminates;
    /// `value`
    Return = "return", 1, Terminates;
    ReturnVoid = "return", 0, Terminates;
    /// As `Call`, then returns its result. No argument points into the caller's frame. A target may make it a jump.
    TailCall = "tail_call", 0, Terminates;
    /// Control never gets here, unless the runtime means to crash.
    Unreachable = "unreachable", 0, Terminates;
}

/// A static table with an entry for each opcode, so that a hot loop looks up what it would otherwise work out.
macro_rules! by_opcode {
    (|$op:ident| $entry:expr) => {{
        let $op = $crate::ir::Op::Nop;
        let (mut table, mut at) = ([$entry; $crate::ir::Op::ALL.len()], 0);
        while at < table.len() {
            let $op = $crate::ir::Op::ALL[at];
            table[at] = $entry;
            at += 1;
        }
        table
    }};
}
pub(crate) use by_opcode;

impl Op {
    /// For each of the first two arguments, all ones if it is a value and otherwise zero.
    pub const fn operand_masks(self) -> [u32; 2] {
        [u32::MAX * (self.value_count() > 0) as u32, u32::MAX * (self.value_count() > 1) as u32]
    }

    /// Whether this computes its result from two operands: arithmetic, a shift or a comparison.
    #[inline(always)]
    pub const fn is_binary(self) -> bool {
        Op::Add as u8 <= self as u8 && self as u8 <= Op::NotEqual as u8
    }

    /// Whether this computes its result from one operand.
    #[inline(always)]
    pub const fn is_unary(self) -> bool {
        Op::Negate as u8 <= self as u8 && self as u8 <= Op::FloatBits as u8
    }

    #[inline(always)]
    pub const fn is_comparison(self) -> bool {
        Op::Less as u8 <= self as u8 && self as u8 <= Op::NotEqual as u8
    }

    /// Whether this is the address of a global array or a string.
    #[inline(always)]
    pub const fn is_static_address(self) -> bool {
        matches!(self, Op::GlobalAddress | Op::StringAddress)
    }

    #[inline(always)]
    pub const fn is_terminator(self) -> bool {
        self as u8 >= Op::Jump as u8
    }

    /// Whether this has operands in [`Function::arguments`](super::Function::arguments).
    #[inline(always)]
    pub const fn has_arguments(self) -> bool {
        matches!(self, Op::Call | Op::Syscall | Op::TailCall)
    }

    /// Whether this may have more operands than [`Inst::operand_pair`] gives.
    #[inline(always)]
    pub const fn has_more_operands(self) -> bool {
        self.is_among(&[Op::Select, Op::StoreElement, Op::Call, Op::Syscall, Op::TailCall])
    }

    /// For a constant list this is one test of a bit, where a `match` may become branches.
    #[inline(always)]
    pub const fn is_among(self, ops: &[Op]) -> bool {
        let (mut set, mut at) = (0u64, 0);
        while at < ops.len() {
            set |= 1 << ops[at] as u8;
            at += 1;
        }
        set >> self as u8 & 1 != 0
    }

    /// The opcode that gives the same result with the operands exchanged, for floats too.
    pub const fn swapped(self) -> Option<Op> {
        Some(match self {
            Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::MulHigh | Op::Equal | Op::NotEqual => self,
            Op::Less => Op::Greater,
            Op::LessEqual => Op::GreaterEqual,
            Op::Greater => Op::Less,
            Op::GreaterEqual => Op::LessEqual,
            _ => return None,
        })
    }

    /// The comparison with the opposite result. For floats that holds only of `Equal` and `NotEqual`.
    pub const fn inverted(self) -> Option<Op> {
        Some(match self {
            Op::Less => Op::GreaterEqual,
            Op::LessEqual => Op::Greater,
            Op::Greater => Op::LessEqual,
            Op::GreaterEqual => Op::Less,
            Op::Equal => Op::NotEqual,
            Op::NotEqual => Op::Equal,
            _ => return None,
        })
    }
}

static OPERAND_MASKS: [[u32; 2]; Op::ALL.len()] = by_opcode!(|op| op.operand_masks());

/// Arguments that an opcode does not use are zero, so equal instructions compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Inst {
    pub op: Op,
    /// The result's type; `Void` if there is none.
    pub ty: Type,
    pub args: [u32; 3],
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
        Inst { op, ty: Type::Void, args: [0; 3] }
    }

    #[inline(always)]
    pub const fn constant(ty: Type, bits: u64) -> Inst {
        Inst { op: Op::Const, ty, args: [0, bits as u32, (bits >> 32) as u32] }
    }

    #[inline(always)]
    pub const fn unary(op: Op, ty: Type, operand: Value) -> Inst {
        Inst { op, ty, args: [raw(operand), 0, 0] }
    }

    #[inline(always)]
    pub const fn binary(op: Op, ty: Type, left: Value, right: Value) -> Inst {
        Inst { op, ty, args: [raw(left), raw(right), 0] }
    }

    #[inline(always)]
    pub const fn ternary(op: Op, ty: Type, first: Value, second: Value, third: Value) -> Inst {
        Inst { op, ty, args: [raw(first), raw(second), raw(third)] }
    }

    /// A `Load`, `Param`, `LoadGlobal` or `GlobalAddress` of the variable or global `place`.
    #[inline(always)]
    pub const fn read<T>(op: Op, ty: Type, place: Idx<T>) -> Inst {
        Inst { op, ty, args: [0, raw(place), 0] }
    }

    /// A `Store` or `StoreGlobal` to the variable or global `place`.
    #[inline(always)]
    pub const fn write<T>(op: Op, value: Value, place: Idx<T>) -> Inst {
        Inst { op, ty: Type::Void, args: [raw(value), raw(place), 0] }
    }

    /// An instruction whose last two arguments are the `run` of a pool.
    #[inline(always)]
    pub const fn pooled<T>(op: Op, ty: Type, first: Idx<T>, run: Range<usize>) -> Inst {
        Inst { op, ty, args: [raw(first), run.start as u32, (run.end - run.start) as u32] }
    }

    #[inline(always)]
    pub const fn jump(target: BlockId) -> Inst {
        Inst { op: Op::Jump, ty: Type::Void, args: [0, raw(target), 0] }
    }

    #[inline(always)]
    pub const fn branch(condition: Value, if_true: BlockId, if_false: BlockId) -> Inst {
        Inst { op: Op::Branch, ty: Type::Void, args: [raw(condition), raw(if_true), raw(if_false)] }
    }

    /// The operand at `position`, which is below the opcode's `value_count`.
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

    #[inline(always)]
    pub const fn set_value(&mut self, position: usize, value: Value) {
        self.args[position] = raw(value);
    }

    /// The bits of a `Const`.
    #[inline(always)]
    pub const fn bits(&self) -> u64 {
        self.args[1] as u64 | (self.args[2] as u64) << 32
    }

    #[inline(always)]
    pub const fn variable(&self) -> VariableId {
        id(self.args[1])
    }

    #[inline(always)]
    pub const fn global(&self) -> GlobalId {
        id(self.args[1])
    }

    #[inline(always)]
    pub const fn callee(&self) -> FunctionId {
        id(self.args[0])
    }

    /// The literal of a `StringAddress`.
    pub const fn string(&self) -> Span {
        Span { start: self.args[1], len: self.args[2] }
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

    /// The run of its pool that a call, phi or switch owns.
    #[inline(always)]
    pub const fn run(&self) -> Range<usize> {
        self.args[1] as usize..self.args[1] as usize + self.args[2] as usize
    }
}
