//! The one table that describes each opcode.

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

/// The opcodes that [`eval`](super::eval) can compute, by their operands.
#[derive(Clone, Copy)]
enum Class {
    Unary,
    /// Arithmetic or a shift.
    Binary,
    /// Two operands, giving a bool.
    Comparison,
    Other,
}

/// Each row is an opcode's name in IR text, its number of values, its [`Class`] and its [`Effect`].
macro_rules! opcodes {
    ($($(#[$doc:meta])* $op:ident = $name:literal, $values:literal, $class:ident, $effect:ident;)*) => {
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

            const fn class(self) -> Class {
                [$(Class::$class),*][self as usize]
            }
        }
    };
}

opcodes! {
    /// What a removed instruction leaves behind. It is never printed.
    Nop = "nop", 0, Other, Pure;
    /// `_, low, high`: the halves of the constant's bits; see [`Type`].
    Const = "const", 0, Other, Pure;
    /// `_, variable`
    Load = "load", 0, Other, Reads;
    /// `value, variable`
    Store = "store", 1, Other, Writes;

    /// `left, right`, of the result's type, as for all down to `CopySign`. Integers wrap; floats round to nearest.
    Add = "add", 2, Binary, Pure;
    Sub = "sub", 2, Binary, Pure;
    Mul = "mul", 2, Binary, Pure;
    /// Integers round toward zero, and trap on a zero divisor and on the signed minimum by -1. Floats never trap.
    Div = "div", 2, Binary, Traps;
    /// Integers only. It has the dividend's sign, and traps where `Div` does.
    Rem = "rem", 2, Binary, Traps;
    /// Integers or bools, as for `Or` and `Xor`.
    And = "and", 2, Binary, Pure;
    Or = "or", 2, Binary, Pure;
    Xor = "xor", 2, Binary, Pure;
    /// The upper half of the double-width product of `long`s or `ulong`s.
    MulHigh = "mul_high", 2, Binary, Pure;
    /// `left < right ? left : right`, also for NaN and zeros.
    Min = "min", 2, Binary, Pure;
    /// `left > right ? left : right`, also for NaN and zeros.
    Max = "max", 2, Binary, Pure;
    /// Floats: `left` with the sign of `right`, which counts as positive if it is a NaN.
    CopySign = "copy_sign", 2, Binary, Pure;
    /// `value, count`. The count has any integer type, and is taken modulo the value's width.
    ShiftLeft = "shift_left", 2, Binary, Pure;
    /// As `ShiftLeft`; arithmetic on signed types.
    ShiftRight = "shift_right", 2, Binary, Pure;
    /// As `ShiftLeft`, for 32-bit and 64-bit types.
    RotateLeft = "rotate_left", 2, Binary, Pure;
    /// `left, right` of one number type or `ptr`, giving a bool, as for all down to `GreaterEqual`. False with a NaN.
    Less = "less", 2, Comparison, Pure;
    LessEqual = "less_equal", 2, Comparison, Pure;
    Greater = "greater", 2, Comparison, Pure;
    GreaterEqual = "greater_equal", 2, Comparison, Pure;
    /// Any values. False with a NaN.
    Equal = "equal", 2, Comparison, Pure;
    /// Any values. True with a NaN.
    NotEqual = "not_equal", 2, Comparison, Pure;

    /// `number`. Integers wrap; floats flip their sign.
    Negate = "negate", 1, Unary, Pure;
    /// `bool`
    Not = "not", 1, Unary, Pure;
    /// `integer`: flips every bit.
    Complement = "complement", 1, Unary, Pure;
    /// `float or signed integer`. The minimum stays as it is.
    Abs = "abs", 1, Unary, Pure;
    /// `float`, as for all down to `Trunc`.
    Sqrt = "sqrt", 1, Unary, Pure;
    Floor = "floor", 1, Unary, Pure;
    Ceil = "ceil", 1, Unary, Pure;
    Trunc = "trunc", 1, Unary, Pure;
    /// `integer`, giving an `int`, as for the next two. Of zero, those give the type's width.
    CountOnes = "count_ones", 1, Unary, Pure;
    LeadingZeros = "leading_zeros", 1, Unary, Pure;
    TrailingZeros = "trailing_zeros", 1, Unary, Pure;
    /// `uint or ulong`: its bytes in the opposite order.
    SwapBytes = "swap_bytes", 1, Unary, Pure;
    /// `value`. Integers wrap, a float saturates to an integer and NaN gives zero. A `ptr` converts only to and from
    /// `ulong`.
    Convert = "convert", 1, Unary, Pure;
    /// `value`: the same bits, from a `double` to a `ulong` or a `float` to a `uint`, or back.
    FloatBits = "float_bits", 1, Unary, Pure;
    /// `condition, if_true, if_false`
    Select = "select", 3, Other, Pure;

    /// `index, length`: traps unless `0 <= index < length`. The index has any integer type; the length is an `int`
    /// that is not negative.
    CheckIndex = "check_index", 2, Other, Traps;
    /// `bound, length`: as `CheckIndex`, but the two may be equal.
    CheckBound = "check_bound", 2, Other, Traps;
    /// `base, index, element size`: the element's address. The index has any integer type and is known to be in
    /// bounds wherever the address is used, as for `LoadElement` and `StoreElement`.
    Element = "element", 2, Other, Pure;
    /// `base, index`. The result's type is the element's.
    LoadElement = "load_element", 2, Other, Reads;
    /// `base, index, value`
    StoreElement = "store_element", 3, Other, Writes;
    /// `base, bytes`: clears a `ulong` count of bytes.
    Zero = "zero", 2, Other, Writes;
    /// `base, source, shape`: copies a record. The two places are the same, or do not overlap.
    Copy = "copy", 2, Other, Writes;
    /// `address, which`: an [`Intrinsic`](super::Intrinsic).
    Intrinsic = "intrinsic", 1, Other, Writes;
    /// `_, global`, which is a scalar. No address refers to one.
    LoadGlobal = "load_global", 0, Other, Reads;
    /// `value, global`
    StoreGlobal = "store_global", 1, Other, Writes;
    /// `_, global`, which is an array.
    GlobalAddress = "global_address", 0, Other, Pure;
    /// `number, offset, bytes`: a local array or record, in the function's `array_bytes`. Those whose scopes do not
    /// meet may share an offset, and their numbers may then tell them apart. As with a variable, each element is
    /// written before it is read, on every path. In a region, see [`SharedArray::FLAG`](super::SharedArray::FLAG).
    ArrayAddress = "array_address", 0, Other, Pure;
    /// `_, start, len`, which make a [`StringId`](super::StringId): the address of its bytes.
    StringAddress = "string_address", 0, Other, Pure;
    /// `function`, as a `ptr` or a `ulong`. It is zero for a weak import that the link lacks.
    FunctionAddress = "function_address", 0, Other, Pure;

    /// `_, variable`: what that parameter, or a region's import, held on entry. These open the entry block.
    Param = "param", 0, Other, Reads;
    /// `_, start, count` in `phi_inputs`: one input for each distinct predecessor. These open their block.
    Phi = "phi", 0, Other, Reads;
    /// `function, start, count` in `arguments`.
    Call = "call", 0, Other, Calls;
    /// The second result of the last call before it, which is in the same block.
    SecondResult = "second_result", 0, Other, Reads;
    /// `_, start, count` in `arguments`: a Linux system call's number and up to six `long`s. Runtime only.
    Syscall = "syscall", 0, Other, Calls;
    /// `_, start, count` in `arguments`: a C function's address and up to three `long`s. Runtime only.
    CallAddress = "call_address", 0, Other, Calls;

    /// `_, block`
    Jump = "jump", 0, Other, Terminates;
    /// `condition, block if true, block if false`
    Branch = "branch", 1, Other, Terminates;
    /// `integer, start, count` in `cases`, ascending by number. The last entry is the default, with no number.
    Switch = "switch", 1, Other, Terminates;
    /// `value`
    Return = "return", 1, Other, Terminates;
    ReturnVoid = "return", 0, Other, Terminates;
    /// As `Call`, then returns its result. No argument points into the caller's frame. A target may make it a jump.
    TailCall = "tail_call", 0, Other, Terminates;
    /// `left, right`: the first result and the second. Only System V's [`Convention`](super::Convention) has two.
    ReturnPair = "return", 2, Other, Terminates;
    /// Goes on to the next region of the function.
    NextRegion = "next_region", 0, Other, Terminates;
    /// Control never gets here, unless the runtime means to crash.
    Unreachable = "unreachable", 0, Other, Terminates;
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

// The tests below compare opcodes, which is quicker than a look-up. So each class must be one run of the table, and
// its test must name the ends of that run.
const _: [(); Op::ALL.len()] = by_opcode!(|op| {
    assert!(op.is_unary() == matches!(op.class(), Class::Unary));
    assert!(op.is_binary() == matches!(op.class(), Class::Binary | Class::Comparison));
    assert!(op.is_comparison() == matches!(op.class(), Class::Comparison));
    assert!(op.is_terminator() == matches!(op.effect(), Effect::Terminates));
    assert!(op.has_more_operands() == (op.value_count() > 2 || op.has_arguments()));
    assert!(op.value_count() <= 3, "an instruction has three arguments");
});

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
        matches!(self, Op::Call | Op::Syscall | Op::CallAddress | Op::TailCall)
    }

    /// Whether this may have more operands than [`Inst::operand_pair`](super::Inst::operand_pair) gives, phis apart.
    #[inline(always)]
    pub const fn has_more_operands(self) -> bool {
        self.is_among(&[Op::Select, Op::StoreElement, Op::Call, Op::Syscall, Op::CallAddress, Op::TailCall])
    }

    /// For a constant list this is a test of a bit, where a `match` may become branches.
    #[inline(always)]
    pub const fn is_among(self, ops: &[Op]) -> bool {
        const { assert!(Op::ALL.len() <= u128::BITS as usize, "each opcode needs a bit of the set") };
        let (mut set, mut at) = (0u128, 0);
        while at < ops.len() {
            set |= 1 << ops[at] as u8;
            at += 1;
        }
        // A shift of one word wraps. It will do unless that lets an opcode be taken for another.
        const UNSHARED_BITS: u128 = (u64::MAX << Op::ALL.len().saturating_sub(u64::BITS as usize)) as u128;
        if set & !UNSHARED_BITS == 0 {
            (set as u64).wrapping_shr(self as u32) & 1 != 0
        } else {
            set >> self as u8 & 1 != 0
        }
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
