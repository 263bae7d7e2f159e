//! What the top-level names of a program mean, and the names of types.

use super::names::{NameTable, suggestion};
use crate::front::si::syntax::{Kind, Token};
use crate::ir::{FunctionId, GlobalId, Module, StringId, Type};
use crate::support::source::{File, MAX_PROBLEMS, Problem, Sources, excerpt};

/// Stands for a type that had an error, and matches anything. No scalar of Si is a pointer.
pub const INVALID: Type = Type::Ptr;

/// The most that a program's globals, or one function's arrays, may take.
pub const MAX_DATA_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Meaning {
    /// Declared by this item of the outline, and not worked out yet.
    Pending(usize),
    Constant {
        ty: Type,
        bits: u64,
    },
    Global(GlobalId),
    /// A constant array whose type is a slice.
    Table(GlobalId),
    String {
        literal: StringId,
        len: u32,
    },
    /// Its declaration had an error.
    Invalid,
}

/// All that a call needs, so that among thousands of functions it waits for memory as seldom as it can.
#[derive(Clone, Copy)]
pub struct Callee {
    pub function: FunctionId,
    /// A run of [`Module::parameters`] with the right types. Neighbours with equal ones share it.
    pub parameters: (u32, u32),
    pub result: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Slice { writable: bool },
    Array { writable: bool, len: u32 },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Parameter {
    pub ty: Type,
    pub shape: Shape,
}

impl Callee {
    pub fn of(names: &NameSpace, function: FunctionId) -> Callee {
        names.callees[crate::ir::index(function) - names.first]
    }

    pub fn parameters(self, names: &NameSpace) -> &[Parameter] {
        &names.parameters[self.parameters.0 as usize..self.parameters.1 as usize]
    }
}

/// The top-level names of the program, or those of the runtime.
#[derive(Default)]
pub struct NameSpace {
    pub functions: NameTable<Callee>,
    pub values: NameTable<Meaning>,
    pub parameters: Vec<Parameter>,
    pub callees: Vec<Callee>,
    pub first: usize,
    pub(super) is_runtime: bool,
}

impl NameSpace {
    pub fn reset(&mut self, is_runtime: bool) {
        self.functions.truncate(0);
        self.values.truncate(0);
        self.parameters.clear();
        self.callees.clear();
        self.is_runtime = is_runtime;
    }
}

/// Everything outside a body that the body can refer to.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub sources: &'a Sources,
    pub module: &'a Module,
    pub names: &'a NameSpace,
}

/// The scalar type, or `void`, that `token` names.
#[inline]
pub fn named_type(file: File, token: Token) -> Option<Type> {
    Some(match token.kind {
        Kind::Int => Type::I32,
        Kind::Bool => Type::Bool,
        Kind::Void => Type::Void,
        _ => match token.text(file) {
            b"double" => Type::F64,
            b"float" => Type::F32,
            b"long" => Type::I64,
            b"ulong" => Type::U64,
            b"uint" => Type::U32,
            b"byte" => Type::U8,
            _ => return None,
        },
    })
}

/// The type of a variable, a parameter or an element. After an error it is [`INVALID`].
#[inline]
pub fn value_type(file: File, token: Token, problems: &mut Vec<Problem>) -> Type {
    named_type(file, token).filter(|&ty| ty != Type::Void).unwrap_or_else(|| {
        if problems.len() <= MAX_PROBLEMS {
            problems.push(bad_type(file, token));
        }
        INVALID
    })
}

#[cold]
fn bad_type(file: File, token: Token) -> Problem {
    let span = token.span(file);
    if token.kind == Kind::Void {
        return Problem::new(span, "no value has type `void`").with_help("only a function's result may be `void`");
    }
    let name = excerpt(file.slice(span));
    let types = Type::ALL.into_iter().filter(|&ty| ty != Type::Ptr).map(|ty| ty.name().to_owned());
    let help = suggestion(&name, types)
        .unwrap_or_else(|| "the types are `bool`, `byte`, `int`, `uint`, `long`, `ulong`, `float` and `double`".into());
    Problem::new(span, format!("unknown type `{name}`")).with_help(help)
}
