//! What kinds of instruction a function may hold, so that a pass can see that it has no work without a search.

use super::{FunctionId, Inst, Op, index};

/// The bit of the opcodes that a pass may write in place. Any other is new to a function only with a commit.
const ALWAYS_ALLOWED: u64 = 1;

/// Each of the others has a bit of its own.
const BITS: [u64; Op::ALL.len()] = {
    let (mut bits, mut taken, mut at) = ([ALWAYS_ALLOWED; _], 1, 0);
    while at < Op::ALL.len() {
        let op = Op::ALL[at];
        if !(op.is_unary() || op.is_binary() || op.is_terminator() || matches!(op, Op::Nop | Op::Const)) {
            (bits[at], taken) = (1 << taken, taken + 1);
        }
        at += 1;
    }
    bits
};

/// It may allow more than the function holds, but never less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contents {
    /// The [`BITS`] of the opcodes.
    ops: u64,
    /// A bit for the function that each `Call` names. Many functions share each bit.
    callees: u64,
}

impl Default for Contents {
    fn default() -> Contents {
        Contents::ANYTHING
    }
}

impl Contents {
    pub const ANYTHING: Contents = Contents { ops: u64::MAX, callees: u64::MAX };
    pub(super) const LEAST: Contents = Contents { ops: ALWAYS_ALLOWED, callees: 0 };

    pub fn of(insts: &[Inst]) -> Contents {
        let mut contents = Contents::LEAST;
        for inst in insts {
            contents.add_op(inst.op);
            if inst.op == Op::Call {
                std::hint::cold_path();
                contents.add_callee(inst.callee());
            }
        }
        contents
    }

    #[inline(always)]
    pub(super) fn add_op(&mut self, op: Op) {
        self.ops |= BITS[op as usize];
    }

    #[inline(always)]
    pub(super) fn add_callee(&mut self, callee: FunctionId) {
        self.callees |= callee_bit(callee);
    }

    #[inline(always)]
    pub fn may_have(self, ops: &[Op]) -> bool {
        self.ops & ops.iter().fold(0, |set, &op| set | BITS[op as usize]) != 0
    }

    #[inline]
    pub fn may_call(self, callee: FunctionId) -> bool {
        self.callees & callee_bit(callee) != 0
    }

    pub fn allows(self, other: Contents) -> bool {
        (other.ops & !self.ops) | (other.callees & !self.callees) == 0
    }
}

#[inline(always)]
fn callee_bit(callee: FunctionId) -> u64 {
    1 << (index(callee) % u64::BITS as usize)
}
