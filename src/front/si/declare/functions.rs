//! Functions: their signatures in Si, and those that the machine sees.

use std::hint::black_box;

use super::declarer::Declarer;
use crate::front::name_table::Key;
use crate::front::si::check::{Callee, Scalar, Type};
use crate::front::si::syntax::Kind;
use crate::front::si::syntax::outline::{FunctionItem, Outline};
use crate::ir::{self, Linkage, Name, ParameterKind, RuntimeFunction, ShapeId};
use crate::support::source::{File, Problem, Span};

/// How many names are fetched from memory at once.
const PREFETCHED_NAMES: usize = 16;

/// Telling whether a name repeats compares every pair, so longer lists of parameters are not shared.
const MOST_SHARED_PARAMETERS: usize = 32;

/// The parameters and result of the function that was declared last.
#[derive(Default)]
struct Header<'a> {
    types: Vec<Type>,
    result: ShapeId,
    /// What the machine sees of them.
    lowered: ir::Signature,
    /// The function that it was read from, unless that is an `extern` or gave an error.
    shareable: Option<&'a FunctionItem>,
    /// Found when first needed. The error for a repeated name must point into each function's own text.
    has_distinct_names: Option<bool>,
}

pub fn declare(declarer: &mut Declarer, outline: &Outline, bodies: &mut Vec<Span>) {
    let sources = declarer.sources;
    let mut header = Header::default();
    for items in outline.functions.chunks(PREFETCHED_NAMES) {
        // The names lie far apart. Reading some with no branch between lets their cache misses overlap.
        black_box(items.iter().fold(0, |all, item| all | sources.file_at(item.name.start).from(item.name.start)[0]));
        for item in items {
            if function(declarer, outline, item, &mut header) {
                bodies.push(item.body);
            }
        }
    }
    if declarer.top_level.is_runtime {
        let find = |function: RuntimeFunction| declarer.top_level.functions.get(Key::new(function.name().as_bytes()));
        declarer.module.runtime = RuntimeFunction::ALL.map(|function| find(function).map(|callee| callee.function));
    }
}

impl<'a> Header<'a> {
    fn read(&mut self, declarer: &mut Declarer, file: File, outline: &Outline, item: &'a FunctionItem) {
        let known_problems = declarer.workspace.problem_count();
        self.result = match item.result {
            Some(name) if name.kind != Kind::Void => declarer.shape(file, name),
            _ => Scalar::Void.shape(),
        };
        self.lowered = declarer.module.signatures().begin(self.result, item.is_public || item.is_extern());
        self.types.clear();
        for parameter in outline.parameters_of(item) {
            let ty = declarer.ty(file, parameter.ty);
            self.types.push(ty);
            add_parameter(declarer.module, &mut self.lowered, Name::borrowed(parameter.name.span(file)), ty);
        }
        self.shareable = (declarer.workspace.problem_count() == known_problems && !item.is_extern()).then_some(item);
        self.has_distinct_names = None;
    }

    /// Whether `item` can use the module's parameters as they are, although their names lie in an earlier function.
    fn fits(&mut self, file: File, outline: &Outline, item: &FunctionItem) -> bool {
        let names = || outline.parameters_of(item).map(|parameter| parameter.name.text(file));
        let is_first = |(index, name)| names().take(index).all(|earlier| earlier != name);
        let are_distinct = || self.types.len() <= MOST_SHARED_PARAMETERS && names().enumerate().all(is_first);
        // A `pub` function may take a struct in another way.
        let is_alike =
            |earlier: &FunctionItem| item.repeats_signature_of(earlier) && item.is_public == earlier.is_public;
        self.shareable.is_some_and(is_alike)
            && !item.is_extern()
            && *self.has_distinct_names.get_or_insert_with(are_distinct)
    }
}

/// Declares a function, and says whether it is a new one rather than a repeated `extern`.
fn function<'a>(declarer: &mut Declarer, outline: &Outline, item: &'a FunctionItem, header: &mut Header<'a>) -> bool {
    let file = declarer.sources.file_at(item.name.start);
    if !header.fits(file, outline, item) {
        header.read(declarer, file, outline, item);
    }
    let (types, result) = (&header.types, header.result);

    let (key, name, is_extern) = (Key::at(file, item.name), item.name.span(file), item.is_extern());
    let earlier = declarer.top_level.functions.get(key).copied();
    if let Some(Callee { function, signature }) = earlier
        && is_extern
        && !declarer.module.functions[function].has_body()
    {
        if signature.result != result || declarer.top_level.parameters(signature) != types {
            let text = Name::borrowed(name).text(declarer.sources);
            declarer.report(Problem::new(name, format!("`{text}` is already declared with other types")));
        }
        declarer.module.parameters.truncate(header.lowered.parameters.start as usize);
        return false;
    }

    let is_runtime = declarer.top_level.is_runtime;
    let is_main = !is_runtime && file.slice(name) == b"main";
    let linkage = match (is_runtime, is_extern) {
        (true, false) => Linkage::Runtime,
        (true, true) => Linkage::RuntimeImport,
        (false, true) => Linkage::Imported,
        (false, false) if item.is_public || is_main => Linkage::Exported,
        (false, false) => Linkage::Private,
    };
    let function = declarer.module.add_function(Name::borrowed(name), linkage, &header.lowered);
    let signature = declarer.top_level.add_signature(types, result);
    if earlier.is_some() {
        declarer.redeclared(item.name);
        return true;
    }
    declarer.top_level.functions.push(key, Callee { function, signature });
    if is_main {
        declarer.module.main = Some(function);
        if is_extern || !types.is_empty() || !matches!(Scalar::of_shape(result), Some(Scalar::Int | Scalar::Error)) {
            declarer.report(Problem::new(name, "`main` must be declared as `fn main(): int`"));
        }
    }
    true
}

#[inline]
fn add_parameter(module: &mut ir::Module, signature: &mut ir::Signature, name: Name, ty: Type) {
    let kind = match ty {
        Type::Scalar(ty) => return module.signatures().add(signature, name, ty.machine(), ParameterKind::Value),
        Type::Struct { record, .. } => return module.signatures().add_record(signature, name, record),
        Type::Slice { element, writable } => ParameterKind::Array { element, writable, len: None },
        Type::Array { element, writable, len } => ParameterKind::Array { element, writable, len: Some(len) },
        Type::Reference { record, writable } => ParameterKind::Reference { record, writable },
    };
    module.signatures().add(signature, name, ir::Type::Ptr, kind);
}
