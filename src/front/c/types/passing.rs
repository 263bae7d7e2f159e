//! How a struct or a union crosses a call, and the shape that tells the IR so.

use super::{ANONYMOUS, Member, Record, Ty, Types};
use crate::ir::{Leaf, Shape, ShapeId, Shapes, Type};

/// A larger record always goes through memory.
const MOST_IN_REGISTERS: u64 = 16;

/// The registers that eight bytes of an argument go in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// They are all padding.
    Neither,
    Integer,
    Float,
}

/// What a record's first 16 bytes hold, with a bit for each byte.
#[derive(Clone, Copy, Default)]
pub struct Passing {
    integers: u16,
    floats: u16,
    /// Where scalars of 2, 4 and 8 bytes start.
    starts: [u16; 3],
    /// Whether it has a bit-field, a union or a type that sic lacks, at any depth.
    is_irregular: bool,
    /// Whether any of its bytes belong to a member with a name.
    has_data: bool,
    missing_type: Option<Ty>,
}

impl Passing {
    /// A bit-field that `is_like_integer` must be aligned as the least integer that holds it.
    pub(super) fn add(
        &mut self,
        types: &Types,
        Member { name, ty, offset, first_bit, width, .. }: Member,
        is_like_integer: bool,
    ) {
        let (element, bytes) = (types.innermost(ty), |count: u64| ((1u32 << count.min(MOST_IN_REGISTERS)) - 1) as u16);
        let (plain, size) = (types.plain(element), types[element].size);
        let mut part = Passing::default();
        if width > 0 {
            (part.integers, part.is_irregular) = (bytes((u64::from(first_bit) + u64::from(width)).div_ceil(8)), true);
            let which = width.next_power_of_two().ilog2().checked_sub(4).filter(|_| is_like_integer);
            which.into_iter().for_each(|which| part.starts[which as usize] = 1);
        } else if let Some(inner) = types.record(element) {
            part = Passing { is_irregular: inner.passing.is_irregular || inner.is_union, ..inner.passing };
        } else if plain.missing_feature().is_some() {
            (part.missing_type, part.is_irregular) = (Some(plain), true);
        } else {
            *if plain.is_floating() { &mut part.floats } else { &mut part.integers } = bytes(size);
            size.ilog2().checked_sub(1).into_iter().for_each(|which| part.starts[which as usize] = 1);
        }
        let end = u64::from(offset) + if width > 0 { 1 } else { types[ty].size };
        for start in (u64::from(offset)..end.min(MOST_IN_REGISTERS)).step_by(size.max(1) as usize) {
            self.integers |= part.integers << start;
            self.floats |= part.floats << start;
            // Of an array, only the first element need be aligned.
            let starts = part.starts.map(|starts| if start == u64::from(offset) { starts << start } else { 0 });
            self.starts = [0, 1, 2].map(|which| self.starts[which] | starts[which]);
        }
        self.has_data |= match types.record(element) {
            _ if width > 0 => name != ANONYMOUS,
            inner => types[ty].size > 0 && inner.is_none_or(|inner| inner.passing.has_data),
        };
        (self.is_irregular, self.missing_type) =
            (self.is_irregular || part.is_irregular, self.missing_type.or(part.missing_type));
    }

    /// For each eight bytes of a record of that `size`, unless it goes through memory.
    pub fn classes(&self, size: u64) -> Option<[Class; 2]> {
        let is_aligned =
            self.starts.iter().zip([0x5555, 0x1111, 0x0101]).all(|(starts, allowed)| starts & !allowed == 0);
        let class = |half: u16| match (self.integers & half, self.floats & half) {
            (0, 0) => Class::Neither,
            (0, _) => Class::Float,
            _ => Class::Integer,
        };
        (size <= MOST_IN_REGISTERS && is_aligned).then(|| [0x00FF, 0xFF00].map(class))
    }
}

impl Types {
    /// The feature that passing a `ty` needs, if sic lacks that.
    pub fn missing_for_passing(&self, ty: Ty) -> Option<&'static str> {
        let Some(record) = self.record(ty) else { return self.plain(ty).missing_feature() };
        // C leaves such a record undefined, and gcc and clang pass it in different ways.
        if self[ty].size > 0 && !record.passing.has_data {
            return Some("passing a struct or a union that holds only padding");
        }
        let missing = record.passing.missing_type?;
        (self[ty].size <= MOST_IN_REGISTERS || missing == Ty::VECTOR).then(|| missing.missing_feature())?
    }

    /// Its scalars, if they are few and plain to see. Otherwise a small one gets scalars that are passed as it is.
    pub(super) fn list_leaves(&mut self, record: &mut Record, size: u64) {
        let (start, classes) = (self.leaves.len(), record.passing.classes(size));
        // A register's first leaf must be at its start, where a packed member may have padding.
        let filled = (record.passing.integers | record.passing.floats).to_le_bytes();
        let suits_registers = classes.is_some() && filled.iter().all(|&bytes| bytes == 0 || bytes & 1 == 1);
        let is_regular =
            !record.passing.is_irregular && !record.is_union && (suits_registers || size > MOST_IN_REGISTERS);
        let mut members = record.members[0]..record.members[1];
        if !is_regular || members.try_for_each(|at| self.add_leaves(self.members[at as usize], start)).is_none() {
            self.leaves.truncate(start);
            record.passing.is_irregular = true;
            let classes = classes.filter(|_| record.passing.missing_type.is_none()).into_iter().flatten();
            for (class, mut offset) in classes.zip([0, 8]).filter(|(class, _)| *class != Class::Neither) {
                let end = size.min(offset + 8);
                while offset < end {
                    let bytes = 1 << (end - offset).ilog2();
                    let word = Ty::integer(bytes, false).machine();
                    let ty = word.bits_twin().filter(|_| class == Class::Float).unwrap_or(word);
                    self.leaves.push(Leaf { offset: offset as u32, ty });
                    offset = if class == Class::Float { end } else { offset + bytes };
                }
            }
        }
        record.leaves = [start as u32, self.leaves.len() as u32];
    }

    /// `None` if there are too many since `start`, or one is not aligned.
    fn add_leaves(&mut self, Member { ty, offset, .. }: Member, start: usize) -> Option<()> {
        let element = self.innermost(ty);
        let (inner, step) = (self.record(element).map(|inner| inner.leaves), self[element].size.max(1));
        for offset in (offset..offset + self[ty].size as u32).step_by(step as usize) {
            let first = self.leaves.len();
            match inner {
                Some([from, to]) => self.leaves.extend_from_within(from as usize..to as usize),
                None => self.leaves.push(Leaf { offset: 0, ty: self.plain(element).machine() }),
            }
            self.leaves[first..].iter_mut().for_each(|leaf| leaf.offset += offset);
            let is_aligned = self.leaves[first..].iter().all(|leaf| leaf.offset.is_multiple_of(leaf.ty.size()));
            (is_aligned && self.leaves.len() > first && self.leaves.len() - start <= Shape::MOST_LEAVES)
                .then_some(())?;
        }
        Some(())
    }

    /// Of `void`, a scalar or a complete record. An empty record is passed as `void` is.
    pub fn shape(&mut self, ty: Ty, shapes: &Shapes) -> ShapeId {
        let (plain, size) = (self.plain(ty), self[ty].size as u32);
        let Some(&Record { leaves: [start, end], shape, .. }) = self.record(ty) else {
            return ShapeId::of(plain.machine());
        };
        let leaves = &self.leaves[start as usize..end as usize];
        let block =
            || if size == 0 { ShapeId::of(Type::Void) } else { shapes.block(size, self[plain].alignment, leaves) };
        let shape = shape.unwrap_or_else(block);
        self.record_mut(ty).expect("it is a record").shape = Some(shape);
        shape
    }
}
