//! What an expression stands for. Instructions are written only when something needs its value, so constants fold and
//! lvalues stay places.

use crate::front::c::first_value::Static;
use crate::front::c::types::Ty;
use crate::front::c::vocabulary::Builtin;
use crate::ir::{LocalArray, Value, VariableId};

/// What an address is counted from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Value(Value),
    Local(LocalArray),
    Static(Static),
    Null,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub base: Base,
    pub offset: i32,
}

impl Place {
    pub const NULL: Place = Place::at(Base::Null);

    #[inline(always)]
    pub const fn at(base: Base) -> Place {
        Place { base, offset: 0 }
    }
}

/// Its kind is a byte of its own, which is quicker to test than one that shares a field.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Form {
    /// The bits of its machine type.
    Constant(u64),
    Value(Value),
    /// With the index of its declaration, if it is an lvalue.
    Variable(VariableId, u32),
    /// A bool, which is an `int` for C; or else its opposite.
    Test(Value, bool),
    /// Control has left by one of the parser's `outcomes`, and there is no current block.
    Jumps,
    /// A pointer, or an integer as wide that has been cast from one.
    Address(Place),
    /// What lies at the place. A struct or a function is always so, even if it is no lvalue.
    Memory(Place),
    /// A scalar, by a base and an index.
    Element(Value, Value),
    /// A bit-field, with its first bit and its width.
    Bits(u8, u8, Place),
    /// Its arguments follow.
    Builtin(Builtin),
    Void,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub form: Form,
    pub ty: Ty,
    pub is_lvalue: bool,
}

const _: () = assert!(size_of::<Operand>() == 24);

impl Operand {
    pub const VOID: Operand = Operand::new(Form::Void, Ty::VOID);

    #[inline(always)]
    pub const fn new(form: Form, ty: Ty) -> Operand {
        Operand { form, ty, is_lvalue: false }
    }

    #[inline(always)]
    pub const fn lvalue(form: Form, ty: Ty) -> Operand {
        Operand { form, ty, is_lvalue: true }
    }

    #[inline(always)]
    pub const fn value(value: Value, ty: Ty) -> Operand {
        Operand::new(Form::Value(value), ty)
    }

    /// Of a plain scalar type, to which `bits` are cut.
    #[inline(always)]
    pub fn constant(bits: u64, ty: Ty) -> Operand {
        Operand::new(Form::Constant(ty.machine().wrap(bits)), ty)
    }

    #[inline(always)]
    pub const fn int(number: i32) -> Operand {
        Operand::new(Form::Constant(number as u64), Ty::INT)
    }

    #[inline(always)]
    pub const fn size(bytes: u64) -> Operand {
        Operand::new(Form::Constant(bytes), Ty::ULONG)
    }

    /// One that is no lvalue, and that waits in `variable`.
    #[inline(always)]
    pub const fn held(variable: VariableId, ty: Ty) -> Operand {
        Operand::new(Form::Variable(variable, 0), ty)
    }

    #[inline(always)]
    pub fn bits(&self) -> Option<u64> {
        if let Form::Constant(bits) = self.form { Some(bits) } else { None }
    }

    /// Whether it is a constant, a value or a variable.
    #[inline(always)]
    pub fn is_at_hand(&self) -> bool {
        matches!(self.form, Form::Constant(_) | Form::Value(_) | Form::Variable(..))
    }

    /// The value that it holds on to, and any second one.
    pub fn values(&self) -> [Option<Value>; 2] {
        match self.form {
            Form::Value(value) | Form::Test(value, _) => [Some(value), None],
            Form::Element(base, index) => [Some(base), Some(index)],
            Form::Address(place) | Form::Memory(place) | Form::Bits(.., place)
                if let Base::Value(base) = place.base =>
            {
                [Some(base), None]
            }
            _ => [None; 2],
        }
    }
}
