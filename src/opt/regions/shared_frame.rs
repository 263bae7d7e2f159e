//! The part of a frame that regions share, as it is handed from each to the one before.

use rustc_hash::FxHashMap;

use crate::ir::Variable;

const NONE: u32 = u32::MAX;
/// The frame may always exceed what is live by this much.
const ALLOWED_WASTE: u32 = 64 << 10;

#[derive(Default)]
pub struct SharedFrame {
    /// By number, the offset of each variable or array that is live.
    places: Vec<u32>,
    /// The offsets that nothing live has, by size.
    free: FxHashMap<u32, Vec<u32>>,
    /// The sizes and offsets that are free from the end of this turn. The current region still uses them.
    released: Vec<(u32, u32)>,
    end: u32,
    /// How much of it is taken, and the most that any turn has needed.
    taken: u32,
    most_taken: u32,
}

impl SharedFrame {
    #[inline]
    pub(super) fn place_of(&self, number: u32) -> Option<u32> {
        self.places.get(number as usize).copied().filter(|&place| place != NONE)
    }

    /// Makes `number` live if it is not, and returns its offset.
    #[inline]
    pub(super) fn place(&mut self, number: u32, size: u32) -> u32 {
        self.place_of(number).unwrap_or_else(|| match self.free.get_mut(&size).and_then(Vec::pop) {
            Some(offset) => self.set(number, offset, size),
            None => self.place_apart(number, size),
        })
    }

    /// As [`SharedFrame::place`], at an offset that no later region has used for anything else.
    pub(super) fn place_apart(&mut self, number: u32, size: u32) -> u32 {
        self.place_of(number).unwrap_or_else(|| {
            let offset = self.end.next_multiple_of(size.clamp(Variable::ALIGNMENT, Variable::MAX_SIZE));
            self.end = offset + size;
            self.set(number, offset, size)
        })
    }

    fn set(&mut self, number: u32, offset: u32, size: u32) -> u32 {
        self.taken += size;
        self.places.resize(self.places.len().max(number as usize + 1), NONE);
        self.places[number as usize] = offset;
        offset
    }

    /// The current region writes `number`, which is live, so earlier ones may use its place.
    #[inline]
    pub(super) fn release(&mut self, number: u32, size: u32) {
        self.released.push((size, std::mem::replace(&mut self.places[number as usize], NONE)));
    }

    /// Returns the room that has been used so far.
    pub(super) fn end_turn(&mut self) -> u32 {
        self.most_taken = self.most_taken.max(self.taken);
        for (size, offset) in self.released.drain(..) {
            self.free.entry(size).or_default().push(offset);
            self.taken -= size;
        }
        self.end
    }

    /// Whether the function would have a much smaller frame if it were whole. Here an array takes over only the place
    /// of another of its size, and not even that if a slice may point into it.
    pub fn is_wasteful(&self) -> bool {
        self.end - self.most_taken > ALLOWED_WASTE.max(self.most_taken / 4)
    }
}
