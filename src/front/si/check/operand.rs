//! What an expression stands for while it waits on the stack, and fitting it to its place.

use super::lowering::Lowering;
use super::top_level::INVALID;
use crate::front::si::check::top_level::Shape;
use crate::ir::{Type, Value, id, index};

/// The order matters: combining two literal expressions gives the later class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Class {
    /// A scalar, or `void`.
    Typed,
    /// A literal expression whose instructions are already right for `int`, the commonest type. It is made of integers
    /// and binary operators, with one instruction for each node, and so needs no entries in `untyped`.
    SmallLiteral,
    /// Any other literal expression with no float literal in it.
    IntegerLiteral,
    FloatLiteral,
    Slice,
    ConstSlice,
    Array,
    ConstArray,
    /// A bool that exists only as the top entry of `outcomes`.
    Jumps,
    /// The bound that a slicing leaves out.
    OpenBound,
    /// It had an error, and fits anywhere.
    Invalid,
}

#[derive(Clone, Copy)]
pub struct Operand {
    /// For an array or slice, its address. The next instruction is then its length.
    pub value: Value,
    /// Its last node, where errors point.
    pub node: u32,
    /// Where its entries of `untyped` begin. Only a literal expression has any.
    pub untyped: u32,
    /// For an array or slice, the type of its elements.
    pub ty: Type,
    pub class: Class,
}

const _: () = assert!(size_of::<Operand>() == 16);

impl Class {
    pub fn of(shape: Shape) -> Class {
        match shape {
            Shape::Scalar => Class::Typed,
            Shape::Slice { writable: true } => Class::Slice,
            Shape::Slice { writable: false } => Class::ConstSlice,
            Shape::Array { writable: true, .. } => Class::Array,
            Shape::Array { writable: false, .. } => Class::ConstArray,
        }
    }
}

impl Operand {
    pub fn is_literal(self) -> bool {
        matches!(self.class, Class::SmallLiteral | Class::IntegerLiteral | Class::FloatLiteral)
    }

    pub fn is_sequence(self) -> bool {
        matches!(self.class, Class::Slice | Class::ConstSlice | Class::Array | Class::ConstArray)
    }

    pub fn is_writable(self) -> bool {
        matches!(self.class, Class::Slice | Class::Array)
    }

    pub fn is_invalid(self) -> bool {
        self.class == Class::Invalid
    }

    /// Whether this is a scalar whose type passes `test`.
    pub fn is(self, test: impl FnOnce(Type) -> bool) -> bool {
        self.class == Class::Typed && test(self.ty)
    }

    /// The length of an array or slice.
    pub fn length(self) -> Value {
        length_of(self.value)
    }
}

/// The length of the array or slice whose address is `sequence`.
pub fn length_of(sequence: Value) -> Value {
    id(index(sequence) as u32 + 1)
}

/// How a type is written.
pub fn spell(ty: Type, shape: Shape) -> String {
    let prefix = |writable| if writable { "" } else { "const " };
    match shape {
        Shape::Scalar => format!("`{ty}`"),
        Shape::Slice { writable } => format!("`[{}{ty}]`", prefix(writable)),
        Shape::Array { writable, len } => format!("`[{}{ty}; {len}]`", prefix(writable)),
    }
}

impl Lowering<'_> {
    #[inline(always)]
    pub fn push(&mut self, node: u32, class: Class, ty: Type, value: Value) {
        let untyped = self.state.untyped.len() as u32;
        self.state.operands.push(Operand { value, node, untyped, ty, class });
    }

    #[cold]
    pub fn push_invalid(&mut self, node: u32) {
        self.state.invalid_operands += 1;
        self.push(node, Class::Invalid, INVALID, id(0));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Operand {
        self.state.operands.pop().expect("the parser puts operands before their use")
    }

    /// Pops an operand whose place gives it no type.
    #[inline(always)]
    pub fn pop_settled(&mut self) -> Operand {
        let operand = self.pop();
        self.settle(operand, None)
    }

    /// Pops an operand whose place takes the scalar type `ty`.
    #[inline(always)]
    pub fn pop_as(&mut self, ty: Type) -> Value {
        match self.state.operands.pop_if(|operand| operand.ty == ty && operand.class <= Class::SmallLiteral) {
            Some(operand) => operand.value,
            None => self.pop_and_fit(ty),
        }
    }

    #[inline(never)]
    fn pop_and_fit(&mut self, ty: Type) -> Value {
        let operand = self.pop();
        self.fit(operand, ty, Shape::Scalar).value
    }

    /// Checks that `operand`, the newest on the stack, can stand where a `ty` of that `shape` is wanted.
    pub fn fit(&mut self, operand: Operand, ty: Type, shape: Shape) -> Operand {
        if ty == INVALID {
            return self.abandon(operand);
        }
        let operand = self.settle(operand, (shape == Shape::Scalar).then_some(ty));
        let fits = match (self.shape_of(operand), shape) {
            (Shape::Scalar, Shape::Scalar) => true,
            (Shape::Scalar, _) | (_, Shape::Scalar) => false,
            (_, Shape::Slice { writable }) => operand.is_writable() || !writable,
            (Shape::Array { len: found, .. }, Shape::Array { writable, len }) => {
                found == len && (operand.is_writable() || !writable)
            }
            (Shape::Slice { .. }, Shape::Array { .. }) => false,
        };
        if fits && operand.ty == ty {
            return operand;
        }
        self.mismatch(operand, ty, shape)
    }

    #[cold]
    fn mismatch(&mut self, operand: Operand, ty: Type, shape: Shape) -> Operand {
        let help = match (self.shape_of(operand), shape) {
            (Shape::Scalar, Shape::Scalar) if ty == Type::Bool && operand.ty.is_number() => {
                Some("compare it with zero, as in `x != 0`".to_owned())
            }
            (Shape::Scalar, Shape::Scalar) if ty.is_integer() || operand.ty.is_number() => {
                Some(format!("nothing converts implicitly; use `as {ty}`"))
            }
            (Shape::Scalar, Shape::Slice { writable: false }) if ty == Type::U8 => {
                Some("a string has double quotes; `out` prints a number, and `put` one byte".into())
            }
            (Shape::Slice { writable: false }, Shape::Scalar) if operand.ty == Type::U8 && ty == Type::U8 => {
                Some("one character has single quotes, as in `'a'`; `print` writes a whole string".into())
            }
            (Shape::Slice { .. } | Shape::Array { .. }, Shape::Scalar) if operand.ty == ty => {
                Some("take one element, as in `a[0]`".into())
            }
            (Shape::Slice { .. }, Shape::Array { .. }) => {
                Some("an array parameter takes an array, never a slice".into())
            }
            (_, Shape::Slice { writable: true } | Shape::Array { writable: true, .. })
                if operand.is_sequence() && !operand.is_writable() && operand.ty == ty =>
            {
                Some("it is read-only; add `const` to the type if nothing is written through it".into())
            }
            _ => None,
        };
        self.reject(operand, &spell(ty, shape), help)
    }

    /// Reports that the settled `operand` is not what is `wanted`, unless it has had its error.
    #[cold]
    pub fn reject(&mut self, operand: Operand, wanted: &str, help: Option<String>) -> Operand {
        if operand.is(|ty| ty == Type::Void) {
            let message = format!("expected {wanted}, but `{}` returns `void`", self.text(operand.node));
            self.error(operand.node, message);
        } else if !operand.is_invalid() {
            self.error_with_help(operand.node, format!("expected {wanted}, found {}", self.describe(operand)), help);
        }
        self.abandon(operand)
    }

    /// Gives up on the newest operand without a word.
    #[cold]
    pub fn abandon(&mut self, operand: Operand) -> Operand {
        self.state.invalid_operands += 1;
        self.state.untyped.truncate(operand.untyped as usize);
        Operand { class: Class::Invalid, ty: INVALID, ..operand }
    }

    /// Settles `operand`, and rejects it unless it is a scalar whose type passes `test`.
    #[inline]
    pub fn require(&mut self, operand: Operand, wanted: &str, test: impl FnOnce(Type) -> bool) -> Operand {
        let operand = self.settle(operand, None);
        if operand.is(test) { operand } else { self.reject_scalar(operand, wanted) }
    }

    #[cold]
    fn reject_scalar(&mut self, operand: Operand, wanted: &str) -> Operand {
        let help = match operand.ty {
            _ if operand.is_sequence() => "this takes one element at a time, as in `a[i]`",
            Type::Bool => "bools combine with `&&`, `||`, `!=` and `!`, and `as int` makes a number of one",
            ty if ty.is_float() => "nothing converts implicitly; use `as int` or `as long`",
            _ => "an unsigned number is never negative; to read it as signed, use `as int` or `as long`",
        };
        self.reject(operand, wanted, Some(help.to_owned()))
    }

    pub fn shape_of(&self, operand: Operand) -> Shape {
        let writable = operand.is_writable();
        match operand.class {
            Class::Slice | Class::ConstSlice => Shape::Slice { writable },
            Class::Array | Class::ConstArray => {
                Shape::Array { writable, len: self.state.builder.function.insts[operand.length()].bits() as u32 }
            }
            _ => Shape::Scalar,
        }
    }

    pub fn describe(&self, operand: Operand) -> String {
        spell(operand.ty, self.shape_of(operand))
    }

    /// Gives a literal expression among the two newest operands the other's type. If both are, they stay untyped,
    /// and each takes the class of the two together.
    #[inline]
    pub fn unify(&mut self, left: Operand, right: Operand) -> (Operand, Operand) {
        let follow = |this: &mut Self, literal: Operand, other: Operand| match other.class {
            Class::Invalid => this.abandon(literal),
            class => this.settle(literal, (class == Class::Typed).then_some(other.ty)),
        };
        match (left.is_literal(), right.is_literal()) {
            (true, true) => {
                let (left, right) = (self.spell_out(left), self.spell_out(right));
                let class = left.class.max(right.class);
                (Operand { class, ..left }, Operand { class, ..right })
            }
            (true, false) => (follow(self, left, right), right),
            (false, true) => (left, follow(self, right, left)),
            (false, false) => (left, right),
        }
    }

    /// Pops two scalars that must share a type that passes `test`, for the operator or built-in at the node `at`.
    pub fn pop_pair(&mut self, at: u32, wanted: &str, test: impl Fn(Type) -> bool) -> Option<(Operand, Operand)> {
        let (right, left) = (self.pop(), self.pop());
        let (left, right) = self.unify(left, right);
        let right = self.require(right, wanted, &test);
        let left = if right.is_invalid() { self.abandon(left) } else { self.require(left, wanted, &test) };
        self.share_type(at, left, right).then_some((left, right))
    }

    /// Whether two settled operands are valid and have one type.
    pub fn share_type(&mut self, at: u32, left: Operand, right: Operand) -> bool {
        if left.is_invalid() || right.is_invalid() {
            return false;
        }
        let same = left.ty == right.ty && left.is_sequence() == right.is_sequence();
        if !same {
            let message = format!("mismatched types: {} and {}", self.describe(left), self.describe(right));
            let converts = left.is(Type::is_number) && right.is(Type::is_number);
            self.error_with_help(
                at,
                message,
                converts.then_some("nothing converts implicitly; use `as` on one of them"),
            );
        }
        same
    }
}
