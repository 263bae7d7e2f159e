//! Addresses, and loading and storing at them.

use super::Parser;
use super::operand::{Base, Form, Operand, Place};
use crate::front::c::first_value::Static;
use crate::front::c::types::Ty;
use crate::ir::{Inst, Intrinsic, LocalArray, Op, Referent, Type, Value};

/// The frame gives its arrays this much.
pub const FRAME_ALIGNMENT: u32 = 8;

/// Of all of a function's locals together.
pub const MOST_FRAME_BYTES: u64 = 1 << 30;

impl Parser<'_> {
    /// What `target` is in the module. `None` at the top level, whose code is never kept.
    pub(super) fn referent(&self, target: Static) -> Option<Referent> {
        match target {
            Static::Entity(number) => self.scopes.entities[number as usize].referent,
            Static::Local(global) => Some(Referent::Global(global)),
            Static::String(number) => {
                self.is_in_function().then(|| Referent::String(self.module.strings.intern(self.strings.get(number))))
            }
        }
    }

    #[inline]
    fn base_value(&mut self, base: Base) -> Value {
        let inst = match base {
            Base::Value(value) => return value,
            Base::Local(array) => return self.builder.array_address(array),
            Base::Static(target) if let Some(referent) = self.referent(target) => match referent {
                Referent::Function(function) => Inst::function_address(function).with_type(Type::Ptr),
                Referent::Global(global) => Inst::read(Op::GlobalAddress, Type::Ptr, global),
                Referent::String(string) => Inst::string_address(string),
            },
            _ => Inst::constant(Type::Ptr, 0),
        };
        self.builder.add_unlisted(inst)
    }

    /// An index of 32 bits must not be negative.
    #[inline]
    fn constant_index(&mut self, index: i32) -> Value {
        self.builder.constant(if index < 0 { Type::I64 } else { Type::I32 }, index as u64)
    }

    pub(super) fn address(&mut self, Place { base, offset }: Place) -> Value {
        let base = self.base_value(base);
        if offset == 0 {
            return base;
        }
        let offset = self.constant_index(offset);
        self.builder.add(Inst::element(base, offset, 1))
    }

    /// The place that is `bytes` on from `place`.
    #[inline]
    pub(super) fn displaced(&mut self, place: Place, bytes: i64) -> Place {
        if let Some(offset) = i32::try_from(bytes).ok().and_then(|bytes| place.offset.checked_add(bytes)) {
            return Place { offset, ..place };
        }
        let (base, bytes) = (self.address(place), self.builder.constant(Type::I64, bytes as u64));
        Place::at(Base::Value(self.builder.add(Inst::element(base, bytes, 1))))
    }

    /// The base and the index by which a `ty` at `place` is reached.
    #[inline]
    fn element_at(&mut self, place: Place, ty: Type) -> (Value, Value) {
        let shift = ty.size().trailing_zeros();
        match place.offset.trailing_zeros() >= shift {
            true => (self.base_value(place.base), self.constant_index(place.offset >> shift)),
            false => (self.address(place), self.constant_index(0)),
        }
    }

    #[inline]
    pub(super) fn load(&mut self, place: Place, ty: Type, is_volatile: bool) -> Value {
        if is_volatile {
            let address = self.address(place);
            return self.builder.add(Inst::new_intrinsic(Intrinsic::LoadVolatile, ty, address));
        }
        let (base, index) = self.element_at(place, ty);
        self.builder.add(Inst::binary(Op::LoadElement, ty, base, index))
    }

    /// No store is ever removed or moved, so this serves for a volatile one too.
    #[inline]
    pub(super) fn store(&mut self, place: Place, value: Value) {
        let (base, index) = self.element_at(place, self.builder.function().ty(value));
        self.builder.add(Inst::ternary(Op::StoreElement, Type::Void, base, index, value));
    }

    /// Copies a record of type `ty`.
    pub(super) fn copy(&mut self, to: Place, from: Place, ty: Ty) {
        let (shape, to, from) = (self.types.shape(ty, &self.module.shapes), self.address(to), self.address(from));
        if shape.scalar().is_none() {
            self.builder.add(Inst::copy(to, from, shape));
        } else {
            self.builder.share();
        }
    }

    pub(super) fn copy_bytes(&mut self, to: Place, from: Place, size: u32) {
        let (to, from) = (self.address(to), self.address(from));
        self.builder.add(Inst::copy(to, from, self.module.shapes.block(size, 1, &[])));
    }

    pub(super) fn zero(&mut self, place: Place, size: u32) {
        let address = self.address(place);
        self.builder.zero(address, size);
    }

    /// One that gives nothing, with the address of `place` as its operand.
    pub(super) fn intrinsic(&mut self, which: Intrinsic, place: Place) {
        let address = self.address(place);
        self.builder.add(Inst::new_intrinsic(which, Type::Void, address));
    }

    /// Where a pointer, which is an rvalue, points.
    #[inline]
    pub(super) fn pointed_to(&mut self, pointer: Operand) -> Place {
        match pointer.form {
            Form::Address(place) => place,
            Form::Constant(bits) if let Ok(offset) = i32::try_from(bits as i64) => Place { base: Base::Null, offset },
            _ => Place::at(Base::Value(self.value(pointer))),
        }
    }

    #[inline]
    pub(super) fn pointer_to(place: Place, ty: Ty) -> Operand {
        let form = match place {
            Place { base: Base::Null, offset } => Form::Constant(offset as u64),
            Place { base: Base::Value(value), offset: 0 } => Form::Value(value),
            _ => Form::Address(place),
        };
        Operand::new(form, ty)
    }

    /// The room that an array of the frame needs, for an object of that size and alignment.
    pub(super) fn frame_room(&mut self, size: u64, alignment: u32) -> u32 {
        let room = (size + u64::from(alignment.saturating_sub(FRAME_ALIGNMENT))).max(1);
        if room + u64::from(self.builder.function().array_bytes) <= MOST_FRAME_BYTES {
            return room as u32;
        }
        self.refuse(self.spot, "locals that take over 1 GiB in one function");
        1
    }

    /// Where in `array` such an object is.
    #[inline]
    pub(super) fn local_place(&mut self, array: LocalArray, alignment: u32) -> Place {
        if alignment <= FRAME_ALIGNMENT {
            return Place::at(Base::Local(array));
        }
        let last = Place { base: Base::Local(array), offset: (alignment - FRAME_ALIGNMENT) as i32 };
        self.aligned_down(last, alignment)
    }

    pub(super) fn aligned_down(&mut self, place: Place, alignment: u32) -> Place {
        let address = Operand::value(self.address(place), Ty::VOID_POINTER);
        let number = self.convert(address, Ty::ULONG);
        let aligned = self.compute(Op::And, number, Operand::size(u64::from(alignment).wrapping_neg()));
        let aligned = self.convert(aligned, Ty::VOID_POINTER);
        self.pointed_to(aligned)
    }

    /// Room for a `ty` until the end of the statement. It may be used any number of times.
    pub(super) fn temporary_place(&mut self, ty: Ty) -> Place {
        let room = self.frame_room(self.types[ty].size, self.types[ty].alignment);
        let array = self.builder.temporary_array(room);
        let place = self.local_place(array, self.types[ty].alignment);
        self.shared(place)
    }

    /// Says that `place` may be used any number of times.
    #[inline]
    pub(super) fn shared(&mut self, place: Place) -> Place {
        if matches!(place.base, Base::Value(_)) {
            self.builder.share();
        }
        place
    }
}
