//! Carries out an initialiser: as the bytes of a static, or as stores to the frame.

use std::collections::BTreeMap;

use super::operand::{Base, Form, Operand, Place};
use super::{Context, Parsed, Parser};
use crate::front::c::declare::zeroed_global;
use crate::front::c::first_value::{FirstValue, Static};
use crate::front::c::lex::{Kind, Spot, Token};
use crate::front::c::scopes::{Definition, Denotes, Entity};
use crate::front::c::types::{Length, Member, Ty, Types};
use crate::ir::{GlobalId, Inst, Name, Op, Pointer, Referent, Type, eval};

pub enum Target {
    /// With how many instructions there were before the current item.
    Static(FirstValue, usize),
    Frame(Place),
}

/// An object that is being given its first value.
pub struct Filling {
    pub target: Target,
    /// Which member each union has been given, by its offset and its type, unless that is its first.
    pub chosen: BTreeMap<(u32, Ty), u32>,
    /// How many ranges wait to be given the value of their first elements.
    pub ranges: u32,
    /// Nothing has been given from here on.
    pub reach: u32,
    /// Whether it starts as zeros. One that is given a single value need not.
    is_zeroed: bool,
    /// Every byte up to here has been given.
    covered: u32,
    /// Of the array that has no length of its own: how many elements it has been given, and where they end.
    length: u32,
    end: u32,
}

impl Filling {
    fn new(target: Target, is_zeroed: bool) -> Filling {
        Filling { target, is_zeroed, chosen: BTreeMap::new(), ranges: 0, reach: 0, covered: 0, length: 0, end: 0 }
    }

    pub fn lengthen(&mut self, length: u32, end: u32) {
        (self.length, self.end) = (self.length.max(length), self.end.max(end));
    }

    #[inline]
    fn note_given(&mut self, offset: u32, size: u32) {
        self.reach = self.reach.max(offset + size);
        self.covered += if self.covered == offset { size } else { 0 };
    }
}

/// The keys of [`Filling::chosen`] for those bytes.
fn offsets(start: u32, size: u32) -> std::ops::Range<(u32, Ty)> {
    (start, Ty::VOID)..(start + size, Ty::VOID)
}

impl Parser<'_> {
    /// Makes `part` zeros again.
    pub(super) fn clear(&mut self, filling: &mut Filling, Member { offset, ty, .. }: Member) {
        let size = (self.types[ty].size as u32).min(filling.reach.saturating_sub(offset));
        // A union around it may start at the same offset.
        let is_around = |union: Ty| {
            self.stacks
                .levels
                .iter()
                .rev()
                .take_while(|it| it.whole.offset == offset)
                .any(|it| it.whole.ty.unqualified() == union)
        };
        let is_within = |&(at, union): &(u32, Ty), _: &mut u32| at > offset || !is_around(union);
        filling.chosen.extract_if(offsets(offset, size), is_within).for_each(drop);
        match &mut filling.target {
            _ if size == 0 => {}
            Target::Static(value, _) => value.overwrite(offset, size).fill(0),
            &mut Target::Frame(place) => {
                let place = self.displaced(place, offset.into());
                self.zero(place, size);
            }
        }
    }

    /// Copies the `size` bytes at `offset` to the `count` places that follow. Each copy doubles what there is.
    pub(super) fn repeat(&mut self, filling: &mut Filling, offset: u32, size: u32, count: u32) {
        let (mut done, all) = (size, size * (count + 1));
        while done < all {
            let step = done.min(all - done);
            match &mut filling.target {
                Target::Static(value, _) => value.copy_within(offset, offset + done, step),
                &mut Target::Frame(place) => {
                    let (from, to) =
                        (self.displaced(place, offset.into()), self.displaced(place, (offset + done).into()));
                    self.copy_bytes(to, from, step);
                }
            }
            done += step;
        }
        filling.reach = filling.reach.max(offset + all);
        filling.chosen.extract_if(offsets(offset + size, all - size), |_, _| true).for_each(drop);
        let first: Vec<_> =
            filling.chosen.range(offsets(offset, size)).map(|(&key, &position)| (key, position)).collect();
        for ((at, union), position) in first {
            filling.chosen.extend((1..=count).map(|copy| ((at + copy * size, union), position)));
        }
    }

    pub(super) fn literal_value(&self, source: Static) -> Option<&FirstValue> {
        self.stacks.literal.as_ref().filter(|(newest, _)| *newest == source).map(|(_, value)| value)
    }

    pub(super) fn give(&mut self, filling: &mut Filling, part: Member, operand: Operand, spot: Spot) -> Parsed {
        if let Some((element, length)) = self.types.element(part.ty) {
            return self.give_array(filling, part, (self.types[element].size, length), operand, spot);
        } else if part.offset >= filling.reach
            && filling.is_zeroed
            && operand.bits() == Some(0)
            && operand.ty == Ty::INT
            && self.types.is_scalar(part.ty)
            && self.has_made_no_code(filling)
        {
            // So `{0}` suits even a type that sic lacks.
            return Ok(());
        }
        let (operand, size) =
            (self.assigned(operand, part.ty, spot, "this initialiser")?, self.types[part.ty].size as u32);
        let needs_no_code = self.has_made_no_code(filling);
        let is_constant = match &mut filling.target {
            Target::Static(value, _) => needs_no_code && self.write(value, part, operand),
            &mut Target::Frame(place) => {
                let place = self.displaced(place, part.offset.into());
                let form =
                    if part.width > 0 { Form::Bits(part.first_bit, part.width, place) } else { Form::Memory(place) };
                self.put(Operand::lvalue(form, part.ty), operand);
                true
            }
        };
        match part.width {
            0 => filling.note_given(part.offset, size),
            _ => filling.reach = filling.reach.max(part.offset + u32::from(part.first_bit + part.width).div_ceil(8)),
        }
        if is_constant || self.refusal.is_some() {
            Ok(())
        } else {
            Err(self.error(spot, "the first value of a static must be a constant"))
        }
    }

    fn has_made_no_code(&self, filling: &Filling) -> bool {
        !matches!(filling.target, Target::Static(_, code) if self.builder.function().insts.len() != code)
    }

    /// Says whether `operand` is known before the program runs.
    #[inline]
    fn write(&self, value: &mut FirstValue, part: Member, operand: Operand) -> bool {
        let size = self.types[part.ty].size as u32;
        match operand.form {
            Form::Constant(bits) if part.width > 0 => value.set_bits(part, bits),
            Form::Constant(bits) => {
                value.overwrite(part.offset, size.min(8)).copy_from_slice(&bits.to_le_bytes()[..size.min(8) as usize])
            }
            Form::Address(Place { base: Base::Static(target), offset }) if part.width == 0 => {
                value.overwrite(part.offset, size).fill(0);
                value.pointers.insert(part.offset, (target, offset));
            }
            Form::Memory(Place { base: Base::Static(source), offset: 0 })
                if let Some(source) = self.constant_value(source) =>
            {
                value.copy_from(source, part.offset, size);
            }
            _ => return false,
        }
        true
    }

    /// That of the newest literal or, as in gcc, of a `const` object.
    fn constant_value(&self, source: Static) -> Option<&FirstValue> {
        self.literal_value(source).or_else(|| {
            let (Context::TopLevel(definitions), Static::Entity(number)) = (&self.context, source) else { return None };
            let Entity { definition: Definition::Given(value), ty, .. } = self.scopes.entities[number as usize] else {
                return None;
            };
            (ty.has(Ty::CONST) && !ty.has(Ty::VOLATILE) && self.types.function_type(ty).is_none())
                .then(|| definitions.values.get(value as usize))?
        })
    }

    /// The scalar that a `const` object has at `place`, for the first value of another.
    #[cold]
    pub(super) fn constant_at(&self, place: Place, ty: Type) -> Option<Form> {
        let (Base::Static(source), Ok(offset)) = (place.base, u32::try_from(place.offset)) else { return None };
        let Some(value) = self.constant_value(source) else {
            let bytes = match source {
                Static::String(number) => self.strings.get(number),
                _ => {
                    let Referent::Global(global) = self.referent(source)? else { return None };
                    self.module.globals.get(global).filter(|it| !it.writable)?;
                    self.module.data_of(global)
                }
            };
            return Some(Form::Constant(eval::read(ty, bytes, offset as usize).unwrap_or(0)));
        };
        match value.pointers.range(offset.saturating_sub(7)..offset + ty.size()).next() {
            None => Some(Form::Constant(eval::read(ty, &value.bytes, offset as usize).unwrap_or(0))),
            Some((&at, &(target, addend))) => (at == offset && ty == Type::Ptr)
                .then_some(Form::Address(Place { base: Base::Static(target), offset: addend })),
        }
    }

    /// From a string or a literal. The zero at a string's end may be left out.
    fn give_array(
        &mut self,
        filling: &mut Filling,
        part: Member,
        (step, length): (u64, Length),
        source: Operand,
        spot: Spot,
    ) -> Parsed {
        let Form::Memory(from @ Place { base: Base::Static(target), .. }) = source.form else {
            unreachable!("it fills the whole")
        };
        let (given, room) = (
            self.types[source.ty].size,
            if length == Length::Unknown { Types::MAX_SIZE - u64::from(part.offset) } else { self.types[part.ty].size },
        );
        if given > room + step || (given > room && length == Length::Unknown) {
            return Err(self.error(spot, format!("this string is too long for {}", self.spell(part.ty))));
        }
        let size = given.min(room) as u32;
        self.clear(filling, part);
        match (&mut filling.target, target) {
            _ if size == 0 => {}
            (Target::Static(value, _), Static::String(number)) => {
                value.overwrite(part.offset, size).copy_from_slice(&self.strings.get(number)[..size as usize]);
            }
            (Target::Static(value, _), _) => {
                value.copy_from(self.literal_value(target).expect("it is the newest"), part.offset, size)
            }
            (&mut Target::Frame(place), _) => {
                let to = self.displaced(place, part.offset.into());
                self.copy_bytes(to, from, size);
            }
        }
        if length == Length::Unknown {
            filling.lengthen(size / step.max(1) as u32, part.offset + size);
        }
        filling.note_given(part.offset, size);
        Ok(())
    }

    /// Reads the initialiser of `name`, and gives the type that it then has.
    fn fill_object(&mut self, filling: &mut Filling, ty: Ty, name: Token) -> Parsed<Ty> {
        let open = self.types.element(ty).filter(|(_, length)| *length == Length::Unknown);
        if self.types[ty].is_variable {
            return Err(self.error(name.spot, "an array of a variable length cannot have an initialiser"));
        } else if open.is_none() {
            self.require_object(ty, name)?;
        }
        self.fill(filling, ty)?;
        open.map_or(Ok(ty), |(element, _)| self.array_of(element, Length::Known(filling.length.into()), name.spot))
    }

    /// Reads the initialiser of a static, which may complete its type.
    pub(super) fn first_value(&mut self, ty: &mut Ty, name: Token) -> Parsed<FirstValue> {
        let (mut filling, outer) = (
            Filling::new(Target::Static(FirstValue::default(), 0), true),
            std::mem::replace(&mut self.is_in_static, true),
        );
        *ty = self.fill_object(&mut filling, *ty, name)?;
        self.is_in_static = outer;
        let Target::Static(mut value, _) = filling.target else { unreachable!("it was made so") };
        // A flexible array adds to the size of its struct.
        if self.types.record(*ty).is_some() {
            value.overwrite(filling.end, 0);
        }
        Ok(value)
    }

    pub(super) fn define_global(&mut self, id: GlobalId, name: Name, (ty, alignment): (Ty, u32), value: &FirstValue) {
        let mut global = zeroed_global(self.types, name, ty, value.bytes.len() as u64, alignment);
        let referent = |target| self.referent(target).expect("a function sees only what is declared");
        let pointers: Vec<_> = value
            .pointers
            .iter()
            .map(|(&offset, &(target, addend))| Pointer { offset, referent: referent(target), addend })
            .collect();
        global.writable |= !pointers.is_empty();
        let mut bytes = std::borrow::Cow::from(if value.is_zero() { &[][..] } else { &value.bytes });
        if !value.is_zero() && bytes.len() != global.size() as usize {
            bytes.to_mut().resize(global.size() as usize, 0);
        }
        self.module.define_late_global(id, global, &bytes, &pointers);
    }

    pub(super) fn nameless_static(&mut self, ty: Ty, value: FirstValue, spot: Spot) -> Static {
        let target = if let Context::TopLevel(definitions) = &mut self.context {
            let (number, definition) =
                (self.scopes.entities.len() as u32, Definition::Given(definitions.values.len() as u32));
            definitions.values.push(value.clone());
            let entity = Entity::new(self.made_name(format!("literal.{number}").as_bytes(), spot), spot, ty);
            self.scopes.entities.push(Entity {
                is_internal: true,
                definition,
                size: value.bytes.len() as u64,
                ..entity
            });
            Static::Entity(number)
        } else {
            let global = self.reserve_global(spot);
            self.define_global(global, self.made_name(b"literal", spot), (ty, 1), &value);
            Static::Local(global)
        };
        self.stacks.literal = Some((target, value));
        target
    }

    /// Its `{` is next.
    pub(super) fn compound_literal(&mut self, mut ty: Ty) -> Parsed<Operand> {
        self.nested(|parser| {
            let brace = parser.token;
            if parser.is_in_function() && !parser.is_in_static {
                parser.function.has_outermost_literal |= parser.scopes.depth == 1;
                return parser.initialised_local(None, ty, parser.types[ty].alignment, brace);
            }
            let value = parser.first_value(&mut ty, brace)?;
            Ok(Operand::lvalue(
                Form::Memory(Place::at(Base::Static(parser.nameless_static(ty, value, brace.spot)))),
                ty,
            ))
        })
    }

    /// Reads the initialiser of an object in the frame, which has the `declaration` unless it is a literal.
    pub(super) fn initialised_local(
        &mut self,
        declaration: Option<u32>,
        ty: Ty,
        alignment: u32,
        name: Token,
    ) -> Parsed<Operand> {
        let (first, is_sized) = (self.builder.function().insts.len(), self.types[ty].is_complete);
        let array = if is_sized { self.frame_array(ty, alignment) } else { self.builder.open_array() };
        declaration
            .into_iter()
            .for_each(|index| self.scopes.declared[index as usize].denotes = Denotes::Memory(array, alignment));
        let place = self.local_place(array, alignment);
        if !matches!(place.base, Base::Local(_)) {
            // Its address is a value, which must outlast any loop in a statement expression.
            self.builder.leave_lowered();
        }
        let zeroing = (self.at(Kind::LeftBrace) || self.types.element(ty).is_some()).then(|| {
            let (address, bytes) = (self.address(place), self.builder.constant(Type::U64, 0));
            [address, bytes, self.builder.add(Inst::binary(Op::Zero, Type::Void, address, bytes))]
        });
        let mut filling = Filling::new(Target::Frame(place), zeroing.is_some());
        let ty = self.fill_object(&mut filling, ty, name)?;
        let size = self.types[ty].size;
        if is_sized && filling.length > 0 {
            return Err(self.error(name.spot, "only a static may have an initialiser for its flexible array"));
        } else if !is_sized {
            let room = self.frame_room(size, alignment);
            self.avoid_earlier_arrays();
            self.builder.close_array(array, room, first);
        }
        match zeroing {
            Some(code) if u64::from(filling.covered) == size && matches!(place.base, Base::Local(_)) => {
                code.into_iter().for_each(|value| self.builder.remove(value));
            }
            Some([_, bytes, _]) => self.builder.set_constant(bytes, Type::U64, size),
            None => {}
        }
        declaration.into_iter().for_each(|index| self.scopes.declared[index as usize].ty = ty);
        Ok(Operand::lvalue(Form::Memory(place), ty))
    }
}
