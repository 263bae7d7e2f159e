//! Which registers are taken at each position.
//!
//! Coarser levels hold the union of the one below, so a question about a long range is quick. A register is marked
//! at most once for each position, so all the marking together is linear.

const LEVELS: usize = 4;
const FAN_BITS: u32 = 5;
const FAN: usize = 1 << FAN_BITS;

/// Most ranges have at most this many positions, and take a few vector instructions and no loop.
const SHORT: usize = 8;
/// For each length, that many lanes of ones.
static LANES: [[u32; SHORT]; SHORT + 1] = {
    let (mut lanes, mut len) = ([[0; SHORT]; SHORT + 1], 1);
    while len <= SHORT {
        lanes[len] = lanes[len - 1];
        lanes[len][len - 1] = u32::MAX;
        len += 1;
    }
    lanes
};

#[derive(Default)]
pub struct Occupancy {
    levels: [Vec<u32>; LEVELS],
    /// How many of them the function is long enough to need.
    level_count: usize,
}

impl Occupancy {
    pub fn reset(&mut self, positions: u32) {
        self.level_count = (positions.max(1).ilog2().saturating_sub(4) / FAN_BITS + 1).min(LEVELS as u32) as usize;
        for (level, sets) in (0..).zip(&mut self.levels[..self.level_count]) {
            sets.clear();
            sets.resize((positions >> (FAN_BITS * level)) as usize + SHORT, 0);
        }
    }

    #[inline]
    pub fn at(&self, position: u32) -> u32 {
        self.levels[0][position as usize]
    }

    /// The registers that are taken anywhere in `start..end`.
    #[inline(always)]
    pub fn within(&self, start: u32, end: u32) -> u32 {
        match self.levels[0][start as usize..].first_chunk::<SHORT>().zip(LANES.get((end - start) as usize)) {
            Some((sets, lanes)) => (0..SHORT).fold(0, |all, lane| all | sets[lane] & lanes[lane]),
            None => self.within_long(start as usize, end as usize),
        }
    }

    fn within_long(&self, mut start: usize, mut end: usize) -> u32 {
        let (union, mut taken) = (|sets: &[u32]| sets.iter().fold(0, |all, set| all | set), 0);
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
    pub fn mark(&mut self, start: u32, end: u32, set: u32) {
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

    /// The coarser levels keep the mark, which only makes long ranges more careful.
    pub fn unmark(&mut self, start: u32, end: u32, set: u32) {
        self.levels[0][start as usize..end as usize].iter_mut().for_each(|taken| *taken &= !set);
    }
}
