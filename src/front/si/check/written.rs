//! The types that declarations write.

use super::constant::Constants;
use super::context::Context;
use super::operands::Operands;
use super::scopes::{Local, Scopes};
use super::top_level::Meaning;
use super::types::{Scalar, Type};
use crate::front::name_table::Key;
use crate::front::si::syntax::{Kind, Node, Role, Token};
use crate::ir::{ShapeId, Value};

/// A type, as far as it has been read.
#[derive(Clone, Copy)]
pub struct Written {
    /// A slice, if it has a `length`.
    pub ty: Type,
    /// That of an array whose length is not constant.
    pub length: Option<Value>,
    /// The node of its outermost part.
    pub at: u32,
}

impl Written {
    #[inline]
    pub fn named(cx: &mut Context, at: u32, name: Token) -> Written {
        let shape = cx.outer.top_level.shape_of_value(cx.file, name, cx.problems);
        Written { ty: Type::of(cx.shapes(), shape, true), length: None, at }
    }

    /// A slice of this type. `node` is its `[` or its `const`.
    pub fn slice(self, cx: &mut Context, at: u32, node: Node) -> Written {
        let writable = node.kind == Kind::LeftBracket;
        let ty = self.part_shape(cx).map_or(Type::ERROR, |element| Type::Slice { writable, element });
        Written { ty, length: None, at }
    }

    /// As [`Written::slice`], for an array whose length has just been lowered.
    pub fn array(
        self,
        cx: &mut Context,
        operands: &mut Operands,
        constants: &mut Constants,
        at: u32,
        node: Node,
    ) -> Written {
        if !cx.in_constant {
            let length = Some(operands.pop_as(cx, Scalar::Int));
            return Written { length, ..self.slice(cx, at, node) };
        }
        let (len, writable) = (constants.end_length(cx, operands), node.kind == Kind::LeftBracket);
        let ty = self.part_shape(cx).zip(len).map(|(element, len)| Type::Array { writable, element, len });
        Written { ty: ty.unwrap_or(Type::ERROR), length: None, at }
    }

    /// Its shape as an element or a field, unless it has an error or cannot be one.
    pub fn part_shape(self, cx: &mut Context) -> Option<ShapeId> {
        let (message, help) = match self.ty {
            Type::ERROR => return None,
            Type::Scalar(scalar) => return Some(scalar.shape()),
            Type::Struct { record, .. } | Type::Reference { record, .. } => return Some(record),
            Type::Slice { .. } => SLICE_AS_PART,
            Type::Array { writable: false, .. } => {
                ("an element or a field cannot be `const`", "it is read-only if the whole is; leave out this `const`")
            }
            Type::Array { len: 0, .. } => {
                ("an array that is an element or a field cannot be empty", "give it a length of 1 or more")
            }
            Type::Array { element, len, .. } => match cx.shapes().array(element, len) {
                None => ("this array takes more than 1 GiB", "only an outermost length can be larger, as in `[T; n]`"),
                shape => return shape,
            },
        };
        cx.error_with_help(self.at, message, Some(help));
        None
    }
}

/// The message and the help.
pub const SLICE_AS_PART: (&str, &str) =
    ("an element or a field cannot be a slice", "give it a constant length, as in `[int; 4]`");

/// Whether the length that follows the node `at` is meant as a constant expression.
pub fn is_constant_length(cx: &mut Context, scopes: &mut Scopes, at: u32) -> bool {
    let mut length = cx.nodes[at as usize..].iter().take_while(|node| node.role != Role::ArrayType);
    length.all(|node| match node.role {
        Role::Variable => {
            let key = Key::at(cx.file, node.token());
            match scopes.resolve(cx.builder, &cx.outer, key) {
                Some(local) => matches!(local, Local::Error),
                None => cx.outer.top_level.values.get(key).is_none_or(Meaning::is_constant),
            }
        }
        role => !matches!(role, Role::Call | Role::String | Role::Index | Role::Slice),
    })
}
