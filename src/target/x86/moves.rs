//! Orders moves that must seem to happen at once.

use super::location::{Location, REGISTER_COUNT, SLOT_ALIGNMENT};
use super::registers::{RegisterSet, scratch_register};
use crate::ir::Type;

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub ty: Type,
    pub to: Location,
    pub from: Location,
}

/// The moves that have yet to touch one place.
#[derive(Clone, Copy, Default)]
struct Pending {
    /// How many moves still read it.
    readers: u32,
    /// The move that is still to write it, counting from 1.
    writer: u32,
}

#[derive(Default)]
pub struct ParallelMove {
    moves: Vec<Move>,
    ordered: Vec<Move>,
    /// By [`key`]. All zero between uses.
    places: Vec<Pending>,
    /// The registers that the moves write, and whether any writes a slot.
    written: RegisterSet,
    writes_slot: bool,
    /// Whether a move may read what an earlier one writes.
    needs_order: bool,
}

/// A dense number for each register and slot.
fn key(place: Location) -> usize {
    (if place.is_register() { place.0 } else { REGISTER_COUNT + place.slot_offset() / SLOT_ALIGNMENT }) as usize
}

impl ParallelMove {
    /// No two moves may write one place.
    #[inline]
    pub fn add(&mut self, ty: Type, to: Location, from: Location) {
        if to != from {
            self.moves.push(Move { ty, to, from });
            self.needs_order |= self.written.contains(from) || (self.writes_slot && from.is_slot());
            self.written |= RegisterSet::of(to);
            self.writes_slot |= to.is_slot();
        }
    }

    /// Puts the moves in an order that is safe. A cycle goes through the scratch register of its class.
    #[inline(always)]
    pub fn resolve(&mut self) {
        (self.written, self.writes_slot) = (RegisterSet::EMPTY, false);
        if std::mem::take(&mut self.needs_order) {
            self.order();
        }
        self.moves.reverse();
    }

    #[inline]
    pub fn take_next(&mut self) -> Option<Move> {
        self.moves.pop()
    }

    fn order(&mut self) {
        let ParallelMove { moves, ordered, places, .. } = self;
        for (number, copy) in (1..).zip(moves.iter()) {
            let needed = key(copy.to).max(key(copy.from)) + 1;
            places.resize(needed.max(places.len()), Pending::default());
            places[key(copy.from)].readers += 1;
            places[key(copy.to)].writer = number;
        }
        // Writes `place` if nothing needs it any more, then what that move read, and so on.
        let write_chain = |places: &mut [Pending], mut place: usize, ordered: &mut Vec<Move>| {
            while let Pending { readers: 0, writer: writer @ 1.. } = places[place] {
                let copy = moves[writer as usize - 1];
                ordered.push(copy);
                places[place].writer = 0;
                place = key(copy.from);
                places[place].readers -= 1;
            }
        };
        moves.iter().for_each(|copy| write_chain(places, key(copy.to), ordered));
        // What is left is cycles.
        for copy in moves.iter() {
            if std::mem::take(&mut places[key(copy.to)].writer) != 0 {
                let scratch = scratch_register(copy.ty);
                ordered.push(Move { to: scratch, ..*copy });
                places[key(copy.from)].readers -= 1;
                write_chain(places, key(copy.from), ordered);
                ordered.push(Move { from: scratch, ..*copy });
            }
        }
        std::mem::swap(moves, ordered);
        ordered.clear();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn every_parallel_move_over_five_places_gives_each_its_source() {
        let places = [Location(2), Location(3), Location(7), Location::slot(0), Location::slot(8)];
        let mut parallel = ParallelMove::default();
        for choice in 0..5usize.pow(5) {
            let source_of = |to: usize| places[choice / 5usize.pow(to as u32) % 5];
            (0..5).for_each(|to| parallel.add(Type::I64, places[to], source_of(to)));
            let mut contents: HashMap<u32, u32> = places.iter().map(|place| (place.0, place.0)).collect();
            parallel.resolve();
            while let Some(copy) = parallel.take_next() {
                contents.insert(copy.to.0, contents[&copy.from.0]);
            }
            (0..5).for_each(|to| assert_eq!(contents[&places[to].0], source_of(to).0, "choice {choice}"));
        }
    }
}
