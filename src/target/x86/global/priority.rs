//! The order in which webs choose registers: densest first.
//!
//! The *density* of a web is its weight over the square root of its length. A busy loop's values then beat both those
//! that only pass through and those that are merely short.

use super::web::Webs;
use crate::ir::{Value, id};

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
    pub fn sort(&mut self, webs: &Webs) {
        let mut starts = [0u32; BUCKETS + 1];
        self.leaders.clear();
        for (value, web) in
            (0..).zip(webs.webs.iter()).filter(|(value, web)| web.range_count > 0 && web.leader == *value)
        {
            let bucket = bucket(web.weight, webs.ranges_of(id(value)).map(|range| range.end - range.start).sum());
            starts[usize::from(bucket) + 1] += 1;
            self.leaders.push((id(value), bucket));
        }
        self.densest_first.clear();
        self.densest_first.resize(self.leaders.len(), id(0));
        for bucket in 1..BUCKETS {
            starts[bucket] += starts[bucket - 1];
        }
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
