//! What a program declares: everything about it but the bodies of its functions.

use std::ops::Range;

use la_arena::{Arena, Idx};

use super::Type;
use crate::support::source::Span;

pub type FunctionId = Idx<Declaration>;
pub type GlobalId = Idx<Global>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Private,
    /// A `pub` function, or `main`.
    Exported,
    /// An `extern` function.
    Imported,
    /// A function of the runtime, which has its own name space.
    Runtime,
    /// An `extern` of the runtime: natively a weak reference to a C function, in WebAssembly a WASI import.
    RuntimeImport,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Span,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    /// Passed as a `ptr` and an `int`.
    Slice {
        writable: bool,
    },
    /// Passed as a `ptr`.
    Array {
        writable: bool,
        len: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: Span,
    /// The type of the scalar, or of each element.
    pub ty: Type,
    pub shape: Shape,
}

impl Parameter {
    /// The types of the one or two arguments that carry this parameter.
    pub fn argument_types(&self) -> impl Iterator<Item = Type> + use<> {
        let first = if self.shape == Shape::Scalar { self.ty } else { Type::Ptr };
        std::iter::once(first).chain(matches!(self.shape, Shape::Slice { .. }).then_some(Type::I32))
    }
}

/// A global variable or a constant table. Scalar constants and strings are not globals.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: Span,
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

/// Which thin layer lies under the portable runtime.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RuntimeLayer {
    /// A static executable.
    #[default]
    Standalone,
    /// An executable linked with libc, where only libm is called, so output can stay buffered.
    Hosted,
    /// An executable linked with C code that may print too.
    HostedWithOutput,
    /// Code linked into someone else's program.
    Library,
    /// A WASI module with a `main`.
    WasiCommand,
    /// A WebAssembly module without one.
    WasiLibrary,
}

macro_rules! runtime_functions {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The functions of the runtime that the compiler itself refers to.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum RuntimeFunction { $($(#[$doc])* $variant,)* }

        impl RuntimeFunction {
            pub const ALL: [RuntimeFunction; [$($name),*].len()] = [$(RuntimeFunction::$variant),*];

            /// Its name in the runtime's source.
            pub const fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

runtime_functions! {
    OutBool = "out_bool",
    OutByte = "out_byte",
    OutInt = "out_int",
    OutUint = "out_uint",
    OutLong = "out_long",
    OutUlong = "out_ulong",
    OutFloat = "out_float",
    OutDouble = "out_double",
    Print = "print",
    Put = "put",
    Read = "read",
    Exit = "exit",
    /// The traps take no arguments and never return.
    TrapDivideByZero = "trap_divide_by_zero",
    TrapDivideOverflow = "trap_divide_overflow",
    TrapIndex = "trap_index",
    TrapStackOverflow = "trap_stack_overflow",
    /// The entry point, or under libc a constructor. Only layers for executables have one.
    Start = "start",
    /// Under libc, a destructor.
    Finish = "finish",
}

impl RuntimeFunction {
    /// What `out` calls for a value of type `ty`.
    pub fn out(ty: Type) -> Option<Self> {
        Some(match ty {
            Type::Bool => Self::OutBool,
            Type::U8 => Self::OutByte,
            Type::I32 => Self::OutInt,
            Type::U32 => Self::OutUint,
            Type::I64 => Self::OutLong,
            Type::U64 => Self::OutUlong,
            Type::F32 => Self::OutFloat,
            Type::F64 => Self::OutDouble,
            Type::Void | Type::Ptr => return None,
        })
    }
}

#[derive(Debug, Default)]
pub struct Module {
    /// The program's functions in source order, then the runtime's.
    pub functions: Arena<Declaration>,
    pub parameters: Vec<Parameter>,
    pub globals: Arena<Global>,
    pub data: Vec<u8>,
    pub main: Option<FunctionId>,
    pub layer: RuntimeLayer,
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
        self.main = None;
        self.runtime = Default::default();
    }

    #[inline]
    pub fn parameters_of(&self, function: FunctionId) -> &[Parameter] {
        let run = &self.functions[function].parameters;
        &self.parameters[run.start as usize..run.end as usize]
    }

    /// The types of a call's arguments, with slices spread over two.
    pub fn argument_types(&self, function: FunctionId) -> impl Iterator<Item = Type> {
        self.parameters_of(function).iter().flat_map(Parameter::argument_types)
    }

    /// The first value of `global`; empty for zeros.
    pub fn data_of(&self, global: GlobalId) -> &[u8] {
        let run = &self.globals[global].data;
        &self.data[run.start as usize..run.end as usize]
    }

    pub fn runtime(&self, function: RuntimeFunction) -> Option<FunctionId> {
        self.runtime[function as usize]
    }
}
