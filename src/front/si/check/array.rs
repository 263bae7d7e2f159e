//! Arrays and slices: their types, initialisers, elements and parts.

use super::lowering::Lowering;
use super::operand::{Class, Operand, length_of};
use super::top_level::{INVALID, MAX_DATA_BYTES, value_type};
use super::variable::Storage;
use crate::front::si::check::top_level::Shape;
use crate::front::si::syntax::{Kind, Node};
use crate::ir::{Inst, Op, Type, Value, id};
use crate::support::source::{Problem, Span};

/// The type written in a `let`.
#[derive(Clone, Copy)]
pub struct DeclaredType {
    pub ty: Type,
    pub shape: Shape,
}

/// The local array whose elements are being listed.
#[derive(Clone, Copy, Default)]
pub struct List {
    ty: Type,
    offset: u32,
    len: u32,
    listed: u32,
    bracket: Span,
}

pub fn address(offset: u32, ty: Type, len: u32) -> Inst {
    Inst { op: Op::ArrayAddress, ty: Type::Ptr, args: [0, offset, ty.size() * len] }
}

#[cold]
pub fn wrong_count(list: Span, len: u32, listed: u32) -> Problem {
    let elements = if len == 1 { "element" } else { "elements" };
    Problem::new(list, format!("the array has {len} {elements}, but its initialiser lists {listed}"))
}

impl Lowering<'_> {
    #[inline]
    pub fn type_name(&mut self, node: Node) {
        let ty = value_type(self.file, node.token(), &mut self.state.problems);
        self.state.declared_type = Some(DeclaredType { ty, shape: Shape::Scalar });
    }

    fn take_declared_type(&mut self) -> DeclaredType {
        self.state.declared_type.take().expect("the parser puts a type first")
    }

    pub fn slice_type(&mut self, node: Node) {
        let ty = self.take_declared_type().ty;
        let writable = node.kind == Kind::LeftBracket;
        self.state.declared_type = Some(DeclaredType { ty, shape: Shape::Slice { writable } });
    }

    pub fn array_type(&mut self, at: u32, node: Node) {
        let mut ty = self.take_declared_type().ty;
        let len = self.end_length();
        let bytes = u64::from(len.unwrap_or(0)) * u64::from(ty.size());
        if node.kind != Kind::LeftBracket {
            self.error_with_help(at, "a local array cannot be `const`", Some("declare a constant at the top level"));
            ty = INVALID;
        } else if self.state.array_total + bytes > MAX_DATA_BYTES {
            self.error(at, "this function's locals take more than 1 GiB");
            ty = INVALID;
        }
        let (ty, len) = len.filter(|_| ty != INVALID).map_or((INVALID, 0), |len| (ty, len));
        self.state.array_total += u64::from(ty.size() * len);
        self.state.declared_type = Some(DeclaredType { ty, shape: Shape::Array { writable: true, len } });
    }

    pub fn let_zero(&mut self, at: u32, node: Node) {
        let DeclaredType { ty, shape } = self.take_declared_type();
        let builder = &mut self.state.builder;
        match shape {
            Shape::Scalar => {
                let zero = builder.add(Inst::constant(ty, 0));
                self.let_scalar(node.token(), ty, zero);
            }
            Shape::Array { len, .. } => {
                let offset = builder.declare_array(ty.size() * len);
                let base = builder.add(address(offset, ty, len));
                let bytes = builder.add(Inst::constant(Type::U64, (ty.size() * len).into()));
                builder.add(Inst::binary(Op::Zero, Type::Void, base, bytes));
                self.bind(node.token(), ty, Storage::Array { offset, len });
            }
            Shape::Slice { .. } => {
                let help = "to declare an array, give its length, as in `[int; 10]`";
                self.error_with_help(at, "a slice needs an initialiser", Some(help));
                self.bind(node.token(), INVALID, Storage::Invalid);
            }
        }
    }

    pub fn list(&mut self, at: u32) {
        let (ty, len) = match self.take_declared_type() {
            DeclaredType { ty, shape: Shape::Array { len, .. } } => (ty, len),
            DeclaredType { ty, .. } => {
                if ty != INVALID {
                    let help = format!("give the length in the type, as in `[{ty}; 3]`");
                    self.error_with_help(at, "a list of elements initialises an array", Some(help));
                }
                (INVALID, 0)
            }
        };
        let offset = self.state.builder.declare_array(ty.size() * len);
        self.state.list = List { ty, offset, len, listed: 0, bracket: self.span(at) };
    }

    pub fn element(&mut self) {
        let List { ty, offset, len, listed, .. } = self.state.list;
        let value = self.pop_as(ty);
        let builder = &mut self.state.builder;
        let (base, index) = (builder.add(address(offset, ty, len)), builder.int(listed));
        builder.add(Inst::ternary(Op::StoreElement, Type::Void, base, index, value));
        self.state.list.listed += 1;
    }

    pub fn let_list(&mut self, node: Node) {
        let List { ty, offset, len, listed, bracket } = self.state.list;
        if listed != len && ty != INVALID {
            self.report(wrong_count(bracket, len, listed));
        }
        self.bind(node.token(), ty, Storage::Array { offset, len });
    }

    /// Pushes an array or slice whose length is known.
    #[inline]
    pub fn push_sequence(&mut self, at: u32, class: Class, ty: Type, address: Inst, len: u32) {
        let value = self.state.builder.add(address);
        self.state.builder.int(len);
        self.state.builder.sequences += 1;
        self.push(at, class, ty, value);
    }

    #[inline]
    pub fn pop_sequence(&mut self) -> Operand {
        let operand = self.pop_settled();
        if operand.is_sequence() { operand } else { self.reject(operand, "an array or a slice", None) }
    }

    /// Pops an array and an index, and checks the index.
    #[inline]
    fn pop_element(&mut self) -> (Operand, Operand) {
        let index = self.pop();
        let index = self.require(index, "an integer as an index", Type::is_integer);
        let array = self.pop_sequence();
        if !array.is_invalid() && !index.is_invalid() {
            self.check_index(array.value, index.value);
        }
        (array, index)
    }

    #[inline]
    pub fn check_index(&mut self, array: Value, index: Value) {
        let check = Inst::binary(Op::CheckIndex, Type::Void, index, length_of(array));
        let builder = &mut self.state.builder;
        if builder.function.may_trap(check) {
            builder.add(check);
        } else {
            // Generated models are full of constant indices into arrays of known length.
            // The length keeps its bits, for a message that describes the array.
            let length = &mut builder.function.insts[length_of(array)];
            (length.op, length.ty) = (Op::Nop, Type::Void);
            builder.sequences -= 1;
        }
    }

    /// Loads an element that is then assigned.
    pub fn read_place(&mut self, array: Operand, index: Value) -> Value {
        self.state.builder.sequences += 1;
        self.state.builder.add(Inst::binary(Op::LoadElement, array.ty, array.value, index))
    }

    pub fn index(&mut self, at: u32) {
        let (array, index) = self.pop_element();
        self.push_result(at, Inst::binary(Op::LoadElement, array.ty, array.value, index.value));
    }

    /// Leaves the array and the index on the stack, and above them the element if it is to be `read`.
    pub fn place(&mut self, at: u32, read: bool) {
        let (array, index) = self.pop_element();
        if array.is_sequence() && !array.is_writable() {
            let message = format!("cannot assign to an element of {}: it is read-only", self.describe(array));
            self.error(at, message);
        }
        self.state.operands.extend([array, index]);
        if read {
            let element = self.read_place(array, index.value);
            self.push(at, if array.is_invalid() { Class::Invalid } else { Class::Typed }, array.ty, element);
        }
    }

    pub fn assign_element(&mut self) {
        let ty = self.state.operands[self.state.operands.len() - 3].ty;
        let value = self.pop_as(ty);
        let (index, array) = (self.pop(), self.pop());
        self.state.builder.add(Inst::ternary(Op::StoreElement, Type::Void, array.value, index.value, value));
    }

    pub fn open_bound(&mut self, at: u32) {
        self.push(at, Class::OpenBound, Type::I32, id(0));
    }

    pub fn slice(&mut self, at: u32) {
        let [end, start] = [(); 2].map(|()| {
            let bound = self.pop();
            (bound.class != Class::OpenBound).then(|| self.require(bound, "an integer as a bound", Type::is_integer))
        });
        let array = self.pop_sequence();
        if array.is_invalid() {
            return self.push_invalid(at);
        }
        let builder = &mut self.state.builder;
        let mut checked = |bound: Operand, limit| {
            builder.add(Inst::binary(Op::CheckBound, Type::Void, bound.value, limit));
            builder.convert(bound.value, bound.ty, Type::I32)
        };
        let end = end.map_or(array.length(), |end| checked(end, array.length()));
        let start = start.map(|start| checked(start, end)).unwrap_or_else(|| builder.int(0));
        let mut first = Inst::binary(Op::Element, Type::Ptr, array.value, start);
        first.args[2] = array.ty.size();
        let value = builder.add(first);
        builder.add(Inst::binary(Op::Sub, Type::I32, end, start));
        self.push(at, Class::of(Shape::Slice { writable: array.is_writable() }), array.ty, value);
    }
}
