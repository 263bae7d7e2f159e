//! Adds the functions and objects of the top level to the module.

use super::first_value::Static;
use super::late::add_parameter;
use super::lex::Kind;
use super::scopes::{Definition, Entity, Flags};
use super::tables::{Definitions, Tables};
use super::types::{FunctionType, Ty, Types};
use crate::ir::{
    FunctionId, Global, Linkage, Module, Name, ParameterKind, Pointer, Referent, ShapeId, Signature, Traits, Type,
    index,
};
use crate::support::source::Span;

/// Which body each function has, by its id.
pub type BodyNumbers = Vec<u32>;

pub struct Declarer<'a> {
    pub tables: &'a mut Tables,
    pub definitions: &'a Definitions,
    pub module: &'a mut Module,
    pub bodies: &'a mut Vec<Span>,
    pub body_numbers: &'a mut BodyNumbers,
}

impl Declarer<'_> {
    pub fn run(mut self) {
        (self.module.has_raw_pointers, self.module.has_loose_conversions) = (true, true);
        self.body_numbers.clear();
        self.tables.types.records.iter_mut().for_each(|record| record.shape = None);
        let mut objects = Vec::with_capacity(self.tables.scopes.entities.len());
        for number in 0..self.tables.scopes.entities.len() {
            let entity = self.tables.scopes.entities[number];
            let (referent, callee) = match self.tables.types.function_type(entity.ty) {
                Some(function) => self.function(&entity, function),
                None if entity.definition == Definition::Absent || entity.refusal.is_some() => {
                    (self.import(&entity), None)
                }
                None => {
                    let global = self.module.globals.alloc(global_of(&entity, &self.tables.types));
                    objects.push((global, entity.definition));
                    // An executable may move a library's data into itself.
                    let may_move = self.module.may_be_shared && !entity.is_internal && !entity.flags.has(Flags::HIDDEN);
                    let is_by_name = may_move || (entity.flags.has(Flags::WEAK) && !entity.is_internal);
                    (if is_by_name { self.import(&entity) } else { Referent::Global(global) }, None)
                }
            };
            self.tables.scopes.entities[number] = Entity { referent: Some(referent), callee, ..entity };
        }
        for (global, definition) in objects {
            let Definition::Given(number) = definition else { continue };
            let (value, module) = (&self.definitions.values[number as usize], &mut *self.module);
            let (first_pointer, start) = (module.pointers.len() as u32, module.data.len());
            for (&offset, &(target, addend)) in &value.pointers {
                let referent = match target {
                    Static::Entity(number) => {
                        self.tables.scopes.entities[number as usize].referent.expect("all are declared")
                    }
                    Static::String(number) => Referent::String(module.strings.intern(self.tables.strings.get(number))),
                    Static::Local(_) => unreachable!("the top level has no locals"),
                };
                module.pointers.push(Pointer { offset, referent, addend });
            }
            module.globals[global].pointers = first_pointer..module.pointers.len() as u32;
            module.globals[global].writable |= !value.pointers.is_empty();
            if !value.is_zero() {
                module.data.extend_from_slice(&value.bytes);
                module.data.resize(start + module.globals[global].size() as usize, 0);
                module.set_data(global, start);
            }
        }
    }

    fn add(&mut self, entity: &Entity, linkage: Linkage, signature: &Signature, body: Option<u32>) -> FunctionId {
        let function = self.module.add_function(entity.name, linkage, signature);
        self.module.functions[function].traits = traits_of(entity);
        self.bodies.push(body.map_or(Span::default(), |body| self.definitions.bodies[body as usize].text));
        self.body_numbers.push(body.unwrap_or_default());
        debug_assert_eq!(index(function) + 1, self.bodies.len());
        function
    }

    /// A symbol of which only the address is used.
    fn import(&mut self, entity: &Entity) -> Referent {
        let signature = self.module.signatures().begin(ShapeId::of(Type::Void), true);
        Referent::Function(self.add(entity, Linkage::Imported, &signature, None))
    }

    fn function(&mut self, entity: &Entity, mut function: FunctionType) -> (Referent, Option<FunctionId>) {
        let Entity { flags, is_internal, .. } = *entity;
        let is_copy = !is_internal && !flags.has(Flags::EXTERNAL_DEFINITION);
        // gcc calls the real function where it does not inline such a body.
        let is_ignored = is_copy && flags.has(Flags::GNU_INLINE) && !flags.has(Flags::ALWAYS_INLINED);
        let body =
            if let (Definition::Given(body), false) = (entity.definition, is_ignored) { Some(body) } else { None };
        let named = body.and_then(|body| self.tables.types.function_type(self.definitions.bodies[body as usize].ty));
        function = named.filter(|_| !function.has_prototype).unwrap_or(function);
        let linkage = match body {
            None => Linkage::Imported,
            Some(_) if is_internal || is_copy => Linkage::Private,
            Some(_) => Linkage::Exported,
        };
        let Some(signature) = self.signature(function, named) else {
            let signature = self.module.signatures().begin(ShapeId::of(Type::Void), true);
            return (Referent::Function(self.add(entity, linkage, &signature, body)), None);
        };
        let takes_all =
            !function.is_variadic && (function.has_prototype || function.parameters[0] == function.parameters[1]);
        let mut id = self.add(entity, linkage, &signature, body);
        if let Some(body) = body {
            let is_main = self.tables.names.text(self.definitions.bodies[body as usize].name.symbol()) == b"main";
            self.module.main = self.module.main.or((is_main && !is_internal).then_some(id));
            self.module.constructors.extend(flags.has(Flags::CONSTRUCTOR).then_some(id));
            self.module.destructors.extend(flags.has(Flags::DESTRUCTOR).then_some(id));
        }
        if self.module.functions[id].linkage == Linkage::Exported && flags.has(Flags::WEAK) {
            id = self.add(entity, Linkage::Imported, &signature, None);
        }
        // Its address must be the one that other objects have for it.
        let may_be_elsewhere = is_copy || (self.module.may_be_shared && !is_internal && !flags.has(Flags::HIDDEN));
        let is_by_name = may_be_elsewhere && self.module.functions[id].has_body();
        (if is_by_name { self.import(entity) } else { Referent::Function(id) }, takes_all.then_some(id))
    }

    /// `None` if a type in it cannot be passed. Only a definition has the `named` type.
    fn signature(&mut self, function: FunctionType, named: Option<FunctionType>) -> Option<Signature> {
        let Tables { types, names, .. } = &mut *self.tables;
        let can_pass = |ty: Ty| (types[ty].is_complete || types.is_void(ty)) && types.missing_for_passing(ty).is_none();
        (can_pass(function.result) && types.parameters_of(function).iter().all(|it| can_pass(it.ty))).then_some(())?;
        let result = types.shape(function.result, &self.module.shapes);
        let mut signature = self.module.signatures().begin(result, true);
        for (position, at) in (function.parameters[0]..function.parameters[1]).enumerate() {
            let ty = passed_type(types, function, types.parameters[at as usize].ty);
            let shape = types.shape(ty, &self.module.shapes);
            let name = named.and_then(|named| types.parameters_of(named).get(position)).map(|parameter| parameter.name);
            let name = name.filter(|name| name.kind == Kind::Name).map_or(Name::default(), |name| name.as_name(names));
            let mut signatures = self.module.signatures();
            match types.target(ty) {
                Some(target) => {
                    let (number, writable) = (Some(types.plain(types.innermost(target))), !target.has(Ty::CONST));
                    let target = number.filter(|it| it.is_simple()).map_or(Type::Void, Ty::machine);
                    let kind = ParameterKind::Pointer { target: ShapeId::of(target), writable };
                    signatures.add(&mut signature, name, Type::Ptr, kind);
                }
                None => add_parameter(&mut signatures, &mut signature, name, shape),
            }
        }
        if function.is_variadic && named.is_some() {
            self.module.signatures().add_spare_registers(&mut signature);
        }
        Some(signature)
    }
}

/// The type in which an argument for a parameter of type `ty` goes.
pub fn passed_type(types: &Types, function: FunctionType, ty: Ty) -> Ty {
    if function.has_prototype { ty } else { types.default_argument(ty) }
}

fn traits_of(&Entity { flags, .. }: &Entity) -> Traits {
    let pairs = [
        (Flags::WEAK, Traits::WEAK),
        (Flags::HIDDEN, Traits::HIDDEN),
        (Flags::INLINE, Traits::INLINE),
        (Flags::NEVER_INLINED, Traits::NEVER_INLINED),
    ];
    pairs.into_iter().fold(Traits::NONE, |traits, (flag, meant)| traits.with_if(meant, flags.has(flag)))
}

/// A private one that holds zeros. A flexible member may make its `size` more than its type's.
pub fn zeroed_global(types: &Types, name: Name, ty: Ty, size: u64, alignment: u32) -> Global {
    let is_constant = ty.has(Ty::CONST) && !ty.has(Ty::VOLATILE);
    // Each object has an address of its own.
    let global = Global::new(name, Type::U8, Some(size.max(types[ty].size).max(1) as u32), !is_constant);
    Global { alignment: alignment.max(types[ty].alignment), ..global }
}

fn global_of(entity: &Entity, types: &Types) -> Global {
    let global = zeroed_global(types, entity.name, entity.ty, entity.size, entity.alignment);
    Global { is_exported: !entity.is_internal, traits: traits_of(entity), ..global }
}
