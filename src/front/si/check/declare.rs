//! From an outline to a module's declarations.

use std::hint::black_box;

use super::body::Checker;
use super::names::Name;
use super::top_level::{Callee, INVALID, NameSpace, Shape, value_type};
use super::value::Declarer;
use crate::front::si::syntax::Kind;
use crate::front::si::syntax::outline::{FunctionItem, Outline};
use crate::ir::{Declaration, FunctionId, Linkage, Module, Parameter, Role, RuntimeFunction, Type};
use crate::support::source::{Problem, Sources, Span};

/// Adds what `outline` declares to `module` and `names`, and the text of each new function to `bodies`. Problems
/// are left in the checker.
pub fn declare(
    checker: &mut Checker,
    outline: &Outline,
    sources: &Sources,
    module: &mut Module,
    names: &mut NameSpace,
    bodies: &mut Vec<Span>,
) {
    checker.state.begin(Span::default());
    names.first = module.functions.len();
    let mut declarer = Declarer { checker, sources, module, names, data_bytes: 0 };
    declarer.values(&outline.values);
    for items in outline.functions.chunks(16) {
        // The names lie far apart. Reading some with no branch between lets their cache misses overlap.
        black_box(items.iter().fold(0, |all, item| all | sources.file_at(item.name.start).from(item.name.start)[0]));
        for item in items {
            if declarer.function(outline, item) {
                bodies.push(item.body);
            }
        }
    }
    if names.is_runtime {
        let find = |function: RuntimeFunction| {
            names.functions.get(Name::new(function.name().as_bytes())).map(|it| it.function)
        };
        module.runtime = RuntimeFunction::ALL.map(find);
    }
}

impl Declarer<'_> {
    /// Declares a function, and says whether it is a new one rather than a repeated `extern`.
    fn function(&mut self, outline: &Outline, item: &FunctionItem) -> bool {
        let file = self.sources.file_at(item.name.start);
        let (first, own) = (self.module.parameters.len(), self.names.parameters.len());
        for parameter in outline.parameters_of(item) {
            let (ty, shape) = self.ty(file, parameter.ty);
            self.names.parameters.push(super::top_level::Parameter { ty, shape });
            let name = crate::ir::Name::borrowed(parameter.name.span(file));
            let array =
                |writable, len| Parameter { name, ty: Type::Ptr, role: Role::Array { element: ty, writable, len } };
            match shape {
                Shape::Scalar => self.module.parameters.push(Parameter { name, ty, role: Role::Value }),
                Shape::Array { writable, len } => self.module.parameters.push(array(writable, Some(len))),
                Shape::Slice { writable } => self
                    .module
                    .parameters
                    .extend([array(writable, None), Parameter { name, ty: Type::I32, role: Role::Length }]),
            }
        }
        let result = match item.result {
            Some(name) if name.kind != Kind::Void => value_type(file, name, &mut self.checker.state.problems),
            _ => Type::Void,
        };
        let (name, span) = (Name::at(file, item.name), item.name.span(file));
        let is_main = !self.names.is_runtime && file.slice(span) == b"main";
        let linkage = match (self.names.is_runtime, item.body.len > 0) {
            (true, true) => Linkage::Runtime,
            (true, false) => Linkage::RuntimeImport,
            (false, false) => Linkage::Imported,
            (false, true) if item.is_public || is_main => Linkage::Exported,
            (false, true) => Linkage::Private,
        };
        let parameters = first as u32..self.module.parameters.len() as u32;
        let declaration = Declaration { name: crate::ir::Name::borrowed(span), linkage, parameters, result };

        let earlier = self.names.functions.get(name).map(|callee| callee.function);
        if let Some(earlier) = earlier.filter(|&id| !declaration.has_body() && !self.module.functions[id].has_body()) {
            self.repeated_extern(earlier, &declaration);
            self.module.parameters.truncate(first);
            return false;
        }
        let is_valid_main =
            declaration.has_body() && declaration.parameters.is_empty() && matches!(result, Type::I32 | INVALID);
        let id = self.module.functions.alloc(declaration);
        let callee = Callee { function: id, parameters: (own as u32, self.names.parameters.len() as u32), result };
        self.names.callees.push(callee);
        if earlier.is_some() {
            self.redeclared(item.name);
            return true;
        }
        self.names.functions.push(name, callee);
        if is_main {
            self.module.main = Some(id);
            if !is_valid_main {
                self.refuse::<()>(Problem::new(span, "`main` must be declared as `fn main(): int`"));
            }
        }
        true
    }

    fn repeated_extern(&mut self, earlier: FunctionId, again: &Declaration) {
        let types = |parameter: &Parameter| (parameter.ty, parameter.role);
        let parameters = self.module.parameters[again.parameters.start as usize..].iter().map(types);
        let is_same = self.module.functions[earlier].result == again.result
            && self.module.parameters_of(earlier).iter().map(types).eq(parameters);
        if !is_same {
            let message = format!("`{}` is already declared with other types", again.name.text(self.sources));
            self.refuse::<()>(Problem::new(again.name.span(), message));
        }
    }
}
