//! Types as messages write them.

use super::context::Outer;
use super::types::{Scalar, Type};
use crate::ir::{ShapeId, ShapeKind};
use crate::support::source::excerpt;

/// Arrays that nest deeper are cut short.
const MOST_LENGTHS: usize = 8;

impl Outer<'_> {
    #[cold]
    pub fn spell(&self, ty: Type) -> String {
        let access = if ty.is_writable() { "" } else { "const " };
        match ty {
            Type::Scalar(scalar) => scalar.to_string(),
            Type::Slice { element, .. } => format!("[{access}{}]", self.spell_shape(element)),
            Type::Array { element, len, .. } => format!("[{access}{}; {len}]", self.spell_shape(element)),
            Type::Struct { record, .. } => self.spell_shape(record),
            Type::Reference { record, .. } => format!("&{access}{}", self.spell_shape(record)),
        }
    }

    #[cold]
    pub fn spell_shape(&self, mut shape: ShapeId) -> String {
        let (mut opening, mut closing) = (String::new(), String::new());
        let innermost = loop {
            match self.module.shapes[shape].kind {
                ShapeKind::Scalar(ty) => break Scalar::of(ty).to_string(),
                ShapeKind::Record { name, .. } => break excerpt(name.bytes(self.sources)),
                ShapeKind::Array { .. } if opening.len() == MOST_LENGTHS => break "...".to_owned(),
                ShapeKind::Array { element, len } => {
                    (opening, closing, shape) = (opening + "[", format!("; {len}]{closing}"), element);
                }
            }
        };
        opening + &innermost + &closing
    }
}
