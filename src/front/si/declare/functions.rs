//! Functions: their signatures in Si, and those that the machine sees.

use std::hint::black_box;

use super::declarer::Declarer;
use crate::front::si::check::name_table::Key;
use crate::front::si::check::{Callee, Scalar, Type};
use crate::front::si::syntax::Kind;
use crate::front::si::syntax::outline::{FunctionItem, Outline};
use crate::ir::{self, Declaration, Linkage, Name, ParameterKind, RuntimeFunction};
use crate::support::source::{Problem, Span};

/// How many names are fetched from memory at once.
const PREFETCHED_NAMES: usize = 16;

pub fn declare(declarer: &mut Declarer, outline: &Outline, bodies: &mut Vec<Span>) {
    let (sources, mut types) = (declarer.sources, Vec::new());
    for items in outline.functions.chunks(PREFETCHED_NAMES) {
        // The names lie far apart. Reading some with no branch between lets their cache misses overlap.
        black_box(items.iter().fold(0, |all, item| all | sources.file_at(item.name.start).from(item.name.start)[0]));
        for item in items {
            if function(declarer, outline, item, &mut types) {
                bodies.push(item.body);
            }
        }
    }
    if declarer.top_level.is_runtime {
        let find = |function: RuntimeFunction| declarer.top_level.functions.get(Key::new(function.name().as_bytes()));
        declarer.module.runtime = RuntimeFunction::ALL.map(|function| find(function).map(|callee| callee.function));
    }
}

/// Declares a function, and says whether it is a new one rather than a repeated `extern`. `types` is scratch.
fn function(declarer: &mut Declarer, outline: &Outline, item: &FunctionItem, types: &mut Vec<Type>) -> bool {
    let (file, first_parameter) = (declarer.sources.file_at(item.name.start), declarer.module.parameters.len());
    types.clear();
    for parameter in outline.parameters_of(item) {
        let ty = declarer.ty(file, parameter.ty);
        types.push(ty);
        let (machine_type, kind) = passed_as(ty);
        declarer.module.add_parameter(Name::borrowed(parameter.name.span(file)), machine_type, kind);
    }
    let result = match item.result {
        Some(name) if name.kind != Kind::Void => declarer.scalar_type(file, name),
        _ => Scalar::Void,
    };

    let (key, name, is_extern) = (Key::at(file, item.name), item.name.span(file), item.body.len == 0);
    let earlier = declarer.top_level.functions.get(key).copied();
    if let Some(Callee { function, signature }) = earlier
        && is_extern
        && !declarer.module.functions[function].has_body()
    {
        if signature.result != result || declarer.top_level.parameters(signature) != types {
            let text = Name::borrowed(name).text(declarer.sources);
            declarer.report(Problem::new(name, format!("`{text}` is already declared with other types")));
        }
        declarer.module.parameters.truncate(first_parameter);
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
    let parameters = first_parameter as u32..declarer.module.parameters.len() as u32;
    let declaration = Declaration { name: Name::borrowed(name), linkage, parameters, result: result.machine() };
    let function = declarer.module.functions.alloc(declaration);
    let signature = declarer.top_level.add_signature(types, result);
    if earlier.is_some() {
        declarer.redeclared(item.name);
        return true;
    }
    declarer.top_level.functions.push(key, Callee { function, signature });
    if is_main {
        declarer.module.main = Some(function);
        if is_extern || !types.is_empty() || !matches!(result, Scalar::Int | Scalar::Error) {
            declarer.report(Problem::new(name, "`main` must be declared as `fn main(): int`"));
        }
    }
    true
}

#[inline]
fn passed_as(ty: Type) -> (ir::Type, ParameterKind) {
    let (element, writable) = (ty.scalar().machine(), ty.is_writable());
    match ty {
        Type::Scalar(_) => (element, ParameterKind::Value),
        Type::Slice { .. } => (ir::Type::Ptr, ParameterKind::Array { element, writable, len: None }),
        Type::Array { len, .. } => (ir::Type::Ptr, ParameterKind::Array { element, writable, len: Some(len) }),
    }
}
