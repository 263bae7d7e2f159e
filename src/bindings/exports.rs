//! The exported functions, and other names for those that another language cannot take.

use foldhash::HashSet;

use crate::ir::{Linkage, Module, ParameterKind, Type};
use crate::support::source::Sources;

pub struct Export<'a> {
    pub symbol: &'a str,
    /// What to call it where its own name will not do.
    pub alias: String,
    pub parameters: Vec<NamedParameter>,
    pub result: Type,
}

/// A slice is two of these, with names that differ from all the others.
pub struct NamedParameter {
    pub name: String,
    pub ty: Type,
    pub kind: ParameterKind,
}

/// The names that are taken in one scope.
pub struct Scope(HashSet<String>);

impl Scope {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Scope(names.map(str::to_owned).collect())
    }

    /// Takes a free name that no language reserves.
    pub fn alias(&mut self, name: &str) -> String {
        self.fresh(format!("si_{name}_"))
    }

    /// Takes a free name that resembles `name`.
    fn fresh(&mut self, mut name: String) -> String {
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// The exported functions, in source order. `main` is left out: it is the host's to declare.
pub fn exports<'a>(module: &Module, sources: &'a Sources, is_reserved: fn(&str) -> bool) -> Vec<Export<'a>> {
    let mut exports = Vec::new();
    for (id, function) in module.functions.iter() {
        if function.linkage != Linkage::Exported || Some(id) == module.main {
            continue;
        }
        let declared = module.parameters_of(id);
        let mut locals = Scope::new(declared.iter().map(|parameter| parameter.name.text(sources)));
        let parameters = declared.iter().map(|parameter| {
            let name = parameter.name.text(sources);
            let is_length = parameter.kind == ParameterKind::Length;
            let name = if is_length { locals.fresh(format!("{name}_len")) } else { name.to_owned() };
            NamedParameter { name, ty: parameter.ty, kind: parameter.kind }
        });
        let (symbol, parameters) = (function.name.text(sources), parameters.collect());
        exports.push(Export { symbol, alias: String::new(), parameters, result: function.result });
    }
    let mut globals = Scope::new(exports.iter().map(|export| export.symbol));
    // A reserved name is known only by its alias, so it has the first choice.
    let (reserved, others): (Vec<_>, Vec<_>) = exports.iter_mut().partition(|export| is_reserved(export.symbol));
    reserved.into_iter().chain(others).for_each(|export| export.alias = globals.alias(export.symbol));
    exports
}
