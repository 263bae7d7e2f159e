//! Reads the types of parameters, fields and copies: scalars, structs and arrays.

use super::cursor::{Cursor, Parsed, Token};
use super::declare::Names;
use super::spelling::{STRUCT_SUFFIX, named_type, needs_struct_suffix};
use crate::ir::{ParameterKind, ShapeId, Shapes, Type};
use crate::support::source::Problem;

/// A parameter's type, as it is written.
#[derive(Clone, Copy)]
pub enum Passed {
    /// A scalar or a record.
    ByValue(ShapeId),
    ByAddress(ParameterKind),
}

pub fn parameter_type(cursor: &mut Cursor, names: &Names, shapes: &Shapes) -> Parsed<Passed> {
    if cursor.eat("&") {
        let writable = !cursor.eat("const");
        let record = cursor.accept("a struct that is declared above", |token| record(token, names))?;
        Ok(Passed::ByAddress(ParameterKind::Reference { record, writable }))
    } else if cursor.eat("[") {
        let writable = !cursor.eat("const");
        let element = shape(cursor, names, shapes)?;
        let len = cursor.eat(";").then(|| cursor.count()).transpose()?;
        cursor.expect("]").map(|()| Passed::ByAddress(ParameterKind::Array { element, writable, len }))
    } else {
        scalar_or_record(cursor, names).map(Passed::ByValue)
    }
}

/// The type of a field or an element.
pub fn shape(cursor: &mut Cursor, names: &Names, shapes: &Shapes) -> Parsed<ShapeId> {
    let depth = std::iter::from_fn(|| cursor.eat("[").then_some(())).count();
    let mut shape = scalar_or_record(cursor, names)?;
    for _ in 0..depth {
        cursor.expect(";")?;
        let place = cursor.next.span;
        let len = cursor.count()?;
        if len == 0 {
            return Err(Problem::new(place, "an array that is a field or an element has a length of 1 or more"));
        }
        shape = shapes.array(shape, len).ok_or_else(|| Problem::new(place, "this array takes more than 1 GiB"))?;
        cursor.expect("]")?;
    }
    Ok(shape)
}

pub fn scalar_or_record(cursor: &mut Cursor, names: &Names) -> Parsed<ShapeId> {
    let is_scalar = |ty: &Type| ty.is_number() || *ty == Type::Bool;
    cursor.accept("a number type, `bool` or a struct that is declared above", |token| {
        named_type(token.as_str()).filter(is_scalar).map(ShapeId::of).or_else(|| record(token, names))
    })
}

fn record(token: Token, names: &Names) -> Option<ShapeId> {
    names.records.get(struct_name(token)?.text).copied()
}

/// The name that `token` gives a struct, without its suffix.
pub fn struct_name(token: Token) -> Option<Token> {
    let (text, mut name) = (token.as_str(), token);
    let plain = text.strip_suffix(STRUCT_SUFFIX).or(Some(text).filter(|text| !needs_struct_suffix(text)))?;
    (name.text, name.span.len) = (plain.as_bytes(), plain.len() as u32);
    name.is_plain_name().then_some(name)
}
