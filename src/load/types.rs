//! The types in a library's signatures. They are views of a flat table, so that nothing recurses on their depth.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::ir::{self, Module, ShapeId, ShapeKind};
use crate::support::source::Sources;

/// A type of number, or `bool`. It displays as Si spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

/// In the order of [`Scalar`].
const SCALARS: [(Scalar, ir::Type); 11] = [
    (Scalar::Bool, ir::Type::Bool),
    (Scalar::I8, ir::Type::I8),
    (Scalar::U8, ir::Type::U8),
    (Scalar::I16, ir::Type::I16),
    (Scalar::U16, ir::Type::U16),
    (Scalar::I32, ir::Type::I32),
    (Scalar::U32, ir::Type::U32),
    (Scalar::I64, ir::Type::I64),
    (Scalar::U64, ir::Type::U64),
    (Scalar::F32, ir::Type::F32),
    (Scalar::F64, ir::Type::F64),
];

impl Scalar {
    /// An address in IR text counts as a `ulong`.
    fn of(ty: ir::Type) -> Scalar {
        SCALARS.into_iter().find(|&(_, known)| known == ty).map_or(Scalar::U64, |(scalar, _)| scalar)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        SCALARS[*self as usize].1.fmt(f)
    }
}

/// A type, laid out as in C. It displays as Si spells it.
#[derive(Clone, Copy)]
pub struct Type<'a> {
    table: &'a TypeTable,
    entry: &'a Entry,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TypeKind<'a> {
    Scalar(Scalar),
    #[non_exhaustive]
    Array {
        element: Type<'a>,
        len: usize,
    },
    /// A struct or a union of C has no name and no fields, just a size.
    #[non_exhaustive]
    Struct {
        name: &'a str,
        fields: Vec<Field<'a>>,
    },
    /// A pointer that C returns.
    Pointer,
    /// What one of C's pointers leads to, if that is not a number.
    Void,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field<'a> {
    pub name: &'a str,
    pub ty: Type<'a>,
    /// In bytes, from the start of the struct.
    pub offset: usize,
}

impl<'a> Type<'a> {
    pub fn kind(self) -> TypeKind<'a> {
        match &self.entry.parts {
            &Parts::Scalar(scalar) => TypeKind::Scalar(scalar),
            &Parts::Array { element, len } => TypeKind::Array { element: self.table.get(element), len },
            Parts::Struct { name, fields } => {
                let fields =
                    fields.iter().map(|(name, ty, offset)| Field { name, ty: self.table.get(*ty), offset: *offset });
                TypeKind::Struct { name, fields: fields.collect() }
            }
            Parts::Pointer => TypeKind::Pointer,
            Parts::Void => TypeKind::Void,
        }
    }

    /// In bytes.
    pub fn size(self) -> usize {
        self.entry.size
    }

    /// In bytes.
    pub fn alignment(self) -> usize {
        self.entry.alignment
    }

    pub(super) fn scalar(self) -> Option<Scalar> {
        if let Parts::Scalar(scalar) = self.entry.parts { Some(scalar) } else { None }
    }

    pub(super) fn is_pointer(self) -> bool {
        matches!(self.entry.parts, Parts::Pointer)
    }

    pub(super) fn is_void(self) -> bool {
        matches!(self.entry.parts, Parts::Void)
    }

    /// Whether it is a type of C whose parts are not known.
    pub(super) fn is_opaque(self) -> bool {
        self.is_void() || matches!(&self.entry.parts, Parts::Struct { fields, .. } if fields.is_empty())
    }

    /// What it is, or what its innermost array holds.
    pub(super) fn innermost(mut self) -> Type<'a> {
        while let Parts::Array { element, .. } = self.entry.parts {
            self = self.table.get(element);
        }
        self
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut entry, mut lengths) = (self.entry, Vec::new());
        loop {
            match &entry.parts {
                &Parts::Array { element, len } => {
                    lengths.push(len);
                    entry = self.table.get(element).entry;
                    f.write_str("[")?;
                }
                Parts::Scalar(scalar) => break scalar.fmt(f)?,
                Parts::Struct { name, .. } if name.is_empty() => break write!(f, "struct of {} bytes", entry.size)?,
                Parts::Struct { name, .. } => break f.write_str(name)?,
                Parts::Pointer => break f.write_str("*void")?,
                Parts::Void => break f.write_str("void")?,
            }
        }
        lengths.iter().rev().try_for_each(|len| write!(f, "; {len}]"))
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[derive(Clone, Copy)]
pub(super) struct TypeIndex(usize);

struct Entry {
    size: usize,
    alignment: usize,
    parts: Parts,
}

enum Parts {
    Scalar(Scalar),
    Array {
        element: TypeIndex,
        len: usize,
    },
    /// Each field has a name, a type and an offset.
    Struct {
        name: Box<str>,
        fields: Vec<(Box<str>, TypeIndex, usize)>,
    },
    Pointer,
    Void,
}

/// A copy of some of a module's shapes, which outlives the module.
pub(super) struct TypeTable(Vec<Entry>);

impl TypeTable {
    pub fn get(&self, index: TypeIndex) -> Type<'_> {
        Type { table: self, entry: &self.0[index.0] }
    }
}

/// The shapes that a [`TypeTable`] is to hold.
#[derive(Default)]
pub(super) struct WantedTypes {
    shapes: Vec<ShapeId>,
    indices: FxHashMap<ShapeId, TypeIndex>,
}

impl WantedTypes {
    pub fn add(&mut self, shape: ShapeId) -> TypeIndex {
        *self.indices.entry(shape).or_insert_with(|| {
            self.shapes.push(shape);
            TypeIndex(self.shapes.len() - 1)
        })
    }

    /// Copies them, and all their parts.
    pub fn into_table(mut self, module: &Module, sources: &Sources) -> TypeTable {
        let mut entries = Vec::new();
        while let Some(shape) = self.shapes.get(entries.len()).map(|&id| &module.shapes[id]) {
            let parts = match &shape.kind {
                ShapeKind::Scalar(ir::Type::Void) => Parts::Void,
                ShapeKind::Scalar(ir::Type::Ptr) if module.has_raw_pointers => Parts::Pointer,
                &ShapeKind::Scalar(ty) => Parts::Scalar(Scalar::of(ty)),
                &ShapeKind::Array { element, len } => Parts::Array { element: self.add(element), len: len as usize },
                ShapeKind::Record { name, fields } => {
                    let fields =
                        fields.iter().map(|it| (it.name.text(sources).into(), self.add(it.shape), it.offset as usize));
                    Parts::Struct { name: name.text(sources).into(), fields: fields.collect() }
                }
            };
            entries.push(Entry { size: shape.size as usize, alignment: shape.alignment as usize, parts });
        }
        TypeTable(entries)
    }
}
