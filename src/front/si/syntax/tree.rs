//! The syntax tree of a function's body: a flat list of nodes, each after its operands.

use super::token::{Kind, Token};

/// What a node is. Each comment gives the nodes that come before it, if any, and then its token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Role {
    Variable,
    /// A decimal, hexadecimal or character literal.
    Integer,
    /// The same, when a minus is part of it.
    NegativeInteger,
    Float,
    String,
    Boolean,
    /// `left right`: the operator, or the `+=` that stands for it.
    Binary,
    /// `operand`: the operator.
    Unary,
    /// `operand`: the type's name.
    Cast,
    /// The same, when the operand is a lone literal.
    CastLiteral,
    /// `left`: the `&&` or `||`.
    LogicalLeft,
    /// `left LogicalLeft right`: the `&&` or `||`.
    Logical,
    /// `condition`: the `?`.
    Question,
    /// `condition Question if_true`: the `:`.
    Otherwise,
    /// `condition Question if_true Otherwise if_false`: the `:`.
    Conditional,
    /// The name before the `(` of a call or a `switch`.
    Arguments,
    /// `value`: the `,` after it.
    Argument,
    /// `Arguments Argument* value?`: the function's name.
    Call,
    /// `array index`: the `[`.
    Index,
    /// A bound that is left out: the `..`.
    OpenBound,
    /// `array start end`: the `[`.
    Slice,
    /// `struct`: the field's name.
    Field,

    /// The name that opens a struct literal.
    Struct,
    /// The same, when the literal is the whole of a *part*. That is an `Element`, an `EndList` or such an `EndStruct`.
    InnerStruct,
    FieldName,
    /// `Struct (FieldName part)*`: the struct's name.
    EndStruct,
    /// The `[` of a list of elements.
    List,
    /// `List part*`: the same `[`.
    EndList,
    /// `value`: the token after it.
    Element,

    /// The name of a scalar type or a struct.
    TypeName,
    /// `type`: the `[`, or the `const` if there is one.
    SliceType,
    /// The first token of a constant expression, which follows.
    Constant,
    /// The same, for the outermost length of a local, which need not be constant.
    Length,
    /// `type Constant length`: the `[`, or the `const` if there is one.
    ArrayType,
    /// `type? value`: the name.
    Let,
    /// `type`: the name.
    LetZero,
    /// `type EndList`: the name.
    LetList,
    /// `value`: the name.
    Assign,
    /// `array index`: the `[` of an element that is assigned.
    Place,
    /// The same, for an element that is read first.
    ReadPlace,
    /// `struct`: the name of a field that is assigned.
    FieldPlace,
    ReadFieldPlace,
    /// `place value`: the `=` or `+=`.
    AssignElement,
    /// `value`: the `;`.
    Discard,
    /// `value`: the `return`.
    Return,
    ReturnVoid,
    /// The name before a loop, or after `break` or `continue`.
    Label,
    /// `Label?`
    Break,
    /// `Label?`
    Continue,

    /// A bare `{`.
    Block,
    /// `condition`
    If,
    /// Closes a branch, and opens the `else`.
    Else,
    /// `Else condition`: the `if`. One `EndIf` closes the whole chain.
    ElseIf,
    /// `Label?`: the `while`, before its condition.
    While,
    /// `While condition`
    WhileBody,
    /// `Label?`: the `while` of `while (true)`.
    Forever,
    /// `Label? start end`: the counter's name.
    For,
    /// `Arguments value`
    Switch,
    /// `Constant value`: the token after it.
    CaseValue,
    /// `CaseValue+`: the `case`; or the `else`.
    Case,
    EndBlock,
    EndIf,
    EndLoop,
    EndCase,
    EndSwitch,
    EndFunction,
}

impl Role {
    /// Whether this statement opens a block.
    pub fn opens_block(self) -> bool {
        use Role::*;
        matches!(self, Block | If | Else | ElseIf | WhileBody | Forever | For | Switch | Case)
    }

    /// Whether this closes the innermost block.
    #[inline]
    pub fn closes_block(self) -> bool {
        use Role::*;
        matches!(self, Else | EndBlock | EndIf | EndLoop | EndCase | EndSwitch | EndFunction)
    }

    /// Whether no expression is open after this.
    #[inline]
    pub fn ends_expressions(self) -> bool {
        use Role::*;
        matches!(self, Let | LetZero | LetList | Assign) || self as u8 >= AssignElement as u8
    }

    /// Whether this only branches on the bool before it, which then need not be computed as a value.
    pub fn is_test(self) -> bool {
        matches!(self, Role::If | Role::ElseIf | Role::WhileBody | Role::Question | Role::LogicalLeft | Role::Logical)
    }
}

/// A token, and its role in the byte that the token leaves spare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(8))]
pub struct Node {
    pub start: u32,
    pub len: u16,
    pub kind: Kind,
    pub role: Role,
}

const _: () = assert!(size_of::<Node>() == 8);

impl Node {
    #[inline(always)]
    pub fn new(role: Role, Token { start, len, kind }: Token) -> Node {
        Node { start, len, kind, role }
    }

    #[inline(always)]
    pub fn token(self) -> Token {
        Token { start: self.start, len: self.len, kind: self.kind }
    }
}
