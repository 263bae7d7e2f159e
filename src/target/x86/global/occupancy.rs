//! Which registers are taken at each position.
//!
//! Coarser levels hold the union of the one below, so a question about a long range is quick. A register is taken
//! at most once for each position, so all the updates together are linear.

use crate::target::x86::location::Location;
use crate::target::x86::registers::RegisterSet;

const LEVELS: usize = 4;
/// An entry of one level covers this many of the level below.
const FAN: usize = 1 << FAN_BITS;
const FAN_BITS: u32 = 5;
/// A function gets no further level that would have fewer entries than two to this power.
const LEAST_LEVEL_BITS: u32 = 4;

/// Most ranges have at most this many positions, and take a few vector instructions and no loop.
const SHORT: usize = 8;
/// For each length, a mask of that many full lanes.
static LANES: [[RegisterSet; SHORT]; SHORT + 1] = {
    let (mut lanes, mut len) = ([[RegisterSet::EMPTY; SHORT]; SHORT + 1], 1);
    while len <= SHORT {
        lanes[len] = lanes[len - 1];
        lanes[len][len - 1] = RegisterSet::ALL;
        len += 1;
    }
    lanes
};

#[derive(Default)]
pub struct Occupancy {
    levels: [Vec<RegisterSet>; LEVELS],
    /// How many of them the function is long enough to need.
    level_count: usize,
}

impl Occupancy {
    pub fn reset(&mut self, positions: u32) {
        self.level_count =
            (positions.max(1).ilog2().saturating_sub(LEAST_LEVEL_BITS) / FAN_BITS + 1).min(LEVELS as u32) as usize;
        for (level, sets) in (0..).zip(&mut self.levels[..self.level_count]) {
            sets.clear();
            sets.resize((positions >> (FAN_BITS * level)) as usize + SHORT, RegisterSet::EMPTY);
        }
    }

    #[inline]
    pub fn at(&self, position: u32) -> RegisterSet {
        self.levels[0][position as usize]
    }

    /// The registers that are taken anywhere in `start..end`.
    #[inline(always)]
    pub fn within(&self, start: u32, end: u32) -> RegisterSet {
        match self.levels[0][start as usize..].first_chunk::<SHORT>().zip(LANES.get((end - start) as usize)) {
            Some((sets, lanes)) => (0..SHORT).fold(RegisterSet::EMPTY, |all, lane| all | sets[lane] & lanes[lane]),
            None => self.within_long(start as usize, end as usize),
        }
    }

    fn within_long(&self, mut start: usize, mut end: usize) -> RegisterSet {
        let union = |sets: &[RegisterSet]| sets.iter().fold(RegisterSet::EMPTY, |all, &set| all | set);
        let mut taken = RegisterSet::EMPTY;
        for (level, sets) in self.levels[..self.level_count].iter().enumerate() {
            if end - start <= 2 * FAN || level == self.level_count - 1 {
                return taken | union(&sets[start..end]);
            }
            taken |= union(&sets[start..start.next_multiple_of(FAN)]) | union(&sets[end / FAN * FAN..end]);
            (start, end) = (start.div_ceil(FAN), end / FAN);
        }
        taken
    }

    #[inline(always)]
    pub fn occupy(&mut self, start: u32, end: u32, register: Location) {
        let set = RegisterSet::of(register);
        let (mut first, mut last, [finest, coarser @ ..]) = (start as usize, end as usize - 1, &mut self.levels);
        match finest[first..].first_chunk_mut::<SHORT>().zip(LANES.get((end - start) as usize)) {
            Some((sets, lanes)) => (0..SHORT).for_each(|lane| sets[lane] |= set & lanes[lane]),
            None => finest[first..=last].iter_mut().for_each(|taken| *taken |= set),
        }
        for sets in &mut coarser[..self.level_count - 1] {
            (first, last) = (first / FAN, last / FAN);
            sets[first] |= set;
            sets[last] |= set;
            if last > first + 1 {
                sets[first..last].iter_mut().for_each(|taken| *taken |= set);
            }
        }
    }

    /// The coarser levels keep the register, which only makes long ranges more careful.
    pub fn vacate(&mut self, start: u32, end: u32, register: Location) {
        self.levels[0][start as usize..end as usize].iter_mut().for_each(|taken| *taken -= RegisterSet::of(register));
    }
}
