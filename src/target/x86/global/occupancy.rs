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

/// Most ranges have no positions but their first and last.
const TINY: usize = 2;
/// A run of this many positions takes a few vector instructions.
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

/// The union of the first `len` of `sets`, which go on for [`SHORT`] more.
#[inline(always)]
fn union(sets: &[RegisterSet], len: usize) -> RegisterSet {
    let (chunks, whole_count) = (sets.as_chunks::<SHORT>().0, len.saturating_sub(1) / SHORT);
    let (last, mask) = (&chunks[whole_count], &LANES[len - whole_count * SHORT]);
    let mut lanes: [RegisterSet; SHORT] = std::array::from_fn(|lane| last[lane] & mask[lane]);
    for chunk in &chunks[..whole_count] {
        lanes = std::array::from_fn(|lane| lanes[lane] | chunk[lane]);
    }
    lanes.into_iter().fold(RegisterSet::EMPTY, RegisterSet::with)
}

/// Adds `set` to the first `len` of `sets`, which go on for [`SHORT`] more.
#[inline(always)]
fn add_to_each(sets: &mut [RegisterSet], len: usize, set: RegisterSet) {
    let (chunks, whole_count) = (sets.as_chunks_mut::<SHORT>().0, len.saturating_sub(1) / SHORT);
    let (last, mask) = (chunks[whole_count], &LANES[len - whole_count * SHORT]);
    chunks[whole_count] = std::array::from_fn(|lane| last[lane] | set & mask[lane]);
    chunks[..whole_count].iter_mut().for_each(|chunk| *chunk = chunk.map(|taken| taken | set));
}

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
            sets.resize((positions >> (FAN_BITS * level)) as usize + 1 + SHORT, RegisterSet::EMPTY);
        }
    }

    #[inline]
    pub fn at(&self, position: u32) -> RegisterSet {
        self.levels[0][position as usize]
    }

    /// The registers that are taken anywhere in `start..end`.
    #[inline(always)]
    pub fn within(&self, start: u32, end: u32) -> RegisterSet {
        let (start, end, finest) = (start as usize, end as usize, &self.levels[0]);
        match end - start {
            ..=TINY => finest[start] | finest[end - 1],
            len @ ..=SHORT => union(&finest[start..], len),
            _ => self.within_long(start, end),
        }
    }

    #[inline(never)]
    fn within_long(&self, mut start: usize, mut end: usize) -> RegisterSet {
        let mut taken = RegisterSet::EMPTY;
        for (level, sets) in self.levels[..self.level_count].iter().enumerate() {
            if end - start <= 2 * FAN || level == self.level_count - 1 {
                return taken | union(&sets[start..], end - start);
            }
            taken |=
                union(&sets[start..], start.next_multiple_of(FAN) - start) | union(&sets[end / FAN * FAN..], end % FAN);
            (start, end) = (start.div_ceil(FAN), end / FAN);
        }
        taken
    }

    #[inline(always)]
    pub fn occupy(&mut self, start: u32, end: u32, register: Location) {
        self.occupy_all(start, end, RegisterSet::of(register));
    }

    #[inline(always)]
    pub fn occupy_all(&mut self, start: u32, end: u32, set: RegisterSet) {
        let (mut first, mut last, [finest, coarser @ ..]) = (start as usize, end as usize - 1, &mut self.levels);
        if last - first < TINY {
            finest[first] |= set;
            finest[last] |= set;
        } else {
            add_to_each(&mut finest[first..], last + 1 - first, set);
        }
        for sets in &mut coarser[..self.level_count - 1] {
            (first, last) = (first / FAN, last / FAN);
            sets[first] |= set;
            sets[last] |= set;
            if last > first + 1 {
                add_to_each(&mut sets[first..], last - first, set);
            }
        }
    }

    /// The coarser levels keep the register, which only makes long ranges more careful.
    pub fn vacate(&mut self, start: u32, end: u32, register: Location) {
        self.levels[0][start as usize..end as usize].iter_mut().for_each(|taken| *taken -= RegisterSet::of(register));
    }

    /// Makes the coarser levels exact again, after [`Occupancy::vacate`] within `start..end`.
    pub fn refresh(&mut self, start: u32, end: u32) {
        let (mut first, mut last) = (start as usize, end as usize - 1);
        for level in 1..self.level_count {
            (first, last) = (first / FAN, last / FAN);
            for at in first..=last {
                let below = self.levels[level - 1][at * FAN..].iter().take(FAN);
                self.levels[level][at] = below.copied().fold(RegisterSet::EMPTY, RegisterSet::with);
            }
        }
    }
}
