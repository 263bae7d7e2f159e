//! Calls, and the records that they pass and return.

use smallvec::SmallVec;

use super::operand::{Base, Form, Operand, Place};
use super::{Context, Parsed, Parser};
use crate::front::c::first_value::Static;
use crate::front::c::late::CallShapes;
use crate::front::c::lex::Spot;
use crate::front::c::scopes::{Entity, Flags};
use crate::front::c::types::{FunctionType, Ty};
use crate::ir::{FunctionId, Inst, Linkage, ParameterKind, Referent, Type, Value};

/// A call aligns the stack to this.
const STACK_ALIGNMENT: u32 = 16;

impl Parser<'_> {
    pub(super) fn add_argument(&mut self, argument: Operand, spot: Spot) {
        self.spot = spot;
        let argument = self.rvalue(argument);
        self.stacks.argument_spots.truncate(self.stacks.arguments.len());
        self.stacks.argument_spots.push(spot);
        self.stacks.arguments.push(argument);
    }

    /// `callee` is a function, a built-in or an rvalue. Its arguments are those from `first` on.
    pub(super) fn call(&mut self, callee: Operand, first: usize, spot: Spot) -> Parsed<Operand> {
        self.spot = spot;
        let result = match callee.form {
            Form::Builtin(builtin) => self.call_builtin(builtin, first, spot),
            _ => self.call_function(callee, first, spot),
        };
        self.stacks.arguments.truncate(first);
        result
    }

    fn call_function(&mut self, callee: Operand, first: usize, spot: Spot) -> Parsed<Operand> {
        let ty = self.types.target(callee.ty).unwrap_or(callee.ty);
        let Some(function) = self.types.function_type(ty) else {
            return Err(self.error(spot, format!("only a function can be called, not {}", self.spell(callee.ty))));
        };
        self.convert_arguments(function, first, spot)?;
        let (result, count) = (self.types.plain(function.result), self.stacks.arguments.len() - first);
        if !self.types[result].is_complete && result != Ty::VOID {
            return Err(self.error(spot, format!("the result has the incomplete type {}", self.spell(result))));
        }
        let passed = self.stacks.arguments[first..].iter().map(|argument| argument.ty).chain([result]);
        let missing = passed.filter(|ty| !ty.is_simple()).find_map(|ty| self.types.missing_for_passing(ty));
        let place = if let Form::Memory(place) = callee.form { place } else { self.pointed_to(callee) };
        let entity = match place {
            Place { base: Base::Static(Static::Entity(number)), offset: 0 } => {
                Some(self.scopes.entities[number as usize])
            }
            _ => None,
        };
        let entity = entity.filter(|entity| entity.ty == ty);
        if let Some(known) = entity.and_then(|entity| entity.known)
            && let Some(result) = self.in_line(known, first, result)
        {
            return Ok(result);
        } else if missing.is_some() || !self.is_in_function() {
            missing.into_iter().for_each(|feature| self.refuse(spot, feature));
            return Ok(self.stand_in(result));
        }
        if entity.is_some_and(|entity| entity.flags.has(Flags::RETURNS_TWICE)) {
            self.builder.function_mut().may_return_twice = true;
        }
        let direct = entity.and_then(|it| it.callee).filter(|_| count == self.types.parameters_of(function).len());
        let id = direct.unwrap_or_else(|| self.late_callee(entity, first, result));
        Ok(self.pass(id, place, first, result))
    }

    /// A `ty` that is no constant, for code that is never kept.
    pub(super) fn stand_in(&mut self, ty: Ty) -> Operand {
        self.builder.share();
        let value = self.builder.constant(if self.types.is_scalar(ty) { ty.machine() } else { Type::Ptr }, 0);
        match self.types.record(ty) {
            Some(_) => Operand::new(Form::Memory(Place::at(Base::Value(value))), ty),
            None if ty == Ty::VOID => Operand::VOID,
            None => Operand::value(value, ty),
        }
    }

    fn convert_arguments(&mut self, function: FunctionType, first: usize, spot: Spot) -> Parsed {
        let wanted = if function.has_prototype { self.types.parameters_of(function).len() } else { 0 };
        let count = self.stacks.arguments.len() - first;
        if count < wanted || (count > wanted && function.has_prototype && !function.is_variadic) {
            return Err(self.miscount(spot, wanted, count, function.is_variadic));
        }
        for position in 0..count {
            let (argument, spot) =
                (self.stacks.arguments[first + position], self.stacks.argument_spots[first + position]);
            let ty = if position < wanted {
                self.types.parameters_of(function)[position].ty
            } else {
                self.types.default_argument(argument.ty)
            };
            self.stacks.arguments[first + position] = match self.types.record(ty) {
                Some(union) if union.is_transparent && self.types.record(argument.ty).is_none() => {
                    self.wrapped(argument, ty, spot)?
                }
                _ => self.assigned(argument, ty, spot, "this argument")?,
            };
        }
        Ok(())
    }

    #[cold]
    pub(super) fn miscount(&mut self, spot: Spot, wanted: usize, count: usize, takes_more: bool) -> super::Stop {
        let (amount, bound) = (if count < wanted { "few" } else { "many" }, if takes_more { "at least " } else { "" });
        self.error(spot, format!("too {amount} arguments: the function takes {bound}{wanted}, and is given {count}"))
    }

    /// A scalar as the transparent union `ty`.
    fn wrapped(&mut self, argument: Operand, ty: Ty, spot: Spot) -> Parsed<Operand> {
        let members = self.types.record(ty).map_or(&[][..], |record| self.types.members(record));
        let is_pointer = |ty| self.types.target(ty).is_some();
        let member = members.iter().find(|member| is_pointer(member.ty) == is_pointer(argument.ty)).or(members.first());
        let argument = self.assigned(argument, member.map_or(ty, |member| member.ty), spot, "this argument")?;
        let place = self.temporary_place(ty);
        self.put(Operand::lvalue(Form::Memory(place), argument.ty), argument);
        Ok(Operand::new(Form::Memory(place), self.types.plain(ty)))
    }

    /// A function with the signature that these arguments have: the `entity`, if that is an import, or else any address.
    fn late_callee(&mut self, entity: Option<Entity>, first: usize, result: Ty) -> FunctionId {
        let Context::Body(late) = self.context else { unreachable!("the top level calls nothing") };
        let types = [result].into_iter().chain(self.stacks.arguments[first..].iter().map(|argument| argument.ty));
        let shapes: CallShapes = types.map(|ty| self.types.shape(ty, &self.module.shapes)).collect();
        let is_import = |entity: &Entity| matches!(entity.referent, Some(Referent::Function(id)) if self.module.functions[id].linkage == Linkage::Imported);
        let import = entity.filter(is_import).map(|entity| (entity.name, entity.flags.has(Flags::WEAK)));
        late.function(self.module, self.pp.sources(), import, shapes)
    }

    /// Calls `id`, which is at `callee`.
    fn pass(&mut self, id: FunctionId, callee: Place, first: usize, result: Ty) -> Operand {
        let (module, mut values) = (self.module, SmallVec::<[Value; 32]>::new());
        let (declaration, parameters) = (&module.functions[id], module.parameters_of(id));
        let room = self.types.record(result).is_some().then(|| self.temporary_place(result));
        if let (Some(room), Some(ParameterKind::Result(_))) = (room, parameters.first().map(|it| it.kind)) {
            values.push(self.address(room));
        }
        for position in first..self.stacks.arguments.len() {
            let argument = self.stacks.arguments[position];
            let Form::Memory(mut place) = argument.form else {
                values.push(self.value(argument));
                continue;
            };
            if self.types[argument.ty].size == 0 {
                self.drop_values(argument);
            } else if let ParameterKind::OnStack(_) = parameters[values.len()].kind {
                // A callee that is inlined works on the record itself.
                if declaration.has_body() {
                    let original = std::mem::replace(&mut place, self.temporary_place(argument.ty));
                    self.copy(place, original, argument.ty);
                }
                if self.types[argument.ty].alignment > STACK_ALIGNMENT {
                    self.align_stack();
                }
                values.push(self.address(place));
            } else {
                let (address, start) = (self.address(place), values.len());
                while let Some(&ParameterKind::Piece { record, piece }) =
                    parameters.get(values.len()).map(|it| &it.kind)
                    && (piece.first > 0 || values.len() == start)
                {
                    values.push(self.builder.load_piece(module, address, record, piece));
                }
            }
        }
        if declaration.linkage == Linkage::Indirect {
            values.push(self.address(callee));
        }
        let (address, run) = (room.map(|room| self.address(room)), self.builder.arguments(values.into_iter()));
        let call = self.builder.add(Inst::call(id, declaration.result, run));
        let Some((room, address)) = room.zip(address) else {
            return if result == Ty::VOID { Operand::VOID } else { Operand::value(call, result) };
        };
        self.builder.share();
        if self.types[result].size > 0 {
            self.builder.store_results(module, call, self.types.shape(result, &module.shapes), address);
        }
        Operand::new(Form::Memory(room), result)
    }
}
