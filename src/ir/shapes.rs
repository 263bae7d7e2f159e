//! How data lies in memory: scalars, arrays and records, laid out as C does.

use std::ops::Index;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Name, Type};

/// Equal shapes have equal ids. Threads may add arrays in any order, so no output depends on an id's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShapeId(pub(super) u32);

impl ShapeId {
    #[inline(always)]
    pub const fn of(ty: Type) -> ShapeId {
        ShapeId(ty as u32)
    }

    /// Its type, unless it is an array or a record.
    #[inline(always)]
    pub fn scalar(self) -> Option<Type> {
        Type::ALL.get(self.0 as usize).copied()
    }
}

#[derive(Debug)]
pub enum ShapeKind {
    Scalar(Type),
    Array { element: ShapeId, len: u32 },
    Record { name: Name, fields: Box<[Field]> },
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: Name,
    pub shape: ShapeId,
    pub offset: u32,
}

/// One of the scalars that a shape is made of, at any depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Leaf {
    pub offset: u32,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Shape {
    pub kind: ShapeKind,
    pub size: u32,
    pub alignment: u32,
    /// A bit for the type of each leaf.
    pub leaf_types: u32,
    /// Empty if there are too many.
    leaves: SmallVec<[Leaf; 2]>,
}

impl Shape {
    pub const MAX_SIZE: u32 = 1 << 30;
    pub const MOST_LEAVES: usize = 32;

    /// In the order of their offsets, unless there are more than [`Shape::MOST_LEAVES`].
    #[inline]
    pub fn leaves(&self) -> Option<&[Leaf]> {
        (!self.leaves.is_empty()).then_some(&self.leaves)
    }

    /// Of a record.
    #[inline]
    pub fn fields(&self) -> &[Field] {
        if let ShapeKind::Record { fields, .. } = &self.kind { fields } else { &[] }
    }
}

/// A body may name an array's shape for the first time, so this grows while threads share it. Reading takes no lock.
/// Each shape comes after its parts.
#[derive(Debug)]
pub struct Shapes {
    all: boxcar::Vec<Shape>,
    /// By the element and the length.
    arrays: Mutex<HashMap<(ShapeId, u32), ShapeId>>,
    /// By the size, the alignment and the leaves.
    blocks: Mutex<HashMap<BlockKey, ShapeId>>,
}

type BlockKey = (u32, u32, SmallVec<[Leaf; Shape::MOST_LEAVES]>);

impl Default for Shapes {
    fn default() -> Shapes {
        let scalar = |ty: Type| Shape {
            kind: ShapeKind::Scalar(ty),
            size: ty.size(),
            alignment: ty.size().max(1),
            leaf_types: ty.bit(),
            leaves: SmallVec::from_slice(&[Leaf { offset: 0, ty }]),
        };
        Shapes { all: Type::ALL.into_iter().map(scalar).collect(), arrays: Mutex::default(), blocks: Mutex::default() }
    }
}

impl Index<ShapeId> for Shapes {
    type Output = Shape;

    #[inline]
    fn index(&self, id: ShapeId) -> &Shape {
        &self.all[id.0 as usize]
    }
}

impl Shapes {
    pub(super) fn clear(&mut self) {
        if self.all.count() > Type::ALL.len() {
            *self = Shapes::default();
        }
    }

    #[inline]
    pub fn size(&self, id: ShapeId) -> u32 {
        id.scalar().map_or_else(|| self[id].size, Type::size)
    }

    /// The type and the number of the scalars that stand for one `id` where only its size and alignment matter.
    pub fn words(&self, id: ShapeId) -> (Type, u32) {
        let Shape { size, alignment, leaf_types, .. } = self[id];
        let mut types = Type::ALL.into_iter();
        let only = types.clone().find(|ty| ty.bit() == leaf_types);
        let ty = only.or_else(|| types.find(|ty| ty.size() == alignment).map(Type::unsigned));
        (ty.expect("a leaf gives the alignment"), size / alignment)
    }

    /// The shape of `len` elements. `None` if that passes [`Shape::MAX_SIZE`].
    pub fn array(&self, element: ShapeId, len: u32) -> Option<ShapeId> {
        let Shape { size: step, alignment, leaf_types, .. } = self[element];
        let size = step.checked_mul(len).filter(|&size| size <= Shape::MAX_SIZE)?;
        let mut arrays = self.arrays.lock().unwrap_or_else(PoisonError::into_inner);
        Some(*arrays.entry((element, len)).or_insert_with(|| {
            let leaves = self.leaves_of((0..len).map(|index| (element, index * step)));
            self.add(Shape { kind: ShapeKind::Array { element, len }, size, alignment, leaf_types, leaves })
        }))
    }

    /// A new record of these fields, one at least. `None` if it passes [`Shape::MAX_SIZE`].
    pub fn record(&mut self, name: Name, fields: impl Iterator<Item = (Name, ShapeId)>) -> Option<ShapeId> {
        let (mut end, mut alignment, mut leaf_types) = (0u32, 1, 0);
        let place = |(name, shape): (Name, ShapeId)| {
            let offset = end.next_multiple_of(self[shape].alignment);
            end = offset + self[shape].size;
            alignment = alignment.max(self[shape].alignment);
            leaf_types |= self[shape].leaf_types;
            (end <= Shape::MAX_SIZE).then_some(Field { name, shape, offset })
        };
        let fields: Box<[Field]> = fields.map(place).collect::<Option<_>>()?;
        let leaves = self.leaves_of(fields.iter().map(|field| (field.shape, field.offset)));
        let (kind, size) = (ShapeKind::Record { name, fields }, end.next_multiple_of(alignment));
        Some(self.add(Shape { kind, size, alignment, leaf_types, leaves }))
    }

    /// A record that has no name and no fields. The `leaves` ascend, and each lies at a multiple of its size. Without any,
    /// it is always passed through memory.
    pub fn block(&self, size: u32, alignment: u32, leaves: &[Leaf]) -> ShapeId {
        let mut blocks = self.blocks.lock().unwrap_or_else(PoisonError::into_inner);
        *blocks.entry((size, alignment, leaves.into())).or_insert_with(|| {
            let kind = ShapeKind::Record { name: Name::default(), fields: Box::default() };
            let leaf_types = leaves.iter().fold(Type::U8.bit(), |types, leaf| types | leaf.ty.bit());
            self.add(Shape { kind, size, alignment, leaf_types, leaves: leaves.into() })
        })
    }

    /// Every record, each after those that it holds.
    pub fn records(&self) -> impl Iterator<Item = ShapeId> {
        (0..self.all.count() as u32).map(ShapeId).filter(|&id| matches!(self[id].kind, ShapeKind::Record { .. }))
    }

    /// The records that `roots` are or hold, each once and after those that it holds.
    pub fn records_within(&self, roots: impl Iterator<Item = ShapeId>) -> Vec<ShapeId> {
        if self.records().next().is_none() {
            return Vec::new();
        }
        let mut is_needed = vec![false; self.all.count()];
        roots.for_each(|root| is_needed[root.0 as usize] = true);
        for at in (0..is_needed.len()).rev() {
            match &self.all[at].kind {
                ShapeKind::Array { element, .. } if is_needed[at] => is_needed[element.0 as usize] = true,
                ShapeKind::Record { fields, .. } if is_needed[at] => {
                    fields.iter().for_each(|field| is_needed[field.shape.0 as usize] = true);
                }
                _ => {}
            }
        }
        self.records().filter(|record| is_needed[record.0 as usize]).collect()
    }

    /// The lengths of the arrays that `id` is, from the outermost, and what the innermost holds.
    pub fn dimensions(&self, mut id: ShapeId) -> (Vec<u32>, ShapeId) {
        let mut lengths = Vec::new();
        while let ShapeKind::Array { element, len } = self[id].kind {
            lengths.push(len);
            id = element;
        }
        (lengths, id)
    }

    fn add(&self, shape: Shape) -> ShapeId {
        ShapeId(self.all.push(shape) as u32)
    }

    /// The leaves of `parts`, each a shape at an offset, or none if there are too many.
    fn leaves_of(&self, parts: impl Iterator<Item = (ShapeId, u32)>) -> SmallVec<[Leaf; 2]> {
        let mut all = SmallVec::new();
        for (part, start) in parts {
            match self[part].leaves().filter(|leaves| all.len() + leaves.len() <= Shape::MOST_LEAVES) {
                Some(leaves) => all.extend(leaves.iter().map(|leaf| Leaf { offset: start + leaf.offset, ..*leaf })),
                None => return SmallVec::new(),
            }
        }
        all
    }
}
