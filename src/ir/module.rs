//! What a program declares: everything about it but the bodies of its functions.

use std::ops::Range;

use la_arena::{Arena, Idx};

use super::{Name, RuntimeFunction, Strings, Type};

pub type FunctionId = Idx<Declaration>;
pub type GlobalId = Idx<Global>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Private,
    /// Defined here, for other objects to call.
    Exported,
    /// Defined by another object.
    Imported,
    /// A function of the runtime, which has its own name space.
    Runtime,
    /// An import of the runtime: natively a weak reference to a C function, in WebAssembly a WASI import.
    RuntimeImport,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub linkage: Linkage,
    /// A run of [`Module::parameters`].
    pub parameters: Range<u32>,
    pub result: Type,
}

impl Declaration {
    pub fn has_body(&self) -> bool {
        !matches!(self.linkage, Linkage::Imported | Linkage::RuntimeImport)
    }
}

/// One argument of a function, as the machine passes it.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
    pub kind: ParameterKind,
}

/// What a parameter means to a caller. Declarations for other languages need this; code does not depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Value,
    /// The address of an array. Without a `len`, the next parameter is its `Length`.
    Array {
        element: Type,
        writable: bool,
        len: Option<u32>,
    },
    /// The number of elements of the array before it, whose name it shares.
    Length,
}

/// Named data: a variable, or a read-only table.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    /// The type of the scalar, or of each element.
    pub ty: Type,
    /// The number of elements, if it is an array.
    pub len: Option<u32>,
    pub writable: bool,
    /// Whether the runtime declares it, in its own name space.
    pub in_runtime: bool,
    /// Its first value, little-endian, as a run of [`Module::data`]. Empty for zeros.
    pub data: Range<u32>,
}

impl Global {
    pub fn size(&self) -> u32 {
        self.ty.size() * self.len.unwrap_or(1)
    }
}

#[derive(Debug, Default)]
pub struct Module {
    /// The program's functions in source order, then the runtime's.
    pub functions: Arena<Declaration>,
    pub parameters: Vec<Parameter>,
    pub globals: Arena<Global>,
    pub data: Vec<u8>,
    pub strings: Strings,
    pub main: Option<FunctionId>,
    /// Whether no C library starts the program, so that the runtime does.
    pub is_freestanding: bool,
    /// By type, whether an imported function takes an array of it. It may keep the address while the array is in scope.
    pub lent_elements: [bool; Type::ALL.len()],
    /// By [`RuntimeFunction`]; `None` where the layer has no such function.
    pub runtime: [Option<FunctionId>; RuntimeFunction::ALL.len()],
}

impl Module {
    /// Empties the module, keeping its memory.
    pub fn clear(&mut self) {
        self.functions.clear();
        self.parameters.clear();
        self.globals.clear();
        self.data.clear();
        self.strings.clear();
        self.main = None;
        self.runtime = Default::default();
    }

    /// Adds a parameter for the function that is declared next, and the length that follows an array without one.
    #[inline]
    pub fn add_parameter(&mut self, name: Name, ty: Type, kind: ParameterKind) {
        self.parameters.push(Parameter { name, ty, kind });
        if let ParameterKind::Array { len: None, .. } = kind {
            self.parameters.push(Parameter { name, ty: Type::I32, kind: ParameterKind::Length });
        }
    }

    /// Makes the data from `start` on the first value of `global`. Zeros take no room.
    pub fn set_data(&mut self, global: GlobalId, start: usize) {
        if self.data[start..].iter().all(|&byte| byte == 0) {
            self.data.truncate(start);
        }
        self.globals[global].data = start as u32..self.data.len() as u32;
    }

    #[inline]
    pub fn parameters_of(&self, function: FunctionId) -> &[Parameter] {
        let run = &self.functions[function].parameters;
        &self.parameters[run.start as usize..run.end as usize]
    }

    /// The types of a call's arguments.
    pub fn argument_types(&self, function: FunctionId) -> impl Iterator<Item = Type> {
        self.parameters_of(function).iter().map(|parameter| parameter.ty)
    }

    /// Fills in `lent_elements`, once the program's functions are declared.
    pub fn find_lent_elements(&mut self) {
        let mut lent = [false; _];
        for (function, _) in self.functions.iter().filter(|(_, function)| function.linkage == Linkage::Imported) {
            for parameter in self.parameters_of(function) {
                if let ParameterKind::Array { element, .. } = parameter.kind {
                    lent[element as usize] = true;
                }
            }
        }
        self.lent_elements = lent;
    }

    /// The first value of `global`; empty for zeros.
    pub fn data_of(&self, global: GlobalId) -> &[u8] {
        let run = &self.globals[global].data;
        &self.data[run.start as usize..run.end as usize]
    }

    pub fn runtime(&self, function: RuntimeFunction) -> Option<FunctionId> {
        self.runtime[function as usize]
    }

    /// The function where the process begins, if the program is freestanding.
    pub fn entry(&self) -> Option<FunctionId> {
        self.runtime(RuntimeFunction::Start).filter(|_| self.is_freestanding)
    }
}
