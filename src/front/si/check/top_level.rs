//! What the top-level names of a program mean.

use super::name_table::NameTable;
use super::types::{Scalar, Type};
use crate::ir::{FunctionId, GlobalId, StringId, index};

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
    String {
        id: StringId,
        len: u32,
    },
    /// Its declaration had an error.
    Error,
}

#[derive(Clone, Copy)]
pub struct Signature {
    /// A run of the top level's parameter types.
    first: u32,
    count: u32,
    pub result: Scalar,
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
        self.signatures.clear();
        self.parameter_types.clear();
        self.first_function = first_function;
    }

    /// Forgets every name, and frees their memory.
    pub fn release(&mut self) {
        *self = TopLevel { is_runtime: self.is_runtime, ..TopLevel::default() };
    }

    /// Gives the next function its signature. Neighbours with equal parameters share them, which keeps them in cache.
    #[inline]
    pub fn add_signature(&mut self, parameters: &[Type], result: Scalar) -> Signature {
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
