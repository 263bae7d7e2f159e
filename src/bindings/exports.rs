//! The exported functions, with names that are valid in another language.

use rustc_hash::FxHashSet;

use crate::ir::{Linkage, Module, ParameterKind, Type};
use crate::support::source::Sources;

pub struct Export<'a> {
    pub symbol: &'a str,
    /// The symbol, unless the language reserves that.
    pub name: String,
    pub parameters: Vec<NamedParameter>,
    pub result: Type,
}

/// A parameter, under a name that the other language accepts.
pub struct NamedParameter {
    pub name: String,
    pub ty: Type,
    pub kind: ParameterKind,
}

/// A pointer's type cannot say how long its array must be.
pub fn length_comment(len: Option<u32>) -> String {
    len.map(|len| format!(" /* [{len}] */")).unwrap_or_default()
}

/// The names of one scope in the other language.
struct Scope {
    taken: FxHashSet<String>,
    is_reserved: fn(&str) -> bool,
}

impl Scope {
    /// A scope in which no fresh name will be one of `names`.
    fn new<'a>(names: impl Iterator<Item = &'a str>, is_reserved: fn(&str) -> bool) -> Self {
        Scope { taken: names.map(str::to_owned).collect(), is_reserved }
    }

    /// One of the names that the scope began with, or a fresh one if the language reserves it.
    fn keep_or_rename(&mut self, name: &str) -> String {
        if (self.is_reserved)(name) { self.fresh(name.to_owned()) } else { name.to_owned() }
    }

    /// Takes a free name that resembles `name`.
    fn fresh(&mut self, mut name: String) -> String {
        if (self.is_reserved)(&name) {
            name = format!("si_{name}_");
        }
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// The exported functions, in source order. `main` is left out: it is the host's to declare.
pub fn exports<'a>(module: &Module, sources: &'a Sources, is_reserved: fn(&str) -> bool) -> Vec<Export<'a>> {
    let functions = || {
        let all = module.functions.iter();
        all.filter(|&(id, function)| function.linkage == Linkage::Exported && Some(id) != module.main)
    };
    let mut globals = Scope::new(functions().map(|(_, function)| function.name.text(sources)), is_reserved);
    let mut exports = Vec::new();
    for (id, function) in functions() {
        let declared = module.parameters_of(id);
        let mut locals = Scope::new(declared.iter().map(|parameter| parameter.name.text(sources)), is_reserved);
        let mut parameters = Vec::<NamedParameter>::new();
        for parameter in declared {
            let name = match (parameter.kind, parameters.last()) {
                (ParameterKind::Length, Some(array)) => locals.fresh(format!("{}_len", array.name)),
                _ => locals.keep_or_rename(parameter.name.text(sources)),
            };
            parameters.push(NamedParameter { name, ty: parameter.ty, kind: parameter.kind });
        }
        let symbol = function.name.text(sources);
        exports.push(Export { symbol, name: globals.keep_or_rename(symbol), parameters, result: function.result });
    }
    exports
}
