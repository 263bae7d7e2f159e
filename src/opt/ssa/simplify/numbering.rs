//! The table that finds an earlier instruction equal to a new one.
//!
//! It has a fixed largest size and forgets when it is crowded. So it stays in cache on a function of any length, and
//! what it forgets is mostly too far back to be worth a register.
//!
//! Reusing a value from far back keeps it live, which may cost a slot. A function that may recurse pays for each slot
//! many times over, so it forgets every value after a few such reuses.

use crate::ir::{BlockId, Dominators, Inst, Op, Value, id, index};

const FEWEST_SETS: usize = 1 << 7;
const MOST_SETS: usize = 1 << 13;
/// A reuse is far if more instructions than this lie between.
const NEAR: usize = 32;
const FAR_REUSES_PER_ERA: u32 = 32;
/// Odd multipliers that spread a key over the upper bits.
const MIXERS: [u64; 2] = [0xD6E8_FEB8_6659_FD93, 0x9E37_79B9_7F4A_7C15];

#[derive(Clone, Copy)]
struct Entry {
    key: [u64; 2],
    value: Value,
    block: BlockId,
}

/// What a set knows of an entry. Most searches fail, and so read no more than this.
#[derive(Clone, Copy)]
struct Slot {
    /// Some bits of the key's hash; zero if the slot is empty.
    tag: u16,
    entry: u16,
}

const _: () = assert!(2 * MOST_SETS <= 1 << u16::BITS);

#[derive(Default)]
pub struct ValueTable {
    /// The newer slot of a set comes first.
    sets: Vec<[Slot; 2]>,
    /// A ring, with room for two entries a set. A slot may name one that has since been overwritten.
    entries: Vec<Entry>,
    next_entry: usize,
    /// Leaves as many upper bits of a hash as choose a set.
    shift: u32,
    may_recurse: bool,
    /// These are counted only if it may recurse.
    far_reuses: u32,
}

impl ValueTable {
    pub fn reset(&mut self, instructions: usize, may_recurse: bool) {
        (self.may_recurse, self.far_reuses) = (may_recurse, 0);
        let size = instructions.next_power_of_two().clamp(FEWEST_SETS, MOST_SETS);
        self.sets.clear();
        self.sets.resize(size, [Slot { tag: 0, entry: 0 }; 2]);
        self.entries.resize(self.entries.len().max(2 * size), Entry { key: [0; 2], value: id(0), block: id(0) });
        self.next_entry = 0;
        self.shift = u64::BITS - size.trailing_zeros();
    }

    /// An equal value that dominates `block`. If there is none, `value` is remembered.
    #[inline(always)]
    pub fn find_or_add(&mut self, inst: Inst, value: Value, block: BlockId, dominators: &Dominators) -> Option<Value> {
        let [first, second, third] = inst.words().map(u64::from);
        // The operands of a commutative opcode are put in order, so that both spellings have one key.
        let swaps =
            inst.op.is_among(&[Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Equal, Op::NotEqual]) & (first > second);
        // The era is part of the key, so a new one forgets. Constants and checks take no slot, and belong to none.
        let era = self.far_reuses / FAR_REUSES_PER_ERA * u32::from(inst.takes_place());
        let key = [
            (first << 32 | second).rotate_left(32 * u32::from(swaps)),
            u64::from(era) << 48 | third << 16 | (inst.op as u64) << 8 | inst.ty as u64,
        ];
        let hash = (key[0] ^ key[1].wrapping_mul(MIXERS[0])).wrapping_mul(MIXERS[1]);
        let (ring_mask, tag) = (2 * self.sets.len() - 1, (hash >> u32::BITS) as u16 | 1);
        let set = &mut self.sets[(hash >> self.shift) as usize];
        for slot in set.iter().filter(|slot| slot.tag == tag) {
            let found = &self.entries[usize::from(slot.entry)];
            if (found.key[0] ^ key[0]) | (found.key[1] ^ key[1]) == 0 && dominators.dominates(found.block, block) {
                let is_far = || index(value).abs_diff(index(found.value)) > NEAR;
                self.far_reuses += u32::from(self.may_recurse && inst.takes_place() && is_far());
                return Some(found.value);
            }
        }
        *set = [Slot { tag, entry: self.next_entry as u16 }, set[0]];
        self.entries[self.next_entry] = Entry { key, value, block };
        self.next_entry = (self.next_entry + 1) & ring_mask;
        None
    }
}
