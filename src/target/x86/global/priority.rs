//! The order in which webs choose registers: densest first.
//!
//! The *density* of a web is its weight over the square root of its length. A busy loop's values then beat both those
//! that only pass through and those that are merely short.

use super::web::Webs;
use crate::ir::{Value, id, push_if};

/// Webs are sorted only into buckets, by counting: four for each doubling of their density, and the densest first.
type Bucket = u8;
const BUCKETS: usize = 1 << Bucket::BITS;
/// Webs with less share the last bucket.
const LEAST_SQUARED_DENSITY: f32 = 1.0 / (1u64 << 40) as f32;

/// Twice the logarithm to base 2, roughly, plus a constant: the exponent and the first bit of the fraction.
const fn rough_log(number: f32) -> u32 {
    number.to_bits() >> (f32::MANTISSA_DIGITS - 2)
}

#[inline(always)]
fn bucket(weight: f32, length: u32) -> Bucket {
    let rank = rough_log(weight * weight / length as f32).saturating_sub(rough_log(LEAST_SQUARED_DENSITY));
    Bucket::MAX - rank.min(Bucket::MAX.into()) as Bucket
}

#[derive(Default)]
pub struct Priorities {
    /// The leader of each web, in the order of their definitions.
    leaders: Vec<(Value, Bucket)>,
    pub densest_first: Vec<Value>,
}

impl Priorities {
    #[inline(never)]
    pub fn sort(&mut self, webs: &Webs) {
        self.leaders.clear();
        for (value, web) in (0..).zip(webs.webs.iter()) {
            push_if(&mut self.leaders, (id(value), 0), web.range_count > 0);
        }
        let (mut starts, mut first, mut last) = ([0u32; BUCKETS], Bucket::MAX, 0);
        for (leader, own_bucket) in &mut self.leaders {
            let mut length = 0;
            webs.for_each_range(*leader, |range| length += range.end - range.start);
            *own_bucket = bucket(webs.webs[*leader].weight, length);
            starts[usize::from(*own_bucket)] += 1;
            (first, last) = (first.min(*own_bucket), last.max(*own_bucket));
        }
        let mut total = 0;
        for start in starts.iter_mut().take(usize::from(last) + 1).skip(first.into()) {
            total += std::mem::replace(start, total);
        }
        self.densest_first.resize(self.leaders.len(), id(0));
        for &(value, bucket) in &self.leaders {
            self.densest_first[starts[usize::from(bucket)] as usize] = value;
            starts[usize::from(bucket)] += 1;
        }
    }

    /// The leaders, in the order of their definitions.
    #[inline]
    pub fn leaders(&self) -> impl DoubleEndedIterator<Item = Value> {
        self.leaders.iter().map(|&(leader, _)| leader)
    }
}
