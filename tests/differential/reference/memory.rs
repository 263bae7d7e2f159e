//! Arrays and structs, as rows of cells that each hold one scalar.

use std::cell::Cell;
use std::rc::Rc;

use super::tree::Name;
use super::value::{Type, Value};

/// The type of anything that has a value. A slice is an array of its present length.
#[derive(Clone, PartialEq)]
pub enum Layout {
    Scalar(Type),
    Struct(Rc<Struct>),
    Array(Rc<Layout>, usize),
}

pub struct Struct {
    pub name: Name,
    pub fields: Vec<(Name, Layout)>,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Struct) -> bool {
        self.name == other.name
    }
}

impl Layout {
    pub fn n_cells(&self) -> usize {
        match self {
            Layout::Scalar(_) => 1,
            Layout::Struct(declared) => declared.fields.iter().map(|(_, layout)| layout.n_cells()).sum(),
            Layout::Array(element, length) => element.n_cells() * length,
        }
    }

    /// A field's layout, and the number of cells before it.
    pub fn field(&self, name: Name) -> Option<(&Layout, usize)> {
        let Layout::Struct(declared) = self else { return None };
        let index = declared.fields.iter().position(|(field, _)| *field == name)?;
        Some((&declared.fields[index].1, declared.fields[..index].iter().map(|(_, layout)| layout.n_cells()).sum()))
    }

    fn push_zeros(&self, cells: &mut Vec<Cell<Value>>) {
        match self {
            Layout::Scalar(ty) => cells.push(Cell::new(Value::from_integer(*ty, 0))),
            Layout::Struct(declared) => declared.fields.iter().for_each(|(_, layout)| layout.push_zeros(cells)),
            Layout::Array(element, length) => (0..*length).for_each(|_| element.push_zeros(cells)),
        }
    }
}

/// A variable or a temporary, or a part of one. A clone refers to the same cells.
#[derive(Clone)]
pub struct Place {
    pub layout: Layout,
    whole: Rc<Vec<Cell<Value>>>,
    start: usize,
}

impl Place {
    pub fn zeroed(layout: Layout) -> Place {
        let mut cells = Vec::with_capacity(layout.n_cells());
        layout.push_zeros(&mut cells);
        Place { layout, whole: Rc::new(cells), start: 0 }
    }

    pub fn text(bytes: &[u8]) -> Place {
        let text = Place::zeroed(Layout::Array(Rc::new(Layout::Scalar(Type::Byte)), bytes.len()));
        text.store_bytes(bytes);
        text
    }

    pub fn cells(&self) -> &[Cell<Value>] {
        &self.whole[self.start..self.start + self.layout.n_cells()]
    }

    /// A new place with the same contents.
    pub fn copy(&self) -> Place {
        Place { layout: self.layout.clone(), whole: Rc::new(self.cells().to_vec()), start: 0 }
    }

    /// Two structs of one type are the same cells or quite apart, so the order does not matter.
    pub fn store(&self, source: &Place) {
        self.cells().iter().zip(source.cells()).for_each(|(to, from)| to.set(from.get()));
    }

    pub fn store_bytes(&self, bytes: &[u8]) {
        self.cells().iter().zip(bytes).for_each(|(cell, &byte)| cell.set(Value::Whole(Type::Byte, byte.into())));
    }

    pub fn field(&self, name: Name) -> Option<Place> {
        let (layout, offset) = self.layout.field(name)?;
        Some(self.part(layout.clone(), offset))
    }

    /// `None` if it is out of range.
    pub fn element(&self, index: i128) -> Option<Place> {
        let Layout::Array(element, length) = &self.layout else { return None };
        let index = usize::try_from(index).ok().filter(|index| index < length)?;
        Some(self.part(Layout::clone(element), index * element.n_cells()))
    }

    /// `None` if it is out of range.
    pub fn slice(&self, low: i128, high: i128) -> Option<Place> {
        let Layout::Array(element, length) = &self.layout else { return None };
        (0 <= low && low <= high && high <= *length as i128)
            .then(|| self.part(Layout::Array(element.clone(), (high - low) as usize), low as usize * element.n_cells()))
    }

    fn part(&self, layout: Layout, offset: usize) -> Place {
        Place { layout, whole: self.whole.clone(), start: self.start + offset }
    }
}
