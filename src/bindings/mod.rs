//! Declarations of a program's `pub` functions, for the languages that call them.

mod c;
mod rust;

use std::io::{self, BufWriter, Write};

use rustc_hash::FxHashSet;

use crate::ir::{Linkage, Module, Role, Type};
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
    role: Role,
}

/// A pointer's type cannot say how long its array must be.
fn length_comment(len: Option<u32>) -> String {
    len.map(|len| format!(" /* [{len}] */")).unwrap_or_default()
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
    let mut globals = Scope::new(functions().map(|(_, function)| function.name.text(sources)), is_reserved);
    let mut exports = Vec::new();
    for (id, function) in functions() {
        let parameters = module.parameters_of(id);
        let mut locals = Scope::new(parameters.iter().map(|parameter| parameter.name.text(sources)), is_reserved);
        let mut arguments = Vec::<Argument>::new();
        for parameter in parameters {
            let name = match (parameter.role, arguments.last()) {
                (Role::Length, Some(array)) => locals.fresh(format!("{}_len", array.name)),
                _ => locals.own(parameter.name.text(sources)),
            };
            arguments.push(Argument { name, ty: parameter.ty, role: parameter.role });
        }
        let symbol = function.name.text(sources);
        exports.push(Export { symbol, name: globals.own(symbol), arguments, result: function.result });
    }
    exports
}
