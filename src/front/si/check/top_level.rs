//! What the top-level names of a program mean.

use super::structs::Structs;
use super::types::{Scalar, Type};
use crate::front::name_table::{Key, NameTable};
use crate::front::si::syntax::{Kind, Token};
use crate::ir::{FunctionId, GlobalId, ShapeId, StringId, index};
use crate::support::source::{File, MAX_PROBLEMS, Problem, excerpt};
use crate::support::suggestion::suggestion;

/// The most that a program's globals, or one function's arrays, may take.
pub const MAX_DATA_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Meaning {
    /// Declared by this item of the outline, and not worked out yet.
    Pending(usize),
    Constant {
        ty: Scalar,
        bits: u64,
    },
    Global {
        id: GlobalId,
        ty: Scalar,
    },
    /// A global array, or a constant table whose type is a slice.
    Table {
        id: GlobalId,
        ty: Type,
        len: u32,
    },
    Struct {
        id: GlobalId,
        record: ShapeId,
        writable: bool,
    },
    String {
        id: StringId,
        len: u32,
    },
    /// Its declaration had an error.
    Error,
}

impl Meaning {
    /// Whether a constant expression may name it.
    #[inline]
    pub fn is_constant(&self) -> bool {
        matches!(self, Meaning::Constant { .. } | Meaning::Struct { writable: false, .. } | Meaning::Error)
    }
}

#[derive(Clone, Copy)]
pub struct Signature {
    /// A run of the top level's parameter types.
    first: u32,
    count: u32,
    /// A scalar, a struct or `void`.
    pub result: ShapeId,
}

/// A function's id and signature, stored together so that checking a call takes one cache miss.
#[derive(Clone, Copy)]
pub struct Callee {
    pub function: FunctionId,
    pub signature: Signature,
}

/// The top-level names of the program, or those of the runtime.
#[derive(Default)]
pub struct TopLevel {
    pub functions: NameTable<Callee>,
    pub values: NameTable<Meaning>,
    pub structs: Structs,
    /// By function id less `first_function`. A function whose name was already taken has one too.
    signatures: Vec<Signature>,
    first_function: usize,
    parameter_types: Vec<Type>,
    pub is_runtime: bool,
}

impl TopLevel {
    /// Forgets every name. The next function to be declared is the module's `first_function`.
    pub fn reset(&mut self, first_function: usize) {
        self.functions.truncate(0);
        self.values.truncate(0);
        self.structs.clear();
        self.signatures.clear();
        self.parameter_types.clear();
        self.first_function = first_function;
    }

    /// Forgets every name, and frees their memory.
    pub fn release(&mut self) {
        *self = TopLevel { is_runtime: self.is_runtime, ..TopLevel::default() };
    }

    /// The scalar, the struct or the `void` that `name` stands for.
    #[inline]
    pub fn shape_named(&self, file: File, name: Token) -> Option<ShapeId> {
        match Scalar::named(file, name) {
            Some(ty) if !ty.may_be_hidden() => Some(ty.shape()),
            built_in => self.structs.names.get(Key::at(file, name)).copied().or(built_in.map(Scalar::shape)),
        }
    }

    /// As [`TopLevel::shape_named`], for a number or a bool.
    #[inline(always)]
    pub fn scalar_named(&self, file: File, name: Token) -> Option<Scalar> {
        if name.kind == Kind::Int {
            return Some(Scalar::Int);
        }
        Scalar::of_shape(self.shape_named(file, name)?).filter(|ty| ty.is_value())
    }

    /// As [`TopLevel::shape_named`], for anything but a result. If there is none, it is the error type's.
    #[inline]
    pub fn shape_of_value(&self, file: File, name: Token, problems: &mut Vec<Problem>) -> ShapeId {
        self.shape_named(file, name).filter(|_| name.kind != Kind::Void).unwrap_or_else(|| {
            if problems.len() <= MAX_PROBLEMS {
                problems.push(self.bad_type(file, name));
            }
            Scalar::Error.shape()
        })
    }

    #[cold]
    fn bad_type(&self, file: File, name: Token) -> Problem {
        const TYPES: &str = "the types are `bool`, `sbyte`, `byte`, `short`, `ushort`, `int`, `uint`, `long`, `ulong`, \
            `float`, `double`, and those declared with `struct`";
        let span = name.span(file);
        if name.kind == Kind::Void {
            return Problem::new(span, "no value has type `void`").with_help("only a function's result may be `void`");
        }
        let (name, built_ins) = (excerpt(file.slice(span)), Scalar::NAMED.into_iter().map(|ty| ty.name().to_owned()));
        let help = suggestion(&name, self.structs.names.candidates().chain(built_ins)).unwrap_or_else(|| TYPES.into());
        Problem::new(span, format!("unknown type `{name}`")).with_help(help)
    }

    /// Gives the next function its signature. Neighbours with equal parameters share them, which keeps them in cache.
    #[inline]
    pub fn add_signature(&mut self, parameters: &[Type], result: ShapeId) -> Signature {
        if !self.parameter_types.ends_with(parameters) {
            self.parameter_types.extend_from_slice(parameters);
        }
        let (first, count) = ((self.parameter_types.len() - parameters.len()) as u32, parameters.len() as u32);
        self.signatures.push(Signature { first, count, result });
        Signature { first, count, result }
    }

    #[inline]
    pub fn signature(&self, function: FunctionId) -> Signature {
        self.signatures[index(function) - self.first_function]
    }

    #[inline]
    pub fn parameters(&self, signature: Signature) -> &[Type] {
        &self.parameter_types[signature.first as usize..][..signature.count as usize]
    }
}
