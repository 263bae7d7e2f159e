//! `let`, with its type and its initialiser, and parameters.

use super::constant::Constants;
use super::context::Context;
use super::element::{self, local_array_address};
use super::operand::{Operand, SliceVariables};
use super::operands::Operands;
use super::scopes::{Local, Scopes};
use super::top_level::MAX_DATA_BYTES;
use super::types::{Scalar, Type};
use crate::front::si::syntax::{Kind, Node, Token};
use crate::ir::{self, FunctionId, Inst, Name, Op, id};
use crate::support::source::{Problem, Span};

#[derive(Default)]
pub struct Declarations {
    /// The type that is written in the current `let`.
    written: Option<Type>,
    list: List,
    /// The size of all the function's arrays so far.
    pub array_bytes: u64,
}

/// The local array whose elements are being listed.
#[derive(Clone, Copy, Default)]
struct List {
    element: Scalar,
    offset: u32,
    len: u32,
    listed: u32,
    bracket: Span,
}

impl Declarations {
    pub fn clear(&mut self) {
        (self.written, self.array_bytes) = (None, 0);
    }

    fn take_written(&mut self) -> Type {
        self.written.take().expect("the parser puts a type first")
    }

    #[inline]
    pub fn type_name(&mut self, cx: &mut Context, name: Token) {
        self.written = Some(Type::Scalar(Scalar::of_value(cx.file, name, cx.problems)));
    }

    pub fn slice_type(&mut self, node: Node) {
        let element = self.take_written().scalar();
        self.written = Some(Type::Slice { element, writable: node.kind == Kind::LeftBracket });
    }

    pub fn array_type(
        &mut self,
        cx: &mut Context,
        operands: &mut Operands,
        constants: &mut Constants,
        at: u32,
        node: Node,
    ) {
        let mut element = self.take_written().scalar();
        let len = constants.end_length(cx, operands);
        if node.kind != Kind::LeftBracket {
            cx.error_with_help(at, "a local array cannot be `const`", Some("declare a constant at the top level"));
            element = Scalar::Error;
        } else if self.array_bytes + u64::from(len.unwrap_or(0)) * u64::from(element.size()) > MAX_DATA_BYTES {
            cx.error(at, "this function's locals take more than 1 GiB");
            element = Scalar::Error;
        }
        let (element, len) = len.filter(|_| element != Scalar::Error).map_or((Scalar::Error, 0), |len| (element, len));
        self.array_bytes += u64::from(element.size() * len);
        self.written = Some(Type::Array { element, writable: true, len });
    }

    /// A `let` with no initialiser.
    pub fn let_zero(&mut self, cx: &mut Context, scopes: &mut Scopes, at: u32, name: Token) {
        match self.take_written() {
            Type::Scalar(ty) => {
                let zero = cx.builder.constant(ty.machine(), 0);
                scopes.declare_scalar(cx, name, ty, zero);
            }
            Type::Array { element, len, .. } => {
                let offset = cx.builder.declare_array(element.size() * len).offset;
                let base = cx.builder.add(local_array_address(offset, element, len));
                let bytes = cx.builder.constant(ir::Type::U64, (element.size() * len).into());
                cx.builder.add(Inst::binary(Op::Zero, ir::Type::Void, base, bytes));
                scopes.bind(cx, name, element, Local::Array { element, len, offset });
            }
            Type::Slice { .. } => {
                let help = "to declare an array, give its length, as in `[int; 10]`";
                cx.error_with_help(at, "a slice needs an initialiser", Some(help));
                scopes.bind(cx, name, Scalar::Error, Local::Error);
            }
        }
    }

    pub fn begin_list(&mut self, cx: &mut Context, at: u32) {
        let (element, len) = match self.take_written() {
            Type::Array { element, len, .. } => (element, len),
            other => {
                if !other.is_error() {
                    let help = format!("give the length in the type, as in `[{}; 3]`", other.scalar());
                    cx.error_with_help(at, "a list of elements initialises an array", Some(help));
                }
                (Scalar::Error, 0)
            }
        };
        let offset = cx.builder.declare_array(element.size() * len).offset;
        self.list = List { element, offset, len, listed: 0, bracket: cx.span(at) };
    }

    pub fn list_element(&mut self, cx: &mut Context, operands: &mut Operands) {
        let List { element, offset, len, listed, .. } = self.list;
        let value = operands.pop_as(cx, element);
        let (base, index) = (cx.builder.add(local_array_address(offset, element, len)), cx.builder.int(listed));
        element::store(cx.builder, base, index, value);
        self.list.listed += 1;
    }

    pub fn let_list(&self, cx: &mut Context, scopes: &mut Scopes, name: Token) {
        let List { element, offset, len, listed, bracket } = self.list;
        if listed != len && element != Scalar::Error {
            cx.report(wrong_count(bracket, len, listed));
        }
        scopes.bind(cx, name, element, Local::Array { element, len, offset });
    }

    /// A `let` whose initialiser is an expression.
    #[inline]
    pub fn let_value(&mut self, cx: &mut Context, operands: &mut Operands, scopes: &mut Scopes, at: u32, name: Token) {
        match self.written.take() {
            Some(Type::Scalar(ty)) => {
                let value = operands.pop_as(cx, ty);
                scopes.declare_scalar(cx, name, ty, value);
            }
            written => {
                let initialiser = pop_initialiser(cx, operands, at, written);
                declare(cx, scopes, name, initialiser);
            }
        }
    }
}

/// Pops the initialiser of a `let` that has no type written, or that of an array or slice.
fn pop_initialiser(cx: &mut Context, operands: &mut Operands, at: u32, written: Option<Type>) -> Operand {
    match written {
        None => match operands.pop_settled(cx) {
            void if void.ty == Type::Scalar(Scalar::Void) => operands.reject(cx, void, "a value", None),
            operand => operand,
        },
        Some(ty @ Type::Slice { .. }) => match operands.pop_fitted(cx, ty) {
            error if error.is_error() => error,
            operand => Operand { ty, ..operand },
        },
        Some(ty) => {
            if !ty.is_error() {
                let help = "arrays are not copied; a slice, as in `let s = array;`, refers to one";
                cx.error_with_help(at, "an array's initialiser is a list of its elements", Some(help));
            }
            operands.pop_fitted(cx, Type::ERROR)
        }
    }
}

/// Declares a scalar, or a slice of the array or slice that `initialiser` is.
fn declare(cx: &mut Context, scopes: &mut Scopes, name: Token, initialiser: Operand) {
    if let Type::Scalar(ty) = initialiser.ty {
        return scopes.declare_scalar(cx, name, ty, initialiser.value);
    }
    let variables = SliceVariables::new(|ty| cx.builder.declare_among_others(Name::borrowed(name.span(cx.file)), ty));
    variables.store(cx.builder, initialiser);
    let (element, writable) = (initialiser.ty.scalar(), initialiser.ty.is_writable());
    scopes.bind(cx, name, element, Local::Slice { element, writable, variables });
}

/// Names the variables that the builder has made for the parameters of `function`, whose types are `types`.
pub fn bind_parameters(cx: &mut Context, scopes: &mut Scopes, function: FunctionId, types: &[Type]) {
    let (lowered, mut taken) = (cx.outer.module.parameters_of(function), 0);
    for &ty in types {
        let name = lowered[taken as usize].name.span();
        let mut next_variable = || {
            taken += 1;
            id(taken - 1)
        };
        let local = match ty {
            Type::Scalar(ty) => Local::Scalar { ty, variable: next_variable() },
            Type::Array { element, writable, len } => {
                Local::ArrayParameter { element, writable, len, address: next_variable() }
            }
            Type::Slice { element, writable } => {
                Local::Slice { element, writable, variables: SliceVariables::new(|_| next_variable()) }
            }
        };
        scopes.bind(cx, Token::new(Kind::Name, name.start, name.len as usize), ty.scalar(), local);
    }
}

#[cold]
pub fn wrong_count(list: Span, len: u32, listed: u32) -> Problem {
    let elements = if len == 1 { "element" } else { "elements" };
    Problem::new(list, format!("the array has {len} {elements}, but its initialiser lists {listed}"))
}
