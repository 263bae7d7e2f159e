//! The locals that one region of a function leaves to the later ones: those that it declares outside every block.

use super::name_table::{Key, NameTable};
use super::operand::SliceVariables;
use super::scopes::Local;
use super::types::{Scalar, Type};
use crate::ir::{Builder, FirstUse, Module, SharedArray};

#[derive(Clone, Copy)]
pub struct Shared {
    ty: Type,
    /// Of its variable or array in the IR. A slice has the next one too.
    number: u32,
}

/// The shared locals of a whole function, in the order of their declarations.
#[derive(Default)]
pub struct SharedLocals {
    names: NameTable<Shared>,
    pub next_number: u32,
    pub has_arrays: bool,
    pub has_slices: bool,
}

impl SharedLocals {
    /// It fails if a name is declared already.
    pub fn add<'a>(&mut self, locals: impl Iterator<Item = (Key<'a>, Type)> + Clone) -> Option<()> {
        self.names.warm(locals.clone().map(|(key, _)| key));
        for (key, ty) in locals {
            self.names.get(key).is_none().then(|| self.names.push(key, Shared { ty, number: self.next_number }))?;
            self.next_number += numbers_for(ty);
            self.has_arrays |= matches!(ty, Type::Array { .. });
            self.has_slices |= matches!(ty, Type::Slice { .. });
        }
        Some(())
    }
}

/// What a region can see of them.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub locals: &'a SharedLocals,
    /// Of the first that the region itself declares.
    pub first_number: u32,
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
        match self.ty {
            Type::Scalar(ty) => Local::Scalar { ty, variable: builder.import(self.number, ty.machine(), first_use) },
            Type::Slice { element, writable } => {
                let mut numbers = self.number..;
                let variables =
                    SliceVariables::new(|ty| builder.import(numbers.next().unwrap_or(0), ty, FirstUse::Load));
                Local::Slice { element, writable, variables }
            }
            Type::Array { element, len, .. } => {
                let offset = builder.import_array(self.number, element.size() * len, may_be_lent(module, element));
                Local::Array { element, len, offset }
            }
        }
    }
}

/// The type of what a `let` has declared.
pub fn type_of(local: Local) -> Type {
    match local {
        Local::Scalar { ty, .. } => Type::Scalar(ty),
        Local::Slice { element, writable, .. } => Type::Slice { element, writable },
        Local::Array { element, len, .. } => Type::Array { element, writable: true, len },
        Local::Counter { .. } | Local::ArrayParameter { .. } | Local::Error => Type::ERROR,
    }
}

/// Exports `local` as `number`, and returns the next number.
pub fn export(builder: &mut Builder, module: &Module, number: u32, local: Local) -> u32 {
    match local {
        Local::Scalar { variable, .. } => builder.export(number, variable),
        Local::Slice { variables, .. } => {
            (number..).zip(variables.both()).for_each(|(number, it)| builder.export(number, it))
        }
        Local::Array { element, len, offset } => {
            let (size, may_be_lent) = (element.size() * len, may_be_lent(module, element));
            builder.export_array(SharedArray { number, offset, size, may_be_lent });
        }
        Local::Counter { .. } | Local::ArrayParameter { .. } | Local::Error => {}
    }
    number + numbers_for(type_of(local))
}

fn numbers_for(ty: Type) -> u32 {
    if matches!(ty, Type::Slice { .. }) { 2 } else { 1 }
}

fn may_be_lent(module: &Module, element: Scalar) -> bool {
    module.may_lend(crate::ir::ShapeId::of(element.machine()))
}
