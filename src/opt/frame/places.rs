//! Gives lives their places, by a linear scan. Those whose sizes are within a factor of two may share one.

use super::flow::Flow;

/// A variable or an array, which is mentioned from the instruction or phase `first` to `last`.
#[derive(Clone, Copy)]
pub struct Life {
    pub first: u32,
    pub last: u32,
    /// More than zero, and a multiple of its alignment.
    pub bytes: u32,
    /// The caller's number for it.
    pub owner: u32,
}

#[derive(Clone, Copy)]
struct Place {
    bytes: u32,
    offset: u32,
    /// The next place whose life ends with this one's.
    next: u32,
}

const NONE: u32 = u32::MAX;
const SIZE_CLASSES: usize = u32::BITS as usize;

fn size_class(bytes: u32) -> usize {
    bytes.ilog2() as usize
}

#[derive(Default)]
pub struct Places {
    pub lives: Vec<Life>,
    /// For each life, the index of its place.
    chosen: Vec<u32>,
    places: Vec<Place>,
    /// For each instruction or phase, the first of the places whose lives end there.
    ending: Vec<u32>,
    /// The place that was freed last is taken first, so a few places get most of the work, and then the registers.
    free: [Vec<u32>; SIZE_CLASSES],
}

impl Places {
    /// Puts lives that count instructions in order, and makes each last as long as the loops need it.
    pub fn span_loops(&mut self, flow: &mut Flow) {
        self.lives.sort_unstable_by_key(|life| u64::from(life.first) << u32::BITS | u64::from(life.owner));
        let mut loops = flow.loops_after();
        self.lives.iter_mut().rev().for_each(|life| life.last = loops.extend(life.first, life.last));
    }

    /// Places `lives`, which are in order, and returns the room that they take, if that is less than `old_bytes`.
    pub fn assign(&mut self, old_bytes: u32) -> Option<u32> {
        self.scan();
        self.lay_out().filter(|&bytes| bytes < old_bytes)
    }

    /// Each life's owner and offset.
    pub fn offsets(&self) -> impl Iterator<Item = (u32, u32)> {
        self.lives.iter().zip(&self.chosen).map(|(life, &place)| (life.owner, self.places[place as usize].offset))
    }

    fn scan(&mut self) {
        let Places { lives, chosen, places, ending, free } = self;
        chosen.clear();
        places.clear();
        ending.clear();
        ending.resize(lives.last().map_or(0, |latest| latest.first as usize), NONE);
        free.iter_mut().for_each(Vec::clear);
        let mut passed = 0;
        for life in lives {
            for &(mut ended) in &ending[std::mem::replace(&mut passed, life.first as usize)..life.first as usize] {
                while let Some(place) = places.get(ended as usize) {
                    free[size_class(place.bytes)].push(ended);
                    ended = place.next;
                }
            }
            let place = free[size_class(life.bytes)].pop().unwrap_or_else(|| {
                places.push(Place { bytes: 0, offset: 0, next: NONE });
                places.len() as u32 - 1
            });
            places[place as usize].bytes = places[place as usize].bytes.max(life.bytes);
            if let Some(first) = ending.get_mut(life.last as usize) {
                places[place as usize].next = std::mem::replace(first, place);
            }
            chosen.push(place);
        }
    }

    /// Larger classes go first, so nothing needs padding.
    fn lay_out(&mut self) -> Option<u32> {
        let mut ends = [0u64; SIZE_CLASSES];
        self.places.iter().for_each(|place| ends[size_class(place.bytes)] += u64::from(place.bytes));
        (1..SIZE_CLASSES).rev().for_each(|class| ends[class - 1] += ends[class]);
        let total = u32::try_from(ends[0]).ok()?;
        for place in self.places.iter_mut().rev() {
            let end = &mut ends[size_class(place.bytes)];
            *end -= u64::from(place.bytes);
            place.offset = *end as u32;
        }
        Some(total)
    }
}
