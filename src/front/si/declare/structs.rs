//! Structs: their names, and their layouts.

use super::declarer::Declarer;
use crate::front::si::check::Scalar;
use crate::front::si::syntax::outline::StructItem;
use crate::ir::{Name, ShapeId};
use crate::support::source::{Problem, excerpt};

/// Names each struct, and returns those whose names were free.
pub fn name_all<'a>(declarer: &mut Declarer, items: &'a [StructItem]) -> Vec<&'a StructItem> {
    let name_one = |item: &&StructItem| {
        let (file, key) = (declarer.sources.file_at(item.name.start), declarer.key(item.name));
        if let Some(built_in) = Scalar::named(file, item.name).filter(|ty| !ty.may_be_hidden()) {
            let problem = Problem::new(item.name.span(file), format!("`{built_in}` is a built-in type"));
            declarer.report(problem.with_help("choose another name"));
        } else if declarer.top_level.structs.names.get(key).is_some() {
            declarer.redeclared(item.name);
        } else {
            declarer.top_level.structs.names.push(key, Scalar::Error.shape());
            return true;
        }
        false
    };
    items.iter().filter(name_one).collect()
}

/// Every struct and constant that `item` names has been worked out.
pub fn lay_out(declarer: &mut Declarer, item: &StructItem) -> Option<ShapeId> {
    let file = declarer.sources.file_at(item.name.start);
    let (name, text) = (item.name.span(file), excerpt(item.name.text(file)));
    if item.fields.is_empty() {
        let problem = Problem::new(name, format!("the struct `{text}` has no fields"));
        return declarer.refuse(problem.with_help("give it one at least, as in `{ x: int }`"));
    }
    // Collected first, so that each field gets its error.
    let shapes: Vec<_> = item.fields.iter().map(|field| declarer.field_shape(file, field.ty)).collect();
    let shapes: Vec<_> = shapes.into_iter().collect::<Option<_>>()?;
    let fields = item.fields.iter().map(|field| Name::borrowed(field.name.span(file))).zip(shapes);
    let Some(record) = declarer.module.shapes.record(Name::borrowed(name), fields) else {
        let problem = Problem::new(name, format!("the struct `{text}` takes more than 1 GiB"));
        return declarer.refuse(problem.with_help("keep its largest arrays outside it"));
    };
    for (place, field) in (0..).zip(&item.fields) {
        if !declarer.top_level.structs.add_field(record, declarer.key(field.name), place) {
            let message = format!("`{text}` already has a field `{}`", excerpt(field.name.text(file)));
            declarer.report(Problem::new(field.name.span(file), message).with_help("rename one of them"));
        }
    }
    Some(record)
}
