//! The fields of structs.

use super::context::Context;
use super::operands::Operands;
use super::place::Place;
use super::types::Type;
use crate::front::name_table::Key;
use crate::ir::{Field, ShapeId};
use crate::support::suggestion::suggestion;

/// With no more fields than this, an error lists them all.
const MOST_LISTED: usize = 8;
const MOST_CANDIDATES: usize = 10_000;

/// Pops a struct, and finds the field that the node `at` names.
pub fn pop_field(cx: &mut Context, operands: &mut Operands, at: u32) -> Option<Place> {
    let whole = operands.pop_settled(cx);
    let Type::Struct { record, .. } = whole.ty else {
        let help = "take one element first, as in `a[i].x`; a length is `len(a)`";
        let wanted = format!("a struct before `.{}`", cx.text(at));
        operands.reject(cx, whole, &wanted, whole.ty.is_sequence().then(|| help.into()));
        return None;
    };
    find(cx, record, at).map(|(_, field)| Place::field(cx.builder, whole, field))
}

/// The field of `record` that the node `at` names, after its place among the others.
pub fn find(cx: &mut Context, record: ShapeId, at: u32) -> Option<(u32, Field)> {
    let place = cx.outer.top_level.structs.field(record, Key::at(cx.file, cx.nodes[at as usize].token()));
    if place.is_none() && !cx.has_enough_problems() {
        unknown_field(cx, record, at);
    }
    place.map(|place| (place, cx.shapes()[record].fields()[place as usize]))
}

#[cold]
fn unknown_field(cx: &mut Context, record: ShapeId, at: u32) {
    let (name, fields, sources) = (cx.text(at), cx.shapes()[record].fields(), cx.outer.sources);
    let names = || fields.iter().take(MOST_CANDIDATES).map(|field| field.name.text(sources).to_owned());
    let list = || format!("its fields are `{}`", names().collect::<Vec<_>>().join("`, `"));
    let help = suggestion(&name, names()).or_else(|| (fields.len() <= MOST_LISTED).then(list));
    cx.error_with_help(at, format!("`{}` has no field `{name}`", cx.outer.spell_shape(record)), help);
}
