//! The pool of distinct eight-byte constants.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

/// Numbers constants in the order of their first use. A generated model has hundreds of thousands, so the table
/// takes six bytes for each use where a `HashMap` would take some thirty.
pub struct Constants {
    values: Vec<u64>,
    /// Open addressing. A slot is 0, or one more than a value's number under `number_mask`, with bits of the value's
    /// hash above that.
    slots: Vec<u32>,
    number_mask: u32,
    /// Random, so that no program's constants can be chosen to collide.
    hash: RandomState,
}

/// The number of the first constant that a walk over the uses has not met. A walk in the order of insertion finds
/// each first use here, with no search.
#[derive(Default)]
pub struct Cursor(usize);

/// How many values are inserted together, so that their cache misses overlap.
const BATCH: usize = 64;

impl Constants {
    /// The pool for `uses`, of which there are at most `limit`.
    pub fn new(uses: impl Iterator<Item = u64>, limit: usize) -> Self {
        let number_mask = ((limit + 1).next_power_of_two() - 1) as u32;
        let (values, slots) = (Vec::with_capacity(limit), vec![0; limit + limit / 2 + 1]);
        let mut pool = Constants { values, slots, number_mask, hash: RandomState::default() };
        if limit == 0 {
            return pool;
        }
        let mut batch = Vec::with_capacity(BATCH);
        uses.for_each(|value| {
            batch.push(value);
            if batch.len() == BATCH {
                pool.insert_all(&mut batch);
            }
        });
        pool.insert_all(&mut batch);
        pool
    }

    pub fn values(&self) -> &[u64] {
        &self.values
    }

    fn insert_all(&mut self, batch: &mut Vec<u64>) {
        // Reading each first slot with no branch between lets the cache misses overlap.
        std::hint::black_box(batch.iter().fold(0, |all, &value| all | self.slots[self.start(value).0]));
        for value in batch.drain(..) {
            if let Err((slot, tag)) = self.find(value) {
                self.values.push(value);
                self.slots[slot] = tag | self.values.len() as u32;
            }
        }
    }

    /// The number of a value in the pool.
    #[inline]
    pub fn number(&self, value: u64, Cursor(next): &mut Cursor) -> usize {
        if self.values.get(*next) == Some(&value) {
            *next += 1;
            return *next - 1;
        }
        self.find(value).expect("every constant was inserted")
    }

    /// The first slot to try for a value, and its bits of hash.
    #[inline]
    fn start(&self, value: u64) -> (usize, u32) {
        let hash = self.hash.hash_one(value);
        (((u128::from(hash) * self.slots.len() as u128) >> 64) as usize, hash as u32 & !self.number_mask)
    }

    /// The value's number, or else the free slot for it and its bits of hash.
    #[inline]
    fn find(&self, value: u64) -> Result<usize, (usize, u32)> {
        let (mut slot, tag) = self.start(value);
        loop {
            let entry = self.slots[slot];
            if entry == 0 {
                return Err((slot, tag));
            }
            let number = (entry & self.number_mask) as usize - 1;
            if entry & !self.number_mask == tag && self.values[number] == value {
                return Ok(number);
            }
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_share_a_number_in_any_order_of_asking() {
        let uses: Vec<u64> = (0..5000).map(|n| f64::from(n % 1777).to_bits()).collect();
        let pool = Constants::new(uses.iter().copied(), uses.len());
        assert_eq!(pool.values(), &uses[..1777]);
        let mut cursor = Cursor::default();
        for &value in uses.iter().rev().chain(&uses) {
            assert_eq!(pool.values()[pool.number(value, &mut cursor)], value);
        }
    }
}
