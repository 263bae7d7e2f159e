//! The locals that one region of a function leaves to the later ones: those that it declares outside every block.

use super::operand::SliceVariables;
use super::scopes::Local;
use super::top_level::MAX_DATA_BYTES;
use super::types::{Scalar, Type};
use crate::front::name_table::{Key, NameTable};
use crate::ir::{Builder, FirstUse, Module, ShapeId, Shapes};

/// What a `let` has declared. There may be a million, so it is smaller than a [`Type`].
#[derive(Clone, Copy)]
pub enum Declared {
    Whole(ShapeId),
    Slice { element: ShapeId, writable: bool, is_allocated: bool },
}

#[derive(Clone, Copy)]
pub struct Shared {
    declared: Declared,
    /// Of its variable or array in the IR. A slice has the next one too.
    number: u32,
}

/// The arrays of a run-time length that regions have left in scope.
#[derive(Clone, Copy, Default)]
pub struct Allocated {
    pub count: u32,
    /// The number of the variable that holds the newest one's address.
    pub newest: u32,
}

/// The shared locals of a whole function, in the order of their declarations.
#[derive(Default)]
pub struct SharedLocals {
    names: NameTable<Shared>,
    pub next_number: u32,
    pub allocated: Allocated,
    array_bytes: u64,
    pub has_arrays: bool,
    pub has_slices: bool,
}

impl SharedLocals {
    /// It fails if a name is declared already, or the function passes its limit.
    pub fn add<'a>(
        &mut self,
        shapes: &Shapes,
        locals: impl Iterator<Item = (Key<'a>, Declared)> + Clone,
    ) -> Option<()> {
        self.names.warm(locals.clone().map(|(key, _)| key));
        for (key, declared) in locals {
            let number = self.next_number;
            self.names.get(key).is_none().then(|| self.names.push(key, Shared { declared, number }))?;
            self.next_number += 1;
            match declared {
                Declared::Whole(shape) if shape.scalar().is_some() => {}
                Declared::Whole(shape) => {
                    (self.has_arrays, self.array_bytes) = (true, self.array_bytes + u64::from(shapes.size(shape)));
                }
                Declared::Slice { is_allocated, .. } => {
                    (self.has_slices, self.next_number) = (true, self.next_number + 1);
                    if is_allocated {
                        self.allocated = Allocated { count: self.allocated.count + 1, newest: number };
                    }
                }
            }
        }
        (self.array_bytes <= MAX_DATA_BYTES).then_some(())
    }
}

/// What a region can see of them.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub locals: &'a SharedLocals,
    /// Of the first that the region itself declares.
    pub first_number: u32,
    pub allocated: Allocated,
}

impl Earlier<'_> {
    #[inline]
    pub fn get(self, key: Key) -> Option<Shared> {
        self.locals.names.get(key).copied().filter(|shared| shared.number < self.first_number)
    }
}

impl Shared {
    #[inline]
    pub fn import(self, builder: &mut Builder, module: &Module, first_use: FirstUse) -> Local {
        match self.declared {
            Declared::Whole(shape) if let Some(ty) = Scalar::of_shape(shape) => {
                Local::Scalar { ty, variable: builder.import(self.number, ty.machine(), first_use) }
            }
            Declared::Whole(shape) => {
                let room = builder.import_array(self.number, module.shapes.size(shape), module.may_lend(shape));
                Local::in_frame(Type::of(&module.shapes, shape, true), room)
            }
            Declared::Slice { element, writable, is_allocated } => {
                let mut numbers = self.number..;
                let variables =
                    SliceVariables::new(|ty| builder.import(numbers.next().unwrap_or(0), ty, FirstUse::Load));
                Local::Slice { element, writable, variables, is_allocated }
            }
        }
    }
}

impl Declared {
    pub fn of(shapes: &Shapes, local: Local) -> Declared {
        let shape = match local {
            Local::Slice { element, writable, is_allocated, .. } => {
                return Declared::Slice { element, writable, is_allocated };
            }
            Local::Scalar { ty, .. } => Some(ty.shape()),
            Local::Array { element, len, .. } => shapes.array(element, len),
            Local::Struct { record, .. } => Some(record),
            Local::Counter { .. } | Local::ArrayParameter { .. } | Local::StructParameter { .. } | Local::Error => None,
        };
        Declared::Whole(shape.unwrap_or(Scalar::Error.shape()))
    }
}

/// Exports `local` as `number`, and returns the next number.
pub fn export(builder: &mut Builder, module: &Module, number: u32, local: Local) -> u32 {
    match local {
        Local::Scalar { variable, .. } => builder.export(number, variable),
        Local::Slice { variables, .. } => {
            builder.export(number, variables.address);
            builder.export(number + 1, variables.length);
            return number + 2;
        }
        Local::Array { element: shape, room, .. } | Local::Struct { record: shape, room } => {
            builder.export_array(number, room, module.may_lend(shape));
        }
        Local::Counter { .. } | Local::ArrayParameter { .. } | Local::StructParameter { .. } | Local::Error => {}
    }
    number + 1
}
