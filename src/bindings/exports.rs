//! The exported functions and the structs that they need, and other names for those that another language cannot take.

use foldhash::{HashMap, HashSet};

use crate::ir::{FunctionId, Linkage, Module, Parameter, ParameterKind, ShapeId, ShapeKind};
use crate::support::source::Sources;

/// The C functions that a host may define, besides those that the program imports.
const HOST_FUNCTIONS: [&str; 2] = ["main", "si_on_trap"];

pub struct Interface<'a> {
    module: &'a Module,
    sources: &'a Sources,
    /// In source order. `main` is left out: it is the host's to declare.
    pub exports: Vec<Export<'a>>,
    /// The names of the other exports, fit for a comment, and why they cannot be declared.
    pub omissions: Vec<(String, &'static str)>,
    pub is_of_c: bool,
    /// Each after those that it holds.
    pub structs: Vec<Struct<'a>>,
    struct_positions: HashMap<ShapeId, usize>,
}

pub struct Export<'a> {
    pub symbol: &'a str,
    /// What to call it where its own name will not do.
    pub alias: String,
    pub parameters: Vec<NamedParameter>,
    pub is_variadic: bool,
    pub result: ShapeId,
    pub is_struct_name: bool,
}

/// A slice is two of these, with names that differ from all the others.
pub struct NamedParameter {
    /// It may be empty.
    pub name: String,
    /// Its own, or that of what it points to, which may be `Void`.
    pub shape: ShapeId,
    pub pointer: Option<Pointer>,
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub writable: bool,
    /// Of an array of fixed length.
    pub len: Option<u32>,
}

pub struct Struct<'a> {
    shape: ShapeId,
    pub name: &'a str,
    pub alias: String,
    /// Whether a function that the host calls or defines has the same name.
    pub is_function_name: bool,
}

impl<'a> Interface<'a> {
    pub fn new(module: &'a Module, sources: &'a Sources, is_reserved: fn(&str) -> bool) -> Self {
        let with = |linkage| module.functions.iter().filter(move |(_, function)| function.linkage == linkage);
        let all_ids = || with(Linkage::Exported).map(|(id, _)| id).filter(|&id| Some(id) != module.main);
        let ids = || all_ids().filter(|&id| reason_to_omit(module, sources, id).is_none());
        let omission =
            |id| Some((mended(module.functions[id].name.text(sources)), reason_to_omit(module, sources, id)?));
        let omissions = if module.has_raw_pointers { all_ids().filter_map(omission).collect() } else { Vec::new() };
        let mut exports: Vec<Export> = ids().map(|id| Export::new(module, sources, id)).collect();
        let mut shapes = module.shapes.records_within(ids().flat_map(|id| module.shapes_named_by(id)));
        shapes.retain(|&shape| !module.shapes[shape].fields().is_empty());
        let mut structs: Vec<Struct> = shapes.iter().map(|&shape| Struct::new(module, sources, shape)).collect();

        let symbols = exports.iter().map(|export| export.symbol);
        let mut globals = Scope::new(symbols.chain(structs.iter().map(|record| record.name)));
        if !structs.is_empty() {
            let foreign = with(Linkage::Exported).chain(with(Linkage::Imported));
            let functions: HashSet<&str> = foreign.map(|(_, it)| it.name.text(sources)).chain(HOST_FUNCTIONS).collect();
            // Structs choose first, so that two programs agree on the alias of one that they share.
            for record in &mut structs {
                (record.alias, record.is_function_name) = (globals.alias(record.name), functions.contains(record.name));
            }
            let names: HashSet<&str> = structs.iter().map(|record| record.name).collect();
            exports.iter_mut().for_each(|export| export.is_struct_name = names.contains(export.symbol));
        }
        // A reserved name is known only by its alias, so it has the next choice.
        let (reserved, others): (Vec<_>, Vec<_>) = exports.iter_mut().partition(|export| is_reserved(export.symbol));
        reserved.into_iter().chain(others).for_each(|export| export.alias = globals.alias(export.symbol));
        let (is_of_c, struct_positions) = (module.has_raw_pointers, shapes.into_iter().zip(0..).collect());
        Interface { module, sources, exports, omissions, is_of_c, structs, struct_positions }
    }

    /// `None` if `shape` is a scalar or an array.
    pub fn record(&self, shape: ShapeId) -> Option<&Struct<'a>> {
        self.struct_positions.get(&shape).map(|&position| &self.structs[position])
    }

    pub fn fields(&self, record: &Struct) -> impl Iterator<Item = (&'a str, ShapeId)> {
        self.module.shapes[record.shape].fields().iter().map(|field| (field.name.text(self.sources), field.shape))
    }

    /// The lengths of the arrays that `shape` is, from the outermost, and what the innermost holds.
    pub fn dimensions(&self, shape: ShapeId) -> (Vec<u32>, ShapeId) {
        self.module.shapes.dimensions(shape)
    }
}

impl<'a> Export<'a> {
    fn new(module: &Module, sources: &'a Sources, id: FunctionId) -> Self {
        let is_written = |kind: ParameterKind| kind.begins_source_parameter() || kind == ParameterKind::Length;
        let (fixed, is_variadic) = module.fixed_parameters_of(id);
        let declared = || fixed.iter().filter(|parameter| is_written(parameter.kind));
        let mut locals = Scope::new(declared().map(|parameter| parameter.name.text(sources)));
        let parameters = declared().map(|parameter| {
            let name = Some(parameter.name.text(sources)).filter(|name| is_identifier(name)).unwrap_or_default();
            let is_length = parameter.kind == ParameterKind::Length;
            let name = if is_length { locals.fresh(format!("{name}_len")) } else { name.to_owned() };
            let pointer = match parameter.kind {
                ParameterKind::Array { writable, len, .. } => Some(Pointer { writable, len }),
                ParameterKind::Reference { writable, .. } | ParameterKind::Pointer { writable, .. } => {
                    Some(Pointer { writable, len: None })
                }
                _ => None,
            };
            NamedParameter { name, shape: parameter.shape(), pointer }
        });
        let (symbol, parameters) = (module.functions[id].name.text(sources), parameters.collect());
        let result = module.returned_by(id);
        Export { symbol, alias: String::new(), parameters, is_variadic, result, is_struct_name: false }
    }
}

/// Only a function of C can have one.
fn reason_to_omit(module: &Module, sources: &Sources, id: FunctionId) -> Option<&'static str> {
    module.has_raw_pointers.then_some(())?;
    let (fixed, is_variadic) = module.fixed_parameters_of(id);
    let mut shapes = fixed.iter().map(Parameter::shape).chain([module.returned_by(id)]);
    let is_for_assemblers = |it: char| it.is_ascii_alphanumeric() || "_$.".contains(it) || !it.is_ascii();
    if shapes.any(|shape| shape.scalar().is_none()) {
        // The module has no members for it.
        Some("it passes a struct or a union by value")
    } else if is_variadic && fixed.is_empty() {
        Some("it has no parameter before its `...`")
    } else if !module.functions[id].name.text(sources).chars().all(is_for_assemblers) {
        Some("an assembler would not take its name")
    } else {
        None
    }
}

/// Whether every language takes it as one word. C's names may also have `$`, other alphabets, or any text of a label.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn mended(name: &str) -> String {
    name.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}

impl<'a> Struct<'a> {
    fn new(module: &Module, sources: &'a Sources, shape: ShapeId) -> Self {
        let ShapeKind::Record { name, .. } = module.shapes[shape].kind else { unreachable!("it is a record") };
        Struct { shape, name: name.text(sources), alias: String::new(), is_function_name: false }
    }
}

/// The names that are taken in one scope.
pub struct Scope(HashSet<String>);

impl Scope {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Scope(names.map(str::to_owned).collect())
    }

    /// Takes a free name that no language reserves.
    pub fn alias(&mut self, name: &str) -> String {
        self.fresh(format!("si_{}_", mended(name)))
    }

    /// Takes a free name that resembles `name`.
    fn fresh(&mut self, mut name: String) -> String {
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}
