//! From lvalues to values, and from one type to another.

use super::operand::{Base, Form, Operand};
use super::{Parsed, Parser};
use crate::front::c::first_value::Static;
use crate::front::c::lex::Spot;
use crate::front::c::scopes::Flags;
use crate::front::c::types::{Ty, TypeKind};
use crate::ir::{BlockKind, Inst, Intrinsic, Op, Type, Value, eval};

impl Parser<'_> {
    /// The operand's value, with a plain type. It is at hand, a test or an address; or else a record or `void`.
    #[inline(always)]
    pub(super) fn rvalue(&mut self, operand: Operand) -> Operand {
        if operand.is_at_hand() & operand.ty.is_simple() {
            Operand { is_lvalue: false, ..operand }
        } else {
            self.fetch(operand)
        }
    }

    #[inline(never)]
    fn fetch(&mut self, Operand { form, ty, .. }: Operand) -> Operand {
        let plain = self.types.plain(ty);
        let form = match (form, self.types[ty].kind) {
            (Form::Memory(place), TypeKind::Array(element, _)) => {
                return Parser::pointer_to(place, self.types.pointer(element.with(ty.qualifiers())));
            }
            (Form::Memory(place), TypeKind::Function(_)) => return Parser::pointer_to(place, self.types.pointer(ty)),
            (Form::Memory(place), TypeKind::Record(index)) => {
                // A copy is no volatile read, so this keeps it from being moved or reused.
                if ty.has(Ty::VOLATILE) || self.types.records[index as usize].inner_qualifiers & Ty::VOLATILE != 0 {
                    let place = self.shared(place);
                    self.intrinsic(Intrinsic::Barrier, place);
                }
                form
            }
            (Form::Memory(_), _) if plain == Ty::VOID => {
                self.drop_values(Operand::new(form, ty));
                Form::Void
            }
            (Form::Memory(place), _)
                if (self.is_in_static || !self.is_in_function())
                    && let Some(form) = self.constant_at(place, plain.machine()) =>
            {
                self.require_support(ty);
                form
            }
            (Form::Memory(place), _) => {
                self.require_support(ty);
                Form::Value(self.load(place, plain.machine(), ty.has(Ty::VOLATILE)))
            }
            (Form::Element(base, index), _) => {
                Form::Value(self.builder.add(Inst::binary(Op::LoadElement, plain.machine(), base, index)))
            }
            (Form::Bits(first, width, place), _) => return self.load_bits(place, first, width, ty),
            (Form::Jumps, _) => self.land(plain.machine()),
            _ => form,
        };
        Operand::new(form, plain)
    }

    /// Refuses to load or store a scalar of a type that sic lacks.
    #[inline]
    pub(super) fn require_support(&mut self, ty: Ty) {
        if let Some(feature) =
            self.types.plain(ty).missing_feature().or(ty.has(Ty::ATOMIC).then_some("`_Atomic` objects"))
        {
            self.refuse(self.spot, feature);
        }
    }

    /// Makes 0 or 1 of the outcomes.
    fn land(&mut self, ty: Type) -> Form {
        let outcomes = self.outcomes.take().expect("jumps have outcomes");
        let (result, end) = (self.builder.temporary(ty), self.builder.new_block(BlockKind::IfEnd));
        for (exits, kind, number) in
            [(outcomes.if_true, BlockKind::IfThen, 1), (outcomes.if_false, BlockKind::IfElse, 0)]
        {
            self.builder.start_at(exits, kind);
            let number = self.builder.constant(ty, number);
            self.builder.store(number, result);
            self.builder.jump(end);
        }
        self.builder.start(end);
        Form::Variable(result, 0)
    }

    /// Of a scalar rvalue.
    #[inline(always)]
    pub(super) fn value(&mut self, operand: Operand) -> Value {
        match operand.form {
            Form::Value(value) => value,
            Form::Variable(variable, _) => self.builder.load(variable, operand.ty.machine()),
            Form::Constant(bits) => self.builder.add_unlisted(Inst::constant(operand.ty.machine(), bits)),
            _ => self.other_value(operand),
        }
    }

    #[inline(never)]
    fn other_value(&mut self, Operand { form, ty, .. }: Operand) -> Value {
        match form {
            Form::Test(test, is_opposite) => {
                let test = if is_opposite { self.builder.add(Inst::unary(Op::Not, Type::Bool, test)) } else { test };
                self.builder.convert(test, Type::Bool, ty.machine())
            }
            Form::Address(place) => {
                let address = self.address(place);
                self.resize(address, Type::Ptr, ty.machine())
            }
            _ => unreachable!("only a scalar rvalue has a value"),
        }
    }

    /// A pointer converts by way of an unsigned number, and a float to a narrow one by way of a wider, as in gcc.
    fn resize(&mut self, value: Value, from: Type, to: Type) -> Value {
        let way = match (from, to) {
            (Type::Ptr, Type::Ptr) => return value,
            (Type::Ptr, _) | (_, Type::Ptr) => Type::U64,
            (Type::F32 | Type::F64, Type::U32) => Type::I64,
            (Type::F32 | Type::F64, _) if to.size() < 4 => Type::I32,
            _ => to,
        };
        let value = self.builder.convert(value, from, way);
        self.builder.convert(value, way, to)
    }

    /// A scalar rvalue, as the plain scalar type `to`. A pointer and a float do not convert.
    #[inline(always)]
    pub(super) fn convert(&mut self, operand: Operand, to: Ty) -> Operand {
        if operand.ty == to { operand } else { self.change_type(operand, to) }
    }

    #[inline(never)]
    fn change_type(&mut self, operand: Operand, to: Ty) -> Operand {
        let (from, machine) = (operand.ty.machine(), to.machine());
        if let Some(feature) = operand.ty.missing_feature().or(to.missing_feature()) {
            self.refuse(self.spot, feature);
        }
        let form = match operand.form {
            Form::Test(..) if to.is_integer() => operand.form,
            _ if to == Ty::BOOL => self.truth(operand).form,
            Form::Constant(bits) => Form::Constant(eval::convert(from, machine, bits)),
            Form::Address(_) if machine.size() == from.size() && !machine.is_float() => operand.form,
            Form::Variable(..) if from == machine => operand.form,
            _ => {
                let value = self.value(operand);
                Form::Value(self.resize(value, from, machine))
            }
        };
        Operand::new(form, to)
    }

    /// Whether a scalar rvalue is not zero, as an `int`.
    #[inline]
    pub(super) fn truth(&mut self, operand: Operand) -> Operand {
        let is_never_null = |base| match base {
            Base::Static(Static::Entity(number)) => !self.scopes.entities[number as usize].flags.has(Flags::WEAK),
            _ => !matches!(base, Base::Value(_)),
        };
        match operand.form {
            Form::Test(..) => Operand { ty: Ty::INT, ..operand },
            Form::Address(place) if is_never_null(place.base) => Operand::int(1),
            _ => self.compute(Op::NotEqual, operand, Operand::constant(0, operand.ty)),
        }
    }

    pub(super) fn is_null(&self, operand: &Operand) -> bool {
        operand.bits() == Some(0) && (operand.ty.is_integer() || self.types.target(operand.ty) == Some(Ty::VOID))
    }

    /// The operand as a `to`, as by an assignment. An error says what it is being made, as in "the result".
    #[inline(always)]
    pub(super) fn assigned(&mut self, operand: Operand, to: Ty, spot: Spot, role: &str) -> Parsed<Operand> {
        let operand = self.rvalue(operand);
        if operand.ty == to && to.is_simple() { Ok(operand) } else { self.assigned_otherwise(operand, to, spot, role) }
    }

    #[inline(never)]
    fn assigned_otherwise(&mut self, operand: Operand, to: Ty, spot: Spot, role: &str) -> Parsed<Operand> {
        let (from, plain) = (operand.ty, self.types.plain(to));
        let (is_pointer, wants_pointer) = (self.types.target(from).is_some(), self.types.target(to).is_some());
        self.spot = spot;
        if (from.is_arithmetic() && plain.is_arithmetic())
            || (is_pointer && (wants_pointer || plain == Ty::BOOL))
            || (wants_pointer && self.is_null(&operand))
        {
            self.require_support(to);
            return Ok(self.convert(operand, plain));
        } else if from == plain && self.types.record(to).is_some() && self.types[to].is_complete {
            return Ok(operand);
        }
        let help =
            ((is_pointer && plain.is_integer()) || (wants_pointer && from.is_integer())).then(|| "add a cast".into());
        let message = match from == plain {
            true => format!("{role} has the incomplete type {}", self.spell(from)),
            false => format!("{role} must be {}, not {}", self.spell(to.unqualified()), self.spell(from)),
        };
        Err(self.error_with_help(spot, message, help))
    }

    pub(super) fn cast(&mut self, operand: Operand, to: Ty, spot: Spot) -> Parsed<Operand> {
        let plain = self.types.plain(to);
        if plain == Ty::VOID {
            self.discard(operand);
            return Ok(Operand::VOID);
        }
        let operand = self.rvalue(operand);
        let is_address = |ty: Ty| ty.is_integer() || self.types.target(ty).is_some();
        if (operand.ty.is_arithmetic() && plain.is_arithmetic()) || (is_address(operand.ty) && is_address(plain)) {
            return Ok(self.convert(operand, plain));
        }
        let fits = |ty: Ty| self.types.are_compatible(ty.unqualified(), operand.ty);
        match self.types.record(to) {
            Some(_) if operand.ty == plain => Ok(operand),
            Some(record)
                if record.is_union && self.types.members(record).iter().any(|it| it.width == 0 && fits(it.ty)) =>
            {
                let place = self.temporary_place(to);
                self.zero(place, self.types[to].size as u32);
                self.put(Operand::lvalue(Form::Memory(place), operand.ty), operand);
                Ok(Operand::new(Form::Memory(place), plain))
            }
            _ => Err(self.error(spot, format!("cannot cast {} to {}", self.spell(operand.ty), self.spell(to)))),
        }
    }

    /// Says that nothing uses the operand. What is volatile is still read.
    #[inline(always)]
    pub(super) fn discard(&mut self, operand: Operand) {
        if !matches!(operand.form, Form::Void | Form::Variable(..) | Form::Constant(_)) {
            self.discard_otherwise(operand);
        }
    }

    fn discard_otherwise(&mut self, mut operand: Operand) {
        if let (Form::Jumps, Some(outcomes)) = (operand.form, self.outcomes.take()) {
            let exits = self.builder.join(outcomes.if_true, outcomes.if_false);
            return self.builder.start_at(exits, BlockKind::IfEnd);
        }
        if operand.ty.has(Ty::VOLATILE) && self.types.is_scalar(operand.ty) {
            operand = self.rvalue(operand);
        }
        self.drop_values(operand);
    }

    pub(super) fn drop_values(&mut self, operand: Operand) {
        operand.values().into_iter().flatten().for_each(|value| self.builder.discard(value));
    }
}
