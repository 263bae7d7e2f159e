//! What a program and a back end may ask of the runtime.

use super::Type;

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
    OutSbyte = "out_sbyte",
    OutByte = "out_byte",
    OutShort = "out_short",
    OutUshort = "out_ushort",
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
    /// `count: int, size: int, previous: ulong`: the address, as a `ulong`, of that many zeroed elements. `previous` is
    /// what the caller's newest unreleased call gave, if it has one.
    Allocate = "allocate",
    /// `newest: ulong, count: int`: frees that many allocations, going from each to its `previous`.
    Release = "release",
    /// `address: uint, count: uint, size: uint`: memory that the host has passed to an export. WebAssembly only.
    YieldToHost = "yield_to_host",
    /// The traps take no arguments and never return.
    TrapDivideByZero = "trap_divide_by_zero",
    TrapDivideOverflow = "trap_divide_overflow",
    TrapIndex = "trap_index",
    TrapStackOverflow = "trap_stack_overflow",
    /// Natively, the same with their place: `path`, which ends in a zero, and `line: uint`.
    TrapDivideByZeroAt = "trap_divide_by_zero_at",
    TrapDivideOverflowAt = "trap_divide_overflow_at",
    TrapIndexAt = "trap_index_at",
    /// The entry point, or under libc a constructor. Only layers for executables have one.
    Start = "start",
    /// Under libc, a destructor.
    Finish = "finish",
}

impl RuntimeFunction {
    pub const TRAPS: [RuntimeFunction; 7] = {
        use RuntimeFunction::*;
        [
            TrapDivideByZero,
            TrapDivideOverflow,
            TrapIndex,
            TrapStackOverflow,
            TrapDivideByZeroAt,
            TrapDivideOverflowAt,
            TrapIndexAt,
        ]
    };

    /// What `out` calls for a value of type `ty`.
    pub fn out(ty: Type) -> Option<Self> {
        Some(match ty {
            Type::Bool => Self::OutBool,
            Type::I8 => Self::OutSbyte,
            Type::U8 => Self::OutByte,
            Type::I16 => Self::OutShort,
            Type::U16 => Self::OutUshort,
            Type::I32 => Self::OutInt,
            Type::U32 => Self::OutUint,
            Type::I64 => Self::OutLong,
            Type::U64 => Self::OutUlong,
            Type::F32 => Self::OutFloat,
            Type::F64 => Self::OutDouble,
            Type::Void | Type::Ptr | Type::Vector => return None,
        })
    }
}
