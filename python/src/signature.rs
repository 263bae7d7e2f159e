//! A function's types, as plain data for `si_compiler/_signature.py`.

use std::collections::HashMap;

use sic::load::{Function, Passing, Type, TypeKind};

/// The [`name_of`] a scalar or a struct, and the lengths of the arrays around it, from the outermost.
type Described = (String, Vec<usize>);
/// The name and type of each field.
type Struct = Vec<(String, Described)>;

/// How each parameter is passed and its type, then the result, then the structs by name.
pub type Description = (Vec<(&'static str, Described)>, Option<Described>, HashMap<String, Struct>);

/// What the innermost array holds, and the lengths.
pub fn without_arrays(mut ty: Type) -> (Type, Vec<usize>) {
    let mut lengths = Vec::new();
    while let TypeKind::Array { element, len, .. } = ty.kind() {
        lengths.push(len);
        ty = element;
    }
    (ty, lengths)
}

/// A struct may be named like a scalar. One of C has an empty name.
pub fn name_of(ty: Type) -> String {
    if let TypeKind::Struct { name, .. } = ty.kind() { format!("struct {name}") } else { ty.to_string() }
}

pub fn describe(function: &Function) -> Description {
    let described = |ty| {
        let (innermost, lengths) = without_arrays(ty);
        (name_of(innermost), lengths)
    };
    let passing = |passing| match passing {
        Passing::Value => "value",
        Passing::Array { len: None, .. } => "slice",
        _ => "pointer",
    };
    let mut unread: Vec<Type> = function.parameters().map(|parameter| parameter.ty).chain(function.result()).collect();
    let mut structs = HashMap::new();
    while let Some((ty, _)) = unread.pop().map(without_arrays) {
        if !structs.contains_key(&name_of(ty))
            && let TypeKind::Struct { fields, .. } = ty.kind()
        {
            unread.extend(fields.iter().map(|field| field.ty));
            let fields = fields.iter().map(|field| (field.name.into(), described(field.ty)));
            structs.insert(name_of(ty), fields.collect());
        }
    }
    let parameters = function.parameters().map(|parameter| (passing(parameter.passing), described(parameter.ty)));
    (parameters.collect(), function.result().map(described), structs)
}
