//! How a record is passed and returned. Signatures in the IR hold only scalars, so this is settled as each function is
//! declared, and the passes see through it.

use smallvec::SmallVec;

use super::{Leaf, Shape, Type};

/// The rules of C on a target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Convention {
    /// For x86-64.
    #[default]
    SystemV,
    /// The basic C ABI for WebAssembly.
    Wasm,
}

/// One value that carries the leaves `first..end` of a record. If they are several, each lies in it as in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub ty: Type,
    pub first: u8,
    pub end: u8,
}

pub type Pieces = SmallVec<[Piece; MOST_PRIVATE_PIECES]>;

/// Between a program's own functions, a record of up to this many leaves goes as those.
const MOST_PRIVATE_PIECES: usize = 4;

/// System V passes a record in up to two registers, each of which holds this many of its bytes.
const REGISTER_BYTES: u32 = 8;
const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

/// What the arguments so far have taken.
#[derive(Clone, Copy, Default)]
pub(super) struct Registers {
    integers: usize,
    floats: usize,
}

impl Registers {
    #[inline]
    pub fn take(&mut self, ty: Type) {
        if ty.is_float() { self.floats += 1 } else { self.integers += 1 }
    }

    /// A type for each register that is left: the integer ones, and then the others.
    pub fn spare(self) -> impl Iterator<Item = Type> {
        let integers = std::iter::repeat_n(Type::U64, INTEGER_REGISTERS.saturating_sub(self.integers));
        integers.chain(std::iter::repeat_n(Type::F64, FLOAT_REGISTERS.saturating_sub(self.floats)))
    }

    fn have_room_for(self, pieces: &[Piece]) -> bool {
        let floats = pieces.iter().filter(|piece| piece.ty.is_float()).count();
        floats <= FLOAT_REGISTERS.saturating_sub(self.floats)
            && pieces.len() - floats <= INTEGER_REGISTERS.saturating_sub(self.integers)
    }
}

/// C's rules bind only a function that `is_foreign`: one that another object defines or may call.
impl Convention {
    /// The values in which `record` is passed, or none if it goes through memory.
    pub(super) fn parameter_pieces(self, record: &Shape, is_foreign: bool, taken: Registers) -> Pieces {
        match self {
            _ if !is_foreign => leaf_by_leaf(record, MOST_PRIVATE_PIECES),
            Convention::SystemV => Some(in_registers(record)).filter(|it| taken.have_room_for(it)).unwrap_or_default(),
            Convention::Wasm => leaf_by_leaf(record, 1),
        }
    }

    /// The one or two values in which `record` is returned, or none if it goes through memory.
    pub(super) fn result_pieces(self, record: &Shape, is_foreign: bool) -> Pieces {
        match self {
            Convention::SystemV if is_foreign => in_registers(record),
            Convention::SystemV => leaf_by_leaf(record, 2),
            Convention::Wasm => leaf_by_leaf(record, 1),
        }
    }
}

fn leaf_by_leaf(record: &Shape, most: usize) -> Pieces {
    let leaves = record.leaves().filter(|leaves| leaves.len() <= most).unwrap_or_default();
    (0..).zip(leaves).map(|(first, leaf)| Piece { ty: leaf.ty, first, end: first + 1 }).collect()
}

fn in_registers(record: &Shape) -> Pieces {
    let (leaves, mut end) = (record.leaves().filter(|_| record.size <= 2 * REGISTER_BYTES).unwrap_or_default(), 0);
    let piece = |leaves: &[Leaf]| {
        let ty = match leaves {
            [only] => only.ty,
            _ if leaves.iter().all(|leaf| leaf.ty.is_float()) => Type::F64,
            _ => Type::U64,
        };
        let first = end;
        end += leaves.len() as u8;
        Piece { ty, first, end }
    };
    leaves.chunk_by(|a, b| a.offset / REGISTER_BYTES == b.offset / REGISTER_BYTES).map(piece).collect()
}
