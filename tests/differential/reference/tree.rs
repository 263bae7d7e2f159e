//! The syntax tree.

use std::ops::Range;

use super::value::Type;

/// An index into `Program::names`.
pub type Name = usize;
pub type Span = Range<usize>;
/// Each statement, and where it starts in the source.
pub type Block = Vec<(usize, Statement)>;

#[derive(Default)]
pub struct Program {
    pub names: Vec<String>,
    pub structs: Vec<StructDeclaration>,
    pub globals: Vec<Declaration>,
    pub functions: Vec<Function>,
    /// Where each construct lies, for the shrinker.
    pub pieces: Vec<(Piece, Span)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    /// An item, a field, an initialiser, a statement, an `else` or a `case`: it may be left out.
    Optional,
    Block,
    Expression,
}

pub struct StructDeclaration {
    pub name: Name,
    pub fields: Vec<(Name, Annotation)>,
}

pub struct Function {
    pub name: Name,
    pub parameters: Vec<(Name, Annotation)>,
    pub result: Option<Annotation>,
    pub body: Block,
}

pub enum Annotation {
    Named(Name),
    Reference(Name),
    Slice(Box<Annotation>),
    Array(Box<Annotation>, Expression),
}

pub struct Declaration {
    pub name: Name,
    pub annotation: Option<Annotation>,
    pub initialiser: Option<Expression>,
}

pub enum Statement {
    Let(Declaration),
    Assign(Expression, Option<Operator>, Expression),
    Evaluate(Expression),
    Block(Block),
    If(Expression, Block, Block),
    While(Option<Name>, Expression, Block),
    For(Option<Name>, Name, Expression, Expression, Block),
    Switch(Expression, Vec<(Vec<Expression>, Block)>, Block),
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<Expression>),
}

pub struct Expression {
    pub form: Box<Form>,
    /// For a literal expression, the type that it has where its place gives none.
    pub literal: Option<Type>,
}

pub enum Form {
    Integer(i128),
    /// Rounded once to each type.
    Float(f32, f64),
    Bool(bool),
    Text(Vec<u8>),
    List(Vec<Expression>),
    Struct(Name, Vec<(Name, Expression)>),
    Variable(Name),
    Parenthesised(Expression),
    Unary(&'static str, Expression),
    Binary(Operator, Expression, Expression),
    Conditional(Expression, Expression, Expression),
    Cast(Expression, Type),
    Call(Name, Vec<Expression>),
    Field(Expression, Name),
    Index(Expression, Expression),
    Slice(Expression, Option<Expression>, Option<Expression>),
}

impl From<Form> for Expression {
    fn from(form: Form) -> Expression {
        let literal = match &form {
            Form::Integer(_) => Some(Type::Int),
            Form::Float(..) => Some(Type::Double),
            Form::Parenthesised(inner) | Form::Unary("-" | "~", inner) => inner.literal,
            Form::Binary(operator, ..) if operator.gives_bool() => None,
            Form::Binary(operator, left, _) if operator.is_shift() => left.literal,
            Form::Binary(_, a, b) | Form::Conditional(_, a, b) => joint_literal(a, b),
            _ => None,
        };
        Expression { form: Box::new(form), literal }
    }
}

/// The type that two literal expressions share where their place gives none.
pub fn joint_literal(a: &Expression, b: &Expression) -> Option<Type> {
    Some(if (a.literal?, b.literal?) == (Type::Int, Type::Int) { Type::Int } else { Type::Double })
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    /// The operator with this spelling, and how tightly it binds.
    pub fn spelled(text: &str) -> Option<(Operator, u8)> {
        use Operator::*;
        Some(match text {
            "||" => (Or, 1),
            "&&" => (And, 2),
            "==" => (Equal, 3),
            "!=" => (NotEqual, 3),
            "<" => (Less, 4),
            "<=" => (LessEqual, 4),
            ">" => (Greater, 4),
            ">=" => (GreaterEqual, 4),
            "|" => (BitOr, 5),
            "^" => (BitXor, 6),
            "&" => (BitAnd, 7),
            "<<" => (ShiftLeft, 8),
            ">>" => (ShiftRight, 8),
            "+" => (Add, 9),
            "-" => (Subtract, 9),
            "*" => (Multiply, 10),
            "/" => (Divide, 10),
            "%" => (Remainder, 10),
            _ => return None,
        })
    }

    pub fn gives_bool(self) -> bool {
        self <= Operator::GreaterEqual
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Operator::ShiftLeft | Operator::ShiftRight)
    }
}
