//! The table that finds an earlier instruction equal to a new one.
//!
//! It has a fixed largest size and forgets when it is crowded. So it stays in cache on a function of any length, and
//! what it forgets is mostly too far back to be worth a register.

use crate::ir::{BlockId, Dominators, Inst, Op, Value, id};

const LARGEST: usize = 1 << 14;
const WAYS: usize = 4;

#[derive(Clone, Copy)]
struct Entry {
    key: Inst,
    value: Value,
    block: BlockId,
    /// Entries of an earlier generation count as empty.
    generation: u64,
}

#[derive(Default)]
pub struct ValueTable {
    entries: Vec<Entry>,
    shift: u32,
    generation: u64,
}

impl ValueTable {
    pub fn reset(&mut self, instructions: usize) {
        let size = (2 * instructions).next_power_of_two().clamp(64, LARGEST);
        let empty = Entry { key: Inst::NOP, value: id(0), block: id(0), generation: 0 };
        self.entries.resize(self.entries.len().max(size + WAYS), empty);
        self.shift = 64 - size.trailing_zeros();
        self.generation += 1;
    }

    /// An equal value that dominates `block`. If there is none, `value` is remembered.
    #[inline]
    pub fn find_or_add(
        &mut self,
        mut key: Inst,
        value: Value,
        block: BlockId,
        dominators: &Dominators,
    ) -> Option<Value> {
        if key.op.is_among(&[Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Equal, Op::NotEqual]) {
            (key.args[0], key.args[1]) = (key.args[0].min(key.args[1]), key.args[0].max(key.args[1]));
        }
        let low = u64::from(key.args[0]) << 32 | u64::from(key.args[1]);
        let high = u64::from(key.args[2]) << 16 | (key.op as u64) << 8 | key.ty as u64;
        let hash = (low ^ high.wrapping_mul(0xD6E8_FEB8_6659_FD93)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let ways = &mut self.entries[(hash >> self.shift) as usize..][..WAYS];
        let mut oldest = 0;
        for way in 0..WAYS {
            let entry = &ways[way];
            if entry.generation != self.generation || entry.key == key {
                if entry.generation == self.generation && dominators.dominates(entry.block, block) {
                    return Some(entry.value);
                }
                oldest = way;
                break;
            }
            oldest = if entry.value < ways[oldest].value { way } else { oldest };
        }
        ways[oldest] = Entry { key, value, block, generation: self.generation };
        None
    }
}
