//! What the pipeline asks of a target, and what it hands to the writers of output.

mod instruction_set;
pub mod ir_text;
pub mod wasm;
pub mod x86;

pub use self::instruction_set::InstructionSet;
use crate::ir::{Function, FunctionId, Module, Op, Referent, Type};
use crate::support::source::{Problem, Sources, Span};
use crate::support::timing::Meter;

/// What the optimiser may ask about a target.
#[derive(Clone, Copy)]
pub struct Capabilities {
    /// An address may add a base, a scaled index and an offset.
    pub has_scaled_index: bool,
    /// The upper half of a double-width product is one instruction.
    pub has_wide_multiply: bool,
    /// The code is compiled again as it runs, and a hot function gets faster only for its next call.
    pub is_tiered: bool,
    pub vectors: Option<Vectors>,
}

/// What a target can do with [`Lanes`](crate::ir::Lanes). Given any, it can load, store, fill and take apart a vector of
/// any numbers, and apply `And`, `Or` and `Xor`.
#[derive(Clone, Copy)]
pub struct Vectors {
    /// The size of the longest.
    pub bytes: u32,
    /// Whether it has another opcode, for lanes of this type.
    pub has: fn(Op, Type) -> bool,
    /// Whether it converts lanes of the first type to the second, which is another.
    pub converts: fn(Type, Type) -> bool,
}

/// What every function of one compile shares.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module,
    pub sources: &'a Sources,
    pub capabilities: Capabilities,
    /// What native code may use.
    pub instruction_set: InstructionSet,
    /// Spend time on better code, as at -O2.
    pub thorough: bool,
    /// Record how to unwind each frame.
    pub unwind: bool,
    /// Record what writing the code as text needs.
    pub text: bool,
}

/// The most code that one output can hold, and the error for more.
#[derive(Clone, Copy)]
pub struct CodeLimit {
    pub bytes: u64,
    pub error: fn(Span) -> Problem,
}

/// One thread's code generator: its scratch memory, and the compact code of every function that it has compiled.
pub trait Backend: Default + Send + Sync {
    /// If not, it shows the function just as the passes leave it.
    const MAKES_CODE: bool = true;
    /// Whether it can compile each region of a function as a body, to be laid end to end.
    const TAKES_REGIONS: bool = false;
    const CODE_LIMIT: Option<CodeLimit>;

    fn capabilities(instruction_set: InstructionSet) -> Capabilities;

    /// Forgets the compiled code, keeping all memory.
    fn clear(&mut self);

    /// Says that it will be given functions with about this many bytes of source.
    fn expect_source(&mut self, _bytes: usize) {}

    /// Appends the code of `function` and returns the number of this body, counting from 0. The code depends only
    /// on the arguments, never on what was compiled before. The function is scratch, and may be changed.
    ///
    /// # Errors
    /// The function is beyond a limit of the target.
    fn compile(
        &mut self,
        context: &Context,
        id: FunctionId,
        function: &mut Function,
        meter: &mut Meter,
    ) -> Result<u32, Problem>;

    /// Tells a later region, once, what the first has as its `shared_bytes`.
    fn set_shared_bytes(&mut self, _body: u32, _bytes: u32) {}

    /// The least that the body adds to an output, in bytes.
    fn size_of(&self, body: u32) -> usize;

    /// Whether the body might prove too large for the target once it is linked.
    fn may_be_too_large(&self, _body: u32) -> bool {
        false
    }

    /// Visits each function that the body refers to, the runtime's included, and each global that may hold pointers.
    /// Repeats do no harm.
    fn for_each_reference(&self, body: u32, visit: impl FnMut(Referent));
}

/// Where the code of one function, or of one of its regions, is.
#[derive(Clone, Copy, Debug)]
pub struct CodeLocation {
    pub function: FunctionId,
    /// An index into [`Compiled::backends`].
    pub backend: u32,
    /// What that backend's `compile` returned.
    pub number: u32,
}

/// A program whose functions are all checked and compiled.
pub struct Compiled<'a, B> {
    pub module: &'a Module,
    pub sources: &'a Sources,
    pub backends: &'a [B],
    /// The functions to write, in the order of their ids. Every function with a body that they refer to is here.
    /// One that was cut has an entry for each region, in order.
    pub bodies: &'a [CodeLocation],
}
