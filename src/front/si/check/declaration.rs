//! `let`, with its type and its initialiser.

use super::context::Context;
use super::initialiser::{Initialisers, NOT_A_LIST, refuse_list};
use super::operand::{Home, Operand, SliceVariables};
use super::operands::Operands;
use super::scopes::{Local, Scopes};
use super::temporary;
use super::top_level::MAX_DATA_BYTES;
use super::types::{Scalar, Type};
use super::written::Written;
use crate::front::si::syntax::{Role, Token};
use crate::ir::{LocalArray, Name, ShapeId, Value};

#[derive(Default)]
pub struct Declarations {
    /// The type that is written in the current `let`.
    pub written: Option<Written>,
    /// The array whose elements are being listed.
    listed: Option<Local>,
    /// The size of all the function's arrays and structs so far.
    pub array_bytes: u64,
}

impl Declarations {
    pub fn clear(&mut self) {
        (self.written, self.array_bytes) = (None, 0);
    }

    #[inline]
    pub fn take_written(&mut self) -> Written {
        self.written.take().expect("the parser puts a type first")
    }

    /// The written type, if a local can have it.
    #[inline]
    fn take_type(&mut self, cx: &mut Context, has_initialiser: bool) -> Written {
        let written = self.take_written();
        let is_array = matches!(written.ty, Type::Array { .. }) || (written.length.is_some() && !written.ty.is_error());
        let (message, help) = match written.length {
            _ if !is_array => return written,
            _ if !written.ty.is_writable() => {
                ("a local array cannot be `const`", "declare a constant at the top level")
            }
            Some(_) if has_initialiser => (
                "an array whose length is not constant cannot have an initialiser",
                "it starts as zeros; assign its elements afterwards, or make the length a constant",
            ),
            _ => return written,
        };
        cx.error_with_help(written.at, message, Some(help));
        Written { ty: Type::ERROR, ..written }
    }

    /// Counts `len` of `element` towards the function's limit, and gives their size if they fit.
    fn claim(&mut self, cx: &mut Context, at: u32, element: ShapeId, len: u32) -> Option<u32> {
        let size = u64::from(cx.shapes().size(element)) * u64::from(len);
        if self.array_bytes + size > MAX_DATA_BYTES {
            temporary::too_many_locals(cx, at);
            return None;
        }
        self.array_bytes += size;
        Some(size as u32)
    }

    /// Room for a new array or struct of the `written` type, its size, and what its name will stand for.
    fn declare_room(&mut self, cx: &mut Context, written: Written) -> Option<(LocalArray, u32, Local)> {
        let (element, len) = match written.ty {
            Type::Array { element, len, .. } => (element, len),
            Type::Struct { record, .. } => (record, 1),
            _ => return None,
        };
        let size = self.claim(cx, written.at, element, len)?;
        let room = cx.builder.declare_array(size);
        Some((room, size, Local::in_frame(written.ty, room)))
    }

    /// A `let` with no initialiser.
    pub fn let_zero(&mut self, cx: &mut Context, scopes: &mut Scopes, at: u32, name: Token) {
        let written = self.take_type(cx, false);
        let local = match (written.ty, written.length) {
            (Type::Scalar(ty), _) => {
                let zero = cx.builder.constant(ty.machine(), 0);
                return scopes.declare_scalar(cx, name, ty, zero);
            }
            (Type::Slice { element, .. }, Some(length)) => return allocate(cx, scopes, name, element, length),
            (Type::Slice { .. }, None) => {
                let help = "to declare an array, give its length, as in `[int; 10]`";
                cx.error_with_help(at, "a slice needs an initialiser", Some(help));
                Local::Error
            }
            _ => self.declare_room(cx, written).map_or(Local::Error, |(room, size, local)| {
                let base = cx.builder.array_address(room);
                cx.builder.zero(base, size);
                local
            }),
        };
        scopes.bind(cx, name, local);
    }

    pub fn begin_list(&mut self, cx: &mut Context, initialisers: &mut Initialisers, at: u32) {
        let written = self.take_type(cx, true);
        self.listed = match written.ty {
            Type::Array { .. } => self.declare_room(cx, written).map(|(.., local)| local),
            other => {
                refuse_list(cx, at, other);
                None
            }
        };
        match self.listed {
            Some(Local::Array { element, len, room }) => initialisers.begin_list(room, element, len),
            _ => initialisers.begin_list(cx.builder.temporary_array(0), Scalar::Error.shape(), 0),
        }
    }

    pub fn let_list(&self, cx: &mut Context, scopes: &mut Scopes, name: Token) {
        scopes.bind(cx, name, self.listed.unwrap_or(Local::Error));
    }

    /// A `let` whose initialiser is an expression.
    #[inline]
    pub fn let_value(&mut self, cx: &mut Context, operands: &mut Operands, scopes: &mut Scopes, at: u32, name: Token) {
        let written = self.written.is_some().then(|| self.take_type(cx, true).ty);
        if let Some(Type::Scalar(ty)) = written {
            let value = operands.pop_as(cx, ty);
            return scopes.declare_scalar(cx, name, ty, value);
        }
        let initialiser = pop_initialiser(cx, operands, at, written);
        let local = match initialiser.ty {
            Type::Scalar(ty) => return scopes.declare_scalar(cx, name, ty, initialiser.value),
            Type::Slice { writable, element } | Type::Array { writable, element, .. } => {
                Local::Slice { element, writable, variables: store_slice(cx, name, initialiser), is_allocated: false }
            }
            Type::Struct { record, .. } | Type::Reference { record, .. } => self
                .keep_struct(cx, at, record, initialiser)
                .map_or(Local::Error, |room| Local::Struct { record, room }),
        };
        scopes.bind(cx, name, local);
    }

    /// Most temporaries become the variable where they lie. Any other struct is copied.
    fn keep_struct(&mut self, cx: &mut Context, at: u32, record: ShapeId, value: Operand) -> Option<LocalArray> {
        let size = self.claim(cx, at, record, 1)?;
        let is_result = cx.nodes[value.node as usize].role == Role::Call;
        let may_stay = value.home == Home::Temporary && !(is_result && temporary::suits_registers(cx.shapes(), record));
        let own = cx.builder.whole_array_at(value.value, size).filter(|_| may_stay);
        let room = own.unwrap_or_else(|| {
            let room = temporary::make_room(cx, at, record);
            temporary::fill(cx, room, value);
            room
        });
        cx.builder.keep_array(room);
        Some(room)
    }
}

/// Pops the initialiser of a `let` that has no type written, or any but a scalar's.
fn pop_initialiser(cx: &mut Context, operands: &mut Operands, at: u32, written: Option<Type>) -> Operand {
    let operand = match written {
        None => match operands.pop_settled(cx) {
            void if void.ty == Type::Scalar(Scalar::Void) => operands.reject(cx, void, "a value", None),
            operand => operand,
        },
        Some(Type::Array { .. }) => {
            let help = "arrays are not copied; a slice, as in `let s = array;`, refers to one";
            cx.error_with_help(at, NOT_A_LIST, Some(help));
            operands.pop_fitted(cx, Type::ERROR)
        }
        Some(ty) => match operands.pop_fitted(cx, ty) {
            error if error.is_error() => error,
            operand => Operand { ty, ..operand },
        },
    };
    if operand.home != Home::Named && operand.ty.is_sequence() {
        let help = "keep the struct in a variable with `let`, and take the slice from that";
        cx.error_with_help(
            operand.node,
            "a slice cannot refer to a temporary, which ends with its statement",
            Some(help),
        );
        return operands.abandon(operand);
    }
    operand
}

fn store_slice(cx: &mut Context, name: Token, sequence: Operand) -> SliceVariables {
    let variables = SliceVariables::new(|ty| cx.builder.declare_among_others(Name::borrowed(name.span(cx.file)), ty));
    variables.store(cx.builder, sequence);
    variables
}

/// Declares an array whose length is not constant.
fn allocate(cx: &mut Context, scopes: &mut Scopes, name: Token, element: ShapeId, length: Value) {
    let (ty, address) = (Type::Slice { writable: true, element }, scopes.allocations.allocate(cx, element, length));
    let elements = Operand::sequence(cx.builder, ty, address, length);
    let variables = store_slice(cx, name, elements);
    scopes.add_allocation(cx, variables.address);
    scopes.bind(cx, name, Local::Slice { element, writable: true, variables, is_allocated: true });
}
