//! Which registers are taken at each position.
//!
//! Coarser levels hold the union of the one below, so a question about a long range is quick. A register is marked
//! at most once for each position, so all the marking together is linear.

const LEVELS: usize = 4;
const FAN_BITS: u32 = 5;
const FAN: usize = 1 << FAN_BITS;

#[derive(Default)]
pub struct Occupancy {
    levels: [Vec<u32>; LEVELS],
}

impl Occupancy {
    pub fn reset(&mut self, positions: u32) {
        for (level, sets) in (0..).zip(&mut self.levels) {
            sets.clear();
            sets.resize((positions >> (FAN_BITS * level)) as usize + 1, 0);
        }
    }

    #[inline]
    pub fn at(&self, position: u32) -> u32 {
        self.levels[0][position as usize]
    }

    /// The registers that are taken anywhere in `start..end`.
    #[inline]
    pub fn within(&self, start: u32, end: u32) -> u32 {
        let union = |sets: &[u32]| sets.iter().fold(0, |all, set| all | set);
        let (mut start, mut end, mut taken) = (start as usize, end as usize, 0);
        for (level, sets) in self.levels.iter().enumerate() {
            if end - start <= 2 * FAN || level == LEVELS - 1 {
                return taken | union(&sets[start..end]);
            }
            taken |= union(&sets[start..start.next_multiple_of(FAN)]) | union(&sets[end / FAN * FAN..end]);
            (start, end) = (start.div_ceil(FAN), end / FAN);
        }
        taken
    }

    #[inline]
    pub fn mark(&mut self, start: u32, end: u32, set: u32) {
        let (mut first, mut last) = (start as usize, end as usize - 1);
        for sets in &mut self.levels {
            sets[first] |= set;
            sets[first + 1..last + 1].iter_mut().for_each(|taken| *taken |= set);
            (first, last) = (first / FAN, last / FAN);
        }
    }

    /// The coarser levels keep the mark, which only makes long ranges more careful.
    pub fn unmark(&mut self, start: u32, end: u32, set: u32) {
        self.levels[0][start as usize..end as usize].iter_mut().for_each(|taken| *taken &= !set);
    }
}
