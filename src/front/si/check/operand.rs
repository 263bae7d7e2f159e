//! What an expression stands for once it is lowered.

use super::types::{Scalar, Type};
use crate::ir::{self, Builder, Inst, Value, VariableId, id};

/// The order matters: two literal expressions combine to the later class, and the first two need no retyping as `int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Class {
    /// Its type is final.
    Typed,
    /// A literal expression whose instructions are already right for `int`, the commonest type. It is made of integers
    /// and binary operators, with one instruction for each node, and so needs no list of them.
    SmallLiteral,
    /// Any other literal expression with no float literal in it.
    IntegerLiteral,
    FloatLiteral,
    /// A bool that exists only as the jumps of a condition.
    Jumps,
    /// The bound that a slicing leaves out.
    OpenBound,
}

/// Where an array or a struct lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Named,
    /// In a struct that lasts only to the end of the statement, and that nothing else can reach.
    Temporary,
    /// A `?:` chooses when it runs.
    Either,
}

#[derive(Clone, Copy)]
pub struct Operand {
    /// A literal expression counts as an `int` until its place gives it a type.
    pub ty: Type,
    /// The scalar, or the address of anything else.
    pub value: Value,
    /// The length of the array or slice.
    pub length: Value,
    /// Its last node, where errors point.
    pub(super) node: u32,
    /// How many untyped instructions belong to the operands below it.
    pub(super) first_untyped: u32,
    pub(super) class: Class,
    pub(super) home: Home,
}

const _: () = assert!(size_of::<Operand>() == 32);

impl Operand {
    pub const ERROR: Operand = Operand::scalar(Scalar::Error, id(0));

    #[inline(always)]
    pub const fn scalar(ty: Scalar, value: Value) -> Operand {
        Operand {
            ty: Type::Scalar(ty),
            value,
            length: id(0),
            node: 0,
            first_untyped: 0,
            class: Class::Typed,
            home: Home::Named,
        }
    }

    /// An array or a slice. Its address and length may get any number of uses.
    #[inline(always)]
    pub fn sequence(builder: &mut Builder, ty: Type, address: Value, length: Value) -> Operand {
        builder.share();
        Operand { ty, value: address, length, ..Operand::ERROR }
    }

    /// A struct. Its address may get any number of uses.
    #[inline]
    pub fn record(builder: &mut Builder, ty: Type, address: Value) -> Operand {
        Operand::sequence(builder, ty, address, address)
    }

    /// The array or struct at `address`.
    #[inline(always)]
    pub fn at(builder: &mut Builder, ty: Type, address: Value) -> Operand {
        let Type::Array { len, .. } = ty else { return Operand::record(builder, ty, address) };
        let length = builder.int(len);
        Operand::sequence(builder, ty, address, length)
    }

    /// An array or slice whose length is known.
    #[inline(always)]
    pub fn with_known_length(builder: &mut Builder, ty: Type, address: Inst, len: u32) -> Operand {
        let (address, length) = (builder.add(address), builder.int(len));
        Operand::sequence(builder, ty, address, length)
    }

    #[inline(always)]
    pub(super) fn with_class(self, class: Class) -> Operand {
        Operand { class, ..self }
    }

    #[inline(always)]
    pub fn is_literal(&self) -> bool {
        matches!(self.class, Class::SmallLiteral | Class::IntegerLiteral | Class::FloatLiteral)
    }

    #[inline(always)]
    pub fn is_error(&self) -> bool {
        self.ty.is_error()
    }

    /// Whether this is a scalar whose final type passes `test`.
    #[inline(always)]
    pub fn is(&self, test: impl FnOnce(Scalar) -> bool) -> bool {
        self.class == Class::Typed && matches!(self.ty, Type::Scalar(scalar) if test(scalar))
    }

    /// Its type, if this is a scalar whose instructions are right for that.
    #[inline(always)]
    pub(super) fn ready_scalar(&self) -> Option<Scalar> {
        match self.ty {
            Type::Scalar(scalar) if self.class <= Class::SmallLiteral => Some(scalar),
            _ => None,
        }
    }
}

/// The two variables that hold a slice.
#[derive(Clone, Copy)]
pub struct SliceVariables {
    pub address: VariableId,
    pub length: VariableId,
}

impl SliceVariables {
    /// `variable` gives one of each type that it is asked for, in the order of a slice's parameters.
    #[inline]
    pub fn new(mut variable: impl FnMut(ir::Type) -> VariableId) -> SliceVariables {
        SliceVariables { address: variable(ir::Type::Ptr), length: variable(ir::Type::I32) }
    }

    #[inline]
    pub fn load(self, builder: &mut Builder, ty: Type) -> Operand {
        let (address, length) = (builder.load(self.address, ir::Type::Ptr), builder.load(self.length, ir::Type::I32));
        Operand::sequence(builder, ty, address, length)
    }

    pub fn store(self, builder: &mut Builder, sequence: Operand) {
        builder.store(sequence.value, self.address);
        builder.store(sequence.length, self.length);
    }
}
