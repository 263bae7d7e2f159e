//! Orders moves that must seem to happen at once.

use super::location::Location;
use crate::ir::Type;

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub ty: Type,
    pub to: Location,
    pub from: Location,
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// How many moves still read it.
    readers: u32,
    /// The move that is still to write it, counting from 1.
    writer: u32,
}

#[derive(Default)]
pub struct ParallelMove {
    moves: Vec<Move>,
    ordered: Vec<Move>,
    /// All zero between uses.
    places: Vec<Place>,
    /// The registers that the moves write, and whether any writes a slot.
    written: u32,
    writes_slot: bool,
    /// Whether a move may read what an earlier one writes.
    needs_order: bool,
}

fn key(location: Location) -> usize {
    (if location.is_register() { location.0 } else { 16 + location.0 / 4 }) as usize
}

impl ParallelMove {
    /// No two moves may write one place.
    #[inline]
    pub fn add(&mut self, ty: Type, to: Location, from: Location) {
        if to != from {
            self.moves.push(Move { ty, to, from });
            self.needs_order |= self.written & from.bit() != 0 || (self.writes_slot && from.is_slot());
            self.written |= to.bit();
            self.writes_slot |= to.is_slot();
        }
    }

    /// Puts the moves in an order that is safe. A cycle goes through the scratch register of its class.
    #[inline]
    pub fn resolve(&mut self) {
        (self.written, self.writes_slot) = (0, false);
        if std::mem::take(&mut self.needs_order) {
            let mut ordered = std::mem::take(&mut self.ordered);
            self.order(&mut |step| ordered.push(step));
            self.ordered = std::mem::replace(&mut self.moves, ordered);
            self.ordered.clear();
        }
        self.moves.reverse();
    }

    #[inline]
    pub fn take_next(&mut self) -> Option<Move> {
        self.moves.pop()
    }

    fn order(&mut self, emit: &mut impl FnMut(Move)) {
        let ParallelMove { moves, places, .. } = self;
        for (number, step) in (1..).zip(moves.iter()) {
            let needed = key(step.to).max(key(step.from)) + 1;
            places.resize(needed.max(places.len()), Place::default());
            places[key(step.from)].readers += 1;
            places[key(step.to)].writer = number;
        }
        // Writes `place` if nothing needs it any more, then what that move read, and so on.
        let write_chain = |places: &mut [Place], mut place: usize, emit: &mut dyn FnMut(Move)| {
            while let Place { readers: 0, writer: writer @ 1.. } = places[place] {
                let step = moves[writer as usize - 1];
                emit(step);
                places[place].writer = 0;
                place = key(step.from);
                places[place].readers -= 1;
            }
        };
        moves.iter().for_each(|step| write_chain(places, key(step.to), emit));
        for step in moves.iter() {
            if std::mem::take(&mut places[key(step.to)].writer) != 0 {
                let scratch = Location::scratch(step.ty);
                emit(Move { to: scratch, ..*step });
                places[key(step.from)].readers -= 1;
                write_chain(places, key(step.from), emit);
                emit(Move { from: scratch, ..*step });
            }
        }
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
            while let Some(step) = parallel.take_next() {
                contents.insert(step.to.0, contents[&step.from.0]);
            }
            (0..5).for_each(|to| assert_eq!(contents[&places[to].0], source_of(to).0, "choice {choice}"));
        }
    }
}
