//! Declarations of a program's `pub` functions, for the languages that call them.

mod c;
mod rust;

use std::io::{self, BufWriter, Write};

use rustc_hash::FxHashSet;

use crate::ir::{Linkage, Module, Shape, Type};
use crate::support::source::Sources;

pub fn write_header(module: &Module, sources: &Sources, sink: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(sink);
    c::write(module, sources, &mut out)?;
    out.flush()
}

pub fn write_rust_declarations(module: &Module, sources: &Sources, sink: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(sink);
    rust::write(module, sources, &mut out)?;
    out.flush()
}

struct Export<'a> {
    symbol: &'a str,
    /// The symbol, unless the language reserves that.
    name: String,
    arguments: Vec<Argument>,
    result: Type,
}

struct Argument {
    name: String,
    ty: Type,
    shape: Shape,
}

/// The names of one scope in the other language.
struct Scope {
    taken: FxHashSet<String>,
    is_reserved: fn(&str) -> bool,
}

impl Scope {
    /// A scope where each of `names` is kept for its owner.
    fn new<'a>(names: impl Iterator<Item = &'a str>, is_reserved: fn(&str) -> bool) -> Self {
        Scope { taken: names.map(str::to_owned).collect(), is_reserved }
    }

    /// The name to use for one of those that the scope began with.
    fn own(&mut self, name: &str) -> String {
        if (self.is_reserved)(name) { self.fresh(name.to_owned()) } else { name.to_owned() }
    }

    /// A name that is as close to `name` as is free.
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
fn exports<'a>(module: &Module, sources: &'a Sources, is_reserved: fn(&str) -> bool) -> Vec<Export<'a>> {
    let functions = || {
        let all = module.functions.iter();
        all.filter(|&(id, function)| function.linkage == Linkage::Exported && Some(id) != module.main)
    };
    let mut globals = Scope::new(functions().map(|(_, function)| sources.name(function.name)), is_reserved);
    let mut exports = Vec::new();
    for (id, function) in functions() {
        let parameters = module.parameters_of(id);
        let mut locals = Scope::new(parameters.iter().map(|parameter| sources.name(parameter.name)), is_reserved);
        let mut arguments = Vec::new();
        for parameter in parameters {
            // A parameter of IR text may have no name.
            let name = Some(sources.name(parameter.name)).filter(|name| !name.is_empty());
            let own = match name {
                Some(name) => locals.own(name),
                None => locals.fresh(format!("argument{}", arguments.len())),
            };
            let length = matches!(parameter.shape, Shape::Slice { .. }).then(|| locals.fresh(format!("{own}_len")));
            arguments.push(Argument { name: own, ty: parameter.ty, shape: parameter.shape });
            arguments.extend(length.map(|name| Argument { name, ty: Type::I32, shape: Shape::Scalar }));
        }
        let symbol = sources.name(function.name);
        exports.push(Export { symbol, name: globals.own(symbol), arguments, result: function.result });
    }
    exports
}
