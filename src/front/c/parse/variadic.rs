//! Further arguments, and System V's `va_list`.

use super::operand::{Base, Form, Operand, Place};
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, Spot};
use crate::front::c::types::{Class, Ty};
use crate::ir::{BlockKind, LocalArray, Op, Parameter, ParameterKind, VariableId, id};

/// The members of a `va_list`, by their offsets. The first two say where the next of their kind of register is saved.
const NEXT_INTEGER: i64 = 0;
const NEXT_FLOAT: i64 = 4;
const STACK: i64 = 8;
const SAVED: i64 = 16;

/// The registers of one kind, as they are saved.
struct Bank {
    class: Class,
    member: i64,
    step: u32,
    end: u32,
}

const BANKS: [Bank; 2] = [
    Bank { class: Class::Integer, member: NEXT_INTEGER, step: 8, end: 6 * 8 },
    Bank { class: Class::Float, member: NEXT_FLOAT, step: 16, end: 6 * 8 + 8 * 16 },
];

/// Where a function has its further arguments.
#[derive(Clone, Copy)]
pub struct Further {
    saved: LocalArray,
    /// For each bank, the offset of the first register that holds one.
    starts: [u32; 2],
    stack: VariableId,
}

impl Parser<'_> {
    pub(super) fn save_further_arguments(&mut self, parameters: &[Parameter]) {
        let (saved, mut starts) = (self.builder.declare_array(BANKS[1].end), BANKS.map(|bank| bank.end));
        for (number, spare) in parameters.iter().enumerate().rev().filter(|(_, it)| it.kind == ParameterKind::Spare) {
            let (bank, value) = (usize::from(spare.ty.is_float()), self.builder.load(id(number as u32), spare.ty));
            starts[bank] -= BANKS[bank].step;
            self.store(Place { base: Base::Local(saved), offset: starts[bank] as i32 }, value);
        }
        self.function.further = Some(Further { saved, starts, stack: id(parameters.len() as u32 - 1) });
    }

    /// Where the `va_list` is that an rvalue has come from.
    fn list(&mut self, list: Operand, spot: Spot) -> Parsed<Place> {
        if self.types.target(list.ty).map(Ty::unqualified) != Some(Ty::VA_LIST_ELEMENT) {
            return Err(self.error(spot, format!("expected a `va_list`, not {}", self.spell(list.ty))));
        }
        let place = self.pointed_to(list);
        Ok(self.shared(place))
    }

    fn list_member(&mut self, list: Place, offset: i64) -> Operand {
        Operand::lvalue(
            Form::Memory(self.displaced(list, offset)),
            if offset < STACK { Ty::UINT } else { Ty::CHAR_POINTER },
        )
    }

    fn read_list(&mut self, list: Place, offset: i64) -> Operand {
        let member = self.list_member(list, offset);
        self.rvalue(member)
    }

    fn write_list(&mut self, list: Place, offset: i64, value: Operand) {
        let member = self.list_member(list, offset);
        self.put(member, value);
    }

    pub(super) fn start_arguments(&mut self, first: usize, spot: Spot) -> Parsed {
        let [list, last] = self.take_arguments(first, spot)?;
        let Some(Further { saved, starts, stack }) = self.function.further else {
            return Err(self.error(spot, "`va_start` needs a function whose parameters end in `...`"));
        };
        self.discard(last);
        let (list, saved) =
            (self.list(list, spot)?, Parser::pointer_to(Place::at(Base::Local(saved)), Ty::CHAR_POINTER));
        let [integers, floats] = starts.map(|start| Operand::constant(start.into(), Ty::UINT));
        let members = [
            (NEXT_INTEGER, integers),
            (NEXT_FLOAT, floats),
            (STACK, Operand::held(stack, Ty::CHAR_POINTER)),
            (SAVED, saved),
        ];
        members.into_iter().for_each(|(offset, value)| self.write_list(list, offset, value));
        Ok(())
    }

    pub(super) fn copy_arguments(&mut self, first: usize, spot: Spot) -> Parsed {
        let [to, from] = self.take_arguments(first, spot)?;
        let (to, from) = (self.list(to, spot)?, self.list(from, spot)?);
        self.copy(to, from, Ty::VA_LIST_ELEMENT);
        Ok(())
    }

    /// What is within the brackets of `va_arg`.
    pub(super) fn next_argument(&mut self) -> Parsed<Operand> {
        let (spot, list) = (self.token.spot, self.item()?);
        let list = self.rvalue(list);
        let list = self.list(list, spot)?;
        self.expect(Kind::Comma)?;
        let (spot, ty) = (self.token.spot, self.type_name()?);
        let (ty, size) = (self.types.plain(ty), self.types[ty].size);
        let classes = match self.types.record(ty) {
            Some(record) if self.types[ty].is_complete => record.passing.classes(size),
            _ if self.types.is_scalar(ty) => {
                Some([if ty.is_floating() { Class::Float } else { Class::Integer }, Class::Neither])
            }
            _ => return Err(self.error(spot, format!("no argument can have the type {}", self.spell(ty)))),
        };
        self.types.missing_for_passing(ty).into_iter().for_each(|feature| self.refuse(spot, feature));
        self.builder.share();
        let place = match classes {
            Some([Class::Neither, Class::Neither]) => self.temporary_place(ty),
            Some(classes) => self.take_from_either(list, ty, classes, spot)?,
            None => self.take_from_stack(list, ty),
        };
        Ok(self.rvalue(Operand::new(Form::Memory(place), ty)))
    }

    fn take_from_stack(&mut self, list: Place, ty: Ty) -> Place {
        let (next, alignment) = (self.read_list(list, STACK), self.types[ty].alignment);
        let mut place = self.pointed_to(next);
        if alignment > 8 {
            place = self.displaced(place, (alignment - 1).into());
            place = self.aligned_down(place, alignment);
        }
        let after = self.displaced(place, self.types[ty].size.next_multiple_of(8) as i64);
        self.write_list(list, STACK, Parser::pointer_to(after, Ty::CHAR_POINTER));
        place
    }

    /// It is in registers if enough of each kind were left.
    fn take_from_either(&mut self, list: Place, ty: Ty, classes: [Class; 2], spot: Spot) -> Parsed<Place> {
        let mut lacking = None;
        for bank in BANKS.iter().filter(|bank| classes.contains(&bank.class)) {
            let needed = classes.iter().filter(|&&class| class == bank.class).count() as u32 * bank.step;
            let next = self.read_list(list, bank.member);
            let has_room = self.compute(Op::LessEqual, next, Operand::constant((bank.end - needed).into(), Ty::UINT));
            let outcomes = self.branch(has_room);
            lacking = Some(lacking.map_or(outcomes.if_false, |earlier| self.builder.join(earlier, outcomes.if_false)));
            self.builder.start_at(outcomes.if_true, BlockKind::IfThen);
        }
        let place = if classes[1] == Class::Neither {
            self.take_register(list, classes[0], spot)?
        } else {
            let room = self.builder.temporary_array(2 * 16);
            let room = self.local_place(room, self.types[ty].alignment);
            for (class, offset) in classes.into_iter().zip([0, 8]).filter(|(class, _)| *class != Class::Neither) {
                let (to, from) = (self.displaced(room, offset), self.take_register(list, class, spot)?);
                self.copy_bytes(to, from, 8);
            }
            room
        };
        let (address, end) =
            (self.hold(Parser::pointer_to(place, Ty::CHAR_POINTER)), self.builder.new_block(BlockKind::IfEnd));
        self.builder.jump(end);
        self.builder.start_at(lacking.expect("it takes a register"), BlockKind::IfElse);
        let place = self.take_from_stack(list, ty);
        self.set(address, Parser::pointer_to(place, Ty::CHAR_POINTER));
        self.builder.fall_into(end);
        Ok(self.pointed_to(address))
    }

    fn take_register(&mut self, list: Place, class: Class, spot: Spot) -> Parsed<Place> {
        let bank = &BANKS[usize::from(class == Class::Float)];
        let (saved, next) = (self.read_list(list, SAVED), self.read_list(list, bank.member));
        let after = self.compute(Op::Add, next, Operand::constant(bank.step.into(), Ty::UINT));
        self.write_list(list, bank.member, after);
        let pointer = self.advanced(saved, next, false, spot)?;
        Ok(self.pointed_to(pointer))
    }
}
